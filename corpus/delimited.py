"""CSV and TSV. Every value is text, so `NA`, `null` and `007` stay as they are."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import pyarrow as pa

from noisegram.conf.columns import UNPARSED, Columns, fold
from noisegram.conf.errors import InputError, suggest
from noisegram.conf.limits import MAX_TEXT_BYTES, MIB
from noisegram.corpus.tabs import split_tabs
from noisegram.corpus.text import batched, csv_reader

DELIMITERS = ",;\t|"
LINES_ABOVE_HEADER = 50
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|average)[:\s]*", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    names: tuple[str, ...]
    lines_to_skip: int  # any title, and the header
    is_padded: bool = False  # as in `text, label`


def find_dialect(
    head: str, path: str, expected: str, columns: Columns, given_names: Sequence[str]
) -> Dialect:
    """The header is the first row that has the wanted columns. That also settles the delimiter."""
    parses = {
        delimiter: _sample(head, delimiter) for delimiter in dict.fromkeys(expected + DELIMITERS)
    }
    if given_names:
        return _without_header(parses, path, tuple(given_names))
    wanted = {fold(name) for name in columns.wanted}
    headers = [
        (len(wanted & set(map(fold, row))), -line, delimiter, row)
        for delimiter, rows in parses.items()
        for line, row in rows[:LINES_ABOVE_HEADER]
        if fold(columns.text) in map(fold, row) and not _is_data(row, rows[0][1], wanted)
    ]
    if not headers:
        row = max((rows[0][1] for rows in parses.values()), key=len)
        raise InputError(
            f"{path} has no column {columns.text!r}. Its first row is {str(row)[:200]}. If that is "
            "data, name the columns, as in --columns label,text. If it is the header, name the "
            f"text column with --text. {suggest(columns.text, (cell[:30] for cell in row))}"
        )
    _, minus_line, delimiter, header = max(headers, key=lambda found: found[:2])
    below = [row for line, row in parses[delimiter] if line > -minus_line]
    # Spreadsheets pad every row to the widest, so trailing columns without name or data are none.
    filled = [index for row in [header, *below] for index, cell in enumerate(row) if cell.strip()]
    width = min(max(filled) + 1, len(header))
    names = tuple(name.strip() or f"_c{index}" for index, name in enumerate(header[:width]))
    is_padded = width > 1 and all(name.startswith(" ") for name in header[1:width])
    return Dialect(delimiter, names, -minus_line, is_padded)


def _is_data(row: list[str], first: list[str], wanted: set[str]) -> bool:
    """In a file without a header, a row may hold the word "text". No title is as wide as it."""
    widths = [sum(map(bool, cells)) for cells in (first, row)]
    return row is not first and widths[0] >= widths[1] > 1 == len(wanted & set(map(fold, row)))


def is_header(line: str, columns: Columns) -> bool:
    """Whether the line names the text column beside another wanted column."""
    wanted = {fold(name) for name in columns.wanted}
    rows = (set(map(fold, _sample(line, delimiter)[0][1])) for delimiter in DELIMITERS)
    return any(fold(columns.text) in row and len(row & wanted) > 1 for row in rows)


def _sample(head: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """The rows that aren't empty, each with its last line's number."""
    is_literal = delimiter == "\t" and not head.lstrip().startswith('"')
    lines = io.StringIO(head, newline="")
    reader = csv_reader(lines, delimiter=delimiter, quotechar=None if is_literal else '"')
    rows = ((reader.line_num, [_unquote(cell) for cell in row]) for row in reader)
    return list(islice(((line, row) for line, row in rows if "".join(row).strip()), 200)) or [
        (0, [])
    ]


def _unquote(cell: str) -> str:
    return cell.replace('"', "") if cell.strip().startswith('"') else cell


def _without_header(
    parses: dict[str, list[tuple[int, list[str]]]], path: str, names: tuple[str, ...]
) -> Dialect:
    fitting = {
        delimiter: sum(len(row) == len(names) for _, row in rows)
        for delimiter, rows in parses.items()
    }
    delimiter = max(fitting, key=fitting.__getitem__) if len(names) > 1 else next(iter(parses))
    line, first = parses[delimiter][0]
    if not fitting[delimiter]:
        widest = max((rows[0][1] for rows in parses.values()), key=len)
        raise InputError(
            f"--columns names {len(names)} columns, but {path} starts with a row of {len(widest)}: "
            f"{str(widest)[:200]}. Name every column, in order."
        )
    has_header = list(map(fold, first)) == list(map(fold, names))
    return Dialect(delimiter, names, line if has_header else 0)


def parse(
    lines: Iterable[str], path: str, dialect: Dialect, quoting_evidence: int
) -> Iterator[pa.Table]:
    width, body = len(dialect.names), islice(lines, dialect.lines_to_skip, None)
    if dialect.delimiter == "\t":
        rows = split_tabs(body, width, quoting_evidence)
    else:
        rows = _split_csv(body, path, dialect)
    header = list(dialect.names)
    filled = (row for row in rows if any(map(str.strip, row)))
    for batch in batched(_fitted(filled, header, dialect), lambda row: sum(map(len, row))):
        columns = ([cell or None for cell in column] for column in zip(*batch, strict=True))
        yield pa.table([pa.array(column, pa.string()) for column in columns], [*header, UNPARSED])


def _fitted(rows: Iterable[list[str]], header: list[str], dialect: Dialect) -> Iterator[list[str]]:
    """Each row with a value for every column, and then one for UNPARSED."""
    width = len(header)
    for row, following in pairwise(chain(rows, [[]])):
        is_no_data = (
            (len(row) > width and any(row[width:]))
            # The header again, as in files that were joined with `cat`.
            or (row[-1] == header[-1] and width > 1 and _without_mark(row) == header)
            or (not following and dialect.lines_to_skip and _is_total(row))
        )
        if is_no_data:
            yield [""] * width + [dialect.delimiter.join(row)]
        else:
            yield row[:width] + [""] * (max(width - len(row), 0) + 1)


def _without_mark(row: list[str]) -> list[str]:
    return [_unquote(row[0].removeprefix("\ufeff")), *row[1:]]


def _is_total(row: list[str]) -> bool:
    """What a spreadsheet puts below a table: "Total", and only numbers beside it."""
    name, *sums = filter(str.strip, row)
    return bool(_TOTAL.fullmatch(name) and sums) and not any(map(str.isalpha, "".join(sums)))


def _split_csv(lines: Iterable[str], path: str, dialect: Dialect) -> Iterator[list[str]]:
    """Strict, because other parsers let an unclosed quote swallow the rest of the file."""
    reader = csv_reader(
        lines, delimiter=dialect.delimiter, skipinitialspace=dialect.is_padded, strict=True
    )
    finished = 0
    try:
        for row in reader:
            yield row
            finished = reader.line_num
    except csv.Error as error:
        cause = (
            f"a quote opens a value in this row and is not closed at its end ({error}). Close it"
        )
        if "limit" in str(error):
            cause = (
                f"a value is over the limit of {MAX_TEXT_BYTES // MIB} MB, or its quote is never "
                "closed. Cut it or close it"
            )
        raise InputError(
            f"{path}, line {dialect.lines_to_skip + finished + 1}: {cause}, and double any quote "
            "inside it."
        ) from None
