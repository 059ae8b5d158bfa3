"""Agents fade at doors, and at gates, in case a road is too short for its tunnel to hide them."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout
from sim3d.network.walkways.doors import DEPTH_M
from sim3d.view.render.instances import Rows
from sim3d.view.render.mesh import Floats


class Thresholds:
    """Level lines that agents appear on and vanish at.

    One is invisible with its nose or tail within `clear_m` of a line. Its speed makes it fade, so
    one that waits there is seen.
    """

    def __init__(
        self, lines: list[Floats], clear_m: float, fade_m: float, solid_below_mps: float
    ) -> None:
        """Each line is its middle, and the step from there to an end."""
        self.middles, self.halves = np.reshape(lines, (-1, 2, 3)).swapaxes(0, 1)
        self._clear_m, self._fade_m, self._solid_below_mps = clear_m, fade_m, solid_below_mps
        # Each line is listed in every square from which it could fade someone.
        self._square_m = 3 * (clear_m + fade_m) + np.linalg.norm(self.halves, axis=1).max(initial=0)
        around = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]) * self._square_m
        squares = self._square(self.middles[:, None, :2] + around).ravel()
        order = np.argsort(squares)
        self._squares, self._lines = squares[order], order // len(around)

    def opacity(self, rows: Rows, length_m: Floats, speed: Floats) -> Floats:
        opacity, places = np.ones(len(rows)), rows["place"]
        squares = self._square(places[:, :2])
        first = self._squares.searchsorted(squares)
        counts = self._squares.searchsorted(squares, "right") - first
        if counts.any():
            agents = np.repeat(np.arange(len(rows)), counts)
            lines = self._lines[np.arange(len(agents)) + (first + counts - counts.cumsum())[agents]]
            offsets, halves = places[agents] - self.middles[lines], self.halves[lines]
            shares = (offsets * halves).sum(axis=1) / (halves**2).sum(axis=1)
            offsets -= shares.clip(-1, 1)[:, None] * halves
            gap_m = np.linalg.norm(offsets, axis=1) - length_m[agents] / 2
            np.minimum.at(opacity, agents, (gap_m - self._clear_m) / self._fade_m)
        return np.maximum(opacity, 1 - speed / self._solid_below_mps)

    def _square(self, points: np.ndarray) -> np.ndarray:
        return (points // self._square_m).astype(np.int64) @ (1 << 24, 1)


def vehicle_gates(layout: Layout) -> Thresholds:
    lines = [
        _across(street.centre, street.heights, end, 0.0, street.half_width_m)
        for street in layout.streets
        for end in (0, 1)
        if street.ends[end] is None
    ]
    return Thresholds(lines, clear_m=0.5, fade_m=2.0, solid_below_mps=2.0)


def people_gates(layout: Layout) -> Thresholds:
    """Behind each door, and where a sidewalk ends at a gate. At any other end, people turn."""
    mouths = vehicle_gates(layout)
    corners = np.concatenate([mouths.middles + mouths.halves, mouths.middles - mouths.halves])
    lines = [
        _across(each.kerb, each.heights, end, each.verge_m + each.width_m / 2, each.width_m / 2)
        for each in layout.sidewalks
        for end in (0, 1)
        if (np.hypot(*(corners[:, :2] - each.kerb[-end]).T) < 0.3).any()
    ]
    for door in layout.doors:
        cos, sin = math.cos(door.heading), math.sin(door.heading)
        middle = door.at[0] - DEPTH_M * cos, door.at[1] - DEPTH_M * sin, door.z
        lines.append(np.array([middle, (-0.6 * sin, 0.6 * cos, 0)]))
    return Thresholds(lines, clear_m=0.1, fade_m=1.1, solid_below_mps=0.1)


def _across(line: Floats, heights: Floats, end: int, left_m: float, half_m: float) -> Floats:
    left = np.append(polyline.left_of(polyline.directions(line)[-end]), 0.0)
    return np.array([np.append(line[-end], heights[-end]) + left * left_m, left * half_m])
