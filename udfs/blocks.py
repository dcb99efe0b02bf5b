"""Looks at many bytes at once. LLVM turns this into the processor's vector instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from noisegram.udfs.jit import inline

WIDTH = 64
_BYTE, _BITS = ir.IntType(8), ir.IntType(WIDTH)
_BLOCK = ir.VectorType(_BYTE, WIDTH)


def _load(context: Any, builder: Any, kind: Any, data: Any, at: Any, block: Any) -> Any:
    """Zeros stand for the bytes past the array's end, which are never read."""
    array = context.make_array(kind)(context, builder, data)
    start, left = builder.gep(array.data, [at]), builder.sub(array.nitems, at)
    source, size = cgutils.alloca_once_value(builder, start), left.type(block.count)
    with builder.if_then(builder.icmp_signed("<", left, size), likely=False):
        padded = builder.bitcast(cgutils.alloca_once_value(builder, block(None)), start.type)
        cgutils.raw_memcpy(builder, padded, start, left, 1)
        builder.store(padded, source)
    return builder.load(builder.bitcast(builder.load(source), block.as_pointer()), align=1)


@intrinsic  # type: ignore[untyped-decorator]
def eight_bytes(context: Any, data: Any, at: Any) -> Any:
    """As one integer, the first lowest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = _load(context, builder, data, values[0], values[1], ir.VectorType(_BYTE, 8))
        return builder.bitcast(block, _BITS)

    return types.int64(data, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def bytes_between(context: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each byte from `at` on, the first lowest: is it from `low` to `high`?"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = _load(context, builder, data, values[0], values[1], _BLOCK)
        first, last = (_repeated(builder, value) for value in values[2:])
        fits = builder.icmp_unsigned("<=", builder.sub(block, first), builder.sub(last, first))
        return builder.bitcast(fits, _BITS)

    return types.int64(data, types.int64, types.uint8, types.uint8), generate


def _repeated(builder: Any, byte: Any) -> Any:
    one = builder.insert_element(_BLOCK(None), byte, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(context: Any, bits: Any) -> Any:
    """Its place; 64 if there is none."""
    return types.int64(types.int64), lambda _, b, __, values: b.cttz(values[0], cgutils.false_bit)


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@inline
def bits_below(place: int) -> int:
    return ~(-1 << place)
