"""The errors that users are meant to see."""

import difflib
from collections.abc import Iterable, Sequence

MOST_NAMES_SHOWN, NAMES_SHOWN = 30, 5


class InputError(ValueError):
    """A fault in the user's input or settings. Its message names the cause and the fix."""


class RunError(RuntimeError):
    """A failure that is not the input's fault, with its cause and where to read more."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, then the choices."""
    names = list(known)
    by_folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    hint = f"Did you mean {by_folded[nearest[0]]!r}? " if nearest else ""
    more = ", ..." if len(names) > MOST_NAMES_SHOWN else ""
    return f"{hint}Choose from: {', '.join(names[:MOST_NAMES_SHOWN])}{more}."


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:NAMES_SHOWN])) + more
