"""Gives each road the length that its junctions need, or else makes one junction of them."""

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.marks import Mark, marks_by_node
from sim3d.importers.road_graph.graph.parts import Edge, Node, least_of
from sim3d.importers.road_graph.graph.reach import least_apart_m, mouth_m
from sim3d.importers.road_graph.tidying.attaching import move_node
from sim3d.importers.road_graph.tidying.joining import can_contract
from sim3d.network.reachability import reached

SPARE_M = 2.0
NEARLY_APART_M = 8.0
MOST_JOINED = 4
MOST_STRETCH_M = 12.0
MOST_SHOVES = 5
LONGEST_LINK_M = 60.0
LONGEST_SPARE_M = 130.0
MOST_FUSED = 4  # nodes of side streets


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


def part_controls(graph: Graph, marks: list[Mark]) -> None:
    """Signals take over a junction that acts as one with them, so a near miss is eased away."""
    marked = marks_by_node(graph, marks)
    for edge in graph.edges:
        needs_m = least_apart_m(edge)
        if (
            any(marked[n].is_signalised for n in edge.nodes)
            and needs_m - edge.length_m < NEARLY_APART_M
        ):
            edge.ends[0].least_m = max(edge.ends[0].least_m, needs_m)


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


def part_or_shrink(graph: Graph, lacks_m: dict[Edge, float], most_m: float) -> list[Points]:
    """Makes a group of junctions smaller, by the mildest means. Returns the places that changed."""
    nodes = list(dict.fromkeys(node for edge in lacks_m for node in edge.nodes))
    loosest = min(lacks_m, key=lacks_m.__getitem__)
    shortest = min(lacks_m, key=lambda edge: (not _is_compact(edge), edge.length_m))
    if tighten_corners(nodes):
        return [node.at for node in nodes]
    if lacks_m[loosest] >= most_m and _is_compact(shortest):
        node = graph.contract(shortest)
        node.is_pinned = len(node.ends) == 2
        return [node.at]
    if lacks_m[loosest] >= most_m and (spare := _spare_roads(nodes)):
        return drop(graph, least_of(spare))
    if lacks_m[loosest] >= most_m and can_contract(shortest):
        return [graph.contract(shortest).at]
    ask_for_more(loosest, lacks_m[loosest])
    return []


def tighten_corners(nodes: list[Node]) -> bool:
    """Side streets are made for cars, and no corner is wide. Says whether anything changed."""
    ends = [
        end for node in nodes for end in node.ends if end.edge.section.design_vehicle == "truck"
    ]
    for end in ends:
        end.is_tight, end.edge.section = True, end.edge.section.for_cars()
    wide = [end for node in nodes for end in node.ends if end.corner_m]
    for end in wide:
        end.corner_m = 0.0
    return bool(ends or wide)


def _is_compact(edge: Edge) -> bool:
    """Whether its two nodes can become one without sweeping up a block."""
    weight = sum(node.weight for node in set(edge.nodes))
    has_side_streets = all(end.edge.importance <= 1 for node in edge.nodes for end in node.ends)
    return can_contract(edge) and not (has_side_streets and weight > MOST_FUSED)


def _spare_roads(nodes: list[Node]) -> list[Edge]:
    """The short side streets there that traffic can go round."""

    def has_way_round(edge: Edge) -> bool:
        first, last = (
            {end.far.node for end in node.ends if end.edge is not edge} for node in edge.nodes
        )
        return edge.nodes[1] in first or bool(first & last)

    edges = dict.fromkeys(end.edge for node in nodes for end in node.ends)
    return [
        e for e in edges if e.importance <= 1 and e.length_m < LONGEST_SPARE_M and has_way_round(e)
    ]


def drop(graph: Graph, edge: Edge) -> list[Points]:
    for node in edge.nodes:
        node.is_pinned = False
    graph.remove(edge)
    return [node.at for node in edge.nodes]


def ask_for_more(edge: Edge, lacks_m: float) -> None:
    """`make_room` will grant it. A road that asks again gets more than it asks."""
    end = edge.ends[0]
    end.least_m = max(edge.length_m, end.least_m) + lacks_m + SPARE_M * (1 + bool(end.least_m))


def contract_crowded(graph: Graph) -> bool:
    """Deal with the roads that their junctions' kerbs would leave nothing of."""
    touched: list[Node] = []
    for edge in sorted(graph.edges, key=lambda edge: edge.length_m):
        is_link = all(len(n.ends) > 1 and not n.ring_m and n not in touched for n in edge.nodes)
        is_short = is_link and edge.length_m < LONGEST_LINK_M
        if not (edge in graph.edges and is_short and edge.length_m < sum(map(mouth_m, edge.ends))):
            continue
        touched += edge.nodes
        if tighten_corners(list(edge.nodes)):
            continue
        if not _is_compact(edge) and (spare := _spare_roads(list(edge.nodes))):
            drop(graph, least_of(spare))
        elif can_contract(edge):
            graph.contract(edge)
        else:
            del touched[-2:]
    return bool(touched)


def lengthen(graph: Graph, edge: Edge, extra_m: float) -> list[Node]:
    """Move a road's ends apart. A loose end or a crossing moves alone, and a busy node least."""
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
