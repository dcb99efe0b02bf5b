"""Numba's decorators, with this project's options and a cache that sees every source."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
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
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the install nor the home folder is writable, as on executors.
        with contextlib.suppress(RuntimeError, OSError), _caching_in_temporary_folder():
            compiled.enable_caching()
    return cast(Function, compiled)


@contextlib.contextmanager
def _caching_in_temporary_folder() -> Iterator[None]:
    """A cache is code, so the folder must be one that no one else can write to."""
    folder = Path(tempfile.gettempdir(), f"noisegram-kernels-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o022:
        raise PermissionError(folder)
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = before


def helper(function: Function) -> Function:
    """A function that kernels call. Left unset, `forceinline` would be taken from the caller."""
    return cast(Function, register_jitable(forceinline=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A helper on a hot path."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
