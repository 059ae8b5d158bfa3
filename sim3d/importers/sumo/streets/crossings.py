"""Finds the junction and road of each of SUMO's crossings, and a node for each that has none."""

import math
from collections import defaultdict
from typing import Any

import shapely

from sim3d.importers.road_graph.graph.marks import owners_of
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.importers.road_graph.tidying.crossings import free_row, give_both_sidewalks
from sim3d.importers.sumo.streets.passages import Passages, is_signalled
from sim3d.importers.sumo.streets.tracing import Traced

OWN_REACH_M = 18.0  # beyond a junction's stop line, within which a signal or crossing is its own
MOST_MOVED_M = 30.0


def crossings_of(net: Any) -> list[Any]:
    return [edge for edge in net.getEdges() if edge.getFunction() == "crossing"]


def has_priority(crossing: Any) -> bool:
    """Whether drivers give way to people there. If not, people wait for a gap."""
    return any(each.getState() != "m" for own in crossing.getIncoming().values() for each in own)


def signalled_nodes(net: Any) -> list[Any]:
    return [node for node in net.getNodes() if any(map(is_signalled, node.getConnections()))]


def add_mid_block_nodes(traced: Traced, net: Any) -> None:
    """For the signals, and then the crossings, that lie between junctions."""
    graph = traced.graph
    places = dict.fromkeys([*signalled_nodes(net), *(c.getFromNode() for c in crossings_of(net))])
    owners = owners_of(graph)
    for sample in (traced.samples_of[key][0] for key in places if key in traced.samples_of):
        if not isinstance(edge := owners.get(sample), Edge):
            continue
        along_m = edge.shape.project(shapely.Point(graph.samples[sample, :2]))
        limits = [stop_line_m(edge.ends[0]), edge.length_m - stop_line_m(edge.ends[1])]
        is_apart = limits[0] + OWN_REACH_M < along_m < limits[1] - OWN_REACH_M
        if is_apart and (row := free_row(edge, along_m, limits, [], MOST_MOVED_M)) is not None:
            node = graph.split(edge, row)[0].nodes[1]
            node.is_pinned = node.is_optional = True
            owners = owners_of(graph)


def place_crossings(passages: Passages, crossings: list[Any]) -> dict[End, list[Any]]:
    found = defaultdict[End, list[Any]](list)
    for crossing in crossings:
        is_over_road = any(
            edge in passages.traced.samples_of for edge in crossing.getCrossingEdges()
        )
        if is_over_road and (end := _end_of(passages, crossing)):
            found[end].append(crossing)
    return found


def _end_of(passages: Passages, crossing: Any) -> End | None:
    at = passages.traced.plane.of(crossing.getLanes()[0].getShape()).mean(axis=0)
    owner = passages.owner_of(crossing.getFromNode())
    if isinstance(owner, Edge):
        end = min(owner.ends, key=lambda end: math.dist(end.at, at))
        is_near = math.dist(end.at, at) < stop_line_m(end) + MOST_MOVED_M
        if not is_near or len(end.node.ends) < 2:
            return None
        return end if len(end.node.ends) > 2 else _crossed_end(end.node)
    if owner is None or len(owner.ends) < 2:
        return None
    roads = {way.edge for way in passages.ways_along(crossing.getCrossingEdges())}
    ends = [end for end in owner.ends if end.edge in roads] or owner.ends
    end = max(ends, key=lambda end: end.direction() @ (at - owner.at))
    return end if len(owner.ends) > 2 else _crossed_end(owner)


def _crossed_end(node: Node) -> End:
    """A node of two roads has one crosswalk, on the road that has the most room for it."""
    return max(node.ends, key=lambda end: (all(end.edge.sidewalks), end.edge.length_m))


def lead_sidewalks_to(traced: Traced, crossings: list[Any]) -> None:
    """A road with a crossing has somewhere to walk on both sides."""
    for end in place_crossings(Passages(traced), crossings):
        if not all(end.edge.sidewalks):
            give_both_sidewalks(traced.graph, end.edge)
