"""Scenery in squares, each built when the camera first needs it and hidden when it is far off.

So a large level starts nearly as fast as a small one, and draws only what is near.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from sim3d.view.render.mesh import Mesh
from sim3d.view.render.viewpoint import Viewpoint

Thing = TypeVar("Thing")

SIDE_M = 80.0
RADIUS_M = 75.0  # of a square, with what overhangs it
AROUND_M = 160.0  # squares this near are wanted even when out of sight, for their shadows


class District(NamedTuple):
    x: float
    y: float
    range_m: float  # at the best quality; a lower one shortens it, unless it is infinite
    build: Callable[[], NodePath]
    beyond_m: float = -math.inf  # likewise; nearer than this, something better stands in for it


def divide(
    things: Iterable[Thing],
    place: Callable[[Thing], ArrayLike],
    build: Callable[[list[Thing]], NodePath],
    range_m: float,
    beyond_m: float = -math.inf,
) -> list[District]:
    """Share things out among squares, by their places."""
    squares: dict[tuple[int, int], list[Thing]] = defaultdict(list)
    for thing in things:
        x, y = np.asarray(place(thing)).tolist()
        squares[round(x / SIDE_M), round(y / SIDE_M)].append(thing)
    return [
        District(column * SIDE_M, row * SIDE_M, range_m, partial(build, own), beyond_m)
        for (column, row), own in squares.items()
    ]


def cut_up(
    mesh: Mesh, build: Callable[[Mesh], NodePath], range_m: float
) -> tuple[Mesh, list[District]]:
    """Those triangles that are too long for any square, and districts of the rest."""
    corners = mesh.vertices[:, :2][mesh.triangles]
    is_long = np.ptp(corners, axis=1).max(axis=1) > SIDE_M / 2
    short = np.flatnonzero(~is_long)
    squares = (corners[short].mean(axis=1) / SIDE_M).round() @ (1, 1j)
    order = np.argsort(squares, kind="stable")
    places, firsts = np.unique(squares[order] * SIDE_M, return_index=True)

    def build_part(triangles: np.ndarray) -> NodePath:
        return build(mesh.part(triangles))

    return mesh.part(is_long), [
        District(place.real, place.imag, range_m, partial(build_part, own))
        for place, own in zip(places.tolist(), np.split(short[order], firsts[1:]), strict=False)
    ]


class Districts:
    def __init__(self, districts: list[District]) -> None:
        self._districts = districts
        self._middles = np.array([(each.x, each.y, 0.0) for each in districts]).reshape(-1, 3)
        self._ranges_m = (
            np.array([(each.beyond_m, each.range_m) for each in districts]).reshape(-1, 2).T
        )
        self._nodes: dict[int, NodePath] = {}
        self._shown = np.zeros(len(districts), bool)

    def follow(self, viewpoint: Viewpoint, aspect: float, reach: float, budget_s: float) -> float:
        """Show what is in range, nearest first, and leave the rest once the budget is spent.

        Returns how far off the nearest newly shown square is, since it may cast shadows.
        """
        distance_m = np.linalg.norm(self._middles - viewpoint.at, axis=1) - RADIUS_M
        beyond_m, ranges_m = self._ranges_m * reach * viewpoint.magnification
        in_range = (beyond_m <= distance_m) & (
            distance_m < np.minimum(ranges_m, viewpoint.visibility_m)
        )
        for index in np.flatnonzero(self._shown & ~in_range).tolist():
            self._nodes[index].stash()
        self._shown &= in_range
        needed = (distance_m < AROUND_M) | viewpoint.sees(self._middles, aspect, RADIUS_M)
        missing = np.flatnonzero(in_range & needed & ~self._shown)
        deadline = time.perf_counter() + budget_s
        for index in missing[np.argsort(distance_m[missing])].tolist():
            self._show(index)
            if time.perf_counter() > deadline:
                break
        return float(distance_m[missing].min(initial=np.inf))

    def __iter__(self) -> Iterator[District]:
        return iter(self._districts)

    def _show(self, index: int) -> None:
        if index in self._nodes:
            self._nodes[index].unstash()
        else:
            self._nodes[index] = self._districts[index].build()
        self._shown[index] = True
