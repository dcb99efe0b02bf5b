"""Every route through Spark gives the rows that `corpus` gives."""

import datetime
import decimal
import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import canonical, read_rows, write_jsonl, write_workbook

from noisegram import InputError
from noisegram.conf.columns import UNPARSED, Columns
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import Corpus, inspect_all
from noisegram.corpus.listing import list_inputs
from noisegram.jobs import scan
from noisegram.jobs.progress import SparkProgress
from noisegram.jobs.read import infer_columns, read_corpus
from noisegram.jobs.session import Launcher

JSON_LINES = (
    '\ufeff{"text":"é","n":1}\r\n\r\n{"text":"cut\n' + '{"text":"x","n":1.5,"m":[{"a":1}]}\n' * 9
)
FILES = {
    "in.jsonl": JSON_LINES.encode(),
    "a [1] é+%20.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "array.json": b'[{"text": "from an array"}]',
    "in.csv": b'text,n\r\n"two\r\nlines ""here""",7\r\nback\\,8\r\n',
    "plain.txt": b"one\rtwo\r\n\n three ",
}


def spark_rows(path, **options):
    reading = Reading(Columns(), **options)
    with Launcher({}, SparkProgress()) as launcher:
        files = list_inputs([launcher.locate(str(path))], False).files
        sources = inspect_all(files, reading)
        if any(source.columns is None for source in sources):
            sources = infer_columns(launcher.spark, sources)
        frame = read_corpus(launcher.spark, Corpus(sources, reading, False), reading.where)
        rows = frame.toArrow().to_pylist()
    return [unparsed["text"] if (unparsed := row.pop(UNPARSED)) else row for row in rows]


def same(first, second):
    def ordered(rows):
        return canonical([row if isinstance(row, dict) else {"line": row} for row in rows])

    return ordered(first) == ordered(second)


@pytest.fixture
def tiny_splits(spark, monkeypatch):
    """Makes small files take the route of large ones, cut in the middle of their lines."""
    monkeypatch.setattr(scan, "TASK_BYTES", 20)
    monkeypatch.setattr(scan, "SPREAD_FROM_BYTES", 200)
    spark.conf.set("spark.sql.files.maxPartitionBytes", 100)
    yield
    spark.conf.unset("spark.sql.files.maxPartitionBytes")


@pytest.mark.parametrize("route", ["small", "split", "hadoop"])
def test_text_formats(spark, tmp_path, remote, request, route):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    write_workbook(tmp_path / "in.xlsx", Sheet=[["text", "n"], ["from a sheet", 9]])
    if route == "split":
        request.getfixturevalue("tiny_splits")
    expected = read_rows(tmp_path)
    assert len(expected) == 29
    assert same(spark_rows(remote if route == "hadoop" else tmp_path), expected)


def test_fasttext_and_names_that_spark_skips(tmp_path, tiny_splits):
    for name in ["a.txt", "_b.txt", "c:d.txt"]:
        (tmp_path / name).write_bytes(
            f"__label__x __label__y {name}\r\nend __label__z\r\n".encode() * 4
        )
    assert len(rows := spark_rows(tmp_path)) == 24
    assert same(rows, read_rows(tmp_path))


def test_bad_bytes_deep_in_a_split_file_are_reported(tmp_path, tiny_splits, spark):
    spark.conf.unset("spark.sql.files.maxPartitionBytes")
    (tmp_path / "in.txt").write_bytes(b"a fine line\n" * 20_000 + b"caf\xe9\n")
    with pytest.raises(InputError, match=r"in\.txt is not utf-8 text.*--encoding"):
        spark_rows(tmp_path)


@pytest.mark.parametrize("name", ["part.parquet", "_part.parquet"])
def test_parquet_types_and_partitions(spark, tmp_path, remote, name):
    moment = datetime.datetime(2024, 11, 3, 6, 30, 0, 123456)
    table = pa.table(
        {
            "text": pa.array(["x", None], pa.large_string()),
            "a.b c": pa.array(["p", "q"]).dictionary_encode(),
            "big": [2**62 + 1, None],
            "small": pa.array([200, 1], pa.uint8()),
            "naive": pa.array([moment, None], pa.timestamp("ns")),
            "aware": pa.array([moment, None], pa.timestamp("ns", "Asia/Tokyo")),
            "price": [decimal.Decimal("1.50"), None],
            "nested": [{"k": [1]}, None],
            "nothing": pa.nulls(2),
        }
    )
    for folder, part in [("label=01/n=1", table), ("label=a%2Fb/n=2", pa.table({"text": ["y"]}))]:
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(part, tmp_path / folder / name)

    def by_text(rows):
        return {row["text"]: row for row in rows}

    expected = by_text(read_rows(tmp_path))
    assert (expected["x"]["naive"], expected["y"]["label"]) == (moment, "a/b")
    assert by_text(spark_rows(tmp_path)) == expected
    if name.startswith("_"):
        with pytest.raises(InputError, match="Spark skips"):
            spark_rows(remote)
    else:
        assert by_text(spark_rows(remote)) == expected


def test_a_nested_nanosecond_timestamp_stays_a_timestamp(spark, tmp_path):
    moments = pa.array([[datetime.datetime(2024, 1, 2)]], pa.list_(pa.timestamp("ns")))
    pq.write_table(pa.table({"text": ["x"], "seen": moments}), tmp_path / "in.parquet")
    assert spark_rows(tmp_path) == [{"text": "x", "seen": [datetime.datetime(2024, 1, 2)]}]


def test_where_may_use_a_column_that_is_not_kept(spark, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": "a", "n": 1}, {"text": "b", "n": 2}, 3])
    assert spark_rows(path, where="n > 1", keep=()) == [{"text": "b"}, "3"]
    with pytest.raises(InputError, match="--where 'm > 1' is not a condition"):
        spark_rows(path, where="m > 1")
