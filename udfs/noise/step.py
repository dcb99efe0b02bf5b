"""The `noise` step on an Arrow column."""

from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.conf.steps import Noise
from noisegram.udfs.buffers import allocate, from_buffers, read_only, to_buffers
from noisegram.udfs.noise.by_rate import HEADROOM, add_noise
from noisegram.udfs.noise.masks import compile_patterns, protected_bytes
from noisegram.udfs.noise.spans import scratch_for
from noisegram.udfs.noise.tables import build_rules
from noisegram.udfs.noise.word import WORD


class Noiser:
    """Holds only tables that never change, so threads may share one."""

    def __init__(self, settings: Noise, language: str) -> None:
        self.rate = settings.rate
        self.rules = build_rules(settings, language)
        self.patterns = compile_patterns(settings, language)

    def __call__(self, texts: pa.Array, streams: Any, boost: float = 1.0) -> pa.Array:
        """`streams` holds each row's uint64 of randomness; `boost` multiplies the rate."""
        buffers = to_buffers(texts)
        mask = protected_bytes(texts, self.patterns)
        inputs = (*buffers, mask, read_only(streams), min(self.rate * boost, 1.0), self.rules)
        scratch = (np.empty(1, WORD), scratch_for(buffers.offsets))
        offsets = np.zeros(len(texts) + 1, np.int64)
        out = allocate(buffers.size * 5 // 4 + 2 * HEADROOM)
        while not add_noise(*inputs, *scratch, out, offsets):
            out = allocate(2 * len(out))
        return from_buffers(out, offsets, texts.is_valid() if texts.null_count else None)
