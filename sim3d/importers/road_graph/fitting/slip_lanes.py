"""Builds the links that were folded into their junctions: as slip lanes, and as wide corners."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.fitting.spacing import SPARE_M, lengthen
from sim3d.importers.road_graph.fitting.turn_lanes import can_have_pocket, pocket_m
from sim3d.importers.road_graph.graph.graph import Graph, Link
from sim3d.importers.road_graph.graph.marks import Mark
from sim3d.importers.road_graph.graph.parts import SLIP_M, End
from sim3d.importers.road_graph.graph.reach import least_apart_m, stop_line_m
from sim3d.importers.road_graph.tidying.landmarks import add_node_near
from sim3d.level.junction import MAX_CORNER_RADIUS_M
from sim3d.network.junctions.nodes import IN_LINE_FROM, SHARP_UNDER, SLIP_KERB_RADIUS_M

APPROACH_M = 125.0  # before the stop line: the lane, its taper, and the road's widening
LINK_REACH_M = 60.0  # from its junction
TO_KERB_M = 2.0  # from the line of a link
LEAST_M = 110.0  # to which a road that the map cuts off is carried on, to hold one
LEAST_LEFT_M = 70.0  # of the road before that


class Corner(NamedTuple):
    end: End  # that has it on its kerb side
    other: End
    link: Link


def add_slip_lanes(graph: Graph, marks: list[Mark]) -> None:
    """One with a signal of its own is a plain turn, since a level's slip lane passes the signal."""
    lit = {mark.sample for mark in marks if mark.kind == "signal"}
    for end, _, link in _corners(graph):
        is_kerbward = (link.points[0] - link.points[-1]) @ end.direction() > 0
        if not (is_kerbward and end.general_lanes and lit.isdisjoint(link.samples)) or end.has_slip:
            continue
        if end.far.node.is_gate and LEAST_M / 2 < end.edge.length_m < LEAST_M:
            lengthen(graph, end.edge, LEAST_M - end.edge.length_m)
        if can_have_pocket(end, graph.legend.drive) and pocket_m(end):
            _shorten(graph, end)
            _move_kerbward(graph, end, SLIP_M / 2)
            end.has_slip, end.slip_samples = True, link.samples


def _corners(graph: Graph) -> Iterator[Corner]:
    """The corner that each link cuts, now that the junctions are joined."""
    nodes = [node for node in graph.nodes if len(node.ends) > 2 and not node.ring_m]
    hand = 1 if graph.legend.drive == "right" else -1

    def kerbward(start: Points, end: Points) -> float:
        return hand * polyline.angle_between(start, end) % math.tau

    for link in graph.links if nodes else ():
        middle = link.points[len(link.points) // 2]
        node = min(nodes, key=lambda node: math.dist(node.at, middle))
        end = min(node.ends, key=lambda end: kerbward(end.direction(), middle - node.at))
        other = min(node.ends, key=lambda end: kerbward(middle - node.at, end.direction()))
        is_corner = SHARP_UNDER < kerbward(end.direction(), other.direction()) < IN_LINE_FROM
        first, last = (link.points[[0, -1]] - node.at) @ (end.direction() - other.direction())
        if is_corner and first * last < 0 and math.dist(node.at, middle) < LINK_REACH_M:
            yield Corner(end, other, link)


def _shorten(graph: Graph, end: End) -> None:
    """A slip lane widens the whole of its road."""
    edge, near_m = end.edge, stop_line_m(end) + APPROACH_M
    if edge.length_m > near_m + stop_line_m(end.far) + LEAST_LEFT_M:
        add_node_near(graph, end, near_m)


def _move_kerbward(graph: Graph, end: End, distance_m: float) -> None:
    """So that its other lanes stay where they are."""
    edge, hand = end.edge, 1 if graph.legend.drive == "right" else -1
    if any(node.ring_m or node.is_centred for node in edge.nodes):
        return
    line = edge.line.copy()
    shifts = polyline.left_of(polyline.directions(edge.points)) * distance_m * hand
    line[:, :2] += shifts if end.is_first else -shifts
    for each, at in zip(edge.ends, line[[0, -1], :2], strict=True):
        if len(each.node.ends) == 1:
            each.node.at = at
        each.offset = at - each.node.at
    graph.redraw(edge, line)


def widen_corners(graph: Graph) -> None:
    """Each follows its link, where the roads on both sides have the length to spare."""
    for corner in _corners(graph):
        wanted_m = _radius_m(*corner)
        if SLIP_KERB_RADIUS_M < wanted_m < MAX_CORNER_RADIUS_M + 2 * TO_KERB_M:
            corner.end.corner_m = min(round(wanted_m), MAX_CORNER_RADIUS_M)
            corner.end.corner_m *= _has_room(corner.end) and _has_room(corner.other)


def _radius_m(end: End, other: End, link: Link) -> float:
    """Of the kerb that passes just outside the link."""
    directions = np.array([end.direction(), other.direction()])
    inward = (
        polyline.left_of(directions) * np.sign(polyline.angle_between(*directions)) * [[1], [-1]]
    )
    kerbs_m = [
        each.at @ normal + each.edge.half_width_m
        for each, normal in zip((end, other), inward, strict=True)
    ]
    corner, bisector = np.linalg.solve(inward, kerbs_m), polyline.unit(directions.sum(axis=0))
    points, angle = link.points - corner, abs(polyline.angle_between(*directions))
    beyond_m = points[np.abs(points @ polyline.left_of(bisector)).argmin()] @ bisector + TO_KERB_M
    return float(beyond_m / (1 / math.sin(angle / 2) - 1))


def _has_room(end: End) -> bool:
    has_pockets = all(pocket_m(each) for each in end.edge.ends if each.has_slip or each.pockets)
    return has_pockets and end.edge.length_m > least_apart_m(end.edge) + SPARE_M
