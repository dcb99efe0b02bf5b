"""The settings of the two steps that add typing noise: `noise` and `noisemix`."""

import os
import unicodedata
from typing import Annotated, Any, ClassVar, Literal

import regex
from pydantic import Field, ValidationInfo, field_validator

from noisegram.conf.errors import suggest
from noisegram.conf.files import named_file, read_text, read_yaml
from noisegram.conf.keyboards import Layout, layouts
from noisegram.conf.limits import MAX_REPEAT_NUM, MAX_SET_PAIRS
from noisegram.conf.operators import NOISEMIX_OPERATORS, OPERATORS
from noisegram.conf.schema import Settings
from noisegram.conf.shipped import json_table

Share = Annotated[float, Field(ge=0, le=1)]
BuiltInProtection = Literal["urls", "emails", "mentions", "labels", "numbers", "negations"]
Sets = tuple[tuple[Annotated[str, Field(max_length=64)], ...], ...]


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


class Protection(Settings):
    protect: tuple[str | Pattern, ...] = ()
    protect_keywords: bool = False
    unprotect: tuple[BuiltInProtection, ...] = ()

    @field_validator("protect", "unprotect", mode="before")
    @classmethod
    def _read_list(cls, given: Any) -> Any:
        # Patterns are checked here, since the union would report a bad one as "not a string".
        items = given if isinstance(given, list | tuple) else [given]
        return [
            Pattern.check(item, "pattern") if isinstance(item, dict) else item for item in items
        ]


class Typing(Protection):
    """What both steps share."""

    keyboard: str | Layout | None = None  # by default, the language's
    margin: int = Field(default=2, ge=1, le=5)
    word_sets: Sets = ()
    look_alikes: Sets = ()

    @field_validator("keyboard", mode="before")
    @classmethod
    def _find_keyboard(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, dict):
            return Layout.check(given, "layout")
        if not isinstance(given, str | os.PathLike):
            return given
        if (name := os.fspath(given)).lower() in layouts():
            return name.lower()
        if not (file := named_file(name, info)).is_file():
            raise ValueError(f"no keyboard or file is named {name!r}. {suggest(name, layouts())}")
        return Layout.check(read_yaml(file), name)

    @field_validator("word_sets", "look_alikes", mode="before")
    @classmethod
    def _read_sets(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str | os.PathLike):
            return [
                line.split()
                for line in read_text(named_file(given, info)).splitlines()
                if line.strip()
            ]
        return given

    @field_validator("word_sets", "look_alikes")
    @classmethod
    def _sets_keep_promises(cls, sets: Sets, info: ValidationInfo) -> Sets:
        if sum(len(members) * (len(members) - 1) for members in sets) > MAX_SET_PAIRS:
            raise ValueError(
                f"the sets pair more than {MAX_SET_PAIRS:,} members, which is the limit. "
                "Is each set on a line of its own?"
            )
        for members in sets:
            for member in members:
                if member.split() != [member] or unicodedata.category(member[0])[0] in "MC":
                    raise ValueError(f"{member!r} must be one word, without spaces.")
                if info.field_name == "look_alikes" and len(member) > 1:
                    raise ValueError(f"{member!r} must be one character.")
        return sets


class Noise(Typing):
    rate: Share = 0.2
    operators: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = Field(
        default_factory=lambda: dict(json_table("typos")["weights"])
    )

    @field_validator("operators", mode="before")
    @classmethod
    def _weigh_a_list_equally(cls, given: Any) -> Any:
        names = [name.strip() for name in given.split(",")] if isinstance(given, str) else given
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


class Perturbation(Settings):
    enabled: bool = True
    frequency: Share = 0.2
    repeat_num: int = Field(default=1, ge=0, le=MAX_REPEAT_NUM)


class WordPerturbations(Settings):
    """A block of NoiseMix's config.json. An operator that it leaves out keeps its defaults."""

    level: ClassVar[str] = "word"
    max_perturbation: int = Field(default=3, ge=0, le=100)
    min_len: int = Field(default=3, ge=0, le=1_000_000)
    operators: dict[str, Perturbation] = Field(default={}, validate_default=True)

    @field_validator("operators")
    @classmethod
    def _add_the_rest(cls, given: dict[str, Perturbation]) -> dict[str, Perturbation]:
        known = [name for name, operator in OPERATORS.items() if operator.level == cls.level]
        for name in given:
            if name not in known:
                raise ValueError(f"unknown {cls.level} operator {name!r}. {suggest(name, known)}")
        own = (operator.name for operator in NOISEMIX_OPERATORS if operator.level == cls.level)
        return dict.fromkeys(own, Perturbation()) | given


class SentencePerturbations(WordPerturbations):
    level: ClassVar[str] = "sentence"
    max_perturbation: int = Field(default=2, ge=0, le=100)
    min_len: int = Field(default=2, ge=0, le=1_000_000)


class NoiseMix(Typing):
    unprotect: tuple[BuiltInProtection, ...] = ("negations",)
    word_perturbation: WordPerturbations = Field(default_factory=WordPerturbations)
    sentence_perturbation: SentencePerturbations = Field(default_factory=SentencePerturbations)
