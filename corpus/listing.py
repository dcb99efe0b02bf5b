"""Turns files, folders and globs into the list of files to read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from noisegram.conf.errors import InputError
from noisegram.corpus import delta_log
from noisegram.corpus.manifest import OUR_FILES
from noisegram.corpus.storage import Entry, Storage
from noisegram.corpus.table_formats import is_delta, refuse_tables_above

EXTENSIONS = {
    "parquet": "parquet",
    "pq": "parquet",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "xlsx": "xlsx",
    # fastText or plain lines; the content tells which.
    **dict.fromkeys(["txt", "text", "ft", "train", "valid", "test", "nmx"], "text"),
}
COMPRESSIONS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd"}
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
NOT_DATA = re.compile(r"(readme|licen[cs]e|notice)(\.|$)|~\$|__macosx$|\.", re.IGNORECASE)


def compression_of(path: str) -> str | None:
    return COMPRESSIONS.get(path.lower().rpartition(".")[2])


def format_of(path: str) -> str | None:
    parts = path.lower().rpartition("/")[2].split(".")[1 : -1 if compression_of(path) else None]
    return EXTENSIONS.get(parts[-1]) if parts else None


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    storage: Storage = field(compare=False)
    # The folder above the first `key=value` folder, and those keys and values.
    base: str
    partition: dict[str, str | None]
    stamp: str = ""
    table_version: int | None = None  # of a Delta table, which counts as one file

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def compression(self) -> str | None:
        return compression_of(self.name)

    @property
    def format_by_name(self) -> str | None:
        return "delta" if self.table_version is not None else format_of(self.name)


@dataclass
class Listing:
    files: list[InputFile] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # resolved; each was read whole
    skipped: list[str] = field(default_factory=list)  # in those folders, but of no known format


def list_inputs(inputs: Sequence[tuple[Storage, str]], any_extension: bool) -> Listing:
    """A file that several inputs name is read once."""
    listing, seen, checked = Listing(), set[str](), set[str]()
    for storage, given in inputs:
        exact = storage.stat(given)
        matches = [exact] if exact else [e for e in storage.glob(given) if not _is_bookkeeping(e)]
        if not matches:
            raise InputError(f"No file or folder matches {given}. Check the path.")
        root = exact.path if exact else storage.resolve(re.split(r"[^/]*[*?\[{]", given)[0] or ".")
        count = 0
        for match in matches:
            if match.is_folder:
                listing.folders.append(storage.resolve(match.path))
            for entry in _data_files(storage, match.path, set()) if match.is_folder else [match]:
                file = _describe(entry, storage, root)
                if match.is_folder and not (any_extension or file.format_by_name):
                    listing.skipped.append(file.path)
                    continue
                if file.format_by_name in ("parquet", None):
                    refuse_tables_above(storage, match.path, checked)
                count += 1
                if (resolved := storage.resolve(file.path)) not in seen:
                    seen.add(resolved)
                    listing.files.append(file)
        if not count:
            raise InputError(
                f"{given} is empty, or holds no file of a known format. "
                "If its files have other endings, name their format with --format."
            )
    return listing


def _is_bookkeeping(entry: Entry) -> bool:
    """Spark skips every name that starts with "_". A data file named so is still data."""
    if entry.name.startswith("_") and "=" not in entry.name:
        return entry.is_folder or "." not in entry.name or entry.name in OUR_FILES
    return bool(NOT_DATA.match(entry.name))


def _data_files(storage: Storage, folder: str, above: set[str]) -> Iterator[Entry]:
    if (resolved := storage.resolve(folder)) in above:  # A link back up the tree.
        return
    children = storage.children(folder)
    if is_delta(storage, folder, {entry.name for entry in children}):
        yield Entry(folder, True, 0)
        return
    for entry in children:
        if not _is_bookkeeping(entry):
            yield from (
                _data_files(storage, entry.path, {*above, resolved}) if entry.is_folder else [entry]
            )


def _describe(entry: Entry, storage: Storage, root: str) -> InputFile:
    root = root.rstrip("/")
    below = entry.path[len(root) + 1 :].split("/")[:-1] if entry.path.startswith(root + "/") else []
    plain = next((index for index, name in enumerate(below) if "=" in name), len(below))
    pairs = (name.partition("=") for name in below if "=" in name)
    partition = {unquote(k): None if v == HIVE_NULL else unquote(v) for k, _, v in pairs}
    base = "/".join([root, *below[:plain]])
    if not entry.is_folder:
        # Naming a folder above gives the same file other columns.
        stamp = " ".join([entry.stamp, *partition])
        return InputFile(entry.path, entry.size, storage, base, partition, stamp)
    if not (commits := delta_log.commits(storage, entry.path)):
        raise InputError(f"{entry.path} is a Delta table without a commit. Is it copied whole?")
    latest = max(commits)
    return InputFile(entry.path, 0, storage, base, {}, f"{latest} {commits[latest].stamp}", latest)
