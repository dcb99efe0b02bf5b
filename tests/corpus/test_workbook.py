import openpyxl
import pytest
from helpers import read_rows, write_workbook

from noisegram import InputError

DATA = [
    ["Export"],
    [],
    [None, "Text", "label"],
    [None, 'two\nlines, "é"', 1],
    [],
    [None, "007", 4.5],
]
ROWS = [
    {"_c0": None, "text": 'two\nlines, "é"', "label": "1"},
    {"_c0": None, "text": "007", "label": "4.5"},
]


def test_the_sheet_with_the_text_column_is_read(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", Empty=[], Notes=[["read me"]], Data=DATA)
    assert read_rows(path) == ROWS


def test_two_such_sheets_need_the_flag(tmp_path):
    path = write_workbook(tmp_path / "in.xlsx", Train=DATA, Test=[["text"], ["x"]])
    with pytest.raises(InputError, match=r"Train, Test\. Name one with --sheet"):
        read_rows(path)
    with pytest.raises(InputError, match="Did you mean 'Train'"):
        read_rows(path, sheet="train")
    assert read_rows(path, sheet="Train") == ROWS


def test_a_file_that_is_no_workbook_is_refused(tmp_path):
    (tmp_path / "in.xlsx").write_text("text,label\n")
    with pytest.raises(InputError, match="not a workbook"):
        read_rows(tmp_path / "in.xlsx")


def test_a_stray_cell_in_the_far_corner_is_named(tmp_path):
    workbook = openpyxl.load_workbook(write_workbook(tmp_path / "in.xlsx", Sheet=DATA))
    workbook.active["XFD1048576"] = "x"
    workbook.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match=r"'Sheet' of .*in\.xlsx.*stray cell"):
        read_rows(tmp_path / "in.xlsx")
