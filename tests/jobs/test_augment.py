import json

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import (
    SAMPLE,
    canonical,
    manifest,
    output_rows,
    read_rows,
    rejected_rows,
    snapshot,
    write_jsonl,
)

import noisegram

pytestmark = [pytest.mark.usefixtures("spark"), pytest.mark.filterwarnings("ignore:Rows left out")]
RATED = [SAMPLE, "--rating", "stars"]
NOISE = ["--recipe", "noise", "-o", "out"]


def test_the_output_and_its_description(spark, cli, tmp_path):
    status, out, _ = cli("augment", *RATED, "--holdout", "0.2", "-o", "out")
    assert status == 0
    table = pa.Table.from_pylist(read_rows(SAMPLE))
    model = noisegram.fit(table, rating="stars", holdout=0.2)
    rows = output_rows("out")
    assert (
        rows == canonical(model.augment(table)) == canonical(noisegram.load("out").augment(table))
    )
    assert list(rows[0]) == [
        *["text", "stars", "product", "label", "aug_source", "aug_variant", "aug_copy", "split"]
    ]

    assert len(pd.read_parquet("out")) == len(rows)
    assert canonical(spark.read.parquet(str(tmp_path / "out"))) == rows
    assert canonical(duckdb.sql("FROM 'out/**/*.parquet'").to_arrow_table()) == rows
    (part,) = (tmp_path / "out/split=train").glob("*.parquet")
    assert pq.read_metadata(part).row_group(0).column(0).compression == "ZSTD"

    described = manifest("out")
    counted = pd.DataFrame(rows).groupby(["label", "split", "aug_variant"]).size().to_dict()
    assert counted == {
        (label, split, variant): count
        for label, splits in described["classes"].items()
        for split, variants in splits.items()
        for variant, count in variants.items()
    }
    assert list(described["splits"]["validation"]) == ["original"]
    assert described["rejects"] == {"empty_text": 1}
    assert described["text_bytes"]["written"] == sum(len(row["text"].encode()) for row in rows)
    assert rejected_rows("out") == [
        {"reason": "empty_text", "row": {"stars": "5", "product": "lamp"}}
    ]
    keywords = json.loads((tmp_path / "out/_keywords.json").read_text())
    assert keywords == json.loads(json.dumps(model.keywords))
    assert "Read 40 rows: 39 used, 1 rejected (1 empty text" in out
    assert "\x1b" not in out


def test_the_paper_recipe_cleans_every_split_and_replaces_training_rows(cli):
    assert cli("augment", *RATED, "--recipe", "paper", "-o", "out").status == 0
    rows = output_rows("out")
    assert len(rows) == 39
    kinds = {(row["split"], row["aug_variant"]) for row in rows}
    assert kinds == {("train", "trigram"), ("validation", "original")}
    assert all(row["text"].islower() and "the" not in row["text"].split() for row in rows)
    table = pa.Table.from_pylist(read_rows(SAMPLE))
    assert rows == canonical(noisegram.augment(table, "paper", rating="stars"))


def test_columns_keep_their_names_and_types(cli):
    table = pa.table(
        {
            "my.text`": ["first text here", "second text here", "third text here"],
            "class": pa.array([1, 1, None], pa.int16()),
            "row id": [2**62 + 1, 2**62 + 2, None],
            "tags": [["a"], [], None],
        }
    )
    pq.write_table(table, "in.parquet")
    flags = ["--text", "my.text`", "--label", "class", "--id", "row id"]
    assert cli("augment", "in.parquet", *flags, *NOISE).status == 0
    output = pq.read_table("out")
    assert output.schema.types[:3] == table.schema.types[:3]
    assert len(set(output["aug_source"].to_pylist())) == 2
    expected = noisegram.augment(table, "noise", "my.text`", "class", id="row id")
    assert output_rows("out") == canonical(expected)


def test_bad_bytes_in_parquet_are_set_aside(cli):
    texts = pa.array([b"fine text", b"caf\xe9"]).view(pa.string())
    pq.write_table(pa.table({"text": texts}), "in.parquet")
    assert cli("augment", "in.parquet", *NOISE).status == 0
    assert manifest("out")["rejects"] == {"malformed": 1}


def test_the_summary_points_out_what_may_surprise(cli, tmp_path):
    rows = [
        {"text": "same words", "label": "Pos", "split": "train"},
        {"text": "same words", "label": "Pos", "split": "train"},
        {"text": "12345", "label": "pos ", "split": "train"},
        {"text": "held out", "label": "[red]\x1b[2J", "split": "test"},
    ]
    write_jsonl(tmp_path / "in/a.jsonl", rows)
    (tmp_path / "in/notes.md").write_text("notes")
    out = cli("augment", "in", *NOISE).out
    for expected in [
        "Copies that came out unchanged: 33.3%",
        "Classes with no held-out row: 'Pos', 'pos '",
        "Classes with no training row",
        "differ only in case or spaces",
        "repeat another's key: 1",
        "notes.md",
        "[red]\\x1b[2J",
    ]:
        assert expected in out
    assert "\x1b" not in out


def test_dedupe_keeps_the_held_out_twin(cli, tmp_path):
    rows = [{"text": "twin", "split": split} for split in ("train", "test", "train")]
    write_jsonl(tmp_path / "in.jsonl", [*rows, {"text": "other", "split": "train"}])
    assert cli("augment", "in.jsonl", "--dedupe", "--copies", "1", *NOISE).status == 0
    assert manifest("out")["splits"] == {
        "test": {"original": 1},
        "train": {"noise": 1, "original": 1},
    }
    assert manifest("out")["rejects"] == {"duplicate": 2}


def test_a_hadoop_file_system_serves_as_input_and_output(cli, tmp_path, remote):
    (tmp_path / "in.csv").write_bytes(SAMPLE.read_bytes())
    for extra in ([], ["--overwrite"]):
        result = cli(
            "augment", f"{remote}/*.csv", "--recipe", "noise", "-o", f"{remote}/a b", *extra
        )
        assert result.status == 0
    assert "split by aug_source" in result.out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a b", "in.csv"]
    assert (len(output_rows("a b")), len(rejected_rows("a b"))) == (39 * 3, 1)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,label\n" + "fine,a\n" * 12_000 + '"open,a\n', [], "line 12002: a quote opens"),
        ("text,label\n" + "fine,a\n" * 50 + "unlabelled,\n" * 11, [], "11 no label"),
        ("text,split\nfine,test\n", [], "No row is in the train split, only in: test"),
        ("text,split\n" + "".join(f"x,{n}\n" for n in range(99)), [], "more than 20 values"),
        ("text,n\nfine,4.5\n", ["--where", "n > 1"], "try_cast"),
        ("text,n\nfine,1\n", ["--where", "n = 2"], "none that match --where"),
    ],
    ids=["quote", "rejects", "no train", "splits", "cast", "no match"],
)
def test_a_fault_found_while_running_leaves_all_as_it_was(cli, tmp_path, content, flags, message):
    (tmp_path / "in.csv").write_text(content)
    before = snapshot(tmp_path)
    status, _, err = cli("augment", "in.csv", "--recipe", "noise", "-o", "new/out", *flags)
    assert status == 2
    assert message in err.splitlines()[-1]
    assert snapshot(tmp_path) == before


def test_a_text_of_stop_words_only_may_be_the_summarys_example(spark, cli, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nthe and of,a\n")
    (tmp_path / "r.yaml").write_text("clean: {write: true}\nvariants: [{name: n, steps: [noise]}]")
    assert cli("augment", "in.csv", "--recipe", "r.yaml", "-o", "out").status == 0
