"""Where the camera is, what it sees, and how it flies. Nothing here draws."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim3d.view.render.mesh import Floats

Pixel = tuple[float, float]  # from the top left corner

FOCAL_LENGTH = 1.3  # in picture heights: 42 degrees from bottom to top
LOWEST_M, HIGHEST_M = 1.0, 8000.0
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
    focal_length: float = FOCAL_LENGTH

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
        return 1000.0 + 9.0 * self.height_m

    @property
    def magnification(self) -> float:
        """A long lens brings things nearer, so they need their details from further off."""
        return max(1.0, self.focal_length / FOCAL_LENGTH)

    def ground_in_view(self) -> tuple[float, float, float]:
        """The middle of the nearer ground that is seen, and how far that reaches each way."""
        reach_m = 85.0 + 1.3 * self.height_m / self.magnification
        x, y = (self.at[:2] + self.forward[:2] * reach_m * 0.85).tolist()
        return x, y, reach_m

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

    @cached_property
    def axes(self) -> Floats:
        """Rows of right, up and forward."""
        up = replace(self, pitch=self.pitch + math.pi / 2).forward
        return np.array([self.right, up, self.forward])

    def project(self, points: Floats) -> Floats:
        """Rows of right, up and depth. The first two are in picture heights from the middle."""
        seen = (points - self.at) @ self.axes.T
        seen[:, :2] *= self.focal_length / np.maximum(seen[:, 2:], 1e-3)
        return seen

    def pixels(self, points: Floats, size_px: tuple[int, int]) -> Floats:
        """Rows of x and y from the picture's top left corner, and depth."""
        width, height = size_px
        return self.project(points) * (height, -height, 1) + (width / 2, height / 2, 0)

    def through(self, pixel: Pixel, size_px: tuple[int, int]) -> Floats:
        """The direction in which a pixel looks."""
        (x, y), (width, height) = pixel, size_px
        ray = np.array([x - width / 2, height / 2 - y, self.focal_length * height]) @ self.axes
        return ray / np.linalg.norm(ray)

    def sees(self, points: Floats, aspect: float, radius_m: float) -> NDArray[np.bool_]:
        """Whether a ball round each point could be in the picture."""
        return self.sift(points.T, aspect, radius_m)[0]

    def sift(
        self, columns: np.ndarray, aspect: float, radius_m: float
    ) -> tuple[NDArray[np.bool_], Floats]:
        """The same for three rows of x, y and z, which is quicker; and the depth of each point."""
        back_m = radius_m * math.hypot(1, 2 * self.focal_length)
        scaled = self.axes * [[2 * self.focal_length / aspect], [2 * self.focal_length], [1]]
        seen = scaled.astype(columns.dtype) @ columns
        seen -= (scaled @ self.at - (0, 0, back_m)).astype(columns.dtype)[:, None]
        np.abs(seen[:2], out=seen[:2])
        return np.maximum(seen[0], seen[1]) < seen[2], seen[2] - back_m
