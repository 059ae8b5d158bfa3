"""A road's course as a table of rows, each with the road's traits at that point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points

Indices = NDArray[Any]  # of rows; or a mask of them

ROW_M = 3.0
# The columns after x and y.
LAYER, AHEAD, BACK, LEFT, RIGHT, STREET = range(2, 8)
_REVERSED = [0, 1, LAYER, BACK, AHEAD, RIGHT, LEFT, STREET]
_LEAST_BLEND_M = 25.0
_BLEND = 5.0  # metres along a road for each metre that its end moves aside


def turned_round(line: Points) -> Points:
    return line[::-1, _REVERSED]


def slanted(line: Points, shift: Points) -> Points:
    """A line whose start has moved aside, by less and less farther along."""
    along, line = polyline.stations(line[:, :2]), line.copy()
    blend_m = min(max(_LEAST_BLEND_M, _BLEND * np.hypot(*shift)), max(along[-1], 1e-9))
    line[:, :2] += np.outer(np.clip(1 - along / blend_m, 0, 1), shift)
    return line


def rows_at(line: Points, distances: Points) -> Points:
    """New rows along a line. Each takes its other columns from the nearest old one."""
    along = polyline.stations(line[:, :2])
    rows = line[np.rint(np.interp(distances, along, np.arange(len(line)))).astype(int)]
    rows[:, :2] = polyline.points_at(line[:, :2], distances, along)
    return rows


def densified(line: Points, step_m: float = ROW_M) -> Points:
    length_m = polyline.length(line[:, :2])
    return rows_at(line, np.linspace(0, length_m, max(round(length_m / step_m), 2) + 1))
