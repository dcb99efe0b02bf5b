"""Numba's decorators, with this project's options and a cache that sees every source."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from noisegram.conf.characters import PROPERTIES
from noisegram.conf.limits import MAX_REPEAT_NUM
from noisegram.conf.operators import OPERATORS
from noisegram.conf.shipped import table_text

Function = TypeVar("Function", bound=Callable[..., Any])
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]

# Kernels allocate nothing, so they can do without reference counts, which cost more than the edits.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _sources_digest() -> str:
    """Numba checks only a kernel's own file, so an edited callee would run stale."""
    digest = hashlib.sha256(
        repr((PROPERTIES, OPERATORS, MAX_REPEAT_NUM, numba.config.BOUNDSCHECK)).encode()
    )
    digest.update(table_text("unicode.tsv").encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        if b"udfs.jit import" in (code := source.read_bytes()):
            digest.update(code)
    return digest.hexdigest()[:12]


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It releases the GIL."""
    function.__qualname__ += f"_{_sources_digest()}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that kernels call. Left unset, `forceinline` would be taken from the caller."""
    return cast(Function, register_jitable(forceinline=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A helper on a hot path."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
