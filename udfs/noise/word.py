"""The word that is being edited: grapheme clusters, one integer each, and its random draws."""

from typing import Any

import numpy as np

from noisegram.conf.limits import MAX_REPEAT_NUM
from noisegram.conf.operators import OPERATORS
from noisegram.udfs.blocks import eight_bytes
from noisegram.udfs.buffers import copy_span
from noisegram.udfs.hashing import U64, mix
from noisegram.udfs.jit import Bytes, helper, inline
from noisegram.udfs.unicode import (
    ACCENTED,
    ASCII_UNITS,
    CODE,
    IN_CLUSTER,
    JOINS_PREVIOUS,
    LETTER,
    PUNCT,
    UNIT_BITS,
    cluster_end,
    decode,
    encode,
)

# Longer words are left as they are: no one typed them.
MAX_WORD_BYTES = 1_000
CAPACITY = 4 * MAX_WORD_BYTES
# Loops over a word go by whole blocks. Most words are one block, so the loop's end is predicted.
BLOCK = 8
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F
_UNIT_OF_BYTE = np.pad(ASCII_UNITS, (0, 128))

# A cluster is the unit of its first character. Above that are the number and the place of its other
# characters (its tail), so that an edit can only move, copy or drop the cluster whole.
TAIL_BITS = 12
TAIL_FIELD = (1 << TAIL_BITS) - 1
TAIL = TAIL_FIELD << UNIT_BITS

WORD = np.dtype(
    [
        ("counter", U64),  # of the random generator
        ("size", np.int64),
        ("seen", np.int64),  # flags that some cluster has
        ("is_plain", np.int64),  # all but the last are letters, as in "word" and "word,"
        ("gap", np.int64),  # in a pair of words: where the spaces start,
        ("second", np.int64),  # and where the second word does
        ("tails_size", np.int64),
        ("tries", np.int64, MAX_REPEAT_NUM * len(OPERATORS) + 1),  # in `noisemix`: what to apply
        ("units", np.int64, CAPACITY + BLOCK),
        ("marks", np.int64, CAPACITY + BLOCK),  # scratch space for choosing a place
        ("tails", np.int64, CAPACITY),
    ]
)
# A record of the type above. Numba passes it as one pointer.
Word = Any


@inline
def draw(word: Word) -> int:
    """32 random bits."""
    word.counter += U64(0x9E3779B97F4A7C15)
    return int(np.int64(mix(word.counter) >> U64(32)))


@inline
def below(word: Word, limit: int) -> int:
    return (draw(word) * limit) >> 32


@inline
def unit_at(word: Word, at: int) -> int:
    # Unsigned, which spares Numba's check for a negative index.
    return word.units[U64(at)]  # type: ignore[no-any-return]


@inline
def tail_of(unit: int) -> range:
    """Where the cluster's other characters are, in `tails`."""
    start = unit >> (UNIT_BITS + TAIL_BITS)
    return range(start, start + ((unit >> UNIT_BITS) & TAIL_FIELD))


@helper
def _add_tail(word: Word, data: Bytes, at: int, end: int) -> int:
    """Equal tails get the same place, so that equal clusters compare equal."""
    start, size, tails = word.tails_size, 0, word.tails
    while at < end:
        unit, at = decode(data, at, end)
        tails[start + size] = unit & CODE
        word.seen |= unit & ACCENTED
        size += 1
    for place in range(start + 1):
        same = 0
        while same < size and tails[place + same] == tails[start + same]:
            same += 1
        if same == size:
            break
    word.tails_size = max(start, place + size)
    return (size | (place << TAIL_BITS)) << UNIT_BITS


@helper
def _append_clusters(word: Word, data: Bytes, at: int, end: int) -> bool:
    closed = True
    while at < end:
        unit, tail = decode(data, at, end)
        at, is_open = cluster_end(data, unit, tail, end)
        closed &= not is_open and unit & JOINS_PREVIOUS == 0
        if at > tail:
            unit = (unit & ~PUNCT) | _add_tail(word, data, tail, at)
        word.units[word.size] = unit
        word.size += 1
        word.seen |= unit
    word.is_plain = False
    return closed


@helper
def _append_any(word: Word, data: Bytes, at: int, end: int) -> bool:
    start, size, seen, shared, unit = at, word.size, word.seen, -1, -1
    while at < end:
        shared &= unit
        unit, at = decode(data, at, end)
        word.units[U64(size)] = unit
        size, seen = size + 1, seen | unit
    if seen & IN_CLUSTER:
        return _append_clusters(word, data, start, end)
    word.size, word.seen, word.is_plain = size, seen, (word.size == 0) & (shared & LETTER != 0)
    return True


@inline
def append(word: Word, data: Bytes, start: int, end: int) -> bool:
    """Adds source text to the word. False if an edit could fuse or split its clusters."""
    seen, letters, size = word.seen, 0, word.size + end - start
    for at in range(start, end, BLOCK):
        beyond = -256 << 8 * (min(end - at, BLOCK) - 1)
        block = eight_bytes(data, at) & ~beyond
        if block & _HIGH_BITS:
            return _append_any(word, data, start, end)
        block |= beyond
        for step in range(BLOCK):
            unit = _UNIT_OF_BYTE[U64((block >> 8 * step) & 0xFF)]
            word.units[U64(word.size + at - start + step)] = unit
            seen, letters = seen | unit, letters + (unit & LETTER)
    word.is_plain = letters - (unit_at(word, size - 1) & LETTER) == (size - 1) * LETTER
    word.size, word.seen = size, seen
    return True


@inline
def load(word: Word, data: Bytes, start: int, end: int) -> bool:
    """Makes source text the current word. False if it can't be edited safely."""
    word.size, word.seen, word.tails_size = 0, 0, 0
    return end - start <= MAX_WORD_BYTES and append(word, data, start, end)


@helper
def review(word: Word) -> None:
    """Brings the flags up to date, between two edits of one word."""
    word.seen, word.is_plain = 0, False
    for at in range(word.size):
        word.seen |= word.units[at]


@helper
def _store_any(word: Word, out: Bytes, at: int) -> int:
    for index in range(word.size):
        unit = unit_at(word, index)
        at = encode(unit & CODE, out, at)
        for place in tail_of(unit):
            at = encode(word.tails[place], out, at)
    return at


@inline
def store(word: Word, out: Bytes, at: int) -> int:
    """Writes the word, and returns the position after it."""
    seen, size = 0, word.size
    for block in range(0, size, BLOCK):
        for step in range(BLOCK):
            unit = unit_at(word, block + step)  # One past the end can only send us the slow way.
            out[U64(at + block + step)] = unit & 0x7F
            seen |= unit
        if seen & (TAIL | CODE) >= 0x80:
            return _store_any(word, out, at)
    return int(at + size)


@inline
def resize(word: Word, at: int, old: int, new: int) -> bool:
    """Makes room for `new` clusters in place of the `old` ones at `at`. False if they don't fit."""
    shift = new - old
    if word.size + shift > CAPACITY:
        return False
    copy_span(word.units, at + old, word.size, word.units, at + new)
    word.size += shift
    return True


@helper
def reverse(word: Word, start: int, end: int) -> None:
    units = word.units
    for step in range((end - start) // 2):
        left, right = start + step, end - 1 - step
        units[left], units[right] = units[right], units[left]
