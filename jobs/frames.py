"""The DataFrame stages around the augmenting UDF."""

from pyspark import Accumulator
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, DoubleType, FloatType

from noisegram.conf.columns import (
    COPY,
    LABEL,
    REJECT_REASON,
    SOURCE,
    SPLIT,
    TRAIN,
    UNPARSED,
    VARIANT,
)
from noisegram.conf.recipe import ORIGINAL, Recipe
from noisegram.udfs.adapter import augment_udf, screen_udf
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import CLEANED, DUPLICATE, MALFORMED, REASON
from noisegram.udfs.tally import Tally

# Rejected rows are written in the same pass, under this split, with their JSON record for a text.
REJECTED_SPLIT = "__NOISEGRAM_REJECTED"
IS_DUPLICATE = "__noisegram_is_duplicate"
PRECLEANED = "__noisegram_cleaned"
MADE = "__noisegram_made"


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def named(name: str) -> Column:
    """The column of exactly this name, dots and all."""
    return F.col(quoted(name))


def own_columns(frame: DataFrame) -> list[str]:
    return [name for name in frame.columns if name not in (UNPARSED, IS_DUPLICATE, PRECLEANED)]


def fields(frame: DataFrame, roles: dict[str, str]) -> dict[str, Column]:
    """What the engine is given of each row."""
    given, damaged = {}, F.lit(False)
    for role, name in roles.items():
        given[role], is_damaged = _for_python(named(name), frame.schema[name].dataType)
        damaged |= is_damaged
    if UNPARSED in frame.columns:
        damaged |= F.col(UNPARSED).isNotNull()
    reason = F.when(damaged, MALFORMED)
    if IS_DUPLICATE in frame.columns:
        reason = reason.when(F.col(IS_DUPLICATE), DUPLICATE)
    if PRECLEANED in frame.columns:
        given[CLEANED] = F.col(PRECLEANED)
    return given | {REASON: reason}


def _for_python(column: Column, kind: DataType) -> tuple[Column, Column]:
    """The column as pandas can carry it, and whether its bytes aren't UTF-8, which it can't.

    Integers go as text, since one null would turn them into floats. Floats stay, so that Arrow
    spells them, as it does in process.
    """
    item = kind.elementType if isinstance(kind, ArrayType) else kind
    if isinstance(item, FloatType | DoubleType):
        return column, F.lit(False)
    text = column.cast("array<string>" if isinstance(kind, ArrayType) else "string")
    is_valid = F.is_valid_utf8(F.concat_ws(" ", text) if isinstance(kind, ArrayType) else text)
    return F.when(is_valid, text), ~is_valid


def with_cleaning(frame: DataFrame, roles: dict[str, str], recipe: Recipe) -> DataFrame:
    """Adds the text as Spark NLP cleans it. The built-in cleaner runs inside the UDFs."""
    if not recipe.clean.needs_spark:
        return frame
    from noisegram.jobs.spark_nlp import NlpCleaner  # It loads MLlib, which is slow.

    cleaner = NlpCleaner(frame.sparkSession, recipe.clean, recipe.language)
    return cleaner.add_to(frame, roles["text"])


def mark_duplicates(frame: DataFrame, roles: dict[str, str], model: FittedModel) -> DataFrame:
    """Of rows with one key, a held-out one is kept first; the content settles the rest."""
    given = fields(frame, roles)
    screened = F.col(MADE)
    # Beside the key, so that two keys that collide by chance are still two rows.
    identity = given["id" if "id" in given else "text"]
    content = F.to_json(F.struct(*map(named, sorted(own_columns(frame)))))
    # Rejected rows stay out of the way, and spread out, by their content.
    rows = Window.partitionBy(
        screened["source"], identity, F.when(screened[REASON].isNotNull(), content)
    ).orderBy(screened[SPLIT] == TRAIN, content)
    is_duplicate = screened[REASON].isNull() & (F.row_number().over(rows) > 1)
    udf = screen_udf(given, model.columns.threshold, model.recipe.holdout)
    return frame.withColumn(MADE, udf).withColumn(IS_DUPLICATE, is_duplicate).drop(MADE)


def augment_frame(
    frame: DataFrame,
    roles: dict[str, str],
    augmenter: Augmenter,
    counts: Accumulator[Tally] | None = None,
) -> DataFrame:
    """Each usable row and its copies. With `counts`, the rejected rows too."""
    recipe, made, text = augmenter.recipe, F.col(MADE), named(roles["text"])
    broadcast = frame.sparkSession.sparkContext.broadcast(augmenter)
    udf = augment_udf(fields(frame, roles), broadcast, recipe, counts)

    original = F.when(made["keeps_original"], made["original"] if recipe.clean.write else text)
    if counts is not None:
        original = original.when(made[REASON].isNotNull(), _reject_record(frame))
    texts = [original, *(made[f"copy_{index}"] for index in range(len(recipe.copies)))]
    versions = [(ORIGINAL, 0), *((variant.name, number) for variant, number in recipe.copies)]
    cells = [
        cell
        for index, version in enumerate(versions)
        for cell in (F.col(f"{MADE}_{index}"), *map(F.lit, version))
    ]
    kept = [name for name in own_columns(frame) if name != roles.get(SPLIT)]
    added = {LABEL: made["label"]} if "rating" in roles else {}
    added[SOURCE] = made["source"]
    return (
        frame.withColumn(MADE, udf)
        # Taken apart first, or Spark would carry all the copies along with each one.
        .select(
            *map(named, kept),
            *(column.alias(name) for name, column in added.items()),
            F.coalesce(made[SPLIT], F.lit(REJECTED_SPLIT)).alias(SPLIT),
            *(column.alias(f"{MADE}_{index}") for index, column in enumerate(texts)),
        )
        .select("*", F.stack(F.lit(len(versions)), *cells).alias(MADE, VARIANT, COPY))
        .where(made.isNotNull())
        .select(
            *(made.alias(name) if name == roles["text"] else named(name) for name in kept),
            *added,
            VARIANT,
            COPY,
            SPLIT,
        )
    )


def rejected_frame(frame: DataFrame, roles: dict[str, str], model: FittedModel) -> DataFrame:
    udf = screen_udf(fields(frame, roles), model.columns.threshold, model.recipe.holdout)
    reason = F.col(MADE)[REASON]
    return (
        frame.withColumn(MADE, udf)
        .where(reason.isNotNull())
        .withColumn(MADE, reason)
        .withColumnRenamed(MADE, REJECT_REASON)
    )


def _reject_record(frame: DataFrame) -> Column:
    row = F.when(F.col(UNPARSED).isNull(), F.struct(*map(named, own_columns(frame))))
    record = F.struct(
        F.col(MADE)[REASON].alias(REASON), row.alias("row"), F.col(UNPARSED).alias("unparsed")
    )
    return F.to_json(record)
