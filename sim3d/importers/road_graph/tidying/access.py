"""Keeps each kind off the roads that it may not drive through, or could never leave."""

import numpy as np

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import AHEAD, KINDS_AHEAD, STREET
from sim3d.importers.road_graph.graph.parts import Edge, End
from sim3d.importers.road_graph.tidying.ways_out import draining, legal_exits
from sim3d.network.reachability import reached
from sim3d.network.vehicle_kinds import ALL_KINDS, CARS, MOTOR, members_of


def bar_through_traffic(graph: Graph) -> None:
    """A road that is for access only stays open where it is the one way to somewhere."""
    for edge in sorted(graph.edges, key=lambda edge: edge.importance):
        barred = 0
        for index in np.unique(edge.line[:, STREET]).astype(int).tolist():
            barred |= graph.streets[index].for_access
        kinds = edge.kinds[0] & ~barred, edge.kinds[1] & ~barred
        if kinds != edge.kinds and _has_way_round(graph, edge):
            set_kinds(graph, edge, kinds)


def _has_way_round(graph: Graph, edge: Edge) -> bool:
    others = [
        each for each in graph.edges if each is not edge and any(k & CARS for k in each.kinds)
    ]
    links = [(each.nodes[way], each.nodes[1 - way]) for each in others for way in (0, 1)]
    return edge.nodes[1] in reached([edge.nodes[0]], links)


def keep_out_of_traps(graph: Graph) -> bool:
    """Says whether it made a gate, or left a road with no traffic in some direction."""
    exits, usable = legal_exits(graph), dict[End, int]()
    for kind in members_of(ALL_KINDS):
        for end in draining(graph, exits, 1 << kind):
            usable[end] = usable.get(end, 0) | end.kinds_in & 1 << kind
    for end in exits:  # where cars have no other way out, they come and go at a dead end
        if end.node.is_dead_end and end.kinds_in & CARS and not usable.get(end, 0) & CARS:
            end.node.make_gate()
            return True
    has_closed = False
    for edge in list(graph.edges):
        kinds = usable.get(edge.ends[1], 0), usable.get(edge.ends[0], 0)
        is_closed = any(lanes and not own for lanes, own in zip(edge.lanes, kinds, strict=True))
        if kinds != edge.kinds or is_closed:
            set_kinds(graph, edge, kinds)
        has_closed |= is_closed
    return has_closed


def set_kinds(graph: Graph, edge: Edge, kinds: tuple[int, int]) -> None:
    """Ahead and back. A direction has lanes only if they are needed, and a road for none goes."""
    if not any(kinds):
        return graph.remove(edge)
    line, has_motor = edge.settled, any(own & MOTOR for own in kinds)
    for way, own in enumerate(kinds):
        line[:, KINDS_AHEAD + way] = own
        lanes = np.maximum(line[:, AHEAD + way], 1)
        line[:, AHEAD + way] = lanes * bool(own & MOTOR) if has_motor else bool(own)
    graph.rebuild(edge, line).margin_m = edge.margin_m
