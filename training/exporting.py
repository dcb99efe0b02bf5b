"""`export`: an output as text files, one for each split."""

from collections.abc import Iterator
from urllib.parse import quote

import pyarrow as pa

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.progress import Progress
from noisegram.corpus.export import fasttext_lines, json_lines, write_shuffled
from noisegram.corpus.manifest import EXPORT, write_manifest
from noisegram.corpus.publish import Destination
from noisegram.corpus.storage import LocalStorage, local_path
from noisegram.corpus.table_output import open_output
from noisegram.training.examples import Examples, generator

ENDINGS = {"fasttext": "txt", "jsonl": "jsonl"}


def export_splits(
    source: str, to: str, target: str, seed: int, overwrite: bool, version: int | None
) -> dict[str, int]:
    """Returns each file's path and its number of lines."""
    if (to := to.lower()) not in ENDINGS:
        raise InputError(f"Unknown --to {to!r}. {suggest(to, ENDINGS)}")
    output, storage, written = open_output(source, version), LocalStorage(), {}
    destination = Destination(storage, local_path(target), overwrite, EXPORT)
    destination.check([storage.resolve(output.path)])
    with Progress() as progress, destination.staging() as folder:
        for split in output.splits:
            progress.stage(f"Writing {split}")
            name = f"{quote(split, safe='')}.{ENDINGS[to]}"
            lines = _lines(Examples.of(output, split), to)
            written[name] = write_shuffled(lines, f"{folder}/{name}", generator(seed))
        write_manifest(storage, folder, EXPORT, {"to": to, "seed": seed, "lines": written})
    return {f"{target.rstrip('/')}/{name}": count for name, count in written.items()}


def _lines(examples: Examples, to: str) -> Iterator[pa.Array]:
    if to == "fasttext":
        return (fasttext_lines(*batch) for batch in examples.batches())
    return (json_lines(table) for group in examples.groups for table in group.read(None))
