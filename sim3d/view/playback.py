"""Runs a simulation against the wall clock, and blends its last two ticks into smooth motion."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim3d.view.mesh import Floats

if TYPE_CHECKING:
    from sim3d.simulation import Simulation, Snapshot

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
LONGEST_FRAME_S = 0.3  # time lost to a longer stall is not made up
STEPPING_BUDGET_S = 0.08  # of each frame, so that a speed too high never freezes the window


class Frame(NamedTuple):
    """An instant at or just before a snapshot, with a row for each of the snapshot's."""

    snapshot: Snapshot
    time: float
    x: Floats
    y: Floats
    z: Floats
    heading: Floats
    distance: Floats


def still(snapshot: Snapshot) -> Frame:
    return Frame(
        snapshot,
        snapshot.time,
        snapshot.x,
        snapshot.y,
        snapshot.z,
        snapshot.heading,
        snapshot.distance,
    )


def blend(before: Snapshot, after: Snapshot, share: float) -> Frame:
    """The instant `share` of the way between two snapshots. A newcomer stays where it appeared."""
    if not len(before):
        return still(after)
    rows = np.minimum(np.searchsorted(before.id, after.id), len(before) - 1)
    back = (1 - share) * (before.id[rows] == after.id)
    turn = (after.heading - before.heading[rows] + np.pi) % (2 * np.pi) - np.pi
    return Frame(
        snapshot=after,
        time=before.time + share * (after.time - before.time),
        x=after.x - back * (after.x - before.x[rows]),
        y=after.y - back * (after.y - before.y[rows]),
        z=after.z - back * (after.z - before.z[rows]),
        heading=after.heading - back * turn,
        distance=after.distance - back * (after.distance - before.distance[rows]),
    )


class Playback:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.paused = False
        self.speed = 1.0
        self._before = self._after = simulation.snapshot()
        self._share = 1.0

    @property
    def snapshot(self) -> Snapshot:
        return self._after

    def frame(self) -> Frame:
        return blend(self._before, self._after, self._share)

    def advance(self, wall_s: float) -> None:
        if self.paused:
            return
        self._share += min(wall_s, LONGEST_FRAME_S) * self.speed / self.simulation.tick
        if self._share > 1:
            ticks, self._share = divmod(self._share, 1)
            self._step(int(ticks))

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def step_once(self) -> None:
        self.paused, self._share = True, 1.0
        self._step(1)

    def change_speed(self, notches: int) -> None:
        index = SPEEDS.index(self.speed) + notches
        self.speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]

    def _step(self, ticks: int) -> None:
        deadline = time.perf_counter() + STEPPING_BUDGET_S
        for _ in range(ticks - 1):
            self.simulation.step()
            if time.perf_counter() > deadline:
                break
        self._before = self._after if ticks == 1 else self.simulation.snapshot()
        self.simulation.step()
        self._after = self.simulation.snapshot()
