"""Prints for a person on a terminal, and as plain lines anywhere else."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from noisegram.conf.commands import printable


def open_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # A log keeps each line whole.
    return console


def print_line(line: str, style: str | None = None) -> None:
    open_console().print(printable(line), style=style)


def plain_table(console: Console, *headers: str) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD if console.is_terminal else None, pad_edge=False, show_edge=False
    )
    for header in headers:
        table.add_column(Text(printable(header)))
    return table


def print_table(console: Console, table: Table) -> None:
    if console.is_terminal:
        console.print(table)
        return
    for line in console.render_lines(table, pad=False):
        console.print("".join(segment.text for segment in line).rstrip())
