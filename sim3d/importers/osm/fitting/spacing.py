"""Gives each road the length that its junctions need, or else makes one junction of them."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.importers.osm.fitting.mesh import FAN_DEGREES, FORK_DEGREES
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.marks import Mark, marks_by_node
from sim3d.importers.osm.graph.parts import SIDEWALK_M, Edge, End, Node
from sim3d.importers.osm.tidying.attaching import move_node
from sim3d.importers.osm.tidying.joining import can_contract
from sim3d.network.junctions.nodes import IN_LINE_FROM, KERB_RADIUS_M, NOSE_RADIUS_M, SHARP_UNDER
from sim3d.network.junctions.roundabouts import ROUNDABOUT_M
from sim3d.network.junctions.shaping import MIN_LANE_M
from sim3d.network.reachability import reached
from sim3d.network.roads.cross_section import VERGE_M

SPARE_M = 2.0
CORNER = math.cos(math.radians(55))
WIDENINGS_M = (1.0, 2.0, 3.5)  # by how many of a turn's two roads have a single lane
NEARLY_APART_M = 9.0
MOST_JOINED = 4
MOST_STRETCH_M = 12.0
MOST_SHOVES = 5
LONGEST_LINK_M = 60.0
RING_REACH_M = 17.0  # from the ring to the stop lines
DEAD_END_REACH_M = 25.0
CORNER_REACH_M = 6.0  # from where the kerbs begin to curve to the stop line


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


def part_signals(graph: Graph, marks: list[Mark]) -> None:
    """A signal that acts as one with its neighbour is slow, so a few metres are worth adding."""
    marked = marks_by_node(graph, marks)
    for edge in graph.edges:
        needs_m = least_apart_m(edge)
        if (
            any(marked[node].has("signal") for node in edge.nodes)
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


def least_apart_m(edge: Edge) -> float:
    """About how long a road must be to hold a bus between its junctions."""
    return sum(map(stop_line_m, edge.ends)) + MIN_LANE_M


def stop_line_m(end: End) -> float:
    """About how far from its node a road's stop line will be."""
    node = end.node
    if node.is_gate:
        return 0.0
    if node.ring_m or node.is_dead_end:
        return max(node.ring_m, ROUNDABOUT_M) + RING_REACH_M if node.ring_m else DEAD_END_REACH_M
    return mouth_m(end) + CORNER_REACH_M


def mouth_m(end: End) -> float:
    """About how far from its node a road's kerbs begin to curve."""
    node, mouths = end.node, [3.0]
    for other in (each for each in node.ends if each is not end):
        angle = abs(polyline.angle_between(end.direction(), other.direction()))
        if angle < IN_LINE_FROM:
            is_walked = any(end.edge.sidewalks + other.edge.sidewalks)
            angle = max(angle, math.radians(FAN_DEGREES if is_walked else FORK_DEGREES))
            nose_m = NOSE_RADIUS_M + (VERGE_M + SIDEWALK_M) * is_walked
            across_m = other.edge.half_width_m + end.edge.half_width_m * math.cos(angle)
            curve_m = (nose_m if angle < SHARP_UNDER else KERB_RADIUS_M) / math.tan(angle / 2)
            mouths.append(across_m / math.sin(angle) + curve_m)
    return max(mouths) + widening_m(node)


def widening_m(node: Node) -> float:
    """About how much more a bus needs at a corner. Saying so spares the compiler its search."""
    turns = [
        (entry.edge.lane_count == 1) + (way_out.edge.lane_count == 1)
        for entry, way_out in node.moves
        if entry is not way_out and abs(entry.direction() @ way_out.direction()) < CORNER
    ]
    return WIDENINGS_M[max(turns)] if turns else 0.0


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
    """Move a road's ends apart. A loose end moves alone, and a busy node moves least."""
    ends = edge.ends
    ease = np.array([1e3 if len(end.node.ends) == 1 else 1 / _bulk(end.node) for end in ends])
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
