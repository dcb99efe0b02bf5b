"""Fits the model: one pass counts the terms of every class, and one samples the pools."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import Accumulator
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from noisegram.conf.files import SCHEME
from noisegram.conf.limits import MAX_CLASSES, check_class_count
from noisegram.corpus.vectors import read_vectors
from noisegram.jobs.frames import fields
from noisegram.jobs.hadoop import HadoopStorage
from noisegram.udfs.cleaning import Cleaner, cleaner_for
from noisegram.udfs.keywords import (
    COUNTS,
    DOCUMENTS,
    EVERYWHERE,
    ROW_COUNT,
    ClassTerms,
    count_terms,
    list_documents,
    shortlist,
)
from noisegram.udfs.model import FittedModel
from noisegram.udfs.pools import POOL, merge_pools, sample_pools
from noisegram.udfs.screening import Rows, screen
from noisegram.udfs.tally import Tally

# LDA sees each class's most frequent terms. The bound keeps its topic matrix small.
LDA_VOCABULARY = 50_000
SPARK_POOL = POOL.set(POOL.get_field_index("text"), pa.field("text", pa.string()))


def fit_model(
    frame: DataFrame,
    roles: dict[str, str],
    model: FittedModel,
    report: Callable[[str], None] = lambda stage: None,
) -> FittedModel:
    if model.recipe.needs_counts:
        model = fit_keywords(frame, roles, model, report)
    if model.recipe.needs_donors or model.recipe.needs_words:
        report("Sampling rows and words")

        def read(path: str, wanted: None, most: int) -> dict[str, Any]:
            remote = HadoopStorage(frame.sparkSession) if SCHEME.match(path) else None
            return read_vectors(path, wanted, most, remote)

        model = model.with_pools(_pools(frame, roles, model), read)
    return model


def fit_keywords(
    frame: DataFrame,
    roles: dict[str, str],
    model: FittedModel,
    report: Callable[[str], None],
    counts: Accumulator[Tally] | None = None,
) -> FittedModel:
    """`counts` gets the numbers of rows that were read and rejected."""
    settings = model.recipe.keywords
    report("Counting each class's terms")
    totals = (
        _map_training(frame, roles, model, count_terms, COUNTS, counts)
        # Each batch is added up already. With many classes, adding before the shuffle only spills.
        .repartition("label", "term")
        .groupBy("label", "term")
        .agg(F.sum("count").alias("count"))
    )
    if settings.ranking == "contrast":
        return model.with_classes(_by_contrast(totals, settings.top))
    # One topic's best terms are the most frequent, so a longer list would change nothing.
    classes = _shortlist(totals, LDA_VOCABULARY if settings.topics > 1 else settings.top)
    if settings.ranking == "frequency":
        return model.with_classes(classes)

    from noisegram.jobs.lda import weigh_by_lda  # MLlib is slow to import.

    documents = _map_training(frame, roles, model, list_documents, DOCUMENTS).persist()
    try:
        weights = {}
        for number, (label, terms) in enumerate(sorted(classes.items()), start=1):
            report(f"LDA, class {number} of {len(classes)}")
            own = documents.where(F.col("label") == label)
            weights[label] = weigh_by_lda(own, terms, settings, model.seed)
        return model.with_classes(classes, weights)
    finally:
        documents.unpersist()


def _map_training(
    frame: DataFrame,
    roles: dict[str, str],
    model: FittedModel,
    function: Callable[[Rows, Cleaner], pa.Table],
    schema: pa.Schema,
    counts: Accumulator[Tally] | None = None,
) -> DataFrame:
    recipe, threshold = model.recipe, model.columns.threshold

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        cleaner = cleaner_for(recipe.clean, recipe.language)
        for batch in batches:
            rows = screen(batch, threshold, recipe.holdout)
            if counts is not None:
                counts.add(Tally(Counter(read=len(rows)), rows.rejects()))
            yield from function(rows.training().for_cleaner(), cleaner).to_batches()

    return _fields(frame, roles).mapInArrow(run, from_arrow_schema(schema))


def _fields(frame: DataFrame, roles: dict[str, str]) -> DataFrame:
    return frame.select(*(column.alias(role) for role, column in fields(frame, roles).items()))


def _pools(frame: DataFrame, roles: dict[str, str], model: FittedModel) -> pa.Table:
    recipe, threshold = model.recipe, model.columns.threshold

    def sample(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = (screen(batch, threshold, recipe.holdout) for batch in batches)
        yield from sample_pools(rows, recipe).cast(SPARK_POOL).to_batches()

    def merge(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield from merge_pools(map(pa.table, batches)).cast(SPARK_POOL).to_batches()

    schema = from_arrow_schema(SPARK_POOL)
    samples = _fields(frame, roles).mapInArrow(sample, schema)
    return samples.repartition(1).mapInArrow(merge, schema).toArrow()


def _by_contrast(totals: DataFrame, most: int) -> dict[str, ClassTerms]:
    totals = totals.persist()
    try:
        sums = totals.where(F.col("term") != ROW_COUNT).groupBy("label").sum("count")
        tokens = {row[0]: row[1] for row in sums.limit(MAX_CLASSES + 1).collect()}
        check_class_count(len(tokens))
        everywhere = F.sum("count").over(Window.partitionBy("term"))
        return _shortlist(totals.withColumn(EVERYWHERE, everywhere), most, tokens)
    finally:
        totals.unpersist()


def _shortlist(
    totals: DataFrame, most: int, tokens: dict[str, int] | None = None
) -> dict[str, ClassTerms]:
    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for found in shortlist(batches, most, tokens).items():
            yield pa.record_batch({"found": [pickle.dumps(found)]})

    lists = totals.repartition("label").mapInArrow(run, "found binary")
    classes = dict(pickle.loads(found) for (found,) in lists.limit(MAX_CLASSES + 1).collect())
    check_class_count(len(classes))
    return classes
