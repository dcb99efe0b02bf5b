import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from helpers import read_rows, write_jsonl

from noisegram import InputError


def texts(*paths):
    return sorted(row["text"] for row in read_rows(*paths))


def test_a_folder_gives_its_data_files_whatever_their_names(tmp_path):
    names = ["_a.jsonl", "b [1].jsonl", "sub folder/é.jsonl"]
    for name in [*names, ".hidden.jsonl", "_temporary/x.jsonl", "_SUCCESS", "README.txt", "x.png"]:
        write_jsonl(tmp_path / name, [{"text": name}])
    assert texts(tmp_path) == names
    assert texts(tmp_path / "b [1].jsonl") == ["b [1].jsonl"]
    assert texts(tmp_path / "**/*é*", tmp_path / "sub folder") == ["sub folder/é.jsonl"]


def test_columns_match_by_name_across_files_and_formats(tmp_path):
    (tmp_path / "a.csv").write_text("text,label,Shop\none,01,x\n")
    (tmp_path / "b.csv").write_text("shop,LABEL,text\ny,b,two\n")
    (tmp_path / "c.csv").write_text("")
    pq.write_table(pa.table({"label": [1], "text": ["three"], "n": [5]}), tmp_path / "d.parquet")
    assert read_rows(tmp_path) == [
        {"text": "one", "label": "01", "Shop": "x", "n": None},
        {"text": "two", "label": "b", "Shop": "y", "n": None},
        {"text": "three", "label": "1", "Shop": None, "n": 5},
    ]


def test_partition_folders_are_columns(tmp_path):
    write_jsonl(tmp_path / "label=01/year=2020/day=2020-01-02/a.jsonl", [{"text": "x"}])
    write_jsonl(
        tmp_path / "label=1/year=2021/day=__HIVE_DEFAULT_PARTITION__/a.jsonl", [{"text": "y"}]
    )
    expected = [
        {"text": "x", "label": "01", "year": 2020, "day": datetime.date(2020, 1, 2)},
        {"text": "y", "label": "1", "year": 2021, "day": None},
    ]
    assert read_rows(tmp_path) == read_rows(tmp_path / "label=*/*/*/*.jsonl") == expected


def test_a_file_without_the_others_label_is_named(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": "x", "label": "a"}])
    write_jsonl(tmp_path / "b.jsonl", [{"text": "y", "class": "a"}])
    with pytest.raises(InputError, match=r"b\.jsonl has no column 'label'"):
        read_rows(tmp_path)


@pytest.mark.parametrize("marker", [".hoodie/x", "metadata/v1.metadata.json"])
@pytest.mark.parametrize("pattern", ["", "data", "data/*.parquet", "data/part-0.parquet"])
def test_a_table_is_never_read_as_plain_parquet(tmp_path, marker, pattern):
    (tmp_path / "data").mkdir()
    pq.write_table(pa.table({"text": ["deleted"]}), tmp_path / "data/part-0.parquet")
    write_jsonl(tmp_path / marker, [{}])
    with pytest.raises(InputError, match="include deleted rows"):
        read_rows(tmp_path / pattern)


def test_a_delta_table_gives_its_current_rows(tmp_path):
    for text in ("deleted", "kept"):
        write_deltalake(tmp_path / "table", pa.table({"text": [text]}), mode="overwrite")
    assert read_rows(tmp_path) == read_rows(tmp_path / "table") == [{"text": "kept"}]
    with pytest.raises(InputError, match="include deleted rows"):
        read_rows(tmp_path / "table/*.parquet")


def test_a_cut_parquet_file_is_refused(tmp_path):
    (tmp_path / "a.parquet").write_bytes(b"PAR1 and no footer")
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_rows(tmp_path)
