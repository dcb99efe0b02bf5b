"""The plots of one training run."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from noisegram.conf.commands import printable
from noisegram.training.metrics import Scores

CLASSES_SHOWN = 15
ROWS = {"train": "training rows", "stop": "stopping rows"}


def plot_training(
    history: Sequence[Mapping[str, Any]], scores: Mapping[str, Scores], path: str
) -> None:
    """fastText tells nothing between its epochs, so it gets only the last two panels."""
    figure = Figure(figsize=(11, 8 if history else 4), layout="constrained")
    panels = list(figure.subplots(2 if history else 1, 2).flat)
    if history:
        _by_epoch(panels[0], history, "loss")
        _by_epoch(panels[1], history, "accuracy")
    _by_confidence(panels[-2], scores)
    _by_class(panels[-1], *next(iter(scores.items())))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(path, dpi=110)


def _as_text(name: str) -> str:
    """Matplotlib takes $ for the start of a formula, and leaves a leading _ out of a legend."""
    return " " + printable(name[:30]).replace("$", r"\$")


def _by_epoch(panel: Any, history: Sequence[Mapping[str, Any]], measure: str) -> None:
    for rows, title in ROWS.items():
        if measure in history[0].get(rows, {}):
            values = [epoch[rows][measure] for epoch in history]
            panel.plot(range(1, len(values) + 1), values, marker="o", label=title)
            panel.legend()
    panel.set(title=measure.capitalize(), xlabel="epoch")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _by_confidence(panel: Any, scores: Mapping[str, Scores]) -> None:
    for name, found in scores.items():
        surest_first = found.by_score[found.by_score.any(axis=1)][::-1]
        wrong, right = np.cumsum(surest_first, axis=0).T
        panel.plot(
            (wrong + right) / found.rows, right / (wrong + right), ".-", label=_as_text(name)
        )
    panel.set(title="Accuracy on the surest rows", xlabel="share of rows, by score", xlim=(0, 1.02))
    panel.legend()


def _by_class(panel: Any, name: str, scores: Scores) -> None:
    by_class = scores.by_class()
    largest = [label for label, _ in scores.true.most_common(CLASSES_SHOWN)][::-1]
    panel.barh(range(len(largest)), [by_class[label]["f1"] for label in largest])
    panel.set_yticks(range(len(largest)), list(map(_as_text, largest)))
    panel.set(title=f"F1 of the largest classes:{_as_text(name)}", xlim=(0, 1))
