"""Any file system that Spark reads, through Spark's own Hadoop client and its credentials."""

import io
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, BinaryIO

from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

from noisegram.conf.errors import InputError, RunError
from noisegram.conf.limits import MIB
from noisegram.corpus.storage import Entry, LocalStorage, Storage

# These move a folder in one step. Any other scheme is treated as an object store.
MOVING_SCHEMES = ("file", "hdfs", "webhdfs", "swebhdfs", "viewfs", "ofs", "o3fs")


def spark_path(storage: Storage, path: str) -> str:
    return f"file://{path}" if isinstance(storage, LocalStorage) else path


def literal(path: str) -> str:
    """Spark's readers take every path as a glob."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", path)


class HadoopStorage:
    def __init__(self, spark: SparkSession) -> None:
        self._jvm: Any = spark._jvm
        self._conf = spark._jsparkSession.sessionState().newHadoopConf()

    def __getstate__(self) -> dict[str, Any]:
        """Executors get the bytes from Spark, and need no handle on the driver's JVM."""
        return {}

    def _locate(self, path: str) -> tuple[Any, Any]:
        located = self._jvm.org.apache.hadoop.fs.Path(path)
        return located.getFileSystem(self._conf), located

    def is_local_by_default(self) -> bool:
        return bool(self._locate(".")[0].getUri().getScheme() == "file")

    def moves_folders(self, path: str) -> bool:
        return self._locate(path)[0].getUri().getScheme() in MOVING_SCHEMES

    def resolve(self, path: str) -> str:
        system, located = self._locate(path)
        return str(system.makeQualified(located).toString())

    def join(self, folder: str, name: str) -> str:
        return str(self._jvm.org.apache.hadoop.fs.Path(f"{folder}/", name).toString())

    def stat(self, path: str) -> Entry | None:
        system, located = self._locate(path)
        return _entry(system.getFileStatus(located)) if system.exists(located) else None

    def children(self, folder: str) -> list[Entry]:
        system, located = self._locate(folder)
        return sorted(map(_entry, system.listStatus(located)))

    def glob(self, pattern: str) -> list[Entry]:
        system, located = self._locate(pattern)
        return sorted(map(_entry, system.globStatus(located) or ()))

    def open(self, path: str) -> BinaryIO:
        system, located = self._locate(path)
        if not system.exists(located):
            raise InputError(f"Can't read {path}: there is no such file.")
        size = system.getFileStatus(located).getLen()
        return io.BufferedReader(_Reader(system.open(located), size), 1 << 16)

    def write(self, path: str, content: bytes) -> None:
        system, located = self._locate(path)
        stream = system.create(located)
        for start in range(0, len(content), MIB):  # py4j holds several copies of what it sends.
            stream.write(content[start : start + MIB])
        stream.close()

    def make_folder(self, path: str) -> None:
        system, located = self._locate(path)
        system.mkdirs(located)

    def move(self, source: str, target: str) -> None:
        system, located = self._locate(source)
        # Hadoop would move the source into a folder that is already there.
        if self.stat(target) or not system.rename(located, self._locate(target)[1]):
            raise RunError(f"Could not move {source} to {target}.")

    def delete(self, path: str) -> None:
        system, located = self._locate(path)
        system.delete(located, True)

    def lock(self, folder: str) -> AbstractContextManager[None]:
        """Hadoop has no locks."""
        return nullcontext()


def _entry(status: Any) -> Entry:
    try:  # An object store's times are in whole seconds.
        tag = status.getEtag()
    except Py4JError:
        tag = None
    stamp = str(tag or status.getModificationTime())
    return Entry(status.getPath().toString(), status.isDirectory(), status.getLen(), stamp)


@dataclass(frozen=True)
class HadoopFile:
    """A recipe, or a file that it names."""

    storage: HadoopStorage
    path: str

    def __str__(self) -> str:
        return self.path

    @property
    def parent(self) -> "HadoopFile":
        return HadoopFile(self.storage, self.path.rpartition("/")[0])

    def joinpath(self, name: str) -> "HadoopFile":
        return HadoopFile(self.storage, self.storage.join(self.path, name))

    def is_file(self) -> bool:
        return bool((entry := self.storage.stat(self.path)) and not entry.is_folder)

    def open(self, mode: str) -> BinaryIO:
        return self.storage.open(self.path)


class _Reader(io.RawIOBase):
    """A Hadoop stream as a Python file. It is slow, and serves heads and footers only."""

    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size, self._position = stream, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        self._stream.seek(self._position)
        content = self._stream.readNBytes(len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
