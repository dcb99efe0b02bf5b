"""Shows what a job is doing: a live bar on a terminal, and plain lines anywhere else."""

import contextlib
import threading
import time
from typing import Self

import rich.progress as bars
from py4j.protocol import Py4JError
from pyspark import SparkContext
from rich.console import Console

POLL_SECONDS = 0.25
PLAIN_LINE_SECONDS = 30


class Progress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TextColumn("{task.fields[tasks]}"),
            bars.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task: bars.TaskID | None = None
        self._stage, self._reported = "", time.monotonic()
        self._context: SparkContext | None = None
        self._finished = threading.Event()

    def __enter__(self) -> Self:
        self._bar.start()
        threading.Thread(target=self._poll, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._console.is_terminal:
            self._bar.stop()

    def watch(self, context: SparkContext | None) -> None:
        self._context = context

    def stage(self, name: str) -> None:
        self._stage = name
        if self._task is not None:
            self._bar.update(self._task, visible=False)
        self._task = self._bar.add_task(name, total=None, tasks="")
        self._report(name)

    def _report(self, line: str) -> None:
        self._reported = time.monotonic()
        if not self._console.is_terminal:
            self._console.print(line, soft_wrap=True)

    def _poll(self) -> None:
        while not self._finished.wait(POLL_SECONDS):
            if not (context := self._context) or self._task is None:
                continue
            with contextlib.suppress(Py4JError, AttributeError):  # Spark may be stopping.
                tracker = context.statusTracker()
                stages = [
                    info for n in tracker.getActiveStageIds() if (info := tracker.getStageInfo(n))
                ]
                if total := sum(stage.numTasks for stage in stages):
                    done = sum(stage.numCompletedTasks for stage in stages)
                    tasks = f"{done} of {total} tasks"
                    self._bar.update(self._task, completed=done, total=total, tasks=tasks)
                    if time.monotonic() - self._reported > PLAIN_LINE_SECONDS:
                        self._report(f"{self._stage}: {tasks}")
