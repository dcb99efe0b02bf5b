"""The pandas UDFs: the engine, between pandas Series and Arrow."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, Broadcast
from pyspark.sql import Column
from pyspark.sql.pandas.functions import pandas_udf

from noisegram.conf.recipe import Recipe
from noisegram.udfs.augmenter import Augmenter, Made
from noisegram.udfs.screening import Rows, screen
from noisegram.udfs.tally import Tally, tally

SCREENED = "reason string, split string, source bigint"


class TallyParam(AccumulatorParam[Tally]):
    def zero(self, value: Tally) -> Tally:
        return Tally()

    def addInPlace(self, value1: Tally, value2: Tally) -> Tally:
        value1 += value2
        return value1


def augment_udf(
    fields: dict[str, Column],
    augmenter: Broadcast[Augmenter],
    recipe: Recipe,
    counts: Accumulator[Tally] | None,
) -> Column:
    """A struct with the row's reason, split and source, and a field for each of its copies.

    Fields, since Spark converts a list of strings in Python, one row at a time.
    """
    roles, makes_label = list(fields), "rating" in fields

    def augment(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            for made in augmenter.value(_to_arrow(batch, roles)):
                if counts is not None:
                    counted = tally(made, recipe)
                    counted.check()
                    counts.add(counted)
                yield _to_pandas(_results(made, recipe, makes_label))

    texts = ["label", "original", *(f"copy_{index}" for index in range(len(recipe.copies)))]
    schema = ", ".join([SCREENED, "keeps_original boolean", *(f"{name} string" for name in texts)])
    return _call(augment, schema, fields)


def screen_udf(fields: dict[str, Column], threshold: float, holdout: float) -> Column:
    """A struct with the row's reason, split and source."""
    roles = list(fields)

    def screen_batches(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            yield _to_pandas(_screened(screen(_to_arrow(batch, roles), threshold, holdout)))

    return _call(screen_batches, SCREENED, fields)


def _call(function: Any, schema: str, fields: dict[str, Column]) -> Column:
    # Otherwise the optimiser runs the UDF again for each filter on its result.
    udf: Any = pandas_udf(function, schema)  # type: ignore[call-overload]
    column: Column = udf.asNondeterministic()(*fields.values())
    return column


def _screened(rows: Rows) -> dict[str, pa.Array]:
    return {"reason": rows.reason, "split": rows.split, "source": rows.sources}


def _results(made: Made, recipe: Recipe, makes_label: bool) -> dict[str, pa.Array]:
    # What the JVM already has is not sent back.
    nothing = pa.nulls(len(made.rows), pa.string())
    return _screened(made.rows) | {
        "keeps_original": made.keeps_original,
        "label": made.rows.only_labels if makes_label else nothing,
        "original": made.original if recipe.clean.write else nothing,
        **{f"copy_{index}": texts for index, texts in enumerate(made.copies)},
    }


def _to_arrow(batch: Sequence[pd.Series], roles: list[str]) -> pa.Table:
    return pa.table([pa.array(series, from_pandas=True) for series in batch], roles)


def _to_pandas(columns: dict[str, pa.Array]) -> pd.DataFrame:
    """Arrow-backed, so that Spark takes the buffers as they are."""
    narrow = {
        name: column.cast(pa.string()) if pa.types.is_large_string(column.type) else column
        for name, column in columns.items()
    }
    return pd.DataFrame(
        {name: pd.arrays.ArrowExtensionArray(column) for name, column in narrow.items()}, copy=False
    )
