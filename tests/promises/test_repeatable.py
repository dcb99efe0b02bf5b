"""Promise 2: the output depends on the rows, the recipe and the seed alone."""

import pyarrow as pa
import pytest
from helpers import EVERY_STEP, canonical, dirty_rows, labelled_rows
from hypothesis import given, settings
from hypothesis import strategies as st

import noisegram

pytestmark = pytest.mark.filterwarnings("ignore:Rows left out")
RECIPES = st.sampled_from(["default", "noise", "noisemix", "paper", EVERY_STEP])


@given(labelled_rows, RECIPES, st.integers(), st.data())
def test_order_and_batches_change_nothing(rows, recipe, seed, data):
    options = {"seed": seed, "holdout": 0}
    rows = [*rows, {"text": "another class", "label": "z"}]
    expected = canonical(noisegram.augment(pa.Table.from_pylist(rows), recipe, **options))

    shuffled = pa.Table.from_pylist(data.draw(st.permutations(rows)))
    model = noisegram.fit(shuffled, recipe, **options)
    size = data.draw(st.integers(1, len(rows)))
    parts = [model.augment(shuffled.slice(start, size)) for start in range(0, len(rows), size)]
    assert canonical(pa.concat_tables(parts)) == expected


@pytest.mark.parametrize("recipe", ["default", EVERY_STEP], ids=["default", "every step"])
@settings(max_examples=5)
@given(labelled_rows, dirty_rows, st.integers(1, 4), st.integers(1, 9), st.integers())
def test_spark_gives_the_rows_of_the_process(
    spark, recipe, rows, dirty, partitions, batch_rows, seed
):
    rows = rows + dirty + [{"text": f"training row {n}", "label": "ab"[n % 2]} for n in range(9)]
    options = {"seed": seed, "holdout": 0.3, "recipe": recipe}
    expected = canonical(noisegram.augment(pa.Table.from_pylist(rows), **options))

    key = "spark.sql.execution.arrow.maxRecordsPerBatch"
    before = spark.conf.get(key)
    spark.conf.set(key, batch_rows)
    try:
        frame = spark.createDataFrame(rows, "text string, label string").repartition(partitions)
        assert canonical(noisegram.augment(frame, **options)) == expected
    finally:
        spark.conf.set(key, before)


@given(st.permutations(["x", "y", "z", "x"]))
def test_the_order_of_a_rows_labels_is_no_part_of_its_key(labels):
    table = pa.table({"text": ["one two three"] * 2, "labels": [labels, ["x", "y", "z"]]})
    assert len(set(noisegram.augment(table)["aug_source"].to_pylist())) == 1


def test_another_seed_gives_other_noise():
    table = pa.table({"text": ["plenty of longer words give plenty of possible edits " * 3]})
    first, second = (noisegram.augment(table, "noise", seed=n)["text"].to_pylist() for n in (0, 1))
    assert first[0] == second[0]
    assert len({*first, *second}) == 5
