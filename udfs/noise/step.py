"""The `noise` and `noisemix` steps on an Arrow column."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.conf.languages import NO_LANGUAGE, find_language
from noisegram.conf.noise import Noise, NoiseMix
from noisegram.udfs.buffers import allocate, from_buffers, read_only, to_buffers
from noisegram.udfs.hashing import mix
from noisegram.udfs.jit import Bytes
from noisegram.udfs.noise.building import noise_rules, noisemix_rules
from noisegram.udfs.noise.by_frequency import add_noisemix
from noisegram.udfs.noise.by_rate import add_noise
from noisegram.udfs.noise.masks import compile_patterns, protected_bytes
from noisegram.udfs.noise.spans import HEADROOM, scratch_for
from noisegram.udfs.noise.word import WORD

# How hard each try at a copy that differs pushes: the least edits expected in a row for `noise`,
# and the factor on every frequency for `noisemix`. The last try changes all that it can.
ATTEMPTS = [(0, 1), *[(0.5, 1)] * 3, *[(1, 2)] * 4, (2, 4), (2, 16), (4, 64), (1e9, 1e9)]


class Noiser:
    """A step for one language. Its tables never change, so threads may share one."""

    def __init__(self, settings: Noise | NoiseMix, language: str) -> None:
        self.patterns = compile_patterns(settings, language)
        self.is_noisemix = isinstance(settings, NoiseMix)
        if isinstance(settings, Noise):
            self.passes = [noise_rules(settings, language)]
        else:
            blocks = (settings.word_perturbation, settings.sentence_perturbation)
            self.passes = [noisemix_rules(settings, block, language) for block in blocks]

    def __call__(
        self,
        texts: pa.Array,
        streams: Any,
        attempt: int = 0,
        mark: Callable[[pa.Array, Bytes], None] | None = None,
    ) -> pa.Array:
        """`streams` holds each row's uint64 of randomness."""
        kernel = add_noisemix if self.is_noisemix else add_noise
        strength = ATTEMPTS[attempt][self.is_noisemix]
        for number, rules in enumerate(self.passes):
            buffers = to_buffers(texts)
            mask = protected_bytes(texts, self.patterns, mark)
            drawn = read_only(mix(streams) if number else streams)
            inputs = (*buffers, mask, drawn, float(strength), rules)
            scratch = (np.empty(1, WORD), scratch_for(buffers.offsets))
            offsets = np.zeros(len(texts) + 1, np.int64)
            out = allocate(buffers.size * 5 // 4 + 2 * HEADROOM)
            while not kernel(*inputs, *scratch, out, offsets):
                out = allocate(2 * len(out))
            texts = from_buffers(out, offsets, texts.is_valid() if texts.null_count else None)
        return texts


class Noisers(dict[str, Noiser]):
    """A step for each language, built when the language is first met."""

    def __init__(self, settings: Noise | NoiseMix) -> None:
        self.settings = settings

    def __missing__(self, language: str) -> Noiser:
        return self.setdefault(language, Noiser(self.settings, language))


def noisers_for(settings: Noise | NoiseMix) -> Noisers:
    """Building the tables takes longer than a small table's noise, so equal settings share them."""
    return _shared_noisers(type(settings), settings.model_dump_json())


@lru_cache(maxsize=16)
def _shared_noisers(kind: type[Noise | NoiseMix], settings: str) -> Noisers:
    return Noisers(kind.model_validate_json(settings))


def by_language(names: pa.Array, default: str, make: Callable[[str, Any], pa.Array]) -> pa.Array:
    """Calls `make` with each language and the numbers of its rows, and puts the rows back in order.

    A row without a language gets the default, and one in an unknown language goes by its script.
    """
    encoded = names.fill_null("").dictionary_encode()
    codes = [
        find_language(name) or NO_LANGUAGE if name.strip() else default
        for name in encoded.dictionary.to_pylist()
    ]
    languages, language_of_name = np.unique(codes or [default], return_inverse=True)
    language_of_row = language_of_name[encoded.indices.to_numpy()]
    groups = [np.flatnonzero(language_of_row == number) for number in range(len(languages))]
    made = [make(str(language), rows) for language, rows in zip(languages, groups, strict=True)]
    return pa.concat_arrays(made).take(np.argsort(np.concatenate(groups)))
