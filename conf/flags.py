"""The flags that commands share. It imports little, so that --help is quick."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noisegram.conf.errors import InputError
from noisegram.conf.limits import FAULTY_SHARE
from noisegram.conf.operators import OPERATORS

if TYPE_CHECKING:
    from noisegram.conf.files import SettingsFile
    from noisegram.conf.reading import Reading
    from noisegram.conf.recipe import Recipe


def _option(panel: str, metavar: str, text: str) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=False)


_input = functools.partial(_option, "Input")
_recipe = functools.partial(_option, "Recipe")
_spark = functools.partial(_option, "Spark")

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs.")]
MaxRejected = Annotated[
    float,
    typer.Option(min=0, max=1, metavar="FRACTION", help="The share of rows that may be faulty."),
]


@dataclass(frozen=True)
class InputFlags:
    text: Annotated[str, _input("COL", "The text column. Default: text.")] = "text"
    label: Annotated[str | None, _input("COL", "The label column. Default: label or labels.")] = (
        None
    )
    rating: Annotated[str | None, _input("COL", "Make labels from this column of stars.")] = None
    threshold: Annotated[float, _input("N", "The lowest positive rating. Default: 3.")] = 3.0
    id: Annotated[str | None, _input("COL", "The row key. Default: text and label.")] = None
    language_column: Annotated[str | None, _input("COL", "Each row's language, for noise.")] = None
    columns: Annotated[str | None, _input("COLS", "For a file without a header: label,text.")] = (
        None
    )
    format: Annotated[
        str | None,
        _input("NAME", "parquet, jsonl, json, csv, tsv, xlsx, fasttext, lines or delta."),
    ] = None
    sheet: Annotated[str | None, _input("NAME", "The sheet of a workbook.")] = None
    encoding: Annotated[str, _input("NAME", "The files' encoding. Default: utf-8.")] = "utf-8"

    def reading(self, keep: str | None = None, where: str | None = None) -> "Reading":
        from noisegram.conf.columns import Columns
        from noisegram.conf.reading import Reading

        roles = {name: getattr(self, name) for name in Columns.model_fields}
        kept = None if keep is None else _names(keep)
        columns = Columns.check(roles, "Bad setting")
        return Reading(
            columns, self.format, self.encoding, _names(self.columns or ""), kept, where, self.sheet
        )


@dataclass(frozen=True)
class RecipeFlags:
    recipe: Annotated[
        str, _recipe("NAME|FILE", "default, noise, small, robust, paper, noisemix, aeda or YAML.")
    ] = "default"
    copies: Annotated[int | None, _recipe("N", "Copies of each random variant.")] = None
    rate: Annotated[float | None, _recipe("FRACTION", "Share of words that noise changes.")] = None
    operators: Annotated[str | None, _recipe("NAMES", f"Any of: {', '.join(OPERATORS)}.")] = None
    keyboard: Annotated[str | None, _recipe("NAME|FILE", "Default: the language's.")] = None
    language: Annotated[str | None, _recipe("CODE", "The texts' language. Default: en.")] = None
    seed: Annotated[int, _recipe("N", "Default: 0.")] = 0
    holdout: Annotated[float | None, _recipe("FRACTION", "Share held out for validation.")] = None

    @property
    def overrides(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("recipe", "seed")}

    def load(self, file: "SettingsFile | None" = None) -> "Recipe":
        """`file` is the recipe's, where that isn't local."""
        from noisegram.conf.loading import load_recipe

        return load_recipe(file or self.recipe, **self.overrides)


@dataclass(frozen=True)
class JobFlags:
    where: Annotated[str | None, _input("SQL", "Read only the rows that match.")] = None
    keep: Annotated[str | None, _input("COLS", "Other columns to keep. Default: all.")] = None
    dedupe: Annotated[
        bool, typer.Option("--dedupe", help="Keep one row of each key.", rich_help_panel="Input")
    ] = False
    master: Annotated[str | None, _spark("URL", "Default: local mode, on all cores.")] = None
    conf: Annotated[list[str] | None, _spark("K=V", "A Spark setting. May be repeated.")] = None

    def spark_settings(self) -> dict[str, str]:
        settings = {}
        for setting in self.conf or ():
            key, equals, value = setting.partition("=")
            if not (key and equals):
                raise InputError(
                    f"--conf takes KEY=VALUE, as in spark.driver.memory=4g, not {key!r}."
                )
            settings[key] = value
        return settings | ({"spark.master": self.master} if self.master else {})


def _training(panel: str, metavar: str, text: str, *names: str) -> Any:
    return typer.Option(
        *names, help=text, metavar=metavar or None, rich_help_panel=panel, show_default=False
    )


_any_model = functools.partial(_training, "Model")
_cnn = functools.partial(_training, "CNN")
_fasttext = functools.partial(_training, "fastText")
Count = int | None


@dataclass(frozen=True)
class ModelFlags:
    """fastText's own spellings work too."""

    model: Annotated[str | None, _any_model("NAME", "fasttext (default), cnn or cnn-small.")] = None
    epochs: Annotated[
        Count, _any_model("N", "Default: 5; for a CNN, up to 20.", "--epochs", "--epoch", "-epoch")
    ] = None
    lr: Annotated[
        float | None, _any_model("RATE", "Default: 0.1; for a CNN, 0.001.", "--lr", "-lr")
    ] = None
    vectors: Annotated[str | None, _any_model("FILE", "GloVe or word2vec text.")] = None
    dim: Annotated[
        Count, _any_model("N", "Size of a word vector. Default: 100.", "--dim", "-dim")
    ] = None
    max_words: Annotated[Count, _cnn("N", "Tokens a row. Default: enough for 90% of rows.")] = None
    vocabulary: Annotated[Count, _cnn("N", "The most tokens to know. Default: 100,000.")] = None
    batch_size: Annotated[Count, _cnn("N", "Default: 64.")] = None
    early_stop: Annotated[bool | None, _cnn("", "Default: on.", "--early-stop/--no-early-stop")] = (
        None
    )
    patience: Annotated[Count, _cnn("N", "Epochs without a gain to stop at. Default: 3.")] = None
    freeze_vectors: Annotated[
        bool | None, _cnn("", "Default: for cnn with --vectors.", "--freeze-vectors/--tune-vectors")
    ] = None
    word_ngrams: Annotated[Count, _fasttext("N", "Default: 1.", "--word-ngrams", "-wordNgrams")] = (
        None
    )
    minn: Annotated[Count, _fasttext("N", "Shortest subword.", "--minn", "-minn")] = None
    maxn: Annotated[Count, _fasttext("N", "Longest. Default: none.", "--maxn", "-maxn")] = None
    min_count: Annotated[Count, _fasttext("N", "Default: 1.", "--min-count", "-minCount")] = None
    bucket: Annotated[Count, _fasttext("N", "Default: 2,000,000.", "--bucket", "-bucket")] = None
    loss: Annotated[
        str | None, _fasttext("NAME", "softmax (default), ova, hs or ns.", "--loss", "-loss")
    ] = None
    neg: Annotated[Count, _fasttext("N", "Negatives, for ns. Default: 5.", "--neg", "-neg")] = None
    thread: Annotated[
        Count, _fasttext("N", "Default: 1, or all cores past 100 MB.", "--thread", "-thread")
    ] = None

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


def _evidence(metavar: str, text: str, **bounds: Any) -> Any:
    return typer.Option(
        help=text, metavar=metavar, rich_help_panel="Comparison", show_default=False, **bounds
    )


@dataclass(frozen=True)
class EvidenceFlags:
    rows: Annotated[Count, _evidence("N", "Train on samples of this size.", min=10)] = None
    seeds: Annotated[int, _evidence("N", "Runs of each arm. Default: 5.", min=2, max=100)] = 5
    seed: Annotated[int, _evidence("N", "The first of them. Default: 0.")] = 0
    metric: Annotated[
        str | None, _evidence("NAME", "accuracy, or macro-f1: the default on uneven classes.")
    ] = None
    misspellings: Annotated[
        str | None, _evidence("FILE", "People's, in the columns misspelt and correct.")
    ] = None
    typo_rate: Annotated[
        float,
        _evidence("FRACTION", "Share of test words to misspell. Default: 0.25.", min=0.001, max=1),
    ] = 0.25
    max_rejected: MaxRejected = FAULTY_SHARE

    @property
    def seed_list(self) -> range:
        return range(self.seed, self.seed + self.seeds)


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(",") if name.strip())


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field of the command's flag groups as an option of its own."""
    parameters = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in parameters.items()
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
    }

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, fields in groups.items():
            given[name] = parameters[name].annotation(**{key: given.pop(key) for key in fields})
        command(**given)

    spread = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, own in parameters.items()
        for parameter in (groups[name].values() if name in groups else [own])
    ]
    run.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return run
