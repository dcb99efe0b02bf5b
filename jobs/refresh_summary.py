"""What a refresh did, for a scheduler and for a person."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from noisegram.conf.errors import NAMES_SHOWN, some
from noisegram.conf.terminal import print_line
from noisegram.corpus.manifest import FORMAT_VERSION, REJECTED, to_json
from noisegram.jobs.summary import skipped_note
from noisegram.udfs.rejects import describe_rejects

NOTHING, UPDATE, CREATE, REFIT, REREAD = "nothing", "update", "create", "refit", "reread"
_WHOLE = {
    CREATE: "The table is new, so every file is read and the model is fitted.",
    REFIT: "Every file is read again, and the model is fitted again.",
    REREAD: "No file is as it was, or a column's type or role changed, so every file is read.",
}


@dataclass
class Summary:
    table: str
    action: str
    version: int | None
    files: dict[str, Any]
    dry_run: bool
    committed: bool = False
    rows: dict[str, int] = field(
        default_factory=lambda: dict.fromkeys(["read", "used", "rejected", "written"], 0)
    )
    rejects: dict[str, int] = field(default_factory=dict)
    unseen_classes: list[str] = field(default_factory=list)
    keyword_drift: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> bytes:
        return to_json({"format_version": FORMAT_VERSION} | asdict(self))


def print_refresh(summary: Summary, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(summary.to_json())
        return
    for line in _lines(summary):
        print_line(line)


def _lines(summary: Summary) -> Iterator[str]:
    files, rows = summary.files, summary.rows
    if summary.action == NOTHING:
        yield f"Nothing is new. {summary.table} stays at version {summary.version}."
    elif summary.dry_run:
        yield f"A run would change {summary.table}. This dry run wrote nothing."
    else:
        yield f"Wrote {rows['written']:,} rows to {summary.table}, as version {summary.version}."
    if summary.action in _WHOLE:
        yield _WHOLE[summary.action]
    kinds = ("added", "changed", "deleted")
    counts = ", ".join(f"{len(files[kind]):,} {kind}" for kind in kinds)
    yield f"Files: {counts}, {files['unchanged']:,} unchanged."
    if summary.dry_run:
        yield from (f"  {kind}: {some(files[kind])}" for kind in kinds if files[kind])
    if files["skipped"]:
        yield skipped_note(files["skipped"])
    if rows["read"]:
        rejects = f" ({describe_rejects(summary.rejects)}; see {REJECTED})" * bool(summary.rejects)
        used = f"{rows['used']:,} used, {rows['rejected']:,} rejected"
        yield f"Read {rows['read']:,} rows: {used}{rejects}."
    yield from summary.notes
    if summary.unseen_classes:
        yield (
            f"Classes that the model was not fitted on: {some(summary.unseen_classes)}. "
            "They have no keywords until --refit."
        )
    if summary.keyword_drift:
        yield "Keyword drift, as the share of the new rows' keyword weight that the model lacks:"
    largest = sorted(summary.keyword_drift.items(), key=lambda entry: -entry[1]["share"])
    for label, drift in largest[:NAMES_SHOWN]:
        terms = f" ({', '.join(drift['new_terms'])})" * bool(drift["new_terms"])
        yield f"  {label}: {drift['share']:.0%}{terms}; new rows: {drift['rows']:,}"
