"""Marks the bytes that the user's `protect` list covers."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import regex

from noisegram.conf.errors import InputError
from noisegram.conf.languages import negations
from noisegram.conf.limits import MIB, PROTECT_SECONDS
from noisegram.conf.noise import Pattern, Typing
from noisegram.udfs.buffers import read_only, to_buffers
from noisegram.udfs.jit import Bytes
from noisegram.udfs.unicode import UNSPACED, unit_of

# A name that no user's pattern has.
PHRASE_GROUP = "_noisegram_phrase"
BRANCHING_LETTERS = 8
_SPACED_LETTER = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
NO_MASK = read_only(np.zeros(0, np.uint8))


def compile_patterns(settings: Typing, language: str) -> list[regex.Pattern[str]]:
    phrases = [item for item in settings.protect if isinstance(item, str)]
    if "negations" not in settings.unprotect:
        # Without spaces, a negation is no word of its own that the kernel could look up.
        phrases += [word for word in negations(language) if _is_unspaced(word[0])]
    patterns = [regex.compile(item.regex) for item in settings.protect if isinstance(item, Pattern)]
    if spelt := sorted({" ".join(phrase.split()) for phrase in phrases} - {""}):
        # In a look-ahead, so that phrases that overlap are all found.
        choice = "|".join(
            f"(?<!{_SPACED_LETTER})" * is_word + _any_of(group, 0)
            for is_word in (True, False)
            if (group := [phrase for phrase in spelt if _ends_a_word(phrase[0]) == is_word])
        )
        patterns.append(regex.compile(f"(?=(?P<{PHRASE_GROUP}>{choice}))", regex.IGNORECASE))
    return patterns


def _is_unspaced(character: str) -> bool:
    return bool(unit_of(ord(character)) & UNSPACED)


def _ends_a_word(edge: str) -> bool:
    return edge.isalnum() and not _is_unspaced(edge)


def _any_of(phrases: list[str], start: int) -> str:
    """Matches the longest, as whole words with any white space between them.

    The phrases agree up to `start`. Branching on each of their first letters spares trying
    thousands of them at every place in a text.
    """
    if start == BRANCHING_LETTERS or len(phrases) == 1:
        endings = [_ending(phrase, start) for phrase in sorted(phrases, key=len, reverse=True)]
        return f"(?:{'|'.join(endings)})"
    groups: dict[str, list[str]] = {}
    for phrase in phrases:
        groups.setdefault(_lower(phrase[start : start + 1]), []).append(phrase)
    ended = [_ending(phrase, start) for phrase in groups.pop("", [])]
    branches = [_literal(letter) + _any_of(own, start + 1) for letter, own in groups.items()]
    return f"(?:{'|'.join(branches + ended)})"


def _lower(letter: str) -> str:
    """One letter for all the cases that match alike."""
    return folded if len(folded := letter.casefold()) == 1 else letter


def _literal(text: str) -> str:
    return r"\s+".join(map(regex.escape, text.split(" ")))


def _ending(phrase: str, start: int) -> str:
    return _literal(phrase[start:]) + f"(?!{_SPACED_LETTER})" * _ends_a_word(phrase[-1])


def protected_bytes(
    texts: pa.Array,
    patterns: Sequence[regex.Pattern[str]],
    mark: Callable[[pa.Array, Bytes], None] | None,
) -> Bytes:
    """A byte for each byte of the texts' buffer: 1 where it is protected. `mark` adds more."""
    if not patterns and not mark:
        return NO_MASK
    mask = np.zeros(to_buffers(texts).offsets[-1], np.uint8)
    if patterns:
        _mark_matches(texts, patterns, mask)
    if mark:
        mark(texts, mask)
    return read_only(mask)


def _mark_matches(texts: pa.Array, patterns: Sequence[regex.Pattern[str]], mask: Bytes) -> None:
    offsets = to_buffers(texts).offsets
    for offset, text in zip(offsets.tolist(), texts.to_pylist(), strict=False):
        if text and (spans := [span for pattern in patterns for span in _spans(pattern, text)]):
            characters = np.zeros(len(text), np.uint8)
            for start, end in spans:
                characters[start:end] = 1
            encoded = np.frombuffer(text.encode(), np.uint8)
            character_of_byte = np.cumsum(encoded & 0xC0 != 0x80) - 1
            mask[offset : offset + len(encoded)] = characters[character_of_byte]


def _spans(pattern: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    group = pattern.groupindex.get(PHRASE_GROUP, 0)
    seconds = PROTECT_SECONDS * max(len(text) // MIB, 1)
    try:
        matches = pattern.finditer(text, timeout=None if group else seconds)
        return [match.span(group) for match in matches]
    except TimeoutError:
        raise InputError(
            f"The protect pattern {pattern.pattern!r} took over {seconds:g} s on "
            "one text. Simplify it: nested repeats such as (a+)+ are the usual cause."
        ) from None
