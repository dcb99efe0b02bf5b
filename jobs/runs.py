"""The jobs, from checked flags to their results."""

from collections.abc import Sequence

from noisegram.conf.flags import InputFlags, JobFlags, RecipeFlags
from noisegram.corpus.publish import Destination
from noisegram.jobs import write
from noisegram.jobs.fit import fit_keywords, fit_model
from noisegram.jobs.jars import jars_for
from noisegram.jobs.plan import make_plan
from noisegram.jobs.progress import SparkProgress
from noisegram.jobs.session import Launcher
from noisegram.jobs.summary import print_summary
from noisegram.udfs.model import FittedModel


def _launcher(flags: tuple[InputFlags, RecipeFlags, JobFlags], progress: SparkProgress) -> Launcher:
    _, recipe_flags, job_flags = flags
    return Launcher(job_flags.spark_settings(), progress, jars_for(recipe_flags.load().clean))


def run_augment(
    inputs: Sequence[str],
    output: str,
    flags: tuple[InputFlags, RecipeFlags, JobFlags],
    overwrite: bool,
    max_rejected: float,
) -> None:
    input_flags, _, job_flags = flags
    with SparkProgress() as progress, _launcher(flags, progress) as launcher:
        destination = Destination(*launcher.locate(output), overwrite)
        plan = make_plan(inputs, flags, launcher, progress, destination)
        spark, storage, model = launcher.spark, destination.storage, plan.model
        with destination.staging() as folder, launcher.cancelling():
            model = fit_model(plan.frame, plan.roles, model, progress.stage)
            progress.stage("Augmenting")
            tally = write.write_rows(plan, model, storage, folder)
            write.check_counts(tally, max_rejected)
            progress.stage("Checking the output")
            write.move_rejects(spark, plan.roles["text"], storage, folder)
            tally.totals["repeated_keys"] = write.count_repeated_keys(spark, tally, storage, folder)
            selection = {
                "threshold": input_flags.threshold if input_flags.rating else None,
                "where": job_flags.where,
                "dedupe": job_flags.dedupe,
            }
            write.describe(plan, model, tally, selection, storage, folder)
    print_summary(tally, model, output, plan.listing.skipped)


def run_keywords(
    inputs: Sequence[str], flags: tuple[InputFlags, RecipeFlags, JobFlags]
) -> FittedModel:
    with SparkProgress() as progress, _launcher(flags, progress) as launcher:
        plan = make_plan(inputs, flags, launcher, progress, None)
        model = fit_keywords(plan.frame, plan.roles, plan.model, progress.stage)
    model.check_has_classes()
    return model
