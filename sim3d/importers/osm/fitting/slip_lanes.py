"""Builds the slip lanes that were folded into their junctions, where the approach has room."""

import numpy as np

from sim3d.geometry import polyline
from sim3d.importers.osm.fitting.turn_lanes import can_have_pocket, pocket_m
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.marks import Mark
from sim3d.importers.osm.graph.parts import SLIP_M, End
from sim3d.importers.osm.graph.reach import stop_line_m
from sim3d.importers.osm.tidying.landmarks import is_on_the_ground

APPROACH_M = 125.0  # before the stop line: the lane, its taper, and the road's widening
LEAST_LEFT_M = 70.0  # of the road before that


def add_slip_lanes(graph: Graph, marks: list[Mark]) -> None:
    """One with a signal of its own is a plain turn, since a level's slip lane passes the signal."""
    lit = {mark.sample for mark in marks if mark.kind in ("signal", "lit_crossing")}
    for end in [end for node in graph.nodes for end in node.ends if end.slip_samples]:
        is_junction = len(end.node.ends) > 2 and not end.node.ring_m
        is_free = end.general_lanes and lit.isdisjoint(end.slip_samples)
        if is_junction and is_free and can_have_pocket(end, graph.legend.drive) and pocket_m(end):
            _shorten(graph, end)
            _move_kerbward(graph, end, SLIP_M / 2)
            end.has_slip = True


def _shorten(graph: Graph, end: End) -> None:
    """A slip lane widens the whole of its road."""
    edge, near_m = end.edge, stop_line_m(end) + APPROACH_M
    if edge.length_m > near_m + stop_line_m(end.far) + LEAST_LEFT_M:
        row = int(
            np.searchsorted(edge.stations, near_m if end.is_first else edge.length_m - near_m)
        )
        if is_on_the_ground(edge, row):
            node = graph.split(edge, row)[0].nodes[1]
            node.is_pinned = node.is_optional = True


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
