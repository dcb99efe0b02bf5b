import numpy as np
import pyarrow as pa
import pytest

from noisegram.training.metrics import Scores


def scored(guesses, labels):
    scores = Scores()
    scores.add(pa.array(guesses), np.ones(len(guesses)), pa.array(labels))
    return scores


def test_macro_f1_shows_what_accuracy_hides():
    scores = scored(list("aaaab"), [["a"], ["a"], ["a"], ["b"], ["b"]])
    assert scores.headline(False) == pytest.approx(
        {"accuracy": 0.8, "macro_f1": (6 / 7 + 2 / 3) / 2}
    )
    assert scores.always("a").headline(False) == {"accuracy": 0.6, "macro_f1": 0.375}


def test_several_labels_are_scored_at_1():
    scores = scored(["a", "c"], [["a", "b", "c"], ["b"]])
    assert scores.headline(True) == pytest.approx(
        {"precision_at_1": 1 / 2, "recall_at_1": 1 / 4, "f1_at_1": 1 / 3}
    )
