"""The layout's medians, refuges and slip lane islands."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.layout.land import polygons_in
from sim3d.network.layout.shapes import Island
from sim3d.network.roads.cross_section import Band
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.lanes import SLIP_ISLAND_LENGTH_M
from sim3d.network.walkways.crosswalks import has_refuge

NOSE_M = 0.8  # of a refuge, on the junction's side of its crosswalk
TAIL_M = 3.0  # and beyond the stop line, where no median runs on
SLIP_REACH_M = 14.0  # how far a slip lane's island may spread into the junction
CLEAR_OF_PATH_M, CLEAR_OF_LANE_M = 1.9, 1.5  # of a turn, and of one that goes straight on


def islands_in(legs: list[Leg], junctions: list[BuiltJunction]) -> tuple[Island, ...]:
    medians = [
        Island("median", _area(leg, _band(leg, band, leg.line_m, leg.length_m - leg.far.line_m)))
        for leg in legs[::2]
        if (band := leg.section.centre) and band.type == "median" and not leg.is_internal
    ]
    return (*medians, *(each for junction in junctions for each in _at_junction(junction)))


def _at_junction(junction: BuiltJunction) -> Iterator[Island]:
    divided = [leg for leg in junction.legs if leg.section.median_m]
    if len(divided) == 2 and len(junction.nodes) == 1 and not junction.is_ring:
        yield from _unbroken_median(junction, *divided)
    for leg in junction.legs:
        if (band := leg.section.centre) and has_refuge(leg):
            end_m = leg.line_m + TAIL_M * (band.type != "median")
            yield Island("refuge", _area(leg, _band(leg, band, leg.crosswalk_m - NOSE_M, end_m)))
        if band := leg.section.slip_island:
            yield Island("slip", _area(leg, _slip_island(junction, leg, band)))


def _unbroken_median(junction: BuiltJunction, *legs: Leg) -> Iterator[Island]:
    """Through a junction at which no turn crosses it."""
    edges = []
    for leg in legs:
        if leg.has_crosswalk and not has_refuge(leg):
            return
        end_m = leg.crosswalk_m - NOSE_M if leg.has_crosswalk else leg.line_m
        assert leg.section.centre
        start_m = min(leg.mouth_m, end_m - 0.2)
        left, right = (leg.parallel(at, start_m, end_m) for at in leg.section.centre.edges_m)
        edges += [right, left[::-1]]
    whole, paths = Polygon(np.concatenate(edges)), [turn.path for turn in junction.turns]
    if whole.is_valid:
        parts = polygons_in(whole - shapely.MultiLineString(paths).buffer(CLEAR_OF_LANE_M))
        if len(parts) == 1 and parts[0].area > whole.area / 2:
            yield Island("median", _area(legs[0], shapely.get_coordinates(parts[0].exterior)[:-1]))


def _slip_island(junction: BuiltJunction, leg: Leg, band: Band) -> Points:
    """The strip before the line, and the wedge that the paths leave as they part."""
    strip = Polygon(_band(leg, band, leg.crosswalk_m, leg.line_m + SLIP_ISLAND_LENGTH_M))
    start = leg.pose(leg.crosswalk_m + 0.1).beside(band.edges_m[1])
    inward, outward = -start.direction, polyline.left_of(start.direction)
    corners = (0, 0), (0, band.width_m), (SLIP_REACH_M, SLIP_REACH_M), (SLIP_REACH_M, 0)
    wedge = Polygon([start.at + inward * ahead + outward * aside for ahead, aside in corners])
    driven = shapely.MultiLineString([turn.path for turn in junction.turns]).buffer(CLEAR_OF_PATH_M)
    spare = (wedge - driven).buffer(-0.3).buffer(0.3)
    parts = polygons_in(strip | spare | (wedge & strip.buffer(0.4)))
    return shapely.get_coordinates(max(parts, key=lambda part: (part & strip).area).exterior)[:-1]


def _band(leg: Leg, band: Band, start_m: float, end_m: float) -> Points:
    left, right = (leg.parallel(left_m, start_m, end_m) for left_m in band.edges_m)
    return np.concatenate([right, left[::-1]])


def _area(leg: Leg, ring: Points) -> Polygon:
    return shapely.orient_polygons(Polygon(leg.with_heights(ring) * (1, leg.hand, 1)))
