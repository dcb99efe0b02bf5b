"""Finds the edits between a text and its copy, to show them."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

SHOWN_WORDS, SHOWN_CHARACTERS = 120, 2_400
LEAST_LIKENESS, SHORT_WORD = 0.65, 4
KEPT, REMOVED, ADDED = "kept", "removed", "added"


def compare(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Runs of kept, removed and added text. A long text is shown up to SHOWN_WORDS."""
    if len(new) > len(old) and new.startswith(old + " "):
        yield KEPT, _shorten(old)
        yield ADDED, _shorten(new[len(old) :])
        return
    # Past a cut the two no longer line up, so both are compared a little further than is shown.
    before, after = (
        regex.findall(r"\s*\S+|\s+", text[:SHOWN_CHARACTERS])[: 2 * SHOWN_WORDS]
        for text in (old, new)
    )
    for _, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        runs = (
            zip(before[i:j], after[k:m], strict=True)
            if j - i == m - k
            else [("".join(before[i:j]), "".join(after[k:m]))]
        )
        for index, (first, second) in enumerate(runs):
            if i + index >= SHOWN_WORDS:
                yield KEPT, " ..."
                return
            yield from [(KEPT, first)] if first == second else _compare_clusters(first, second)
    if len(old) > SHOWN_CHARACTERS:
        yield KEPT, " ..."


def _compare_clusters(old: str, new: str) -> Iterator[tuple[str, str]]:
    before, after = regex.findall(r"\X", old), regex.findall(r"\X", new)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if matcher.ratio() < LEAST_LIKENESS and max(len(old), len(new)) > SHORT_WORD:
        yield from [(REMOVED, old), (ADDED, new)]  # Other words, whose letters match by chance.
        return
    for change, i, j, k, m in matcher.get_opcodes():
        yield KEPT if change == "equal" else REMOVED, "".join(before[i:j])
        yield ADDED, "" if change == "equal" else "".join(after[k:m])


def _shorten(text: str) -> str:
    shown = " ".join(text[:SHOWN_CHARACTERS].split(" ")[:SHOWN_WORDS])
    return text if shown == text else f"{shown} ..."
