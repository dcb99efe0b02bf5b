"""The `noisegram` command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from noisegram.conf.commands import printable, run_commands
from noisegram.conf.errors import InputError
from noisegram.conf.flags import EvidenceFlags, InputFlags, Inputs, ModelFlags, RecipeFlags
from noisegram.jobs.augment import augment
from noisegram.jobs.keywords import keywords
from noisegram.jobs.refresh import refresh

ALL_LINES = -1
HAS_LABELS = {"fasttext": True, "lines": False, "plain": False}

Folder = Annotated[
    str, Argument(metavar="DIR", help="An output of augment, or a table of refresh.")
]
Version = Annotated[int | None, Option(min=0, metavar="N", help="Of a table. Default: its latest.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]
Language = Annotated[str | None, Option(metavar="CODE", help="The texts' language. Default: en.")]


def preview(
    source: Annotated[str, Argument(metavar="TEXT|FILE", help="A text, or a file of them.")],
    input_flags: InputFlags,
    recipe_flags: RecipeFlags,
    rows: Annotated[int, Option(min=1, max=1000, metavar="N", help="Rows to show.")] = 5,
) -> None:
    """Show a few rows and their copies, with the edits highlighted. Needs no Java."""
    from noisegram.previewing import print_preview

    print_preview(source, input_flags, recipe_flags, rows)


def mix(
    path: Annotated[
        str, Argument(metavar="PATH", help="A file of lines, or - for standard input.")
    ],
    format: Annotated[
        str, Option("-format", "--format", metavar="NAME", help="fastText, or lines for no labels.")
    ] = "fastText",
    versions: Annotated[
        int, Option("-versions", "--versions", min=1, metavar="N", help="Noisy versions of a line.")
    ] = 1,
    printed: Annotated[
        int,
        Option(
            "--print",
            min=ALL_LINES,
            metavar="[N]",
            show_default=False,
            help="Print all lines, or the first N, and write no file.",
        ),
    ] = 0,
    config: Annotated[Path | None, Option(metavar="FILE", help="NoiseMix's config.json.")] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    keep_original: Annotated[bool, Option("--keep-original", help="Write each line too.")] = False,
    cumulative: Annotated[
        bool, Option("--cumulative", help="Make each version from the one before.")
    ] = False,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Default: PATH.nmx. - prints.")
    ] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="The input's. Output is UTF-8.")
    ] = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Write noisy versions of each line, as NoiseMix does. Needs no Java."""
    from noisegram.conf.loading import load_recipe, noisemix_recipe
    from noisegram.mixing import STANDARD, Mixer, mix_file

    if format.lower() not in HAS_LABELS:
        raise InputError(
            f"mix reads -format fastText or lines, not {format!r}. For that, use augment."
        )
    if printed and output not in (None, STANDARD):
        raise InputError("--print writes no file, so give --print or -o, not both.")
    output = output or (STANDARD if printed or path == STANDARD else f"{path}.nmx")
    recipe = load_recipe(noisemix_recipe(config, keep_original, cumulative), copies=versions)
    mixer = Mixer(recipe, seed, HAS_LABELS[format.lower()])
    mix_file(mixer, path, output, encoding, overwrite, printed if printed > 0 else None)
    if output != STANDARD:
        repeats = f" {mixer.repeats:,} repeat their line or another version." * bool(mixer.repeats)
        summary = f"Wrote {mixer.written:,} lines to {output}, from {mixer.read:,}.{repeats}"
        print(printable(summary), file=sys.stderr)


def export(
    folder: Folder,
    to: Annotated[str, Option(metavar="FORMAT", help="fasttext or jsonl.")],
    output: Annotated[str, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    seed: Annotated[int, Option(metavar="N", help="Of the shuffle.")] = 0,
    version: Version = None,
    overwrite: Overwrite = False,
) -> None:
    """Write an output as fastText or JSON Lines files, shuffled, one for each split."""
    from noisegram.training.exporting import export_splits

    for path, lines in export_splits(folder, to, output, seed, overwrite, version).items():
        print(printable(f"Wrote {lines:,} lines to {path}"))


def train(
    folder: Folder,
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The folder to write.")],
    model_flags: ModelFlags,
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None,
    version: Version = None,
    resume: Annotated[bool, Option("--resume", help="Go on from a CNN's last epoch.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Train a classifier on an output, and score it on the held-out rows."""
    from noisegram.training.run import run_training

    given = model_flags.given() | ({} if seed is None else {"seed": seed})
    run_training(folder, output, given, resume, overwrite, version)


def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A folder that train wrote.")],
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, or - for lines on standard input.")
    ],
    input_flags: InputFlags,
    top: Annotated[int, Option(min=1, metavar="K", help="Also list the K best labels.")] = 1,
) -> None:
    """Print each row's label and score as a line of JSON, in order."""
    from noisegram.predicting import print_predictions

    print_predictions(model, inputs, input_flags, top)


def evaluate(
    inputs: Inputs,
    output: Annotated[str, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    input_flags: InputFlags,
    evidence_flags: EvidenceFlags,
    model_flags: ModelFlags,
    recipe: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help="May be repeated. Default: default.")
    ] = None,
    copies: Annotated[int | None, Option(metavar="N", help="Of each random variant.")] = None,
    language: Language = None,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Default: the input's test split, or 20% of it.")
    ] = None,
    typo_test: Annotated[
        str | None, Option(metavar="FILE", help="More test rows, with people's typos.")
    ] = None,
    typo_text: Annotated[
        str | None, Option(metavar="COL", help="Their column, if it has another name.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show whether a recipe helps, against plain copies of the same rows. Needs no Java."""
    from noisegram.conf.extras import require_model

    require_model(model_flags.model)
    from noisegram.training.evidence.evaluating import named_recipes, run_evaluation

    recipes = named_recipes(recipe or [], copies=copies, language=language)
    flags, tests = (input_flags, evidence_flags), (test, typo_test, typo_text)
    run_evaluation(inputs, (output, overwrite), tests, recipes, flags, model_flags.given())


def tune(
    inputs: Inputs,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="The recipe to write.")],
    input_flags: InputFlags,
    evidence_flags: EvidenceFlags,
    model_flags: ModelFlags,
    budget: Annotated[str, Option(metavar="TIME", help="About how long to take.")] = "5m",
    goal: Annotated[
        str | None, Option(metavar="NAME", help="clean, typos or, with --misspellings, both.")
    ] = None,
    language: Language = None,
    overwrite: Overwrite = False,
) -> None:
    """Search for the recipe that helps most, or find that none does. Needs no Java."""
    from noisegram.conf.extras import require

    require("fasttext")
    from noisegram.training.evidence.tuning import run_tuning

    flags, aim = (input_flags, evidence_flags), (budget, goal, language)
    run_tuning(inputs, (output, overwrite), aim, flags, model_flags.given())


def _give_print_a_value(arguments: list[str]) -> list[str]:
    """NoiseMix's --print may stand without its number, which Typer has no way to say."""
    return [
        f"--print={ALL_LINES}" if argument == "--print" and not following.isdigit() else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=True)
    ]


def main() -> None:
    sys.argv = _give_print_a_value(sys.argv)
    run_commands(augment, refresh, keywords, preview, mix, export, train, predict, evaluate, tune)
