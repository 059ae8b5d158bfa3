"""Runs a simulation against the wall clock, and keeps its last two ticks to blend between."""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING, Protocol

from sim3d.simulation.inspection.inspector import Agent, Inspector
from sim3d.view.playback.frames import Frame

if TYPE_CHECKING:
    from sim3d.machines.roles import Look
    from sim3d.network.layout.shapes import Layout
    from sim3d.simulation import Simulation, Snapshot, StateChange
    from sim3d.simulation.snapshot import Floats, Rays

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, math.inf)
LONGEST_FRAME_S = 0.3  # time lost to a longer stall is not made up
STEPPING_BUDGET_S = 0.08  # of each frame, so that a speed too high never freezes the window


class Inspecting(Protocol):
    """What a source can tell of its agents, beyond a snapshot. None stands for unknown."""

    def agent(self, agent: int, /) -> Agent | None: ...
    def route(self, agent: int, /) -> Floats | None: ...
    def kerb_waits(self) -> Floats | None: ...


class Source:
    """Whatever the view plays: frames on a layout. With no `simulation`, it can only be watched."""

    def __init__(self, name: str, layout: Layout, simulation: Simulation | None = None) -> None:
        self.name, self.layout, self.simulation = name, layout, simulation
        self.inspector: Inspecting | None = None
        self.looks: dict[str, Look] = simulation.looks if simulation else {}
        self.paused = False
        self.speed = 1.0

    def frame(self) -> Frame:
        raise NotImplementedError

    def advance(self, wall_s: float) -> None:
        """Move on by so much time on the viewer's clock, unless paused."""
        raise NotImplementedError

    def step_once(self) -> None:
        """Pause, and move on to exactly the next snapshot."""
        raise NotImplementedError

    def countdowns(self) -> dict[str, float]:
        """The seconds left, for each pedestrian signal that flashes, where that is known."""
        return {}

    def rays(self) -> Rays | None:
        return None

    def history(self, agent: int) -> list[StateChange] | None:
        """An agent's changes so far; or None, if the view must note them as they happen."""
        return None

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def change_speed(self, notches: int) -> None:
        index = SPEEDS.index(self.speed) + notches
        self.speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]


class Playback(Source):
    simulation: Simulation
    inspector: Inspector

    def __init__(self, simulation: Simulation, budget_s: float = STEPPING_BUDGET_S) -> None:
        super().__init__(simulation.level.name, simulation.network.layout, simulation)
        self.inspector, self._budget_s = Inspector(simulation), budget_s
        self._rays: tuple[Snapshot, Rays] | None = None
        self._before = self._after = simulation.snapshot()
        self._share = 1.0

    def frame(self) -> Frame:
        return Frame(self._before, self._after, self._share)

    def advance(self, wall_s: float) -> None:
        if self.paused:
            return
        if self.speed == math.inf:
            self._share = 1.0
            self._step(math.inf)
            return
        self._share += min(wall_s, LONGEST_FRAME_S) * self.speed / self.simulation.tick
        if self._share > 1:
            ticks, self._share = divmod(self._share, 1)
            self._step(ticks)

    def step_once(self) -> None:
        self.paused, self._share = True, 1.0
        self._step(1)

    def countdowns(self) -> dict[str, float]:
        return self.inspector.countdowns()

    def rays(self) -> Rays:
        if not self._rays or self._rays[0] is not self._after:
            self._rays = self._after, self.simulation.rays()
        return self._rays[1]

    def refresh(self) -> None:
        """Show what a command has changed, without waiting for the next tick."""
        self._after = self.simulation.snapshot()

    def _step(self, ticks: float) -> None:
        deadline, done = time.perf_counter() + self._budget_s, 1
        while done < ticks and time.perf_counter() < deadline:
            self.simulation.step()
            done += 1
        self._before = self._after if done == 1 else self.simulation.snapshot()
        self.simulation.step()
        self._after = self.simulation.snapshot()
