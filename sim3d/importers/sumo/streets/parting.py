"""Moves a signal and the next junction apart, so each keeps its control and its room to queue."""

from collections import Counter, defaultdict
from typing import Any

from sim3d.importers.road_graph.fitting.spacing import make_room
from sim3d.importers.road_graph.graph.marks import owners_of
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.reach import least_apart_m, stop_line_m
from sim3d.importers.sumo.streets.crossings import signalled_nodes
from sim3d.importers.sumo.streets.passages import Passages, is_signalled
from sim3d.importers.sumo.streets.tracing import Traced

MOST_STRETCH_M = 32.0
SHORT_M, MOST_FOR_STORAGE_M = 130.0, 25.0
ONE_JUNCTION_M = 25.0  # nodes this close that share a controller are one junction


def part_controls(traced: Traced, net: Any) -> None:
    graph, owners = traced.graph, owners_of(traced.graph)
    controllers = defaultdict[Node | Edge | None, set[str]](set)
    for node in (node for node in signalled_nodes(net) if node in traced.samples_of):
        names = {each.getTLSID() for each in node.getConnections() if is_signalled(each)}
        controllers[owners.get(traced.samples_of[node][0])] |= names
    for edge in graph.edges:
        first, last = (controllers[node] for node in edge.nodes)
        needs_m = least_apart_m(edge)
        is_one = first & last and edge.length_m < ONE_JUNCTION_M
        is_link = len(set(edge.nodes)) == 2 and all(len(node.ends) > 2 for node in edge.nodes)
        if is_link and (first or last) and not is_one and needs_m - edge.length_m < MOST_STRETCH_M:
            edge.ends[0].least_m = max(edge.ends[0].least_m, needs_m)
    make_room(graph)


def keep_storage(traced: Traced) -> None:
    """Our junctions are the larger, so a short road to a signal grows to hold as long a queue."""
    passages, stored_m = Passages(traced), Counter[End]()
    for way in (
        way for way in traced.ways if way.general_lanes and traced.usage.trips[way.edge.getID()]
    ):
        for stretch in passages.stretches(way.edge):
            stored_m[stretch.way] += round(stretch.end_m - stretch.start_m)
    for end, length_m in stored_m.items():
        edge, links = end.edge, passages.links_from(end).values()
        is_held = any(is_signalled(each) for own in links for link in own for each in link)
        if is_held and edge.length_m < SHORT_M and all(len(n.ends) > 2 for n in edge.nodes):
            needs_m = min(length_m, edge.length_m) + sum(map(stop_line_m, edge.ends))
            end.least_m = max(end.least_m, min(needs_m, edge.length_m + MOST_FOR_STORAGE_M))
    make_room(traced.graph)
