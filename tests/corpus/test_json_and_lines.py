import json
import math

import pytest
from helpers import read_rows, write_jsonl

from noisegram import InputError


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode())
    return read_rows(tmp_path / name, **options)


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
def test_arrays_and_lines_are_read_under_either_ending(tmp_path, name):
    rows = [{"text": "é\u2028x", "label": 1}, {"text": "null", "label": 2}]
    lines = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    assert read(tmp_path, name, "\ufeff" + lines) == rows
    assert read(tmp_path, name, json.dumps(rows, indent=2)) == rows
    assert read(tmp_path, name, "".join(f"\ufeff{json.dumps(row)},\n" for row in rows)) == rows


def test_a_line_that_is_no_object_is_set_aside(tmp_path):
    broken = ['{"text": "cut', "[1]", "null", r'{"text": "\ud800"}']
    assert read(tmp_path, "in.jsonl", "\n".join(['{"text": "ok"}', *broken])) == [
        {"text": "ok"},
        *broken,
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2020-01-01", None], ["2020-01-01", None]),
        ([2**62 + 1, None], [2**62 + 1, None]),
        ([2**70, 1], [str(2**70), "1"]),
        ([4, 4.5], [4.0, 4.5]),
        ([4, "n/a", True], ["4", "n/a", "true"]),
        ([True, 1], ["true", "1"]),
        (["a", ["b", "c"]], [["a"], ["b", "c"]]),
        ([{"a": 1}, {"b": []}], [{"a": 1, "b": None}, {"a": None, "b": []}]),
        ([{"a": 1}, "x"], ['{"a":1}', "x"]),
        (["spam", math.nan], ["spam", None]),
        ([2**62 + 1, math.nan], [2**62 + 1, None]),
        ([["a"], math.nan], [["a"], None]),
        ([{}, None], ["{}", None]),
    ],
)
def test_a_columns_type_holds_all_its_values(tmp_path, values, expected):
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": "x", "v": value} for value in values])
    assert [row["v"] for row in read_rows(path)] == expected


def test_a_column_that_first_appears_late_is_kept(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": "x"}] * 25_000 + [{"text": "x", "late": 1}])
    assert read_rows(path)[-1] == {"text": "x", "late": 1}


def test_a_broken_array_names_its_line(tmp_path):
    with pytest.raises(InputError, match=r"in\.json is not valid JSON.*line 2"):
        read(tmp_path, "in.json", '[{"text": "a"},\n{"text" "b"}]')


def test_fasttext_labels_may_stand_anywhere(tmp_path):
    content = "__label__a __label__b Two  spaces\r\n\r\nMid __label__c\u00a0line\r\n"
    content += "__label__d\tx__label__y"
    assert read(tmp_path, "in.txt", content) == [
        {"text": "Two  spaces", "labels": ["a", "b"]},
        {"text": "Mid line", "labels": ["c"]},
        {"text": "x__label__y", "labels": ["d"]},
    ]


def test_plain_lines(tmp_path):
    assert read(tmp_path, "in.txt", ' one, "two"\n\nthree\tfour') == [
        {"text": ' one, "two"'},
        {"text": "three\tfour"},
    ]


def test_an_unknown_ending_needs_the_format(tmp_path):
    with pytest.raises(InputError, match="--format"):
        read(tmp_path, "in.dat", "some words\n")
    assert read(tmp_path, "in.dat", "some words\n", format="lines") == [{"text": "some words"}]


def test_a_nested_field_becomes_a_column(tmp_path):
    records = [{"review": {"text": "a", "meta": {"stars": 5}, "by": "x"}}, {"review.text": "b"}]
    columns = {"text": "review.text", "rating": "review.meta.stars"}
    assert read_rows(write_jsonl(tmp_path / "in.jsonl", records), columns=columns) == [
        {"review": {"by": "x"}, "review.text": "a", "review.meta.stars": 5},
        {"review": None, "review.text": "b", "review.meta.stars": None},
    ]
