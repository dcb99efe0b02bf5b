"""Decides for each input row whether it is usable, and gives it its labels, key and split."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.columns import SPLIT, TRAIN, UNPARSED, VALIDATION, flag_for
from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_TEXT_BYTES, MIB
from noisegram.udfs.buffers import TEXT, as_array, to_buffers
from noisegram.udfs.hashing import U64, hash_texts, mix

# The field that holds a reason found earlier, by a reader or by --dedupe.
REASON = "reason"
# In place of "label", where a row may have none.
UNLABELLED_TOO = "optional label"
# The field that holds the text as Spark NLP cleaned it.
CLEANED = "cleaned"
MALFORMED = "malformed"
DUPLICATE = "duplicate"
EMPTY_TEXT = "empty_text"

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$"


@dataclass(frozen=True)
class Rows:
    """A batch, screened. A rejected row has a `reason` and no `split`."""

    text: pa.Array
    labels: pa.Array  # lists of distinct strings
    keys: Any
    split: pa.Array
    reason: pa.Array
    language: pa.Array  # of the null type, unless a column gives it
    cleaned: pa.Array  # likewise, unless Spark NLP has cleaned the text

    def __len__(self) -> int:
        return len(self.text)

    @property
    def is_training(self) -> pa.Array:
        return pc.equal(self.split, TRAIN).fill_null(False)

    @property
    def sources(self) -> pa.Array:
        return pa.array(self.keys.view(np.int64))

    @property
    def only_labels(self) -> pa.Array:
        """For rows that have one label at most, as ratings do."""
        return pc.binary_join(self.labels, pa.scalar("", TEXT))

    def take(self, indices: Any) -> "Rows":
        """Rows by ascending, distinct indices."""
        if len(indices) == len(self):
            return self
        return Rows(**{name: column.take(indices) for name, column in vars(self).items()})

    def slice(self, start: int, length: int) -> "Rows":
        return self.take(np.arange(start, start + length))

    def with_text(self, text: pa.Array) -> "Rows":
        return replace(self, text=text)

    def for_cleaner(self) -> "Rows":
        is_precleaned = not pa.types.is_null(self.cleaned.type)
        return self.with_text(self.cleaned) if is_precleaned else self

    def rejects(self) -> Counter[str]:
        return Counter(self.reason.drop_null().to_pylist())

    def training(self) -> "Rows":
        return self.take(np.flatnonzero(self.is_training))


def fields_of(table: pa.Table, roles: Mapping[str, str]) -> pa.Table:
    """What `screen` is given of a corpus's rows."""
    fields, is_malformed = {}, np.asarray(table[UNPARSED].is_valid())
    for role, name in roles.items():
        fields[role] = column = table[name]
        try:
            column.validate(full=True)
        except pa.ArrowInvalid:  # Parquet's reader doesn't check that text is UTF-8.
            is_damaged = np.array([not _decodes(value) for value in column])
            fields[role] = column.take(pa.array(np.arange(len(column)), mask=is_damaged))
            is_malformed = is_malformed | is_damaged
    return pa.table(fields | {REASON: pc.if_else(is_malformed, MALFORMED, None)})


def _decodes(value: pa.Scalar) -> bool:
    try:
        value.as_py()
    except UnicodeDecodeError:
        return False
    return True


def screen(fields: pa.RecordBatch | pa.Table, threshold: float, holdout: float) -> Rows:
    """`fields` has a column for each role in play (see `Columns.choose`), and maybe REASON."""
    given = {name: as_array(fields[name]) for name in fields.schema.names}
    text = _as_text(given["text"])
    if (sizes := np.diff(to_buffers(text).offsets)).max(initial=0) > MAX_TEXT_BYTES:
        start = pc.utf8_slice_codeunits(text[sizes.argmax()], 0, 60).as_py()
        raise InputError(
            f"The text that starts {start!r} is over the limit of {MAX_TEXT_BYTES // MIB} MB. "
            "Cut it into parts."
        )
    faults = {EMPTY_TEXT: _is_blank(text)}
    keys = text_hashes = hash_texts(text)

    if "rating" in given:
        given["label"] = _label_ratings(given["rating"], threshold)
    labels = label_lists(given.get("label", given.get(UNLABELLED_TOO, pa.nulls(len(text)))))
    if "label" in given:
        faults["no_label"] = pc.equal(pc.list_value_length(labels), 0)
    if "id" in given:
        ids = _as_text(given["id"])
        faults["no_id"] = _is_blank(ids)
        keys = hash_texts(ids)
    else:
        # A sum, so that the order of a row's labels doesn't matter.
        totals = np.cumsum(np.insert(mix(hash_texts(labels.values)), 0, 0), dtype=U64)
        keys = keys + np.diff(totals[labels.offsets.to_numpy()])

    is_held_out = text_hashes < U64(holdout * 2**64)
    split = pa.array([TRAIN, VALIDATION]).take(is_held_out.view(np.uint8))
    if SPLIT in given:
        named = pc.utf8_lower(pc.utf8_trim_whitespace(_as_text(given[SPLIT]))).cast(pa.string())
        faults["no_split"] = _is_blank(named)
        split = pc.if_else(pc.equal(named, TRAIN), split, named)

    reason = pc.case_when(pc.make_struct(*faults.values()), *faults)
    if REASON in given:
        reason = pc.coalesce(given[REASON].cast(pa.string()), reason)
    if reason.null_count < len(reason):
        split = pc.if_else(reason.is_null(), split, None)
    language, cleaned = (
        _as_text(given[name]) if name in given else pa.nulls(len(text))
        for name in ("language", CLEANED)
    )
    return Rows(text, labels, keys, split, reason, language, cleaned)


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return values.cast(TEXT)


def _is_blank(texts: pa.Array) -> pa.Array:
    return pc.or_(pc.equal(pc.binary_length(texts), 0), pc.utf8_is_space(texts)).fill_null(True)


def _label_ratings(ratings: pa.Array, threshold: float) -> pa.Array:
    ratings = _as_text(ratings).dictionary_encode()
    written = pc.utf8_trim_whitespace(pc.utf8_normalize(ratings.dictionary, "NFKC"))
    written = pc.replace_substring(written, ",", ".")
    stars = pc.if_else(pc.match_substring_regex(written, _NUMBER), written, None).cast(pa.float64())
    return pc.if_else(pc.greater_equal(stars, threshold), "positive", "negative").take(
        ratings.indices
    )


def label_lists(labels: pa.Array) -> pa.Array:
    """One or several labels a row, as lists without blanks or repeats."""
    if is_list(labels.type):
        names = _as_text(pc.list_flatten(labels))
        sizes = pc.list_value_length(labels).fill_null(0).to_numpy()
        rows = np.repeat(np.arange(len(labels)), sizes)
        classes = names.fill_null("").dictionary_encode().indices.to_numpy()
        firsts = np.sort(np.unique(rows * len(names) + classes, return_index=True)[1])
        names, rows = names.take(firsts), rows[firsts]
    else:
        names, rows = _as_text(labels), np.arange(len(labels))
    is_blank = _is_blank(names)
    if is_blank.true_count:
        names, rows = names.filter(pc.invert(is_blank)), rows[np.flatnonzero(pc.invert(is_blank))]
    offsets = np.insert(np.cumsum(np.bincount(rows, minlength=len(labels))), 0, 0)
    return pa.LargeListArray.from_arrays(offsets, names)


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def check_types(roles: dict[str, str], schema: pa.Schema) -> None:
    """Refuses a column whose values can't serve in its role."""
    is_a = pa.types
    strings = (is_a.is_string, is_a.is_large_string, is_a.is_string_view, is_a.is_null)
    scalars = (*strings, is_a.is_integer, is_a.is_floating, is_a.is_decimal, is_a.is_boolean)
    for role, name in roles.items():
        kind = declared = schema.field(name).type
        if is_a.is_dictionary(kind) or (role == "label" and is_list(kind)):
            kind = kind.value_type
        if not any(
            test(kind) for test in (strings if role == "text" else (*scalars, is_a.is_date))
        ):
            needed = "strings" if role == "text" else "strings or numbers"
            raise InputError(
                f"Column {name!r} holds {declared}, but the {role} needs {needed}. "
                + ("Rename it." if role == SPLIT else f"Name another column with {flag_for(role)}.")
            )
