"""Turns texts and labels into the arrays that a network takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.models import MAX_WORDS
from noisegram.training.examples import Batch
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.tokens import tokenise

# The first two entries of a vocabulary. No text gives them, since < is a token of its own.
RESERVED = ["<pad>", "<unknown>"]
UNKNOWN = 1
LONGEST_TOKEN_BYTES = 200
# Noise makes new words without end, so counting keeps only this many times the vocabulary.
CANDIDATES = 10
WHOLE_SHARE = 0.9
LONGEST_DEFAULT = 512


@dataclass(frozen=True)
class Survey:
    """What one pass over the training rows finds."""

    vocabulary: list[str]  # RESERVED, then by count
    counts: list[int]  # of the tokens after RESERVED
    lengths: Any  # rows by their number of tokens, up to MAX_WORDS + 1

    @property
    def tokens(self) -> int:
        return int(self.lengths @ np.arange(len(self.lengths)))

    @property
    def usual_length(self) -> int:
        needed = np.searchsorted(np.cumsum(self.lengths), WHOLE_SHARE * self.lengths.sum())
        return int(np.clip(needed, 1, LONGEST_DEFAULT))

    def share_cut(self, max_words: int) -> float:
        return float(self.lengths[max_words + 1 :].sum() / self.lengths.sum())


def survey(batches: Iterable[Batch], most_tokens: int) -> Survey:
    lengths = np.zeros(MAX_WORDS + 2, np.int64)
    counts = [pa.table({"token": pa.array([], TEXT), "count": pa.array([], pa.int64())})]
    for batch in batches:
        tokens = tokenise(batch.text, MAX_WORDS + 1)
        lengths += np.bincount(np.diff(tokens.offsets), minlength=len(lengths))
        counts.append(pa.table(tokens.values.value_counts().flatten(), ["token", "count"]))
        # Merging only when the new counts outgrow the old keeps the total work linear.
        if sum(map(len, counts[1:])) > len(counts[0]):
            counts = [_commonest(counts, CANDIDATES * max(most_tokens, 10_000))]
    commonest = _commonest(counts, most_tokens, in_order=True)
    return Survey(
        RESERVED + commonest["token"].to_pylist(), commonest["count"].to_pylist(), lengths
    )


def _commonest(counts: list[pa.Table], most: int, in_order: bool = False) -> pa.Table:
    grouped = pa.concat_tables(counts).group_by("token", use_threads=False)
    totals = grouped.aggregate([("count", "sum")]).rename_columns({"count_sum": "count"})
    totals = totals.filter(pc.less_equal(pc.binary_length(totals["token"]), LONGEST_TOKEN_BYTES))
    if in_order or len(totals) > most:
        totals = totals.sort_by([("count", "descending"), ("token", "ascending")])[:most]
    return totals.select(["token", "count"])


class Encoder:
    """Rows are cut and padded at their end."""

    def __init__(
        self, vocabulary: Sequence[str], max_words: int, classes: Sequence[str], multi_label: bool
    ) -> None:
        self.vocabulary, self.max_words = list(vocabulary), max_words
        self.classes, self.multi_label = list(classes), multi_label
        self._tokens, self._classes = pa.array(vocabulary, TEXT), pa.array(classes, TEXT)

    @property
    def row_bytes(self) -> int:
        return 4 * (self.max_words + (len(self.classes) if self.multi_label else 1))

    def texts(self, texts: pa.Array) -> Any:
        tokens = tokenise(texts, self.max_words)
        is_filled = np.arange(self.max_words) < np.diff(tokens.offsets)[:, None]
        ids = np.zeros(is_filled.shape, np.int32)
        ids[is_filled] = pc.index_in(tokens.values, self._tokens).fill_null(UNKNOWN).to_numpy()
        return ids

    def labels(self, labels: pa.Array) -> Any:
        """A class's number for each row, -1 if it has none. With several a row, 0s and 1s."""
        ids = pc.index_in(labels.flatten(), self._classes).fill_null(-1).to_numpy()
        rows, ids = pc.list_parent_indices(labels).to_numpy()[ids >= 0], ids[ids >= 0]
        if self.multi_label:
            marks = np.zeros((len(labels), len(self.classes)), np.float32)
            marks[rows, ids] = 1
            return marks
        numbers = np.full(len(labels), -1, np.int32)
        numbers[rows] = ids
        return numbers
