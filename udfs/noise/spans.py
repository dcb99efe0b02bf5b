"""Finds the spans of a row that noise treats as words, and loads them for editing."""

from noisegram.udfs.buffers import copy_span
from noisegram.udfs.jit import Bytes, Ints, helper, inline
from noisegram.udfs.noise.protection import is_masked, link_kinds, protected_as
from noisegram.udfs.noise.rules import Rules
from noisegram.udfs.noise.word import MAX_WORD_BYTES, Word, append, load, store
from noisegram.udfs.unicode import JOINS_PREVIOUS, LETTER, UNSPACED, cluster_end, decode
from noisegram.udfs.words import edges_for, find_words

PIECE_LETTERS = 2
UNTOUCHABLE = -1
# More than any one word can grow by.
HEADROOM = 1 << 16


def scratch_for(offsets: Ints) -> Ints:
    """Room for the longest row: a quarter for chosen spans, the rest for `find_spans`."""
    return edges_for(offsets, 4)


@helper
def _cut_unspaced(data: Bytes, at: int, end: int, edges: Ints, count: int) -> int:
    """Cuts a word into pieces: two letters of a script without spaces, or a run of others."""
    letters, edges[2 * count] = 0, at
    while at < end:
        unit, tail = decode(data, at, end)
        is_unspaced = unit & UNSPACED != 0 and unit & LETTER != 0
        cut = letters % PIECE_LETTERS == 0 if is_unspaced else letters > 0
        if cut and at > edges[2 * count]:
            edges[2 * count + 1] = edges[2 * count + 2] = at
            count, letters = count + 1, 0
        letters += is_unspaced
        at, _ = cluster_end(data, unit, tail, end)
    edges[2 * count + 1] = end
    return count + 1


@helper
def _cut_words(rules: Rules, data: Bytes, edges: Ints, words: int) -> int:
    aside = len(edges) - 2 * words
    for index in range(2 * words):
        edges[aside + index] = edges[index]
    count = 0
    for index in range(aside, len(edges), 2):
        start, end = edges[index], edges[index + 1]
        # A link has no sure end in such text, so the run that holds one stays out whole.
        if not link_kinds(rules, data, start, end) & rules.protected_kinds:
            count = _cut_unspaced(data, start, end, edges, count)
    return count


@inline
def find_spans(rules: Rules, data: Bytes, start: int, end: int, edges: Ints) -> int:
    """Writes each span's start and end into `edges`, and returns their number."""
    count, seen = find_words(data, start, end, edges)
    return _cut_words(rules, data, edges, count) if seen & UNSPACED else count


@inline
def load_word(word: Word, rules: Rules, data: Bytes, mask: Bytes, start: int, end: int) -> int:
    """Returns the kinds that protect the word: 0 for none, or UNTOUCHABLE."""
    if not load(word, data, start, end) or is_masked(mask, start, end):
        return UNTOUCHABLE
    return protected_as(word, rules, 0, data, start, end)


@helper
def load_partner(
    word: Word, rules: Rules, data: Bytes, mask: Bytes, edges: Ints, index: int
) -> bool:
    """Adds the word after span `index`, if it is unprotected and only plain spaces lie between."""
    gap, start, end = edges[2 * index + 1], edges[2 * index + 2], edges[2 * index + 3]
    if start == gap or end - gap > MAX_WORD_BYTES or is_masked(mask, gap, end):
        return False
    for at in range(gap, start):
        if data[at] != 0x20:
            return False
    word.gap, word.second = word.size, word.size + start - gap
    if decode(data, start, end)[0] & JOINS_PREVIOUS or not append(word, data, gap, end):
        return False
    return protected_as(word, rules, word.second, data, start, end) == 0


@inline
def write_edit(
    word: Word, data: Bytes, read: int, start: int, end: int, out: Bytes, written: int
) -> int:
    """Copies the source from `read` to `start`, then writes the word. Returns where `out` ends.

    Returns -1 if the source, up to `end`, might no longer fit.
    """
    if written + end - read + HEADROOM > len(out):
        return -1
    return store(word, out, copy_span(data, read, start, out, written))
