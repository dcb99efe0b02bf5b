"""Counts each class's terms, and ranks them."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.limits import check_class_count
from noisegram.conf.recipe import Keywords
from noisegram.udfs.cleaning import Cleaner
from noisegram.udfs.screening import Rows
from noisegram.udfs.words import split_words

COUNTS = pa.schema({"label": pa.string(), "term": pa.string(), "count": pa.int64()})
DOCUMENTS = pa.schema({"label": pa.string(), "terms": pa.list_(pa.string())})
# The count of this term, which no word cleans to, is the class's number of rows.
ROW_COUNT = ""

Ranking = list[tuple[str, float]]


def count_terms(rows: Rows, cleaner: Cleaner) -> pa.Table:
    """Counts words first, so that only distinct (class, word) pairs are turned into terms."""
    words = split_words(rows.text)
    labels = rows.labels.flatten().dictionary_encode()
    words_per_label = words.by_row().take(pc.list_parent_indices(rows.labels))
    size = max(len(words.vocabulary), 1)
    classes = np.repeat(labels.indices.to_numpy(), np.diff(words_per_label.offsets))
    pairs = classes * np.int64(size) + words_per_label.flatten().to_numpy()
    pairs, counts = np.unique(pairs, return_counts=True)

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


def list_documents(rows: Rows, cleaner: Cleaner) -> pa.Table:
    """Each row's terms, once for each of its labels."""
    terms = cleaner.documents(rows.text).take(pc.list_parent_indices(rows.labels))
    return pa.table([rows.labels.flatten(), terms], schema=DOCUMENTS)


def add_up(counts: list[pa.Table]) -> pa.Table:
    grouped = pa.concat_tables(counts).group_by(["label", "term"], use_threads=False)
    totals = grouped.aggregate([("count", "sum")])
    return totals.select(["label", "term", "count_sum"]).rename_columns(COUNTS.names)


@dataclass
class ClassTerms:
    """All that is kept of a class's vocabulary: its size and its most frequent terms."""

    rows: int = 0
    vocabulary: int = 0
    tokens: int = 0
    frequent: list[tuple[str, int]] = field(default_factory=list)

    def by_frequency(self) -> Ranking:
        """Each term's share of the class's tokens, which is what one-topic LDA converges to."""
        return [(term, count / self.tokens) for term, count in self.frequent]


def shortlist(totals: Iterable[pa.RecordBatch], most: int) -> dict[str, ClassTerms]:
    """Streams over `COUNTS` rows, one for each class and term, in any order."""
    classes: dict[str, ClassTerms] = {}
    for batch in totals:
        ordered = batch.sort_by(
            [("label", "ascending"), ("count", "descending"), ("term", "ascending")]
        )
        columns = zip(*(column.to_pylist() for column in ordered.columns), strict=True)
        for label, group in groupby(columns, itemgetter(0)):
            counts = Counter({term: count for _, term, count in group})
            kept = classes.setdefault(label, ClassTerms())
            kept.rows += counts.pop(ROW_COUNT, 0)
            kept.vocabulary += len(counts)
            kept.tokens += counts.total()
            kept.frequent = sorted([*kept.frequent, *counts.items()], key=_best_first)[:most]
        check_class_count(len(classes))
    return classes


def _best_first(entry: tuple[str, float]) -> tuple[float, str]:
    return -entry[1], entry[0]


def select(ranking: Ranking, vocabulary: int, settings: Keywords) -> Ranking:
    """The best terms, ties by term. The cap keeps a small class from being all keywords."""
    cap = math.ceil(round(settings.max_share * vocabulary, 6))
    return sorted(ranking, key=_best_first)[: min(settings.top, cap)]
