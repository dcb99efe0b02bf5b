"""Splits text into a classifier's tokens: lower-case words, and each other character alone."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.udfs.buffers import TEXT, allocate, from_buffers, to_buffers
from noisegram.udfs.jit import Bytes, Ints, inline, kernel
from noisegram.udfs.unicode import DIGIT, JOINS_PREVIOUS, LETTER, SPACE, UNSPACED, decode

GAP, WORD, ALONE = 0, 1, 2
APOSTROPHE, LETTER_N, LETTER_T = b"'nt"
# Arrow's ascii_lower garbles an array whose first offset isn't 0, so the kernel does it.
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_ASCII_KINDS = np.array(
    [
        WORD if character.isalnum() or character == "_" else ALONE if character > " " else GAP
        for character in map(chr, range(128))
    ]
)


@inline
def _letters_from(data: Bytes, at: int, end: int) -> int:
    """Counts up to three."""
    for count in range(3):
        byte = _LOWER[data[at + count]] if at + count < end else 0
        if byte < 0x80 and not 0x61 <= byte <= 0x7A:
            return count
    return 3


@inline
def _kind_of(unit: int, previous: int) -> tuple[int, bool]:
    """A character's kind, and whether a token starts at it."""
    if unit & SPACE:
        return GAP, False
    if unit & JOINS_PREVIOUS and previous != GAP:
        return previous, False
    if unit & (LETTER | DIGIT) and not unit & UNSPACED:
        return WORD, previous != WORD
    return ALONE, True


@kernel
def _split(data: Bytes, offsets: Ints, most: int, out: Bytes, starts: Ints, rows: Ints) -> None:
    total = size = 0
    for row in range(len(offsets) - 1):
        at, end, kind, last = offsets[row], offsets[row + 1], GAP, total + most
        while at < end and total <= last:
            byte, previous = _LOWER[data[np.uint64(at)]], kind
            # Always writing, and moving on only at a start, avoids a mispredicted branch a word.
            starts[np.uint64(total)], out[np.uint64(size)] = size, byte
            if byte >= 0x80:
                unit, after = decode(data, at, end)
                kind, is_start = _kind_of(unit, previous)
                for position in range(at, after if kind != GAP else at):
                    out[size] = data[position]
                    size += 1
                at, total = after, total + is_start
                continue
            kind, at = _ASCII_KINDS[np.uint64(byte)], at + 1
            if byte == APOSTROPHE and previous == WORD and 0 < _letters_from(data, at, end) < 3:
                kind = WORD  # As GloVe has them: "it 's", "do n't".
                if out[size - 1] == LETTER_N and _LOWER[data[at]] == LETTER_T:
                    starts[total] -= size - 1 > starts[total - 1]
                total += 1
            total += (kind == ALONE) | ((kind == WORD) & (previous != WORD))
            size += kind != GAP
        if total > last:
            total, size = last, starts[last]
        rows[row + 1] = total
    starts[total] = size


def tokenise(texts: pa.Array, most: int = 1 << 40) -> pa.Array:
    """A list of at most `most` tokens for each text."""
    data, offsets = buffers = to_buffers(texts)
    if data[offsets[0] : offsets[-1]].max(initial=0) >= 0x80:
        buffers = to_buffers(pc.replace_substring(pc.utf8_lower(_composed(texts)), "’", "'"))
    out = allocate(buffers.size + 1)
    starts = allocate(8 * (min(buffers.size, most * len(texts)) + 2)).view(np.int64)
    rows = np.zeros(len(texts) + 1, np.int64)
    _split(*buffers, most, out, starts, rows)
    return pa.LargeListArray.from_arrays(rows, from_buffers(out, starts[: rows[-1] + 1]))


def _composed(texts: pa.Array) -> pa.Array:
    """In NFC. Normalising is slow, so it is kept to the rows that can need it."""
    is_wide = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    wide = [unicodedata.normalize("NFC", text) for text in texts.filter(is_wide).to_pylist()]
    return pc.replace_with_mask(texts, is_wide, pa.array(wide, TEXT))


def spaced_tokens(texts: pa.Array) -> pa.Array:
    return pc.binary_join(tokenise(texts), pa.scalar(" ", TEXT))
