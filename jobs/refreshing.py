"""`refresh`: finds what changed in the input, and commits that to the table."""

from contextlib import nullcontext
from dataclasses import replace

from pyspark import Accumulator
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from noisegram.conf.columns import FILE, SPLIT, TRAIN
from noisegram.conf.errors import InputError
from noisegram.conf.recipe import ORIGINAL, Recipe
from noisegram.corpus.ledger import KEY_DIGITS, Input, Ledger, new_run, number_of, stored_types
from noisegram.corpus.manifest import TABLE, manifest_of
from noisegram.corpus.storage import read_bytes
from noisegram.corpus.table_folder import TableFolder
from noisegram.jobs import write
from noisegram.jobs.commit import DeltaTable, needs_mapping
from noisegram.jobs.drift import keyword_drift
from noisegram.jobs.executors import check_executors
from noisegram.jobs.fit import fit_model
from noisegram.jobs.frames import REJECTED_SPLIT, named
from noisegram.jobs.hadoop import spark_path
from noisegram.jobs.jars import delta_jar
from noisegram.jobs.plan import Plan, make_plan
from noisegram.jobs.progress import SparkProgress
from noisegram.jobs.refresh_summary import NOTHING, REFIT, UPDATE, Summary
from noisegram.jobs.runs import launcher_for
from noisegram.jobs.survey import Request, Survey
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import label_notes
from noisegram.udfs.tally import Tally


def run_refresh(request: Request) -> Summary:
    if request.flags[2].dedupe:
        raise InputError(
            "`refresh` can't --dedupe: a file's rows would depend on files that it doesn't read. "
            "Drop it, and keep one row of each aug_source, aug_variant and aug_copy when you read."
        )
    paths = [*request.inputs, request.output, request.summary_file or ""]
    with SparkProgress() as progress, launcher_for(paths, request.flags, progress) as launcher:
        launcher.add_jars([delta_jar()])
        folder = TableFolder(*launcher.locate(request.output))
        folder.check_usable()
        with nullcontext() if request.dry_run else folder.locked():
            survey = Survey(request, folder, launcher)
            if place := survey.summary_place:  # Now, so that a bad path is no fault after a commit.
                place[0].make_folder(place[1].rpartition("/")[0] + "/")
            summary = survey.summary if request.dry_run else _refresh(survey)
        if place:
            place[0].write(place[1], summary.to_json())
    return summary


def _refresh(survey: Survey) -> Summary:
    folder, earlier, summary = survey.folder, survey.ledger, survey.summary
    if earlier and survey.version is not None:
        folder.settle(earlier, survey.version)
    if survey.action == NOTHING:
        return summary
    run = _Run(survey, new_run(number_of(earlier.run) + 1 if earlier else 1), summary)
    try:
        with survey.launcher.cancelling():
            rows = run.stage()
    except BaseException:
        folder.discard(run.name)
        raise
    # From here on the commit may land whatever we see of it, so only the next run discards.
    try:
        with survey.launcher.cancelling():
            run.commit(rows)
    except Exception:
        if (ledger := folder.latest()[0]) and ledger.run not in (run.name, earlier and earlier.run):
            raise folder.another_run() from None
        raise
    ledger, summary.version = folder.latest()
    if not ledger or summary.version is None or ledger.run != run.name:
        raise folder.another_run()
    folder.settle(ledger, summary.version)
    summary.committed = True
    return summary


class _Run:
    def __init__(self, survey: Survey, name: str, summary: Summary) -> None:
        self.survey, self.name, self.summary = survey, name, summary
        self.folder, self.launcher, self.earlier = survey.folder, survey.launcher, survey.ledger
        # The ledger whose model this run keeps.
        self.kept = None if survey.action == REFIT else survey.ledger
        self.stale = survey.changes.stale if survey.action == UPDATE else None
        self.counts: Accumulator[Tally] | None = None

    def stage(self) -> DataFrame:
        """Makes every check, writes the run's own files, and gives the rows to commit."""
        survey, launcher, model = self.survey, self.launcher, self._model()
        flags = replace(survey.request.flags[2], where=survey.reading.where)
        plan = make_plan(survey.corpus, model, flags, launcher) if survey.corpus else None
        launcher.require_delta()
        check_executors(launcher, [(self.folder.storage, self.folder.runs, self.folder.shown)])
        table = DeltaTable(launcher.spark, self.folder)
        with table.loading_log() if self.earlier else nullcontext():
            tally = self._screen(plan) if plan else Tally()
        self._check(tally, table, plan)
        classes = sorted(name for name, own in tally.classes.items() if (TRAIN, ORIGINAL) in own)
        self.summary.notes = label_notes(
            {*tally.classes, *(self.kept.classes if self.kept else ())}
        )
        if self.kept:
            self.summary.unseen_classes = sorted(tally.classes.keys() - set(self.kept.classes))
        if not plan:
            rows = table.rows().limit(0)
        else:
            if self.kept:
                launcher.progress.stage("Measuring the keywords' drift")
                self.summary.keyword_drift = keyword_drift(plan, len(classes))
            else:
                model = fit_model(plan.frame, plan.roles, model, launcher.progress.stage)
            rows, self.counts = write.counted_rows(plan, model)
            rows = rows.where(F.col(SPLIT) != REJECTED_SPLIT)
        ledger = self._ledger(classes, needs_mapping(rows.schema))
        if not self.kept:
            self.folder.stage_model(ledger, model.to_json(), model.keywords_json())
        self.folder.stage(ledger)
        if self.earlier and ledger.maps_columns and not self.earlier.maps_columns:
            table.map_columns()
        return rows

    def commit(self, rows: DataFrame) -> None:
        self.launcher.progress.stage("Augmenting and committing")
        DeltaTable(self.launcher.spark, self.folder).commit(rows, self.name, self.stale)
        if self.counts:
            self.summary.rows["written"] = self.counts.value.written.total()

    def _model(self) -> FittedModel:
        if self.kept:
            path = self.folder.model_path(self.kept)
            return FittedModel.from_json(read_bytes(self.folder.storage, path), path)
        frozen, columns = self.survey.frozen, self.survey.reading.columns
        return FittedModel(recipe=frozen.recipe, columns=columns, seed=frozen.flags["seed"])

    def _screen(self, plan: Plan) -> Tally:
        """A pass that makes no copies, since a commit can't wait for a look at its own counts."""
        self.launcher.progress.stage("Checking the rows")
        bare = Recipe(variants=(), holdout=plan.model.recipe.holdout)
        rows, counts = write.counted_rows(
            plan, FittedModel(recipe=bare, columns=plan.model.columns)
        )
        key = F.substring(F.sha2(F.col(FILE), 256), 1, KEY_DIGITS)
        records = rows.where(F.col(SPLIT) == REJECTED_SPLIT).select(
            named(plan.roles["text"]).alias("record"), key.alias("file")
        )
        target = spark_path(self.folder.storage, self.folder.staged_rejects(self.name))
        records.write.partitionBy("file").option("compression", "none").text(target)
        tally = counts.value
        self.summary.rejects = dict(sorted(tally.rejects.items()))
        self.summary.rows |= {key: tally.totals[key] for key in ("read", "used")}
        self.summary.rows["rejected"] = tally.rejects.total()
        return tally

    def _check(self, tally: Tally, table: DeltaTable, plan: Plan | None) -> None:
        if self.stale is None:
            write.check_has_training_rows(tally)
        if plan:
            write.check_counts(plan, tally, self.survey.request.max_rejected)
        if self.stale and TRAIN not in tally.splits and not table.has_training_rows_but(self.stale):
            raise InputError(
                f"No training row would be left in {self.folder.shown}, so it stays as it is. "
                "Check the input's files."
            )

    def _ledger(self, classes: list[str], needs_mapping: bool) -> Ledger:
        survey, frozen, corpus = self.survey, self.survey.frozen, self.survey.corpus
        kept = {} if self.stale is None else {own.path: own for own in survey.changes.unchanged}
        inputs = [
            kept.get(file.path)
            or Input(path=file.path, bytes=file.size, stamp=file.stamp, run=number_of(self.name))
            for file in survey.listing.files
        ]
        content = (self.earlier.model_dump(exclude={"inputs"}) if self.earlier else {}) | {
            "versions": write.versions(self.launcher.spark),
            "run": self.name,
            "recipe": frozen.recipe.model_dump(mode="json"),
            "recipe_source": frozen.recipe_source,
            "flags": frozen.flags,
            "maps_columns": needs_mapping or bool(self.earlier and self.earlier.maps_columns),
            "inputs": inputs,
        }
        if not self.kept:
            content |= {"model": self.name, "classes": classes}
        if corpus:
            content |= {"columns": corpus.roles, "types": stored_types(corpus.types)}
        return Ledger(**manifest_of(TABLE, content))
