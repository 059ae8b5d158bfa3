"""Where the camera is, what it sees, and how it flies. Nothing here draws."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sim3d.view.mesh import Floats

FOCAL_LENGTH = 1.3  # in picture heights: 42 degrees from bottom to top
LOWEST_M, HIGHEST_M = 1.0, 3000.0
STEEPEST = math.radians(89)


@dataclass(frozen=True)
class Viewpoint:
    """In the simulation's axes. Pitch is positive upwards."""

    x: float
    y: float
    z: float
    heading: float
    pitch: float
    floor_m: float = 0.0  # the height of the lowest road, if that is below the ground

    @property
    def height_m(self) -> float:
        return max(self.z, LOWEST_M)

    @property
    def at(self) -> Floats:
        return np.array([self.x, self.y, self.z])

    @property
    def forward(self) -> Floats:
        level = math.cos(self.pitch)
        heading = self.heading
        return np.array(
            [math.cos(heading) * level, math.sin(heading) * level, math.sin(self.pitch)]
        )

    @property
    def right(self) -> Floats:
        return np.array([math.sin(self.heading), -math.cos(self.heading), 0.0])

    @property
    def visibility_m(self) -> float:
        """How far off the haze hides everything."""
        return 1000.0 + 7.0 * self.height_m

    def moved(self, step: Floats) -> "Viewpoint":
        x, y, z = (self.at + step).tolist()
        return replace(self, x=x, y=y, z=min(max(z, self.floor_m + LOWEST_M), HIGHEST_M))

    def flown(self, ahead: float, right: float, up: float) -> "Viewpoint":
        """Moved by so many strides, level with the ground. Strides lengthen with height."""
        level = np.array([math.cos(self.heading), math.sin(self.heading), 0.0])
        step = level * ahead + self.right * right + (0, 0, up)
        return self.moved(step * (8.0 + 0.6 * self.height_m))

    def zoomed(self, notches: float) -> "Viewpoint":
        return self.moved(self.forward * notches * (1.5 + 0.15 * self.height_m))

    def turned(self, left: float, up: float) -> "Viewpoint":
        pitch = min(max(self.pitch + up, -STEEPEST), STEEPEST)
        return replace(self, heading=self.heading + left, pitch=pitch)

    def project(self, points: Floats) -> Floats:
        """Rows of right, up and depth. The first two are in picture heights from the middle."""
        axes = np.array([self.right, np.cross(self.right, self.forward), self.forward])
        seen = (points - self.at) @ axes.T
        seen[:, :2] *= FOCAL_LENGTH / np.maximum(seen[:, 2:], 1e-3)
        return seen

    def sees(self, points: Floats, aspect: float, radius_m: float) -> NDArray[np.bool_]:
        """Whether a ball round each point could be in the picture."""
        right, up, depth_m = self.project(points + self.forward * 2.8 * radius_m).T
        return (depth_m > 0) & (np.abs(right) < aspect / 2) & (np.abs(up) < 0.5)
