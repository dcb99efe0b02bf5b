"""`train` and `predict` with fastText, and what all models share."""

import json
import sys

import pandas as pd
import pytest
from helpers import run_program, snapshot, topical_rows, write_jsonl

import noisegram
from noisegram.conf import extras

EAGER = ["--epochs", "30", "--lr", "0.5"]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def predictions(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_training_reports_the_held_out_split_beside_a_baseline(two_classes, cli, tmp_path):
    result = cli("train", two_classes, "-o", "model", *EAGER)
    held_out = pd.read_parquet(two_classes / "split=validation")
    found = metrics(tmp_path / "model")["splits"]["validation"]
    assert (found["rows"], found["accuracy"], found["macro_f1"]) == (len(held_out), 1, 1)
    assert found["baseline"]["accuracy"] == (held_out.label == found["baseline"]["class"]).mean()
    assert all(word in result.out for word in ("macro-F1", "100.0%", "majority class"))
    assert (tmp_path / "model/curves.png").read_bytes().startswith(b"\x89PNG")

    cli("train", two_classes, "-o", "again", "-epoch", "30", "-lr", "0.5")
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "model")


def test_a_new_process_predicts_each_row_in_order(three_classes, cli, tmp_path):
    assert "20% of the rows were set aside" in cli("train", three_classes, "-o", "m", *EAGER).err
    rows = [
        {"n": 7, "text": "A TIGER!"},
        {"n": 8, "text": ""},
        {"n": 9, "text": "plum\n__label__x"},
    ]
    write_jsonl(tmp_path / "new.jsonl", rows)
    command = [sys.executable, "-m", "noisegram", "predict", "m", "new.jsonl", "--id", "n"]
    first, empty, last = predictions(run_program(*command, cwd=tmp_path))
    assert (first["id"], first["label"], last["label"]) == (7, "wild animals", "fruit")
    assert 0.5 < first["score"] <= 1
    assert empty == {"id": 8, "label": None, "score": None, "reason": "empty_text"}

    (tmp_path / "new.txt").write_text("drill\n\npear\n")
    best = predictions(cli("predict", "m", "new.txt", "--top", "5"))
    assert [row["label"] for row in best] == ["tools", None, "fruit"]
    assert sum(best[0]["scores"]) == pytest.approx(1, abs=1e-3)
    assert noisegram.Classifier("m").predict(["drill", None, "pear"], top=5) == best


def test_a_model_carries_its_cleaning(augmented, cli, tmp_path):
    (tmp_path / "r.yaml").write_text("clean: {write: true}\nvariants: [{name: n, steps: [noise]}]")
    folder = augmented(topical_rows(200, ["fruit", "tools"]), recipe=str(tmp_path / "r.yaml"))
    cli("train", folder, "-o", "model", *EAGER)
    guesses = noisegram.Classifier("model").predict(["The cherries", "The hammering"])
    assert [(row["label"], row["score"] > 0.9) for row in guesses] == [
        ("fruit", True),
        ("tools", True),
    ]


def test_several_labels_get_scores_at_1(several_labels, cli, tmp_path):
    result = cli("train", several_labels, "-o", "model", "--loss", "ova", *EAGER)
    found = metrics(tmp_path / "model")["splits"]["validation"]
    assert found["precision_at_1"] > 0.95 > found["recall_at_1"] > 0.5
    assert "F1 at 1" in result.out


def test_fasttext_starts_from_vectors(two_classes, cli, tmp_path):
    import fasttext

    (tmp_path / "v.txt").write_text("apple 9.0 9.0 9.0\nunused 1.0 2.0 3.0\n")
    cli("train", two_classes, "-o", "model", "--vectors", "v.txt", "--lr", "1e-6")
    model = fasttext.load_model("model/fasttext.bin")
    stored = model.get_input_vector(model.get_word_id("apple"))
    assert stored == pytest.approx([9, 9, 9], abs=0.01)
    assert "unused" not in model.words


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "cnn-smal"], "Did you mean 'cnn-small'"),
        (["--max-words", "9"], "--max-words doesn't apply to --model fasttext"),
        (["--model", "cnn", "--max-words", "55"], "needs --max-words 56 or more"),
        (["--resume"], "fastText has no checkpoints"),
        (["--vectors", "absent.txt"], "Can't read absent.txt"),
        (["--vectors", "uneven.txt"], "vectors of uneven length"),
        (["--lr", "1e9"], "diverged"),
    ],
)
def test_bad_settings_get_one_message_and_leave_nothing(two_classes, cli, tmp_path, flags, message):
    (tmp_path / "uneven.txt").write_text("apple 1.0 2.0\npear 1.0\n")
    result = cli("train", two_classes, "-o", "model", *flags)
    assert (result.status, message in result.err) == (2, True), result.err
    assert list(snapshot(tmp_path)) == ["uneven.txt"]


def test_outputs_that_cannot_be_learnt_are_named(augmented, cli, tmp_path):
    one_class = augmented(topical_rows(30, ["fruit"]), recipe="noise")
    assert "has the class 'fruit'" in cli("train", one_class, "-o", "m").err
    unlabelled = augmented([{"text": "some words"}], recipe="noise")
    assert "has no labels" in cli("train", unlabelled, "-o", "m").err
    (tmp_path / "unfinished").mkdir()
    assert "not a finished noisegram output" in cli("train", "unfinished", "-o", "m").err


def test_a_missing_extra_is_named(two_classes, cli, monkeypatch):
    monkeypatch.setitem(extras.MODULES, "fasttext", ["not_installed"])
    assert "pip install 'noisegram[fasttext]'" in cli("train", two_classes, "-o", "m").err


def test_a_model_that_was_cut_short_is_refused(two_classes, cli, tmp_path):
    cli("train", two_classes, "-o", "model")
    (tmp_path / "model/fasttext.bin").write_bytes(b"\xba\x16O/")
    with pytest.raises(noisegram.InputError, match="not whole"):
        noisegram.Classifier("model")
