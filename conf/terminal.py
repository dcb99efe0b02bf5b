"""Prints for a person on a terminal, and as plain lines anywhere else."""

from rich.console import Console
from rich.table import Table


def open_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # A log keeps each line whole.
    return console


def print_table(console: Console, table: Table) -> None:
    if console.is_terminal:
        console.print(table)
        return
    for line in console.render_lines(table, pad=False):
        console.print("".join(segment.text for segment in line).rstrip())
