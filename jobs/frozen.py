"""A run's settings: the table's, and those of the command line where they may differ."""

import hashlib
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from noisegram.conf.errors import InputError
from noisegram.conf.files import SettingsFile
from noisegram.conf.flags import InputFlags, JobFlags, RecipeFlags
from noisegram.conf.loading import built_in_recipes, find_recipe, load_recipe
from noisegram.conf.models import flag_name
from noisegram.conf.reading import Reading
from noisegram.conf.recipe import Recipe
from noisegram.corpus.ledger import Ledger

# These change one recipe's steps, so they end with it.
STEP_FLAGS = ("copies", "rate", "operators", "keyboard")
REFIT = "Drop it, or add --refit to rebuild the table with it."

Group = TypeVar("Group", InputFlags, RecipeFlags)


@dataclass(frozen=True)
class Frozen:
    flags: dict[str, Any]
    recipe: Recipe
    recipe_source: str

    @property
    def reading(self) -> Reading:
        flags = self.flags
        reading = _group(InputFlags, flags).reading(flags["keep"], flags["where"])
        return replace(reading, names_files=True)


def _group(kind: type[Group], flags: dict[str, Any]) -> Group:
    return kind(**{field.name: flags[field.name] for field in fields(kind) if field.name in flags})


def _source_of(name: str, file: SettingsFile | None) -> str:
    """It is the same after an upgrade, whatever became of the defaults."""
    if name in built_in_recipes():
        return name
    written = find_recipe(file or name).model_dump_json(exclude_unset=True)
    return hashlib.sha256(written.encode()).hexdigest()


def freeze(
    groups: tuple[InputFlags, RecipeFlags, JobFlags],
    named: set[str],
    file: SettingsFile | None,
    ledger: Ledger | None,
    refit: bool,
) -> Frozen:
    """`named` are the flags on the command line, and `file` is the recipe's if it isn't local."""
    input_flags, recipe_flags, job_flags = groups
    flags = vars(input_flags) | vars(recipe_flags)
    flags |= {"where": job_flags.where, "keep": job_flags.keep}
    source = _source_of(recipe_flags.recipe, file)
    if not ledger:
        return _checked(Frozen(flags, recipe_flags.load(file), source))

    given, stored = {key: flags[key] for key in flags if key in named}, flags | ledger.flags
    flags, earlier = stored | given, Recipe.check(ledger.recipe, "The table's recipe")
    if "recipe" in given and (refit or source != ledger.recipe_source):
        flags |= {key: given.get(key) for key in STEP_FLAGS}
        recipe = _group(RecipeFlags, flags).load(file)
    else:
        recipe = load_recipe(earlier, **_group(RecipeFlags, given).overrides)
        source = ledger.recipe_source
    if refit:
        return _checked(Frozen(flags, recipe, source))

    of_recipe = ["recipe", *recipe_flags.overrides]
    for key in given:
        if key not in of_recipe and given[key] != stored[key]:
            before = "without it" if stored[key] is None else f"with {stored[key]!r}"
            raise InputError(
                f"{flag_name(key)} is {given[key]!r}, but the table was made {before}. {REFIT}"
            )
    old, new = earlier.model_dump(), recipe.model_dump()
    if differing := [key for key in old if old[key] != new[key]]:
        raise InputError(f"The recipe differs from the table's in: {', '.join(differing)}. {REFIT}")
    return Frozen(stored, earlier, ledger.recipe_source)


def _checked(frozen: Frozen) -> Frozen:
    for step in frozen.recipe.steps:
        if step.splice or step.random_words:
            raise InputError(
                f"`refresh` can't use `{step.name}`: it copies from one row into others, where the "
                "text would outlive its file. Take the step out, or use `augment`."
            )
    return frozen
