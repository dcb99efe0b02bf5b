"""Times several runs against each other."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path


def median_seconds(runs: dict[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Takes turns, so that a busy moment slows all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def run_seconds(command: list[str], folder: Path, **environment: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return time.perf_counter() - start
