"""Moves apart a signal and a junction that is too close to it, so each keeps its own control."""

from collections import defaultdict
from typing import Any

from sim3d.importers.road_graph.fitting.spacing import make_room
from sim3d.importers.road_graph.graph.marks import owners_of
from sim3d.importers.road_graph.graph.parts import Edge, Node
from sim3d.importers.road_graph.graph.reach import least_apart_m
from sim3d.importers.sumo.streets.crossings import signalled_nodes
from sim3d.importers.sumo.streets.passages import is_signalled
from sim3d.importers.sumo.streets.tracing import Traced

MOST_STRETCH_M = 32.0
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
