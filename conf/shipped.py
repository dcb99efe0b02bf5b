"""Reads the tables that ship in conf/tables."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


def table_text(name: str) -> str:
    return (files("noisegram.conf") / "tables" / name).read_text(encoding="utf-8")


@cache
def json_table(name: str) -> Any:
    return json.loads(table_text(f"{name}.json"))


@cache
def table_rows(name: str) -> list[list[str]]:
    """The space-separated entries of each line. A line that starts with "# " is a comment."""
    lines = table_text(f"{name}.txt").splitlines()
    return [line.split(" ") for line in lines if line and not line.startswith("# ")]
