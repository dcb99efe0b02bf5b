"""The scheduled job. Also runs as `spark-submit jobs/refresh.py INPUT... -o TABLE`."""

from typing import Annotated

from typer import Context, Option

from noisegram.conf.commands import run_commands
from noisegram.conf.flags import InputFlags, Inputs, JobFlags, MaxRejected, RecipeFlags
from noisegram.conf.limits import FAULTY_SHARE


def refresh(
    context: Context,
    inputs: Inputs,
    output: Annotated[str, Option("-o", "--output", metavar="TABLE", help="The table's folder.")],
    input_flags: InputFlags,
    recipe_flags: RecipeFlags,
    job_flags: JobFlags,
    refit: Annotated[bool, Option("--refit", help="Fit again, and rebuild every row.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
    summary: Annotated[
        str | None, Option(metavar="FILE", help="Also write the JSON summary there.")
    ] = None,
    max_rejected: MaxRejected = FAULTY_SHARE,
) -> None:
    """Keep an augmented Delta table in step with a folder. Later runs keep the table's settings."""
    from noisegram.jobs.refresh_summary import print_refresh
    from noisegram.jobs.refreshing import run_refresh
    from noisegram.jobs.survey import Request

    sources = {name: context.get_parameter_source(name) for name in context.params}
    named = {name for name, source in sources.items() if source and source.name != "DEFAULT"}
    flags = (input_flags, recipe_flags, job_flags)
    request = Request(inputs, output, flags, named, refit, dry_run, max_rejected, summary)
    print_refresh(run_refresh(request), as_json)


if __name__ == "__main__":
    run_commands(refresh)
