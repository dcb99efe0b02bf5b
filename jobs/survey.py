"""What a refresh has to do. Finding that out writes nothing, and on a local disk needs no JVM."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.corpus.dataset import Corpus
from noisegram.corpus.kinds import only_adds_fields, plain
from noisegram.corpus.ledger import Changes
from noisegram.corpus.publish import overlapping, refuse_overlap
from noisegram.corpus.storage import Storage
from noisegram.corpus.table_folder import TableFolder
from noisegram.jobs.frozen import freeze
from noisegram.jobs.jars import jars_for, jars_for_paths
from noisegram.jobs.plan import (
    check_vectors,
    find_inputs,
    inspect_inputs,
    is_brief,
    open_whole,
    paths_read,
)
from noisegram.jobs.refresh_summary import CREATE, NOTHING, REFIT, REREAD, UPDATE, Summary
from noisegram.jobs.runs import Flags
from noisegram.jobs.session import Launcher


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    output: str
    flags: Flags
    named: set[str]  # the flags that were given
    refit: bool
    dry_run: bool
    max_rejected: float
    summary_file: str | None


class Survey:
    """`corpus` has the rows to add, if any. They replace all rows unless the action is UPDATE."""

    def __init__(self, request: Request, folder: TableFolder, launcher: Launcher) -> None:
        self.request, self.folder, self.launcher = request, folder, launcher
        self.ledger, self.version = folder.latest(refuses_edits=not request.refit)
        recipe_name = request.flags[1].recipe
        file = launcher.locate_recipe(recipe_name)
        self.frozen = freeze(request.flags, request.named, file, self.ledger, request.refit)
        self.reading, recipe = self.frozen.reading, self.frozen.recipe
        launcher.add_jars(jars_for(recipe.clean) + jars_for_paths(recipe.vector_files))

        self.listing = find_inputs(request.inputs, self.reading, launcher)
        read = paths_read(self.listing, recipe_name, launcher)
        refuse_overlap(folder.path, folder.shown, read)
        self.summary_place = self._place_summary([*read, folder.path])
        self.changes = Changes.since(self.ledger, self.listing.files)
        self.action, self.corpus = self._choose()
        launcher.is_brief = is_brief(self._sizes_touched(), recipe)

    def _place_summary(self, others: list[str]) -> tuple[Storage, str] | None:
        if not (name := self.request.summary_file):
            return None
        storage, path = self.launcher.locate(name)
        if overlapping(path := storage.resolve(path), others) or (
            (entry := storage.stat(path)) and entry.is_folder
        ):
            raise InputError(f"--summary {name} must be a file outside the inputs and the table.")
        return storage, path

    def _choose(self) -> tuple[str, Corpus | None]:
        if not self.ledger or self.request.refit:
            check_vectors(self.frozen.recipe, self.launcher)
            return REFIT if self.ledger else CREATE, self._whole()
        if not self.changes:
            return NOTHING, None
        if self.changes.deleted:
            self._refuse_forgotten_input()
        if not self.changes.unchanged:
            return REREAD, self._whole()
        files, earlier = [*self.changes.added, *self.changes.changed], self.ledger.column_types
        if not (sources := inspect_inputs(files, self.reading, self.launcher, may_be_empty=True)):
            return UPDATE, None
        corpus = Corpus(sources, self.reading, self.frozen.recipe.needs_labels, earlier)
        old, new = (plain(pa.struct(types), pa.string()) for types in (earlier, corpus.types))
        if corpus.roles == self.ledger.columns and only_adds_fields(old, new):
            return UPDATE, corpus
        return REREAD, self._whole()

    def _sizes_touched(self) -> list[int]:
        """Of the files to read, and of those whose rows must go."""
        if not (self.ledger and self.action == UPDATE):
            return [file.size for file in self.listing.files]
        changes, stale = self.changes, set(self.changes.stale)
        old = (own.bytes for own in self.ledger.inputs if own.path in stale)
        return [*(file.size for file in changes.added + changes.changed), *old]

    def _whole(self) -> Corpus:
        needs_labels = self.frozen.recipe.needs_labels
        return open_whole(self.listing.files, self.reading, needs_labels, self.launcher)

    def _refuse_forgotten_input(self) -> None:
        """Someone who names only the new folder doesn't mean to drop the others' rows."""
        listed = {file.storage.resolve(file.path) for file in self.listing.files}
        for name in self.changes.deleted:
            storage, path = self.launcher.locate(name, is_resolved=True)
            if storage.stat(path) and storage.resolve(path) not in listed:
                raise InputError(
                    f"The table has rows of {name}, which exists but is not among the inputs. "
                    "Name it too, or add --refit to rebuild the table without it."
                )

    @property
    def summary(self) -> Summary:
        changes = self.changes
        files = {
            "added": [file.path for file in changes.added],
            "changed": [file.path for file in changes.changed],
            "deleted": changes.deleted,
            "unchanged": len(changes.unchanged),
            "skipped": self.listing.skipped,
        }
        return Summary(self.folder.shown, self.action, self.version, files, self.request.dry_run)
