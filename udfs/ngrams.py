"""The `keyword_ngrams` step: appends each n-gram that holds a keyword of the row's class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.steps import KeywordNgrams
from noisegram.udfs.buffers import TEXT, allocate, as_ints, copy_span, from_buffers, to_buffers
from noisegram.udfs.cleaning import Cleaner
from noisegram.udfs.jit import Bytes, Ints, inline, kernel
from noisegram.udfs.keywords import Ranking
from noisegram.udfs.words import Words, edges_for, find_words, split_words

ABSENT = -1


class KeywordSets:
    """For each term that is a keyword, the sorted numbers of the classes that have it."""

    def __init__(self, keywords: Mapping[str, Ranking]) -> None:
        self.classes = pa.array(list(keywords), TEXT)
        listed = [term for ranking in keywords.values() for term, _ in ranking]
        terms = pa.array(listed, TEXT).dictionary_encode()
        owners = np.repeat(
            np.arange(len(keywords)), [len(ranking) for ranking in keywords.values()]
        )
        self.terms = terms.dictionary
        self.owners = owners[np.argsort(terms.indices, kind="stable")]
        self.owner_offsets = np.insert(np.cumsum(np.bincount(terms.indices)), 0, 0)

    def mark(self, words: Words, labels: pa.Array, cleaner: Cleaner | None) -> Any:
        """For each word of each row: is one of its terms a keyword of one of the row's classes?

        `cleaner` is None for text that is already clean.
        """
        if cleaner:
            terms = cleaner.terms_of(words.vocabulary)
        else:
            terms = pa.LargeListArray.from_arrays(
                np.arange(len(words.vocabulary) + 1), words.vocabulary
            )
        term_ids = pc.index_in(terms.values, self.terms).fill_null(ABSENT)
        class_ids = pc.index_in(labels.values, self.classes).fill_null(ABSENT)
        lists = (words.offsets, words.ids, terms.offsets, term_ids, labels.offsets, class_ids)
        marks = np.zeros(len(words.ids), np.bool_)
        arguments: list[Any] = [*map(as_ints, (*lists, self.owner_offsets, self.owners)), marks]
        _mark(*arguments)
        return marks

    def protect(
        self, labels: pa.Array, cleaner: Cleaner | None, texts: pa.Array, mask: Bytes
    ) -> None:
        """Covers each keyword in the mask."""
        buffers, marks = to_buffers(texts), self.mark(split_words(texts), labels, cleaner)
        _cover(*buffers, marks, edges_for(buffers.offsets), mask)


@inline
def _contains(ascending: Ints, low: int, end: int, value: int) -> bool:
    high = end
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low < end and ascending[low] == value


@kernel
def _mark(
    word_offsets: Ints,
    word_ids: Ints,
    term_offsets: Ints,
    term_ids: Ints,
    class_offsets: Ints,
    class_ids: Ints,
    owner_offsets: Ints,
    owners: Ints,
    marks: Any,
) -> None:
    for row in range(len(word_offsets) - 1):
        for position in range(word_offsets[row], word_offsets[row + 1]):
            word = word_ids[position]
            for term_position in range(term_offsets[word], term_offsets[word + 1]):
                term = term_ids[term_position]
                if term == ABSENT:
                    continue
                first, end = owner_offsets[term], owner_offsets[term + 1]
                for label in range(class_offsets[row], class_offsets[row + 1]):
                    marks[position] |= _contains(owners, first, end, class_ids[label])


@kernel
def _cover(data: Bytes, offsets: Ints, marks: Any, edges: Ints, mask: Bytes) -> None:
    position = 0
    for row in range(len(offsets) - 1):
        for index in range(find_words(data, offsets[row], offsets[row + 1], edges)[0]):
            for at in range(edges[2 * index], edges[2 * index + 1]):
                mask[at] |= marks[position]
            position += 1


@kernel
def _append(
    data: Bytes,
    offsets: Ints,
    spellings: Bytes,
    spelling_offsets: Ints,
    word_offsets: Ints,
    word_ids: Ints,
    marks: Any,
    n: int,
    out: Bytes,
    out_offsets: Ints,
) -> None:
    at = 0
    for row in range(len(offsets) - 1):
        at = copy_span(data, offsets[row], offsets[row + 1], out, at)
        first, since_keyword = word_offsets[row], n
        for last in range(first, word_offsets[row + 1]):
            since_keyword = 0 if marks[last] else since_keyword + 1
            if since_keyword < n and last - first >= n - 1:
                for position in range(last - n + 1, last + 1):
                    word, out[at] = word_ids[position], 0x20
                    start, end = spelling_offsets[word], spelling_offsets[word + 1]
                    at = copy_span(spellings, start, end, out, at + 1)
        out_offsets[row + 1] = at


def append_ngrams(
    texts: pa.Array,
    labels: pa.Array,
    keywords: KeywordSets,
    cleaner: Cleaner | None,
    settings: KeywordNgrams,
) -> pa.Array:
    """Null where there is nothing to append."""
    words = split_words(texts)
    marks = keywords.mark(words, labels, cleaner)

    buffers = to_buffers(texts)
    out = allocate((settings.n + 1) * (buffers.size + len(texts)))
    offsets = np.zeros(len(texts) + 1, np.int64)
    rows = (as_ints(words.offsets), as_ints(words.ids))
    _append(*buffers, *to_buffers(words.vocabulary), *rows, marks, settings.n, out, offsets)
    grew = pa.array(np.diff(offsets) > np.diff(buffers.offsets))
    return from_buffers(out, offsets, texts.is_valid() if settings.keep_unmatched else grew)
