"""Each class's keywords. Also runs as `spark-submit jobs/keywords.py INPUT...`."""

import sys
from typing import Annotated

from typer import Option

from noisegram.conf.commands import run_commands
from noisegram.conf.flags import InputFlags, Inputs, JobFlags, MaxRejected, RecipeFlags
from noisegram.conf.limits import FAULTY_SHARE


def keywords(
    inputs: Inputs,
    input_flags: InputFlags,
    recipe_flags: RecipeFlags,
    job_flags: JobFlags,
    show: Annotated[int, Option(min=1, metavar="N", help="Keywords shown for each class.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print all, with weights, as JSON.")] = False,
    max_rejected: MaxRejected = FAULTY_SHARE,
) -> None:
    """Print each class's keywords, best first."""
    from noisegram.jobs.runs import run_keywords
    from noisegram.jobs.summary import print_keywords

    model = run_keywords(inputs, (input_flags, recipe_flags, job_flags), max_rejected)
    if as_json:
        sys.stdout.buffer.write(model.keywords_json())
    else:
        print_keywords(model, show)


if __name__ == "__main__":
    run_commands(keywords)
