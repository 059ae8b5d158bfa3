"""Draws up the layout of a shaped network, and checks that its parts do not lie on each other."""

from typing import Any

import numpy as np
import shapely
from shapely import Polygon

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network.junctions import BuiltJunction, corner_kerb, corners
from sim3d.network.layout import Crosswalk, Layout, Place, Point, Sidewalk, StopLine, Street
from sim3d.network.roads import (
    CROSSWALK_WIDTH_M,
    HALF_ROAD_M,
    LANE_WIDTH_M,
    VERGE_M,
    Leg,
    Legs,
    point_text,
)
from sim3d.network.sidewalks import KerbLine
from sim3d.network.signals import signal_id, walk_signal_id

GRAZE_M2 = 0.5  # parts that join may share this much ground


def survey(
    level: Level,
    legs: Legs,
    junctions: list[BuiltJunction],
    kerb_lines: list[KerbLine],
    signals: tuple[str, ...],
) -> Layout:
    roads = legs.all[::2]
    ends = [(junction, leg) for junction in junctions for leg in junction.legs]
    streets = [Polygon(_street_outline(legs, leg, 0.0)) for leg in roads]
    return Layout(
        roadways=(*streets, *(Polygon(_junction_outline(each, 0.0)) for each in junctions)),
        streets=tuple(
            Street(leg.road, legs.between_lines(leg, 0.0), LANE_WIDTH_M, HALF_ROAD_M)
            for leg in roads
        ),
        sidewalks=tuple(
            Sidewalk(line.points, VERGE_M, level.settings.sidewalk_width_m) for line in kerb_lines
        ),
        stop_lines=tuple(_stop_line(junction, leg) for junction, leg in ends),
        crosswalks=tuple(_crosswalk(junction, leg) for junction, leg in ends if leg.has_crosswalk),
        junctions=tuple(Place(each.name, each.spec.at, each.spec.control) for each in junctions),
        gates=tuple(Place(name, gate.at, "gate") for name, gate in level.gates.items()),
        signals=signals,
        parks=tuple(level.parks),
    )


def check_no_overlaps(legs: Legs, junctions: list[BuiltJunction], sidewalk_m: float) -> None:
    """Refuse roads that cross, or come too close for their sidewalks, with no junction."""
    beyond_m = VERGE_M + sidewalk_m
    outlines = {f"roads.{leg.road}": _street_outline(legs, leg, beyond_m) for leg in legs.all[::2]}
    outlines |= {f"junctions.{each.name}": _junction_outline(each, beyond_m) for each in junctions}
    names, shapes = list(outlines), np.array([Polygon(line) for line in outlines.values()])
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        raise LevelError(f"{names[index]}: overlaps itself, counting its sidewalks")
    first, second = shapely.STRtree(shapes).query(shapes, "intersects")
    first, second = first[first < second], second[first < second]
    shared = shapely.intersection(shapes[first], shapes[second])
    for pair in np.flatnonzero(shapely.area(shared) > GRAZE_M2):
        where = point_text(shapely.get_coordinates(shared[pair].centroid)[0])
        raise LevelError(
            f"{names[first[pair]]}: overlaps {names[second[pair]]} near {where}, counting "
            "sidewalks; move them apart, or end both at a junction"
        )


def _street_outline(legs: Legs, leg: Leg, sidewalk_m: float) -> Points:
    left = legs.between_lines(leg, HALF_ROAD_M + sidewalk_m * leg.sidewalk_on_left)
    right = legs.between_lines(leg, -HALF_ROAD_M - sidewalk_m * leg.sidewalk_on_right)
    return np.vstack([right, left[::-1]])


def _junction_outline(junction: BuiltJunction, sidewalk_m: float) -> Points:
    pieces = []
    for before, after in reversed(corners(junction.legs)):
        right_m, left_m = sidewalk_m * before.sidewalk_on_right, sidewalk_m * after.sidewalk_on_left
        corner = polyline.offset(corner_kerb(before, after), min(right_m, left_m))
        pieces += [
            before.parallel(-HALF_ROAD_M - right_m, before.mouth_m, before.line_m)[::-1],
            corner[1:-1],
            after.parallel(HALF_ROAD_M + left_m, after.mouth_m, after.line_m),
        ]
    return polyline.join(*pieces)[::-1]


def _stop_line(junction: BuiltJunction, leg: Leg) -> StopLine:
    pose = leg.pose(leg.line_m).beside(LANE_WIDTH_M / 2).reversed()
    control: Any = junction.control_of(leg)
    signal = signal_id(leg) if control == "signal" else ""
    return StopLine(junction.name, _point(pose.at), pose.heading, LANE_WIDTH_M, control, signal)


def _crosswalk(junction: BuiltJunction, leg: Leg) -> Crosswalk:
    start, end = (_point(leg.crosswalk_pose.beside(side * HALF_ROAD_M).at) for side in (1, -1))
    area = shapely.LineString([start, end]).buffer(CROSSWALK_WIDTH_M / 2, cap_style="flat")
    signal = walk_signal_id(leg) if junction.spec.control == "signal" else ""
    return Crosswalk(
        junction.name, start, end, CROSSWALK_WIDTH_M, "signal" if signal else "zebra", signal, area
    )


def _point(at: Points) -> Point:
    return float(at[0]), float(at[1])
