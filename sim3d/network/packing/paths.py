"""The one table of samples that all paths share."""

import math

import numpy as np

from sim3d.compiling import Table, new_table
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.tables import BEND_BRAKING_MPS2, SAMPLE, SIDEWAYS_MPS2

SAMPLE_STEP_M = 0.5
TOP_SPEED_MPS = 100.0

Path = tuple[int, int, float, float, float]  # a `PATH` row


class Paths:
    def __init__(self) -> None:
        self._samples: list[Table] = []
        self._count = 0

    def add(self, line: Points) -> Path:
        """Sample a line whose rows are x, y and height."""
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
        self._samples.append(samples)
        self._count += count
        return self._count - count, count, (count - 1) / along[-1], along[-1], curvature.max()

    def table(self) -> Table:
        return np.concatenate(self._samples)


def _bend_speeds(stations: Points, curvature: Points) -> Points:
    """The speed at each point from which every bend ahead on the path can be taken in comfort."""
    squared = SIDEWAYS_MPS2 / np.maximum(curvature, SIDEWAYS_MPS2 / TOP_SPEED_MPS**2)
    slack = 2 * BEND_BRAKING_MPS2 * stations
    return np.sqrt(np.minimum.accumulate((squared + slack)[::-1])[::-1] - slack)
