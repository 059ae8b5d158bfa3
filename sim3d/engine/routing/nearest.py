"""Finds the lane or the sidewalk that is nearest to a point. No tick does so for everyone."""

import math
from typing import NamedTuple

from sim3d.engine.core.world import World
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import STOREY_M, Point
from sim3d.jit import NONE, Record, kernel


class Foot(NamedTuple):
    """Where a perpendicular from a point meets a path."""

    row: int  # of the lane or the sidewalk; NONE if there is none
    distance: float
    along: float
    left: float


@kernel
def kerb_lane(world: World, way: int) -> int:
    """The lane nearest the kerb that is not a turn pocket."""
    lane: int = world.ways[way].first_lane
    while world.lanes[lane].opens_at > 0:
        lane += 1
    return lane


@kernel
def nearest_lane(world: World, point: Point) -> Foot:
    """Of the kerb lanes."""
    nearest = Foot(NONE, math.inf, 0.0, 0.0)
    for way in range(len(world.ways)):
        if world.ways[way].lane_count > 0:
            lane = kerb_lane(world, way)
            nearest = _nearer(world, nearest, lane, world.lanes[lane].path, point)
    return nearest


@kernel
def nearest_sidewalk(world: World, point: Point, within: float) -> Foot:
    nearest = Foot(NONE, within, 0.0, 0.0)
    for index in range(len(world.sidewalks)):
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
