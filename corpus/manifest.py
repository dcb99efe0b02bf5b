"""The files that describe an output folder. The manifest is written last, and marks it whole."""

import json
from typing import Any

from noisegram.conf.errors import InputError
from noisegram.corpus.storage import Storage

FORMAT_VERSION = 1
MANIFEST = "_manifest.json"
KEYWORDS = "_keywords.json"
MODEL = "_model.json"
REJECTED = "_rejected"
OUR_FILES = (MANIFEST, KEYWORDS, MODEL)


def to_json(content: Any) -> bytes:
    return (json.dumps(content, ensure_ascii=False, indent=1) + "\n").encode(
        errors="backslashreplace"
    )


def read_manifest(storage: Storage, folder: str) -> dict[str, Any]:
    path = f"{folder}/{MANIFEST}"
    if not storage.stat(path):
        raise InputError(f"{folder} is not a finished noisegram output: it has no {MANIFEST}.")
    with storage.open(path) as stream:
        try:
            manifest: dict[str, Any] = json.loads(stream.read())
            version, _ = manifest["format_version"], manifest["versions"]["noisegram"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} was not written by noisegram.") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}. Upgrade noisegram to read it.")
    return manifest
