"""The recipe schema: what to make of each training row."""

import math
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.languages import language_code
from noisegram.conf.limits import MAX_COPIES, MAX_GROWTH
from noisegram.conf.schema import Settings
from noisegram.conf.steps import Step

ORIGINAL = "original"


class Keywords(Settings):
    top: int = Field(default=500, ge=1, le=50_000)
    max_share: float = Field(default=0.1, gt=0, le=1)
    ranking: Literal["frequency", "lda"] = "frequency"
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
    def needs_keywords(self) -> bool:
        return any(step.needs_keywords for step in self.steps)

    @property
    def growth(self) -> int:
        """Roughly the most that the steps multiply a text's size by."""
        return math.prod(step.keyword_ngrams.n + 1 for step in self.steps if step.keyword_ngrams)

    @model_validator(mode="after")
    def _growth_is_bounded(self) -> Self:
        if self.growth > MAX_GROWTH:
            raise ValueError(f"these steps could grow a text over {MAX_GROWTH} times. Use fewer.")
        if self.cumulative and self.growth > 1:
            raise ValueError(
                "`cumulative` would append n-grams of n-grams. Use it with noise only."
            )
        return self


class Recipe(Settings):
    language: str = "en"
    holdout: float = Field(default=0.0, ge=0, lt=1)
    keep_original: bool = True
    clean: Cleaning = Field(default_factory=Cleaning)
    keywords: Keywords = Field(default_factory=Keywords)
    variants: tuple[Variant, ...] = Field(min_length=1, max_length=MAX_COPIES)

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
        return variants

    @property
    def needs_keywords(self) -> bool:
        return any(variant.needs_keywords for variant in self.variants)

    @property
    def copies(self) -> list[tuple[Variant, int]]:
        """Each row that is made from a training row: its variant and its number, from 1."""
        return [
            (variant, number)
            for variant in self.variants
            for number in range(1, variant.copies + 1)
        ]
