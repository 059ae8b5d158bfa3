"""The decorators that turn plain functions into machine code."""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba

from sim3d.garbage import no_garbage_collection
from sim3d.jit.cache import EntryCache
from sim3d.jit.linking import LinkedFunction, compiled_alone
from sim3d.jit.progress import progress_shown
from sim3d.jit.second_core import compiled_meanwhile
from sim3d.jit.shortcuts import shortcuts

Function = TypeVar("Function", bound=Callable[..., Any])

# In debug mode, an index beyond its table raises IndexError instead of corrupting memory.
IS_DEBUG = os.environ.get("SIM3D_DEBUG", "0") not in ("", "0")

_OPTIONS = {
    "_nrt": False,  # kernels allocate nothing, so reference counting would only cost time
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "boundscheck": IS_DEBUG,
    "forceinline": False,  # or a kernel would take it from its first caller
}


def kernel(function: Function) -> Function:
    """Compile a function that other kernels call. A test can call it too, which compiles it."""
    return cast(Function, LinkedFunction(function, _OPTIONS))


def inlined(function: Function) -> Function:
    """A kernel that is copied into each caller, where a profile shows that the call costs time."""
    return cast(Function, LinkedFunction(function, _OPTIONS | {"forceinline": True}))


def seldom(function: Function) -> Function:
    """A kernel that few agents need in a tick, so that its callers are laid out for the others."""
    return cast(Function, LinkedFunction(function, _OPTIONS, is_seldom=True))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result between runs."""
    return _cached(function, is_brief=False)


def brief_entry_point(function: Function) -> Function:
    """One whose work costs less than Python's call of it, and so is not worth optimising."""
    return _cached(function, is_brief=True)


def _cached(function: Function, is_brief: bool) -> Function:
    compiled = compiled_alone(function, _OPTIONS, is_brief)
    compiled._cache = EntryCache(function, _OPTIONS)
    return cast(Function, compiled)


def compile_now(
    examples: Mapping[Any, tuple[Any, ...]], notice: str, *, largest: Any = None
) -> None:
    """Ready entry points for arguments like these. If any is not in the cache, show progress.

    While the `largest` of them is compiled, a second core may take the rest.
    """
    signatures = {function: tuple(map(numba.typeof, each)) for function, each in examples.items()}
    with shortcuts(), progress_shown(examples, notice), no_garbage_collection(is_kept=True):
        if largest and most_threads() > 1 and not _is_ready(largest, signatures[largest]):
            signature = signatures.pop(largest)
            with compiled_meanwhile(signatures):
                largest.compile(signature)
        for function, signature in signatures.items():
            function.compile(signature)


def _is_ready(function: Any, signature: Any) -> bool:
    return signature in function.overloads or function._cache.holds(signature, function.targetctx)


def most_threads() -> int:
    """The cores that this process may use, unless NUMBA_NUM_THREADS says fewer."""
    return int(numba.config.NUMBA_NUM_THREADS)
