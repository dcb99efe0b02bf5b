"""The steps that a recipe's variants are made of."""

from typing import Annotated, Any, Literal, Self

import regex
from pydantic import Field, field_validator, model_serializer, model_validator

from noisegram.conf.errors import suggest
from noisegram.conf.keyboards import layouts
from noisegram.conf.operators import DEFAULT_WEIGHTS, OPERATORS
from noisegram.conf.schema import Settings

Share = Annotated[float, Field(ge=0, le=1)]
BuiltInProtection = Literal["urls", "emails", "mentions", "numbers", "negations"]


class KeywordNgrams(Settings):
    n: int = Field(3, ge=1, le=10)
    keep_unmatched: bool = False


class Pattern(Settings):
    regex: str

    @field_validator("regex")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from None
        return pattern


class Noise(Settings):
    rate: Share = 0.2
    operators: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = DEFAULT_WEIGHTS
    keyboard: str = "qwerty"
    margin: int = Field(2, ge=1, le=5)
    protect: tuple[str | Pattern, ...] = ()
    unprotect: tuple[BuiltInProtection, ...] = ()

    @field_validator("operators", mode="before")
    @classmethod
    def _weigh_a_list_equally(cls, given: Any) -> Any:
        names = [given] if isinstance(given, str) else given
        return dict.fromkeys(map(str, names), 1.0) if isinstance(names, list | tuple) else names

    @field_validator("operators")
    @classmethod
    def _known_operators(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in weights:
            if name not in OPERATORS:
                raise ValueError(f"unknown operator {name!r}. {suggest(name, OPERATORS)}")
        if not any(weights.values()):
            raise ValueError("give at least one operator a weight above 0.")
        return weights

    @field_validator("keyboard")
    @classmethod
    def _known_keyboard(cls, name: str) -> str:
        if name not in layouts():
            raise ValueError(f"unknown keyboard {name!r}. {suggest(name, layouts())}")
        return name

    @field_validator("protect", mode="before")
    @classmethod
    def _read_patterns(cls, given: Any) -> Any:
        # Checked here, since the union would report a bad pattern as "not a string".
        if isinstance(given, list | tuple):
            return [
                Pattern.check(item, "pattern") if isinstance(item, dict) else item for item in given
            ]
        return [given]


class Step(Settings):
    """One step, written as its name or as `name: {settings}`."""

    keyword_ngrams: KeywordNgrams | None = None
    noise: Noise | None = None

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
        return dict.fromkeys(self.model_fields_set, self.settings)

    @property
    def settings(self) -> Settings:
        (name,) = self.model_fields_set
        settings: Settings = getattr(self, name)
        return settings
