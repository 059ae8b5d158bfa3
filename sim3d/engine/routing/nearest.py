"""Finds the lane or the sidewalk that is nearest to a point. No tick does so for everyone."""

import math
from typing import NamedTuple

from sim3d.engine.core.world import World
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import STOREY_M, Point
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Walkway


class Foot(NamedTuple):
    """Where a perpendicular from a point meets a path."""

    row: int  # of the lane or the sidewalk; NONE if there is none
    distance: float
    along: float
    left: float


@kernel
def kerb_lane(world: World, way: int, kinds: int) -> int:
    """The lane nearest the kerb that admits any of some kinds and is no turn pocket; or NONE."""
    first = world.ways[way].first_lane
    for lane in range(first, first + world.ways[way].lane_count):
        if world.lanes[lane].opens_at == 0 and world.lanes[lane].kinds & kinds:
            return lane
    return NONE


@kernel
def nearest_lane(world: World, point: Point, kinds: int) -> Foot:
    """The nearest to a point, of the lanes along the kerbs."""
    nearest = Foot(NONE, math.inf, 0.0, 0.0)
    for way in range(len(world.ways)):
        lane = kerb_lane(world, way, kinds)
        if lane != NONE:
            nearest = _nearer(world, nearest, lane, world.lanes[lane].path, point)
    return nearest


@kernel
def nearest_sidewalk(world: World, point: Point, within: float) -> Foot:
    return nearest_walkway(world, point, within, Walkway.SIDEWALK.value)


@kernel
def nearest_walkway(world: World, point: Point, within: float, last_sort: int) -> Foot:
    nearest = Foot(NONE, within, 0.0, 0.0)
    for index in range(len(world.sidewalks)):
        if world.sidewalks[index].sort <= last_sort:
            nearest = _nearer(world, nearest, index, world.sidewalks[index].path, point)
    return nearest


@kernel
def _nearer(world: World, nearest: Foot, row: int, path: Record, point: Point) -> Foot:
    (x, y, z), step, spacing = point, 0, 1 / path.samples_per_m
    while step < path.sample_count - 1:
        near, far = (
            world.samples[path.first_sample + step],
            world.samples[path.first_sample + step + 1],
        )
        east, north = x - near.x, y - near.y
        too_far_by = norm(east, north) - nearest.distance
        if too_far_by < spacing and not abs(near.z - z) >= STOREY_M:
            dx, dy = (far.x - near.x) / spacing, (far.y - near.y) / spacing
            ahead = min(max(east * dx + north * dy, 0.0), spacing)
            distance = norm(east - ahead * dx, north - ahead * dy)
            if distance < nearest.distance:
                nearest = Foot(row, distance, step * spacing + ahead, north * dx - east * dy)
        step += max(int(max(too_far_by, 0.0) / spacing), 1)  # the path comes no nearer any sooner
    return nearest
