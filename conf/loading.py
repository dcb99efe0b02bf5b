"""Finds a recipe by name or path, and applies the flags that override it."""

import os
from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.files import SettingsFile, read_text, read_yaml
from noisegram.conf.noise import WordPerturbations
from noisegram.conf.recipe import Recipe

RecipeSource = str | os.PathLike[str] | SettingsFile | Mapping[str, Any] | Recipe


def built_in_recipes() -> dict[str, Traversable]:
    folder = files("noisegram.conf") / "recipes"
    return {file.name.removesuffix(".yaml"): file for file in sorted(folder.iterdir(), key=str)}


def load_recipe(
    source: RecipeSource,
    *,
    copies: int | None = None,
    holdout: float | None = None,
    language: str | None = None,
    **noise: Any,
) -> Recipe:
    """`noise` sets keys of every `noise` step. None leaves a setting as it is."""
    recipe = find_recipe(source)
    settings = recipe.model_dump()
    if copies is not None:
        pairs = zip(recipe.variants, settings["variants"], strict=True)
        if not (random := [written for variant, written in pairs if variant.is_random]):
            raise InputError(
                "This recipe has no random step, so copies would be equal. Drop --copies."
            )
        for written in random:
            written["copies"] = copies
    for key, value in _given(noise).items():
        steps = [
            step for variant in settings["variants"] for step in variant["steps"] if "noise" in step
        ]
        if not steps:
            raise InputError(f"This recipe has no `noise` step for --{key} to apply to. Drop it.")
        for step in steps:
            step["noise"][key] = value
    return Recipe.check(
        settings | _given({"holdout": holdout, "language": language}), "Bad setting"
    )


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


def find_recipe(source: RecipeSource) -> Recipe:
    if isinstance(source, Recipe):
        return source
    if isinstance(source, Mapping):
        return Recipe.check(dict(source), "The recipe")
    built_in = built_in_recipes()
    name = os.fspath(source) if isinstance(source, os.PathLike) else str(source)
    path = source if isinstance(source, SettingsFile) else Path(name)
    if not (file := built_in.get(name, path)).is_file():
        raise InputError(f"No recipe or recipe file is named {name!r}. {suggest(name, built_in)}")
    return Recipe.check(read_yaml(file), f"Recipe {name}", path.parent)


def noisemix_recipe(config: Path | None, keep_original: bool, cumulative: bool) -> Recipe:
    """The `noisemix` recipe, with the settings of NoiseMix's config.json."""
    step = {}
    if config:
        try:
            step = _lower_keys(from_json(read_text(config)))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{config} is not valid JSON: {error}.") from None
        if not isinstance(step, dict):
            raise InputError(
                f"{config} should hold an object, with keys such as WORD_PERTURBATION."
            )
    if "keyboard_layout" in step:
        step["keyboard"] = step.pop("keyboard_layout")
    for name in ("word_perturbation", "sentence_perturbation"):
        if isinstance(block := step.get(name), dict):
            own = {key: block.pop(key) for key in WordPerturbations.model_fields if key in block}
            step[name] = {"operators": block} | own
    language = step.pop("language", "en")
    variant = {"name": "noisemix", "cumulative": cumulative, "steps": [{"noisemix": step}]}
    settings = {"language": language, "keep_original": keep_original, "variants": [variant]}
    return Recipe.check(settings, str(config), config.parent if config else None)


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(item) for key, item in value.items()}
    return value
