"""What we need of a file system, and the local one. jobs/hadoop.py has Spark's others."""

import fcntl
import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from noisegram.conf.errors import InputError


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int
    stamp: str = ""  # changes when the file is written

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]


class Storage(Protocol):
    def moves_folders(self, path: str) -> bool:
        """False on object stores, where moving a folder is a slow copy that may stop half way."""

    def resolve(self, path: str) -> str:
        """One spelling for each place, so that paths can be compared."""

    def stat(self, path: str) -> Entry | None: ...
    def children(self, folder: str) -> list[Entry]: ...
    def glob(self, pattern: str) -> list[Entry]: ...
    def open(self, path: str) -> BinaryIO: ...
    def write(self, path: str, content: bytes) -> None: ...
    def make_folder(self, path: str) -> None: ...
    def move(self, source: str, target: str) -> None: ...
    def delete(self, path: str) -> None: ...

    def lock(self, folder: str) -> AbstractContextManager[None]:
        """Held until the process ends at the latest. Raises BlockingIOError if another has it."""


class LocalStorage:
    def moves_folders(self, path: str) -> bool:
        return True

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def stat(self, path: str) -> Entry | None:
        if not os.path.exists(path):
            return None
        if not (os.path.isdir(path) or os.path.isfile(path)):
            raise InputError(f"{path} is a pipe or a device. Save its content to a file first.")
        # POSIX keeps two slashes at the start, and Hadoop doesn't.
        status, absolute = os.stat(path), "/" + os.path.abspath(path).lstrip("/")
        return Entry(absolute, os.path.isdir(path), status.st_size, str(status.st_mtime_ns))

    def children(self, folder: str) -> list[Entry]:
        paths = (os.path.join(folder, name) for name in sorted(os.listdir(folder)))
        # A broken link is listed as a file, so that opening it says what is wrong.
        return [self.stat(path) or Entry(path, False, 0) for path in paths]

    def glob(self, pattern: str) -> list[Entry]:
        matches = sorted(glob.glob(pattern, recursive=True))
        return [entry for path in matches if (entry := self.stat(path))]

    def open(self, path: str) -> BinaryIO:
        try:
            return open(path, "rb")
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from None

    def write(self, path: str, content: bytes) -> None:
        Path(path).write_bytes(content)

    def make_folder(self, path: str) -> None:
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            folder = os.path.dirname(path)
            raise InputError(
                f"Can't write in {folder}: {error.strerror}. Choose another -o."
            ) from None

    def move(self, source: str, target: str) -> None:
        os.rename(source, target)

    def delete(self, path: str) -> None:
        if os.path.isdir(path):
            shutil.rmtree(path)
        else:
            Path(path).unlink(missing_ok=True)

    @contextmanager
    def lock(self, folder: str) -> Iterator[None]:
        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(handle)


def refuse_password(path: str) -> None:
    if re.match(r"[\w+.-]+://[^/:@]*:(?!\d*/)[^@]*@", path):
        raise InputError(
            "A path holds a password, which would reach the manifest and the log. "
            "Give it in Spark's settings or in the environment."
        )


def local_path(path: str | os.PathLike[str]) -> str:
    """For the commands that run without Spark."""
    if not (name := os.fspath(path)):
        raise InputError("A path is empty. Check for a variable that isn't set.")
    refuse_password(name)
    if "://" in name:
        raise InputError(f"{name} is not a local path. Copy or mount it, and name that folder.")
    return os.path.expanduser(name)


def replace_file(target: Path, content: bytes) -> None:
    """An earlier file is replaced only by a whole one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        (written := Path(folder, "new")).write_bytes(content)
        written.replace(target)


def read_bytes(storage: Storage, path: str) -> bytes:
    with storage.open(path) as stream:
        return stream.read()


def missing_folders(storage: Storage, path: str) -> list[str]:
    """Those that making `path` would make, from the top down."""
    missing = []
    while "/" in path.rpartition("://")[2] and not storage.stat(path):
        missing.append(path)
        path = path.rpartition("/")[0]
    return missing[::-1]


def delete_if_empty(storage: Storage, folder: str) -> None:
    if storage.stat(folder) and not storage.children(folder):
        storage.delete(folder)


def walk(storage: Storage, folder: str) -> Iterator[Entry]:
    """Every file below a folder."""
    for entry in storage.children(folder):
        yield from walk(storage, entry.path) if entry.is_folder else [entry]
