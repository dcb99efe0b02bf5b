"""Finds a recipe by name or path, and applies the flags that override it."""

import os
from collections.abc import Hashable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.limits import MAX_RECIPE_BYTES
from noisegram.conf.recipe import Recipe

RecipeSource = str | os.PathLike[str] | Mapping[str, Any] | Recipe


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar a string for the schema to convert, so `no` and `007` stay text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


def built_in_recipes() -> dict[str, Any]:
    folder = files("noisegram.conf") / "recipes"
    return {file.name.removesuffix(".yaml"): file for file in sorted(folder.iterdir(), key=str)}


def load_recipe(
    source: RecipeSource,
    *,
    copies: int | None = None,
    holdout: float | None = None,
    language: str | None = None,
) -> Recipe:
    if isinstance(source, Recipe):
        recipe = source
    elif isinstance(source, Mapping):
        recipe = Recipe.check(dict(source), "The recipe")
    else:
        recipe = Recipe.check(_read(os.fspath(source)), f"Recipe {os.fspath(source)}")

    settings = recipe.model_dump()
    if copies is not None:
        if not any(variant.is_random for variant in recipe.variants):
            raise InputError(
                "This recipe has no random step, so copies would be equal. Drop --copies."
            )
        for variant, written in zip(recipe.variants, settings["variants"], strict=True):
            if variant.is_random:
                written["copies"] = copies
    overrides = {"holdout": holdout, "language": language}
    settings |= {key: value for key, value in overrides.items() if value is not None}
    return Recipe.check(settings, "Bad setting")


def _read(name: str) -> Any:
    built_in = built_in_recipes()
    file = built_in.get(name, Path(name))
    if not file.is_file():
        raise InputError(f"No recipe or recipe file is named {name!r}. {suggest(name, built_in)}")
    with file.open("rb") as stream:
        content = stream.read(MAX_RECIPE_BYTES + 1)
    if len(content) > MAX_RECIPE_BYTES:
        raise InputError(f"Recipe {name} is over the limit of {MAX_RECIPE_BYTES:,} bytes.")
    try:
        return yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"Recipe {name}, line {line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"Recipe {name} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"Recipe {name} is nested too deeply to be a recipe.") from None
