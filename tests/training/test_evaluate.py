import json
import random
import re
from collections import Counter

import pytest
from helpers import snapshot, topical_rows, write_jsonl

from noisegram.conf.columns import Columns
from noisegram.conf.loading import load_recipe
from noisegram.conf.reading import Reading
from noisegram.training.evidence.arms import maker_for
from noisegram.training.evidence.data import Data, read_labelled
from noisegram.training.evidence.typos import misspell, read_misspellings

QUICK = ["--seeds", "2", "--dim", "10"]
TEACHING = "variants: [{name: s, steps: [{similar_words: {rate: 1, synonyms: %s}}], copies: %d}]"


def table_of(folder, rows):
    return read_labelled([str(write_jsonl(folder / "in.jsonl", rows))], Reading(Columns()), [])


def results(folder):
    return json.loads((folder / "results.json").read_text())


def renamed(rows, **words):
    return [row | {"text": " ".join(words.get(w, w) for w in row["text"].split())} for row in rows]


def test_samples_are_stratified_and_share_no_text(tmp_path):
    rows = topical_rows(1000, ["fruit"] * 89 + ["tools"] * 10 + ["wild animals"])
    rows += [row | {"text": row["text"].upper()} for row in rows[:500]]
    data = Data.of(table_of(tmp_path, rows), None, 100, 0, 0.2)
    assert data.dropped["clean"] + len(data.tests["clean"]) == 300
    samples = []
    for seed in range(3):
        parts = [*data.draw(seed), data.tests["clean"]]
        training, validation, test = ({t.lower() for t in p["text"].to_pylist()} for p in parts)
        assert not training & validation
        assert not (training | validation) & test
        counts = Counter(label for (label,) in parts[0]["label"].to_pylist())
        assert counts == pytest.approx({"fruit": 89, "tools": 10, "wild animals": 1}, abs=1)
        samples.append(frozenset(training))
    assert len(set(samples)) == 3


def test_the_inputs_own_splits_are_used(tmp_path):
    names = ["train"] * 6 + ["dev", "test"]
    rows = topical_rows(160, ["fruit", "tools", "wild animals"])
    rows = [row | {"split": names[number % 8]} for number, row in enumerate(rows)]
    data = Data.of(table_of(tmp_path, rows), None, None, 0, 0.2)
    parts = [*data.draw(0), data.tests["clean"]]
    assert [Counter(part["split"].to_pylist()) for part in parts] == [
        {"train": 120},
        {"dev": 20},
        {"test": 20},
    ]


def test_the_control_has_the_recipes_rows_and_cleaning(tmp_path):
    rows = table_of(tmp_path, topical_rows(40, ["fruit"] * 3 + ["tools"]))
    recipe = load_recipe("noise").brief() | {"balance": True, "clean": {"write": True}}
    arm = maker_for(load_recipe(recipe))(rows, 0)
    control, cleaned = arm.plain("control"), arm.plain("original").texts.to_pylist()
    assert control.examples.count_classes().by_class == {"fruit": 90, "tools": 90}
    assert control.texts.to_pylist() == [cleaned[row] for row in arm.origins]
    assert not re.search(r"\b(we|some|cherry)\b", " ".join(cleaned))


def test_misspellings_replace_the_asked_share_of_words(tmp_path):
    (tmp_path / "m.csv").write_text("Correct;Misspelt\nPear;pare\nplum;plum\n")
    rows = table_of(tmp_path, [{"text": "Pear, pear plum plum", "label": "a"}] * 10)
    pairs = read_misspellings(str(tmp_path / "m.csv"))
    assert misspell(rows, pairs, 0.25, 0)[1] == 0.25
    typed, share = misspell(rows, pairs, 0.9, 0)
    assert (set(typed["text"].to_pylist()), share) == ({"Pare, pare plum plum"}, 0.5)


def test_a_recipe_that_helps_one_that_hurts_and_plain_copies(cli, tmp_path):
    """The test rows have words that only the first recipe teaches, and the second misteaches."""
    write_jsonl(tmp_path / "train.jsonl", topical_rows(200, ["fruit", "tools"]))
    test = topical_rows(300, ["fruit", "tools"], seed=1)
    unknown = {"apple": "lime", "pear": "lime", "plum": "lime", "drill": "axe", "hammer": "axe"}
    test = [*renamed(test, **unknown), *topical_rows(7, ["fruit", "tools"])]
    write_jsonl(tmp_path / "test.jsonl", test)
    (tmp_path / "good.yaml").write_text(TEACHING % ("['apple lime', 'drill axe']", 1))
    (tmp_path / "bad.yaml").write_text(TEACHING % ("['apple axe', 'drill lime']", 1))
    (tmp_path / "plain.yaml").write_text("variants: [{name: p, steps: []}]")
    recipes = [flag for name in ("good", "bad", "plain") for flag in ("--recipe", f"{name}.yaml")]
    result = cli(
        "evaluate",
        "train.jsonl",
        "--test",
        "test.jsonl",
        *recipes,
        *QUICK,
        "-o",
        "out",
        "--seeds",
        "5",
    )

    found = results(tmp_path / "out")
    good, bad, plain = (own["against_control"]["clean"] for own in found["recipes"].values())
    assert (good["finding"], bad["finding"]) == ("helped", "hurt")
    assert plain == {"mean": 0, "low": 0, "high": 0, "finding": "no measurable difference"}
    assert result.out.startswith(found["verdict"] + "\n")
    assert found["tests"] == {"clean": {"rows": 300, "dropped": 7}}
    assert "after dropping 7 that occur in training" in result.out
    arms = found["recipes"]["good.yaml"]["arms"]
    assert [arms[role]["rows"][0] for role in arms] == [170, 340, 340]
    for arm in arms.values():
        assert arm["epochs"] == [
            max(curve, key=lambda point: point[1])[0] for curve in arm["curves"]
        ]


def test_test_rows_choose_nothing(cli, tmp_path):
    write_jsonl(tmp_path / "train.jsonl", topical_rows(100, ["fruit", "tools"]))
    for seed in (1, 2):
        write_jsonl(tmp_path / "test.jsonl", topical_rows(20 * seed, ["fruit", "tools"], seed))
        cli("evaluate", "train.jsonl", "--test", "test.jsonl", *QUICK, "-o", seed)
    first, second = (results(tmp_path / name)["recipes"]["default"]["arms"] for name in "12")
    assert [arm["curves"] for arm in first.values()] == [arm["curves"] for arm in second.values()]


def test_typos_are_scored_and_the_page_shows_users_text_as_text(cli, tmp_path):
    attack = "<script>alert(1)</script>{{7*7}}"
    rows = topical_rows(200, ["fruit"] * 4 + ["tools"])
    rows = [{"text": f"{attack} {row['text']}", "label": row["label"] + attack} for row in rows]
    write_jsonl(tmp_path / "in.jsonl", rows)
    typed = [{"typed": f"typed {row['text']}", "label": row["label"]} for row in rows[:20]]
    write_jsonl(tmp_path / "typed.jsonl", typed)
    (tmp_path / "m.tsv").write_text("misspelt\tcorrect\ndril\tdrill\nhamer\thammer\n")
    typos = ["--misspellings", "m.tsv", "--typo-test", "typed.jsonl", "--typo-text", "typed"]
    assert cli("evaluate", "in.jsonl", *typos, *QUICK, "-o", "out").status == 0

    found, page = results(tmp_path / "out"), (tmp_path / "out/report.html").read_text()
    assert (found["metric"], list(found["tests"])) == ("macro_f1", ["clean", "misspelt", "typed"])
    assert "<script" not in page
    assert "tools&lt;script&gt;alert(1)&lt;/script&gt;{{7*7}}" in page
    assert all(part in page for part in ("<svg", "<ins>", "<del>", "Keywords", "loss won back"))
    assert not re.search(r'(src|href)="[^#]', page)


def test_a_cnn_is_evaluated(cli, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", topical_rows(200, ["fruit", "tools"]))
    model = ["--model", "cnn-small", "--lr", "0.02", "--epochs", "4", "--patience", "1"]
    cli("evaluate", "in.jsonl", "--recipe", "noise", *model, *QUICK, "-o", "out")
    arms = results(tmp_path / "out")["recipes"]["noise"]["arms"]
    assert min(score for arm in arms.values() for score in arm["scores"]["clean"]) > 0.85


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label", ""], "has no label column"),
        (["--test", "in.jsonl"], "0 test rows that aren't training rows too"),
        (["--test", "other.jsonl"], "Are the labels spelt alike?"),
        (["--misspellings", "other.jsonl"], "should have the columns 'misspelt' and 'correct'"),
        (["--metric", "f1"], "Unknown --metric"),
        (["--recipe", "smal"], "Did you mean 'small'"),
        (["--lr", "1e9"], "diverged"),
        (["-o", "."], "overlaps the input"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(cli, tmp_path, flags, message):
    write_jsonl(tmp_path / "in.jsonl", topical_rows(100, ["fruit", "tools"]))
    write_jsonl(tmp_path / "other.jsonl", topical_rows(20, ["wild animals"]))
    before = snapshot(tmp_path)
    result = cli("evaluate", "in.jsonl", "-o", "out", *QUICK, *flags)
    assert (result.status, message in result.err) == (2, True), result.err
    assert snapshot(tmp_path) == before


def test_tune_finds_what_helps_against_typos(cli, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", rows := topical_rows(400, ["fruit", "tools"]))
    words = {word for row in rows for word in row["text"].split() if len(word) > 3}
    pairs = "".join(f"{word[:2] + word[3:]},{word}\n" for word in sorted(words))
    (tmp_path / "m.csv").write_text("misspelt,correct\n" + pairs)
    typos = ["--misspellings", "m.csv", "--typo-rate", "0.7", "--goal", "typos"]
    result = cli(
        "tune", "in.jsonl", "-o", "r.yaml", "--budget", "1s", *typos, *QUICK, "--seeds", "4"
    )
    assert "helped on misspelt text" in result.out, result
    assert "keyword_ngrams" in result.out
    assert any(step.noise for step in load_recipe("r.yaml").steps)
    assert "Add --overwrite" in cli("tune", "in.jsonl", "-o", "r.yaml").err


def test_tune_recommends_nothing_where_labels_are_random(cli, tmp_path):
    draw = random.Random(0)
    rows = [row | {"label": draw.choice("ab")} for row in topical_rows(300, ["fruit"])]
    write_jsonl(tmp_path / "in.jsonl", rows)
    result = cli("tune", "in.jsonl", "-o", "r.yaml", "--budget", "1s", *QUICK)
    assert "the advice is: no augmentation" in result.out
    assert load_recipe("r.yaml").variants == ()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--budget", "soon"], "takes a time such as"),
        (["--goal", "typos"], "needs --misspellings"),
        (["--model", "cnn"], "searches with fastText"),
        (["-o", "in.jsonl", "--overwrite"], "should name a .yaml file"),
    ],
)
def test_tune_names_bad_settings(cli, flags, message):
    assert message in cli("tune", "in.jsonl", "-o", "r.yaml", *flags).err
