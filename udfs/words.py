"""Splits text into words: runs of characters between white space."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from noisegram.udfs.buffers import allocate, copy_span, from_buffers, to_buffers
from noisegram.udfs.jit import Bytes, Ints, inline, kernel
from noisegram.udfs.unicode import SPACE, decode


def edges_for(offsets: Ints, times: int = 1) -> Ints:
    """Room for `find_words` on the longest row, several times over if asked."""
    return np.empty(times * (int((offsets[1:] - offsets[:-1]).max(initial=0)) + 2), np.int64)


@inline
def find_words(data: Bytes, start: int, end: int, edges: Ints) -> tuple[int, int]:
    """Writes each word's start and end into `edges`.

    Returns the number of words, and flags that include UNSPACED if any character has it.
    """
    count, seen, in_word, at = 0, 0, False, start
    while at < end:
        # Always writing, and moving on only at an edge, avoids a mispredicted branch per word.
        edges[np.uint64(count)] = at
        byte = data[np.uint64(at)]
        # Of the two-byte characters, only some that start with C2 are spaces. None is UNSPACED.
        if (byte < 0xE0) & (byte != 0xC2):
            visible = byte > 0x20
            at += 1
        else:
            unit, at = decode(data, at, end)
            visible = unit & SPACE == 0
            seen |= unit
        count += visible != in_word
        in_word = visible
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
