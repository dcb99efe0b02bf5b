"""The folder of a `refresh` table: Delta's log, and our files beside it.

A run writes its ledger, model and rejects under its own name, and its commit then names the run.
So they count once that commit exists, and not before.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from noisegram.conf.errors import InputError, RunError
from noisegram.corpus import delta_log
from noisegram.corpus.ledger import Ledger, file_key, number_of
from noisegram.corpus.manifest import KEYWORDS, MANIFEST, REJECTED, TABLE, read_manifest, to_json
from noisegram.corpus.publish import HARMLESS
from noisegram.corpus.storage import (
    Entry,
    Storage,
    delete_if_empty,
    missing_folders,
    read_bytes,
    walk,
)

RUNS = "_noisegram"
COMMIT_NOTE = "noisegram run "
_RUN = re.compile(r"[0-9]{8,}-[0-9a-f]{12}")
_REJECTS = re.compile(r"([0-9a-f]+)-([0-9]+)-.*\.jsonl")


class TableFolder:
    def __init__(self, storage: Storage, path: str) -> None:
        self.storage, self.shown, self.path = storage, path, storage.resolve(path).rstrip("/")
        self.runs = f"{self.path}/{RUNS}"

    @property
    def is_ours(self) -> bool:
        return bool(self.storage.stat(self.runs))

    def model_path(self, ledger: Ledger) -> str:
        return f"{self.runs}/{ledger.model}.model.json"

    def staged_rejects(self, run: str) -> str:
        return f"{self.runs}/{run}.rejected"

    def check_usable(self) -> None:
        if not (entry := self.storage.stat(self.path)) or self.is_ours:
            return
        entries = self.storage.children(self.path) if entry.is_folder else [entry]
        if not all(HARMLESS.fullmatch(own.name) for own in entries):
            raise InputError(
                f"{self.shown} exists, and is not a table that `noisegram refresh` made. "
                "Choose a new folder for -o."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder, and removes it again if nothing came of the run."""
        storage, made = self.storage, missing_folders(self.storage, self.runs)
        storage.make_folder(self.runs)
        with ExitStack() as undo:
            try:
                undo.enter_context(storage.lock(self.runs))
            except BlockingIOError:
                raise self.another_run() from None
            for folder in made:
                undo.callback(delete_if_empty, storage, folder)
            yield

    def another_run(self) -> RunError:
        return RunError(f"Another run is refreshing {self.shown}. This one changed nothing.")

    def _ledger(self, run: str) -> Ledger:
        name = f"{RUNS}/{run}.json"
        return Ledger.check(read_manifest(self.storage, self.path, TABLE, name), name)

    def _first_run(self, commits: Iterable[Entry]) -> tuple[str | None, list[Entry]]:
        """The run that the first of our commits names, and the others' commits before that."""
        passed: list[Entry] = []
        for commit in commits:
            note = delta_log.info(self.storage, commit).get("userMetadata") or ""
            if note.startswith(COMMIT_NOTE) and _RUN.fullmatch(run := note[len(COMMIT_NOTE) :]):
                return run, passed
            passed.append(commit)
        return None, passed

    def _find(self, commits: dict[int, Entry], version: int) -> tuple[Ledger, list[Entry]]:
        run, later = self._first_run(commits[n] for n in reversed(commits) if n <= version)
        if not run:  # Delta has dropped that commit from its log, so the last settled run stands.
            manifest = read_manifest(self.storage, self.path, TABLE)
            if manifest["version"] > version:
                raise InputError(f"Version {version} of {self.shown} is too old to be read.")
            run = manifest["run"]
        return self._ledger(run), later

    def ledger_at(self, version: int | None) -> tuple[Ledger, int]:
        """For readers. None is the latest version."""
        if not (commits := delta_log.commits(self.storage, self.path)):
            raise InputError(f"{self.shown} has no rows yet. Run `noisegram refresh` to its end.")
        if (version := max(commits) if version is None else version) not in commits:
            raise InputError(
                f"{self.shown} has no version {version}, only {min(commits)} to {max(commits)}."
            )
        return self._find(commits, version)[0], version

    def latest(self, refuses_edits: bool = False) -> tuple[Ledger | None, int | None]:
        if not (commits := delta_log.commits(self.storage, self.path)):
            if self.storage.stat(f"{self.path}/{MANIFEST}"):
                raise InputError(f"{self.shown} has lost its {delta_log.LOG}. Choose a new -o.")
            return None, None
        ledger, later = self._find(commits, max(commits))
        for commit in later if refuses_edits else ():
            if delta_log.changes_rows(self.storage, commit):
                operation = delta_log.info(self.storage, commit).get("operation", "a write")
                raise InputError(
                    f"Another program changed the rows of {self.shown} ({operation}), so they no "
                    "longer match its files. --refit rebuilds it from them."
                )
        return ledger, max(commits)

    def stage_model(self, ledger: Ledger, model: bytes, keywords: bytes) -> None:
        self.storage.write(self.model_path(ledger), model)
        self.storage.write(f"{self.runs}/{ledger.model}.keywords.json", keywords)

    def stage(self, ledger: Ledger) -> None:
        self.storage.write(f"{self.runs}/{ledger.run}.json", to_json(ledger.model_dump()))

    def _files_of_runs(self) -> list[tuple[str, Entry]]:
        named = (
            (entry.name.partition(".")[0], entry) for entry in self.storage.children(self.runs)
        )
        return [(run, entry) for run, entry in named if _RUN.fullmatch(run)]

    def discard(self, run: str) -> None:
        for owner, entry in self._files_of_runs():
            if owner == run:
                self.storage.delete(entry.path)

    def settle(self, ledger: Ledger, version: int) -> None:
        """All that follows a commit. The next run repeats it, in case this one dies on the way."""
        storage = self.storage
        self._drop_other_runs(ledger)
        for entry in delta_log.abandoned(storage, self.path, version):
            storage.delete(entry.path)
        with suppress(InputError):
            if read_manifest(storage, self.path, TABLE)["run"] == ledger.run:
                return
        self._place_rejects(ledger)
        keywords = read_bytes(storage, f"{self.runs}/{ledger.model}.keywords.json")
        storage.write(f"{self.path}/{KEYWORDS}", keywords)
        described = ledger.model_dump(exclude={"inputs", "types", "classes"})
        storage.write(f"{self.path}/{MANIFEST}", to_json(described | {"version": version}))

    def _drop_other_runs(self, ledger: Ledger) -> None:
        """Those that lost, or whose commits have left the log. A later one may yet commit."""
        first, _ = self._first_run(delta_log.commits(self.storage, self.path).values())
        oldest, current = self._ledger(first) if first else ledger, number_of(ledger.run)
        for run, entry in self._files_of_runs():
            has_lost = number_of(run) == current and run != ledger.run
            if has_lost or (number_of(run) < number_of(oldest.run) and run != oldest.model):
                self.storage.delete(entry.path)

    def _place_rejects(self, ledger: Ledger) -> None:
        storage, target, number = self.storage, f"{self.path}/{REJECTED}", number_of(ledger.run)
        storage.make_folder(target)
        current = {(file_key(own.path), own.run) for own in ledger.inputs}
        for entry in storage.children(target):
            found = _REJECTS.fullmatch(entry.name)
            if found and int(found[2]) < number and (found[1], int(found[2])) not in current:
                storage.delete(entry.path)
        if storage.stat(staged := self.staged_rejects(ledger.run)):
            for part in walk(storage, staged):
                if part.name.startswith("part-"):
                    key, name = part.path.split("/")[-2].partition("=")[2], part.name[5:-4]
                    # An object store copies, then deletes, so a killed run may have left both.
                    storage.delete(placed := f"{target}/{key}-{number}-{name}.jsonl")
                    storage.move(part.path, placed)
            storage.delete(staged)
