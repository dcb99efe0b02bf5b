"""Writes the augmented rows, the rejects and the files that describe them."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from pyspark import Accumulator
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from noisegram.conf.columns import REJECT_REASON, SOURCE, SPLIT, TRAIN, UNPARSED
from noisegram.conf.errors import InputError, RunError
from noisegram.corpus import manifest
from noisegram.corpus.listing import InputFile
from noisegram.corpus.storage import Storage
from noisegram.jobs.frames import REJECTED_SPLIT, augment_frame, named, quoted, rejected_frame
from noisegram.jobs.hadoop import literal, spark_path
from noisegram.jobs.plan import Plan
from noisegram.udfs.adapter import TallyParam
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.model import ALGORITHM_VERSION, FittedModel
from noisegram.udfs.rejects import ORDINARY, check_faulty_share, describe_row, no_usable_rows
from noisegram.udfs.tally import Tally


def new_counts(plan: Plan) -> Accumulator[Tally]:
    return plan.frame.sparkSession.sparkContext.accumulator(Tally(), TallyParam())


def counted_rows(plan: Plan, model: FittedModel) -> tuple[DataFrame, Accumulator[Tally]]:
    """The augmented and the rejected rows, and their counts once they are written."""
    counts = new_counts(plan)
    return augment_frame(plan.frame, plan.roles, Augmenter(model), counts), counts


def write_rows(plan: Plan, model: FittedModel, storage: Storage, folder: str) -> Tally:
    rows, counts = counted_rows(plan, model)
    writer = rows.write.mode("append").partitionBy(SPLIT).option("compression", "zstd")
    writer.parquet(spark_path(storage, folder))
    return counts.value


def check_has_training_rows(tally: Tally) -> None:
    if not tally.totals["used"]:
        raise no_usable_rows(tally.rejects)
    if TRAIN not in tally.splits:
        raise InputError(
            f"No row is in the train split, only in: {', '.join(tally.splits)}. Lower --holdout, "
            "or check that the input's `split` column says `train` for the rows to augment."
        )


def check_counts(plan: Plan, tally: Tally, max_rejected: float) -> None:
    def example() -> str:
        rejected = rejected_frame(plan.frame, plan.roles, plan.model)
        faulty = rejected.where(~F.col(REJECT_REASON).isin(*ORDINARY))
        (row,) = faulty.select(*map(named, {*plan.roles.values()}), UNPARSED).take(1)
        return describe_row(row.asDict(recursive=True), plan.roles)

    tally.check()
    check_faulty_share(tally.rejects, tally.totals["read"], max_rejected, example)


def _read_back(spark: SparkSession, storage: Storage, folders: list[str], schema: str) -> DataFrame:
    paths = [literal(spark_path(storage, folder)) for folder in folders]
    return spark.read.schema(schema).option("recursiveFileLookup", True).parquet(*paths)


def move_rejects(spark: SparkSession, text: str, storage: Storage, folder: str) -> None:
    """From their Parquet partition to JSON Lines."""
    written, target = f"{folder}/{SPLIT}={REJECTED_SPLIT}", f"{folder}/{manifest.REJECTED}"
    if not storage.stat(written):
        storage.make_folder(target)
        return
    records = _read_back(spark, storage, [written], f"{quoted(text)} string")
    records.select(named(text)).write.option("compression", "none").text(
        spark_path(storage, target)
    )
    storage.delete(written)
    for number, part in enumerate(storage.children(target)):
        if part.name.startswith("part-") and part.size:
            storage.move(part.path, f"{target}/rejected-{number:05}.jsonl")
        else:
            storage.delete(part.path)


def count_repeated_keys(spark: SparkSession, tally: Tally, storage: Storage, folder: str) -> int:
    """Reads one column back, which also shows that every counted row was written."""
    splits = [e.path for e in storage.children(folder) if e.name.startswith(f"{SPLIT}=")]
    keys = _read_back(spark, storage, splits, f"{SOURCE} bigint").groupBy(SOURCE).count()
    distinct, written = keys.agg(F.count("*"), F.sum("count")).collect()[0]
    if written != tally.written.total():
        raise RunError(f"{tally.written.total():,} rows were made, but {written:,} were written.")
    return int(tally.totals["used"] - distinct)


def _nested(counts: Mapping[tuple[str, str], int]) -> dict[str, dict[str, int]]:
    nested: dict[str, dict[str, int]] = {}
    for (split, variant), count in sorted(counts.items()):
        nested.setdefault(split, {})[variant] = count
    return nested


def versions(spark: SparkSession) -> dict[str, Any]:
    return {
        "algorithms": ALGORITHM_VERSION,
        **{name: version(name) for name in ("PyStemmer", "simplemma")},
        "spark": spark.version,
        "python": platform.python_version(),
    }


def describe(
    plan: Plan,
    files: Sequence[InputFile],
    model: FittedModel,
    tally: Tally,
    selection: dict[str, Any],
    storage: Storage,
    folder: str,
) -> None:
    """Writes the keywords, the model and, last, the manifest."""
    storage.write(f"{folder}/{manifest.KEYWORDS}", model.keywords_json())
    storage.write(f"{folder}/{manifest.MODEL}", model.to_json())
    content = {
        "recipe": model.recipe.model_dump(),
        "seed": model.seed,
        "columns": plan.roles,
        **selection,
        "versions": versions(plan.frame.sparkSession),
        "inputs": [{"path": file.path, "bytes": file.size} for file in files],
        "rows": {
            "read": tally.totals["read"],
            "used": tally.totals["used"],
            "rejected": tally.rejects.total(),
            "written": tally.written.total(),
            "repeated_keys": tally.totals["repeated_keys"],
            "unchanged_copies": tally.totals["unchanged"],
            "repeated_copies": tally.totals["repeats"],
        },
        "text_bytes": {"read": tally.totals["bytes_in"], "written": tally.totals["bytes_out"]},
        "rejects": dict(sorted(tally.rejects.items())),
        "splits": _nested(tally.written),
        "classes": {label: _nested(counts) for label, counts in sorted(tally.classes.items())},
    }
    manifest.write_manifest(storage, folder, manifest.OUTPUT, content)
