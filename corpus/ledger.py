"""What a commit of `refresh` records: its settings, its model and the files that were read."""

import base64
import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from noisegram.conf.schema import Settings
from noisegram.corpus.listing import InputFile
from noisegram.corpus.source import Types

KEY_DIGITS = 24


def new_run(number: int) -> str:
    """Runs that race have one number, and only one of them commits."""
    return f"{number:08}-{uuid.uuid4().hex[:12]}"


def number_of(run: str) -> int:
    return int(run.partition("-")[0])


def file_key(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()[:KEY_DIGITS]


class Input(Settings):
    path: str
    bytes: int
    stamp: str
    run: int  # the one that read it


class Ledger(Settings):
    format_version: int
    kind: str
    versions: dict[str, Any]
    run: str
    model: str  # the run that fitted it
    recipe: dict[str, Any]
    recipe_source: str  # a built-in recipe's name, or a digest of what its file says
    flags: dict[str, Any]
    columns: dict[str, str]
    types: str  # an Arrow schema, in base 64
    maps_columns: bool
    classes: list[str]  # of the rows that the model was fitted on
    inputs: list[Input]

    @property
    def column_types(self) -> Types:
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(self.types)))
        return dict(zip(schema.names, schema.types, strict=True))


def stored_types(types: Types) -> str:
    return base64.b64encode(pa.schema(types).serialize()).decode()


@dataclass(frozen=True)
class Changes:
    """The input's files, against a ledger's."""

    added: list[InputFile]
    changed: list[InputFile]
    deleted: list[str]
    unchanged: list[Input]

    @classmethod
    def since(cls, ledger: Ledger | None, files: Sequence[InputFile]) -> "Changes":
        known = {own.path: own for own in ledger.inputs} if ledger else {}
        added, changed, unchanged = [], [], []
        for file in files:
            if not (own := known.pop(file.path, None)):
                added.append(file)
            elif (own.bytes, own.stamp) != (file.size, file.stamp):
                changed.append(file)
            else:
                unchanged.append(own)
        return cls(added, changed, list(known), unchanged)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.deleted)

    @property
    def stale(self) -> list[str]:
        """The files whose rows must go."""
        return [*(file.path for file in self.changed), *self.deleted]
