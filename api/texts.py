"""`noise`: typing noise on texts, in process."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import regex

from noisegram.conf.errors import InputError
from noisegram.conf.languages import language_code
from noisegram.conf.noise import Noise
from noisegram.udfs.buffers import TEXT, as_array, to_series
from noisegram.udfs.hashing import U64, hash_texts, mix, streams
from noisegram.udfs.noise.step import Noisers, by_language, noisers_for

Texts = TypeVar("Texts")

_INLINE_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def noise(
    texts: Texts,
    rate: float = 0.2,
    operators: Iterable[str] | Mapping[str, float] | None = None,
    keyboard: Any = None,
    language: Any = "en",
    protect: Iterable[str | re.Pattern[str]] = (),
    seed: int = 0,
    **settings: Any,
) -> Texts:
    """Changes about `rate` of the eligible words of each text.

    Takes a string, a list, a pandas Series or an Arrow array, and returns the same kind. The
    result depends on the seed, the text and its position. Missing texts stay missing. `language`
    may also give one language for each text. `settings` are the other keys of a `noise` step.
    """
    given = {"rate": rate, "operators": operators, "keyboard": keyboard, "protect": protect}
    noisers = _noisers(_Arguments(given | settings))
    array = _to_arrow(texts)
    drawn = streams(hash_texts(array) + mix(np.arange(len(array), dtype=U64)), str(seed))
    if isinstance(language, str):
        noisy = noisers[language_code(language)](array, drawn)
    elif len(names := _to_arrow(language)) == len(array):
        noisy = by_language(
            names, "en", lambda code, rows: noisers[code](array.take(rows), drawn[rows])
        )
    else:
        raise InputError(f"noise() got {len(names)} languages for {len(array)} texts.")
    return cast(Texts, _like(texts, noisy))


class _Arguments:
    """Settings as a cache key, so that a data loader's calls don't check them again."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.settings = {key: _plain(value) for key, value in given.items() if value is not None}
        self._written = repr(self.settings)

    def __hash__(self) -> int:
        return hash(self._written)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Arguments) and self._written == other._written


def _plain(value: Any) -> Any:
    if isinstance(value, str | float | int):
        return value
    if isinstance(value, re.Pattern | regex.Pattern):
        flags = "".join(letter for flag, letter in _INLINE_FLAGS.items() if value.flags & flag)
        return {"regex": f"(?{flags}){value.pattern}" if flags else value.pattern}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


@lru_cache(maxsize=32)
def _noisers(arguments: _Arguments) -> Noisers:
    return noisers_for(Noise.check(arguments.settings, "noise()"))


def _to_arrow(texts: Any) -> pa.Array:
    try:
        if isinstance(texts, str):
            return pa.array([texts], TEXT)
        if isinstance(texts, list | tuple | np.ndarray):
            return pa.array(texts, TEXT, from_pandas=True)
        if hasattr(texts, "iloc"):
            texts = pa.array(texts, from_pandas=True)
        kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
        if kind in (TEXT, pa.string(), pa.string_view(), pa.null()):
            return as_array(texts.cast(TEXT))
        cause = f"it holds {kind}"
    except (pa.ArrowException, UnicodeError) as error:
        cause = str(error)
    except AttributeError:
        cause = f"this is a {type(texts).__name__}"
    raise InputError(f"noise() takes a string, or a list, Series or Arrow array of them: {cause}.")


def _like(texts: Any, noisy: pa.Array) -> Any:
    if isinstance(texts, str):
        return noisy[0].as_py()
    if isinstance(texts, list | tuple):
        listed = noisy.to_numpy(zero_copy_only=False).tolist()
        return listed if isinstance(texts, list) else tuple(listed)
    if isinstance(texts, np.ndarray):
        return noisy.to_numpy(zero_copy_only=False)
    if hasattr(texts, "iloc"):
        return to_series(noisy, texts.dtype).set_axis(texts.index).rename(texts.name)
    if texts.type in (pa.string(), pa.string_view()):
        noisy = noisy.cast(texts.type)
    return pa.chunked_array([noisy]) if isinstance(texts, pa.ChunkedArray) else noisy
