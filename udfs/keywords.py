"""Counts each class's terms, and ranks them."""

import math
from collections.abc import Iterable, Mapping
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
    """All that is kept of a class's vocabulary: its size and its best terms."""

    rows: int = 0
    vocabulary: int = 0
    tokens: int = 0
    best: Ranking = field(default_factory=list)

    def by_frequency(self) -> Ranking:
        """Each term's share of the class's tokens, which is what one-topic LDA converges to."""
        return [(term, count / self.tokens) for term, count in self.best]


def shortlist(
    totals: Iterable[pa.RecordBatch], most: int, tokens: Mapping[str, int] | None = None
) -> dict[str, ClassTerms]:
    """Streams over `COUNTS` rows, one for each class and term, in any order.

    With each class's number of tokens, and a column EVERYWHERE, terms are weighed by contrast.
    """
    classes: dict[str, ClassTerms] = {}
    for batch in totals:
        weights = _contrast(batch, tokens) if tokens else batch["count"].cast(pa.float64())
        ordered = batch.select(COUNTS.names).append_column("weight", weights).sort_by("label")
        columns = zip(*(column.to_pylist() for column in ordered.columns), strict=True)
        for label, group in groupby(columns, itemgetter(0)):
            kept = classes.setdefault(label, ClassTerms())
            for _, term, count, weight in group:
                if term == ROW_COUNT:
                    kept.rows += count
                    continue
                kept.vocabulary, kept.tokens = kept.vocabulary + 1, kept.tokens + count
                kept.best += [(term, weight)] if weight > 0 else []
            kept.best = sorted(kept.best, key=_best_first)[:most]
        check_class_count(len(classes))
    return classes


def _contrast(totals: pa.RecordBatch, tokens: Mapping[str, int]) -> pa.Array:
    """How much commoner a term is in the class than in the rest: a z-score of two proportions."""
    labels, everything = totals["label"].dictionary_encode(), sum(tokens.values())
    sizes = [tokens.get(label, 0) for label in labels.dictionary.to_pylist()]
    own = np.array(sizes, np.float64)[labels.indices.to_numpy()]
    count, everywhere = (totals[name].to_numpy() for name in ("count", EVERYWHERE))
    share, rest = everywhere / everything, everything - own
    with np.errstate(divide="ignore", invalid="ignore"):  # NaN is then not above 0.
        gap = count / own - (everywhere - count) / rest
        return pa.array(gap / np.sqrt(share * (1 - share) * (1 / own + 1 / rest)))


def with_everywhere(totals: pa.Table) -> tuple[pa.Table, dict[str, int]]:
    """What `shortlist` needs for contrast, in process."""
    by_term = totals.group_by("term", use_threads=False).aggregate([("count", "sum")])
    terms = totals.filter(pc.not_equal(totals["term"], ROW_COUNT))
    tokens = terms.group_by("label", use_threads=False).aggregate([("count", "sum")]).to_pydict()
    joined = totals.join(by_term.rename_columns({"count_sum": EVERYWHERE}), "term")
    return joined, dict(zip(tokens["label"], tokens["count_sum"], strict=True))


def _best_first(entry: tuple[str, float]) -> tuple[float, str]:
    return -entry[1], entry[0]


def select(ranking: Ranking, vocabulary: int, settings: Keywords) -> Ranking:
    """The best terms, ties by term. The cap keeps a small class from being all keywords."""
    cap = math.ceil(round(settings.max_share * vocabulary, 6))
    return sorted(ranking, key=_best_first)[: min(settings.top, cap)]
