"""Words that noise leaves alone: URLs, addresses, mentions, labels, numbers and negations."""

import numpy as np

from noisegram.udfs.jit import Bytes, helper, inline
from noisegram.udfs.noise.rules import (
    DOMAIN,
    EMAILS,
    LABELS,
    MENTIONS,
    NEGATION,
    NEGATIONS,
    NUMBERS,
    URLS,
    Rules,
    extend,
    extend_folded,
    find,
    opening,
)
from noisegram.udfs.noise.word import Word, unit_at
from noisegram.udfs.unicode import CODE, DIGIT, LETTER, LINK_MARK

AT, COLON, DOT, SLASH, UNDERSCORE, APOSTROPHE = b"@:./_'"
LABEL_PREFIX, SCHEME_END, WWW, WIDE_AT = (
    np.frombuffer(text.encode(), np.uint8) for text in ("__label__", "://", "www.", "＠")
)


@inline
def _is_letter(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A


@helper
def _holds(data: Bytes, at: int, end: int, literal: Bytes) -> bool:
    """Whether `literal` starts at `at`, with ASCII letters in either case."""
    if end - at < len(literal):
        return False
    for index in range(len(literal)):
        byte = data[at + index]
        if (byte | 0x20 if _is_letter(byte) else byte) != literal[index]:
            return False
    return True


@helper
def _ends_a_host(rules: Rules, data: Bytes, at: int, end: int) -> bool:
    """Whether the letters at `at`, after a dot, are a common top-level domain or lead to a path."""
    start, key = at, DOMAIN
    while at < end and _is_letter(data[at]):
        key = extend(key, data[at] | 0x20)
        at += 1
    return at - start >= 2 and ((at < end and data[at] == SLASH) or find(rules, key) != 0)


@helper
def link_kinds(rules: Rules, data: Bytes, start: int, end: int) -> int:
    """Which of URLS, EMAILS, MENTIONS and LABELS a run of text without spaces holds."""
    kinds = 0
    for at in range(start, end - 1):
        byte = data[np.uint64(at)]
        if byte == AT or (byte == WIDE_AT[0] and _holds(data, at, end, WIDE_AT)):
            has_name = at > start and (_is_letter(data[at - 1]) or 0x30 <= data[at - 1] <= 0x39)
            kinds |= EMAILS if has_name else MENTIONS
        elif byte == UNDERSCORE and _holds(data, at, end, LABEL_PREFIX):
            kinds |= LABELS
        elif byte == COLON and _holds(data, at, end, SCHEME_END):
            kinds |= URLS
        elif byte == DOT and at > start and kinds & EMAILS == 0:
            is_www = at - start >= 3 and _holds(data, at - 3, end, WWW)
            kinds |= URLS if is_www or _ends_a_host(rules, data, at + 1, end) else 0
    return kinds


@helper
def _finds_negation(word: Word, rules: Rules, first: int) -> bool:
    """Looks at each run of letters, as in "not-so-good", and at each part, as in "n'est"."""
    key = NEGATION
    for index in range(first, word.size):
        unit = unit_at(word, index)
        if unit & LETTER:
            key = extend_folded(key, word, unit)
        elif key != NEGATION:
            if find(rules, key):
                return True
            is_apostrophe = unit & CODE == APOSTROPHE or unit & CODE == 0x2019
            key = extend(key, APOSTROPHE) if is_apostrophe else NEGATION
            if is_apostrophe and find(rules, key):
                return True
    return key != NEGATION and find(rules, key) != 0


@inline
def holds_negation(word: Word, rules: Rules, first: int) -> bool:
    if word.is_plain:
        # Nearly all plain words are ruled out by their first two letters and their length.
        sizes = rules.negation_sizes[opening(unit_at(word, 0), unit_at(word, 1))]
        if (sizes >> min(word.size, 30)) & 1 == 0:
            return False
    return rules.protected_kinds & NEGATIONS != 0 and _finds_negation(word, rules, first)


@inline
def protected_as(word: Word, rules: Rules, first: int, data: Bytes, start: int, end: int) -> int:
    """The kinds that protect `data[start:end]`, which the word holds from cluster `first` on."""
    kinds = NUMBERS if word.seen & DIGIT else 0
    if word.seen & LINK_MARK * (not word.is_plain):  # An `and` would branch at each full stop.
        kinds |= link_kinds(rules, data, start, end)
    if holds_negation(word, rules, first):
        kinds |= NEGATIONS
    return int(kinds & rules.protected_kinds)


@inline
def is_masked(mask: Bytes, start: int, end: int) -> bool:
    """Whether the user's `protect` covers part of the span. An empty mask covers nothing."""
    covered = False
    for at in range(start, min(end, len(mask))):
        covered |= mask[at] != 0
    return covered
