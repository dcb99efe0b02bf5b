"""Paired differences, with intervals that allow for both the seeds and the test rows."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtrit

from noisegram.training.metrics import hits

ACCURACY, MACRO_F1 = "accuracy", "macro_f1"
HELPED, HURT, UNCLEAR = "helped", "hurt", "no measurable difference"
CONFIDENCE = 0.95


def row_scores(guesses: pa.Array, labels: pa.Array, metric: str) -> Any:
    """A number for each row, whose mean is the metric.

    Macro-F1 is no mean over rows, so a row gets its first-order influence on it (the delta method).
    """
    is_right = hits(guesses, labels).astype(np.float64)
    if metric == ACCURACY:
        return is_right
    numbers = pa.concat_arrays([guesses, labels.flatten()]).dictionary_encode().indices.to_numpy()
    rows = np.concatenate([np.arange(len(labels)), pc.list_parent_indices(labels).to_numpy()])
    mentions, guessed = np.bincount(numbers), numbers[: len(guesses)]
    f1 = 2 * np.bincount(guessed, is_right, len(mentions)) / mentions
    influence = 2 * is_right / mentions[guessed] - np.bincount(rows, (f1 / mentions)[numbers])
    return f1.mean() + influence * len(labels) / len(mentions)


class Difference(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def finding(self) -> str:
        return HELPED if self.low > 0 else HURT if self.high < 0 else UNCLEAR

    def __str__(self) -> str:
        return f"{100 * self.mean:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def paired(differences: Any) -> Difference:
    """From a row for each seed and a column for each test row, both taken as random samples.

    The variance is that of a two-way analysis, with Satterthwaite's degrees of freedom.
    """
    (seeds, rows), mean = differences.shape, float(differences.mean())
    by_seed, by_row = differences.mean(axis=1, keepdims=True), differences.mean(axis=0)
    of_seeds = by_seed.var(ddof=1) / seeds if seeds > 1 else 0.0
    of_rows = by_row.var(ddof=1) / rows
    freedoms = np.maximum([seeds - 1, rows - 1, (seeds - 1) * (rows - 1)], 1)
    # What belongs to neither a seed nor a row is in both of those.
    twice = ((differences - by_seed - by_row + mean) ** 2).sum() / freedoms[2] / differences.size
    parts = np.array([of_seeds, of_rows, -min(twice, of_seeds, of_rows)])
    if (variance := parts.sum()) <= 0:
        return Difference(mean, mean, mean)
    freedom = variance**2 / (parts**2 / freedoms).sum()
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance))
    return Difference(mean, mean - margin, mean + margin)
