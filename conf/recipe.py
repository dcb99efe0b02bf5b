"""The recipe schema: what to make of each training row."""

import math
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, TypeAdapter, field_validator, model_validator

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.languages import language_code
from noisegram.conf.limits import MAX_COPIES, MAX_GROWTH, MAX_STEPS
from noisegram.conf.schema import Settings
from noisegram.conf.steps import Step
from noisegram.conf.word_steps import SimilarWords

ORIGINAL = "original"

Kind = TypeVar("Kind")


class Keywords(Settings):
    top: int = Field(default=500, ge=1, le=50_000)
    max_share: float = Field(default=0.1, gt=0, le=1)
    ranking: Literal["frequency", "lda", "contrast"] = "frequency"
    topics: int = Field(default=1, ge=1, le=200)
    iterations: int = Field(default=20, ge=1, le=1_000)

    @model_validator(mode="after")
    def _topics_belong_to_lda(self) -> Self:
        if self.topics > 1 and self.ranking != "lda":
            raise ValueError("`topics` needs `ranking: lda`.")
        return self


class Variant(Settings):
    name: str = Field(min_length=1, max_length=100)
    copies: int = Field(default=1, ge=1, le=MAX_COPIES)
    cumulative: bool = False  # each copy is made from the one before
    steps: tuple[Step, ...] = Field(max_length=16)

    @property
    def is_random(self) -> bool:
        return any(not step.keyword_ngrams for step in self.steps)

    @property
    def needs_labels(self) -> bool:
        return any(step.needs_labels for step in self.steps)

    @property
    def growth(self) -> int:
        """Roughly the most that the steps multiply a text's size by."""
        return math.prod(step.growth for step in self.steps)

    @model_validator(mode="after")
    def _growth_is_bounded(self) -> Self:
        if self.growth > MAX_GROWTH:
            raise ValueError(f"these steps could grow a text over {MAX_GROWTH} times. Use fewer.")
        if self.cumulative and self.growth > 1:
            raise ValueError("`cumulative` would grow a text without end. Use it with noise only.")
        return self


class Balance(Settings):
    max_factor: float = Field(default=8, ge=1, le=100)


class Recipe(Settings):
    language: str = "en"
    holdout: float = Field(default=0.0, ge=0, lt=1)
    keep_original: bool = True
    clean: Cleaning = Field(default_factory=Cleaning)
    keywords: Keywords = Field(default_factory=Keywords)
    balance: Balance | None = None
    variants: tuple[Variant, ...] = Field(max_length=MAX_COPIES)

    @field_validator("language")
    @classmethod
    def _known_language(cls, name: str) -> str:
        return language_code(name)

    @field_validator("variants")
    @classmethod
    def _variants_fit_together(cls, variants: tuple[Variant, ...]) -> tuple[Variant, ...]:
        names = [ORIGINAL, *(variant.name for variant in variants)]
        if len(set(names)) < len(names):
            raise ValueError(f"each variant needs a name of its own, other than {ORIGINAL!r}.")
        if sum(variant.copies for variant in variants) > MAX_COPIES:
            raise ValueError(f"the limit is {MAX_COPIES} copies of a row, over all variants.")
        if sum(len(variant.steps) for variant in variants) > MAX_STEPS:
            raise ValueError(f"the limit is {MAX_STEPS} steps, over all variants.")
        return variants

    @field_validator("balance", mode="before")
    @classmethod
    def _may_be_a_switch(cls, given: Any) -> Any:
        if isinstance(given, str | bool):
            return {} if TypeAdapter(bool).validate_python(given) else None
        return given

    @model_validator(mode="after")
    def _balance_has_copies_to_add(self) -> Self:
        if self.balance and not any(variant.is_random for variant in self.variants):
            raise ValueError("`balance` needs a variant with a random step, to make more of.")
        if len(self.copies) > MAX_COPIES:
            raise ValueError(
                f"`balance` could make {len(self.copies):,} copies of a row, and the limit is "
                f"{MAX_COPIES}. Lower its `max_factor`, or `copies`."
            )
        return self

    @property
    def steps(self) -> list[Step]:
        return [step for variant in self.variants for step in variant.steps]

    @property
    def growth(self) -> int:
        """Roughly the most that a row and its copies are, in times its size."""
        return 1 + sum(variant.growth for variant, _ in self.copies)

    def brief(self) -> dict[str, Any]:
        """For people to read: without the defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def settings_of(self, kind: type[Kind]) -> list[Kind]:
        return [step.settings for step in self.steps if isinstance(step.settings, kind)]

    @property
    def vector_files(self) -> list[str]:
        return sorted({step.vectors for step in self.settings_of(SimilarWords) if step.vectors})

    @property
    def needs_counts(self) -> bool:
        """Of each class's rows and terms."""
        return bool(self.balance) or any(step.needs_keywords for step in self.steps)

    @property
    def needs_donors(self) -> bool:
        return any(step.splice for step in self.steps)

    @property
    def needs_words(self) -> bool:
        return bool(self.vector_files) or any(step.random_words for step in self.steps)

    @property
    def needs_labels(self) -> bool:
        return self.needs_counts or self.needs_donors

    def balanced_copies(self, variant: Variant, factor: Any) -> Any:
        """The copies that make a row give `factor` times as many rows. It may be an array."""
        if not (self.balance and variant.is_random):
            return variant.copies
        rows = self.keep_original + sum(own.copies for own in self.variants)
        random = sum(own.copies for own in self.variants if own.is_random)
        return variant.copies * (1 + (factor - 1) * rows / random)

    @property
    def copies(self) -> list[tuple[Variant, int]]:
        """Each row that may be made from a training row: its variant and its number, from 1."""
        factor = self.balance.max_factor if self.balance else 1
        return [
            (variant, number + 1)
            for variant in self.variants
            for number in range(math.ceil(self.balanced_copies(variant, factor)))
        ]
