"""Reruns Abulaish & Sah (2019), under their protocol and under ours, and draws their three plots.

They validate on augmented rows, whose trigrams depend on the label. Only this script does that.

Usage: python benchmarks/paper.py DATA_FOLDER OUTPUT_FOLDER [EPOCHS]
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from corpora import labelled, print_table
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from noisegram.conf.loading import load_recipe
from noisegram.conf.models import CnnOptions
from noisegram.conf.progress import Progress
from noisegram.training.cnn_trainer import CnnTrainer
from noisegram.training.devices import keras
from noisegram.training.evidence.arms import CONTROL, Arm, maker_for
from noisegram.training.evidence.data import CLEAN, Data, count_classes, labels_of
from noisegram.training.evidence.statistics import ACCURACY, MACRO_F1, paired, row_scores
from noisegram.training.metrics import best_guesses
from noisegram.udfs.assembly import assemble
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.buffers import as_array

SEEDS, EPOCHS, FULL_EPOCHS = range(3), 4, 100
REVIEWS = {"text": "reviewText", "rating": "overall"}
VECTORS = ["glove/glove.840B.300d.txt", "glove/glove.6B.50d.top50k.txt.gz"]
# Each corpus's file, its columns, and its words a row: plain, then augmented.
ORIGINALS = {
    name: (f"amazon-2014/reviews_{name}_5.json.gz", REVIEWS, words)
    for name, words in [
        ("Amazon_Instant_Video", (60, 80)),
        ("Automotive", (60, 80)),
        ("Digital_Music", (100, 150)),
        ("Office_Products", (60, 80)),
    ]
}
SAMPLES = {
    "amazon-instruments": ("amazon-instruments/reviews.jsonl", REVIEWS, (60, 80)),
    "amazon-polarity": ("amazon-polarity/reviews.ft.txt", {}, (60, 80)),
}
PLAIN, OURS, LEAKY = "plain", "augmented, our protocol", "augmented, the paper's protocol"
COLOURS = {PLAIN: "#d9822b", OURS: "#1f6fd0", LEAKY: "#c0392b", "training": "#555555"}


def train(arm: Arm, tested: dict[str, pa.Array], options: CnnOptions) -> dict[str, Any]:
    """For each epoch: the training accuracy, and the guesses for each version of the test."""
    keras.backend.clear_session()
    counts = arm.examples.count_classes()
    trainer = CnnTrainer(arm.examples, counts, None, options, Progress(quiet=True))
    found: dict[str, Any] = {name: [] for name in ["training", *tested]}
    for epoch in trainer.epochs():
        found["training"].append(epoch["train"]["accuracy"])
        for name, texts in tested.items():
            found[name].append(best_guesses(trainer.current, texts)[0])
    return found | {"cut": trainer.share_cut}


def run_seed(data: Data, words: tuple[int, int], **options: Any) -> tuple[Any, Any]:
    """The recipe replaces each row, so the plain rows are also its control."""
    arm, tested = maker_for(load_recipe("paper"))(data.pool, options["seed"]), data.tests[CLEAN]
    assert arm.model
    cleaned, leaked = arm.prepare(tested), as_array(assemble(Augmenter(arm.model), tested).text)
    plain, augmented = (CnnOptions(model="cnn", max_words=count, **options) for count in words)
    return (
        train(arm.plain(CONTROL), {PLAIN: cleaned}, plain),
        train(arm, {OURS: cleaned, LEAKY: leaked}, augmented),
    )


def plot(title: str, curves: dict[str, Any], trainings: list[Any], file: Path) -> None:
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    panels = {
        "(a) validation": curves,
        "(b) the plain corpus": {"training": trainings[0], PLAIN: curves[PLAIN]},
        "(c) the augmented corpus": {
            "training": trainings[1],
            OURS: curves[OURS],
            LEAKY: curves[LEAKY],
        },
    }
    for panel, (name, lines) in zip(
        figure.subplots(1, 3, sharey=True), panels.items(), strict=True
    ):
        for label, by_seed in lines.items():
            epochs = np.arange(by_seed.shape[1]) + 1
            panel.plot(epochs, by_seed.mean(axis=0), color=COLOURS[label], label=label)
            panel.fill_between(
                epochs, by_seed.min(0), by_seed.max(0), color=COLOURS[label], alpha=0.15
            )
        panel.set(title=name, xlabel="epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.legend(frameon=False, fontsize=8)
    figure.suptitle(f"Accuracy on {title}")
    figure.savefig(file, dpi=80)


def reproduce(name: str, data: Data, words: tuple[int, int], file: Path, **options: Any) -> None:
    runs = [run_seed(data, words, seed=seed, **options) for seed in SEEDS]
    labels = labels_of(data.tests[CLEAN])

    def scores(version: str, metric: str) -> Any:
        """By seed, epoch and row."""
        by_seed = (run[version != PLAIN][version] for run in runs)
        return np.array([[row_scores(own, labels, metric) for own in seed] for seed in by_seed])

    rows = []
    for version in (PLAIN, OURS, LEAKY):
        rows.append([version, f"{runs[0][version != PLAIN]['cut']:.0%}"])
        for metric in (ACCURACY, MACRO_F1):
            own, plain = (scores(kind, metric)[:, -1] for kind in (version, PLAIN))
            rows[-1] += [f"{own.mean():.1%}", "" if version == PLAIN else str(paired(own - plain))]
    counts = count_classes(data.tests[CLEAN])
    print(
        f"### {name}\n\n{len(data.pool):,} training rows and {counts.rows:,} for validation, ",
        end="",
    )
    print(f"{counts.by_class[counts.majority] / counts.rows:.1%} of them in one class.\n")
    print_table(
        ["Corpus", "Training rows cut", "Accuracy", "Less plain", "Macro-F1", "Less plain"], rows
    )
    curves = {version: scores(version, ACCURACY).mean(axis=2) for version in (PLAIN, OURS, LEAKY)}
    plot(name, curves, [np.array([run[n]["training"] for run in runs]) for n in (0, 1)], file)


def main() -> None:
    folder, output = Path(sys.argv[1]), Path(sys.argv[2])
    output.mkdir(parents=True, exist_ok=True)
    vectors = str(next(folder / name for name in VECTORS if (folder / name).exists()))
    for name, (file, columns, words) in (ORIGINALS | SAMPLES).items():
        if (folder / file).exists():
            epochs = (
                int(sys.argv[3]) if sys.argv[3:] else FULL_EPOCHS if name in ORIGINALS else EPOCHS
            )
            data = Data.of(labelled(folder / file, **columns), None, None, 0, 0.2)
            reproduce(name, data, words, output / f"{name}.png", vectors=vectors, epochs=epochs)


if __name__ == "__main__":
    main()
