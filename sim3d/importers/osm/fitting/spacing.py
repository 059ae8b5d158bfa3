"""Gives each road the length that its junctions need, or else makes one junction of them."""

import numpy as np

from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.parts import Edge, Node
from sim3d.importers.osm.graph.reach import least_apart_m, mouth_m
from sim3d.importers.osm.tidying.attaching import move_node
from sim3d.importers.osm.tidying.joining import can_contract
from sim3d.network.reachability import reached

SPARE_M = 2.0
MOST_JOINED = 4
MOST_STRETCH_M = 12.0
MOST_SHOVES = 5
LONGEST_LINK_M = 60.0


def make_room(graph: Graph) -> list[Node]:
    """Returns the nodes that have moved."""
    moved: list[Node] = []
    for _ in range(MOST_SHOVES):  # making room for one road may take it from the next
        count = len(moved)
        for end in [edge.ends[0] for edge in graph.edges]:
            if (short_m := _least_m(end.edge) - end.edge.length_m) > 0:
                moved += lengthen(graph, end.edge, short_m + SPARE_M)
        if len(moved) == count:
            break
    return moved


def _least_m(edge: Edge) -> float:
    least_m = max(end.least_m for end in edge.ends)
    if any(node.ring_m or len(node.ends) == 1 for node in edge.nodes):
        return max(least_m, least_apart_m(edge))
    return least_m


def thin_out_groups(graph: Graph) -> bool:
    """Part or shrink each group of junctions that looks too large to act as one, or has a loop."""
    lacks_m = {
        edge: least_apart_m(edge) - max(edge.length_m, edge.ends[0].least_m)
        for edge in graph.edges
        if edge.length_m < 2 * LONGEST_LINK_M
        and all(len(n.ends) > 1 and not n.ring_m for n in edge.nodes)
    }
    links = [edge for edge, short_m in lacks_m.items() if short_m > 0]
    pairs = [edge.nodes[::way] for edge in links for way in (1, -1)]
    changed, seen = False, set[Node]()
    for first in (edge.nodes[0] for edge in links if edge.nodes[0] not in seen):
        seen |= (group := reached([first], [(a, b) for a, b in pairs]))
        own = [edge for edge in links if edge in graph.edges and edge.nodes[0] in group]
        if len(group) > MOST_JOINED or len(own) >= len(group):
            part_or_shrink(graph, {edge: lacks_m[edge] for edge in own}, MOST_STRETCH_M)
            changed = True
    return changed


def part_or_shrink(graph: Graph, lacks_m: dict[Edge, float], most_m: float) -> Node | None:
    """Lengthen the link that lacks least, or else contract the shortest and return its node."""
    loosest = min(lacks_m, key=lacks_m.__getitem__)
    shortest = min(lacks_m, key=lambda edge: (not can_contract(edge), edge.length_m))
    if lacks_m[loosest] < most_m or not can_contract(shortest):
        ask_for_more(loosest, lacks_m[loosest])
        return None
    node = graph.contract(shortest)
    node.is_pinned = len(node.ends) == 2
    return node


def ask_for_more(edge: Edge, lacks_m: float) -> None:
    """`make_room` will grant it. A road that asks again gets more than it asks."""
    end = edge.ends[0]
    end.least_m = max(edge.length_m, end.least_m) + lacks_m + SPARE_M * (1 + bool(end.least_m))


def contract_crowded(graph: Graph) -> bool:
    """Contract the roads that the curves of their junctions' kerbs would leave nothing of."""
    touched: list[Node] = []
    for edge in sorted(graph.edges, key=lambda edge: edge.length_m):
        is_link = all(len(n.ends) > 1 and not n.ring_m and n not in touched for n in edge.nodes)
        is_short = is_link and edge.length_m < LONGEST_LINK_M
        if is_short and edge.length_m < sum(map(mouth_m, edge.ends)) and can_contract(edge):
            touched.append(graph.contract(edge))
    return bool(touched)


def lengthen(graph: Graph, edge: Edge, extra_m: float) -> list[Node]:
    """Move a road's ends apart. A loose end or a crossing moves alone, and a busy node moves least."""
    ends = edge.ends
    ease = np.array(
        [
            1e3 if len(end.node.ends) == 1 or end.node.crossing else 1 / _bulk(end.node)
            for end in ends
        ]
    )
    shifts = [
        -end.direction() * share * extra_m
        for end, share in zip(ends, ease / ease.sum(), strict=True)
    ]
    moving = [
        (end.node, shift) for end, shift in zip(ends, shifts, strict=True) if np.hypot(*shift) > 0.1
    ]
    for node, shift in moving:
        move_node(graph, node, shift)
    return [node for node, _ in moving]


def _bulk(node: Node) -> float:
    return sum(1 + end.edge.importance for end in node.ends)
