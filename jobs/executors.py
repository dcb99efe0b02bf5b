"""Checks what local mode takes for granted: that executors have our code, and see our paths."""

import os
from collections.abc import Sequence
from importlib.metadata import version

from noisegram.conf.errors import InputError
from noisegram.corpus.storage import LocalStorage, Storage
from noisegram.jobs.session import Launcher
from noisegram.udfs.model import ALGORITHM_VERSION

MOST_TASKS, MOST_PATHS = 64, 100


def _code() -> str:
    """All that the rows depend on."""
    names = ", ".join(f"{name} {version(name)}" for name in ("noisegram", "PyStemmer", "simplemma"))
    return f"{names} and algorithms {ALGORITHM_VERSION}"


def check_executors(launcher: Launcher, places: Sequence[tuple[Storage, str, str]]) -> None:
    """Each place is a storage, a path that exists on it, and the name to show."""
    if launcher.is_local:
        return
    local = [(path, name) for storage, path, name in places if isinstance(storage, LocalStorage)]
    local = local[:: len(local) // MOST_PATHS + 1]

    def look(_: int) -> tuple[str, list[str]]:
        return _code(), [name for path, name in local if not os.path.exists(path)]

    context = launcher.spark.sparkContext
    tasks = min(context.defaultParallelism, MOST_TASKS)
    for code, unseen in context.parallelize(range(tasks), tasks).map(look).collect():
        if code != _code():
            raise InputError(
                f"An executor has {code}, but the driver has {_code()}, so their rows would "
                "differ. Give both the same environment."
            )
        if unseen:
            raise InputError(
                f"{unseen[0]} is on the driver's disk, where an executor can't reach it. "
                "Use a file system that all share, such as hdfs:// or s3a://."
            )
