"""The settings of the steps that work on whole words."""

import os
import re
import unicodedata
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from noisegram.conf.files import SCHEME, named_file, read_lines
from noisegram.conf.noise import Noise, Protection, Share

DONOR_CHARACTERS = 2_000
MAX_NEIGHBOURS = 10
MAX_SYNONYMS = 100
# A line of synonyms without any of these is parted at its spaces.
_SEPARATOR = re.compile(r"[,;:|\t]|[-=]>")


class WordStep(Protection):
    keep_first: int = Field(default=0, ge=0, le=1_000_000)  # words of each row

    @property
    def lengthens(self) -> bool:
        return False

    @property
    def as_noise(self) -> Noise:
        """A `noise` step that protects the same, whose tables then serve."""
        shared = {name: getattr(self, name) for name in Protection.model_fields}
        return Noise(**shared, operators={"lowercase": 1})


class Splice(WordStep):
    mode: Literal["replace", "append"] = "replace"

    @property
    def lengthens(self) -> bool:
        return True


class Rated(WordStep):
    rate: Share = 0.1


class DropWords(Rated):
    """A line always keeps a word."""


class SwapWords(Rated):
    rate: Share = 0.2


class InsertPunct(Rated):
    rate: Share = 0.17  # AEDA marks up to a third of the words, so a sixth on average.

    @property
    def lengthens(self) -> bool:
        return True


class Substitution(Rated):
    mode: Literal["replace", "insert"] = "replace"

    @property
    def lengthens(self) -> bool:
        return self.mode == "insert"


class RandomWords(Substitution):
    """Drawn as often as the training rows have them."""


class SimilarWords(Substitution):
    vectors: str | None = None
    neighbours: int = Field(default=5, ge=1, le=MAX_NEIGHBOURS)
    synonyms: tuple[str, ...] = ()  # a line for each set, with commas

    @field_validator("vectors", mode="before")
    @classmethod
    def _find_vectors(cls, given: Any, info: ValidationInfo) -> Any:
        is_path = isinstance(given, str | os.PathLike) and not SCHEME.match(str(given))
        return str(named_file(os.path.expanduser(given), info)) if is_path else given

    @field_validator("synonyms", mode="before")
    @classmethod
    def _read_synonyms(cls, given: Any, info: ValidationInfo) -> Any:
        return read_lines(given, info)

    @field_validator("synonyms")
    @classmethod
    def _tidy_synonyms(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        sets = []
        for number, line in enumerate(lines, start=1):
            listed = "" if line.lstrip().startswith("#") else line.lower().replace('"', "").strip()
            parts = _SEPARATOR.split(listed) if _SEPARATOR.search(listed) else listed.split()
            members = [" ".join(part.split()) for part in parts if part.strip()]
            if len(members) > MAX_SYNONYMS or any(map(_would_fuse, members)):
                raise ValueError(
                    f"line {number} should list up to {MAX_SYNONYMS} words: big, large, very big"
                )
            sets += [",".join(members)] if len(members) > 1 else []
        if lines and not sets:
            raise ValueError("no line lists two words. Write sets such as: big, large, very big")
        return tuple(sets)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.vectors) == bool(self.synonyms):
            raise ValueError("name one file, as `vectors` or as `synonyms`.")
        return self


def _would_fuse(member: str) -> bool:
    return len(member) > 64 or unicodedata.category(member[0])[0] in "MC"
