"""Counts each class's terms, and ranks them."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.limits import MAX_CLASSES, check_class_count
from noisegram.conf.recipe import Keywords
from noisegram.udfs.cleaning import Cleaner
from noisegram.udfs.screening import Rows
from noisegram.udfs.words import split_words

COUNTS = pa.schema({"label": pa.string(), "term": pa.string(), "count": pa.int64()})
DOCUMENTS = pa.schema({"label": pa.string(), "terms": pa.list_(pa.string())})
# The count of this term, which no word cleans to, is the class's number of rows.
ROW_COUNT = ""
# A term's count over all classes.
EVERYWHERE = "everywhere"

Ranking = list[tuple[str, float]]


def count_terms(rows: Rows, cleaner: Cleaner) -> pa.Table:
    """Counts words first, so that only distinct (class, word) pairs are turned into terms."""
    words = split_words(rows.text)
    labels = rows.labels.flatten().dictionary_encode()
    words_per_label = words.by_row().take(pc.list_parent_indices(rows.labels))
    size = max(len(words.vocabulary), 1)
    classes = np.repeat(labels.indices.to_numpy(), np.diff(words_per_label.offsets))
    pairs = classes * np.int64(size) + words_per_label.flatten().to_numpy()
    pairs, counts = _distinct(pairs)

    terms = cleaner.terms_of(words.vocabulary).take(pairs % size)
    pair_of_term = pc.list_parent_indices(terms).to_numpy()
    found = [
        labels.dictionary.take((pairs // size)[pair_of_term]),
        terms.flatten(),
        counts[pair_of_term],
    ]
    sizes = [
        labels.dictionary,
        pa.repeat(ROW_COUNT, len(labels.dictionary)),
        np.bincount(labels.indices),
    ]
    return add_up([pa.table(columns, schema=COUNTS) for columns in (found, sizes)])


def _distinct(numbers: Any) -> tuple[Any, Any]:
    """With their counts. Where a counter for each value is cheap, it spares the sorting."""
    if numbers.max(initial=0) > len(numbers):
        return np.unique(numbers, return_counts=True)
    found = np.flatnonzero(counts := np.bincount(numbers))
    return found, counts[found]


def list_documents(rows: Rows, cleaner: Cleaner) -> pa.Table:
    """Each row's terms, once for each of its labels."""
    terms = cleaner.documents(rows.text).take(pc.list_parent_indices(rows.labels))
    return pa.table([rows.labels.flatten(), terms], schema=DOCUMENTS)


def add_up(counts: list[pa.Table]) -> pa.Table:
    grouped = pa.concat_tables(counts).group_by(["label", "term"], use_threads=False)
    totals = grouped.aggregate([("count", "sum")])
    return totals.select(["label", "term", "count_sum"]).rename_columns(COUNTS.names)


@dataclass(frozen=True)
class ClassTerms:
    """All that is kept of a class's vocabulary: its size, and its best terms, in order."""

    rows: int
    vocabulary: int
    tokens: int
    terms: pa.Array
    weights: Any

    def ranking(self, settings: Keywords, weights: Any = None) -> Ranking:
        """By `weights` if given, ties by term. The cap keeps a small class from being all keywords.

        A count becomes a share of the class's tokens, which is what one-topic LDA converges to.
        """
        if weights is None:
            weights = self.weights / (1 if settings.ranking == "contrast" else self.tokens)
        cap = math.ceil(round(settings.max_share * self.vocabulary, 6))
        # Classes share most of their terms.
        pairs = zip(map(sys.intern, self.terms.to_pylist()), weights.tolist(), strict=True)
        return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))[: min(settings.top, cap)]


def shortlist(
    totals: Iterable[pa.RecordBatch], most: int, tokens: Mapping[str, int] | None = None
) -> dict[str, ClassTerms]:
    """Streams over `COUNTS` rows, one for each class and term, in any order.

    With each class's number of tokens, and a column EVERYWHERE, terms are weighed by contrast.
    """
    numbers: dict[str, int] = {}
    rows, vocabulary, length = np.zeros((3, MAX_CLASSES), np.int64)
    leaders = _Leaders(most)
    for batch in totals:
        labels = batch["label"].dictionary_encode()
        own = [numbers.setdefault(label, len(numbers)) for label in labels.dictionary.to_pylist()]
        check_class_count(len(numbers))
        classes, counts = np.array(own, np.int64)[labels.indices], batch["count"].to_numpy()
        is_term = np.asarray(pc.not_equal(batch["term"], ROW_COUNT))
        np.add.at(rows, classes, counts * ~is_term)
        np.add.at(vocabulary, classes, is_term * 1)
        np.add.at(length, classes, counts * is_term)
        weights = _contrast(batch, tokens) if tokens else counts.astype(np.float64)
        leaders.add(classes, batch["term"], np.where(is_term, weights, 0))
    return {
        label: ClassTerms(int(rows[n]), int(vocabulary[n]), int(length[n]), *best)
        for (label, n), best in zip(numbers.items(), leaders.lists(len(numbers)), strict=True)
    }


class _Leaders:
    """Each class's best terms so far. Those below its last are dropped before any sorting."""

    def __init__(self, most: int) -> None:
        self._most, self._floors = most, np.zeros(MAX_CLASSES)
        kinds = {"class": pa.int64(), "term": pa.string(), "weight": pa.float64()}
        self._tables = [pa.schema(kinds).empty_table()]

    def add(self, classes: Any, terms: pa.Array, weights: Any) -> None:
        table = pa.table([classes, terms, weights], schema=self._tables[0].schema)
        self._tables.append(table.filter((weights > 0) & (weights >= self._floors[classes])))
        if sum(map(len, self._tables[1:])) > len(self._tables[0]):
            self._prune()

    def _prune(self) -> None:
        order = [("class", "ascending"), ("weight", "descending"), ("term", "ascending")]
        table = pa.concat_tables(self._tables).combine_chunks().sort_by(order)
        classes = table["class"].to_numpy()
        ranks = np.arange(len(table)) - np.searchsorted(classes, classes)
        is_last = ranks == self._most - 1
        self._floors[classes[is_last]] = table["weight"].to_numpy()[is_last]
        self._tables = [table.filter(ranks < self._most)]

    def lists(self, classes: int) -> Iterator[tuple[pa.Array, Any]]:
        self._prune()
        (table,) = self._tables
        terms, weights = table["term"].combine_chunks(), table["weight"].to_numpy()
        for start, end in pairwise(np.searchsorted(table["class"], np.arange(classes + 1))):
            # A copy, since a slice would be pickled with the whole array.
            yield pa.concat_arrays([terms[start:end]]), weights[start:end]


def _contrast(totals: pa.RecordBatch, tokens: Mapping[str, int]) -> Any:
    """How much commoner a term is in the class than in the rest: a z-score of two proportions."""
    labels, everything = totals["label"].dictionary_encode(), sum(tokens.values())
    sizes = [tokens.get(label, 0) for label in labels.dictionary.to_pylist()]
    own = np.array(sizes, np.float64)[labels.indices.to_numpy()]
    count, everywhere = (totals[name].to_numpy() for name in ("count", EVERYWHERE))
    share, rest = everywhere / everything, everything - own
    with np.errstate(divide="ignore", invalid="ignore"):  # NaN is then not above 0.
        gap = count / own - (everywhere - count) / rest
        return gap / np.sqrt(share * (1 - share) * (1 / own + 1 / rest))


def with_everywhere(totals: pa.Table) -> tuple[pa.Table, dict[str, int]]:
    """What `shortlist` needs for contrast, in process."""
    by_term = totals.group_by("term", use_threads=False).aggregate([("count", "sum")])
    terms = totals.filter(pc.not_equal(totals["term"], ROW_COUNT))
    tokens = terms.group_by("label", use_threads=False).aggregate([("count", "sum")]).to_pydict()
    joined = totals.join(by_term.rename_columns({"count_sum": EVERYWHERE}), "term")
    return joined, dict(zip(tokens["label"], tokens["count_sum"], strict=True))
