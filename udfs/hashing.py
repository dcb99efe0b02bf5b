"""The one hash (XXH64) behind row keys and the split, and the mixer behind random draws."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.udfs.buffers import TEXT, to_buffers
from noisegram.udfs.jit import Bytes, Ints, inline, kernel

U64 = np.uint64
PRIME_1 = U64(0x9E3779B185EBCA87)
PRIME_2 = U64(0xC2B2AE3D27D4EB4F)
PRIME_3 = U64(0x165667B19E3779F9)
PRIME_4 = U64(0x85EBCA77C2B2AE63)
PRIME_5 = U64(0x27D4EB2F165667C5)
# The seed of Spark's `xxhash64`, so that users can compute the split in SQL.
SEED = U64(42)


@inline
def mix(value: Any) -> Any:
    """SplitMix64's finaliser, on a uint64 or an array of them."""
    value = (value ^ (value >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> U64(27))) * U64(0x94D049BB133111EB)
    return value ^ (value >> U64(31))


@inline
def _rotate(value: U64, bits: int) -> U64:
    return (value << U64(bits)) | (value >> U64(64 - bits))


@inline
def _read(data: Bytes, at: int, size: int) -> U64:
    value = U64(0)
    for index in range(size):
        value |= U64(data[U64(at) + U64(index)]) << U64(8 * index)
    return value


@inline
def _round(state: U64, lane: U64) -> U64:
    return _rotate(state + lane * PRIME_2, 31) * PRIME_1


@inline
def _stripes(data: Bytes, start: int, end: int) -> U64:
    a, b, c, d = SEED + PRIME_1 + PRIME_2, SEED + PRIME_2, SEED, SEED - PRIME_1
    for at in range(start, end, 32):
        a, b = _round(a, _read(data, at, 8)), _round(b, _read(data, at + 8, 8))
        c, d = _round(c, _read(data, at + 16, 8)), _round(d, _read(data, at + 24, 8))
    state = _rotate(a, 1) + _rotate(b, 7) + _rotate(c, 12) + _rotate(d, 18)
    for lane in (a, b, c, d):
        state = (state ^ _round(U64(0), lane)) * PRIME_1 + PRIME_4
    return state


@inline
def _xxh64(data: Bytes, start: int, end: int) -> U64:
    at = end - (end - start) % 32
    state = (_stripes(data, start, at) if at > start else SEED + PRIME_5) + U64(end - start)
    while at + 8 <= end:
        state = _rotate(state ^ _round(U64(0), _read(data, at, 8)), 27) * PRIME_1 + PRIME_4
        at += 8
    if at + 4 <= end:
        state = _rotate(state ^ (_read(data, at, 4) * PRIME_1), 23) * PRIME_2 + PRIME_3
        at += 4
    for last in range(at, end):
        state = _rotate(state ^ (U64(data[last]) * PRIME_5), 11) * PRIME_1
    state = (state ^ (state >> U64(33))) * PRIME_2
    state = (state ^ (state >> U64(29))) * PRIME_3
    return state ^ (state >> U64(32))


@kernel
def _hash_rows(data: Bytes, offsets: Ints, hashes: Any) -> None:
    for row in range(len(hashes)):
        hashes[row] = _xxh64(data, offsets[row], offsets[row + 1])


def hash_texts(texts: pa.Array) -> np.typing.NDArray[U64]:
    hashes = np.empty(len(texts), U64)
    _hash_rows(*to_buffers(texts), hashes)
    return hashes


def streams(keys: Any, purpose: str) -> Any:
    """Where each row's counter-based generator starts. `purpose` names the seed and the copy."""
    return mix(mix(keys) ^ _hash_purpose(purpose))


@lru_cache(maxsize=4096)
def _hash_purpose(purpose: str) -> Any:
    return hash_texts(pa.array([purpose], TEXT))[0]
