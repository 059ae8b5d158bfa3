"""Puts frames on a screen at a watchable pace, and obeys the keys."""

import math
import time

from prompt_toolkit.keys import Keys
from rich.console import Console
from rich.control import Control
from rich.segment import Segment, SegmentLines
from rich.style import Style

from sim3d.simulation import Simulation
from sim3d.terminal.frames import Frames, Line
from sim3d.terminal.keyboard import Keyboard

STEP_S = 1.0
FRAME_S = 1 / 15  # of real time
IDLE_S = 0.2  # how soon a paused view notices that the window has a new size
MIN_SPEED, MAX_SPEED = 1 / 8, 1024
HELP = "space pause  enter step  +/- speed  arrows move  z/x zoom  f fit  q quit"
PANS: dict[str, tuple[int, int]] = {
    Keys.Left: (-1, 0),
    Keys.Right: (1, 0),
    Keys.Up: (0, 1),
    Keys.Down: (0, -1),
}

_ASPHALT = "on grey19"
STYLES = {
    name: Style.parse(style)
    for name, style in {
        "land": "none",
        "kerb": "grey54",
        "road": _ASPHALT,
        "line": f"grey74 {_ASPHALT}",
        "centre_line": f"yellow {_ASPHALT}",
        "walk": f"bold green1 {_ASPHALT}",
        "green": "bold grey0 on green3",
        "yellow": "bold grey0 on yellow1",
        "red": "bold grey100 on red3",
        "sign": "bold red3 on grey100",
        "car": "grey0 on sky_blue1",
        "suv": "grey0 on plum1",
        "bicycle": "grey0 on pale_green1",
        "parked": "grey0 on grey62",
        "truck": "grey0 on grey93",
        "bus": "grey0 on orange1",
        "pedestrian": f"bold light_salmon1 {_ASPHALT}",
        "clock": "bold",
        "remark": "bold cyan",
        "hint": "dim",
    }.items()
}


class Player:
    """Holds the run back to a chosen speed. The keys never change the run."""

    def __init__(
        self, simulation: Simulation, seconds: float, console: Console, keyboard: Keyboard | None
    ) -> None:
        self._simulation, self._console, self._keyboard = simulation, console, keyboard
        self._frames = Frames(simulation, seconds, *self._map_size())
        self._has_quit = False

    def start(self, speed: float, paused: bool) -> None:
        self._speed = speed
        self._pause_at = 0.0 if paused and self._keyboard else math.inf  # in simulated seconds
        self._drawn_at = self._due_at = time.monotonic()
        self._draw()

    def show(self) -> bool:
        if not self._has_quit and self._pause_at == math.inf:
            self._keep_pace()
        while not self._has_quit and self._is_paused:
            self._draw()
            size = self._console.size
            while not self._obey_key(IDLE_S) and self._console.size == size:
                pass
            self._due_at = time.monotonic()
        return not self._has_quit

    def leave_last_frame(self) -> None:
        self._frames.trim()
        self._print([*self._frames.picture(), self._frames.legend()])
        self._console.line(2)

    @property
    def _is_paused(self) -> bool:
        return self._simulation.time >= self._pause_at

    def _keep_pace(self) -> None:
        now = time.monotonic()
        # A machine that falls behind does not race to catch up.
        self._due_at = max(self._due_at + self._simulation.tick / self._speed, now - FRAME_S)
        if max(self._due_at, now) - self._drawn_at < FRAME_S:
            return
        self._draw()
        while self._obey_key(max(self._due_at - time.monotonic(), 0)):
            if self._has_quit or self._pause_at < math.inf:
                return

    def _obey_key(self, wait_s: float) -> bool:
        """Wait for a key, and say whether one came."""
        if not self._keyboard:
            time.sleep(wait_s)
            return False
        key, now = self._keyboard.key(wait_s).lower(), self._simulation.time
        if key == "q":
            self._has_quit = True
        elif key in (" ", "p"):
            self._pause_at = math.inf if self._is_paused else now
        elif key in (Keys.Enter, Keys.ControlJ, "n", "s", "."):
            self._pause_at = math.floor(now) + STEP_S
        elif key in ("+", "=", "-"):
            self._speed = min(max(self._speed * (0.5 if key == "-" else 2), MIN_SPEED), MAX_SPEED)
        elif key in ("z", "x"):
            self._frames.zoom(1 if key == "z" else -1)
        elif key == "f":
            self._frames.toggle_whole()
        elif key in PANS:
            self._frames.pan(*PANS[key])
        return bool(key)

    def _map_size(self) -> tuple[int, int]:
        columns, rows = self._console.size
        return columns, max(rows - 2 - bool(self._keyboard), 1)

    def _draw(self) -> None:
        self._drawn_at = time.monotonic()
        self._frames.resize(*self._map_size())
        picture = self._frames.picture("paused" if self._is_paused else f"x{self._speed:g}")
        lines = [*picture, self._frames.legend(), *[[(HELP, "hint")]] * bool(self._keyboard)]
        with self._console:  # one write, so that nothing flickers
            self._console.control(Control.home())
            self._print(lines[: self._console.height])

    def _print(self, lines: list[Line]) -> None:
        columns = self._console.width
        styled = [[Segment(text, STYLES[style]) for text, style in line] for line in lines]
        rows = [Segment.adjust_line_length(line, columns) for line in styled]
        for row in rows[:-1]:
            row.append(Segment.line())
        self._console.print(SegmentLines(rows), end="", crop=False)
