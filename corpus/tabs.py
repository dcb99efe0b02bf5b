"""Splits TSV rows. Some writers quote as in CSV, and others write quotes as plain text."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from noisegram.conf.limits import MAX_TEXT_BYTES
from noisegram.corpus.text import csv_reader

_VALUE = r'(?:"(?:[^"]++|"")*+"|[^"\t\r\n]*+)'
_WELL_QUOTED = re.compile(rf"{_VALUE}(?:\t{_VALUE})*+[\r\n]*")
_LEFT_OPEN = re.compile(rf'(?:{_VALUE}\t)*+"(?:[^"]++|"")*+')


def weigh_quoting(lines: Iterable[str], width: int) -> int:
    """The records that need quoting to be read, less those whose quotes break its rules."""
    evidence = 0
    for record, is_well_quoted in _records(lines, width, is_sure=False):
        if is_well_quoted:
            values = _unquote(record)
            evidence += any(character in value for value in values for character in '"\t\n\r')
        elif '"' in record:
            evidence -= 1
    return evidence


def split_tabs(lines: Iterable[str], width: int, evidence: int) -> Iterator[list[str]]:
    literal = ((line, False) for line in lines)
    for record, is_well_quoted in literal if evidence < 0 else _records(lines, width, evidence > 0):
        yield _unquote(record) if is_well_quoted else record.rstrip("\r\n").split("\t")


def _unquote(record: str) -> list[str]:
    values: list[str] = next(csv_reader([record], len(record), delimiter="\t"))
    return values


def _records(lines: Iterable[str], width: int, is_sure: bool) -> Iterator[tuple[str, bool]]:
    """Each record's text, and whether it has quotes that follow CSV's rules."""
    source, ahead = iter(lines), deque[str]()
    while line := (ahead.popleft() if ahead else next(source, "")):
        if '"' not in line:
            yield line, False
        elif not _LEFT_OPEN.fullmatch(line):
            yield line, bool(_WELL_QUOTED.fullmatch(line))
        else:
            taken, size, is_open = [line], 0, True
            while is_open and size < MAX_TEXT_BYTES:
                if not (following := ahead.popleft() if ahead else next(source, "")):
                    break
                taken.append(following)
                size += len(following)
                # Two whole rows in a row: unless the file surely quotes, this quote is a stray.
                if not is_sure and line.count("\t") == following.count("\t") == width - 1 > 0:
                    break
                is_open = following.count('"') % 2 == 0
            if not is_open and _WELL_QUOTED.fullmatch(record := "".join(taken)):
                yield record, True
            else:
                ahead.extendleft(reversed(taken[1:]))
                yield line, False
