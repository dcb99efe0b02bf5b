"""Shuffles and shards more rows than memory holds."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from noisegram.conf.limits import MIB
from noisegram.corpus.output import RowGroup

BUFFER_BYTES = 128 * MIB
OPEN_GROUPS = 16


def shard(groups: Sequence[RowGroup], index: int, count: int) -> list[RowGroup]:
    """One of `count` shares, whose sizes differ by a row at most.

    With too few groups for each worker to mix its own, all workers take turns in every group.
    """
    total = sum(len(group.rows) for group in groups)
    if len(groups) < count * OPEN_GROUPS:
        own = range(index, total, count)
    else:
        own = range(total * index // count, total * (index + 1) // count)
    shares, start = [], 0
    for group in groups:
        first = own.start - start if own.start > start else (own.start - start) % own.step
        if rows := group.rows[first : max(own.stop - start, 0) : own.step]:
            shares.append(replace(group, rows=rows))
        start += len(group.rows)
    return shares


def interleave(
    groups: Sequence[RowGroup], columns: Sequence[str], random: Generator
) -> Iterator[pa.Table]:
    """Reads several groups at once, the fuller ones faster, so that they end together."""
    # In even waves: a group that joined others as they ended would be read almost alone.
    waves = math.ceil(len(groups) / OPEN_GROUPS)
    for wave in range(waves):
        left = {group.read(columns): len(group.rows) for group in groups[wave::waves]}
        while left:
            weights = np.array(list(left.values())) + 1.0
            reader = list(left)[random.choice(len(left), p=weights / weights.sum())]
            if (table := next(reader, None)) is None:
                del left[reader]
            else:
                left[reader] -= len(table)
                yield table


def shuffle_buffers(tables: Iterable[pa.Table], random: Generator) -> Iterator[pa.Table]:
    """Streams: rows move only within a buffer."""
    held, size = [], 0
    for table in tables:
        held.append(table)
        if (size := size + table.nbytes) >= BUFFER_BYTES:
            yield _drain(held, random)
            size = 0
    if held:
        yield _drain(held, random)


def _drain(held: list[pa.Table], random: Generator) -> pa.Table:
    joined = pa.concat_tables(held).combine_chunks()
    held.clear()
    return joined.take(random.permutation(len(joined)))


def shuffle_all(tables: Iterable[pa.Table], random: Generator, scratch: str) -> Iterator[pa.Table]:
    """Every order is equally likely. Shuffled buffers wait in `scratch`, and are then dealt out."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        spill, runs = f"{folder}/runs", 0
        with pa.OSFile(spill, "wb") as stream:
            for buffer in shuffle_buffers(tables, random):
                with pa.ipc.new_stream(stream, buffer.schema) as writer:
                    writer.write(buffer)
                runs += 1
        if not runs:
            return
        mapped = pa.memory_map(spill)
        left = [pa.ipc.open_stream(mapped).read_all() for _ in range(runs)]
        for rounds_left in range(runs, 0, -1):
            counts = random.binomial([len(run) for run in left], 1 / rounds_left)
            yield _drain([run[:count] for run, count in zip(left, counts, strict=True)], random)
            left = [run[count:] for run, count in zip(left, counts, strict=True)]


def in_runs_of(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """The same rows, in tables of that size but for the last."""
    rest: list[pa.Table] = []
    for table in tables:
        joined = pa.concat_tables([*rest, table])
        whole = len(joined) - len(joined) % rows
        yield from (joined.slice(start, rows) for start in range(0, whole, rows))
        rest = [joined.slice(whole)] if whole < len(joined) else []
    yield from rest
