"""The decorators that turn plain functions into machine code, and the cache that keeps it."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from platformdirs import user_cache_path

from sim3d.jit.linking import EntryCache, EntryPipeline, LinkedFunction

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one row of a table; kernels read and write its fields as attributes
Table = Any  # an array of records

NONE = -1  # in any field that holds an index or an id

# Kernels allocate nothing, so reference counting (`_nrt`) would only cost time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL_SOURCES = (
    "jit/*.py",
    "geometry/*.py",
    "machines/*.py",
    "network/**/*.py",
    "engine/**/*.py",
)


def record_type(**fields: Any) -> np.dtype:
    """The type of a table's rows. Python's `int` stands for 64 bits, so kernels see one size."""
    return np.dtype([(name, np.dtype(kind)) for name, kind in fields.items()], align=True)


def new_table(rows: int, row_type: np.dtype, **columns: Any) -> Table:
    """A table of zeros, but for the columns given."""
    table = np.zeros(rows, row_type)
    for name, values in columns.items():
        table[name] = values
    return table


@cache
def cache_folder() -> Path:
    """Where compiled code is kept.

    numba misses an edit to a callee in another file, so the folder is named after all sources.
    """
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{numba.__version__} {np.__version__}".encode())
    for pattern in _KERNEL_SOURCES:
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    root = os.environ.get("SIM3D_CACHE_DIR") or user_cache_path("sim3d")
    return Path(root) / digest.hexdigest()[:16]


def kernel(function: Function) -> Function:
    """Compile a function that other kernels call."""
    return cast(Function, LinkedFunction(function, _OPTIONS))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result between runs."""
    compiled = numba.njit(nogil=True, pipeline_class=EntryPipeline, **_OPTIONS)(function)
    others_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder())
    try:
        compiled._cache = EntryCache(function)
    finally:
        numba.config.CACHE_DIR = others_folder
    return cast(Function, compiled)
