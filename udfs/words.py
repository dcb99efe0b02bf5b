"""Splits text into words: runs of characters between white space."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from noisegram.udfs.blocks import WIDTH, bits_below, bytes_between, count_bits, lowest_bit
from noisegram.udfs.buffers import allocate, copy_span, from_buffers, to_buffers
from noisegram.udfs.jit import Bytes, Ints, inline, kernel
from noisegram.udfs.unicode import SPACE, decode

# A character that starts within so many bytes ends within the block.
STRIDE = WIDTH - 4
EDGES_AT_ONCE = 8


def edges_for(offsets: Ints, times: int = 1) -> Ints:
    """Room for `find_words` on the longest row, several times over if asked."""
    longest = int((offsets[1:] - offsets[:-1]).max(initial=0))
    return np.empty(times * (longest + 2 + EDGES_AT_ONCE), np.int64)


@inline
def _visible_bytes(data: Bytes, at: int, end: int) -> tuple[int, int, int]:
    """A bit for each byte of a block that is in a word; the block's size; and the flags seen."""
    size, seen = min(end - at, STRIDE), 0
    visible = bytes_between(data, at, 0x21, 0xFF)
    # Of the two-byte characters, only some that start with C2 are spaces. None is UNSPACED.
    leads = bytes_between(data, at, 0xE0, 0xFF) | bytes_between(data, at, 0xC2, 0xC2)
    leads &= bits_below(size)
    while leads:
        place = lowest_bit(leads)
        unit, after = decode(data, at + place, end)
        if unit & SPACE:
            visible &= ~(bits_below(after - at) ^ bits_below(place))
        size, seen, leads = max(size, after - at), seen | unit, leads & (leads - 1)
    return visible, size, seen


@inline
def find_words(data: Bytes, start: int, end: int, edges: Ints) -> tuple[int, int]:
    """Writes each word's start and end into `edges`.

    Returns the number of words, and flags that include UNSPACED if any character has it.
    """
    count, seen, in_word, at = 0, 0, 0, start
    while at < end:
        visible, size, flags = _visible_bytes(data, at, end)
        changes = (visible ^ ((visible << 1) | in_word)) & bits_below(size)
        total = count + count_bits(changes)
        # Writing past the last edge spares a mispredicted branch for each.
        for first in range(count, total, EDGES_AT_ONCE):
            for step in range(EDGES_AT_ONCE):
                edges[np.uint64(first + step)] = at + lowest_bit(changes)
                changes &= changes - 1
        count, seen, in_word, at = total, seen | flags, (visible >> (size - 1)) & 1, at + size
    edges[count] = end
    return (count + 1) // 2, seen


@kernel
def _split(data: Bytes, offsets: Ints, edges: Ints, out: Bytes, ends: Ints, rows: Ints) -> None:
    total = 0
    for row in range(len(offsets) - 1):
        count, _ = find_words(data, offsets[row], offsets[row + 1], edges)
        for index in range(count):
            start, end = edges[2 * index], edges[2 * index + 1]
            ends[total + 1] = copy_span(data, start, end, out, ends[total])
            total += 1
        rows[row + 1] = total


class Words(NamedTuple):
    """A batch's words. Row i has the words `vocabulary[ids[offsets[i]:offsets[i + 1]]]`."""

    vocabulary: pa.Array
    ids: pa.Array
    offsets: Ints

    def by_row(self) -> pa.Array:
        return pa.LargeListArray.from_arrays(self.offsets, self.ids)


def split_words(texts: pa.Array) -> Words:
    buffers = to_buffers(texts)
    edges = edges_for(buffers.offsets)
    out = allocate(buffers.size)
    ends = allocate(8 * ((buffers.size + len(texts)) // 2 + 1)).view(np.int64)
    rows = np.zeros(len(texts) + 1, np.int64)
    ends[0] = 0
    _split(*buffers, edges, out, ends, rows)
    encoded = from_buffers(out, ends[: rows[-1] + 1]).dictionary_encode()
    return Words(encoded.dictionary, encoded.indices, rows)
