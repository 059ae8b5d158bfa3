"""The one table of samples that all paths share."""

import math

import numpy as np

from sim3d.compiling import Table, new_table
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.roads import Memo
from sim3d.network.tables import BEND_BRAKING_MPS2, SAMPLE, SIDEWAYS_MPS2

SAMPLE_STEP_M = 0.5
TOP_SPEED_MPS = 100.0

Path = tuple[int, int, float, float, float]  # a `PATH` row


class Paths:
    def __init__(self, memo: Memo) -> None:
        self._samples: list[Table] = []
        self._count, self._memo = 0, memo

    def add(self, line: Points) -> Path:
        """Sample a line whose rows are x, y and height."""
        if (key := ("samples", line.tobytes())) not in self._memo:
            self._memo[key] = _sampled(line)
        samples, length_m, curvature = self._memo[key]
        first, count = self._count, len(samples)
        self._samples.append(samples)
        self._count += count
        return first, count, (count - 1) / length_m, length_m, curvature

    def table(self) -> Table:
        return np.concatenate(self._samples, dtype=SAMPLE)


def _sampled(line: Points) -> tuple[Table, float, float]:
    """The samples, the line's length, and its greatest curvature."""
    plan, heights = line[:, :2], line[:, 2]
    along = polyline.stations(plan)
    points = polyline.resample(plan, SAMPLE_STEP_M)
    count = len(points) if np.ptp(heights) == 0 else math.ceil(along[-1] / SAMPLE_STEP_M) + 1
    stations = np.linspace(0, along[-1], count)
    points = polyline.points_at(plan, stations)
    curvature = polyline.curvature(points)
    samples = new_table(count, SAMPLE, z=np.interp(stations, along, heights))
    samples["speed"] = _bend_speeds(stations, curvature)
    samples["x"], samples["y"] = points.T
    samples["dx"], samples["dy"] = polyline.directions(points).T
    return samples, along[-1], curvature.max()


def _bend_speeds(stations: Points, curvature: Points) -> Points:
    """The speed at each point from which every bend ahead on the path can be taken in comfort."""
    squared = SIDEWAYS_MPS2 / np.maximum(curvature, SIDEWAYS_MPS2 / TOP_SPEED_MPS**2)
    slack = 2 * BEND_BRAKING_MPS2 * stations
    return np.sqrt(np.minimum.accumulate((squared + slack)[::-1])[::-1] - slack)
