"""A corpus as a DataFrame."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type, to_arrow_schema
from pyspark.sql.types import LongType

from noisegram.conf.columns import FILE, UNPARSED
from noisegram.conf.errors import InputError
from noisegram.corpus import json_records
from noisegram.corpus.dataset import Corpus
from noisegram.corpus.kinds import merge, plain
from noisegram.corpus.listing import InputFile
from noisegram.corpus.source import Source
from noisegram.jobs.frames import named
from noisegram.jobs.hadoop import literal, spark_path
from noisegram.jobs.scan import scan, spark_lists, spread

READER_BATCH_ROWS = "spark.sql.parquet.columnarReaderBatchSize"


def infer_columns(spark: SparkSession, sources: Sequence[Source]) -> list[Source]:
    """Learns the columns of the JSON files from all of their records."""

    def visit(source: Source, lines: list[str] | None) -> Iterable[pa.Table]:
        if lines is None:
            found = source.infer_columns()
        else:
            found = json_records.infer(source.json_lines(lines).objects)
        return [pa.table({"path": [source.file.path], "columns": [pickle.dumps(found)]})]

    unknown = [source for source in sources if source.columns is None]
    columns = {source.file.path: pa.struct([]) for source in unknown}
    found = scan(spark, unknown, visit, "path string, columns binary").distinct().collect()
    for path, pickled in sorted(found):
        columns[path] = merge(columns[path], pickle.loads(pickled))
    return [replace(s, columns=columns.get(s.file.path, s.columns)) for s in sources]


def _load_table(spark: SparkSession, file: InputFile) -> DataFrame:
    """Every pass reads the version that was listed."""
    reader = spark.read.format("delta").option("versionAsOf", file.table_version)
    return reader.load(spark_path(file.storage, file.path))


def with_table_columns(spark: SparkSession, source: Source) -> Source:
    return replace(
        source, columns=pa.struct(to_arrow_schema(_load_table(spark, source.file).schema))
    )


def read_corpus(spark: SparkSession, corpus: Corpus, where: str | None) -> DataFrame:
    """The kept columns, then UNPARSED."""
    groups: dict[object, list[Source]] = {}
    parsed = []
    for source in corpus.sources:
        file = source.file
        if source.format == "delta":
            groups[file.path] = [source]
        elif source.format == "parquet" and spark_lists(file) and not _nests_nanoseconds(source):
            alike = (source.columns, tuple(file.partition), file.base if file.partition else None)
            groups.setdefault(alike, []).append(source)
        else:
            parsed.append(source)
    # Spark counts a Parquet batch in rows, and thousands of long documents would fill the heap.
    fitting = [source.batch_rows for source in corpus.sources]
    spark.conf.set(READER_BATCH_ROWS, min(int(spark.conf.get(READER_BATCH_ROWS) or 1), *fitting))
    frames = [_read_columnar(spark, corpus, sources) for sources in groups.values()]
    if parsed:
        frames.append(spread(_read_parsed(spark, corpus, parsed), parsed))
    frame = reduce(DataFrame.union, frames)
    if where:
        frame = _filter(frame, where)
    return frame.select(*map(named, corpus.kept), UNPARSED)


def _nests_nanoseconds(source: Source) -> bool:
    """Spark would read such a timestamp as a number."""
    kinds = (field.type for field in source.columns or ())
    return any(pa.types.is_nested(kind) and "timestamp[ns" in str(kind) for kind in kinds)


def _filter(frame: DataFrame, where: str) -> DataFrame:
    try:
        # A record that didn't parse can't be judged, and must still reach the rejects.
        return frame.where(F.col(UNPARSED).isNotNull() | F.expr(where))
    except AnalysisException as error:
        reason = str(error).strip().splitlines()[0].partition(" SQLSTATE")[0]
        raise InputError(f"--where {where!r} is not a condition on the input: {reason}") from None


def _read_parsed(spark: SparkSession, corpus: Corpus, sources: list[Source]) -> DataFrame:
    def visit(source: Source, lines: list[str] | None) -> Iterable[pa.Table]:
        if lines is None:
            return corpus.tables_of(source)
        return [corpus.conform(source.parse_lines(lines, corpus.types_in(source)), source)]

    return scan(spark, sources, visit, from_arrow_schema(corpus.schema, prefer_timestamp_ntz=True))


def _load_parquet(spark: SparkSession, files: list[InputFile]) -> tuple[DataFrame, Column]:
    """The rows, and the path of each one's file as `InputFile` spells it."""
    first = files[0]
    reader = spark.read.option("recursiveFileLookup", not first.partition)
    if first.partition:
        reader = reader.option("basePath", spark_path(first.storage, first.base))
    frame = reader.parquet(*(literal(spark_path(file.storage, file.path)) for file in files))
    address = frame.metadataColumn("_metadata")["file_path"]
    path = F.url_decode(F.replace(address, F.lit("+"), F.lit("%2B")))
    return frame, F.regexp_replace(path, "^file:/+", "/")


def _read_columnar(spark: SparkSession, corpus: Corpus, sources: list[Source]) -> DataFrame:
    """A table, or files that have the same columns and partition keys."""
    first = sources[0].file
    if sources[0].format == "delta":
        frame, path = _load_table(spark, first), F.lit(first.path)
    else:
        frame, path = _load_parquet(spark, [source.file for source in sources])
    own_names = corpus.own_names(sources[0])

    def conform(field: pa.Field) -> Column:
        if field.name == FILE and corpus.names_files:
            return path
        name, column = own_names.get(field.name), F.lit(None)
        if name is not None:
            column = named(name)
        if name is not None and name not in first.partition:
            own = plain(sources[0].columns[name].type, pa.null())  # type: ignore[index]
            if pa.types.is_timestamp(own) and frame.schema[name].dataType == LongType():
                return _from_nanoseconds(name, own)
            if own == field.type:
                return column
            if pa.types.is_list(field.type) and not pa.types.is_list(own):
                column = F.when(column.isNotNull(), F.array(column))
        return column.cast(from_arrow_type(field.type, prefer_timestamp_ntz=True))

    return frame.select(*(conform(field).alias(field.name) for field in corpus.schema))


def _from_nanoseconds(name: str, kind: pa.DataType) -> Column:
    micros = F.call_function("div", named(name), F.lit(1000))
    if kind.tz:
        return F.timestamp_micros(micros)
    return F.timestamp_add("MICROSECOND", micros, F.expr("TIMESTAMP_NTZ '1970-01-01 00:00:00'"))
