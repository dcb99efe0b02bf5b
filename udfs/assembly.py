"""Builds the output table in process, as jobs/frames.py does on Spark."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from noisegram.conf.columns import COPY, LABEL, SOURCE, SPLIT, VARIANT
from noisegram.conf.recipe import ORIGINAL
from noisegram.udfs.augmenter import Augmenter, Made
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.jit import Ints

ADDED = {SOURCE: pa.int64(), VARIANT: pa.string(), COPY: pa.int32(), SPLIT: pa.string()}


@dataclass(frozen=True)
class Assembled:
    """The output rows: each original, followed by its copies."""

    origins: Ints  # the input row that each came from
    text: pa.ChunkedArray
    added: pa.Table
    rejects: Counter[str]


def assemble(augmenter: Augmenter, fields: pa.Table) -> Assembled:
    copies = augmenter.recipe.copies
    names = pa.array([ORIGINAL, *(variant.name for variant, _ in copies)])
    numbers = np.array([0, *(number for _, number in copies)], np.int32)
    makes_label = "rating" in fields.column_names
    schema = pa.schema(({LABEL: pa.string()} if makes_label else {}) | ADDED)
    origins, texts, added = [np.zeros(0, np.int64)], [], [schema.empty_table()]
    rejects, start = Counter[str](), 0
    for made in augmenter(fields):
        rows, versions = _present(made)
        stacked = pa.concat_arrays([made.original, *made.copies])
        texts.append(stacked.take(versions * len(made.rows) + rows))
        columns = [
            *([made.rows.only_labels.take(rows)] if makes_label else []),
            made.rows.sources.take(rows),
            names.take(versions),
            numbers[versions],
            made.rows.split.take(rows),
        ]
        added.append(pa.table(columns, schema=schema))
        origins.append(start + rows)
        rejects.update(made.rows.rejects())
        start += len(made.rows)
    return Assembled(
        np.concatenate(origins), pa.chunked_array(texts, TEXT), pa.concat_tables(added), rejects
    )


def _present(made: Made) -> tuple[Ints, ...]:
    masks = [made.keeps_original, *(texts.is_valid() for texts in made.copies)]
    return np.nonzero(np.column_stack(masks))
