"""Brings files to the parsers of `corpus` on the executors, by the best route for each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_WHOLE_FILE_BYTES, MIB
from noisegram.corpus.listing import InputFile
from noisegram.corpus.source import LINE_FORMATS, Source
from noisegram.corpus.storage import LocalStorage
from noisegram.corpus.text import decoding, is_utf8
from noisegram.jobs.hadoop import literal, spark_path

TASK_BYTES = 32 * MIB
# One file may give a task many times its share, so past this its rows are dealt out again.
SPREAD_FROM_BYTES = 256 * MIB
COMPRESSION_RATIO = 4

# Given a file and some of its lines, or None for all of it.
Visitor = Callable[[Source, list[str] | None], Iterable[pa.Table]]


def is_local(file: InputFile) -> bool:
    return isinstance(file.storage, LocalStorage)


def expanded_size(file: InputFile) -> int:
    return file.size * (COMPRESSION_RATIO if file.compression else 1)


def spark_lists(file: InputFile) -> bool:
    """Spark silently skips some names, and Hadoop takes a colon for the end of a scheme."""
    if not file.name.startswith(("_", ".")) and not (is_local(file) and ":" in file.path):
        return True
    if not is_local(file):
        raise InputError(f"Spark skips {file.path}, because of its first character. Rename it.")
    return False


def _splits_into_lines(source: Source) -> bool:
    file = source.file
    return (
        source.format in LINE_FORMATS
        and is_utf8(source.encoding)
        and (not file.compression or file.name.endswith((".gz", ".bz2")))
        # A task opens a small or gzipped local file faster than the JVM could send it.
        and not (is_local(file) and (file.size < TASK_BYTES or file.compression == "gzip"))
        and spark_lists(file)
    )


def scan(
    spark: SparkSession, sources: Sequence[Source], visit: Visitor, schema: StructType | str
) -> DataFrame:
    routes: dict[Any, list[Source]] = {}
    for source in sources:
        whole = _opened_by_tasks if is_local(source.file) else _fetched_by_spark
        routes.setdefault(_split_by_spark if _splits_into_lines(source) else whole, []).append(
            source
        )
    frames: list[DataFrame] = [
        route(spark, routed, visit, schema) for route, routed in routes.items()
    ]
    return reduce(DataFrame.union, frames)


def spread(frame: DataFrame, sources: Sequence[Source]) -> DataFrame:
    unsplit = [s.file for s in sources if s.file.compression == "gzip" or not _splits_into_lines(s)]
    if max(map(expanded_size, unsplit), default=0) < SPREAD_FROM_BYTES:
        return frame
    return frame.repartition(sum(expanded_size(s.file) for s in sources) // (2 * TASK_BYTES) + 1)


def _batches(tables: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    return (batch for table in tables for batch in table.to_batches() if len(batch))


def _opened_by_tasks(
    spark: SparkSession, sources: list[Source], visit: Visitor, schema: StructType | str
) -> DataFrame:
    groups: list[list[Source]] = []
    filled = TASK_BYTES
    for source in sources:
        if filled >= TASK_BYTES:
            groups.append([])
            filled = 0
        groups[-1].append(source)
        filled += expanded_size(source.file)

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in [number for batch in batches for number in batch["id"].to_pylist()]:
            for source in groups[number]:
                yield from _batches(visit(source, None))

    return spark.range(len(groups), numPartitions=len(groups)).mapInArrow(read, schema)


def _load(spark: SparkSession, kind: str, sources: list[Source]) -> DataFrame:
    paths = [literal(spark_path(source.file.storage, source.file.path)) for source in sources]
    return spark.read.format(kind).option("recursiveFileLookup", True).load(paths)


def _without_scheme(path: str) -> str:
    return re.sub(r"^[\w+.-]+:/+", "/", path)


def _fetched_by_spark(
    spark: SparkSession, sources: list[Source], visit: Visitor, schema: StructType | str
) -> DataFrame:
    for source in sources:
        if spark_lists(source.file) and source.file.size > MAX_WHOLE_FILE_BYTES:
            raise InputError(
                f"{source.file.path} is read in one piece, and is over the limit of "
                f"{MAX_WHOLE_FILE_BYTES // MIB} MB for that. Split it, or save it as Parquet."
            )
    by_path = {_without_scheme(source.file.path): source for source in sources}

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for path, content in zip(batch["path"].to_pylist(), batch["content"], strict=True):
                source = replace(by_path[_without_scheme(path)], content=content.as_py())
                yield from _batches(visit(source, None))

    return _load(spark, "binaryFile", sources).select("path", "content").mapInArrow(read, schema)


def _split_by_spark(
    spark: SparkSession, sources: list[Source], visit: Visitor, schema: StructType | str
) -> DataFrame:
    by_path = {_without_scheme(source.file.path): source for source in sources}

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            paths = batch["path"].dictionary_encode()
            for number, path in enumerate(paths.dictionary.to_pylist()):
                source = by_path[_without_scheme(unquote(path))] if path else sources[0]
                lines = batch["line"].take(np.flatnonzero(paths.indices.to_numpy() == number))
                with decoding(source.file.path, source.encoding):
                    decoded = [line.decode() for line in lines.to_pylist()]
                yield from _batches(visit(source, decoded))

    # As bytes, so that bad ones are reported and not replaced.
    line = F.col("value").cast("binary").alias("line")
    path = F.col("_metadata.file_path") if len(sources) > 1 else F.lit("")
    return _load(spark, "text", sources).select(line, path.alias("path")).mapInArrow(read, schema)
