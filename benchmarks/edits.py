"""Finds the edits between a text and a typed version of it, and sorts them into kinds."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from noisegram.conf.keyboards import layouts

KINDS = [
    "deletion",
    "insertion",
    "neighbour key",
    "other key",
    "transposition",
    "case",
    "punctuation or space",
    "the rest",
]
# Only these questions may be fitted on. The others are for testing.
FITTING_QUESTIONS = 400
NEIGHBOURS = layouts()["qwerty"].neighbours(2)


class Edit(NamedTuple):
    """`old` became `new`, by replacing `removed` at `start` with `added`."""

    old: str
    new: str
    start: int
    removed: str
    added: str

    @classmethod
    def between(cls, old: str, new: str) -> "Edit":
        start = shared_start(old, new)
        end = shared_start(old[start:][::-1], new[start:][::-1])
        return cls(old, new, start, old[start : len(old) - end], new[start : len(new) - end])

    @property
    def kind(self) -> str:
        if self.old.lower() == self.new.lower():
            return "case"
        if [*filter(str.isalnum, self.old)] == [*filter(str.isalnum, self.new)]:
            return "punctuation or space"
        sizes = (len(self.removed), len(self.added))
        if sizes == (1, 1):
            offset = NEIGHBOURS.get(self.removed.lower(), {}).get(self.added.lower(), (9, 9))
            return "neighbour key" if math.hypot(*offset) < 1.5 else "other key"
        if sizes == (2, 2) and self.removed == self.added[::-1]:
            return "transposition"
        return {(1, 0): "deletion", (0, 1): "insertion"}.get(sizes, "the rest")

    @property
    def site(self) -> int:
        """The character of `old` that was affected; for an insertion, the one before it."""
        return max(self.start - (not self.removed), 0)

    @property
    def place(self) -> str:
        return place_in(self.old, self.site)

    @property
    def letter(self) -> str:
        return self.old[self.site : self.site + 1].lower()


def shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def place_in(word: str, at: int) -> str:
    return "first" if at == 0 else "last" if at == len(word) - 1 else "inner"


def find_edits(pairs: Iterable[tuple[str, str]]) -> Iterator[Edit]:
    """One edit for each changed word, or for each run of words whose number changed."""
    for clean, typed in pairs:
        before, after = clean.split(), typed.split()
        for change, i, j, k, m in SequenceMatcher(
            None, before, after, autojunk=False
        ).get_opcodes():
            if change != "equal" and j - i == m - k:
                yield from map(Edit.between, before[i:j], after[k:m])
            elif change != "equal":
                yield Edit.between(" ".join(before[i:j]), " ".join(after[k:m]))


def shares(values: Iterable[str]) -> dict[str, float]:
    counts = Counter(values)
    return {value: count / counts.total() for value, count in counts.items()}


def distance(first: dict[str, float], second: dict[str, float]) -> float:
    """Total variation."""
    return sum(abs(first.get(key, 0) - second.get(key, 0)) for key in first | second) / 2


def retyped_questions(data: Path) -> list[tuple[str, str]]:
    lines = (data / "typos/retyped-questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [(row["clean"], row["typed"]) for row in map(json.loads, lines)]
