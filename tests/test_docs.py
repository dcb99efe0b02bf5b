"""The manual's examples run, and its lists are whole."""

import re
import runpy
import shlex

import pytest
from helpers import ROOT

from noisegram.conf.keyboards import layouts
from noisegram.conf.languages import LANGUAGES
from noisegram.conf.loading import built_in_recipes, load_recipe

PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(language):
    return [
        code
        for page in PAGES.values()
        for code in re.findall(f"```{language}\n(.*?)```", page, re.S)
    ]


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("error::UserWarning")
def test_python_examples_run():
    assert len(blocks("python")) >= 3
    for code in blocks("python"):
        exec(code, {})


def test_commands_run(spark, cli):
    commands = [
        line for code in blocks("sh") for line in code.splitlines() if line.startswith("noisegram")
    ]
    assert len(commands) >= 6
    assert [cli(*shlex.split(command)[1:]).status for command in commands] == [0] * len(commands)


def test_recipes_and_configs_load(cli, tmp_path):
    for recipe in blocks("yaml"):
        (tmp_path / "recipe.yaml").write_text(recipe)
        assert load_recipe("recipe.yaml").variants
    (config,) = blocks("json")
    (tmp_path / "config.json").write_text(config)
    assert cli("mix", "examples/questions.txt", "--config", "config.json", "--print").status == 0


def test_the_operator_table_is_current():
    assert runpy.run_path(ROOT / "scripts/operator_table.py")["table"]() in PAGES["noise.md"]


def test_every_layout_language_and_recipe_is_listed():
    assert {*layouts(), *LANGUAGES} <= set(re.findall(r"\w+", PAGES["noise.md"]))
    assert all(f"| `{name}` |" in PAGES["recipes.md"] for name in built_in_recipes())
