"""A finished output of `augment`, opened without a JVM."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from noisegram.conf.columns import LABEL, SPLIT, TRAIN
from noisegram.conf.errors import InputError, suggest
from noisegram.conf.limits import MIB

READ_ROWS = 4096


@dataclass(frozen=True)
class RowGroup:
    """Some or all rows of one Parquet row group."""

    path: str
    number: int
    rows: range
    row_bytes: int

    def read(self, columns: Sequence[str] | None) -> Iterator[pa.Table]:
        size, start = min(MIB // self.row_bytes + 1, READ_ROWS), 0
        try:
            # With a buffer, Arrow reads page by page instead of whole columns.
            with pq.ParquetFile(self.path, buffer_size=1 << 16, pre_buffer=False) as file:
                for batch in file.iter_batches(size, [self.number], columns, use_threads=False):
                    first = self.rows.start - start
                    first = first if first > 0 else first % self.rows.step
                    yield pa.table(batch[first : self.rows.stop - start : self.rows.step])
                    if (start := start + len(batch)) >= self.rows.stop:
                        return
        except (pa.ArrowInvalid, OSError) as error:
            raise _damaged(self.path, error) from None


def _damaged(path: str, error: Exception) -> InputError:
    reason = "missing" if isinstance(error, FileNotFoundError) else f"damaged ({error})"
    return InputError(f"{path} is {reason}. Copy the output again, or make it again.")


def _row_groups(path: str) -> list[RowGroup]:
    try:
        footer = pq.read_metadata(path)
    except (pa.ArrowInvalid, OSError) as error:
        raise _damaged(path, error) from None
    groups = map(footer.row_group, range(footer.num_row_groups))
    return [
        RowGroup(path, number, range(group.num_rows), group.total_byte_size // group.num_rows + 1)
        for number, group in enumerate(groups)
        if group.num_rows
    ]


def row_groups_of(paths: Sequence[str]) -> list[RowGroup]:
    with ThreadPoolExecutor(8) as pool:
        return [group for found in pool.map(_row_groups, paths) for group in found]


class Output:
    def __init__(self, path: str, manifest: dict[str, Any]) -> None:
        self.path, self.manifest, roles = path, manifest, manifest["columns"]
        self.text: str = roles["text"]
        self.label: str | None = LABEL if "rating" in roles else roles.get("label")
        self.splits: list[str] = sorted(manifest["splits"], key=lambda name: name != TRAIN)

    def row_groups(self, split: str) -> list[RowGroup]:
        if split not in self.splits:
            raise InputError(f"{self.path} has no split {split!r}. {suggest(split, self.splits)}")
        return self._groups(split)

    def _groups(self, split: str) -> list[RowGroup]:
        groups = row_groups_of(
            [
                f"{self.path}/{name}"
                for name in self.manifest["files"]
                if unquote(name.partition("/")[0]) == f"{SPLIT}={split}"
            ]
        )
        found = sum(len(group.rows) for group in groups)
        if found != (listed := sum(self.manifest["splits"][split].values())):
            raise InputError(
                f"Split {split!r} of {self.path} has {found:,} rows, but its manifest lists "
                f"{listed:,}. Its files were changed: run augment again."
            )
        return groups
