"""Reads the small files that settings come from: recipes, layouts, word lists."""

import os
import re
from collections.abc import Hashable
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, BinaryIO, Protocol, Self, runtime_checkable

import yaml
from pydantic import ValidationInfo

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_DICTIONARY_BYTES, MAX_RECIPE_BYTES, MAX_RECIPE_DEPTH

SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:/")


@runtime_checkable
class SettingsFile(Protocol):
    """A Path, or its like on another file system."""

    @property
    def parent(self) -> Self: ...
    def joinpath(self, name: str, /) -> Self: ...
    def is_file(self) -> bool: ...
    def open(self, mode: Any, /) -> BinaryIO: ...


def _fault(problem: str, mark: Any) -> Exception:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar a string for the schema to convert, so `no` and `007` stay text."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth, self._sizes = 0, dict[int, int]()

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Counts an alias at the size of what it repeats, which a short file can make vast."""
        mark, self._depth = self.get_mark(), self._depth + 1
        if self._depth > MAX_RECIPE_DEPTH:
            raise _fault(f"it is nested over the limit of {MAX_RECIPE_DEPTH} levels", mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        size = self._sizes.setdefault(id(node), 1)
        size += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        self._sizes[id(parent)] = self._sizes.get(id(parent), 1) + size
        if size > (most := 2 * MAX_RECIPE_BYTES):
            raise _fault(f"its aliases repeat over the limit of {most:,} bytes", mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise _fault("a key is given twice", node.start_mark)
        return mapping


def named_file(name: str | os.PathLike[str], info: ValidationInfo) -> SettingsFile:
    """A recipe names files from its own folder. Their content goes into the resolved recipe."""
    folder: SettingsFile = info.context or Path()
    return folder.joinpath(os.fspath(name))


def read_text(file: Traversable | SettingsFile, most_bytes: int = MAX_RECIPE_BYTES) -> str:
    try:
        with file.open("rb") as stream:
            content = stream.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise InputError(f"{file} is over the limit of {most_bytes:,} bytes.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def read_lines(given: Any, info: ValidationInfo) -> Any:
    """A large table, if `given` names its file. A resolved recipe has the lines themselves."""
    if not isinstance(given, str | os.PathLike):
        return given
    if not (text := read_text(named_file(given, info), MAX_DICTIONARY_BYTES)).strip():
        raise ValueError(f"{given} is empty.")
    return text.splitlines()


def read_yaml(file: Traversable | SettingsFile) -> Any:
    try:
        return yaml.load(read_text(file), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{file} holds control characters. Save it as UTF-8 text.") from None
