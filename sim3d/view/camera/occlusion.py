"""Whether a building stands between the camera and a point."""

import numpy as np
import shapely
from numpy.typing import NDArray

from sim3d.scenery import Building
from sim3d.view.render.mesh import Floats


class Skyline:
    def __init__(self, buildings: list[Building]) -> None:
        self._outlines = shapely.STRtree([each.footprint for each in buildings])
        self._heights_m = np.array([each.height_m for each in buildings])

    def hides(self, points: Floats, eye: Floats) -> NDArray[np.bool_]:
        hidden = np.zeros(len(points), bool)
        if not len(points):
            return hidden
        ends = np.stack(np.broadcast_arrays(points[:, :2], eye[:2]), axis=1)
        lines = np.asarray(shapely.linestrings(ends))
        point, building = self._outlines.query(lines, "intersects")
        # The line of sight rises from the point, so it is lowest where it first meets a building.
        gap_m = shapely.distance(
            shapely.points(points[point, :2]),
            shapely.intersection(lines[point], self._outlines.geometries[building]),
        )
        share = gap_m / np.maximum(shapely.length(lines[point]), 1e-6)
        sight_m = points[point, 2] + share * (eye[2] - points[point, 2])
        hidden[point[sight_m < self._heights_m[building]]] = True
        return hidden
