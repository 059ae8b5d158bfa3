"""Lays shapes on a road that bends and climbs."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Lane, Street
from sim3d.view.render.mesh import Colour, Floats, Mesh, rgb
from sim3d.view.render.solids import Builder

WHITE, YELLOW = rgb(0xF0EFEA), rgb(0xEBC143)
LINE_M = 0.13
LIFT_M = 0.035  # off the level, asphalt has depth, and paint must win against it
STEP_M = 1.5


class Paint:
    def __init__(self) -> None:
        self._builder = Builder()

    def add(self, shapes: Floats, colour: Colour = WHITE) -> None:
        """Convex shapes with heights, which may run either way round."""
        first, second = shapes[:, 1] - shapes[:, 0], shapes[:, 2] - shapes[:, 0]
        is_clockwise = first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]
        shapes = np.where(is_clockwise[:, None, None], shapes[:, ::-1], shapes)
        shapes[..., 2] += LIFT_M * (shapes[..., 2] != 0)
        self._builder.faces(shapes, colour)

    def mesh(self) -> Mesh:
        return self._builder.mesh()


class Track:
    """A line as its traffic sees it. A place is a distance along it, and one inwards from it.

    Inwards is away from the kerb that traffic keeps to, so one drawing serves both hands.
    """

    def __init__(self, line: Floats, heights: ArrayLike, hand: int) -> None:
        stations = polyline.stations(line)
        inwards = polyline.left_of(polyline.directions(line)) * hand
        kept = np.diff(stations // STEP_M, prepend=-1) > 0
        kept |= np.diff(stations, append=np.inf) > STEP_M / 2  # where a straight begins
        self._stations, self.length_m = stations[kept], float(stations[-1])
        self._columns = np.c_[line, np.broadcast_to(heights, len(line)), inwards][kept].T

    def place(self, along_m: ArrayLike, inwards_m: ArrayLike) -> Floats:
        along, inwards = np.broadcast_arrays(np.asarray(along_m, float), inwards_m)
        x, y, z, dx, dy = (np.interp(along, self._stations, each) for each in self._columns)
        return np.stack([x + dx * inwards, y + dy * inwards, z], axis=-1)

    def lay(self, shapes: Floats) -> Floats:
        return self.place(shapes[..., 0], shapes[..., 1])

    def line(self, places: ArrayLike, width_m: float = LINE_M) -> Floats:
        """Quads along an unbroken line through some places."""
        along_m, inwards_m = np.transpose(places)
        between = (self._stations > along_m[0]) & (self._stations < along_m[-1])
        marks = np.union1d(along_m, self._stations[between])
        ends = np.array(list(pairwise(marks))).reshape(-1, 2)
        return self._quads(ends, np.interp(ends, along_m, inwards_m), width_m)

    def dashes(
        self, span_m: tuple[float, float], inwards_m: float, pattern_m: tuple[float, float]
    ) -> Floats:
        """A dash and a gap over and over, stretched to begin and end with half a gap."""
        (start_m, end_m), period_m = span_m, sum(pattern_m)
        count = max(0, round((end_m - start_m) / period_m))
        shares = np.arange(count)[:, None] + 0.5 + np.array([-0.5, 0.5]) * pattern_m[0] / period_m
        ends = start_m + shares * (end_m - start_m) / max(count, 1)
        return self._quads(ends, np.full_like(ends, inwards_m), LINE_M)

    def _quads(self, ends_m: Floats, inwards_m: Floats, width_m: float) -> Floats:
        corners, sides = [0, 1, 1, 0], np.array([-0.5, -0.5, 0.5, 0.5])
        return self.place(ends_m[:, corners], inwards_m[:, corners] + sides * width_m)


def track_towards(street: Street, end: int, hand: int) -> Track:
    """For the traffic that runs to the street's start (0) or to its end (1)."""
    way = 1 if end else -1
    return Track(street.centre[::way], street.heights[::way], hand)


def lanes_towards(street: Street, end: int, hand: int) -> list[tuple[float, Lane]]:
    """Those lanes from the kerb inwards, each after its place across that track."""
    sign = hand if end else -hand
    own = [(lane.left_m * sign, lane) for lane in street.lanes if lane.forward == bool(end)]
    return sorted(own, key=lambda pair: pair[0])


def track_from(at: ArrayLike, heading: float, z: float, hand: int = 1) -> Track:
    """A level, straight kilometre."""
    step = 1000 * np.array([np.cos(heading), np.sin(heading)])
    return Track(np.array([at, np.add(at, step)]), z, hand)
