"""JSON Lines and JSON arrays.

Arrow's own reader turns date-like strings into timestamps, and stops at the first bad line.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, TextIO

import pyarrow as pa
from pydantic_core import from_json, to_json

from noisegram.conf.columns import UNPARSED
from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_WHOLE_FILE_BYTES, MIB
from noisegram.corpus.kinds import check_width, merge
from noisegram.corpus.text import BATCH_ROWS

_SCALARS = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class Records(NamedTuple):
    """For each row, its object; or an empty one, and the text that was no object."""

    objects: list[dict[str, Any]]
    unparsed: list[str | None]


def _lift(record: dict[str, Any], name: str) -> None:
    """Moves a field such as `review.text` out to a column of that name."""
    outer, _, rest = name.partition(".")
    if name not in record and isinstance(inner := record.get(outer), dict):
        _lift(inner, rest)
        if rest in inner:
            record[name] = inner.pop(rest)
            if not inner:
                del record[outer]


def _with_lifted(records: Records, nested: Sequence[str]) -> Records:
    for name in nested:
        for record in records.objects:
            _lift(record, name)
    return records


def parse_lines(lines: list[str], nested: Sequence[str]) -> Records:
    records = Records([], [])
    for line in lines:
        try:
            # Lines cut from an array end in a comma, and joined files keep their byte-order marks.
            value = from_json(line.strip("\ufeff, "), cache_strings="keys")
        except ValueError:
            if not line.strip():
                continue
            value = None
        is_object = type(value) is dict
        records.objects.append(value if is_object else {})
        records.unparsed.append(None if is_object else line)
    return _with_lifted(records, nested)


def parse_array(stream: TextIO, path: str, nested: Sequence[str]) -> Iterator[Records]:
    content = stream.read(MAX_WHOLE_FILE_BYTES + 1)
    if len(content) > MAX_WHOLE_FILE_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_WHOLE_FILE_BYTES // MIB} MB for a JSON array. "
            "Save it as JSON Lines, which has no limit."
        )
    try:
        values = from_json(content, cache_strings="keys")
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(values, list):
        raise InputError(f"{path} should hold an array of objects, or one object on each line.")
    for start in range(0, len(values), BATCH_ROWS):
        batch = values[start : start + BATCH_ROWS]
        records = Records(
            [value if type(value) is dict else {} for value in batch],
            [None if type(value) is dict else _as_text(value) for value in batch],
        )
        yield _with_lifted(records, nested)


def infer(values: list[Any]) -> pa.DataType:
    """The one type that holds all these JSON values."""
    found = []
    for kind in set(map(type, values)) - {type(None)}:
        alike: list[Any] = [value for value in values if type(value) is kind and value == value]
        if kind is dict:
            keys = dict.fromkeys(key for value in alike for key in value)
            check_width(len(keys))
            found.append(
                pa.struct({key: infer([value.get(key) for value in alike]) for key in keys})
            )
        elif kind is list:
            found.append(pa.list_(infer([item for value in alike for item in value])))
        elif kind is int and max(map(abs, alike)) >= 1 << 63:
            found.append(pa.string())
        elif alike:
            found.append(_SCALARS[kind])
    return reduce(merge, found, pa.null())


def to_table(records: Records, types: dict[str, pa.DataType]) -> pa.Table:
    columns = {
        name: _build([record.get(name) for record in records.objects], kind)
        for name, kind in types.items()
    }
    return pa.table(columns | {UNPARSED: pa.array(records.unparsed, pa.string())})


def _build(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind != pa.string() or not set(map(type, values)) <= {str, type(None)}:
        values = [_fit(value, kind) for value in values]
    return pa.array(values, kind)


def _fit(value: Any, kind: pa.DataType) -> Any:
    if value is None or value != value:  # Python writes a table's missing values as NaN.
        return None
    if isinstance(kind, pa.StructType):
        return {field.name: _fit(value.get(field.name), field.type) for field in kind}
    if isinstance(kind, pa.ListType):
        return [_fit(item, kind.value_type) for item in (value if type(value) is list else [value])]
    if pa.types.is_floating(kind):
        return float(value)
    return _as_text(value) if pa.types.is_string(kind) and type(value) is not str else value


def _as_text(value: Any) -> str:
    return to_json(value).decode()
