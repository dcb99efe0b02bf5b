"""Keyboard layouts as rows of keys, and the neighbours that follow from them."""

import math
import unicodedata
from functools import cache

from noisegram.conf.schema import Settings
from noisegram.conf.shipped import json_table


class Layout(Settings):
    """Rows of keys from the top, one character a key. A space is a gap in the grid."""

    plain: tuple[str, ...]
    shifted: tuple[str, ...] = ()

    @property
    def alphabet(self) -> list[str]:
        keys = "".join(self.plain + self.shifted)
        return sorted({key for key in keys if unicodedata.category(key) in ("Ll", "Lo")})

    def neighbours(self, margin: int) -> dict[str, dict[str, int]]:
        """For each letter, the keys within `margin` and their distances, rounded up."""
        found: dict[str, dict[str, int]] = {}
        for rows in (self.shifted, self.plain):
            # A combining mark would fuse with the letter before it.
            keys = [
                (key, (x, y))
                for y, row in enumerate(rows)
                for x, key in enumerate(row)
                if unicodedata.category(key)[0] in "LNPS" and key != "\u0e33"
            ]
            for letter, place in keys:
                distances = {key: math.ceil(math.dist(place, other)) for key, other in keys}
                near = {
                    key: far for key, far in distances.items() if key != letter and far <= margin
                }
                if letter.isalpha() and near:
                    found[letter] = near
        return found


@cache
def layouts() -> dict[str, Layout]:
    return {name: Layout(**rows) for name, rows in json_table("keyboards").items()}
