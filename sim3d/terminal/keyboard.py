"""Single key presses, without waiting for Enter."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit.input import Input, create_input
from prompt_toolkit.keys import Keys

POLL_S = 0.02


class Keyboard:
    def __init__(self, source: Input) -> None:
        self._source = source
        self._pressed = deque[str]()

    def key(self, wait_s: float) -> str:
        """The next key, or "" if none comes in time. Ctrl+C interrupts, as it always does."""
        end = time.monotonic() + wait_s
        self._pressed += (press.key for press in self._source.read_keys())
        while not self._pressed and (left_s := end - time.monotonic()) > 0:
            time.sleep(min(POLL_S, left_s))
            self._pressed += (press.key for press in self._source.read_keys())
        if Keys.ControlC in self._pressed:
            raise KeyboardInterrupt
        if self._source.closed:  # the terminal has gone, so nobody could end a pause
            return "q"
        return self._pressed.popleft() if self._pressed else ""


@contextmanager
def opened_keyboard() -> Iterator[Keyboard | None]:
    """None if standard input is no terminal. The terminal's settings are put back afterwards."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield None
        return
    source = create_input()
    with source.raw_mode():
        yield Keyboard(source)
