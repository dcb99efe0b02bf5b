"""Runs commands, with the exit statuses that all of them share."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable

import typer

from noisegram.conf.errors import InputError, RunError
from noisegram.conf.flags import with_flags

ABOUT = "Turns a text corpus into a larger, tougher training set."


def run_commands(*commands: Callable[..., None]) -> None:
    """A single command takes its arguments directly, as under spark-submit."""
    app = typer.Typer(
        help=ABOUT if len(commands) > 1 else None,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in commands:
        app.command()(with_flags(command))
    if isinstance(sys.stdout, io.TextIOWrapper):  # A scheduler's locale may be plain ASCII.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Searching the imported libraries for garbage, while loading and at exit, takes half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A scheduler's stop then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (InputError, RunError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it can't steer a terminal."""
    return "".join(
        repr(character)[1:-1] if character < " " or "\x7f" <= character <= "\x9f" else character
        for character in text
    )
