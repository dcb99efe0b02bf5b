"""Where a batch's words are, which of them may be touched, and the texts after edits."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from noisegram.udfs.buffers import allocate, from_buffers, to_buffers
from noisegram.udfs.hashing import U64, mix
from noisegram.udfs.jit import Bytes, Ints, kernel
from noisegram.udfs.noise.protection import is_masked, protected_as
from noisegram.udfs.noise.word import WORD, load
from noisegram.udfs.words import edges_for, find_words

# A word is sound if its edges are edges of grapheme clusters, and free if it is unprotected too.
# It is joined if only plain spaces part it from a sound word before it.
SOUND, FREE, JOINED = 1, 2, 4
_GOLDEN_RATIO = U64(0x9E3779B97F4A7C15)


@kernel
def _locate(
    data: Bytes,
    offsets: Ints,
    mask: Bytes,
    all_rules: Any,
    words: Any,
    edges: Ints,
    bounds: Ints,
    flags: Bytes,
    firsts: Ints,
) -> None:
    word, rules, total = words[0], all_rules[0], 0
    for row in range(len(offsets) - 1):
        for index in range(find_words(data, offsets[row], offsets[row + 1], edges)[0]):
            start, end, found = edges[2 * index], edges[2 * index + 1], 0
            if load(word, data, start, end):
                is_kept = protected_as(word, rules, 0, data, start, end) or is_masked(
                    mask, start, end
                )
                is_joined = index > 0 and flags[total - 1] & SOUND != 0
                for at in range(edges[2 * index - 1] if is_joined else start, start):
                    is_joined &= data[at] == 0x20
                found = SOUND + (0 if is_kept else FREE) + (JOINED if is_joined else 0)
            bounds[2 * total], bounds[2 * total + 1], flags[total] = start, end, found
            total += 1
        firsts[row + 1] = total


class Edits(NamedTuple):
    """Each puts a text in place of the bytes from its start to its end. None overlap."""

    rows: Ints
    starts: Ints
    ends: Ints
    texts: pa.Array


class Spans:
    """Arrays with a place for each word, in order. Row i has those from `firsts[i]` on."""

    def __init__(self, texts: pa.Array, streams: Any, rules: Any, mask: Bytes) -> None:
        self._texts, self._streams = texts, streams
        self._data, self._offsets = buffers = to_buffers(texts)
        most = (buffers.size + len(texts)) // 2 + 1
        bounds, flags = allocate(16 * most).view(np.int64), allocate(most)
        self.firsts = np.zeros(len(texts) + 1, np.int64)
        scratch = (np.empty(1, WORD), edges_for(self._offsets))
        _locate(*buffers, mask, rules, *scratch, bounds, flags, self.firsts)
        self._bounds, flags = bounds[: 2 * self.firsts[-1]], flags[: self.firsts[-1]]
        self.starts, self.ends = self._bounds[::2], self._bounds[1::2]
        self.is_sound, self.is_free = flags & SOUND != 0, flags & FREE != 0
        self.is_joined = flags & JOINED != 0
        self.sizes = np.diff(self.firsts)
        self.rows = np.repeat(np.arange(len(texts)), self.sizes)

    @cached_property
    def places(self) -> Ints:
        """Each word's number in its row."""
        return np.arange(len(self.rows)) - self.firsts[self.rows]

    def row_draws(self, purpose: int) -> Any:
        """A number from 0 to 1 for each row."""
        return _uniform(self._streams ^ U64(purpose))

    def draws(self, words: Any, purpose: int) -> Any:
        """The same for some words, from the row's stream and the word's place alone."""
        steps = (self.places[words] + 1).view(U64) * _GOLDEN_RATIO
        return _uniform((self._streams[self.rows[words]] ^ U64(purpose)) + steps)

    def spell(self, words: Ints) -> pa.Array:
        words_and_gaps = from_buffers(self._data, np.append(self._bounds, self._offsets[-1]))
        return words_and_gaps.take(2 * words)

    def replacing(self, words: Ints, texts: pa.Array) -> Edits:
        return Edits(self.rows[words], self.starts[words], self.ends[words], texts)

    def inserting(self, words: Ints, texts: pa.Array) -> Edits:
        """Before each of these words."""
        return Edits(self.rows[words], self.starts[words], self.starts[words], texts)

    def edited(self, *all_edits: Edits) -> pa.Array:
        rows, starts, ends = (np.concatenate([own[n] for own in all_edits]) for n in range(3))
        new = pa.concat_arrays([own.texts for own in all_edits])
        order, offsets = np.lexsort((starts, rows)), self._offsets
        cuts = np.column_stack([starts[order], ends[order]]).ravel()
        old = from_buffers(self._data, np.concatenate([offsets[:1], cuts, offsets[-1:]]))
        pieces = np.arange(len(old))
        pieces[1::2] = len(old) + order
        data = to_buffers(pa.concat_arrays([old, new]).take(pieces)).data
        growth = np.bincount(
            rows, np.diff(to_buffers(new).offsets) - (ends - starts), len(self.sizes)
        )
        moved = offsets - offsets[0] + np.insert(np.cumsum(growth.astype(np.int64)), 0, 0)
        return from_buffers(data, moved, self._texts.is_valid() if self._texts.null_count else None)


def _uniform(counters: Any) -> Any:
    return (mix(counters) >> U64(11)).view(np.int64) / 2**53
