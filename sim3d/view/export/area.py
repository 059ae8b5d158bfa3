"""The part of a level that is exported."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim3d.view.render.mesh import Floats, Mesh, faces
from sim3d.view.render.solids import at, circle
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world.ground import SURFACES

SIDES, HORIZON_M = 96, 200_000.0


@dataclass(frozen=True)
class Area(Viewpoint):
    """A circle. As a viewpoint, it sees all that is within it, and from close by."""

    z: float = 0.0
    heading: float = 0.0
    pitch: float = 0.0
    radius_m: float = math.inf

    @property
    def is_whole(self) -> bool:
        return math.isinf(self.radius_m)

    def holds(self, x: np.ndarray, y: np.ndarray) -> NDArray[np.bool_]:
        return np.hypot(x - self.x, y - self.y) <= self.radius_m

    def sift(
        self, columns: np.ndarray, aspect: float, radius_m: float
    ) -> tuple[NDArray[np.bool_], Floats]:
        return self.holds(columns[0], columns[1]), np.zeros(columns.shape[1])

    def surroundings(self) -> Mesh:
        """Plain grass from the circle to the horizon, which hides the ragged edge of a cut."""
        inner, outer = (circle(r, SIDES) + self.at[:2] for r in (self.radius_m, HORIZON_M))
        corners = [inner, outer, np.roll(outer, -1, axis=0), np.roll(inner, -1, axis=0)]
        return faces(at(np.stack(corners, axis=1), 0.0), SURFACES["grass"])

    def clipped(self, mesh: Mesh) -> Mesh:
        """Without those triangles whose bounds lie outside."""
        corners = mesh.vertices[:, :2][mesh.triangles]
        nearest = np.clip((self.x, self.y), corners.min(axis=1), corners.max(axis=1))
        is_kept = self.holds(*nearest.T)
        return mesh if is_kept.all() else mesh.part(is_kept)
