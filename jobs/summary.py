"""What a person is told at the end of a run."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from noisegram.conf.columns import SOURCE, TRAIN
from noisegram.conf.commands import printable
from noisegram.conf.errors import some
from noisegram.conf.recipe import ORIGINAL
from noisegram.conf.terminal import open_console, plain_table, print_table
from noisegram.corpus.manifest import REJECTED
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import describe_rejects, label_notes
from noisegram.udfs.tally import Tally

CLASSES_SHOWN = 12
EXAMPLE_CHARACTERS = 160


def print_summary(tally: Tally, model: FittedModel, output: str, skipped: Sequence[str]) -> None:
    console, totals = open_console(), tally.totals
    console.print(
        f"Wrote {tally.written.total():,} rows to {printable(output)}", style="bold green"
    )
    rejects = f" ({describe_rejects(tally.rejects)}; see {REJECTED})" if tally.rejects else ""
    console.print(
        f"Read {totals['read']:,} rows: {totals['used']:,} used, "
        f"{tally.rejects.total():,} rejected{rejects}.\n"
    )
    print_table(console, _counts(console, tally, model))
    copies = sum(count for (_, variant), count in tally.written.items() if variant != ORIGINAL)
    console.print(
        f"\nThe text grew {totals['bytes_out'] / totals['bytes_in']:.1f}x. "
        f"Copies that came out unchanged: {totals['unchanged'] / max(copies, 1):.1%}."
    )
    for note in _notes(tally, skipped):
        console.print(printable(note), style="yellow")
    for _, versions in tally.examples:
        console.print()
        print_table(console, _example(versions))


def _counts(console: Console, tally: Tally, model: FittedModel) -> Table:
    order = [ORIGINAL, *(variant.name for variant in model.recipe.variants)]
    keys = sorted(tally.written, key=lambda key: (key[0] != TRAIN, key[0], order.index(key[1])))
    joiner = "\n" if console.is_terminal else "/"
    table = plain_table(console, "class")
    for split, variant in keys:
        table.add_column(Text(printable(split) + joiner + printable(variant)), justify="right")
    largest = sorted(tally.classes.items(), key=lambda entry: (-entry[1].total(), entry[0]))
    rows = largest[:CLASSES_SHOWN]
    if rest := largest[CLASSES_SHOWN:]:
        rows.append((f"({len(rest):,} more)", sum((counts for _, counts in rest), Counter())))
    for label, counts in [*rows, ("all rows", tally.written)]:
        table.add_row(Text(printable(label[:60])), *(f"{counts[key]:,}" for key in keys))
    return table


def _notes(tally: Tally, skipped: Sequence[str]) -> Iterator[str]:
    splits = {
        label: {split for split, _ in counts} for label, counts in sorted(tally.classes.items())
    }
    if tally.splits == [TRAIN]:
        yield (
            f"Nothing was held out. If you split these rows later, split by {SOURCE}, or copies of "
            "one row land on both sides. --holdout 0.2 does it for you."
        )
    elif untested := [label for label, found in splits.items() if found == {TRAIN}]:
        yield f"Classes with no held-out row: {some(untested)}."
    if untrained := [label for label, found in splits.items() if TRAIN not in found]:
        yield f"Classes with no training row: {some(untrained)}."
    yield from label_notes(splits)
    if repeated := tally.totals["repeated_keys"]:
        yield f"Rows that repeat another's key: {repeated:,}. --dedupe keeps one row of each."
    if repeats := tally.totals["repeats"] - tally.totals["unchanged"]:
        yield f"Copies that equal another copy of their row: {repeats:,}."
    if skipped:
        yield skipped_note(skipped)


def skipped_note(skipped: Sequence[str]) -> str:
    return f"Files of no known format were skipped: {some(skipped)}. --format reads them."


def _example(versions: list[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    original = versions[0][1]
    for name, text in versions:
        if name != ORIGINAL and len(text) > len(original) and text.startswith(original):
            text = "..." + text[len(original) :]
        cut = text[:EXAMPLE_CHARACTERS] + "..." * (len(text) > EXAMPLE_CHARACTERS)
        table.add_row(Text(printable(name), "dim"), Text(printable(cut)))
    return table


def print_keywords(model: FittedModel, shown: int) -> None:
    console = open_console()
    table = plain_table(console, "class", "rows", "keywords")
    table.columns[1].justify = "right"
    for label, ranking in model.keywords.items():
        terms = " ".join(term for term, _ in ranking[:shown])
        table.add_row(Text(printable(label), "bold"), f"{model.class_rows[label]:,}", Text(terms))
    print_table(console, table)
