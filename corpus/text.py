"""Bytes to text: decompression, decoding and batching of lines."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO, TypeVar

import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_LINE_CHARACTERS, MAX_TEXT_BYTES, MIB

BATCH_ROWS = 10_000
BATCH_CHARACTERS = 8 * MIB
NAME_THE_ENCODING = "Name its encoding with --encoding; Excel writes windows-1252 or utf-16."

Item = TypeVar("Item")


def is_utf8(encoding: str) -> bool:
    try:
        "a".encode(encoding)  # Unlike the look-up, this refuses codecs such as base64.
        return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    except LookupError:
        raise InputError(f"Unknown --encoding {encoding!r}. Try windows-1252 or utf-16.") from None


@contextmanager
def decoding(path: str, encoding: str, advice: str = NAME_THE_ENCODING) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        place = ""
        if isinstance(error, UnicodeDecodeError):
            place = f", near {bytes(error.object[max(error.start - 20, 0) : error.end + 20])!r}"
        raise InputError(f"{path} is not {encoding} text{place}. {advice}") from None


@contextmanager
def open_text(
    raw: BinaryIO,
    path: str,
    compression: str | None,
    encoding: str,
    advice: str = NAME_THE_ENCODING,
) -> Iterator[TextIO]:
    """Lines end at LF, CRLF or CR, and keep their ending."""
    with raw, decoding(path, encoding, advice):
        stream = (
            io.BufferedReader(pa.CompressedInputStream(raw, compression)) if compression else raw
        )
        try:
            yield io.TextIOWrapper(
                stream, "utf-8-sig" if is_utf8(encoding) else encoding, newline=""
            )
        except OSError as error:
            raise InputError(f"Can't read {path}: {error}. Is it damaged, or misnamed?") from None


def csv_reader(lines: Iterable[str], longest: int = MAX_TEXT_BYTES, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), longest))
    return csv.reader(lines, **dialect)


def batched(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if len(batch) == BATCH_ROWS or filled >= BATCH_CHARACTERS:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def lines_of(stream: TextIO, path: str) -> Iterator[str]:
    """With their endings. Iterating over the stream would load a line of any length."""
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path} has a line over the limit of {MAX_LINE_CHARACTERS // MIB} MB. "
                "Put each row on a line of its own."
            )
        yield line


def line_batches(stream: TextIO, path: str) -> Iterator[list[str]]:
    return batched((line.rstrip("\r\n") for line in lines_of(stream, path)), len)
