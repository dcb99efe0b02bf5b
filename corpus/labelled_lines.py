"""fastText lines taken apart and put together again around new texts, for `mix`."""

import re
from typing import NamedTuple

from noisegram.corpus.lines import LABEL_PREFIX, SEPARATORS, split_labels

_GAP, _LABEL = f"[{SEPARATORS}]", f"{LABEL_PREFIX}[^{SEPARATORS}]*+"
_LEADING = re.compile(f"{_GAP}*+(?:{_LABEL}{_GAP}*+)*+")
_REVERSED_TRAILING = re.compile(f"{_GAP}*+(?:[^{SEPARATORS}]*{LABEL_PREFIX[::-1]}{_GAP}++)*+")


class Line(NamedTuple):
    """`before + text + after` is the line, except that a label inside the text moves before it."""

    before: str
    text: str
    after: str
    labels: list[str]


def take_apart(line: str, has_labels: bool) -> Line:
    body = line.rstrip("\r\n")
    ending = line[len(body) :] or "\n"
    if not has_labels:
        return Line("", body, ending, [])
    text, labels = split_labels(body)
    start = _match_size(_LEADING, body)
    if len(body) - start == len(text):
        return Line(body[:start], text, ending, labels)
    end = len(body) - _match_size(_REVERSED_TRAILING, body[: start - 1 if start else None : -1])
    inside = "".join(f"{LABEL_PREFIX}{label} " for label in split_labels(body[start:end])[1])
    return Line(body[:start] + inside, text, body[end:] + ending, labels)


def _match_size(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
