"""Shows what a command is doing: a live bar on a terminal, and plain lines anywhere else."""

import time
from typing import Self

import rich.progress as bars
from rich.console import Console

from noisegram.conf.commands import printable

PLAIN_LINE_SECONDS = 30


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False, quiet=quiet)
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[count]}"),
            bars.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task: bars.TaskID | None = None
        self._stage, self._reported = "", time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def stage(self, name: str) -> None:
        self._stage = name
        if self._task is not None:
            self._bar.update(self._task, visible=False)
        self._task = self._bar.add_task(name, total=None, count="")
        if not self._console.is_terminal:
            self.say(name)

    def update(self, done: int, total: int, unit: str) -> None:
        if self._task is None:
            return
        count = f"{done:,} of {total:,} {unit}"
        self._bar.update(self._task, completed=done, total=total, count=count)
        if not self._console.is_terminal and time.monotonic() - self._reported > PLAIN_LINE_SECONDS:
            self.say(f"{self._stage}: {count}")

    def say(self, line: str) -> None:
        """A line that stays."""
        self._reported = time.monotonic()
        self._console.print(printable(line), soft_wrap=True)
