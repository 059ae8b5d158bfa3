"""Compiles entry points into the cache in a process of their own.

Whatever it fails to do, the process that started it does afterwards, so its errors are not shown.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Any

from sim3d.garbage import no_garbage_collection
from sim3d.jit.cache import cache_folder
from sim3d.jit.shortcuts import shortcuts


@contextmanager
def compiled_meanwhile(signatures: Mapping[Any, Any]) -> Iterator[None]:
    """The end of the block waits for them."""
    work = [(f"{each.__module__}:{each.__name__}", signatures[each]) for each in signatures]
    command = [sys.executable, "-P", "-c", f"import {__name__} as work; work.main()"]
    env, process = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, None
    with ExitStack() as ending:
        with suppress(OSError), TemporaryFile() as orders:
            pickle.dump(work, orders)
            orders.seek(0)
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(command, env=env, stdin=orders, stdout=quiet, stderr=quiet)
            ending.callback(process.wait)
            ending.callback(process.kill)
        yield
        if process:
            process.wait()


def main() -> None:
    """Where several programs start at once, one such process serves them all."""
    from filelock import FileLock

    with FileLock(cache_folder() / "second_core.lock", timeout=0), no_garbage_collection():
        work = [(resolve_name(name), each) for name, each in pickle.load(sys.stdin.buffer)]
        with shortcuts():
            for function, signature in work:
                function.compile(signature)
