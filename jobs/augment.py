"""The main job. Also runs as `spark-submit jobs/augment.py INPUT... -o DIR`."""

from typing import Annotated

from typer import Option

from noisegram.conf.commands import run_commands
from noisegram.conf.flags import InputFlags, Inputs, JobFlags, MaxRejected, RecipeFlags
from noisegram.conf.limits import FAULTY_SHARE


def augment(
    inputs: Inputs,
    output: Annotated[str, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    input_flags: InputFlags,
    recipe_flags: RecipeFlags,
    job_flags: JobFlags,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier output.")] = False,
    max_rejected: MaxRejected = FAULTY_SHARE,
) -> None:
    """Write a corpus and its augmented copies as Parquet."""
    from noisegram.jobs.runs import run_augment

    run_augment(inputs, output, (input_flags, recipe_flags, job_flags), overwrite, max_rejected)


if __name__ == "__main__":
    run_commands(augment)
