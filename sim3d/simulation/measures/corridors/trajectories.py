"""What a time-space diagram shows: a few minutes of vehicles and signals along a corridor."""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.simulation.measures.corridors.finding import Direction, Stop
from sim3d.simulation.measures.corridors.travel_times import movements_along
from sim3d.simulation.measures.sampling import Batch
from sim3d.simulation.observer import ASPECT_NAMES

SHORTEST_S, LONGEST_S = 300, 600
MARGIN_M = 120.0  # shown beyond the signals at either end
MOST_VEHICLES = 320
FINENESS = 1 / 1500  # of the diagram's size, to which lines are simplified


class Band(NamedTuple):
    aspect: str
    start_s: float
    end_s: float


class TimeSpace(NamedTuple):
    """One direction. Times are the run's, and places are from the first stop line."""

    start_s: float
    end_s: float
    bands: list[list[Band]]  # for each stop; none where the street only begins
    trajectories: list[list[tuple[float, float]]]  # seconds and metres
    one_in: int  # of so many vehicles is drawn


class Piece(NamedTuple):
    """What one batch adds."""

    times: Table
    aspects: Table  # by sample and stop
    points: Table  # rows of id, time and place


class Tracer:
    """Holds the latest minutes of one direction."""

    def __init__(self, world: World, direction: Direction) -> None:
        self._world, self._length_m = world, direction.length_m
        self._seconds = min(max(60 * math.ceil(direction.free_s / 30), SHORTEST_S), LONGEST_S)
        by_way = np.full(len(world.ways), np.nan)
        by_way[list(direction.ends_m)] = list(direction.ends_m.values())
        self._ends_m = by_way[world.lanes["way"]]
        self._stays_on = np.append(~np.isnan(self._ends_m[world.turns["to_lane"]]), True)
        self._signals = np.array([_signal_of(world, stop) for stop in direction.stops])
        self._pieces: deque[Piece] = deque()

    def add(self, batch: Batch) -> None:
        vehicles, samples, to_line_m = batch.vehicles, batch.vehicle_samples, batch.to_line_m
        at_m = self._ends_m[vehicles["lane"]] - to_line_m
        rows = np.flatnonzero((at_m > -MARGIN_M) & (at_m < self._length_m + MARGIN_M))
        is_on_street = (to_line_m[rows] >= 0) | self._stays_on[vehicles["turn"][rows]]
        rows = rows[is_on_street & (vehicles["kind"][rows] != BICYCLE) & (samples[rows] > 0)]
        points = np.c_[vehicles["id"][rows], batch.times[samples[rows]], at_m[rows]]
        self._pieces.append(Piece(batch.times[1:], batch.aspects[1:, self._signals], points))
        while self._pieces[0].times[-1] < batch.times[-1] - self._seconds:
            self._pieces.popleft()

    def latest(self) -> list[Piece]:
        return list(self._pieces)

    def time_space(self, pieces: list[Piece]) -> TimeSpace:
        if not pieces:
            return TimeSpace(0, 0, [[] for _ in self._signals], [], 1)
        times, aspects, points = map(np.concatenate, zip(*pieces, strict=True))
        is_shown = times >= times[-1] - self._seconds
        times, aspects = times[is_shown].round(1), aspects[is_shown]
        bands = [
            [] if signal == NONE else _bands(times, shown)
            for signal, shown in zip(self._signals, aspects.T, strict=True)
        ]
        points = points[points[:, 1] >= times[0]]
        ids, ranks = np.unique(points[:, 0], return_inverse=True)
        one_in = max(math.ceil(len(ids) / MOST_VEHICLES), 1)
        lines = self._lines(points[ranks % one_in == 0])
        return TimeSpace(float(times[0]), float(times[-1]), bands, lines, one_in)

    def _lines(self, points: Table) -> list[list[tuple[float, float]]]:
        points = points[np.argsort(points[:, 0], kind="stable")]
        steps = np.diff(points, axis=0)
        breaks = np.flatnonzero((steps[:, 0] != 0) | (steps[:, 1] > 1.9) | (steps[:, 2] < -20)) + 1
        size = np.array([self._seconds, self._length_m + 2 * MARGIN_M])
        runs = [run for run in np.split(points[:, 1:] / size, breaks) if len(run) > 1]
        lines = (
            shapely.LineString(run).simplify(FINENESS, preserve_topology=False) for run in runs
        )
        return [
            [(seconds, metres) for seconds, metres in (line.coords * size).round(1).tolist()]
            for line in lines
        ]


def _signal_of(world: World, stop: Stop) -> int:
    signals = world.turns["signal"][np.isin(world.turns["movement"], movements_along(world, stop))]
    return NONE if stop.way_in == NONE else int(next(iter(signals[signals != NONE]), NONE))


def _bands(times: Table, aspects: Table) -> list[Band]:
    changes = [0, *(np.flatnonzero(np.diff(aspects)) + 1).tolist(), len(times) - 1]
    return [
        Band(ASPECT_NAMES[aspects[start]], float(times[start]), float(times[end]))
        for start, end in pairwise(changes)
        if end > start
    ]
