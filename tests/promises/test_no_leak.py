"""Promise 1: nothing is fitted on a held-out row, and none is augmented."""

import pyarrow as pa
from helpers import EVERY_STEP, canonical, labelled_rows, sentences
from hypothesis import given, settings
from hypothesis import strategies as st

import noisegram

ANCHOR = [{"text": f"a row that is {number} of many", "label": "a"} for number in range(12)]
ALL_KEYWORDS = {
    "keywords": {"max_share": 1},
    "variants": [{"name": "t", "steps": ["keyword_ngrams"]}],
}


@given(labelled_rows, st.floats(0.05, 0.7), st.sampled_from(["default", "paper"]), st.integers())
def test_held_out_rows_are_originals_and_shape_nothing(rows, holdout, recipe, seed):
    table = pa.Table.from_pylist([row | {"n": n} for n, row in enumerate(ANCHOR + rows)])
    model = noisegram.fit(table, recipe, holdout=holdout, seed=seed)
    output = model.augment(table).to_pylist()

    held_out = [row for row in output if row["split"] == "validation"]
    assert {row["aug_variant"] for row in held_out} <= {"original"}
    training = sorted({row["n"] for row in output if row["split"] == "train"})
    assert len(training) + len(held_out) == len(table)
    assert noisegram.fit(table.take(training), recipe, holdout=0).keywords == model.keywords


@given(labelled_rows, st.floats(0.05, 0.95), st.integers())
def test_a_text_has_one_split_whatever_its_label_id_or_seed(rows, holdout, seed):
    table = pa.Table.from_pylist([row | {"n": n} for n, row in enumerate(rows * 2)])
    splits = {
        (row["text"], row["split"])
        for options in ({"seed": seed, "id": "n"}, {"label": ""})
        for row in noisegram.augment(table, "noise", holdout=holdout, **options).to_pylist()
        if row["aug_variant"] == "original"
    }
    assert len(splits) == len({row["text"] for row in rows})


@given(labelled_rows, st.lists(sentences, min_size=1, max_size=5))
def test_the_inputs_own_test_rows_change_no_training_row(rows, test_texts):
    train = [row | {"split": " Train"} for row in rows]
    test = [{"text": f"{text} secret", "label": "a", "split": "test"} for text in test_texts]
    together = canonical(noisegram.augment(pa.Table.from_pylist(train + test), ALL_KEYWORDS))

    alone = canonical(noisegram.augment(pa.Table.from_pylist(train), ALL_KEYWORDS))
    assert [row for row in together if row["split"] == "train"] == alone
    tested = sorted(row["text"] for row in together if row["split"] == "test")
    assert tested == sorted(row["text"] for row in test)


@settings(max_examples=30)
@given(labelled_rows, st.lists(sentences, min_size=1, max_size=5))
def test_held_out_rows_are_no_donors_and_give_no_words(rows, test_texts):
    train = [row | {"split": "train"} for row in [*rows, {"text": "other class", "label": "z"}]]
    test = [{"text": f"{text} secret", "label": "a", "split": "test"} for text in test_texts]
    together = canonical(noisegram.augment(pa.Table.from_pylist(train + test), EVERY_STEP))
    alone = canonical(noisegram.augment(pa.Table.from_pylist(train), EVERY_STEP))
    assert [row for row in together if row["split"] == "train"] == alone
