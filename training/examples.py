"""Labelled rows as a stream of batches, and the rows that are set aside from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.columns import COPY, SOURCE
from noisegram.corpus import shuffling
from noisegram.corpus.output import Output, RowGroup
from noisegram.udfs.buffers import TEXT, as_array
from noisegram.udfs.hashing import U64, mix
from noisegram.udfs.screening import label_lists

BATCH_ROWS = 16_384
BATCH_BYTES = 8 << 20


class Batch(NamedTuple):
    text: pa.Array
    labels: pa.Array  # a list of strings for each row


def generator(*numbers: int) -> np.random.Generator:
    return np.random.default_rng([number % (1 << 64) for number in numbers])


@dataclass(frozen=True)
class _HeldGroup(RowGroup):
    table: pa.Table

    def read(self, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        yield self.table[self.rows.start : self.rows.stop : self.rows.step]


@dataclass(frozen=True)
class Examples:
    groups: Sequence[RowGroup]
    text: str
    label: str | None
    # The rows whose source hashes into this part of 0 to 1, so that copies stay with their row.
    span: tuple[float, float] = (0.0, 1.0)
    originals_only: bool = False

    @classmethod
    def of(cls, output: Output, split: str) -> Self:
        return cls(output.row_groups(split), output.text, output.label)

    @classmethod
    def in_memory(cls, texts: pa.Array, labels: pa.Array) -> Self:
        table = pa.table({"text": texts, "label": labels})
        row_bytes = table.nbytes // max(len(table), 1) + 1
        return cls([_HeldGroup("", 0, range(len(table)), row_bytes, table)], "text", "label")

    def set_aside(self, share: float) -> tuple[Self, Self]:
        """The rows that stay, and the originals of that share of the sources."""
        low, high = self.span
        cut = high - share * (high - low)
        return replace(self, span=(low, cut)), replace(self, span=(cut, high), originals_only=True)

    def originals(self) -> Self:
        return replace(self, originals_only=True)

    @property
    def batch_rows(self) -> int:
        widest = max((group.row_bytes for group in self.groups), default=1)
        return min(BATCH_BYTES // widest + 1, BATCH_ROWS)

    def batches(self) -> Iterator[Batch]:
        """In the stored order."""
        columns = self._columns(self.text)
        tables = (table for group in self.groups for table in group.read(columns))
        return self._batches(map(self._select, tables), self.batch_rows)

    def shuffled(
        self, seed: int, epoch: int, rows: int, shard: tuple[int, int] = (0, 1)
    ) -> Iterator[Batch]:
        """Every batch but the last has that many rows."""
        # All workers draw the same order of groups, or their shares would overlap.
        order = generator(seed, epoch).permutation(len(self.groups))
        groups = shuffling.shard([self.groups[index] for index in order], *shard)
        random = generator(seed, epoch, 1 + shard[0])
        tables = shuffling.interleave(groups, self._columns(self.text), random)
        return self._batches(shuffling.shuffle_buffers(map(self._select, tables), random), rows)

    def count_classes(self) -> "ClassCounts":
        """Reads no text."""
        counts = ClassCounts(Counter())
        for group in self.groups:
            for table in group.read(self._columns()):
                counts.add(self._labels(self._select(table)))
        return counts

    def _columns(self, *more: str) -> list[str]:
        return [*more, *([self.label] if self.label else []), SOURCE, COPY]

    def _select(self, table: pa.Table) -> pa.Table:
        if self.originals_only:
            table = table.filter(pc.equal(table[COPY], 0))
        if self.span != (0.0, 1.0):
            place = (mix(table[SOURCE].to_numpy().view(U64)) >> U64(11)) / 2**53
            table = table.filter((self.span[0] <= place) & (place < self.span[1]))
        return table

    def _labels(self, table: pa.Table) -> pa.Array:
        return label_lists(as_array(table[self.label]) if self.label else pa.nulls(len(table)))

    def _batches(self, tables: Iterator[pa.Table], rows: int) -> Iterator[Batch]:
        for table in shuffling.in_runs_of(tables, rows):
            yield Batch(as_array(table[self.text].cast(TEXT)), self._labels(table))


@dataclass
class ClassCounts:
    by_class: Counter[str]
    rows: int = 0

    def add(self, labels: pa.Array) -> None:
        self.rows += len(labels)
        self.by_class.update(count_values(labels.flatten()))

    @property
    def classes(self) -> list[str]:
        return sorted(self.by_class)

    @property
    def is_multi_label(self) -> bool:
        return self.by_class.total() > self.rows

    @property
    def majority(self) -> str:
        return max(self.classes, key=self.by_class.__getitem__)


def count_values(values: pa.Array) -> dict[Any, int]:
    names, counts = values.value_counts().flatten()
    return dict(zip(names.to_pylist(), counts.to_pylist(), strict=True))
