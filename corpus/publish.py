"""Puts an output in place whole, or leaves everything as it was."""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from noisegram.conf.errors import InputError
from noisegram.corpus.manifest import MANIFEST, OUTPUT, read_manifest
from noisegram.corpus.storage import Storage, delete_if_empty, missing_folders, walk

# On an object store, this marks a folder that a run of ours is filling, or died filling.
UNFINISHED = "_noisegram_unfinished"
HARMLESS = re.compile(r"\..*\.crc|\.DS_Store")


def overlapping(output: str, inputs: Sequence[str]) -> list[str]:
    return [
        path
        for path in inputs
        if f"{path}/".startswith(f"{output}/") or output.startswith(f"{path.rstrip('/')}/")
    ]


def refuse_overlap(output: str, shown: str, inputs: Sequence[str]) -> None:
    for path in overlapping(output, inputs):
        raise InputError(f"The output {shown} overlaps the input {path}. Choose an -o outside it.")


class Destination:
    """Runs write in `.NAME.noisegram-new-*`; the earlier output waits in `.NAME.noisegram-old`."""

    def __init__(self, storage: Storage, path: str, overwrite: bool, kind: str = OUTPUT) -> None:
        self.storage, self.shown, self.overwrite, self.kind = storage, path, overwrite, kind
        self.path = storage.resolve(path).rstrip("/")
        self._parent, _, name = self.path.rpartition("/")
        self._prefix = f"{self._parent}/.{name}.noisegram-"
        self._old = f"{self._prefix}old"

    def check(self, inputs: Sequence[str]) -> None:
        """`inputs` are the resolved paths of all that the run reads."""
        refuse_overlap(self.path, self.shown, inputs)
        self.recover()
        self._check_replaceable()

    def recover(self) -> None:
        """Puts the earlier output back, if a run was killed between its two moves."""
        if self.storage.stat(self._old) and not self.storage.stat(self.path):
            self._refuse_if_running()
            self.storage.move(self._old, self.path)

    def _check_replaceable(self) -> None:
        if not (existing := self.storage.stat(self.path)):
            return
        if not existing.is_folder:
            raise InputError(f"The output {self.shown} is a file. Choose a new folder for -o.")
        names = {entry.name for entry in self.storage.children(self.path)}
        if UNFINISHED in names and MANIFEST not in names:
            return
        self._refuse_foreign_files(MANIFEST in names)
        if not self.overwrite:
            raise InputError(
                f"The output {self.shown} exists. Add --overwrite, or choose another -o."
            )
        if names and not self.storage.moves_folders(self.path):
            raise InputError(
                f"{self.shown} is on an object store, which can't swap one folder for another, so "
                "a failed --overwrite would lose it. Write to a new path, or keep a table there "
                "with `noisegram refresh`."
            )
        if os.path.ismount(self.path) or self.path == os.getcwd():
            raise InputError(
                f"{self.shown} is in use and can't be replaced. Name a folder inside it."
            )

    def _refuse_foreign_files(self, has_manifest: bool) -> None:
        ours = {MANIFEST, UNFINISHED}
        if has_manifest:
            ours.update(read_manifest(self.storage, self.path, self.kind)["files"])
        for file in walk(self.storage, self.path):
            name = file.path[len(self.path) + 1 :]
            if name not in ours and not HARMLESS.fullmatch(file.name):
                raise InputError(
                    f"The output {self.shown} holds {name}, which noisegram didn't write, so it is "
                    "never replaced. Move that file, or choose another -o."
                )

    def _leftovers(self) -> list[str]:
        parent = self.storage.stat(self._parent or "/")
        entries = self.storage.children(parent.path) if parent and parent.is_folder else []
        return [entry.path for entry in entries if entry.path.startswith(self._prefix)]

    def _refuse_if_running(self, own: str = "") -> None:
        for path in self._leftovers():
            try:
                if path != own:
                    with self.storage.lock(path):
                        pass
            except BlockingIOError:
                raise InputError(
                    f"Another run is writing {self.shown}. Wait for it, or choose another -o."
                ) from None

    @contextmanager
    def staging(self) -> Iterator[str]:
        """The folder to fill. It becomes the output if the block ends without an error."""
        stage = self._beside if self.storage.moves_folders(self.path) else self._in_place
        with stage() as folder:
            yield folder

    @contextmanager
    def _beside(self) -> Iterator[str]:
        storage, folder = self.storage, f"{self._prefix}new-{uuid.uuid4().hex[:12]}"
        with ExitStack() as undo:
            for made in missing_folders(storage, self._parent):
                undo.callback(delete_if_empty, storage, made)
            storage.make_folder(folder)
            undo.callback(storage.delete, folder)
            undo.enter_context(storage.lock(folder))
            self._refuse_if_running(own=folder)
            for leftover in set(self._leftovers()) - {folder}:
                storage.delete(leftover)
            yield folder
            self._check_replaceable()  # Someone may have saved a file there during the run.
            self._swap(folder)

    def _swap(self, folder: str) -> None:
        storage = self.storage
        try:
            if storage.stat(self.path):
                storage.move(self.path, self._old)
            storage.move(folder, self.path)
        finally:
            if storage.stat(self._old) and not storage.stat(self.path):
                storage.move(self._old, self.path)
        # Renamed first, so that a half-deleted folder is never taken for the earlier output.
        if storage.stat(self._old):
            storage.move(self._old, folder)

    @contextmanager
    def _in_place(self) -> Iterator[str]:
        self._clear()  # `check` let only an empty or unfinished folder through.
        self.storage.make_folder(self.path)
        self.storage.write(f"{self.path}/{UNFINISHED}", b"")
        try:
            yield self.path
        except BaseException:
            self._clear()
            raise
        self.storage.delete(f"{self.path}/{UNFINISHED}")

    def _clear(self) -> None:
        """The marker goes last, so that a run that dies here leaves a folder that is still ours."""
        entries = self.storage.children(self.path) if self.storage.stat(self.path) else []
        for entry in sorted(entries, key=lambda e: (e.name != MANIFEST, e.name == UNFINISHED)):
            self.storage.delete(entry.path)
        self.storage.delete(self.path)
