"""`tune`: searches for a recipe, and keeps it only if rows that the search never saw agree."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import yaml

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.flags import EvidenceFlags, InputFlags
from noisegram.conf.loading import load_recipe
from noisegram.conf.progress import Progress
from noisegram.conf.terminal import print_line
from noisegram.corpus.storage import local_path, replace_file
from noisegram.training.evidence.arms import CONTROL, RECIPE, maker_for
from noisegram.training.evidence.cross_validation import FOLDS, PLAIN, CrossValidation
from noisegram.training.evidence.data import (
    CLEAN,
    Data,
    count_classes,
    read_labelled,
    stratified,
    training_only,
)
from noisegram.training.evidence.evaluating import add_misspelt_test, make_learner
from noisegram.training.evidence.experiment import compare, workers
from noisegram.training.evidence.findings import print_rows, sentence
from noisegram.training.evidence.search_space import ALONE_COPIES, SearchSpace, Settings
from noisegram.training.evidence.statistics import HELPED, Difference, paired
from noisegram.training.evidence.typos import MISSPELT, misspell, read_misspellings

GOALS = {"clean": [CLEAN], "typos": [MISSPELT], "both": [CLEAN, MISSPELT]}
ROWS_FOR = {"clean": "clean text", "typos": "misspelt text", "both": "clean and misspelt text"}
CHECK_SHARE, SEARCH_ROWS = 0.3, 5_000
# The shares of the budget by which the single steps, and then the search, have ended.
ALONE_UNTIL, SEARCH_UNTIL = 0.45, 0.9
# Training lengths, in multiples of what the plain rows need.
LENGTHS = [1, 2, 4]
HEADER = "# Written by noisegram tune.\n"


def parse_seconds(budget: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|sec|m|min|h)?", budget.strip().lower())
    if not found or not float(found[1]):
        raise InputError(f"--budget takes a time such as 90s, 5m or 1h, not {budget!r}.")
    return float(found[1]) * {"s": 1, "m": 60, "h": 3600}[(found[2] or "s")[0]]


class Search:
    def __init__(
        self, folds: CrossValidation, space: SearchSpace, base: Settings, progress: Progress
    ) -> None:
        self._folds, self._space, self._base, self._progress = folds, space, base, progress
        self._steps = folds.plain_steps()
        started = time.monotonic()
        self._control = max((folds.scores(PLAIN, self._steps * n) for n in LENGTHS), key=np.mean)
        # Roughly what training one arm takes, with the choice of its length.
        self.arm_seconds = 2 * (time.monotonic() - started) / FOLDS
        self.effects: dict[str, Difference] = {}
        self.tried: list[tuple[float, Settings]] = []

    def _try(self, recipe: Settings, length: int) -> Difference:
        scores = self._folds.scores(load_recipe(self._base | recipe), self._steps * length)
        difference = paired((scores - self._control)[None])
        self.tried += [(difference.mean, recipe)] if recipe["variants"] else []
        return difference

    def try_alone(self, deadline: float) -> None:
        for name, recipe in (recipes := self._space.alone()).items():
            self._progress.update(len(self.effects), len(recipes), "steps and operators")
            self.effects[name] = self._try(recipe, 2)
            if time.monotonic() > deadline:
                return

    def optimise(self, deadline: float) -> None:
        gains = {name: effect.mean for name, effect in self.effects.items()}

        def objective(trial: optuna.Trial) -> float:
            recipe = self._space.suggest(trial, gains)
            return self._try(recipe, trial.suggest_categorical("length", LENGTHS)).mean

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=self._folds.learner.options.library_seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for start in self._space.starts():
            study.enqueue_trial(start)
            study.optimize(objective, n_trials=1)
        if (left := deadline - time.monotonic()) > 0:
            study.optimize(objective, timeout=left)


def run_tuning(
    inputs: Sequence[str],
    output: tuple[str, bool],
    aim: tuple[str, str | None, str | None],
    flags: tuple[InputFlags, EvidenceFlags],
    given: Mapping[str, Any],
) -> None:
    """`output` has the path and --overwrite, and `aim` has --budget, --goal and --language."""
    (input_flags, evidence), started, seconds = flags, time.monotonic(), parse_seconds(aim[0])
    goal, base = _check_goal(aim[1], evidence), {"language": aim[2]} if aim[2] else {}
    path, notes, vectors = _check_output(*output), list[str](), given.get("vectors")
    if given.get("model", "fasttext") != "fasttext":
        raise InputError("tune searches with fastText. Check its recipe on a CNN with evaluate.")
    load_recipe(base | {"variants": []})

    rows = read_labelled(inputs, input_flags.reading(keep=""), notes, evidence.max_rejected)
    # The input's own test rows stay untouched, for the user's last word.
    data = Data.of(
        training_only(rows), None, evidence.rows or SEARCH_ROWS, evidence.seed, CHECK_SHARE
    )
    add_misspelt_test(data, evidence, notes)
    given = {key: value for key, value in given.items() if key != "vectors"}
    learner, seeds = make_learner(given, evidence.metric, data), evidence.seed_list
    sample = stratified(data.pool, f"{evidence.seed}/search")[: data.rows]
    versions = {CLEAN: sample}
    if evidence.misspellings:
        pairs = read_misspellings(evidence.misspellings)
        versions[MISSPELT], _ = misspell(sample, pairs, evidence.typo_rate, evidence.seed)
    sizes = count_classes(sample).by_class.values()
    space = SearchSpace(
        vectors and os.path.abspath(local_path(vectors)), max(sizes) > 2 * min(sizes)
    )

    with Progress() as progress, workers(learner) as pool:
        progress.stage("Training on the plain rows")
        scored = [versions[name] for name in GOALS[goal]]
        folds = CrossValidation(sample, scored, learner, evidence.seed, pool)
        search = Search(folds, space, base, progress)
        progress.stage("Trying each step alone")
        search.try_alone(started + ALONE_UNTIL * seconds)
        progress.stage("Searching")
        reserve = max(2 * len(seeds) * search.arm_seconds, (1 - SEARCH_UNTIL) * seconds)
        search.optimise(started + seconds - reserve)
        best = base | max(search.tried, key=lambda tried: tried[0])[1]
        progress.stage("Checking the best recipe on rows that the search never saw")
        makers = {RECIPE: maker_for(load_recipe(best))}
        (check,) = compare(data, makers, learner, seeds, progress, [CONTROL]).values()

    changes = [check.by_row(RECIPE, name) - check.by_row(CONTROL, name) for name in GOALS[goal]]
    gain = paired(np.mean(changes, axis=0))
    title = f"The best of {len(search.tried)} recipes"
    lines = [sentence(title, gain, learner.metric, ROWS_FOR[goal])]
    if goal != "clean":
        lines.append(sentence("It", check.difference(CLEAN), learner.metric, ROWS_FOR["clean"]))
    lines.append(
        f"The search had {len(sample):,} rows in {FOLDS} folds, and the check "
        f"{len(data.tests[CLEAN]):,} others and {len(seeds)} seeds."
    )
    if gain.finding != HELPED:
        lines.append("Nothing measurably beat plain copies, so the advice is: no augmentation.")
    replace_file(path, _recipe_file(best, gain.finding == HELPED, lines).encode())
    _print_effects(search.effects, len(space.alone()))
    for line in [*notes, *lines, f"Wrote {output[0]}"]:
        print_line(line)


def _check_goal(goal: str | None, evidence: EvidenceFlags) -> str:
    if (goal := goal or ("both" if evidence.misspellings else "clean")) not in GOALS:
        raise InputError(f"Unknown --goal {goal!r}. {suggest(goal, GOALS)}")
    if goal != "clean" and not evidence.misspellings:
        raise InputError(
            f"--goal {goal} needs --misspellings FILE: our own noise would only favour itself."
        )
    return goal


def _check_output(name: str, overwrite: bool) -> Path:
    path = Path(local_path(name))
    if path.is_dir() or path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"tune writes a recipe, so -o should name a .yaml file, not {name}.")
    if path.exists() and not overwrite:
        raise InputError(f"The output {name} exists. Add --overwrite, or choose another -o.")
    if not os.access(
        next(parent for parent in path.absolute().parents if parent.exists()), os.W_OK
    ):
        raise InputError(f"Can't write in {path.parent}. Choose another -o.")
    return path


def _recipe_file(best: Settings, helped: bool, lines: list[str]) -> str:
    found = yaml.safe_dump(best, sort_keys=False, default_flow_style=None, allow_unicode=True)
    comment = HEADER + "".join(f"# {line}\n" for line in lines)
    if helped:
        return comment + found
    commented = "".join(f"# {line}\n" for line in found.splitlines())
    return f"{comment}variants: []\n\n# The best that was found:\n{commented}"


def _print_effects(effects: Mapping[str, Difference], possible: int) -> None:
    ranked = sorted(effects.items(), key=lambda entry: -entry[1].mean)
    header = [f"alone, {ALONE_COPIES} copies", "points over plain rows, cross-validated"]
    print_rows([header, *([name, str(effect)] for name, effect in ranked)])
    if len(effects) < possible:
        print_line(
            f"The budget had no time for {possible - len(effects)} more steps and operators."
        )
