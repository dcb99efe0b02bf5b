"""Progress that follows Spark's running tasks."""

import contextlib
import threading
from typing import Self

from py4j.protocol import Py4JError
from pyspark import SparkContext

from noisegram.conf.progress import Progress

POLL_SECONDS = 0.25


class SparkProgress(Progress):
    def __init__(self) -> None:
        super().__init__()
        self._context: SparkContext | None = None
        self._finished = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._poll, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        super().__exit__()

    def watch(self, context: SparkContext | None) -> None:
        self._context = context

    def _poll(self) -> None:
        while not self._finished.wait(POLL_SECONDS):
            if not (context := self._context):
                continue
            with contextlib.suppress(Py4JError, OSError, AttributeError):  # Spark may be stopping.
                tracker = context.statusTracker()
                stages = [
                    info for n in tracker.getActiveStageIds() if (info := tracker.getStageInfo(n))
                ]
                if total := sum(stage.numTasks for stage in stages):
                    self.update(sum(stage.numCompletedTasks for stage in stages), total, "tasks")
