"""The steps that a recipe's variants are made of."""

from typing import Any, Self

from pydantic import Field, model_serializer, model_validator

from noisegram.conf.noise import Noise, NoiseMix
from noisegram.conf.schema import Settings
from noisegram.conf.word_steps import (
    DropWords,
    InsertPunct,
    RandomWords,
    SimilarWords,
    Splice,
    SwapWords,
    WordStep,
)


class KeywordNgrams(Settings):
    n: int = Field(default=3, ge=1, le=10)
    keep_unmatched: bool = False


class Step(Settings):
    """One step, written as its name or as `name: {settings}`."""

    keyword_ngrams: KeywordNgrams | None = None
    noise: Noise | None = None
    noisemix: NoiseMix | None = None
    splice: Splice | None = None
    drop_words: DropWords | None = None
    swap_words: SwapWords | None = None
    random_words: RandomWords | None = None
    insert_punct: InsertPunct | None = None
    similar_words: SimilarWords | None = None

    @classmethod
    def spell_out(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: settings or {} for name, settings in given.items()}
        return {given: {}} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _holds_one_step(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("each list item holds one step; start the next one with `-`.")
        return self

    @model_serializer
    def _write_only_that_step(self) -> dict[str, Any]:
        return {self.name: self.settings}

    @property
    def name(self) -> str:
        return next(iter(self.model_fields_set))

    @property
    def settings(self) -> Any:
        return getattr(self, self.name)

    @property
    def growth(self) -> int:
        """Roughly the most that it multiplies a text's size by."""
        if self.keyword_ngrams:
            return self.keyword_ngrams.n + 1
        return 2 if isinstance(self.settings, WordStep) and self.settings.lengthens else 1

    @property
    def needs_keywords(self) -> bool:
        return bool(self.keyword_ngrams or self.settings.protect_keywords)

    @property
    def needs_labels(self) -> bool:
        return self.needs_keywords or bool(self.splice)
