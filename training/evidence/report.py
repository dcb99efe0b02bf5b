"""An evaluation as one HTML page, which loads nothing else."""

import io
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
import yaml
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter

from noisegram.conf.recipe import ORIGINAL
from noisegram.training.evidence import arms
from noisegram.training.evidence.data import labels_of
from noisegram.training.evidence.experiment import Comparison
from noisegram.training.evidence.findings import method, table_rows
from noisegram.training.results import TITLES
from noisegram.udfs.differences import compare

CLASSES_SHOWN, KEYWORDS_SHOWN, ROWS_SHOWN, COPIES_SHOWN = 20, 15, 4, 2
LONGEST_EXAMPLE = 6_000
COLOURS = {arms.ORIGINAL: "#8a8f98", arms.CONTROL: "#d9822b", arms.RECIPE: "#1f6fd0"}


def render(results: dict[str, Any], comparisons: Mapping[str, Comparison]) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = (files(__package__) / "report.html").read_text("utf-8")
    sections = [
        {
            "name": name,
            "table": table_rows(results, name),
            "curves": _curves(comparison),
            "classes": _largest_changes(results["recipes"][name]["classes"]),
            "class_count": len(results["recipes"][name]["classes"]),
            "keywords": _keywords(comparison.sample),
            "examples": list(_examples(comparison.sample)),
            "recipe": yaml.safe_dump(
                results["recipes"][name]["recipe"], sort_keys=False, allow_unicode=True
            ),
        }
        for name, comparison in comparisons.items()
    ]
    page = environment.from_string(template)
    return page.render(results=results, method=method(results), sections=sections)


def _curves(comparison: Comparison) -> Markup:
    """It holds none of the user's text, so it needs no escaping."""
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    panel = figure.subplots()
    for role, lessons in comparison.lessons.items():
        for lesson in lessons:
            epochs, scores = np.array(sorted(lesson.curve.items())).T
            label = role if lesson is lessons[0] else None
            panel.plot(epochs * lesson.rows, scores, color=COLOURS[role], alpha=0.55, label=label)
            best = (lesson.epochs * lesson.rows, lesson.curve[lesson.epochs])
            panel.plot(*best, "o", color=COLOURS[role])
    panel.set(xlabel="rows seen in training", ylabel=TITLES[comparison.metric])
    panel.set_xscale("log", base=2)
    panel.xaxis.set(major_formatter=EngFormatter(places=0, sep=""), minor_formatter=NullFormatter())
    panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    panel.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside upper right", ncols=3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "noisegram"}):
        nameless = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(drawing := io.StringIO(), format="svg", metadata=nameless)
    return Markup("<svg" + drawing.getvalue().partition("<svg")[2])


def _largest_changes(classes: dict[str, dict[str, float]]) -> list[dict[str, Any]]:
    """A change counts by its class's rows, or the smallest classes would fill the list."""
    changes: list[dict[str, Any]] = [
        {"name": name, "change": 100 * (own[arms.RECIPE] - own[arms.CONTROL]), **own}
        for name, own in classes.items()
    ]
    shown = sorted(changes, key=lambda own: -abs(own["change"]) * own["rows"])[:CLASSES_SHOWN]
    widest = max(5, *(abs(own["change"]) for own in shown))
    bars = (own | {"width": 50 * abs(own["change"]) / widest} for own in shown)
    return sorted(bars, key=lambda own: -own["change"])


def _keywords(arm: arms.Arm) -> dict[str, list[str]]:
    if not (model := arm.model):
        return {}
    largest = sorted(model.keywords, key=lambda name: -model.class_rows[name])[:CLASSES_SHOWN]
    return {name: [term for term, _ in model.keywords[name][:KEYWORDS_SHOWN]] for name in largest}


def _examples(arm: arms.Arm) -> Iterator[dict[str, Any]]:
    """The sample is stratified, so its first rows are of different classes."""
    first = arm.source[:ROWS_SHOWN]
    for row, original in enumerate(arm.prepare(first).to_pylist()):
        by_variant: dict[str, list[str]] = {ORIGINAL: [original]}
        for number in np.flatnonzero(arm.origins == row):
            if arm.variants is not None and (name := arm.variants[number].as_py()) != ORIGINAL:
                by_variant.setdefault(name, []).append(arm.texts[number].as_py())
        yield {
            "labels": labels_of(first)[row].as_py(),
            "versions": [
                (
                    name,
                    [(kind, run[:LONGEST_EXAMPLE]) for kind, run in compare(original, text) if run],
                )
                for name, texts in by_variant.items()
                for text in texts[:COPIES_SHOWN]
            ],
        }
