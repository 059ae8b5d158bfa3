"""Where the camera is, where it starts, and how it flies. Nothing here draws."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sim3d.geometry import polyline
from sim3d.network.layout import Layout, Place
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
        return 1000.0 + 7.0 * self.z

    def moved(self, step: Floats) -> "Viewpoint":
        x, y, z = (self.at + step).tolist()
        return replace(self, x=x, y=y, z=min(max(z, LOWEST_M), HIGHEST_M))

    def flown(self, ahead: float, right: float, up: float) -> "Viewpoint":
        """Moved by so many strides, level with the ground. Strides lengthen with height."""
        level = np.array([math.cos(self.heading), math.sin(self.heading), 0.0])
        step = level * ahead + self.right * right + (0, 0, up)
        return self.moved(step * (8.0 + 0.6 * self.z))

    def zoomed(self, notches: float) -> "Viewpoint":
        return self.moved(self.forward * notches * (1.5 + 0.15 * self.z))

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


def starting_viewpoint(name: str, layout: Layout) -> Viewpoint:
    return {"aerial": _aerial, "street": _street, "overview": _overview}[name](layout)


def _aerial(layout: Layout) -> Viewpoint:
    """On the middle junction: across a park beside it, or else steeply down a road."""
    junction = _middle_junction(layout)
    heading, has_park = _best_heading(layout, junction)
    if has_park:
        return _looking_at(junction.at, heading, down_deg=36, distance_m=82)
    return _looking_at(junction.at, heading, down_deg=50, distance_m=85)


def _street(layout: Layout) -> Viewpoint:
    """Over the traffic that waits at the middle junction, just clear of a truck's roof."""
    junction = _middle_junction(layout)
    lines = [line for line in layout.stop_lines if line.junction == junction.name]
    if lines:
        line = max(lines, key=lambda each: math.sin(each.heading))
        (x, y), heading = line.middle, line.heading
    else:
        pose = polyline.pose_at(layout.streets[0].centre, 15.0).beside(-1.75)
        (x, y), heading = pose.at, pose.heading
    above = Viewpoint(x, y, 3.7, heading, 0.0)
    place = above.moved(above.forward * -12.5 + above.right * 1.1)
    return place.turned(left=math.radians(4), up=math.radians(-4))


def _overview(layout: Layout) -> Viewpoint:
    places = np.array([place.at for place in layout.junctions or layout.gates])
    low, high = places.min(axis=0), places.max(axis=0)
    heading = _best_heading(layout, _middle_junction(layout))[0]
    span_m = float(np.hypot(*(high - low)))
    view = _looking_at(tuple((low + high) / 2), heading, down_deg=36, distance_m=60 + 0.85 * span_m)
    return view.turned(0.0, math.radians(-5))


def _middle_junction(layout: Layout) -> Place:
    places = layout.junctions or layout.gates
    middle = np.mean([place.at for place in places], axis=0)
    # Signals are the most worth watching, so they win unless they are much further out.
    return min(
        places, key=lambda each: math.dist(each.at, middle) - 80 * (each.control == "signal")
    )


def _best_heading(layout: Layout, junction: Place) -> tuple[float, bool]:
    """Which way to look at a junction, and whether that is across a park."""
    for park in layout.parks:
        if math.dist(park, junction.at) < 80:
            east, north = np.subtract(junction.at, park)
            return math.atan2(north, east) - math.radians(10), True
    headings = [line.heading for line in layout.stop_lines if line.junction == junction.name]
    return max(headings, key=math.sin, default=math.pi / 2) + math.radians(14), False


def _looking_at(
    target: tuple[float, float], heading: float, down_deg: float, distance_m: float
) -> Viewpoint:
    on_target = Viewpoint(*target, 0.0, heading, -math.radians(down_deg))
    return on_target.moved(on_target.forward * -distance_m)
