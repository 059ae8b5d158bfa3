"""Keeps each road open to the kinds that trips take along it, and gives those a way out.

Edges that are joined into one road keep only what they all allow. And a level bars a kind from
any road on which it would be trapped, though a trip of SUMO's may simply end there.
"""

import heapq
from collections.abc import Iterator
from itertools import count

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import End
from sim3d.importers.road_graph.street import BUSES
from sim3d.importers.road_graph.tidying.access import set_kinds
from sim3d.importers.road_graph.tidying.ways_out import legal_exits
from sim3d.network.vehicle_kinds import BICYCLES, CARS, TRUCK

CHANGE_M = 10_000.0  # a way out would sooner be so much longer than need a road or a turn opened


def admit_trips(graph: Graph, driven: dict[End, int]) -> None:
    """`driven` has the kinds that come in by each end."""
    for kinds in (CARS, 1 << TRUCK, BUSES, BICYCLES):
        ways = [way for way, own in driven.items() if own & kinds]
        for way in ways:
            _admit(graph, way, kinds)
        for entry, way_out in _turns_out(graph, ways, kinds) if ways else ():
            _admit(graph, way_out.far, kinds)
            entry.node.allow(entry, way_out, kinds)


def _admit(graph: Graph, way: End, kinds: int) -> None:
    if not _suits(way, kinds):
        way.has_buses |= kinds == BUSES
        ahead, back = (end.kinds_in | kinds * (end is way) for end in way.edge.ends[::-1])
        set_kinds(graph, way.edge, (ahead, back))


def _suits(way: End, kinds: int) -> bool:
    is_cramped = kinds == BUSES and way.edge.section.design_vehicle != "bus"
    return way.kinds_in & kinds == kinds and not is_cramped


def _turns_out(graph: Graph, ways: list[End], kinds: int) -> Iterator[tuple[End, End]]:
    """Those that lead from some ways to the ends of the network, with the fewest changes."""
    onward = _next_turns(graph, kinds)
    for entry in ways:
        while way_out := onward.pop(entry, None):
            yield entry, way_out
            entry = way_out.far


def _next_turns(graph: Graph, kinds: int) -> dict[End, End | None]:
    """Dijkstra's, backward from the loose ends: for each way, the end to leave its node by."""
    exits, order, found = legal_exits(graph), count(), dict[End, End | None]()
    tips = (node.ends[0] for node in graph.nodes if len(node.ends) == 1)
    heap: list[tuple[float, int, End, End | None]] = [(0.0, next(order), tip, None) for tip in tips]
    while heap:
        cost_m, _, way, way_out = heapq.heappop(heap)
        if way in found or not way.kinds_in:
            continue
        found[way] = way_out
        cost_m += way.edge.length_m + CHANGE_M * (not _suits(way, kinds))
        for entry in (end for end in way.far.node.ends if end is not way.far):
            is_legal = exits.get(entry, {}).get(way.far, 0) & kinds
            heapq.heappush(heap, (cost_m + CHANGE_M * (not is_legal), next(order), entry, way.far))
    return found
