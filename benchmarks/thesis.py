"""Reruns the experiments of NoiseMix (Vartanian, 2018), each beside plain copies.

Usage: python benchmarks/thesis.py DATA_FOLDER
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from corpora import labelled, print_table

from noisegram.conf.loading import load_recipe
from noisegram.conf.models import FastTextOptions
from noisegram.conf.operators import NOISEMIX_OPERATORS
from noisegram.conf.spark import core_count
from noisegram.training.evidence.arms import CONTROL, maker_for
from noisegram.training.evidence.data import CLEAN, Data, labels_of, stratified, texts_of
from noisegram.training.evidence.learning import fasttext_trainer
from noisegram.training.evidence.statistics import paired
from noisegram.training.metrics import best_guesses, hits

MOST_TEST_ROWS = 50_000
VERSIONS = [(count, keeps) for keeps in (False, True) for count in (1, 2, 3)]
FREQUENCIES = [(0.1, 0.1), (0.1, 0.2), (0.2, 0.1), (0.2, 0.2), (0.3, 0.3)]
REPEATS = [(1, 1), (1, 2), (2, 1), (2, 2)]


@dataclass(frozen=True)
class Task:
    """The lists hold the thesis's figures, in the order of its tables."""

    files: list[str]  # the first that exists: the original corpus, or else the sample
    names: tuple[str, ...]
    options: dict[str, Any]
    disabled: tuple[str, ...]
    baselines: dict[int, float]
    versions: dict[int, list[float]]
    best_versions: int
    frequencies: list[float]
    best_frequency: tuple[float, float]
    repeats: list[float]
    seeds: range = range(3)


def by_ten_thousands(*scores: float) -> dict[int, float]:
    return {10_000 * number: score for number, score in enumerate(scores, start=1)}


TASKS = {
    "Amazon polarity, precision": Task(
        ["amazon-polarity/train.ft.txt", "amazon-polarity/reviews.ft.txt"],
        (),
        {},
        (),
        by_ten_thousands(81.51, 85.28, 86.41, 87.08, 87.48, 87.84, 88.11, 88.34),
        {
            10_000: [78.46, 82.90, 83.56, 83.98, 84.26, 84.36],
            20_000: [84.20, 85.53, 85.85, 86.01, 86.04, 86.14],
        },
        2,
        [86.13, 86.12, 86.25, 86.04, 86.16],
        (0.2, 0.1),
        [86.25, 86.05, 86.12, 86.20],
    ),
    "Tatoeba, precision": Task(
        ["tatoeba/all.tsv", "tatoeba/sentences.tsv"],
        ("label", "text"),
        {"dim": 16},
        ("typo_qwerty", "add_letter"),
        by_ten_thousands(70.81, 76.91, 80.76, 82.85, 84.37, 85.18, 85.90, 86.30),
        {
            10_000: [65.32, 74.01, 76.56, 75.35, 78.67, 79.97],
            20_000: [74.81, 80.31, 81.74, 81.58, 83.38, 84.26],
        },
        3,
        [84.87, 84.91, 84.62, 84.26, 83.66],
        (0.1, 0.2),
        [84.91, 84.77, 84.44, 84.25],
    ),
    "Cooking, F-score at 1": Task(
        ["cooking/cooking.stackexchange.txt"],
        (),
        {"lr": 1.0, "epochs": 25},
        (),
        {5_000: 27.92, 10_000: 31.91, 13_904: 34.09},
        {
            5_000: [26.03, 26.35, 25.54, 27.72, 27.36, 27.32],
            10_000: [29.66, 30.42, 29.25, 30.78, 31.10, 30.50],
        },
        2,
        [31.30, 30.78, 30.94, 31.10, 30.94],
        (0.1, 0.1),
        [31.30, 30.38, 31.10, 30.66],
        range(2),
    ),
}


class Run(NamedTuple):
    rows: int
    versions: int = 0
    keeps_original: bool = True
    frequency: tuple[float, float] = (0.2, 0.2)
    repeats: tuple[int, int] = (1, 1)
    is_control: bool = False

    @property
    def control(self) -> "Run":
        copies = self.versions - (not self.keeps_original)
        return Run(self.rows, copies, is_control=copies > 0)


def recipe_for(run: Run, task: Task) -> Any:
    step = {}
    for level, frequency, repeats in zip(
        ("word", "sentence"), run.frequency, run.repeats, strict=True
    ):
        operators = {
            own.name: {
                "enabled": own.name not in task.disabled,
                "frequency": frequency,
                "repeat_num": repeats,
            }
            for own in NOISEMIX_OPERATORS
            if own.level == level
        }
        step[f"{level}_perturbation"] = {"operators": operators}
    variant = {
        "name": "v",
        "copies": run.versions,
        "cumulative": True,
        "steps": [{"noisemix": step}],
    }
    variants = [variant] if run.versions else []
    return load_recipe({"keep_original": run.keeps_original, "variants": variants})


def planned(task: Task, available: int) -> list[tuple[str, Run, float | None]]:
    """Where we have too few rows, one table is run on all of them, beside the thesis's nearest."""
    sizes = {rows: rows for rows in task.versions if rows <= available}
    sizes = sizes or {available: min(task.versions)}
    baselines = {rows: score for rows, score in task.baselines.items() if rows <= 1.01 * available}
    baselines = baselines or {available: task.baselines[min(task.baselines)]}
    plan = [("no noise", Run(min(rows, available)), score) for rows, score in baselines.items()]
    for rows, theirs in sizes.items():
        for (count, keeps), score in zip(VERSIONS, task.versions[theirs], strict=True):
            plan.append(
                (f"versions: {count}" + " + original" * keeps, Run(rows, count, keeps), score)
            )
    best = Run(max(sizes), task.best_versions)
    for pair, score in zip(FREQUENCIES, task.frequencies, strict=True):
        plan.append((f"frequency: {pair[0]}, {pair[1]}", best._replace(frequency=pair), score))
    for pair, score in zip(REPEATS, task.repeats, strict=True):
        run = best._replace(frequency=task.best_frequency, repeats=pair)
        plan.append((f"repeats: {pair[0]}, {pair[1]}", run, score))
    return list(plan)


def reproduce(title: str, task: Task, folder: Path) -> None:
    file = next(folder / name for name in task.files if (folder / name).exists())
    data = Data.of(labelled(file, task.names), None, None, 0, 0.1)
    test = data.tests[CLEAN][:MOST_TEST_ROWS]
    labels = labels_of(test)
    # With one guess a row, the F-score is the precision times this.
    scale = 2 * len(labels) / (len(labels) + len(labels.flatten()))

    @cache
    def shuffled(seed: int) -> pa.Table:
        return stratified(data.pool, f"{seed}/sample")

    def score(job: tuple[Run, int]) -> Any:
        run, seed = job
        arm = maker_for(recipe_for(run, task))(shuffled(seed)[: run.rows], seed)
        options = FastTextOptions(seed=seed, **task.options)
        with fasttext_trainer(arm.plain(CONTROL) if run.is_control else arm, options) as trainer:
            model = trainer.train(options.epochs)
        return scale * hits(best_guesses(model, texts_of(test))[0], labels)

    plan = planned(task, len(data.pool))
    jobs = sorted(
        {(own, seed) for _, run, _ in plan for own in (run, run.control) for seed in task.seeds}
    )
    with ThreadPoolExecutor(core_count()) as pool:
        found = dict(zip(jobs, pool.map(score, jobs), strict=True))
    rows = []
    for name, run, theirs in plan:
        ours, control = (
            np.array([found[own, seed] for seed in task.seeds]) for own in (run, run.control)
        )
        compared = (
            [f"{100 * control.mean():.1f}", str(paired(ours - control))]
            if run.versions
            else ["", ""]
        )
        rows.append([f"{run.rows:,}", name, f"{theirs:.1f}", f"{100 * ours.mean():.1f}", *compared])
    print(f"### {title}\n\n{file.name}, {len(test):,} test rows, {len(task.seeds)} seeds.\n")
    print_table(["Rows", "Setting", "Thesis", "Ours", "Plain copies", "Ours less plain"], rows)


if __name__ == "__main__":
    for title, task in TASKS.items():
        reproduce(title, task, Path(sys.argv[1]))
