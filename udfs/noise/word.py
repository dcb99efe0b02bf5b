"""The word that is being edited: grapheme clusters, one integer each, and its random draws."""

from typing import Any

import numpy as np

from noisegram.udfs.buffers import copy_bytes
from noisegram.udfs.hashing import U64, mix
from noisegram.udfs.jit import Bytes, helper, inline
from noisegram.udfs.unicode import (
    ASCII_UNITS,
    CODE,
    JOINS_PREVIOUS,
    PUNCT,
    UNIT_BITS,
    cluster_end,
    decode,
    encode,
)

# Longer words are left as they are: no one typed them.
MAX_WORD_BYTES = 1_000
CAPACITY = 4 * MAX_WORD_BYTES

# A cluster is the unit of its first character. Above that is the place of its other bytes (its
# tail) in the source, so that an edit can only move, copy or drop the cluster whole.
TAIL_BITS = 12
TAIL_FIELD = (1 << TAIL_BITS) - 1
TAIL = TAIL_FIELD << UNIT_BITS

WORD = np.dtype(
    [
        ("counter", U64),  # of the random generator
        ("origin", np.int64),  # where the word starts in the source
        ("size", np.int64),
        ("seen", np.int64),  # the flags of all its clusters, as loaded
        ("gap", np.int64),  # in a pair of words: where the spaces start,
        ("second", np.int64),  # and where the second word does
        ("units", np.int64, CAPACITY),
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


@helper
def _tail(word: Word, data: Bytes, start: int, end: int) -> int:
    """Equal tails get the same place, so that equal clusters compare equal."""
    size = end - start
    for index in range(word.size):
        tail: int = word.units[index] >> UNIT_BITS
        if tail & TAIL_FIELD == size:
            other, same = word.origin + (tail >> TAIL_BITS), 0
            while same < size and data[other + same] == data[start + same]:
                same += 1
            if same == size:
                return tail << UNIT_BITS
    return int((size | ((start - word.origin) << TAIL_BITS)) << UNIT_BITS)


@helper
def _append_clusters(word: Word, data: Bytes, at: int, end: int) -> bool:
    closed = True
    while at < end:
        unit, tail = decode(data, at, end)
        at, is_open = cluster_end(data, unit, tail, end)
        closed &= not is_open and unit & JOINS_PREVIOUS == 0
        if at > tail:
            unit = (unit & ~PUNCT) | _tail(word, data, tail, at)
        word.units[word.size] = unit
        word.size += 1
        word.seen |= unit
    return closed


@inline
def append(word: Word, data: Bytes, start: int, end: int) -> bool:
    """Adds source text to the word. False if an edit could fuse or split its clusters."""
    seen, high, size = 0, 0, word.size
    for step in range(end - start):
        byte = data[U64(start + step)]
        unit = ASCII_UNITS[U64(byte & 0x7F)]
        word.units[U64(size + step)] = unit
        seen |= unit
        high |= byte
    if high & 0x80:
        return _append_clusters(word, data, start, end)
    word.size += end - start
    word.seen |= seen
    return True


@inline
def load(word: Word, data: Bytes, start: int, end: int) -> bool:
    """Makes source text the current word. False if it can't be edited safely."""
    word.origin, word.size, word.seen = start, 0, 0
    return end - start <= MAX_WORD_BYTES and append(word, data, start, end)


@inline
def store(word: Word, data: Bytes, out: Bytes, at: int) -> int:
    """Writes the word, and returns the position after it."""
    for index in range(word.size):
        unit = word.units[U64(index)]
        at = encode(unit & CODE, out, at)
        if unit & TAIL:
            tail = unit >> UNIT_BITS
            start = word.origin + (tail >> TAIL_BITS)
            at = copy_bytes(data, start, start + (tail & TAIL_FIELD), out, at)
    return at


@helper
def resize(word: Word, at: int, old: int, new: int) -> bool:
    """Makes room for `new` clusters in place of the `old` ones at `at`. False if they don't fit."""
    shift, units = new - old, word.units
    if word.size + shift > CAPACITY:
        return False
    moved = word.size - at - old if shift else 0
    index, step = (word.size - 1, -1) if shift > 0 else (at + old, 1)
    for _ in range(moved):
        units[U64(index + shift)] = units[U64(index)]
        index += step
    word.size += shift
    return True


@helper
def reverse(word: Word, start: int, end: int) -> None:
    units = word.units
    for step in range((end - start) // 2):
        left, right = start + step, end - 1 - step
        units[left], units[right] = units[right], units[left]
