"""Keyboard layouts as rows of keys, and the neighbours that follow from them."""

import math
import unicodedata
from functools import cache
from typing import Annotated, Self

from pydantic import Field, model_validator

from noisegram.conf.schema import Settings
from noisegram.conf.shipped import json_table

# For words in another script than the chosen layout's.
FALLBACKS = [
    "qwerty",
    "russian",
    "greek",
    "hebrew",
    "arabic",
    "armenian",
    "hindi",
    "georgian",
    "thai",
]
# Letters that, like a combining mark, fuse with the letter before them.
_VOWEL_SIGNS = "\u0e33\u0eb3"

Rows = Annotated[tuple[Annotated[str, Field(max_length=30)], ...], Field(max_length=10)]


class Layout(Settings):
    """Rows of keys from the top, one character a key. A space is a gap in the grid."""

    plain: Rows
    shifted: Rows = ()  # by default, the capitals of `plain`
    more_letters: str = Field(default="", max_length=100)  # of the alphabet, typed with AltGr

    @model_validator(mode="after")
    def _has_letters(self) -> Self:
        if not any(map(_is_small_letter, "".join(self.plain))):
            raise ValueError("`plain` should list rows of keys with lower-case letters.")
        return self

    @property
    def alphabet(self) -> list[str]:
        keys = "".join((*self.plain, *self.shifted, self.more_letters))
        return sorted(set(filter(_is_small_letter, keys)))

    def neighbours(self, margin: int) -> dict[str, dict[str, tuple[int, int]]]:
        """For each letter, the keys within `margin` on the grid, and their offsets."""
        capitals = ["".join(key.upper()[0] for key in row) for row in self.plain]
        reach = range(-margin, margin + 1)
        offsets = [(x, y) for y in reach for x in reach if 0 < math.hypot(x, y) <= margin]
        found = {}
        for rows in (self.shifted or capitals, self.plain):
            keys = {
                (x, y): key
                for y, row in enumerate(rows)
                for x, key in enumerate(row)
                if _stands_alone(key)
            }
            for (x, y), letter in keys.items():
                near = {
                    keys.get((x + right, y + down), letter): (right, down)
                    for right, down in offsets
                }
                near.pop(letter, None)
                if letter.isalpha() and near:
                    found[letter] = near
        return found


def _stands_alone(key: str) -> bool:
    return unicodedata.category(key)[0] in "LNPS" and key not in _VOWEL_SIGNS


def _is_small_letter(key: str) -> bool:
    """Not signs such as º and µ, which Unicode also counts as letters."""
    return unicodedata.category(key) in ("Ll", "Lo") and unicodedata.normalize("NFKC", key) == key


def key_kind(key: str, offset: tuple[int, int]) -> str:
    """The classes of neighbours that tables/typos.json has weights for."""
    if not key.isalpha():
        return "no letter"
    if math.hypot(*offset) > 1:
        return "further"
    return "beside" if offset[0] else "above or below"


@cache
def layouts() -> dict[str, Layout]:
    return {name: Layout(**rows) for name, rows in json_table("keyboards").items()}
