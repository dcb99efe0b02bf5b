"""An epoch's batches, tokenised ahead of their use."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from noisegram.training.encoding import Encoder
from noisegram.training.examples import BATCH_BYTES, Examples

# Enough to bridge the refill of the shuffle buffer.
CHUNKS_AHEAD = 12

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Runs `items` in a thread. Arrow and the kernels release the GIL."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(CHUNKS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def encoded_batches(
    examples: Examples,
    encoder: Encoder,
    size: int,
    seed: int,
    epoch: int,
    shard: tuple[int, int] = (0, 1),
) -> Iterator[tuple[Any, Any]]:
    """Encodes many batches at a time, since each call to Arrow has a fixed cost."""
    rows = size * max(min(examples.batch_rows, BATCH_BYTES // encoder.row_bytes) // size, 1)
    chunks = examples.shuffled(seed, epoch, rows, shard)
    encoded = ((encoder.texts(texts), encoder.labels(labels)) for texts, labels in chunks)
    for ids, labels in read_ahead(encoded):
        for start in range(0, len(ids), size):
            yield ids[start : start + size], labels[start : start + size]
