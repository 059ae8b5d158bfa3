"""The layout's sidewalks, footpaths, squares and benches."""

import math

import shapely
from shapely import Polygon

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Bench, Footpath, Sidewalk
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.benches import pose_of
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.sidewalks import KerbLine


def sidewalk_of(line: KerbLine, hand: int) -> Sidewalk:
    sides = [leg.section.left for leg in line.legs]
    least_m = min(side.verge_m for side in sides), min(side.sidewalk_m for side in sides)
    edges = []
    if line.widths_m is not None:
        middle = line.middle[:, :2]
        aside = polyline.left_of(_mitred(middle)) * line.widths_m[:, None] / 2
        edges = [((middle + sign * aside) * (1, hand))[::hand] for sign in (-1, 1)]
    return Sidewalk((line.points * (1, hand))[::hand], line.heights[::hand], *least_m, *edges)


def _mitred(line: polyline.Points) -> polyline.Points:
    """Directions, lengthened at each kink so that a parallel keeps its distance."""
    directions, steps = polyline.directions(line), polyline.unit(line[1:] - line[:-1])
    directions[:-1] /= (directions[:-1] * steps).sum(axis=1, keepdims=True).clip(0.5)
    return directions


def footpaths_of(footways: Footways, hand: int) -> tuple[Footpath, ...]:
    return tuple(
        Footpath(shapely.get_coordinates(walk.line) * (1, hand), walk.width_m, walk.is_steps)
        for walk in footways.walks
        if walk.sort == Walkway.FOOTPATH and not walk.is_rim
    )


def square_walks_of(footways: Footways, hand: int) -> tuple[Footpath, ...]:
    return tuple(
        Footpath(shapely.get_coordinates(walk.line) * (1, hand), walk.width_m)
        for walk in footways.walks
        if walk.sort == Walkway.SQUARE or walk.is_rim
    )


def squares_of(footways: Footways, hand: int) -> tuple[Polygon, ...]:
    return tuple(shapely.transform(each, lambda at: at * (1, hand)) for each in footways.squares)


def benches_of(footways: Footways, hand: int) -> tuple[Bench, ...]:
    found = []
    for bench in footways.benches:
        pose = pose_of(footways.walks[bench.walk].line, bench)
        x, y = pose.at.tolist()
        heading = pose.heading - math.copysign(math.pi / 2, bench.left_m)
        found.append(Bench((x, y * hand), heading * hand))
    return tuple(found)
