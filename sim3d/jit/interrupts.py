"""Holds back Ctrl+C and its like, through work that must not be left half done."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Only the main thread hears them."""
    numbers = _STOPS if current_thread() is main_thread() else ()
    usual = {each: signal.getsignal(each) for each in numbers if callable(signal.getsignal(each))}
    heard: list[int] = []
    for each in usual:
        signal.signal(each, lambda number, frame: heard.append(number))
    try:
        yield
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)
        for number in heard:
            signal.raise_signal(number)
