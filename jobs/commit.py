"""A run's one commit to its Delta table."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, MapType, StructType

from noisegram.conf.columns import FILE, SPLIT, TRAIN
from noisegram.corpus.ledger import number_of
from noisegram.corpus.table_folder import COMMIT_NOTE, TableFolder
from noisegram.jobs.frames import quoted
from noisegram.jobs.hadoop import spark_path

PROPERTIES = {
    # Statistics of any other column would keep parts of deleted texts in the log.
    "delta.dataSkippingStatsColumns": FILE,
    # With them, a deleted row would stay in a file of the current version.
    "delta.enableDeletionVectors": "false",
}
COLUMN_MAPPING = "delta.columnMapping.mode"
SETTINGS = {
    # The new rows need not be of the files whose rows they replace.
    "spark.databricks.delta.replaceWhere.constraintCheck.enabled": "false",
    # Paths often share their first 32 characters, which is all that Delta would keep.
    "spark.databricks.io.skipping.stringPrefixLength": "1024",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.sources.partitionOverwriteMode": "static",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.variable.substitute": "false",
}


def needs_mapping(kind: DataType) -> bool:
    """Delta takes these characters in a name only with column mapping, which some readers lack."""
    if isinstance(kind, StructType):
        return any(re.search(r"[ ,;{}()\n\t=]", f.name) or needs_mapping(f.dataType) for f in kind)
    if isinstance(kind, MapType):
        return needs_mapping(kind.keyType) or needs_mapping(kind.valueType)
    return isinstance(kind, ArrayType) and needs_mapping(kind.elementType)


def _of_files(paths: Sequence[str]) -> str:
    """Delta takes this condition as SQL only."""
    escaped = (re.sub(r"[\\'\0-\x1f]", lambda c: f"\\u{ord(c[0]):04x}", path) for path in paths)
    return f"{FILE} IN ('" + "', '".join(escaped) + "')"


class DeltaTable:
    def __init__(self, spark: SparkSession, folder: TableFolder) -> None:
        self._spark, self._path = spark, spark_path(folder.storage, folder.path)

    @contextmanager
    def _settings(self) -> Iterator[None]:
        conf = self._spark.conf
        before = {key: conf.get(key, None) for key in SETTINGS}
        try:
            for key, value in SETTINGS.items():
                conf.set(key, value)
            yield
        finally:
            for key, old in before.items():
                conf.unset(key) if old is None else conf.set(key, old)

    def rows(self) -> DataFrame:
        return self._spark.read.format("delta").load(self._path)

    @contextmanager
    def loading_log(self) -> Iterator[None]:
        """Delta takes seconds over it, which the block hides. A fault shows at the commit."""
        with ThreadPoolExecutor(1) as background:
            background.submit(lambda: self.rows().inputFiles())
            yield

    def has_training_rows_but(self, stale: Sequence[str]) -> bool:
        with self._settings():
            rows = self.rows().where((F.col(SPLIT) == TRAIN) & ~F.expr(_of_files(stale)))
            return not rows.isEmpty()

    def map_columns(self) -> None:
        """A commit of its own, which changes no row."""
        with self._settings():
            change = f"SET TBLPROPERTIES ('{COLUMN_MAPPING}' = 'name')"
            self._spark.sql(f"ALTER TABLE delta.{quoted(self._path)} {change}")

    def commit(self, rows: DataFrame, run: str, stale: Sequence[str] | None) -> None:
        """Puts `rows` in place of the stale files' rows, or with None of all rows.

        Delta fails or skips a write whose number has been taken, so of two runs one commits.
        """
        options = PROPERTIES | {
            "txnAppId": "noisegram",
            "txnVersion": str(number_of(run)),
            "userMetadata": COMMIT_NOTE + run,
            "overwriteSchema" if stale is None else "mergeSchema": "true",
            # A shuffle before the write would count the rows of a retried task twice.
            "optimizeWrite": "false",
        }
        if needs_mapping(rows.schema):
            options[COLUMN_MAPPING] = "name"
        if stale:
            options["replaceWhere"] = _of_files(stale)
        writer = rows.write.format("delta").mode("append" if stale == [] else "overwrite")
        with self._settings():
            writer.partitionBy(SPLIT).options(**options).save(self._path)
