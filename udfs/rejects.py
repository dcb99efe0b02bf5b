"""What every command says of the rows that it set aside, and when it refuses to go on."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.columns import UNPARSED, fold
from noisegram.conf.errors import InputError, some
from noisegram.udfs.screening import DUPLICATE, EMPTY_TEXT, Rows

ALWAYS_TOLERATED = 10
# These are no faults: many reviews are only stars.
ORDINARY = (EMPTY_TEXT, DUPLICATE)
SHOWN_CHARACTERS = 80


def describe_rejects(rejects: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {reason.replace('_', ' ')}" for reason, count in sorted(rejects.items())
    )


def describe_row(row: Mapping[str, Any], roles: Mapping[str, str]) -> str:
    """Enough to find a row of a corpus by."""
    if unparsed := row.get(UNPARSED):
        return f"{unparsed['text'][:SHOWN_CHARACTERS]!r} in {unparsed['file']}"
    values = (f"{name} {repr(row[name])[:SHOWN_CHARACTERS]}" for name in roles.values())
    return f"the row with {' and '.join(values)}"


def first_fault(table: pa.Table, rows: Rows, roles: Mapping[str, str]) -> str:
    """Empty if there is none. `rows` is the table, screened."""
    is_faulty = pc.and_not(rows.reason.is_valid(), pc.is_in(rows.reason, pa.array(ORDINARY)))
    if (place := pc.index(is_faulty, True).as_py()) < 0:
        return ""
    try:
        return describe_row(table.slice(place, 1).to_pylist()[0], roles)
    except UnicodeDecodeError as error:
        return repr(error.object[:SHOWN_CHARACTERS])


def check_faulty_share(
    rejects: Mapping[str, int], read: int, most: float, example: Callable[[], str]
) -> None:
    faulty = {reason: count for reason, count in rejects.items() if reason not in ORDINARY}
    if sum(faulty.values()) > max(ALWAYS_TOLERATED, most * read):
        raise InputError(
            f"Over {most * 100:g}% of the {read:,} rows are faulty ({describe_rejects(faulty)}), "
            f"such as {example()}. Nothing was written. Check the file and the columns, or set "
            "such rows aside with --max-rejected 1."
        )


def no_usable_rows(rejects: Mapping[str, int], example: str = "") -> InputError:
    if not rejects:
        return InputError("No usable rows: the input has no rows, or none that match --where.")
    return InputError(
        f"No usable rows: all were rejected ({describe_rejects(rejects)})"
        f"{example and f', such as {example}'}. "
        "Check that --text, and --label or --rating, name the right columns."
    )


def left_out_notes(rejects: Mapping[str, int], source: str = "") -> list[str]:
    place = source and f" of {source}"
    return [f"Rows left out{place}: {describe_rejects(rejects)}."] if rejects else []


def label_notes(labels: Iterable[str]) -> list[str]:
    plain = {label: fold(unicodedata.normalize("NFKC", label)) for label in labels}
    spellings = Counter(plain.values())
    alike = sorted((plain[label], label) for label in plain if spellings[plain[label]] > 1)
    if not alike:
        return []
    shown = some([label for _, label in alike])
    return [f"Labels that differ only in case or spaces are separate classes: {shown}."]
