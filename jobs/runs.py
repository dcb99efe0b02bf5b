"""`augment` and `keywords`, from checked flags to their results."""

import sys
from collections.abc import Sequence

from noisegram.conf.commands import printable
from noisegram.conf.flags import InputFlags, JobFlags, RecipeFlags
from noisegram.conf.reading import Reading
from noisegram.corpus.publish import Destination
from noisegram.jobs import write
from noisegram.jobs.executors import check_executors
from noisegram.jobs.fit import fit_keywords, fit_model
from noisegram.jobs.jars import delta_jar, jars_for, jars_for_paths
from noisegram.jobs.plan import (
    check_vectors,
    find_inputs,
    is_brief,
    make_plan,
    open_whole,
    paths_read,
)
from noisegram.jobs.progress import SparkProgress
from noisegram.jobs.session import Launcher
from noisegram.jobs.summary import print_summary, skipped_note
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import label_notes, left_out_notes

Flags = tuple[InputFlags, RecipeFlags, JobFlags]


def launcher_for(paths: Sequence[str], flags: Flags, progress: SparkProgress) -> Launcher:
    input_flags, recipe_flags, job_flags = flags
    jars = jars_for_paths([*paths, recipe_flags.recipe])
    jars += [delta_jar()] if input_flags.format == "delta" else []
    return Launcher(job_flags.spark_settings(), progress, jars)


def _unfitted(flags: RecipeFlags, reading: Reading, launcher: Launcher) -> FittedModel:
    recipe = flags.load(launcher.locate_recipe(flags.recipe))
    launcher.add_jars(jars_for(recipe.clean) + jars_for_paths(recipe.vector_files))
    return FittedModel(recipe=recipe, columns=reading.columns, seed=flags.seed)


def run_augment(
    inputs: Sequence[str], output: str, flags: Flags, overwrite: bool, max_rejected: float
) -> None:
    input_flags, recipe_flags, job_flags = flags
    reading = input_flags.reading(job_flags.keep, job_flags.where)
    with SparkProgress() as progress, launcher_for([*inputs, output], flags, progress) as launcher:
        model = _unfitted(recipe_flags, reading, launcher)
        listing = find_inputs(inputs, reading, launcher)
        launcher.is_brief = is_brief((file.size for file in listing.files), model.recipe)
        check_vectors(model.recipe, launcher)
        destination = Destination(*launcher.locate(output), overwrite)
        destination.check(paths_read(listing, recipe_flags.recipe, launcher))
        corpus = open_whole(listing.files, reading, model.recipe.needs_labels, launcher)
        plan = make_plan(corpus, model, job_flags, launcher)
        spark, storage = launcher.spark, destination.storage
        with destination.staging() as folder, launcher.cancelling():
            check_executors(launcher, [(storage, folder, output)])
            model = fit_model(plan.frame, plan.roles, model, progress.stage)
            progress.stage("Augmenting")
            tally = write.write_rows(plan, model, storage, folder)
            write.check_has_training_rows(tally)
            write.check_counts(plan, tally, max_rejected)
            progress.stage("Checking the output")
            write.move_rejects(spark, plan.roles["text"], storage, folder)
            tally.totals["repeated_keys"] = write.count_repeated_keys(spark, tally, storage, folder)
            selection = {
                "threshold": input_flags.threshold if input_flags.rating else None,
                "where": job_flags.where,
                "dedupe": job_flags.dedupe,
            }
            write.describe(plan, listing.files, model, tally, selection, storage, folder)
    print_summary(tally, model, output, listing.skipped)


def run_keywords(inputs: Sequence[str], flags: Flags, max_rejected: float) -> FittedModel:
    input_flags, recipe_flags, job_flags = flags
    reading = input_flags.reading("", job_flags.where)
    with SparkProgress() as progress, launcher_for(inputs, flags, progress) as launcher:
        model = _unfitted(recipe_flags, reading, launcher)
        listing = find_inputs(inputs, reading, launcher)
        launcher.is_brief = is_brief((file.size for file in listing.files), model.recipe)
        corpus = open_whole(listing.files, reading, True, launcher)
        plan = make_plan(corpus, model, job_flags, launcher)
        counts = write.new_counts(plan)
        model = fit_keywords(plan.frame, plan.roles, model, progress.stage, counts)
        write.check_counts(plan, counts.value, max_rejected)
    model.check_has_classes()
    notes = [*left_out_notes(counts.value.rejects), *label_notes(model.keywords)]
    for note in notes + [skipped_note(listing.skipped)] * bool(listing.skipped):
        print(printable(note), file=sys.stderr)
    return model
