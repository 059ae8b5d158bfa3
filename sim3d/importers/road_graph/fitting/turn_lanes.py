"""Turns the arrows that the map paints on each lane into pockets and `lane_use`."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import angle_between
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import End
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.network.junctions.lane_use import STRAIGHT_WITHIN
from sim3d.network.tables.lanes import POCKET_APPROACH_M, POCKET_TAPER_M

POCKET_M = (15.0, 50.0)  # the shortest worth having, and the longest
POCKET_RADIUS_M = 110.0
BEND_STEP_M = 6.0
SPARE_M = 8.0
LEAST_APPROACH_M = 55.0


def add_pockets(graph: Graph) -> None:
    """A turning lane that most of its road does not have is a pocket."""
    for end in (end for node in graph.nodes if len(node.ends) > 2 for end in node.ends):
        arrows = _arrows(end)
        if 0 < end.general_lanes < len(arrows) and not end.node.ring_m and pocket_m(end):
            outer = (("left", arrows[0]), ("right", arrows[-1]))
            sides = tuple(
                side for side, own in outer if own == {side} and can_have_pocket(end, side)
            )
            sides = sides[: len(arrows) - end.general_lanes]
            end.pockets = tuple(
                side for side in sides if not (end.has_slip and side == graph.legend.drive)
            )
            if set(end.pockets) - {graph.legend.drive}:
                end.edge.section = end.edge.section.with_pocket_in_median()


def can_have_pocket(end: End, side: str) -> bool:
    """A turn lane is the pocket on its side, and parking cannot be reached over two lanes."""
    section = end.edge.section
    if side != end.edge.legend.drive and section.centre:
        return section.centre.type != "turn_lane"
    half = section.halves[end.is_first == (side == end.edge.legend.drive)]
    return not (half.has_parking and (half.cycle_lane or half.has_bus_lane))


def pocket_m(end: End, most_m: float = POCKET_M[1]) -> float:
    """The length of pocket that a road has room for, or 0."""
    lane_m = end.edge.length_m - stop_line_m(end) - stop_line_m(end.far) - SPARE_M
    length_m = min(math.floor(lane_m - POCKET_TAPER_M - POCKET_APPROACH_M), most_m)
    return length_m if length_m >= POCKET_M[0] and _is_straight(end, length_m) else 0


def _is_straight(end: End, length_m: float) -> bool:
    """Nobody changes lane on a tight bend, so nobody could enter a pocket there."""
    line_m = stop_line_m(end)
    along = np.arange(line_m - BEND_STEP_M, line_m + length_m + 2 * POCKET_TAPER_M, BEND_STEP_M)
    along = along[(along >= 0) & (along < end.edge.length_m)]
    points = polyline.points_at(end.line[:, :2], along)
    return bool(polyline.curvature(points).max() < 1 / POCKET_RADIUS_M)


def side_of(entry: End, way_out: End, exits: list[End]) -> str:
    angles = {end: angle_between(-entry.direction(), end.direction()) for end in exits}
    is_straightest = way_out is min(exits, key=lambda end: abs(angles[end]))
    if is_straightest and abs(angles[way_out]) < STRAIGHT_WITHIN:
        return "through"
    return "left" if angles[way_out] > 0 else "right"


def lane_use(entry: End, exits: list[End]) -> list[list[End]] | None:
    """Each lane's ways out, from left to right; None unless the arrows fit the junction."""
    arrows, exits = _arrows(entry), [end for end in exits if end is not entry]
    fits = (
        not entry.has_slip
        and len(arrows) == entry.general_lanes + len(entry.pockets) > 1
        and len(exits) > 1
    )
    if not fits or entry.node.ring_m or entry.edge.length_m < LEAST_APPROACH_M:
        return None
    sides = {end: side_of(entry, end, exits) for end in exits}
    uses = [[end for end in exits if sides[end] in own] for own in arrows]
    for end in exits:  # a turn that has no arrow is made from its own side
        if not any(end in use for use in uses):
            if sides[end] == "through":
                return None
            uses[0 if sides[end] == "left" else -1].append(end)
    return uses if all(uses) else None


def _arrows(end: End) -> list[set[str]]:
    """For each lane, some of left, through and right."""

    def side(word: str) -> str:
        word = word.strip().removeprefix("slight_").removeprefix("sharp_")
        return word if word in ("left", "right", "reverse") else "through"

    return [set(map(side, lane.split(";"))) - {"reverse"} for lane in end.turn_lanes.split("|")]
