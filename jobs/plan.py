"""What a job does before its first pass: checks the settings and opens the input.

Local input is checked before Spark starts, so that a mistake costs a second and not ten.
"""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from noisegram.conf.columns import UNPARSED
from noisegram.conf.flags import InputFlags, JobFlags, RecipeFlags
from noisegram.conf.limits import MIB
from noisegram.conf.progress import Progress
from noisegram.conf.reading import Reading
from noisegram.corpus.dataset import Corpus, inspect_all, with_columns
from noisegram.corpus.listing import Listing, list_inputs
from noisegram.corpus.publish import Destination
from noisegram.corpus.storage import LocalStorage, local_path
from noisegram.jobs.frames import mark_duplicates, with_cleaning
from noisegram.jobs.read import infer_columns, read_corpus
from noisegram.jobs.scan import expanded_size, is_local
from noisegram.jobs.session import Launcher
from noisegram.udfs.augmenter import warm_up
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import MALFORMED, REASON, check_types, no_usable_rows, screen

# Up to this size, reading local JSON through on the driver is quicker than a Spark job.
DRIVER_BYTES = 64 * MIB


@dataclass(frozen=True)
class Plan:
    model: FittedModel  # not yet fitted
    listing: Listing
    roles: dict[str, str]
    frame: DataFrame


def make_plan(
    inputs: Sequence[str],
    flags: tuple[InputFlags, RecipeFlags, JobFlags],
    launcher: Launcher,
    progress: Progress,
    destination: Destination | None,
) -> Plan:
    """Without a destination, the job is to find keywords."""
    input_flags, recipe_flags, job_flags = flags
    reading = input_flags.reading(job_flags.keep if destination else "", job_flags.where)
    model = FittedModel(recipe=recipe_flags.load(), columns=reading.columns, seed=recipe_flags.seed)
    for path in model.recipe.vector_files:
        LocalStorage().open(local_path(path)).close()
    listing = list_inputs([launcher.locate(path) for path in inputs], bool(reading.format))
    if destination:
        files = [file.storage.resolve(file.path) for file in listing.files]
        recipe = [os.path.realpath(recipe_flags.recipe)] * os.path.isfile(recipe_flags.recipe)
        destination.check([*listing.folders, *files, *recipe])

    needs_labels = model.recipe.needs_labels or not destination
    corpus = _open(listing, reading, needs_labels, launcher, progress)
    with ThreadPoolExecutor(1) as background:
        # While the JVM starts, so that the workers on this machine find the kernels compiled.
        compiling = [background.submit(warm_up, model)] if launcher.is_local else []
        frame = read_corpus(launcher.spark, corpus, reading.where)
        if wait(compiling, timeout=0.5).not_done:
            progress.stage("Compiling, on first use only")
    if job_flags.dedupe:
        frame = mark_duplicates(frame, corpus.roles, model)
    if model.recipe.clean.needs_spark:
        # Spark NLP is slow, and fitting and augmenting both read what it gives.
        frame = with_cleaning(frame, corpus.roles, model.recipe).persist(StorageLevel.DISK_ONLY)
    return Plan(model, listing, corpus.roles, frame)


def _open(
    listing: Listing, reading: Reading, needs_labels: bool, launcher: Launcher, progress: Progress
) -> Corpus:
    sources = inspect_all(listing.files, reading)
    unknown = [source.file for source in sources if source.columns is None]
    if all(map(is_local, unknown)) and sum(map(expanded_size, unknown)) <= DRIVER_BYTES:
        sources = [with_columns(source) for source in sources]
    else:
        spark = launcher.spark
        progress.stage("Finding the columns")
        sources = infer_columns(spark, sources)
    corpus = Corpus(sources, reading, needs_labels)
    check_types(corpus.roles, corpus.schema)
    if all(map(is_local, listing.files)):
        _check_first_rows(corpus, reading)
    return corpus


def _check_first_rows(corpus: Corpus, reading: Reading) -> None:
    """Reads until a usable row turns up, which also finds the faults of a small file."""
    rejects: Counter[str] = Counter()
    size = 0
    for table in corpus.tables():
        given = {role: table[name] for role, name in corpus.roles.items()}
        given[REASON] = pc.if_else(table[UNPARSED].is_valid(), MALFORMED, None)
        rows = screen(pa.table(given), reading.columns.threshold, 0)
        size += table.nbytes
        if rows.reason.null_count or size > DRIVER_BYTES:
            return
        rejects.update(rows.rejects())
    raise no_usable_rows(rejects)
