"""The one table of samples that all paths share."""

import math
from typing import NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.network.roads.calming import Bump, over_bumps
from sim3d.network.roads.legs import ShapeCache
from sim3d.network.tables.rows import BEND_BRAKING_MPS2, SAMPLE, SIDEWAYS_MPS2

SAMPLE_STEP_M = 0.5
TOP_SPEED_MPS = 100.0
MOST_TIGHTNESS = 1.35
TIGHT_BEND_M = 14.0  # below this radius, drivers accept more sideways acceleration
LEAST_CURVATURE = SIDEWAYS_MPS2 / TOP_SPEED_MPS**2

Path = tuple[int, int, float, float, float]  # a `PATH` row


class Sampled(NamedTuple):
    samples: Points  # a column for each field of `SAMPLE`
    length_m: float
    curvature: float  # the greatest


class Paths:
    """Takes lines whose rows are x, y and height. A cache keeps their samples for another build."""

    def __init__(self, cache: ShapeCache | None) -> None:
        self._cache = cache
        # It grows in place, after the engine's spare row, so a large level never holds two copies.
        self._samples = bytearray(SAMPLE.itemsize)

    def add(self, line: Points, bumps: list[Bump] | None = None, *, is_dense: bool = False) -> Path:
        """A straight and level line has only two samples, unless it has bumps or `is_dense`."""
        if bumps or is_dense:
            return self._append(*_sampled(line, bumps or []))
        return self._append(*self.sampled(line))

    def add_copy(self, original: Sampled, shift: Points) -> Path:
        samples = original.samples.copy()
        samples[:, :2] += shift
        return self._append(samples, original.length_m, original.curvature)

    def sampled(self, line: Points) -> Sampled:
        if len(line) == 2 and line[0, 2] == line[1, 2]:
            return _sampled_ends(line)
        if self._cache is None:
            return _sampled(line)
        if (key := ("samples", line.tobytes())) not in self._cache:
            self._cache[key] = _sampled(line)
        return self._cache[key]

    def table(self) -> Table:
        return np.frombuffer(self._samples, SAMPLE)[1:]

    def _append(self, samples: Points, length_m: float, curvature: float) -> Path:
        first, count = len(self._samples) // SAMPLE.itemsize - 1, len(samples)
        self._samples += samples.tobytes()
        return first, count, (count - 1) / length_m, length_m, curvature


def _sampled(line: Points, bumps: list[Bump] | None = None) -> Sampled:
    plan, heights = line[:, :2], line[:, 2]
    along = polyline.stations(plan)
    length_m = float(along[-1])
    needs_only_ends = polyline.is_straight(plan, length_m) and np.ptp(heights) == 0
    count = 2 if needs_only_ends and bumps is None else math.ceil(length_m / SAMPLE_STEP_M) + 1
    stations = polyline.evenly(length_m, count)
    points = polyline.points_at(plan, stations, along)
    curvature = polyline.curvature(points)
    rise_m, top_mps = over_bumps(points, bumps or [])
    z = np.interp(stations, along, heights) + rise_m
    speeds = _bend_speeds(stations, curvature, top_mps)
    samples = np.column_stack([points, z, polyline.directions(points), speeds])
    return Sampled(samples, length_m, curvature.max())


def _sampled_ends(line: Points) -> Sampled:
    """Bit for bit what `_sampled` makes of a straight and level line, in a tenth of the time."""
    start, end = line.tolist()
    dx, dy = end[0] - start[0], end[1] - start[1]
    length_m = float(np.hypot(dx, dy))
    dx, dy = 2 * (dx / length_m), 2 * (dy / length_m)
    size, slack = float(np.hypot(dx, dy)), 2 * BEND_BRAKING_MPS2 * length_m
    squared = SIDEWAYS_MPS2 / LEAST_CURVATURE
    samples = [
        (*start, dx / size, dy / size, math.sqrt(squared)),
        (*end, dx / size, dy / size, math.sqrt(squared + slack - slack)),
    ]
    return Sampled(np.array(samples), length_m, 0.0)


def _bend_speeds(stations: Points, curvature: Points, top_mps: Points) -> Points:
    """The speed at each point from which every bend and bump ahead can be taken in comfort."""
    sideways_mps2 = SIDEWAYS_MPS2 * np.sqrt(np.clip(TIGHT_BEND_M * curvature, 1, MOST_TIGHTNESS))
    squared = np.minimum(sideways_mps2 / np.maximum(curvature, LEAST_CURVATURE), top_mps**2)
    slack = 2 * BEND_BRAKING_MPS2 * stations
    return np.sqrt(np.minimum.accumulate((squared + slack)[::-1])[::-1] - slack)
