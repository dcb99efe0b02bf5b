"""One input file: its format, its columns and its rows."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_TEXT_BYTES
from noisegram.conf.reading import FORMATS, Reading
from noisegram.corpus import delimited, delta_rows, json_records, lines, tabs, workbook
from noisegram.corpus.kinds import merge
from noisegram.corpus.listing import InputFile
from noisegram.corpus.text import BATCH_CHARACTERS, BATCH_ROWS, line_batches, lines_of, open_text

HEAD_CHARACTERS = 1 << 16
LINE_FORMATS = ("jsonl", "fasttext", "lines")

Types = dict[str, pa.DataType]


@dataclass(frozen=True)
class Source:
    file: InputFile
    format: str
    encoding: str
    # A struct of the file's own columns. For JSON it is None until every record has been seen.
    columns: pa.DataType | None = None
    dialect: delimited.Dialect | None = None
    row_bytes: int = 0  # in Parquet, the mean of the row group with the largest rows
    sheet: str | None = None
    nested: tuple[str, ...] = ()  # wanted names such as `review.text`
    keeps_blank_lines: bool = False
    content: bytes | None = None  # the file's bytes, where Spark fetched them

    @property
    def is_columnar(self) -> bool:
        return self.format in ("parquet", "delta")

    @property
    def batch_rows(self) -> int:
        return min(BATCH_CHARACTERS // max(self.row_bytes, 1) + 1, BATCH_ROWS)

    def _open(self) -> BinaryIO:
        if self.content is not None:
            return io.BytesIO(self.content)
        return self.file.storage.open(self.file.path)

    def open_text(self) -> AbstractContextManager[TextIO]:
        if self.sheet is not None:
            return workbook.sheet_as_csv(self._open(), self.file, self.sheet)
        return open_text(self._open(), self.file.path, self.file.compression, self.encoding)

    def open_parquet(self) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(self._open(), coerce_int96_timestamp_unit="us")
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{self.file.path} is not a whole Parquet file: {error}") from None

    def _table(self) -> Any:
        return delta_rows.open_table(self.file.path, self.file.table_version)

    def infer_columns(self, batches: int | None = None) -> pa.DataType:
        if self.format == "delta":
            return pa.struct(delta_rows.schema_of(self._table()))
        read = islice(self._json_records(), batches)
        found = (json_records.infer(records.objects) for records in read)
        return reduce(merge, found, pa.struct([]))

    def _json_records(self) -> Iterator[json_records.Records]:
        with self.open_text() as stream:
            if self.format == "json":
                yield from json_records.parse_array(stream, self.file.path, self.nested)
            else:
                yield from map(self.json_lines, line_batches(stream, self.file.path))

    def json_lines(self, batch: list[str]) -> json_records.Records:
        return json_records.parse_lines(batch, self.nested)

    def tables(self, types: Types) -> Iterator[pa.Table]:
        """The rows, under the file's own names. `types` has the columns that are wanted."""
        path = self.file.path
        if self.format == "parquet":
            with self.open_parquet() as parquet:
                batches = parquet.iter_batches(self.batch_rows, columns=list(types))
                yield from (pa.table(batch) for batch in batches)
        elif self.format == "delta":
            yield from delta_rows.scan(self._table(), list(types))
        elif self.format == "json":
            yield from (json_records.to_table(records, types) for records in self._json_records())
        elif self.dialect:
            evidence = self._weigh_quoting(self.dialect) if self.dialect.delimiter == "\t" else 1
            with self.open_text() as stream:
                yield from delimited.parse(lines_of(stream, path), path, self.dialect, evidence)
        else:
            with self.open_text() as stream:
                yield from (self.parse_lines(batch, types) for batch in line_batches(stream, path))

    def _weigh_quoting(self, dialect: delimited.Dialect) -> int:
        with self.open_text() as stream:
            return tabs.weigh_quoting(lines_of(stream, self.file.path), len(dialect.names))

    def parse_lines(self, batch: list[str], types: Types) -> pa.Table:
        if self.format == "jsonl":
            return json_records.to_table(self.json_lines(batch), types)
        if self.format == "fasttext":
            return lines.parse_fasttext(batch)
        return lines.parse_plain(batch, self.keeps_blank_lines)


def inspect(file: InputFile, reading: Reading) -> Source | None:
    """Reads only the file's head or footer. None for a file with nothing in it."""
    if file.table_version is not None:
        return Source(file, "delta", reading.encoding)
    # `--format delta` only makes Spark start with Delta's jar.
    named = reading.format if reading.format != "delta" else None
    source = Source(file, named or file.format_by_name or "", reading.encoding)
    if source.format == "parquet":
        with source.open_parquet() as parquet:
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            widest = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
            return replace(source, columns=pa.struct(parquet.schema_arrow), row_bytes=widest)
    if not source.format:
        _refuse_binary(source)
    if source.format == "xlsx":
        stream = file.storage.open(file.path)
        sheet = workbook.choose_sheet(stream, file, reading.sheet, reading.columns.text)
        source = replace(source, sheet=sheet)
    head = _read_head(source, has_header=not reading.names)
    if not head.strip() and len(head) < HEAD_CHARACTERS:
        return None

    name = source.format
    if name in ("", "text"):
        name = _text_format(source, head, reading)
    if name in ("json", "jsonl"):
        nested = tuple(name for name in reading.asked if "." in name)
        return replace(source, format=_json_format(head, name), nested=nested)
    if name in ("csv", "tsv", "xlsx"):
        expected = "\t" if name == "tsv" else ","
        dialect = delimited.find_dialect(head, file.path, expected, reading.columns, reading.names)
        columns = pa.struct([(column, pa.string()) for column in dialect.names])
        return replace(source, format=name, columns=columns, dialect=dialect)
    schema = lines.FASTTEXT if name == "fasttext" else lines.PLAIN
    return replace(
        source, format=name, columns=pa.struct(schema), keeps_blank_lines=reading.keeps_blank_lines
    )


def _read_head(source: Source, has_header: bool) -> str:
    """Up to the end of a record, since the label may follow a long text."""
    with source.open_text() as stream:
        parts = [stream.read(HEAD_CHARACTERS)]
        if source.format.startswith("json") and _json_format(parts[0], source.format) == "json":
            return parts[0]
        quotes, size = parts[0].count('"'), 0
        for line in lines_of(stream, source.file.path):
            parts.append(line)
            quotes, size = quotes + line.count('"'), size + len(line)
            if has_header or quotes % 2 == 0 or size > MAX_TEXT_BYTES:
                break
    return "".join(parts)[:MAX_TEXT_BYTES]


def _refuse_binary(source: Source) -> None:
    with source.file.storage.open(source.file.path) as stream:
        if not source.file.compression and b"\0" in stream.read(1024):
            raise _unknown_format(source)


def _unknown_format(source: Source) -> InputError:
    return InputError(
        f"The name of {source.file.path} doesn't tell its format. Name it with --format: "
        f"{', '.join(FORMATS)}."
    )


def _text_format(source: Source, head: str, reading: Reading) -> str:
    if lines.looks_like_fasttext(re.split("[\r\n]", head)):
        return "fasttext"
    first = head.lstrip().splitlines()[0] if head.strip() else ""
    # Excel saves tab-separated sheets as .txt.
    if reading.names or delimited.is_header(first, reading.columns):
        return "tsv"
    if not source.format:
        raise _unknown_format(source)
    return "lines"


def _json_format(head: str, name: str) -> str:
    """Both kinds are found under both endings."""
    first = head.lstrip().partition("\n")[0].strip()
    is_spread_out = first == "{" and name == "json"
    return "json" if first.startswith("[") or is_spread_out else "jsonl"
