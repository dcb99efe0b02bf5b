"""Arrow text columns as the NumPy buffers that kernels work on, and back."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from noisegram.udfs.jit import Bytes, Ints, inline

TEXT = pa.large_string()
_BLOCK_BYTES = 64
_CHECKS_BOUNDS = bool(config.BOUNDSCHECK)


class Buffers(NamedTuple):
    """Row i is `data[offsets[i]:offsets[i + 1]]`."""

    data: Bytes
    offsets: Ints

    @property
    def size(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles again for a writable array, so kernels get all their inputs read-only."""
    view = array.view()
    view.flags.writeable = False
    return view


def as_ints(values: Any) -> Ints:
    return read_only(np.ascontiguousarray(values, np.int64))


def as_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def to_buffers(texts: pa.Array) -> Buffers:
    """Views a `TEXT` array, without a copy."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return Buffers(read_only(np.frombuffer(data or b"", np.uint8)), read_only(bounds))


def from_buffers(data: Bytes, offsets: Ints, valid: pa.Array | None = None) -> pa.Array:
    validity = None if valid is None else valid.buffers()[1]
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data[: offsets[-1]])]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def to_series(texts: pa.Array | pa.ChunkedArray, dtype: Any) -> Any:
    """A pandas Series of the type that the texts came in. Categories don't outlast new texts."""
    import pandas as pd

    if pd.api.types.is_object_dtype(dtype):
        return pd.Series(texts.to_numpy(zero_copy_only=False), dtype=object)
    return texts.to_pandas() if dtype == "category" else texts.to_pandas().astype(dtype)


def allocate(size: int) -> Bytes:
    """Arrow's pool reuses pages, where NumPy would fault fresh ones in for every batch."""
    return np.frombuffer(pa.allocate_buffer(size), np.uint8)


def slices(offsets: Ints, most_bytes: int) -> Iterator[tuple[int, int]]:
    """Cuts rows into runs (start, length) of about `most_bytes`, each of at least one row."""
    start = 0
    while start < len(offsets) - 1:
        fitting = int(np.searchsorted(offsets, offsets[start] + most_bytes, side="right")) - 1
        end = max(fitting, start + 1)
        yield start, end - start
        start = end


@intrinsic  # type: ignore[untyped-decorator]
def _memmove(context: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    """The C library's. On a few bytes, it is several times as fast as a compiled loop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, of = (
            builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
            for kind, array, offset in [(target, *values[:2]), (source, *values[2:4])]
        )
        cgutils.raw_memmove(builder, to, of, values[4], target.dtype.bitwidth // 8)

    return types.void(target, types.int64, source, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _block_items(context: Any, array: Any) -> Any:
    """As a constant, which turns a block's `memmove` into one load and one store."""
    items = 8 * _BLOCK_BYTES // array.dtype.bitwidth
    return types.int64(array), lambda context, *_: context.get_constant(types.int64, items)


@inline
def copy_span(source: Any, start: int, end: int, target: Any, at: int) -> int:
    """Returns the position in `target` after the copy. The two may overlap.

    What lies in `target` from that position on may be overwritten: a short span is copied as one
    whole block, since each branch on its length would be mispredicted.
    """
    after = at + end - start
    if _CHECKS_BOUNDS and not (
        0 <= start <= end <= len(source) and 0 <= at <= after <= len(target)
    ):
        raise IndexError
    block = _block_items(source)
    if end - start <= block and start + block <= len(source) and at + block <= len(target):
        _memmove(target, at, source, start, block)
    else:
        _memmove(target, at, source, start, end - start)
    return after
