"""Keeps the machine code of entry points between runs.

numba's own cache misses an edit to a callee in another file, never recovers from a damaged file,
and writes into the package if it cannot write elsewhere.
"""

import hashlib
import os
import pickle
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from sim3d.errors import printable
from sim3d.files import atomic_path
from sim3d.jit.interrupts import uninterrupted

_KERNEL_PACKAGES = ("jit", "geometry", "machines/terms", "network", "engine")
_CHECKSUM_BYTES = 32


@cache
def engine_fingerprint(*more: str) -> str:
    """A hash of all the source that kernels are made from, and of some more packages."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for name in (*_KERNEL_PACKAGES, *more):
        for source in sorted((package / name).rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_text(encoding="utf-8").encode())  # whatever its line ends
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path:
    """A folder that the user has chosen must be usable."""
    chosen = os.environ.get("SIM3D_CACHE_DIR")
    folder = Path(chosen or user_cache_path("sim3d")) / engine_fingerprint()
    if chosen and not os.path.isdir(folder):  # noqa: PTH112  Path's raises if access is denied
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ValueError(f"SIM3D_CACHE_DIR: {chosen}: {error.strerror}") from None
    return folder


class EntryCache(NullCache):
    """One file for each way that a function is compiled: a checksum, and then numba's own form."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._name, self._options = f"{function.__module__}.{function.__name__}", options

    def holds(self, signature: Any, context: Any) -> bool:
        return os.path.isfile(self._path(signature, context.codegen()))  # noqa: PTH113

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() != checksum:
            return None
        with uninterrupted():  # LLVM crashes on an object that was left half made
            return _rebuilt(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        """A run can do without its cache, so a failure is only told."""
        path, code = self._path(signature, result.codegen), dumps(result._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(path) as scratch:
                scratch.write_bytes(hashlib.sha256(code).digest() + code)
        except OSError as error:
            _tell_once(f"{path.parent}: {error.strerror}; the next start will compile again")

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = sys.version_info[:2], numba.__version__, np.__version__
        key = repr((signature, self._options, versions, codegen.magic_tuple()))
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.nbc"


def _rebuilt(context: Any, library: Any, function: Any, *rest: Any) -> Any:
    """The bitcode is slow to read, and is needed only if a kernel comes to call this function."""
    name, form, (machine_code, bitcode) = library
    context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
    nothing = binding.parse_assembly("").as_bitcode()
    result = CompileResult._rebuild(context, (name, form, (machine_code, nothing)), function, *rest)
    result.library._get_module_for_linking = cache(lambda: binding.parse_bitcode(bitcode))
    return result


@cache
def _tell_once(message: str) -> None:
    print(f"sim3d: {printable(message)}", file=sys.stderr)
