"""An evaluation's results as JSON, as one sentence and as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rich.text import Text

from noisegram.conf.commands import printable
from noisegram.conf.terminal import open_console, plain_table, print_line, print_table
from noisegram.training.evidence.arms import CONTROL, RECIPE
from noisegram.training.evidence.data import CLEAN, labels_of
from noisegram.training.evidence.experiment import Comparison
from noisegram.training.evidence.statistics import CONFIDENCE, HELPED, HURT, Difference
from noisegram.training.metrics import Scores
from noisegram.training.results import TITLES

FORMAT_VERSION = 1
VERBS = {HELPED: "helped", HURT: "hurt"}


def sentence(name: str, difference: Difference, metric: str, rows: str) -> str:
    mean, low, high = (100 * value for value in difference)
    verb = VERBS.get(difference.finding, "made no measurable difference")
    return (
        f"{name} {verb} on {rows}: {mean:+.1f} points of {TITLES[metric]} against plain copies "
        f"({CONFIDENCE:.0%} interval {low:+.1f} to {high:+.1f})."
    )


def summarise(
    comparisons: Mapping[str, Comparison], seeds: Sequence[int], notes: Sequence[str]
) -> dict[str, Any]:
    # By the validation rows: the best of several on the test rows would be flattered.
    best = max(comparisons, key=lambda name: comparisons[name].validation_score)
    chosen, title = comparisons[best], f"The recipe {best}"
    if len(comparisons) > 1:
        title += f", the best of {len(comparisons)} on validation rows,"
    data, difference = chosen.data, chosen.difference(CLEAN)
    lessons = (own for c in comparisons.values() for arm in c.lessons.values() for own in arm)
    unfinished = ["Some arms still gained at their last epoch. Raise --epochs or --lr."]
    return {
        "format_version": FORMAT_VERSION,
        "verdict": sentence(title, difference, chosen.metric, "clean text"),
        "finding": difference.finding,
        "best_recipe": best,
        "metric": chosen.metric,
        "seeds": list(seeds),
        "training_rows": len(chosen.sample.source),
        "validation_rows": len(data.draw(seeds[0])[1]),
        "tests": {
            name: {"rows": len(rows), "dropped": data.dropped[name]}
            for name, rows in data.tests.items()
        },
        "notes": [*notes, *(unfinished if any(own.hit_limit for own in lessons) else [])],
        "recipes": {name: _describe(comparison) for name, comparison in comparisons.items()},
    }


def _describe(comparison: Comparison) -> dict[str, Any]:
    tests, arms, differences = comparison.data.tests, {}, {}
    for role, lessons in comparison.lessons.items():
        arms[role] = {
            "rows": [lesson.rows for lesson in lessons],
            "epochs": [lesson.epochs for lesson in lessons],
            "curves": [sorted(lesson.curve.items()) for lesson in lessons],
            "scores": {test: comparison.by_row(role, test).mean(axis=1).tolist() for test in tests},
        }
    for test in tests:
        difference = comparison.difference(test)
        differences[test] = difference._asdict() | {"finding": difference.finding}
        differences[test] |= {} if test == CLEAN else {"won_back": comparison.won_back(test)}
    return {"arms": arms, "against_control": differences, "classes": _by_class(comparison)}


def _by_class(comparison: Comparison) -> dict[str, dict[str, float]]:
    """F1 on the clean rows, with all seeds' guesses counted together."""
    labels, found = labels_of(comparison.data.tests[CLEAN]), {}
    for role in (CONTROL, RECIPE):
        scores = Scores()
        for lesson in comparison.lessons[role]:
            scores.add(lesson.guesses[CLEAN], np.ones(len(labels)), labels)
        found[role] = scores.by_class()
    return {
        name: {"rows": own["rows"] // len(comparison.lessons[RECIPE])}
        | {role: found[role][name]["f1"] for role in found}
        for name, own in found[CONTROL].items()
        if own["rows"]
    }


def method(results: dict[str, Any]) -> str:
    tests = [
        f"{found['rows']:,} {name}"
        + f" (after dropping {found['dropped']:,} that occur in training)" * bool(found["dropped"])
        for name, found in results["tests"].items()
    ]
    return (
        f"{results['options']['model']}, with {len(results['seeds'])} seeds, on "
        f"{results['training_rows']:,} training rows. Each arm's epochs were chosen on "
        f"{results['validation_rows']:,} validation rows. Test rows: {', '.join(tests)}."
    )


def table_rows(results: dict[str, Any], name: str) -> list[list[str]]:
    """With a header first."""
    tests, found = results["tests"], results["recipes"][name]
    rows = [[name, "rows", "epochs", *(f"{TITLES[results['metric']]}, {test}" for test in tests)]]
    for role, arm in found["arms"].items():
        scores = (f"{np.mean(arm['scores'][test]):.1%}" for test in tests)
        rows.append(
            [role, f"{np.mean(arm['rows']):,.0f}", f"{np.median(arm['epochs']):g}", *scores]
        )
    changes = found["against_control"].values()
    intervals = (str(Difference(own["mean"], own["low"], own["high"])) for own in changes)
    rows.append(["recipe - control", "", "", *intervals])
    rows.append(["finding", "", "", *(own["finding"] for own in changes)])
    if len(tests) > 1:
        shares = (own.get("won_back") for own in changes)
        rows.append(["loss won back", "", "", *("" if s is None else f"{s:.0%}" for s in shares)])
    return rows


def print_rows(rows: list[list[str]]) -> None:
    console = open_console()
    table = plain_table(console, *rows[0])
    for row in rows[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    print_table(console, table)
    console.print()


def print_findings(results: dict[str, Any]) -> None:
    print_line(results["verdict"], "bold")
    print_line("")
    for name in results["recipes"]:
        print_rows(table_rows(results, name))
    for line in [method(results), *results["notes"]]:
        print_line(line)
