import random
from collections import Counter

import pyarrow as pa
import pytest
from helpers import EVERY_STEP, canonical, topical_rows

import noisegram
from noisegram.conf.loading import load_recipe
from noisegram.udfs import pools


def recipe_of(step, copies=1, **options):
    variant = {"name": "v", "copies": copies, "steps": [{step: options}]}
    return {"keep_original": False, "variants": [variant]}


def made(texts, step, copies=1, labels=None, **options):
    table = pa.table({"text": texts, "label": labels or ["a"] * len(texts)})
    return noisegram.augment(table, recipe_of(step, copies, **options))["text"].to_pylist()


@pytest.mark.parametrize("step", ["drop_words", "swap_words", "random_words", "insert_punct"])
def test_rate_is_the_share_of_words_that_change(step):
    draw = random.Random(0)
    rows = [["".join(draw.choices("bcdfgh", k=9)) for _ in range(50)] for _ in range(200)]
    copies = [text.split() for text in made(list(map(" ".join, rows)), step, rate=0.3)]
    changed = sum(
        abs(len(old) - len(new)) or sum(map(str.__ne__, old, new))
        for old, new in zip(rows, copies, strict=True)
    )
    assert changed / 10_000 == pytest.approx(0.3, abs=0.02)


def test_dropping_leaves_no_stray_space():
    assert set(made(["a b c"], "drop_words", 6, rate=0.5)) <= {"a", "b", "c", "a b", "a c", "b c"}
    assert made([" so not  good 42 times\n"], "drop_words", rate=1) == [" not 42\n"]
    assert made(["a b c d"], "drop_words", rate=1, keep_first=2) == ["a b"]


def test_swapping_moves_words_and_keeps_the_gaps():
    assert made(["one\tnot  two!"], "swap_words", rate=1) == ["two!\tnot  one"]


def test_a_splice_joins_two_rows_of_one_class():
    texts, labels = ["a b c d", "e f\ng h", "w x y z"], ["one", "one", "alone"]
    copies = made(texts, "splice", 4, labels)
    assert set(copies[:4]) == {"a e f g h", "a b f g h", "a b c g h", "a b c d h"}
    assert set(copies[8:]) == {"w x y z"}


def test_random_words_come_from_the_plain_training_words():
    texts = ["Hello, @name not x.org 42 a@b.c"] * 2
    model = noisegram.fit(pa.table({"text": texts}), recipe_of("random_words", rate=1))
    rows = model.augment(pa.table({"text": ["(Some) words!"]}))
    assert rows["text"].to_pylist() == ["(Hello) hello!"]


def test_similar_words_from_a_table_or_vectors(tmp_path):
    (table := tmp_path / "sets.csv").write_bytes(
        b'\xef\xbb\xbfBig,"very large",\r\n\r\nnot nah\r\n'
    )
    options = {"rate": 1, "synonyms": table}
    assert made(["Big, nah"], "similar_words", **options) == ["Very large, nah"]
    assert made(["a big"], "similar_words", mode="insert", **options) == ["a very large big"]

    (vectors := tmp_path / "v.txt").write_text("cat 1 0\nnot 1 0\nthe 1 0\ndog 1 0.2\ncar 0 1\n")
    table = pa.table({"text": ["the cat"]})
    options = {"rate": 1, "vectors": vectors, "neighbours": 1}
    noisegram.fit(table, recipe_of("similar_words", **options)).save(tmp_path / "model.json")
    vectors.unlink()
    assert noisegram.load(tmp_path / "model.json").augment(table)["text"][0].as_py() == "the dog"


@pytest.mark.parametrize("line", ["a b,c", "A b => c", "a b:\tc;", '"a b"|"c"'])
def test_synonyms_however_they_are_parted(line):
    recipe = load_recipe(recipe_of("similar_words", synonyms=["# two words", line, "one alone,,"]))
    assert recipe.steps[0].settings.synonyms == ("a b,c",)


def test_pools_are_bounded_and_the_same_for_any_batches(monkeypatch, tmp_path):
    monkeypatch.setattr(pools, "WORDS", 100)
    monkeypatch.setattr(pools, "DONORS", 30)
    rows = topical_rows(600, ["fruit", "tools", "wild animals"])
    rows.append({"text": "long " * 10_000, "label": "long"})
    whole = noisegram.fit(pa.Table.from_pylist(rows), EVERY_STEP)._fitted
    assert [len(own) for own in whole.donors.values()] == [7, 1, 7, 7]
    assert len(whole.donors["long"][0][1]) < 2_000
    assert sum(whole.words.values()) == 100
    monkeypatch.setattr("noisegram.udfs.model.FIT_ROWS", 7)
    assert noisegram.fit(
        pa.Table.from_pylist(rows[::-1] + rows[:1]), EVERY_STEP
    )._fitted.donors == (whole.donors)
    (tmp_path / "model.json").write_bytes(whole.to_json())
    assert noisegram.load(tmp_path / "model.json")._fitted == whole


def test_the_order_of_a_rows_labels_does_not_choose_its_donor():
    def spliced(labels):
        table = pa.table({"text": ["a b", "c d", "e f"], "labels": [labels, ["x"], ["y"]]})
        return noisegram.augment(table, recipe_of("splice", 4))["text"].to_pylist()

    assert spliced(["x", "y"]) == spliced(["y", "x"])


def test_contrast_ranks_the_words_that_tell_classes_apart():
    table = pa.Table.from_pylist(topical_rows(300, ["fruit", "fruit", "tools"]))
    recipe = {"keywords": {"ranking": "contrast", "top": 6, "max_share": 1}}
    recipe["variants"] = [{"name": "t", "steps": ["keyword_ngrams"]}]
    best = {term for term, _ in noisegram.fit(table, recipe).keywords["tools"]}
    assert best == {"hammer", "wrench", "drill", "plier", "chisel", "spanner"}
    with pytest.raises(noisegram.InputError, match="needs two classes"):
        noisegram.fit(table.slice(0, 2), recipe)


def test_balance_evens_the_classes_up_to_its_factor():
    rows = topical_rows(1000, ["fruit"] * 72 + ["tools"] * 27 + ["wild animals"])
    recipe = load_recipe("noise").model_dump() | {"balance": True}
    counts = Counter(noisegram.augment(pa.Table.from_pylist(rows), recipe)["label"].to_pylist())
    assert counts["fruit"] == 720 * 3
    assert counts["tools"] == pytest.approx(720 * 3, rel=0.01)
    assert counts["wild animals"] == 10 * 3 * 8


def test_a_recipe_may_make_no_copies(spark):
    rows = [{"text": "as it is", "label": "a"}]
    for table in (pa.Table.from_pylist(rows), spark.createDataFrame(rows)):
        assert [row["text"] for row in canonical(noisegram.augment(table, {"variants": []}))] == [
            "as it is"
        ]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"balance": "yes", "variants": []}, "needs a variant with a random step"),
        (recipe_of("noise", 40) | {"balance": {}}, "could make 320 copies"),
        ({"variants": [{"name": "v", "cumulative": True, "steps": ["splice"]}]}, "without end"),
        (recipe_of("similar_words", synonyms=["one", "two"]), "no line lists two words"),
        (recipe_of("similar_words", synonyms=["a b"], vectors="v"), "name one file"),
    ],
)
def test_bad_recipes_are_named(recipe, message):
    with pytest.raises(noisegram.InputError, match=message):
        load_recipe(recipe)
