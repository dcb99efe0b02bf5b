"""`fit`, `augment` and `load`, on Spark DataFrames and on pandas or Arrow tables."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from noisegram.backends import backend_for
from noisegram.conf.columns import Columns
from noisegram.conf.errors import InputError
from noisegram.conf.loading import RecipeSource, load_recipe
from noisegram.conf.recipe import Recipe
from noisegram.corpus.manifest import MODEL, OUTPUT, read_manifest
from noisegram.corpus.storage import LocalStorage, read_bytes, replace_file
from noisegram.corpus.table_folder import TableFolder
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.model import FittedModel

Table = TypeVar("Table")


class Model:
    """A recipe with its seed, its columns and each class's keywords. `fit` and `load` make one."""

    def __init__(self, fitted: FittedModel) -> None:
        self._fitted = fitted

    def __repr__(self) -> str:
        variants = ", ".join(variant.name for variant in self.recipe.variants)
        return f"<noisegram.Model: {len(self.keywords)} classes; variants {variants}>"

    @property
    def recipe(self) -> Recipe:
        return self._fitted.recipe

    @property
    def keywords(self) -> dict[str, list[tuple[str, float]]]:
        """Each class's terms and their weights, best first."""
        return self._fitted.keywords

    @cached_property
    def _augmenter(self) -> Augmenter:
        return Augmenter(self._fitted)

    def augment(self, table: Table) -> Table:
        """Each usable row and its copies, in the kind of table that was given."""
        augmented: Table = backend_for(table, self._fitted).augment(self._augmenter)
        return augmented

    def rejected(self, table: Table) -> Table:
        """The rows that `augment` leaves out, with the reason in `aug_reason`."""
        rejected: Table = backend_for(table, self._fitted).rejected()
        return rejected

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one JSON file. An earlier file there is replaced only by a whole one."""
        target = Path(path)
        if "://" in os.fspath(path) or target.is_dir():
            raise InputError(f"{path} is not a local file. Name one, such as model.json.")
        replace_file(target, self._fitted.to_json())


def fit(
    table: Any,
    recipe: RecipeSource = "default",
    text: str = "text",
    label: str | None = None,
    seed: int = 0,
    *,
    rating: str | None = None,
    threshold: float = 3.0,
    id: str | None = None,
    holdout: float | None = None,
    copies: int | None = None,
    language: str | None = None,
    language_column: str | None = None,
) -> Model:
    """Finds each class's keywords in the training rows. The arguments are the command's flags."""
    # "label" is the default, so naming it must not make labels a must for the noise recipe.
    roles = {"text": text, "label": None if label == "label" else label, "rating": rating, "id": id}
    settings = {
        "recipe": load_recipe(recipe, copies=copies, holdout=holdout, language=language),
        "columns": Columns.check(
            roles | {"threshold": threshold, "language_column": language_column}, "Bad argument"
        ),
        "seed": seed,
    }
    model = FittedModel.check(settings, "Bad argument")
    model = backend_for(table, model).fit()
    if model.recipe.needs_labels:
        model.check_has_classes()
    return Model(model)


def augment(table: Table, *arguments: Any, **options: Any) -> Table:
    """Fits on the table and augments it. It takes the arguments of `fit`."""
    return fit(table, *arguments, **options).augment(table)


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a saved model, or the model of an output folder or a table."""
    storage, path = LocalStorage(), os.fspath(path)
    if (table := TableFolder(storage, path)).is_ours:
        path = table.model_path(table.ledger_at(None)[0])
    elif os.path.isdir(path):
        read_manifest(storage, path, OUTPUT)
        path = os.path.join(path, MODEL)
    return Model(FittedModel.from_json(read_bytes(storage, path), path))
