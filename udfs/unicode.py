"""UTF-8 and character properties, for kernels."""

from typing import Any

import numpy as np

from noisegram.conf.characters import PROPERTIES
from noisegram.conf.shipped import table_text
from noisegram.udfs.jit import Bytes, helper, inline

# A "unit" is a code point in the low bits of an integer, with its flags and script above.
CODE_BITS = 21
CODE = (1 << CODE_BITS) - 1
SCRIPT_SHIFT = CODE_BITS + len(PROPERTIES)
SCRIPT = 15 << SCRIPT_SHIFT
UNIT_BITS = SCRIPT_SHIFT + 4


def flag(name: str) -> int:
    return 1 << (CODE_BITS + PROPERTIES.index(name))


SPACE = flag("SPACE")
LETTER = flag("LETTER")
UPPER = flag("UPPER")
DIGIT = flag("DIGIT")
PUNCT = flag("PUNCT")
ACCENTED = flag("ACCENTED")
LINK_MARK = flag("LINK_MARK")
UNSPACED = flag("UNSPACED")
JOINS_PREVIOUS = flag("JOINS_PREVIOUS")
JOINS_NEXT = flag("JOINS_NEXT")
LINKER = flag("LINKER")
REGIONAL = flag("REGIONAL")
IN_CLUSTER = JOINS_PREVIOUS | JOINS_NEXT | LINKER | REGIONAL

_CODE_POINTS = 0x110000
_PAGE_BITS = 7


def _load_tables() -> tuple[Any, Any, Any, Any]:
    """Stores equal pages once, which makes the tables small enough to compile in."""
    runs = np.loadtxt(table_text("unicode.tsv").splitlines(), np.int64)
    kinds, kind_of_run = np.unique(runs[:, 1:], axis=0, return_inverse=True)
    lengths = np.diff(runs[:, 0], append=_CODE_POINTS)
    kind_of_code = np.repeat(kind_of_run.ravel().astype(np.uint16), lengths)
    pages: dict[bytes, int] = {}
    page_numbers = [
        pages.setdefault(page.tobytes(), len(pages))
        for page in kind_of_code.reshape(-1, 1 << _PAGE_BITS)
    ]
    return (
        np.array(page_numbers, np.uint16),
        np.frombuffer(b"".join(pages), np.uint16),
        (kinds[:, 0] << CODE_BITS) | (kinds[:, 1] << SCRIPT_SHIFT),
        kinds[:, 2].copy(),
    )


_PAGE_OF, _PAGES, _FLAGS, _CASE_OFFSET = _load_tables()


@inline
def _kind(code: int) -> Any:
    page = np.int64(_PAGE_OF[np.uint64(code >> _PAGE_BITS)])
    return _PAGES[np.uint64((page << _PAGE_BITS) | (code & ((1 << _PAGE_BITS) - 1)))]


@helper
def unit_of(code: int) -> int:
    return code | _FLAGS[_kind(code)]  # type: ignore[no-any-return]


ASCII_UNITS = np.array([unit_of(code) for code in range(128)])
SPACE_UNIT = int(ASCII_UNITS[0x20])


@helper
def other_case(unit: int) -> int:
    """The unit in its other case, if it has one. Bits above the unit's are kept."""
    code = unit & CODE
    return (unit >> UNIT_BITS << UNIT_BITS) | unit_of(code + _CASE_OFFSET[_kind(code)])


@inline
def lower(unit: int) -> int:
    return other_case(unit) if unit & UPPER else unit


@inline
def upper(unit: int) -> int:
    return unit if unit & UPPER else other_case(unit)


@inline
def decode(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The unit at `at`, and where the next one starts. Never reads from `end` on."""
    lead = int(np.int64(data[np.uint64(at)]))
    if lead < 0x80:
        return ASCII_UNITS[np.uint64(lead)], at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> size)
    for step in range(1, 4):  # Always three bytes, since a branch on the size is mispredicted.
        code = (code << 6) | (data[np.uint64(min(at + step, end - 1))] & 0x3F)
    return unit_of(min(code >> (6 * (4 - size)), _CODE_POINTS - 1)), min(at + size, end)


@inline
def encode(code: int, out: Bytes, at: int) -> int:
    """Writes a code point, and returns the position after it."""
    if code < 0x80:
        out[np.uint64(at)] = code
        return at + 1
    size = 2 + (code >= 0x800) + (code >= 0x10000)
    for following in range(at + size - 1, at, -1):
        out[np.uint64(following)] = 0x80 | (code & 0x3F)
        code >>= 6
    out[np.uint64(at)] = ((0xF00 >> size) & 0xFF) | code
    return at + size


@inline
def cluster_end(data: Bytes, first: int, at: int, end: int) -> tuple[int, bool]:
    """Where the grapheme cluster that starts with `first` ends; `at` is just after `first`.

    It may join what Unicode's rules would part, never the reverse. The second result says that
    the cluster is open: it would fuse with whatever an edit put after it.
    """
    pending = first & (JOINS_NEXT | LINKER | REGIONAL)
    while at < end:
        unit, after = decode(data, at, end)
        if not (
            unit & (JOINS_PREVIOUS | (pending & REGIONAL))
            or pending & JOINS_NEXT
            or (pending & LINKER and unit & LETTER)
        ):
            break
        # A linker reaches over marks to the next letter. Regional indicators come in pairs.
        carried = pending & LINKER if unit & JOINS_PREVIOUS else 0
        pending = carried | (unit & (JOINS_NEXT | LINKER)) | (unit & ~pending & REGIONAL)
        at = after
    return at, pending & (JOINS_NEXT | REGIONAL) != 0
