import pyarrow as pa
import pytest

from noisegram import InputError
from noisegram.conf.limits import MAX_TEXT_BYTES
from noisegram.udfs.hashing import hash_texts
from noisegram.udfs.screening import screen


def screened(holdout=0.0, threshold=3, **fields):
    return screen(pa.table(fields), threshold, holdout)


def test_reasons():
    rows = screened(
        text=["fine", "", " \n\u00a0", None, "x", "x", "x"],
        label=["a", "a", "a", None, " ", "a", "a"],
        id=[1, 2, 3, 4, 5, None, 7],
        split=["train"] * 6 + [""],
    )
    assert rows.reason.to_pylist() == [None, *["empty_text"] * 3, "no_label", "no_id", "no_split"]
    assert rows.split.to_pylist() == ["train", *[None] * 6]


def test_ratings():
    ratings = ["4", "4.0", "4,5", " 3 ", "5E+00", "５", "2,9", "1", "n/a", "", None, "nan"]
    rows = screened(text=["x"] * len(ratings), rating=ratings)
    assert rows.labels.to_pylist() == [["positive"]] * 6 + [["negative"]] * 2 + [[]] * 4
    assert screened(threshold=4.5, text=["x"], rating=[4.0]).labels.to_pylist() == [["negative"]]


def test_lists_of_labels_lose_blanks_and_repeats():
    rows = screened(text=["x"] * 4, label=[["b", "a", "b"], [None, ""], None, ["a"]])
    assert rows.labels.to_pylist() == [["b", "a"], [], [], ["a"]]


def test_the_held_out_share_is_the_fraction():
    rows = screened(0.2, text=[f"text {n}" for n in range(50_000)])
    assert 1 - len(rows.training()) / 50_000 == pytest.approx(0.2, abs=0.005)


def test_the_hash_is_sparks_xxhash64(spark):
    texts = [("héllo wörld " * 9)[:size] for size in range(100)]
    frame = spark.createDataFrame([(text,) for text in texts], "text string")
    expected = [row[0] for row in frame.selectExpr("xxhash64(text)").collect()]
    assert hash_texts(pa.array(texts, pa.large_string())).view("int64").tolist() == expected


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 32 MB"):
        screened(text=["x" * (MAX_TEXT_BYTES + 1)])
