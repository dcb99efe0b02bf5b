"""Column types: one that holds the values of several files, in a form that Spark has too."""

import datetime
import re
from collections.abc import Iterable

import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_COLUMNS

_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
}


def merge(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """Where no common type exists, values become text."""
    if first == second or pa.types.is_null(second):
        return first
    if pa.types.is_null(first):
        return second
    if pa.types.is_struct(first) and pa.types.is_struct(second):
        fields = {field.name: field.type for field in first}
        for field in second:
            fields[field.name] = merge(fields.get(field.name, pa.null()), field.type)
        check_width(len(fields))
        return pa.struct(fields)
    if pa.types.is_list(first) and pa.types.is_list(second):
        return pa.list_(merge(first.value_type, second.value_type))
    # One label here and several there.
    if pa.types.is_list(first) != pa.types.is_list(second):
        items = [kind.value_type if pa.types.is_list(kind) else kind for kind in (first, second)]
        return pa.list_(merge(*items))
    try:
        schemas = [pa.schema({"value": kind}) for kind in (first, second)]
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except (pa.ArrowTypeError, pa.ArrowInvalid):
        return pa.string()


def only_adds_fields(old: pa.DataType, new: pa.DataType) -> bool:
    """Whether values stored as `old` may stay as they are. `new` is a merge with `old`."""
    if pa.types.is_struct(old) and pa.types.is_struct(new):
        return all(only_adds_fields(field.type, new[field.name].type) for field in old)
    if pa.types.is_list(old) and pa.types.is_list(new):
        return only_adds_fields(old.value_type, new.value_type)
    return bool(old == new)


def check_width(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"The input has more than {MAX_COLUMNS:,} columns, or keys in one field, which is the "
            "limit. Export only the columns that you need."
        )


def plain(kind: pa.DataType, unknown: pa.DataType) -> pa.DataType:
    """The nearest type that Spark has. `unknown` stands in where no value was seen."""
    if pa.types.is_null(kind) or kind == pa.struct([]):
        return unknown
    if pa.types.is_dictionary(kind):
        return plain(kind.value_type, unknown)
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(plain(kind.value_type, unknown))
    if pa.types.is_struct(kind):
        return pa.struct({field.name: plain(field.type, unknown) for field in kind})
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", "UTC" if kind.tz else None)
    return _WIDER.get(kind, kind)


def partition_type(values: Iterable[str | None]) -> pa.DataType:
    """A number or a date only if every value reads back the same, so `01` stays apart from `1`."""
    known = {value for value in values if value is not None}
    if known and all(re.fullmatch("0|-?[1-9][0-9]{0,17}", value) for value in known):
        return pa.int32() if all(len(value) < 10 for value in known) else pa.int64()
    try:
        is_date = all(datetime.date.fromisoformat(value).isoformat() == value for value in known)
    except ValueError:
        is_date = False
    return pa.date32() if known and is_date else pa.string()
