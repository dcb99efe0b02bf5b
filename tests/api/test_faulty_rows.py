"""Every command that reads rows says the same of those that it can't use."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import topical_rows, write_jsonl

QUICK = ["--seeds", "2", "--recipe", "noise"]
COMMANDS = {
    "augment": ["--recipe", "noise", "-o", "out"],
    "keywords": [],
    "evaluate": [*QUICK, "-o", "out"],
    "preview": [],
}
ROWS = topical_rows(120, ["fruit", "tools"])


@pytest.fixture
def run(cli, request):
    def run(command, path, *flags):
        if command in ("augment", "keywords"):
            request.getfixturevalue("spark")
        return cli(command, path, *COMMANDS[command], *flags)

    return run


@pytest.mark.parametrize("command", ["augment", "keywords", "evaluate"])
def test_many_faults_are_refused_with_an_example_and_the_flag(run, tmp_path, command):
    lines = [*map(json.dumps, ROWS), *['{"text": "cut sho'] * 11]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    status, out, err = run(command, "in.jsonl")
    assert (status, out) == (2, "")
    for part in ["131 rows", "11 malformed", "cut sho", "in.jsonl", "--max-rejected"]:
        assert part in err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_rejects_and_alike_labels_are_pointed_out(run, tmp_path, command):
    odd = [{"text": "ripe plum", "label": "Fruit "}, {"text": " ", "label": "fruit"}]
    odd += [{"text": "unlabelled", "label": float("nan")}] * 11
    write_jsonl(tmp_path / "in.jsonl", ROWS + odd)
    status, out, err = run(command, "in.jsonl", *["--max-rejected", "1"] * (command != "preview"))
    assert status == 0
    assert "1 empty text, 11 no label" in out + err
    assert "separate classes: 'Fruit ', 'fruit'" in out + err


@pytest.mark.parametrize("command", ["preview", "evaluate"])
def test_bad_bytes_in_parquet_are_malformed_without_spark_too(run, command):
    texts = pa.array([b"caf\xe9", *(row["text"].encode() for row in ROWS)]).view(pa.string())
    labels = ["fruit", *(row["label"] for row in ROWS)]
    pq.write_table(pa.table({"text": texts, "label": labels}), "in.parquet")
    status, out, _ = run(command, "in.parquet")
    assert status == 0
    assert "1 malformed" in out


def test_ratings_that_are_no_numbers_are_shown(run, tmp_path):
    (tmp_path / "in.csv").write_text("text,stars\nfine,four stars\n")
    status, _, err = run("preview", "in.csv", "--rating", "stars")
    assert status == 2
    assert "the row with text 'fine' and stars 'four stars'" in err


def test_mix_takes_a_table_only_as_plain_lines(cli, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nsome words,kitchen\n")
    status, _, err = cli("mix", "in.csv")
    assert (status, "noisegram augment" in err) == (2, True)
    assert cli("mix", "in.csv", "-format", "lines").status == 0
