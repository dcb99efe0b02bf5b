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

# fastText has no escapes, so an export uses two signs that no one's text is likely to hold.
ESCAPE, LABEL_SPACE = "␛", "␣"
_ESCAPED = re.compile(f"{ESCAPE}(?:u([0-9a-c][0-9a-f]{{3}})|(?=[_/]))")
_UNSAFE_IN_LABEL = re.compile(rf"[^\S ]|[\0{ESCAPE}{LABEL_SPACE}]")


def escape_label(label: str) -> str:
    """As one token."""
    spelt = _UNSAFE_IN_LABEL.sub(lambda found: f"{ESCAPE}u{ord(found[0]):04x}", label)
    return LABEL_PREFIX + spelt.replace(" ", LABEL_SPACE)


def unescape_label(name: str) -> str:
    """`name` comes without the prefix."""
    return _unescape(name.replace(LABEL_SPACE, " "))


def _unescape(text: str) -> str:
    if ESCAPE not in text:
        return text
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", text)


def looks_like_fasttext(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    return 2 * sum(bool(_LABEL.search(line)) for line in filled) >= len(filled) > 0


def parse_plain(lines: list[str], keeps_blank: bool) -> pa.Table:
    return pa.table([[line for line in lines if keeps_blank or line.strip()]], schema=PLAIN)


def split_labels(line: str) -> tuple[str, list[str]]:
    """A line's text and its labels, which may stand anywhere in it."""
    parts = _LABEL.split(line)
    return "".join(parts[::2]).strip(SEPARATORS), parts[1::2]


def parse_fasttext(lines: list[str]) -> pa.Table:
    rows = [split_labels(line) for line in lines if line.strip()]
    texts = [_unescape(text) for text, _ in rows]
    labels = [[unescape_label(name) for name in names] for _, names in rows]
    return pa.table([texts, labels], schema=FASTTEXT)
