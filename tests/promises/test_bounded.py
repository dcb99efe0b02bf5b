"""Promise 5: what the driver and a worker hold doesn't grow with the corpus."""

import pickle
import tracemalloc

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from noisegram.conf.columns import Columns
from noisegram.conf.loading import load_recipe
from noisegram.jobs.fit import fit_model
from noisegram.udfs.augmenter import OUTPUT_BYTES, Augmenter
from noisegram.udfs.keywords import COUNTS, shortlist
from noisegram.udfs.model import FittedModel
from noisegram.udfs.tally import Tally, tally


def model_of(recipe="default", **overrides):
    return FittedModel(recipe=load_recipe(recipe, **overrides), columns=Columns())


@settings(max_examples=10)
@given(st.integers(1, 50), st.integers(1, 3))
def test_ranking_a_vocabulary_ten_times_as_large_takes_no_more_memory(most, classes):
    def peak(batches):
        stream = (
            pa.record_batch(
                [[str(n % classes) for n in terms], [f"t{n:08}" for n in terms], [7] * len(terms)],
                schema=COUNTS,
            )
            for terms in (range(start * 2000, (start + 1) * 2000) for start in range(batches))
        )
        tracemalloc.start()
        found = shortlist(stream, most)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert sum(terms.vocabulary for terms in found.values()) == 2000 * batches
        return size

    assert peak(30) < 1.25 * peak(3)


@settings(max_examples=8)
@given(st.integers(40, 100), st.integers(2_000, 20_000))
def test_a_batch_is_augmented_in_slices_of_bounded_size(copies, words):
    table = pa.table({"text": ["some words " * (words // 2)] * (400_000 // words)})
    sizes = [
        sum(texts.nbytes for texts in made.copies)
        for made in Augmenter(model_of("noise", copies=copies))(table)
    ]
    assert len(sizes) > 1
    assert max(sizes) < 1.1 * OUTPUT_BYTES


@settings(max_examples=10)
@given(st.integers(2, 40))
def test_what_the_driver_counts_does_not_grow_with_the_rows(batches):
    model = model_of("noise")
    augmenter, total, sizes = Augmenter(model), Tally(), []
    for batch in range(batches):
        texts = [f"these are words {batch:03} {row:03}" for row in range(300)]
        for made in augmenter(pa.table({"text": texts, "label": ["a", "b"] * 150})):
            total += tally(made, model.recipe)
        sizes.append(len(pickle.dumps(total)))
    assert total.totals["read"] == 300 * batches
    assert sizes[-1] < sizes[0] + 100


def test_the_driver_gets_the_keywords_and_not_the_vocabulary(spark):
    """Spark itself fails a job whose results are larger than maxResultSize."""
    conf = spark.sparkContext._jsc.sc().conf()
    frame = spark.range(60_000).selectExpr("concat('w', sha2(string(id), 256)) text", "'a' label")
    conf.set("spark.driver.maxResultSize", "400k")
    try:
        model = fit_model(frame, {"text": "text", "label": "label"}, model_of())
    finally:
        conf.remove("spark.driver.maxResultSize")
    assert (model.class_rows, len(model.keywords["a"])) == ({"a": 60_000}, 500)
