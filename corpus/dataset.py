"""Several files as one table, with one name and one type for each column."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.columns import FILE, UNPARSED, check_free, fold
from noisegram.conf.errors import InputError, suggest
from noisegram.conf.reading import Reading
from noisegram.corpus.kinds import check_width, merge, partition_type, plain
from noisegram.corpus.listing import InputFile, list_inputs
from noisegram.corpus.source import Source, Types, inspect
from noisegram.corpus.storage import LocalStorage

UNPARSED_RECORD = pa.struct({"file": pa.string(), "text": pa.string()})


class Corpus:
    """`schema` has the input's columns, then UNPARSED. `kept` names those for the output.

    `earlier` is the `types` of other files, whose rows these will join.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        reading: Reading,
        needs_labels: bool,
        earlier: Types | None = None,
    ) -> None:
        self.sources, self.names_files = list(sources), reading.names_files
        self._reading = reading
        self._spellings = {fold(n): n for n in reversed([*reading.asked, *(earlier or ())])}
        self._asked = set(reading.asked)
        # For each file: a column's name in the file, and its name in the corpus.
        self.renames = {source.file.path: self._match_names(source) for source in sources}

        self.types = self._merge_types(dict(earlier or {}))
        types = {name: plain(kind, pa.string()) for name, kind in self.types.items()}
        for name in reading.keep or ():
            if name not in types:
                known = [field.name for field in sources[0].columns or ()]
                raise InputError(
                    f"--keep: the input has no column {name!r}. {suggest(name, known)}"
                )
        found = [self._roles_in(source, needs_labels) for source in sources]
        self.kept = [name for name in types if self._is_kept(name)]
        self.roles = reading.columns.roles(self.kept, needs_labels)
        for source, roles in zip(sources, found, strict=True):
            for name in set(self.roles.values()) - set(roles.values()):
                raise InputError(
                    f"{source.file.path} has no column {name!r}, which other input files have. "
                    "Add it, or run that file on its own."
                )
        if self.names_files:
            check_free(list(types), {FILE})
            types[FILE] = pa.string()
            self.kept.append(FILE)
        self.schema = pa.schema(types | {UNPARSED: UNPARSED_RECORD})

    def _is_kept(self, name: str) -> bool:
        return self._reading.keep is None or name in self._asked

    def _names(self, source: Source) -> list[str]:
        own = [
            field.name for field in source.columns or () if field.name not in source.file.partition
        ]
        return [*own, *source.file.partition]

    def _match_names(self, source: Source) -> dict[str, str]:
        names, where = self._names(source), (self._reading.where or "").casefold()
        renames: dict[str, str] = {}
        for name in names:
            spelling = self._spellings.setdefault(fold(name), name)
            has_exact_twin = spelling != name and spelling in names
            if self._reading.keep is not None and has_exact_twin:
                continue
            if self._is_kept(spelling) or fold(name) in where:
                if spelling in renames.values():
                    raise InputError(
                        f"{source.file.path} has two columns named {spelling!r}, case and spaces "
                        "aside. Rename one, or list the columns that you need with --keep."
                    )
                renames[name] = spelling
        return renames

    def _merge_types(self, types: Types) -> Types:
        """Null where no value was seen."""
        partitions: dict[str, list[str | None]] = {}
        for source in self.sources:
            for name, spelling in self.renames[source.file.path].items():
                kind = pa.null()
                if name in source.file.partition:
                    partitions.setdefault(spelling, []).append(source.file.partition[name])
                else:
                    kind = source.columns[name].type  # type: ignore[index]
                    kind = plain(kind, pa.null()) if source.is_columnar else kind
                types[spelling] = merge(types.get(spelling, pa.null()), kind)
        for name, values in partitions.items():
            types[name] = merge(types[name], partition_type(values))
        check_width(len(types))
        return types

    def _roles_in(self, source: Source, needs_labels: bool) -> dict[str, str]:
        """A file without the text or label column is a mistake, not a file of rejects."""
        path, renames = source.file.path, self.renames[source.file.path]
        if not self._names(source):
            raise InputError(
                f"No line of {path} is a JSON object. If it isn't JSON, give --format."
            )
        names = [renames.get(name, name) for name in self._names(source)]
        return self._reading.columns.choose(names, needs_labels, path)

    def types_in(self, source: Source) -> Types:
        """The columns to read from a file, under its own names."""
        return {
            name: self.schema.field(spelling).type
            for name, spelling in self.renames[source.file.path].items()
            if name not in source.file.partition
        }

    def own_names(self, source: Source) -> dict[str, str]:
        """For each of the corpus's columns that a file has, its name in that file."""
        return {new: old for old, new in self.renames[source.file.path].items()}

    def conform(self, table: pa.Table, source: Source) -> pa.Table:
        """A file's rows, under the corpus's schema."""
        own_names = self.own_names(source)
        columns = []
        for field in self.schema:
            name = own_names.get(field.name)
            if field.name == UNPARSED:
                column = _unparsed(table, source)
            elif field.name == FILE and self.names_files:
                column = pa.repeat(source.file.path, len(table))
            elif name in source.file.partition:
                column = pa.repeat(pa.scalar(source.file.partition[name], pa.string()), len(table))
            else:
                column = table[name] if name in table.column_names else pa.nulls(len(table))
            columns.append(_cast(column, field, source))
        return pa.table(columns, schema=self.schema)

    def tables_of(self, source: Source) -> Iterator[pa.Table]:
        return (self.conform(table, source) for table in source.tables(self.types_in(source)))

    def tables(self) -> Iterator[pa.Table]:
        return (table for source in self.sources for table in self.tables_of(source))


def _unparsed(table: pa.Table, source: Source) -> pa.Array:
    if UNPARSED not in table.column_names:
        return pa.nulls(len(table), UNPARSED_RECORD)
    texts = table[UNPARSED].combine_chunks()
    paths = pc.if_else(texts.is_valid(), source.file.path, pa.scalar(None, pa.string()))
    return pa.StructArray.from_arrays([paths, texts], fields=UNPARSED_RECORD, mask=texts.is_null())


def _cast(column: pa.Array, field: pa.Field, source: Source) -> pa.Array:
    try:
        # Spark keeps microseconds.
        return column.cast(field.type, safe=not pa.types.is_timestamp(field.type))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        raise InputError(
            f"Column {field.name!r} holds {column.type} in {source.file.path}, but {field.type} in "
            "other files. Make them agree, or leave it out by listing the others with --keep."
        ) from None


def inspect_all(
    files: Sequence[InputFile], reading: Reading, may_be_empty: bool = False
) -> list[Source]:
    # In threads, since on an object store each file costs a round trip.
    with ThreadPoolExecutor(8) as pool:
        sources = [source for source in pool.map(lambda f: inspect(f, reading), files) if source]
    if not (sources or may_be_empty):
        raise InputError(f"No usable rows: {files[0].path} is empty.")
    return sources


def with_columns(source: Source, batches: int | None = None) -> Source:
    """Reads a JSON file through, to learn its columns."""
    if source.columns is not None:
        return source
    return replace(source, columns=source.infer_columns(batches))


def open_corpus(paths: Sequence[str], reading: Reading, batches: int | None = None) -> Corpus:
    """Local files, without a JVM. Give `batches` if only so many of each file will be read."""
    listing = list_inputs([(LocalStorage(), path) for path in paths], reading.takes_any_ending)
    sources = [with_columns(source, batches) for source in inspect_all(listing.files, reading)]
    return Corpus(sources, reading, needs_labels=False)
