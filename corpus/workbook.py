"""An Excel sheet as CSV text, so that one parser finds its header and its rows."""

import csv
import io
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook

from noisegram.conf.columns import fold
from noisegram.conf.errors import InputError, suggest
from noisegram.conf.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, MIB
from noisegram.corpus.delimited import LINES_ABOVE_HEADER
from noisegram.corpus.listing import InputFile


def _open(stream: BinaryIO, file: InputFile) -> CalamineWorkbook:
    with stream:
        if file.size > MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{file.path} is over the limit of {MAX_WORKBOOK_BYTES // MIB} MB for a workbook. "
                "Save it as CSV."
            )
        try:
            return CalamineWorkbook.from_filelike(stream)
        except CalamineError as error:
            raise InputError(
                f"{file.path} is not a workbook that can be opened: {error}."
            ) from None


def _rows(
    workbook: CalamineWorkbook, file: InputFile, name: str, most: int | None = None
) -> list[list[Any]]:
    advice = "Clear any stray cell far from the data, or save it as CSV."
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"Can't read sheet {name!r} of {file.path}: {error}. {advice}") from None
    if not most and sheet.height * sheet.width > MAX_SHEET_CELLS:
        raise InputError(
            f"Sheet {name!r} of {file.path} spans more than {MAX_SHEET_CELLS:,} cells, which is "
            f"the limit. {advice}"
        )
    return sheet.to_python(nrows=most)


def choose_sheet(stream: BinaryIO, file: InputFile, named: str | None, text_column: str) -> str:
    """The named sheet, or the only one with the text column, or the only one with anything."""
    workbook = _open(stream, file)
    names = workbook.sheet_names
    if named is not None:
        if named not in names:
            raise InputError(
                f"--sheet: {file.path} has no sheet {named!r}. {suggest(named, names)}"
            )
        return named
    heads = {name: _rows(workbook, file, name, LINES_ABOVE_HEADER) for name in names}
    cells = {
        name: {fold(str(cell)) for row in rows for cell in row} for name, rows in heads.items()
    }
    with_text = [name for name in names if fold(text_column) in cells[name]]
    candidates = with_text or [name for name in names if cells[name]] or names[:1]
    if len(candidates) > 1:
        raise InputError(
            f"{file.path} has several sheets that could be the data: {', '.join(candidates)}. "
            "Name one with --sheet."
        )
    return candidates[0]


def sheet_as_csv(stream: BinaryIO, file: InputFile, sheet: str) -> io.StringIO:
    rows = _rows(_open(stream, file), file, sheet)
    text = io.StringIO(newline="")
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    text.seek(0)
    return text


def _as_text(cell: Any) -> str:
    """Excel stores the label 1 as 1.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
