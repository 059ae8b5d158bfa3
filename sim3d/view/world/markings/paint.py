"""Lays shapes on a road that bends and climbs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Lane, Street
from sim3d.view.render.mesh import Colour, Floats, Mesh, rgb
from sim3d.view.render.solids import Builder

WHITE, YELLOW = rgb(0xF0EFEA), rgb(0xEBC143)
CYCLE_GREEN, BUS_RED = rgb(0x4C8F66), rgb(0x96574C)
LINE_M = 0.13
KERB_HEIGHT_M = 0.13  # all ground but the roadway is this high
COVERS_M = 0.0  # but what roads are painted over is not, or it would hide their wheels
LIFT_M = 0.035  # off the level, asphalt has depth, and paint must win against it
STEP_M = 1.5


class Band(NamedTuple):
    """A lane or a strip, placed across a track."""

    type: str
    middle_m: float
    width_m: float
    way: int = 0  # 1 for a lane whose traffic runs with the track, and -1 against it
    opens_m: float = 0.0

    @property
    def outer_m(self) -> float:
        return self.middle_m - self.width_m / 2

    @property
    def inner_m(self) -> float:
        return self.middle_m + self.width_m / 2


class Paint:
    def __init__(self, lift_m: float = LIFT_M) -> None:
        self._builder, self._lift_m = Builder(), lift_m

    def add(self, shapes: Floats, colour: Colour = WHITE, above_m: ArrayLike = 0.0) -> None:
        """Convex shapes at the road's height, which may run either way round."""
        shapes = shapes.copy()
        shapes[..., 2] += self._lift_m * (shapes[..., 2] != 0) + np.asarray(above_m)
        first, second = shapes[:, 1] - shapes[:, 0], shapes[:, 2] - shapes[:, 0]
        is_clockwise = first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]
        shapes = np.where(is_clockwise[:, None, None], shapes[:, ::-1], shapes)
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

    def along(
        self, span_m: tuple[float, float], inwards_m: float, width_m: float = LINE_M
    ) -> Floats:
        """An unbroken line that keeps its place across the road."""
        return self.line([(at_m, inwards_m) for at_m in span_m], width_m)

    def dashes(
        self,
        span_m: tuple[float, float],
        inwards_m: float,
        pattern_m: tuple[float, float],
        width_m: float = LINE_M,
    ) -> Floats:
        """A dash and a gap over and over, stretched to begin and end with half a gap."""
        (start_m, end_m), period_m = span_m, sum(pattern_m)
        count = max(0, round((end_m - start_m) / period_m))
        shares = np.arange(count)[:, None] + 0.5 + np.array([-0.5, 0.5]) * pattern_m[0] / period_m
        ends = start_m + shares * (end_m - start_m) / max(count, 1)
        return self._quads(ends, np.full_like(ends, inwards_m), width_m)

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


def bands_across(street: Street, end: int, hand: int) -> list[Band]:
    """All its lanes and strips, from the kerb of the traffic that runs to an end."""
    sign = hand if end else -hand
    bands = [Band(each.type, each.left_m * sign, each.width_m) for each in street.strips]
    bands += [
        Band(
            each.type,
            each.left_m * sign,
            each.width_m,
            1 if each.forward == end else -1,
            each.opens_m,
        )
        for each in street.lanes
        if each.type != "turn_lane"  # which is a strip as well
    ]
    return sorted(bands, key=lambda band: band.middle_m)


def track_from(at: ArrayLike, heading: float, z: float, hand: int = 1) -> Track:
    """A level, straight kilometre."""
    step = 1000 * np.array([np.cos(heading), np.sin(heading)])
    return Track(np.array([at, np.add(at, step)]), z, hand)
