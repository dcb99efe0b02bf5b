"""What a job does before its first pass: checks the settings and opens the input.

Local input is checked before Spark starts, so that a mistake costs a second and not ten.
"""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from noisegram.conf.files import SCHEME
from noisegram.conf.flags import JobFlags
from noisegram.conf.limits import MIB
from noisegram.conf.reading import Reading
from noisegram.conf.recipe import Recipe
from noisegram.conf.spark import BRIEF_BYTES
from noisegram.corpus.dataset import Corpus, inspect_all, with_columns
from noisegram.corpus.listing import InputFile, Listing, list_inputs
from noisegram.corpus.source import Source
from noisegram.corpus.storage import LocalStorage
from noisegram.jobs.executors import check_executors
from noisegram.jobs.frames import mark_duplicates, with_cleaning
from noisegram.jobs.read import infer_columns, read_corpus, with_table_columns
from noisegram.jobs.scan import COMPRESSION_RATIO, expanded_size, is_local
from noisegram.jobs.session import Launcher
from noisegram.udfs.augmenter import warm_up
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import first_fault, no_usable_rows
from noisegram.udfs.screening import check_types, fields_of, screen

# Up to this size, reading local JSON through on the driver is quicker than a Spark job.
DRIVER_BYTES = 64 * MIB


@dataclass(frozen=True)
class Plan:
    model: FittedModel
    roles: dict[str, str]
    frame: DataFrame


def find_inputs(inputs: Sequence[str], reading: Reading, launcher: Launcher) -> Listing:
    listing = list_inputs([launcher.locate(path) for path in inputs], reading.takes_any_ending)
    if any(file.table_version is not None for file in listing.files):
        launcher.require_delta()
    return listing


def is_brief(file_sizes: Iterable[int], recipe: Recipe) -> bool:
    """Whether the JVM will have little to do, even if the files are compressed."""
    if recipe.clean.needs_spark or recipe.keywords.ranking == "lda":
        return False
    return sum(file_sizes) * COMPRESSION_RATIO * recipe.growth <= BRIEF_BYTES


def paths_read(listing: Listing, recipe: str, launcher: Launcher) -> list[str]:
    """Resolved, for the output to stay clear of."""
    paths = [*listing.folders, *(file.storage.resolve(file.path) for file in listing.files)]
    if SCHEME.match(recipe):
        storage, path = launcher.locate(recipe)
        return [*paths, storage.resolve(path)]
    return paths + [os.path.realpath(recipe)] * os.path.isfile(recipe)


def check_vectors(recipe: Recipe, launcher: Launcher) -> None:
    for name in recipe.vector_files:
        storage, path = launcher.locate(name) if SCHEME.match(name) else (LocalStorage(), name)
        storage.open(path).close()


def inspect_inputs(
    files: Sequence[InputFile], reading: Reading, launcher: Launcher, may_be_empty: bool = False
) -> list[Source]:
    """With the columns of each."""
    check_executors(launcher, [(file.storage, file.path, file.path) for file in files])
    sources = [
        with_table_columns(launcher.spark, source) if source.format == "delta" else source
        for source in inspect_all(files, reading, may_be_empty)
    ]
    unknown = [source.file for source in sources if source.columns is None]
    if all(map(is_local, unknown)) and sum(map(expanded_size, unknown)) <= DRIVER_BYTES:
        return [with_columns(source) for source in sources]
    spark = launcher.spark
    launcher.progress.stage("Finding the columns")
    return infer_columns(spark, sources)


def open_whole(
    files: Sequence[InputFile], reading: Reading, needs_labels: bool, launcher: Launcher
) -> Corpus:
    corpus = Corpus(inspect_inputs(files, reading, launcher), reading, needs_labels)
    check_types(corpus.roles, corpus.schema)
    if all(is_local(file) and file.table_version is None for file in files):
        _check_first_rows(corpus, reading)
    return corpus


def make_plan(corpus: Corpus, model: FittedModel, flags: JobFlags, launcher: Launcher) -> Plan:
    with ThreadPoolExecutor(1) as background:
        # While the JVM starts, so that the workers on this machine find the kernels compiled.
        compiling = [background.submit(warm_up, model)] if launcher.is_local else []
        frame = read_corpus(launcher.spark, corpus, flags.where)
        if wait(compiling, timeout=0.5).not_done:
            launcher.progress.stage("Compiling, on first use only")
    if flags.dedupe:
        frame = mark_duplicates(frame, corpus.roles, model)
    if model.recipe.clean.needs_spark:
        # Spark NLP is slow, and fitting and augmenting both read what it gives.
        frame = with_cleaning(frame, corpus.roles, model.recipe).persist(StorageLevel.DISK_ONLY)
    return Plan(model, corpus.roles, frame)


def _check_first_rows(corpus: Corpus, reading: Reading) -> None:
    """Reads until a usable row turns up, which also finds the faults of a small file."""
    rejects: Counter[str] = Counter()
    size, example = 0, ""
    for table in corpus.tables():
        rows = screen(fields_of(table, corpus.roles), reading.columns.threshold, 0)
        size += table.nbytes
        if rows.reason.null_count or size > DRIVER_BYTES:
            return
        rejects.update(rows.rejects())
        example = example or first_fault(table, rows, corpus.roles)
    raise no_usable_rows(rejects, example)
