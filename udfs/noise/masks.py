"""Marks the bytes that the user's `protect` list covers."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import regex

from noisegram.conf.errors import InputError
from noisegram.conf.languages import negations
from noisegram.conf.limits import PROTECT_SECONDS_PER_TEXT
from noisegram.conf.noise import Pattern, Typing
from noisegram.udfs.buffers import read_only, to_buffers
from noisegram.udfs.jit import Bytes
from noisegram.udfs.unicode import UNSPACED, unit_of

# A name that no user's pattern has.
PHRASE_GROUP = "_noisegram_phrase"
NO_MASK = read_only(np.zeros(0, np.uint8))


def compile_patterns(settings: Typing, language: str) -> list[regex.Pattern[str]]:
    phrases = [item for item in settings.protect if isinstance(item, str)]
    if "negations" not in settings.unprotect:
        # Without spaces, a negation is no word of its own that the kernel could look up.
        phrases += [word for word in negations(language) if _is_unspaced(word[0])]
    patterns = [regex.compile(item.regex) for item in settings.protect if isinstance(item, Pattern)]
    alternatives = [_phrase(phrase.strip()) for phrase in phrases if phrase.strip()]
    if alternatives:
        # In a look-ahead, so that phrases that overlap are all found; the longest first.
        choice = "|".join(sorted(alternatives, key=len, reverse=True))
        patterns.append(regex.compile(f"(?=(?P<{PHRASE_GROUP}>{choice}))", regex.IGNORECASE))
    return patterns


def _is_unspaced(character: str) -> bool:
    return bool(unit_of(ord(character)) & UNSPACED)


def _phrase(phrase: str) -> str:
    """Matches whole words, with any white space between them."""
    spaced_letter = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
    before, after = (edge.isalnum() and not _is_unspaced(edge) for edge in (phrase[0], phrase[-1]))
    body = r"\s+".join(regex.escape(word) for word in phrase.split())
    return f"(?<!{spaced_letter})" * before + body + f"(?!{spaced_letter})" * after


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
    try:
        matches = pattern.finditer(text, timeout=None if group else PROTECT_SECONDS_PER_TEXT)
        return [match.span(group) for match in matches]
    except TimeoutError:
        raise InputError(
            f"The protect pattern {pattern.pattern!r} took over {PROTECT_SECONDS_PER_TEXT:g} s on "
            "one text. Simplify it: nested repeats such as (a+)+ are the usual cause."
        ) from None
