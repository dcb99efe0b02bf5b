"""`evaluate`: from an input file to a verdict, with its JSON and its page."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.flags import EvidenceFlags, InputFlags
from noisegram.conf.loading import load_recipe
from noisegram.conf.models import model_options
from noisegram.conf.progress import Progress
from noisegram.conf.recipe import Recipe
from noisegram.conf.terminal import print_line
from noisegram.corpus.manifest import EVALUATION, to_json, write_manifest
from noisegram.corpus.publish import Destination
from noisegram.corpus.storage import LocalStorage, local_path
from noisegram.training.evidence.arms import maker_for
from noisegram.training.evidence.data import CLEAN, Data, read_labelled
from noisegram.training.evidence.experiment import compare, usual_metric
from noisegram.training.evidence.findings import print_findings, summarise
from noisegram.training.evidence.learning import Learner
from noisegram.training.evidence.statistics import ACCURACY, MACRO_F1
from noisegram.training.evidence.typos import MISSPELT, misspell, read_misspellings

RESULTS, REPORT = "results.json", "report.html"
TYPED = "typed"
TEST_SHARE = 0.2
# At fastText's own 0.1, small data needs about five times the epochs for the same score.
FASTTEXT_RATE = 0.5


def make_learner(given: Mapping[str, Any], metric: str | None, data: Data) -> Learner:
    name = metric.lower().replace("-", "_") if metric else usual_metric(data)
    if name not in (ACCURACY, MACRO_F1):
        raise InputError(f"Unknown --metric {metric!r}. {suggest(name, [ACCURACY, 'macro-f1'])}")
    if given.get("early_stop") is False:
        raise InputError("Each arm's epochs are chosen on validation rows. Drop --no-early-stop.")
    rate = {"lr": FASTTEXT_RATE} if given.get("model", "fasttext") == "fasttext" else {}
    return Learner(model_options(rate | dict(given)), name)


def add_misspelt_test(data: Data, flags: EvidenceFlags, notes: list[str]) -> None:
    if flags.misspellings:
        pairs = read_misspellings(flags.misspellings)
        data.tests[MISSPELT], share = misspell(
            data.tests[CLEAN], pairs, flags.typo_rate, flags.seed
        )
        data.dropped[MISSPELT] = 0
        notes.append(f"In the misspelt rows, {share:.0%} of the words are people's misspellings.")


def run_evaluation(
    inputs: Sequence[str],
    output: tuple[str, bool],
    tests: tuple[str | None, str | None, str | None],
    recipes: Mapping[str, Recipe],
    flags: tuple[InputFlags, EvidenceFlags],
    given: Mapping[str, Any],
) -> None:
    """`output` has -o and --overwrite, and `tests` has --test, --typo-test and --typo-text."""
    (input_flags, evidence), (test, typo_test, typo_text) = flags, tests
    if typo_text and not typo_test:
        raise InputError("--typo-text names a column of --typo-test. Give that file too.")
    read = [*inputs, test, typo_test, evidence.misspellings, given.get("vectors")]
    read += [name for name in recipes if os.path.isfile(name)]
    destination = Destination(LocalStorage(), local_path(output[0]), output[1], EVALUATION)
    destination.check([os.path.realpath(local_path(path)) for path in read if path])
    makers = {name: maker_for(recipe) for name, recipe in recipes.items()}

    reading, notes = input_flags.reading(keep=""), list[str]()
    rows = read_labelled(inputs, reading, notes, evidence.max_rejected)
    test_rows = read_labelled([test], reading, notes, evidence.max_rejected) if test else None
    data = Data.of(rows, test_rows, evidence.rows, evidence.seed, TEST_SHARE)
    add_misspelt_test(data, evidence, notes)
    if typo_test:
        own = replace(input_flags, text=typo_text, columns=None) if typo_text else input_flags
        typed = read_labelled([typo_test], own.reading(keep=""), notes, evidence.max_rejected)
        data.add_test(TYPED, typed)
    learner, seeds = make_learner(given, evidence.metric, data), evidence.seed_list

    with Progress() as progress, destination.staging() as folder:
        progress.stage("Training each arm")
        comparisons = compare(data, makers, learner, seeds, progress)
        results = summarise(comparisons, seeds, notes)
        results["options"] = learner.options.model_dump(exclude={"seed", "epochs"})
        for name, recipe in recipes.items():
            results["recipes"][name]["recipe"] = recipe.brief()
        from noisegram.training.evidence.report import render  # Matplotlib is slow to load.

        Path(folder, RESULTS).write_bytes(to_json(results))
        Path(folder, REPORT).write_text(render(results, comparisons), "utf-8", "replace")
        write_manifest(LocalStorage(), folder, EVALUATION, {})
    print_findings(results)
    print_line(f"See {REPORT} and {RESULTS} in {destination.shown}.")


def named_recipes(names: Sequence[str], **overrides: Any) -> dict[str, Recipe]:
    return {name: load_recipe(name, **overrides) for name in names or ["default"]}
