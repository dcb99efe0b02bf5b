"""Reads what a Delta table's commits say of themselves, on any storage. It writes nothing."""

import json
import re
from collections.abc import Iterator
from typing import Any

from noisegram.corpus.storage import Entry, Storage

LOG = "_delta_log"
_COMMIT = re.compile(r"([0-9]{20})\.json")
_TEMPORARY = re.compile(r"\.+([0-9]{20})\.(json|crc)\.[0-9a-f-]+\.tmp(\.crc)?")


def _entries(storage: Storage, table: str) -> list[Entry]:
    return storage.children(f"{table}/{LOG}") if storage.stat(f"{table}/{LOG}") else []


def abandoned(storage: Storage, table: str, version: int) -> list[Entry]:
    """Temporary files of killed writers, for versions that are taken. VACUUM leaves them."""
    found = ((entry, _TEMPORARY.fullmatch(entry.name)) for entry in _entries(storage, table))
    return [entry for entry, name in found if name and int(name[1]) <= version]


def commits(storage: Storage, table: str) -> dict[int, Entry]:
    """By version, ascending. Delta removes those older than 30 days."""
    entries = _entries(storage, table)
    return {int(found[1]): entry for entry in entries if (found := _COMMIT.fullmatch(entry.name))}


def _actions(storage: Storage, commit: Entry) -> Iterator[dict[str, Any]]:
    with storage.open(commit.path) as stream:
        yield from (json.loads(line) for line in stream if line.strip())


def info(storage: Storage, commit: Entry) -> dict[str, Any]:
    found = (action["commitInfo"] for action in _actions(storage, commit) if "commitInfo" in action)
    return next(found, {})


def changes_rows(storage: Storage, commit: Entry) -> bool:
    """Compacting and vacuuming don't."""
    files = (action.get("add") or action.get("remove") for action in _actions(storage, commit))
    return any(file and file["dataChange"] for file in files)
