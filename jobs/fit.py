"""Fits the model: one pass over the training rows counts the terms of every class."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from noisegram.conf.limits import MAX_CLASSES, check_class_count
from noisegram.jobs.frames import fields
from noisegram.udfs.cleaning import Cleaner, cleaner_for
from noisegram.udfs.keywords import (
    COUNTS,
    DOCUMENTS,
    ClassTerms,
    count_terms,
    list_documents,
    shortlist,
)
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import Rows, screen

# LDA sees each class's most frequent terms. The bound keeps its topic matrix small.
LDA_VOCABULARY = 50_000
SHORTLISTS = pa.schema(
    {
        "label": pa.string(),
        **dict.fromkeys(["rows", "vocabulary", "tokens"], pa.int64()),
        "terms": pa.list_(pa.string()),
        "counts": pa.list_(pa.int64()),
    }
)


def fit_model(
    frame: DataFrame,
    roles: dict[str, str],
    model: FittedModel,
    report: Callable[[str], None] = lambda stage: None,
) -> FittedModel:
    settings = model.recipe.keywords
    report("Counting each class's terms")
    totals = (
        _map_training(frame, roles, model, count_terms, COUNTS)
        .groupBy("label", "term")
        .agg(F.sum("count").alias("count"))
    )
    # One topic's best terms are the most frequent, so a longer list would change nothing.
    classes = _shortlist(totals, LDA_VOCABULARY if settings.topics > 1 else settings.top)
    if settings.ranking == "frequency":
        return model.with_classes(classes)

    from noisegram.jobs.lda import rank_by_lda  # MLlib is slow to import.

    documents = _map_training(frame, roles, model, list_documents, DOCUMENTS).persist()
    try:
        rankings = {}
        for number, (label, terms) in enumerate(sorted(classes.items()), start=1):
            report(f"LDA, class {number} of {len(classes)}")
            own = documents.where(F.col("label") == label)
            rankings[label] = rank_by_lda(own, terms, settings, model.seed)
        return model.with_classes(classes, rankings)
    finally:
        documents.unpersist()


def _map_training(
    frame: DataFrame,
    roles: dict[str, str],
    model: FittedModel,
    function: Callable[[Rows, Cleaner], pa.Table],
    schema: pa.Schema,
) -> DataFrame:
    recipe, threshold = model.recipe, model.columns.threshold

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        cleaner = cleaner_for(recipe.clean, recipe.language)
        for batch in batches:
            rows = screen(batch, threshold, recipe.holdout).training().for_cleaner()
            yield from function(rows, cleaner).to_batches()

    given = [column.alias(role) for role, column in fields(frame, roles).items()]
    return frame.select(*given).mapInArrow(run, from_arrow_schema(schema))


def _shortlist(totals: DataFrame, most: int) -> dict[str, ClassTerms]:
    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for label, found in shortlist(batches, most).items():
            terms, counts = [term for term, _ in found.frequent], [n for _, n in found.frequent]
            row = asdict(found) | {"label": label, "terms": terms, "counts": counts}
            yield pa.RecordBatch.from_pylist([row], SHORTLISTS)

    lists = totals.repartition("label").mapInArrow(run, from_arrow_schema(SHORTLISTS))
    rows = lists.limit(MAX_CLASSES + 1).collect()
    check_class_count(len(rows))
    return {
        label: ClassTerms(size, vocabulary, tokens, list(zip(terms, counts, strict=True)))
        for label, size, vocabulary, tokens, terms, counts in rows
    }
