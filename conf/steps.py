"""The steps that a recipe's variants are made of."""

from typing import Any, Self

from pydantic import Field, model_serializer, model_validator

from noisegram.conf.noise import Noise, NoiseMix
from noisegram.conf.schema import Settings


class KeywordNgrams(Settings):
    n: int = Field(default=3, ge=1, le=10)
    keep_unmatched: bool = False


class Step(Settings):
    """One step, written as its name or as `name: {settings}`."""

    keyword_ngrams: KeywordNgrams | None = None
    noise: Noise | None = None
    noisemix: NoiseMix | None = None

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
        return {name: getattr(self, name) for name in self.model_fields_set}

    @property
    def typing(self) -> Noise | NoiseMix | None:
        """The settings, if this step adds typing noise."""
        return self.noise or self.noisemix

    @property
    def needs_keywords(self) -> bool:
        return bool(self.keyword_ngrams or (self.typing and self.typing.protect_keywords))
