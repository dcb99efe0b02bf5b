"""Scores a classifier's best guess for each row."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.training.examples import Batch, count_values
from noisegram.udfs.buffers import TEXT

SCORE_BINS = 100


class Predictor(Protocol):
    classes: list[str]

    def top(self, texts: pa.Array, count: int) -> tuple[Any, Any]:
        """Each row's `count` best classes, by number, and their scores."""


def best_guesses(predictor: Predictor, texts: pa.Array) -> tuple[pa.Array, Any]:
    numbers, scores = predictor.top(texts, 1)
    return pa.array(predictor.classes, TEXT).take(numbers[:, 0]), scores[:, 0]


def hits(guesses: pa.Array, labels: pa.Array) -> Any:
    """For each row: is the guess one of its labels?"""
    rows = pc.list_parent_indices(labels).to_numpy()
    is_guess = np.asarray(pc.equal(labels.flatten(), guesses.take(rows)))
    return np.bincount(rows[is_guess], minlength=len(labels)) > 0


def _f1(right: int, guessed: int, true: int) -> float:
    return 2 * right / (guessed + true)


@dataclass
class Scores:
    """Counts by class, and rows by their score: the wrong ones, then the right."""

    true: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    by_score: Any = field(default_factory=lambda: np.zeros((SCORE_BINS, 2), np.int64))

    def add(self, guesses: pa.Array, scores: Any, labels: pa.Array) -> None:
        is_right = hits(guesses, labels)
        self.true.update(count_values(labels.flatten()))
        self.guessed.update(count_values(guesses))
        self.right.update(count_values(guesses.filter(is_right)))
        bins = np.clip((scores * SCORE_BINS).astype(np.int64), 0, SCORE_BINS - 1)
        np.add.at(self.by_score, (bins, is_right.astype(np.int64)), 1)

    @property
    def rows(self) -> int:
        return self.guessed.total()

    @property
    def accuracy(self) -> float:
        return self.right.total() / self.rows

    @property
    def macro_f1(self) -> float:
        """Over the classes that occur or are guessed."""
        return float(np.mean([scores["f1"] for scores in self.by_class().values()]))

    def by_class(self) -> dict[str, dict[str, float]]:
        return {
            name: {
                "rows": self.true[name],
                "precision": self.right[name] / max(self.guessed[name], 1),
                "recall": self.right[name] / max(self.true[name], 1),
                "f1": _f1(self.right[name], self.guessed[name], self.true[name]),
            }
            for name in sorted(self.true | self.guessed)
        }

    def headline(self, multi_label: bool) -> dict[str, float]:
        if not multi_label:
            return {"accuracy": self.accuracy, "macro_f1": self.macro_f1}
        return {
            "precision_at_1": self.accuracy,
            "recall_at_1": self.right.total() / self.true.total(),
            "f1_at_1": _f1(self.right.total(), self.rows, self.true.total()),
        }

    def always(self, name: str) -> "Scores":
        """The scores of a classifier that gives every row this class."""
        return Scores(self.true, Counter({name: self.rows}), Counter({name: self.true[name]}))


def score(predictor: Predictor, batches: Iterable[Batch]) -> Scores:
    scores = Scores()
    for texts, labels in batches:
        scores.add(*best_guesses(predictor, texts), labels)
    return scores
