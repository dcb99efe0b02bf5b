"""Labelled rows in memory, and stratified samples of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.columns import SPLIT, TRAIN, VALIDATION
from noisegram.conf.errors import InputError
from noisegram.conf.limits import FAULTY_SHARE, MAX_EVALUATED_BYTES, MIB, check_class_count
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import open_corpus
from noisegram.corpus.storage import local_path
from noisegram.training.examples import ClassCounts
from noisegram.udfs.buffers import TEXT, as_array
from noisegram.udfs.hashing import hash_texts, streams
from noisegram.udfs.rejects import (
    check_faulty_share,
    first_fault,
    label_notes,
    left_out_notes,
    no_usable_rows,
)
from noisegram.udfs.screening import check_types, fields_of, screen
from noisegram.udfs.tokens import spaced_tokens

CLEAN = "clean"
VALIDATION_NAMES = [VALIDATION, "valid", "val", "dev"]
VALIDATION_SHARE, MOST_VALIDATION_ROWS = 0.15, 2_000
FEWEST_ROWS = 10


def read_labelled(
    paths: Sequence[str], reading: Reading, notes: list[str], max_rejected: float = FAULTY_SHARE
) -> pa.Table:
    """The usable rows: `text`, `label` as a list, `split`, and any `id` and `language`."""
    corpus = open_corpus(list(map(local_path, paths)), reading)
    check_types(corpus.roles, corpus.schema)
    if not {"label", "rating"} & set(corpus.roles):
        raise InputError(f"{paths[0]} has no label column. Name one with --label or --rating.")
    tables, rejects, size, example = [], Counter[str](), 0, ""
    for table in corpus.tables():
        given = fields_of(table, corpus.roles)
        rows = screen(given, reading.columns.threshold, 0)
        own = {"text": rows.text, "label": rows.labels, SPLIT: rows.split}
        own |= {role: given[role] for role in ("id", "language") if role in corpus.roles}
        tables.append(pa.table(own).filter(rows.reason.is_null()))
        rejects.update(rows.rejects())
        example = example or first_fault(table, rows, corpus.roles)
        if (size := size + rows.text.nbytes) > MAX_EVALUATED_BYTES:
            raise InputError(
                f"Evaluating holds its rows in memory, up to {MAX_EVALUATED_BYTES // MIB:,} MB of "
                "text. Give it some of the files."
            )
    if not (used := sum(map(len, tables))):
        raise no_usable_rows(rejects, example)
    check_faulty_share(rejects, used + rejects.total(), max_rejected, lambda: example)
    usable = pa.concat_tables(tables).combine_chunks()
    notes += left_out_notes(rejects, paths[0]) + label_notes(count_classes(usable).by_class)
    return usable


def texts_of(rows: pa.Table) -> pa.Array:
    return as_array(rows["text"]).cast(TEXT)


def labels_of(rows: pa.Table) -> pa.Array:
    return as_array(rows["label"])


def training_only(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.equal(rows[SPLIT], TRAIN))


def count_classes(rows: pa.Table) -> ClassCounts:
    (counts := ClassCounts(Counter())).add(labels_of(rows))
    check_class_count(len(counts.by_class))
    return counts


def stratified(rows: pa.Table, purpose: str) -> pa.Table:
    """Shuffled so that any run of rows has each class in proportion. Every class starts it."""
    names = pc.list_element(labels_of(rows), 0).dictionary_encode()
    classes, ranks = names.indices.to_numpy(), streams(hash_texts(texts_of(rows)), purpose)
    order, sizes = np.lexsort((ranks, classes)), np.bincount(classes)
    classes = classes[order]
    places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[classes]
    shifts = streams(hash_texts(names.dictionary), purpose) / 2**64
    positions = np.where(places, places + shifts[classes], 0) / sizes[classes]
    return rows.take(order[np.lexsort((ranks[order], positions))])


def unseen(rows: pa.Table, training: pa.Table) -> pa.Table:
    """The rows whose tokens no training row has, so that case and spacing hide no repeat."""
    own, seen = (hash_texts(spaced_tokens(texts_of(table))) for table in (rows, training))
    return rows.filter(~np.isin(own, seen))


@dataclass
class Data:
    """`pool` gives each seed its training rows and, unless the input has some, validation rows."""

    pool: pa.Table
    validation: pa.Table | None
    rows: int | None
    tests: dict[str, pa.Table] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls, given: pa.Table, test: pa.Table | None, rows: int | None, seed: int, share: float
    ) -> "Data":
        """Without test rows, in a file or a `split` column, that share of the rows becomes them."""
        pool = training_only(given)
        is_validation = pc.is_in(given[SPLIT], pa.array(VALIDATION_NAMES))
        validation = given.filter(is_validation)
        if test is None:
            test = given.filter(pc.and_not(pc.not_equal(given[SPLIT], TRAIN), is_validation))
        if not len(test):
            pool, kept = stratified(pool, f"{seed}/test"), round(len(pool) * (1 - share))
            pool, test = pool[:kept], pool[kept:]
        if len(count_classes(pool).classes) < 2:
            raise InputError(
                "The training rows have fewer than two classes. Check --label, or --rating and "
                "--threshold, and that any `split` column says `train` for some rows."
            )
        data = cls(pool, validation if len(validation) else None, rows)
        data.add_test(CLEAN, test)
        return data

    def add_test(self, name: str, rows: pa.Table) -> None:
        kept = unseen(rows, self.pool)
        self.tests[name] = kept if self.validation is None else unseen(kept, self.validation)
        self.dropped[name] = len(rows) - len(self.tests[name])
        _check_enough(len(self.tests[name]), "test rows that aren't training rows too")
        known = pa.array(count_classes(self.pool).classes, TEXT)
        if not pc.is_in(labels_of(rows).flatten(), known).true_count:
            raise InputError(
                f"No test row has a class of the training rows, such as {known[0].as_py()!r}. "
                "Are the labels spelt alike?"
            )

    def draw(self, seed: int) -> tuple[pa.Table, pa.Table]:
        """Training and validation rows. What --rows leaves over goes to validation first."""
        pool, validation = stratified(self.pool, f"{seed}/sample"), self.validation
        size = len(pool)
        if validation is None:
            size -= min(round(VALIDATION_SHARE * size), MOST_VALIDATION_ROWS)
        size = min(self.rows or size, size)
        if validation is None:
            validation = pool[size:][-MOST_VALIDATION_ROWS:]
        validation = unseen(validation, pool[:size])
        _check_enough(len(validation), "validation rows that aren't training rows too")
        return pool[:size], validation


def _check_enough(count: int, kind: str) -> None:
    if count < FEWEST_ROWS:
        raise InputError(
            f"A comparison needs at least {FEWEST_ROWS} {kind}, and the input gives {count}. "
            "Give it more rows."
        )
