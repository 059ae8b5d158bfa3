"""Shows a run on a terminal, or else in a pipe, as fast as its frames come."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from rich.console import Console

from sim3d.simulation import Simulation
from sim3d.terminal.frames import Frames, Line
from sim3d.terminal.keyboard import opened_keyboard
from sim3d.terminal.player import STEP_S, Player

PIPE_COLUMNS, PIPE_ROWS = 161, 81

Show = Callable[[], bool]


@contextmanager
def watching(
    simulation: Simulation, seconds: float, file: TextIO, speed: float, paused: bool
) -> Iterator[Show]:
    """Yield a function to call at the start and after each tick: False once the user quits."""
    console = Console(file=file, highlight=False)
    if not file.isatty() or console.is_dumb_terminal:
        yield _frame_printer(simulation, seconds, file)
        return
    with ExitStack() as restoring:
        keyboard = restoring.enter_context(opened_keyboard())
        restoring.enter_context(console.screen())
        player = Player(simulation, seconds, console, keyboard)
        player.start(speed, paused)

        def show_until_quit() -> bool:
            if not (is_watched := player.show()):
                restoring.close()  # at once, for a recording runs on to its end
            return is_watched

        yield show_until_quit
    player.leave_last_frame()


def _frame_printer(simulation: Simulation, seconds: float, file: TextIO) -> Show:
    """One plain frame for each simulated second, and one for the end."""
    frames = Frames(simulation, seconds, PIPE_COLUMNS, PIPE_ROWS)
    frames.trim()
    last, due_s = simulation.ticks_in(seconds), 0.0
    print(_plain(frames.legend()), end="\n\n", file=file)

    def show() -> bool:
        nonlocal due_s
        if simulation.time >= due_s or simulation.ticks_in(simulation.time) == last:
            due_s = math.floor(simulation.time) + STEP_S
            print(*map(_plain, frames.picture()), "", sep="\n", file=file, flush=True)
        return True

    return show


def _plain(line: Line) -> str:
    return "".join(text for text, _ in line).rstrip()
