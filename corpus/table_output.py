"""A table of `refresh`, opened as an output."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import pyarrow as pa

from noisegram.conf.columns import SPLIT
from noisegram.conf.errors import InputError
from noisegram.corpus.delta_rows import open_table, schema_of
from noisegram.corpus.manifest import OUTPUT, read_manifest
from noisegram.corpus.output import Output, RowGroup, row_groups_of
from noisegram.corpus.storage import LocalStorage, local_path
from noisegram.corpus.table_folder import TableFolder

PHYSICAL_NAME = b"delta.columnMapping.physicalName"


def open_output(path: str | os.PathLike[str], version: int | None = None) -> Output:
    storage, folder = LocalStorage(), local_path(path)
    if (table := TableFolder(storage, folder)).is_ours:
        return _TableOutput(table, version)
    output = Output(folder, read_manifest(storage, folder, OUTPUT))
    if version is not None:
        raise InputError(f"{folder} has no versions: only a table of `refresh` has.")
    return output


def _stored(field: pa.Field) -> pa.Field:
    """As the files have it. Column mapping gives a field another name there."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_stored, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_stored(kind.key_field).type, _stored(kind.item_field))
    elif pa.types.is_list(kind):
        kind = pa.list_(_stored(kind.value_field))
    return pa.field((field.metadata or {}).get(PHYSICAL_NAME, field.name), kind)


@dataclass(frozen=True)
class _TableGroup(RowGroup):
    """Its file may be older than some of the table's columns."""

    schema: pa.Schema

    def read(self, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        fields = {
            field: _stored(field) for field in map(self.schema.field, columns or self.schema.names)
        }
        for table in super().read([stored.name for stored in fields.values()]):
            yield pa.table(
                {own.name: _column(table, stored, own) for own, stored in fields.items()}
            )


def _column(table: pa.Table, stored: pa.Field, own: pa.Field) -> pa.Array:
    if stored.name not in table.column_names:
        return pa.nulls(len(table), own.type)
    return table[stored.name].combine_chunks().cast(stored.type, safe=False).view(own.type)


class _TableOutput(Output):
    """deltalake names the version's files. They are read by row group, for the loader to mix."""

    def __init__(self, folder: TableFolder, version: int | None) -> None:
        ledger, version = folder.ledger_at(version)
        table = open_table(folder.path, version)
        schema, files = schema_of(table), pa.table(table.get_add_actions(flatten=True))
        if "deletionVectors" in (table.protocol().reader_features or ()):
            raise InputError(
                f"{folder.shown} has deletion vectors, which noisegram doesn't read. "
                "Remove them with: ALTER TABLE ... DROP FEATURE deletionVectors."
            )
        self._schema = schema.remove(schema.get_field_index(SPLIT))
        self._paths: dict[str, list[str]] = {}
        for file in files.sort_by("path").to_pylist():
            if file["num_records"] != 0:
                split = next(file[key] for key in file if key.startswith("partition."))
                self._paths.setdefault(split, []).append(f"{folder.path}/{unquote(file['path'])}")
        known = ledger.model_dump(include={"recipe", "columns", "run"})
        super().__init__(folder.path, known | {"version": version, "splits": sorted(self._paths)})

    def _groups(self, split: str) -> list[RowGroup]:
        groups = row_groups_of(self._paths[split])
        return [_TableGroup(**vars(group), schema=self._schema) for group in groups]
