"""Finds places on lanes, turns and sidewalks from their coordinates, and the reverse."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.index import STOREY_M
from sim3d.jit import Table

Point = tuple[float, float, float]

FIRST_SEARCH_M, FARTHEST_M = 4.0, 1e6


class Foot(NamedTuple):
    """The place on a path that is nearest to a point."""

    row: int
    along: float  # below 0 or above its length, for a point beyond one of its ends
    distance_m: float  # to the path itself
    left_m: float
    at: Point
    dx: float
    dy: float


def points_on(samples: Table, paths: Table, along: Table) -> tuple[Table, Table]:
    """x and y, at a distance along each of some paths."""
    steps = along * paths["samples_per_m"]
    before = np.clip(steps.astype(int), 0, paths["sample_count"] - 2)
    rows, share = paths["first_sample"] + before, steps - before
    x, y = (samples[k][rows] + share * (samples[k][rows + 1] - samples[k][rows]) for k in "xy")
    return x, y


class Ground:
    """The paths of one table."""

    def __init__(self, samples: Table, paths: Table) -> None:
        self._points = samples[["x", "y", "z"]]
        self._runs = paths[["first_sample", "sample_count", "samples_per_m"]].tolist()
        self._lines: dict[int, Table] = {}

    def foot(self, row: int, x: float, y: float) -> Foot:
        line = self._line(row)
        steps, offsets = line[1:] - line[:-1], (x, y) - line[:-1, :2]
        shares = (offsets * steps[:, :2]).sum(axis=1) / (steps[:, :2] ** 2).sum(axis=1)
        within = shares.clip(0, 1)
        distances = np.hypot(*(offsets - within[:, None] * steps[:, :2]).T)
        at = int(distances.argmin())
        is_beyond = (at == 0 and shares[at] < 0) or (at == len(steps) - 1 and shares[at] > 1)
        along = (at + (shares if is_beyond else within)[at]) / self._runs[row][2]
        dx, dy = (steps[at, :2] / math.hypot(*steps[at, :2])).tolist()
        left_m = float(offsets[at, 1] * dx - offsets[at, 0] * dy)
        point = (line[at] + within[at] * steps[at]).tolist()
        return Foot(row, float(along), float(distances[at]), left_m, point, dx, dy)

    def near(self, at: Point, within_m: float) -> Iterator[Foot]:
        """Nearest first. A path on another storey counts as farther off."""
        point, reach_m, told = shapely.Point(at[:2]), FIRST_SEARCH_M, set[int]()
        while len(told) < len(self._runs):
            reach_m = min(reach_m, within_m)
            rows = set(self._tree.query(point, "dwithin", reach_m).tolist()) - told
            feet = [self.foot(row, *at[:2]) for row in sorted(rows)]
            for foot in sorted(feet, key=lambda foot: _remoteness_m(foot, at)):
                if _remoteness_m(foot, at) <= reach_m:
                    told.add(foot.row)
                    yield foot
            if reach_m >= min(within_m, FARTHEST_M):
                return
            reach_m *= 4

    def _line(self, row: int) -> Table:
        if row not in self._lines:
            first, count, _ = self._runs[row]
            run = self._points[first : first + count]
            self._lines[row] = np.column_stack([run["x"], run["y"], run["z"]])
        return self._lines[row]

    @cached_property
    def _tree(self) -> shapely.STRtree:
        rows = range(len(self._runs))
        return shapely.STRtree([shapely.linestrings(self._line(row)) for row in rows])


def _remoteness_m(foot: Foot, at: Point) -> float:
    return foot.distance_m + 20 * (abs(foot.at[2] - at[2]) > STOREY_M)


class Neighbours:
    """Slots, filed by where they stand, as they are put there one by one."""

    def __init__(self, reach_m: float) -> None:
        self._reach_m = reach_m
        self._cells = defaultdict[tuple[float, float], list[int]](list)

    def add(self, slot: int, x: float, y: float) -> None:
        self._cells[x // self._reach_m, y // self._reach_m].append(slot)

    def around(self, x: float, y: float) -> list[int]:
        """All within reach, and some more."""
        column, row = x // self._reach_m, y // self._reach_m
        cells = product((column - 1, column, column + 1), (row - 1, row, row + 1))
        return [slot for cell in cells for slot in self._cells.get(cell, ())]
