"""A local Delta table's rows without a JVM, through the deltalake package."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.conf.extras import require
from noisegram.corpus.text import batched


@contextmanager
def _reading(path: str) -> Iterator[None]:
    from deltalake.exceptions import DeltaError

    try:
        yield
    except (DeltaError, pa.ArrowException, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"Can't read the Delta table {path}: {reason}") from None


def open_table(path: str, version: int | None) -> Any:
    require("delta")
    from deltalake import DeltaTable

    with _reading(path):
        return DeltaTable(path, version)


def schema_of(table: Any) -> pa.Schema:
    return pa.schema(table.schema().to_arrow())


def scan(table: Any, columns: list[str]) -> Iterator[pa.Table]:
    schema = pa.schema(map(schema_of(table).field, columns))
    with _reading(table.table_uri):
        # With one partition the rows come in one order.
        stream = table.scan(columns, session_config={"datafusion.execution.target_partitions": "1"})
        batches = (batch.cast(schema) for batch in pa.RecordBatchReader.from_stream(stream))
        yield from map(pa.Table.from_batches, batched(batches, lambda batch: batch.nbytes))
