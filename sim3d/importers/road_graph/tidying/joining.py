"""Joins the many small pieces of a mapped junction into one node."""

import math
from itertools import pairwise

import numpy as np

from sim3d.geometry.polyline import directions, left_of
from sim3d.importers.road_graph.graph.graph import Graph, Link
from sim3d.importers.road_graph.graph.lines import APART, HALF_AHEAD, opened
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.level.junction import MAX_LEGS

LEAST_BLOCK_M = 15.0  # between the kerbs of two cross streets
LEAST_LOOP_M = 110.0
LEAST_STUB_M = 18.0
RING_APRON_M = 18.0
LONGEST_SLIP_M, LONGEST_NAMED_SLIP_M = 130.0, 50.0
BESIDE_M = 15.0
SLIP_DETOUR = 1.7


def join_pieces(graph: Graph) -> bool:
    """Remove each node that only continues a road."""
    spare = [node for node in graph.nodes if len(node.ends) == 2 and not node.is_pinned]
    changed = False
    for node in spare:
        if node.ends[0].edge is not node.ends[1].edge and not node.ring_m:
            if node.is_cut:
                _restore_carriageway(graph, node)
            graph.dissolve(node)
            changed = True
    return changed


def _restore_carriageway(graph: Graph, node: Node) -> None:
    """Where the map's edge cut one carriageway sooner than the other, carry both on."""
    lone, both = sorted(node.ends, key=lambda end: not end.edge.is_one_way)
    is_pair = not both.edge.is_one_way and both.line[0, APART]
    if lone.edge.is_one_way and is_pair and len(lone.far.node.ends) == 1:
        way, is_in = int(bool(lone.edge.lanes[0])), not lone.lanes_out
        lanes, kinds = (both.lanes_in, both.kinds_in) if is_in else (both.lanes_out, both.kinds_out)
        line = opened(lone.edge.settled, way, lanes, kinds)
        line[:, HALF_AHEAD + way] = both.line[0, HALF_AHEAD + is_in]
        line[:, APART] = both.line[0, APART]
        hand = 1 if graph.legend.drive == "right" else -1
        leftward_m = hand * (2 * way - 1) * line[0, APART] / 2
        line[:, :2] += left_of(directions(line[:, :2])) * leftward_m
        graph.rebuild(lone.edge, line)
        node.allow_all()


def contract_short_edges(graph: Graph, least_block_m: float) -> bool:
    changed = False
    for edge in sorted(graph.edges, key=_span_m):
        if edge in graph.edges and _is_too_short(edge, least_block_m) and can_contract(edge):
            graph.contract(edge)
            changed = True
    return changed


def absorb_short_loops(graph: Graph) -> bool:
    loops = [edge for edge in graph.edges if len(set(edge.nodes)) == 1 and _is_too_short(edge)]
    for edge in loops:
        graph.contract(edge)
    return bool(loops)


def can_contract(edge: Edge) -> bool:
    start, end = edge.nodes
    outer = {
        e.edge
        for e in start.ends + end.ends
        if e.far.node not in edge.nodes or e.edge.length_m > LEAST_LOOP_M
    }
    return start is end or (len(outer) <= MAX_LEGS and not (start.ring_m and end.ring_m))


def _span_m(edge: Edge) -> float:
    return max(math.dist(*(node.at for node in edge.nodes)), edge.length_m - 25)


def _is_too_short(edge: Edge, least_block_m: float = LEAST_BLOCK_M) -> bool:
    start, end = edge.nodes
    if start is end:
        return edge.length_m < LEAST_LOOP_M
    if tips := [node for node in edge.nodes if len(node.ends) == 1 and not node.ring_m]:
        leads_on = edge.is_one_way or len(tips) == 2 or tips[0].is_cut
        return edge.length_m < LEAST_STUB_M and not leads_on
    return _span_m(edge) < least_block_m + sum(map(_girth_m, edge.ends))


def _girth_m(end: End) -> float:
    """How far along an edge the other roads of its node reach."""
    if end.node.ring_m:
        return end.node.ring_m + RING_APRON_M / 2
    across = [
        other.edge.half_width_m
        for other in end.node.ends
        if other is not end and other.direction() @ end.direction() > -0.9
    ]
    return max(across, default=0.0)


def fold_slip_lanes(graph: Graph) -> bool:
    """A one-way lane that only cuts the corner of a junction becomes a turn at that junction."""
    changed = False
    for edge in list(graph.edges):
        is_link = edge.street.is_link or not (edge.street.name or edge.street.is_exact)
        longest_m = LONGEST_SLIP_M if is_link else LONGEST_NAMED_SLIP_M
        if edge.is_one_way and edge.length_m < longest_m and len(set(edge.nodes)) == 2:
            if edge.street.is_exact and any(node.ring_m for node in edge.nodes):
                continue  # it is a way onto the ring, and the other road may be the bypass
            start = edge.ends[not edge.lanes[0]]
            first, last = (
                _beside(graph, node) if edge.street.is_link else node
                for node in (start.node, start.far.node)
            )
            if detour := _detour(start, first, last):
                _fold(graph, start, detour)
                changed = True
    return changed


def _beside(graph: Graph, node: Node) -> Node:
    """Where the map's edge cut a link off, the end of the road that it ran beside."""
    tips = (each for each in graph.nodes if len(each.ends) == 1 and each is not node)
    near = (each for each in tips if math.dist(each.at, node.at) < BESIDE_M)
    return (
        min(near, key=lambda each: math.dist(each.at, node.at), default=node)
        if len(node.ends) == 1
        else node
    )


def _detour(start: End, first: Node, goal: Node) -> list[End] | None:
    """The ends by which to leave each node on another way, round at most two corners."""
    routes, longest_m = [[end] for end in first.ends], SLIP_DETOUR * start.edge.length_m + 10
    for route in routes:  # it grows, shortest first
        last = route[-1]
        if last.edge is start.edge or not last.lanes_out:
            continue
        if sum(end.edge.length_m for end in route) > longest_m:
            continue
        if last.far.node is goal:
            return route if len(route) > 1 else None
        if len(route) < 3:
            routes += [[*route, end] for end in last.far.node.ends if end is not last.far]
    return None


def _fold(graph: Graph, start: End, detour: list[End]) -> None:
    for (entry, way_out), kinds in list(start.node.moves.items()):
        start.node.allow(entry, detour[0], kinds * (way_out is start))
    for (entry, way_out), kinds in list(start.far.node.moves.items()):
        start.far.node.allow(detour[-1].far, way_out, kinds * (entry is start.far))
    for last, onward in pairwise(detour):
        onward.node.allow(last.far, onward, start.kinds_out)
    samples = graph.samples[start.edge.samples, :2]
    apart = [np.hypot(*(samples[:, None] - end.edge.points).T).min(axis=0) for end in detour]
    for sample, nearest in zip(start.edge.samples, np.argmin(apart, axis=0), strict=True):
        detour[nearest].edge.samples.append(sample)
    graph.links.append(Link(start.line[:, :2], start.edge.samples))
    graph.folded.update(start.edge.samples)
    graph.remove(start.edge)
