import json

import pandas as pd
import pyarrow as pa
import pytest
from helpers import canonical

import noisegram

TEXTS = ["the strings sound great today", "the strings broke again today", "great sound all round"]


def test_pandas_in_gives_pandas_out_with_the_rows_of_arrow():
    frame = pd.DataFrame(
        {
            "text": pd.array(TEXTS, "string"),
            "label": pd.Categorical([1, 2, 1]),
            "any": [{1}, 2, "3"],
        },
        index=[7, 7, 9],
    )
    output = noisegram.augment(frame)
    assert output.dtypes[:3].to_dict() == frame.dtypes.to_dict()
    assert output["any"].tolist()[::4] == [{1}, 2, "3"]
    expected = noisegram.augment(pa.table({"text": TEXTS, "label": [1, 2, 1]}))
    assert output.drop(columns="any").to_dict("records") == expected.to_pylist()
    assert frame["text"].tolist() == TEXTS


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("bigint", [2**62 + 1, None, 2]),
        ("double", [1.0, 2.5, None]),
        ("boolean", [True, False, None]),
        ("array<int>", [[1, 2], None, [2, None]]),
    ],
)
def test_spark_and_arrow_agree_on_labels_of_any_type(spark, kind, labels):
    frame = spark.createDataFrame(
        list(zip(TEXTS, labels, strict=True)), f"text string, label {kind}"
    )
    table = frame.toArrow()
    model = noisegram.fit(frame)
    assert model.keywords == noisegram.fit(table).keywords
    with pytest.warns(UserWarning, match="1 no label"):
        assert canonical(model.augment(frame)) == canonical(model.augment(table))
    assert canonical(model.rejected(frame)) == canonical(model.rejected(table))


def test_a_saved_model_gives_the_same_rows(tmp_path):
    table = pa.table({"body": TEXTS, "stars": [5, 1, 4]})
    model = noisegram.fit(table, text="body", rating="stars", seed=7, copies=3)
    model.save(tmp_path / "models/model.json")
    loaded = noisegram.load(tmp_path / "models/model.json")
    assert loaded.keywords == model.keywords
    assert loaded.augment(table) == model.augment(table)


def test_a_model_of_a_later_format_or_none_is_refused(tmp_path):
    (path := tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(noisegram.InputError, match="format version 99"):
        noisegram.load(path)
    with pytest.raises(noisegram.InputError, match="not a finished noisegram output"):
        noisegram.load(tmp_path)


def test_a_class_that_the_model_never_saw_gets_noise_and_no_trigrams():
    model = noisegram.fit(pa.table({"text": TEXTS, "label": ["a"] * 3}))
    output = model.augment(pa.table({"text": TEXTS[:1], "label": ["new"]}))
    assert output["aug_variant"].to_pylist() == ["original", "noise", "noise"]


def test_an_empty_table_gives_an_empty_one():
    output = noisegram.augment(pa.table({"text": pa.array([], pa.string())}), "noise")
    assert (len(output), output.column_names[-1]) == (0, "split")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TEXTS, "not list"),
        (pa.table({"txt": TEXTS}), "Did you mean 'txt'"),
        (pa.table({"text": TEXTS}), "no label column"),
        (pa.table({"text": [1], "label": [1]}), "'text' holds int64"),
        (pa.table({"text": [""], "label": [1]}), "No usable training rows"),
        (pa.table({"text": ["x"], "label": [1], "aug_copy": [1]}), "already has a column"),
        (pd.DataFrame({"text": ["x", 5], "label": [1, 1]}), "mixes types"),
    ],
)
def test_bad_tables_are_named(table, message):
    with pytest.raises(noisegram.InputError, match=message):
        noisegram.augment(table)
