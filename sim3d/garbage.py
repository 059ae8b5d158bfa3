"""Pauses Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_garbage_collection(*, is_kept: bool = False) -> Iterator[None]:
    """For work that makes a million objects that live on, where scanning them wastes seconds.

    With `is_kept`, they count as old afterwards, and so are spared the next scan too.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if is_kept and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
