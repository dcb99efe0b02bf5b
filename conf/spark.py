"""Spark settings. A submitter's own, and --conf, win over DEFAULTS and the local ones."""

import os
from pathlib import Path

from noisegram.conf.limits import MIB

GIB = 1024 * MIB
LOOPBACK = "127.0.0.1"
# A task's Python workers, and its share of the heap.
MEMORY_PER_TASK = 3 * GIB // 2
# Up to this much output, the JVM's optimising compiler costs more than it gains.
BRIEF_BYTES, QUICK_COMPILER = 512 * MIB, "-XX:TieredStopAtLevel=1"

DEFAULTS = {
    "spark.app.name": "noisegram",
    "spark.log.level": "WARN",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "50000",
    "spark.sql.execution.arrow.maxBytesPerBatch": str(16 * MIB),
    # With a writer open for each split, a task need not sort its whole output first.
    "spark.sql.maxConcurrentOutputFileWriters": "32",
    # The writer otherwise buffers 100 rows, however long, before it looks at their size.
    "spark.hadoop.parquet.page.size.row.check.min": "2",
    # Small row groups let the loader draw from many places in the corpus at once.
    "spark.hadoop.parquet.block.size": str(16 * MIB),
    # So that a partition's term counts are added up in memory, even on a small heap.
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": str(8 * MIB),
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}

# The readers' results depend on these.
REQUIRED = {
    # Inference would read the folders `label=01` and `label=1` as one class.
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
    # pandas writes nanosecond timestamps, which Spark otherwise refuses.
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
}

# For a session that has Delta's jar.
DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
DELTA = {
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    # Its own 50 tasks take seconds on a few cores, and each reads a few rows of the log.
    "spark.databricks.delta.snapshotPartitions": "2",
}

LOCAL = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def machine_memory() -> int:
    """In a container, its limit."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limits = [
        Path("/sys/fs/cgroup", name) for name in ("memory.max", "memory/memory.limit_in_bytes")
    ]
    written = [path.read_text().strip() for path in limits if path.exists()]
    return min([physical, *(int(limit) for limit in written if limit.isdigit())])


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def sized_for(memory: int) -> dict[str, str]:
    """Local mode's threads and heap. Half of the memory is left to the Python workers."""
    threads = max(min(core_count(), memory // MEMORY_PER_TASK), 1)
    heap = max(min(memory // 2, (2 + threads) * GIB), GIB)
    return {
        "spark.master": f"local[{threads}]",
        "spark.driver.memory": f"{heap // MIB}m",
        # With a few large tasks, one core would work on while the others wait.
        "spark.sql.files.maxPartitionBytes": str(32 * MIB),
        # Spark merges them again, up to the advisory size.
        "spark.sql.shuffle.partitions": "512",
    }
