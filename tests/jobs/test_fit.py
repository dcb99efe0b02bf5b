import json

import pyarrow as pa
import pytest
from helpers import SAMPLE, read_rows

import noisegram
from noisegram.conf.limits import MAX_CLASSES


def recipe(**keywords):
    return {"keywords": keywords, "variants": [{"name": "t", "steps": ["keyword_ngrams"]}]}


def test_mllib_with_one_topic_agrees_with_the_counts(spark):
    table = pa.Table.from_pylist([*read_rows(SAMPLE), {"text": "the", "stars": "5"}])
    frame, options = spark.createDataFrame(table).repartition(2), {"rating": "stars"}
    by_lda = noisegram.fit(frame, recipe(ranking="lda", top=40, max_share=1), **options).keywords
    assert [len(ranking) for ranking in by_lda.values()] == [40, 40]
    assert by_lda == noisegram.fit(frame, recipe(top=40, max_share=1), **options).keywords
    assert by_lda == noisegram.fit(table, recipe(top=40, max_share=1), **options).keywords


def test_several_topics_find_each_theme_and_repeat(spark):
    """By frequency, the rare theme's one word would lose to all three of the common theme."""
    rows = [("guitar amp pedal", "a")] * 60 + [("drum drum", "a")] * 15 + [("the", "empty")]
    frame = spark.createDataFrame(rows, "text string, label string").coalesce(1)
    settings = recipe(ranking="lda", topics=2, iterations=10, top=1, max_share=1)
    keywords = noisegram.fit(frame, settings).keywords
    assert [[term for term, _ in ranking] for ranking in keywords.values()] == [["drum"], []]
    assert noisegram.fit(frame, settings).keywords == keywords


def test_too_many_classes_are_refused(spark):
    frame = spark.range(MAX_CLASSES + 1).selectExpr("'word' text", "id label")
    with pytest.raises(noisegram.InputError, match="more than 20,000 classes"):
        noisegram.fit(frame)


def test_the_keywords_command(spark, cli):
    status, out, _ = cli("keywords", SAMPLE, "--rating", "stars", "--show", "2")
    assert status == 0
    assert [line.split() for line in out.splitlines()[1:]] == [
        ["negative", "18", "cheap", "not"],
        ["positive", "21", "good", "great"],
    ]
    listed = json.loads(cli("keywords", SAMPLE, "--label", "product", "--json").out)
    assert list(listed) == ["backpack", "headphones", "kettle", "lamp"]
