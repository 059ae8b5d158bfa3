"""About how much of each road its junctions will take, before the compiler is asked."""

import math

from sim3d.geometry import polyline
from sim3d.importers.road_graph.graph.parts import SIDEWALK_M, Edge, End
from sim3d.network.junctions.nodes import (
    CAR_KERB_RADIUS_M,
    CONVERGING,
    IN_LINE_FROM,
    KERB_RADIUS_M,
    LONGEST_TAPER_M,
    MIN_MOUTH_M,
    NOSE_RADIUS_M,
    SHARP_UNDER,
    TAPER,
    nose_m,
)
from sim3d.network.junctions.shaping import MIN_LANE_M
from sim3d.network.roads.cross_section import VERGE_M

FAN_DEGREES, FORK_DEGREES = 30.0, 15.0  # the least between two roads, with sidewalks and without
RING_REACH_M = 17.0  # from the ring to the stop lines
DEAD_END_REACH_M = 25.0
CORNER_REACH_M = 6.0  # from where the kerbs begin to curve to the stop line
DEPTH_M = VERGE_M + SIDEWALK_M
HEAVY_MORE_M = 2.0  # of a kerb's radius, for a truck or a bus


def least_apart_m(edge: Edge) -> float:
    """How long a road must be for its two junctions to act apart."""
    return sum(map(stop_line_m, edge.ends)) + MIN_LANE_M


def stop_line_m(end: End) -> float:
    node = end.node
    if node.is_gate:
        return 0.0
    if node.ring_m or node.is_dead_end:
        return node.ring_m + RING_REACH_M if node.ring_m else DEAD_END_REACH_M
    return mouth_m(end) + CORNER_REACH_M


def mouth_m(end: End) -> float:
    """From its node to where a road's kerbs begin to curve."""
    return max([MIN_MOUTH_M, *(_corner_m(end, each) for each in end.node.ends if each is not end)])


def have_nose(end: End, other: End) -> bool:
    """Whether two roads leave a node side by side, with room for a kerb between them."""
    aside_m = float((other.offset - end.offset) @ polyline.left_of(end.direction()))
    parting = polyline.angle_between(end.direction(6), other.direction(6)) * math.copysign(
        1, aside_m
    )
    gap_m = abs(aside_m) - end.edge.half_width_m - other.edge.half_width_m
    is_walked = any(end.edge.sidewalks + other.edge.sidewalks)
    return parting > -CONVERGING / 2 and gap_m > nose_m(DEPTH_M * is_walked) + 0.1


def _corner_m(end: End, other: End) -> float:
    turn = polyline.angle_between(end.direction(), other.direction())
    angle, side = abs(turn), math.copysign(1, turn)
    mine_m, theirs_m = end.edge.half_width_m, other.edge.half_width_m
    apart = other.offset - end.offset
    aside_m = float(apart @ polyline.left_of(end.direction()))
    if angle >= IN_LINE_FROM:
        taper_m = TAPER * (abs(mine_m - theirs_m) + abs(aside_m))
        return {2: taper_m, 3: min(taper_m, LONGEST_TAPER_M)}.get(len(end.node.ends), 0.0)
    is_walked = any(end.edge.sidewalks + other.edge.sidewalks)
    if angle < SHARP_UNDER and have_nose(end, other):
        return abs(aside_m) / 2
    angle = max(angle, math.radians(FAN_DEGREES if is_walked else FORK_DEGREES))
    if angle < SHARP_UNDER:
        radius_m = NOSE_RADIUS_M + DEPTH_M * is_walked
    elif "car" in (end.edge.section.design_vehicle, other.edge.section.design_vehicle):
        radius_m = CAR_KERB_RADIUS_M
    else:
        radius_m = KERB_RADIUS_M + HEAVY_MORE_M
    is_mine = (turn > 0) == (end.edge.legend.drive == "right")
    radius_m = max(radius_m, (end if is_mine else other).corner_m)
    theirs_m -= side * float(apart @ polyline.left_of(other.direction()))
    return (theirs_m + mine_m * math.cos(angle)) / math.sin(angle) + radius_m / math.tan(angle / 2)
