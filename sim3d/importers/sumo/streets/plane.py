"""From a network's coordinates to the level's: metres east and north of its middle."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj
from pyproj.exceptions import ProjError

from sim3d.geometry.polyline import Points
from sim3d.level.origin import Origin, to_metres

SPAN_M = 1000.0


class Plane:
    def __init__(self, net: Any, points: Points) -> None:
        self._middle = ((points.min(axis=0) + points.max(axis=0)) / 2).round()
        self._axes = np.eye(2)
        self.origin: Origin | None = None
        corners = self._middle + SPAN_M * np.array([(0, 0), (1, 0), (0, 1)])
        if (degrees := _degrees_of(net, corners)) is not None:
            self.origin = round(float(degrees[0, 0]), 7), round(float(degrees[0, 1]), 7)
            # A projection's north is a little off the true one, so the network is turned.
            east, north = to_metres(self.origin, degrees[1:]) @ (1, 1j)
            turn = (east - 1j * north) / abs(east - 1j * north)
            self._axes = np.array([(turn.real, turn.imag), (-turn.imag, turn.real)])

    def of(self, points: ArrayLike) -> Points:
        return (np.asarray(points, float).reshape(-1, 2) - self._middle) @ self._axes


def _degrees_of(net: Any, points: Points) -> Points | None:
    """None for a network that is nowhere on Earth."""
    if not net._location.get("projParameter", "!").startswith("+"):
        return None
    try:
        projection = Proj(net._location["projParameter"])
        x, y = (points - net.getLocationOffset()).T
        degrees = np.array(projection(x, y, inverse=True)).T
    except (ProjError, ValueError):
        return None
    return degrees if (np.abs(degrees) < (180, 85)).all() else None
