"""Word vectors in GloVe's or word2vec's text format."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np

from noisegram.conf.errors import InputError
from noisegram.corpus.listing import compression_of
from noisegram.corpus.storage import LocalStorage, Storage, local_path
from noisegram.corpus.text import open_text

MAX_DIMENSIONS = 4096
MAX_LINE = 40 * MAX_DIMENSIONS
EXPECTED = "Vectors are text: a word and its numbers on each line. Unpack a .zip; convert a .bin."
_HEADER = re.compile(r" *([0-9]{1,12}) +([0-9]{1,12})")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def read_vectors(
    path: str,
    wanted: Container[str] | None = None,
    most: int | None = None,
    remote: Storage | None = None,
) -> dict[str, Any]:
    """The `wanted` words, or the first `most`. A word's lower-case entry wins over its others."""
    found: dict[str, Any] = {}
    exact = set()
    raw = remote.open(path) if remote else LocalStorage().open(local_path(path))
    with open_text(raw, path, compression_of(path), "utf-8", EXPECTED) as stream:
        for number, word, numbers in _entries(iter(lambda: stream.readline(MAX_LINE), ""), path):
            key = word.lower()
            if wanted is not None and key not in wanted:
                continue
            if key not in found or (key == word and key not in exact):
                found[key] = _parse(numbers, f"{path}, line {number}")
            if key == word:
                exact.add(key)
            if len(found) == most:
                break
    return found


def _entries(lines: Iterable[str], path: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, word and numbers. Every line's length is checked, wanted or not."""
    size, count, announced, first = 0, 0, None, 0
    for number, raw in enumerate(lines, start=1):
        if len(raw) == MAX_LINE or "\0" in raw:
            raise InputError(f"{path}, line {number}: this is not a word vector. {EXPECTED}")
        if not (line := raw.replace("\t", " ").rstrip(" \r\n")):
            continue
        if not size:
            header, first = _HEADER.fullmatch(line), number
            size = int(header[2]) if header else _count_numbers(_fields(line))
            if not 0 < size <= MAX_DIMENSIONS:
                raise InputError(
                    f"{path}, line {number}: expected 1 to {MAX_DIMENSIONS:,} numbers. {EXPECTED}"
                )
            if header:
                announced = int(header[1])
                continue
        word, _, numbers = line.partition(" ")
        if line.count(" ") != size:
            fields = _fields(line)
            if (given := _count_numbers(fields)) != size and not _ends_in_digits(fields, size):
                raise InputError(
                    f"{path} has vectors of uneven length: {given} numbers on line {number}, "
                    f"but {size} on line {first}. Is it cut short, or two files joined?"
                )
            word, numbers = " ".join(fields[:-size]), " ".join(fields[-size:])
        count += 1
        yield number, word, numbers
    if not count:
        raise InputError(f"{path} holds no vectors. {EXPECTED}")
    if announced is not None and count < announced:
        raise InputError(
            f"{path} is cut short: it announces {announced:,} words and has {count:,}."
        )


def _fields(line: str) -> list[str]:
    return [field for field in line.split(" ") if field]


def _count_numbers(fields: list[str]) -> int:
    """Those that end the line. The first field is always a word, even "1999"."""
    are_numbers = [bool(_NUMBER.fullmatch(field)) for field in reversed(fields[1:])]
    return [*are_numbers, False].index(False)


def _ends_in_digits(fields: list[str], size: int) -> bool:
    """An entry such as "route 66", as against a vector with one number too many."""
    if len(fields) < size + 2:
        return False
    return fields[-size - 1].isdigit() and any("." in field for field in fields[-size:])


def _parse(numbers: str, place: str) -> Any:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers.split(" "), np.float32)
        if np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise InputError(f"{place}: the vector holds something that is not a finite number.")


def write_vectors(path: str, vectors: dict[str, Any], size: int) -> None:
    """In word2vec's text format."""
    with open(path, "w", encoding="utf-8") as file:
        file.write(f"{len(vectors)} {size}\n")
        for word, vector in vectors.items():
            file.write(f"{word} {' '.join(map(str, vector))}\n")
