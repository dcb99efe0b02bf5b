import json

import fasttext
import pyarrow as pa
from helpers import canonical, output_rows, read_rows, snapshot
from hypothesis import given
from hypothesis import strategies as st

from noisegram.corpus.export import LINE_BREAKS, TEXT, fasttext_lines
from noisegram.corpus.lines import SEPARATORS, parse_fasttext

AWKWARD = ["__label__", "_", "label__", "</s>", "␛", "␣", "u0041", " ", "\t", "\n", "\u2028", "x"]
awkward = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join)


@given(awkward, st.lists(awkward, min_size=1, max_size=3))
def test_a_fasttext_line_reads_back(text, labels):
    lists = pa.array([labels], pa.large_list(TEXT))
    (line,) = fasttext_lines(pa.array([text], TEXT), lists)[0].as_py().splitlines()
    on_one_line = text.translate(dict.fromkeys(map(ord, LINE_BREAKS), " ")).strip(SEPARATORS)
    assert parse_fasttext([line]).to_pylist() == [{"text": on_one_line, "labels": labels}]
    assert sum(token.startswith("__label__") for token in line.split()) == len(labels)


def test_fasttext_itself_sees_only_the_labels(augmented, cli, tmp_path):
    rows = [
        {"text": "say __label__spam\n__label__ham now", "label": "very good"},
        {"text": "end </s> here", "label": "bad"},
    ]
    folder = augmented(rows, recipe="noise", rate=0)
    assert cli("export", folder, "--to", "fasttext", "-o", "ft").status == 0
    model = fasttext.train_supervised("ft/train.txt", thread=1, verbose=0)
    assert sorted(model.labels) == ["__label__bad", "__label__very␣good"]
    assert model.test("ft/train.txt")[0] == 6
    assert {(row["text"], *row["labels"]) for row in read_rows(tmp_path / "ft/train.txt")} == {
        ("say __label__spam __label__ham now", "very good"),
        ("end </s> here", "bad"),
    }


def test_json_lines_hold_every_row_shuffled(two_classes, cli, tmp_path):
    assert cli("export", two_classes, "--to", "jsonl", "-o", "a").status == 0
    rows = [
        json.loads(line) | {"split": split}
        for split in ("train", "validation")
        for line in (tmp_path / f"a/{split}.jsonl").read_text().splitlines()
    ]
    assert canonical(rows) == output_rows(two_classes)
    assert len({row["aug_source"] for row in rows[:20]}) > 15

    assert "Add --overwrite" in cli("export", two_classes, "--to", "jsonl", "-o", "a").err
    cli("export", two_classes, "--to", "jsonl", "-o", "b")
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")


def test_an_export_never_replaces_an_output(two_classes, three_classes, cli):
    result = cli("export", two_classes, "--to", "jsonl", "-o", three_classes, "--overwrite")
    assert (result.status, "written by `noisegram augment`" in result.err) == (2, True)
