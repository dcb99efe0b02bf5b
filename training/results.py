"""What `train` reports: on the terminal, as JSON and as plots."""

from pathlib import Path
from typing import Any

from rich.text import Text

from noisegram.conf.commands import printable
from noisegram.conf.terminal import open_console, plain_table, print_table
from noisegram.corpus.manifest import to_json
from noisegram.training.metrics import Predictor, score
from noisegram.training.saved import Card
from noisegram.training.splits import Splits

FORMAT_VERSION = 1
METRICS = "metrics.json"
CURVES = "curves.png"
TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "precision_at_1": "precision at 1",
    "recall_at_1": "recall at 1",
    "f1_at_1": "F1 at 1",
}


def write_results(
    predictor: Predictor, splits: Splits, card: Card, details: dict[str, Any], folder: str
) -> dict[str, Any]:
    from noisegram.training.plots import plot_training

    scores = {name: score(predictor, rows.batches()) for name, rows in splits.reported.items()}
    majority, reported = splits.counts.majority, {}
    for name, found in scores.items():
        multi_label = card.multi_label or found.true.total() > found.rows
        reported[name] = {
            "rows": found.rows,
            **found.headline(multi_label),
            "baseline": {"class": majority, **found.always(majority).headline(multi_label)},
            "classes": found.by_class(),
        }
    results = {
        "format_version": FORMAT_VERSION,
        "model": card.options["model"],
        "training_rows": splits.counts.rows,
        "notes": splits.notes,
        **details,
        "splits": reported,
    }
    Path(folder, METRICS).write_bytes(to_json(results))
    plot_training(details.get("history", []), scores, f"{folder}/{CURVES}")
    return results


def describe_epoch(epoch: dict[str, Any]) -> str:
    line = f"Epoch {epoch['epoch']}: loss {epoch['train']['loss']:.4f}"
    if stop := epoch.get("stop"):
        line += f"; on the stopping rows, loss {stop['loss']:.4f} and {stop['accuracy']:.1%} right"
    return f"{line} ({epoch['rows_per_second']:,} rows a second)"


def print_results(results: dict[str, Any], target: str) -> None:
    console = open_console()
    console.print(f"Wrote {results['model']} to {printable(target)}", style="bold green")
    line = f"Trained on {results['training_rows']:,} rows. Epochs: {results['epochs']}."
    if "max_words" in results:
        line += (
            f" Kept: epoch {results['best_epoch']}. "
            f"Rows cut at {results['max_words']} tokens: {results['share_cut']:.1%}."
        )
    console.print(line)
    for name, found in results["splits"].items():
        keys, baseline = [key for key in TITLES if key in found], found["baseline"]
        table = plain_table(
            console, f"{name}, {found['rows']:,} rows", *(TITLES[key] for key in keys)
        )
        majority = f"majority class ({baseline['class'][:40]})"
        for title, scores in [(results["model"], found), (majority, baseline)]:
            table.add_row(Text(printable(title)), *(f"{scores[key]:.1%}" for key in keys))
        console.print()
        print_table(console, table)
        if found[keys[0]] <= baseline[keys[0]] and found[keys[1]] <= baseline[keys[1]] + 0.01:
            advice = "Try more --epochs" + " or --lr 1" * (results["model"] == "fasttext")
            console.print(f"It does no better than the majority class. {advice}.", style="yellow")
    console.print(f"\nSee {METRICS} and {CURVES} in that folder.")
