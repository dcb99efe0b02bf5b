"""Recognises tables, whose Parquet files include deleted rows."""

import re
from collections.abc import Container
from contextlib import suppress

from noisegram.conf.errors import InputError
from noisegram.corpus.delta_log import LOG
from noisegram.corpus.storage import Storage

HUDI, ICEBERG = ".hoodie", "metadata"
_ICEBERG_METADATA = re.compile(r".*\.metadata\.json(\.gz)?")


def _format(storage: Storage, folder: str, names: Container[str]) -> str | None:
    if LOG in names:
        return "Delta"
    if HUDI in names:
        return "Hudi"
    if ICEBERG in names and (entry := storage.stat(f"{folder}/{ICEBERG}")) and entry.is_folder:
        files = storage.children(entry.path)
        return "Iceberg" if any(_ICEBERG_METADATA.fullmatch(f.name) for f in files) else None
    return None


def _refusal(path: str, folder: str, kind: str) -> InputError:
    advice = "Load it with Spark and pass the DataFrame to noisegram.augment(), or export it."
    return InputError(
        f"{path} is {'part of ' * (path != folder)}a table in {kind} format, whose files include "
        f"deleted rows. {f'Name the table, {folder}.' if kind == 'Delta' else advice}"
    )


def is_delta(storage: Storage, folder: str, names: Container[str]) -> bool:
    """`names` are the folder's children. A table of another format is refused."""
    if (kind := _format(storage, folder, names)) and kind != "Delta":
        raise _refusal(folder, folder, kind)
    return bool(kind)


def refuse_tables_above(storage: Storage, path: str, checked: set[str]) -> None:
    folder = path
    while "/" in folder.rpartition("://")[2] and (folder := folder.rpartition("/")[0]):
        if folder in checked:
            return
        checked.add(folder)
        kind = None
        with suppress(Exception):  # We may have no right to look above the input.
            names = [name for name in (LOG, HUDI, ICEBERG) if storage.stat(f"{folder}/{name}")]
            kind = _format(storage, folder, names)
        if kind:
            raise _refusal(path, folder, kind)
