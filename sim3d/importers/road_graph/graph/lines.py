"""A road's course as a table of rows, each with the road's traits at that point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points

Indices = NDArray[Any]  # of rows; or a mask of them

ROW_M = 3.0
# The columns after x and y. Each direction has its lanes, the kinds that may pass, and a `Half`.
LAYER, AHEAD, BACK, LEFT, RIGHT, STREET = range(2, 8)
KINDS_AHEAD, KINDS_BACK, HALF_AHEAD, HALF_BACK = range(8, 12)
APART = 12  # the metres between two carriageways that were mapped apart
_REVERSED = [0, 1, LAYER, BACK, AHEAD, RIGHT, LEFT, STREET]
_REVERSED += [KINDS_BACK, KINDS_AHEAD, HALF_BACK, HALF_AHEAD, APART]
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
    _keep_barriers(line, along, rows, distances)
    return rows


def _keep_barriers(line: Points, along: Points, rows: Points, distances: Points) -> None:
    """A barrier takes one row, which the new ones might otherwise skip."""
    for lanes, kinds in ((AHEAD, KINDS_AHEAD), (BACK, KINDS_BACK)):
        if np.ptp(line[:, kinds]):
            nearest = np.rint(np.interp(along, distances, np.arange(len(rows)))).astype(int)
            is_open, passing = line[:, lanes] > 0, rows[:, kinds].astype(int)
            np.bitwise_and.at(passing, nearest[is_open], line[is_open, kinds].astype(int))
            rows[:, kinds] = np.where(rows[:, lanes] > 0, passing, rows[:, kinds])


def densified(line: Points, step_m: float = ROW_M) -> Points:
    length_m = polyline.length(line[:, :2])
    return rows_at(line, np.linspace(0, length_m, max(round(length_m / step_m), 2) + 1))


def opened(line: Points, way: int, lanes: int, kinds: int) -> Points:
    """With lanes all along it in one direction: 0 is ahead, and 1 back."""
    line = line.copy()
    line[:, AHEAD + way], line[:, KINDS_AHEAD + way] = lanes, kinds
    return line
