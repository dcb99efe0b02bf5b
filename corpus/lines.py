"""fastText lines and plain lines."""

import re

import pyarrow as pa

from noisegram.conf.columns import LABELS

LABEL_PREFIX = "__label__"
PLAIN = pa.schema({"text": pa.string()})
FASTTEXT = pa.schema({"text": pa.string(), LABELS: pa.list_(pa.string())})

# What ends a token in fastText, and the two spaces that get typed for a plain one.
SEPARATORS = " \t\v\f\0\u00a0\u3000"
_LABEL = re.compile(
    f"{LABEL_PREFIX}(?<![^{SEPARATORS}]{LABEL_PREFIX})([^{SEPARATORS}]*)[{SEPARATORS}]*"
)


def looks_like_fasttext(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    return 2 * sum(bool(_LABEL.search(line)) for line in filled) >= len(filled) > 0


def parse_plain(lines: list[str]) -> pa.Table:
    return pa.table([[line for line in lines if line.strip()]], schema=PLAIN)


def split_labels(line: str) -> tuple[str, list[str]]:
    """A line's text and its labels, which may stand anywhere in it."""
    parts = _LABEL.split(line)
    return "".join(parts[::2]).strip(SEPARATORS), parts[1::2]


def parse_fasttext(lines: list[str]) -> pa.Table:
    rows = [split_labels(line) for line in lines if line.strip()]
    return pa.table([[text for text, _ in rows], [labels for _, labels in rows]], schema=FASTTEXT)
