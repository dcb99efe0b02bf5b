"""`preview`: a few rows and their copies, with each edit highlighted."""

import os
from itertools import islice

import numpy as np
import pyarrow as pa
from rich.table import Table
from rich.text import Text

from noisegram.conf.commands import printable
from noisegram.conf.errors import InputError
from noisegram.conf.flags import InputFlags, RecipeFlags
from noisegram.conf.loading import load_recipe
from noisegram.conf.recipe import ORIGINAL, Recipe
from noisegram.conf.terminal import open_console, print_table
from noisegram.corpus.dataset import Corpus, open_corpus
from noisegram.corpus.listing import COMPRESSIONS, EXTENSIONS
from noisegram.corpus.text import BATCH_CHARACTERS, BATCH_ROWS
from noisegram.corpus.vectors import read_vectors
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.differences import ADDED, KEPT, REMOVED, compare
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import first_fault, label_notes, left_out_notes, no_usable_rows
from noisegram.udfs.screening import check_types, fields_of, screen

SAMPLE_BATCHES = 2
SAMPLE_ROWS, SAMPLE_BYTES = SAMPLE_BATCHES * BATCH_ROWS, SAMPLE_BATCHES * BATCH_CHARACTERS
# How a run of text is shown: its style on a terminal, and its marks anywhere else.
LOOKS = {
    KEPT: ("", "", ""),
    REMOVED: ("red strike", "[-", "-]"),
    ADDED: ("bold green underline", "{+", "+}"),
}


def print_preview(
    source: str, input_flags: InputFlags, recipe_flags: RecipeFlags, count: int
) -> None:
    console, reading = open_console(), input_flags.reading(keep="")
    recipe = recipe_flags.load()
    recipe.clean.check_in_process()
    if _is_a_path(source):
        corpus = open_corpus([source], reading, SAMPLE_BATCHES)
        check_types(corpus.roles, corpus.schema)
        sample, roles = _first_rows(corpus), corpus.roles
        fields = fields_of(sample, roles)
    else:
        fields = sample = pa.table({"text": [_as_text(source)]})
        roles = {}

    model = FittedModel(recipe=recipe, columns=reading.columns, seed=recipe_flags.seed)
    if recipe.needs_labels and not {"label", "rating"} & set(fields.column_names):
        model = model.model_copy(update={"recipe": _without_labels(recipe)})
        console.print(
            "Without labels there are no keywords or donors, so only noise is shown.\n", style="dim"
        )
    rows = screen(fields, reading.columns.threshold, model.recipe.holdout)
    if not len(chosen := np.flatnonzero(rows.is_training)[:count]):
        raise no_usable_rows(rows.rejects(), first_fault(sample, rows, roles))
    model = model.fitted_on(lambda: [rows], read_vectors)
    if model.recipe.needs_counts:
        console.print(f"Keywords are from {len(fields):,} rows.\n", style="dim")

    table = Table.grid(padding=(0, 2))
    for made in Augmenter(model)(fields.take(chosen)):
        for row, original in enumerate(made.original.to_pylist()):
            if table.rows:
                table.add_row()
            if labels := made.rows.labels[row].as_py():
                table.add_row(Text("label", "dim"), Text(printable(", ".join(labels)), "bold"))
            table.add_row(
                Text(ORIGINAL, "dim"), _highlight(original, original, console.is_terminal)
            )
            for (variant, number), texts in zip(model.recipe.copies, made.copies, strict=True):
                if (text := texts[row].as_py()) is not None:
                    name = variant.name + f" {number}" * (variant.copies > 1 or number > 1)
                    table.add_row(
                        Text(printable(name), "dim"),
                        _highlight(original, text, console.is_terminal),
                    )
    print_table(console, table)
    notes = left_out_notes(rows.rejects(), f"the first {len(rows):,}")
    for note in notes + label_notes(rows.labels.flatten().unique().to_pylist()):
        console.print(printable(note), style="yellow")


def _is_a_path(source: str) -> bool:
    """A mistyped file name should be an error, not a text to add noise to."""
    ending = source.lower().rpartition(".")[2]
    looks_like_one = " " not in source and "." in source and ending in EXTENSIONS | COMPRESSIONS
    return looks_like_one or os.path.exists(source)


def _as_text(argument: str) -> pa.Scalar:
    try:
        return pa.scalar(argument)
    except UnicodeError:
        raise InputError("The text is not valid UTF-8. Check the terminal's encoding.") from None


def _first_rows(corpus: Corpus) -> pa.Table:
    tables, rows, size = [corpus.schema.empty_table()], 0, 0
    for source in corpus.sources:
        for table in islice(corpus.tables_of(source), SAMPLE_BATCHES):
            tables.append(table)
            rows, size = rows + len(table), size + table.nbytes
        if rows >= SAMPLE_ROWS or size >= SAMPLE_BYTES:
            break
    return pa.concat_tables(tables)


def _without_labels(recipe: Recipe) -> Recipe:
    variants = [variant for variant in recipe.variants if not variant.needs_labels]
    if not variants:
        raise InputError("This recipe needs classes. Preview it on a file with labels.")
    return load_recipe(
        recipe.model_copy(update={"variants": tuple(variants), "balance": None}), holdout=0
    )


def _highlight(old: str, new: str, is_terminal: bool) -> Text:
    shown = Text()
    for kind, text in compare(old, new):
        if text:
            style, opening, closing = LOOKS[kind]
            shown.append(printable(text if is_terminal else opening + text + closing), style)
    return shown
