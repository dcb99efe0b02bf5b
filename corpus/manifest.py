"""The files that describe a folder of ours. The manifest is written last, and marks it whole."""

import json
from importlib.metadata import version
from typing import Any

from noisegram.conf.errors import InputError
from noisegram.corpus.storage import Storage, walk

FORMAT_VERSION = 1
MANIFEST = "_manifest.json"
KEYWORDS = "_keywords.json"
MODEL = "_model.json"
REJECTED = "_rejected"
OUR_FILES = (MANIFEST, KEYWORDS, MODEL)

# The kinds of folder that have a manifest.
OUTPUT, EXPORT, CLASSIFIER, EVALUATION = "output", "export", "classifier", "evaluation"
TABLE = "table"
WRITTEN_BY = {
    OUTPUT: "augment",
    EXPORT: "export",
    CLASSIFIER: "train",
    EVALUATION: "evaluate",
    TABLE: "refresh",
}


def to_json(content: Any) -> bytes:
    return (json.dumps(content, ensure_ascii=False, indent=1) + "\n").encode(
        errors="backslashreplace"
    )


def manifest_of(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    versions = {"noisegram": version("noisegram"), **content.get("versions", {})}
    return {"format_version": FORMAT_VERSION, "kind": kind, **content, "versions": versions}


def write_manifest(storage: Storage, folder: str, kind: str, content: dict[str, Any]) -> None:
    files = (file.path for file in walk(storage, folder) if not file.name.startswith("."))
    listed = {"files": sorted(path[len(folder) + 1 :] for path in files)}
    storage.write(f"{folder}/{MANIFEST}", to_json(manifest_of(kind, content) | listed))


def read_manifest(storage: Storage, folder: str, kind: str, name: str = MANIFEST) -> dict[str, Any]:
    path, command = f"{folder}/{name}", WRITTEN_BY[kind]
    if not storage.stat(path):
        reason = f"it has no {name}" if storage.stat(folder) else "it doesn't exist"
        raise InputError(
            f"{folder} is not a finished noisegram {kind}: {reason}. "
            f"Name the folder that `noisegram {command} -o` wrote."
        )
    with storage.open(path) as stream:
        try:
            manifest: dict[str, Any] = json.loads(stream.read())
            stored, _ = manifest["format_version"], manifest["versions"]["noisegram"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} was not written by noisegram.") from None
    if stored != FORMAT_VERSION:
        raise InputError(f"{path} has format version {stored}. Upgrade noisegram to read it.")
    if (found := manifest.get("kind", OUTPUT)) != kind:
        raise InputError(
            f"{folder} was written by `noisegram {WRITTEN_BY.get(found, found)}`, not by "
            f"`noisegram {command}`. Name another folder."
        )
    return manifest
