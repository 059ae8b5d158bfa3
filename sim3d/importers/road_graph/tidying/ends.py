"""Where the roads stop: at gates, in turning circles, or nowhere that is worth keeping."""

from collections.abc import Callable
from functools import reduce
from operator import or_

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import AHEAD, BACK, KINDS_AHEAD, KINDS_BACK, densified
from sim3d.importers.road_graph.graph.parts import End, Node

STUB_M = 30.0
CIRCLE_M = 16.0  # the ground that a turning circle takes, with its sidewalk
LEAST_CLOSE_M = 48.0  # a shorter street has no room for one
LEAST_ISLAND_M = 60.0
FAR_ISLAND_M = 3000.0
SMALL_ISLAND = 0.05  # of all the roads' length

# Whether any road but an end's own lies within so many metres of a shape.
OthersWithin = Callable[[End, shapely.Geometry, float], bool]


def open_clipped_forks(graph: Graph) -> None:
    """One-way roads that all meet, or all part, at a node lead on to a road that was cut off."""
    for node in list(graph.nodes):
        lanes = [max(getattr(end, key) for end in node.ends) for key in ("lanes_in", "lanes_out")]
        inward = np.sum([end.direction() for end in node.ends], axis=0)
        if len(node.ends) > 1 and not all(lanes) and np.hypot(*inward) > 0.5:
            line = np.tile(max(node.ends, key=lambda end: end.edge.importance).line[0], (2, 1))
            line[:, [AHEAD, BACK]] = lanes
            kinds = reduce(or_, (end.kinds_in | end.kinds_out for end in node.ends))
            line[:, [KINDS_AHEAD, KINDS_BACK]] = [kinds * bool(each) for each in lanes]
            line[1, :2] -= polyline.unit(inward) * STUB_M
            tip = graph.add_node(line[1])
            graph.connect(graph.add_end(node), graph.add_end(tip), densified(line), [])
            tip.is_cut = True
            node.allow_all()


def islands_of(graph: Graph) -> list[list[Node]]:
    """The groups of nodes that roads join, the one with the most road first."""
    islands, seen = [], set[Node]()
    for first in graph.nodes:
        if first not in seen:
            islands.append([first])
            seen.add(first)
            for node in islands[-1]:  # it grows as neighbours are found
                fresh = dict.fromkeys(end.far.node for end in node.ends if end.far.node not in seen)
                islands[-1] += fresh
                seen.update(fresh)
    return sorted(islands, key=_road_m, reverse=True)


def drop_strays(graph: Graph) -> None:
    """Drop scraps of road that join nothing, and small groups far from the rest."""
    islands = islands_of(graph)
    total_m = sum(map(_road_m, islands))
    for island in islands[1:]:
        is_small = _road_m(island) < SMALL_ISLAND * total_m
        is_far = _ground(island).distance(_ground(islands[0])) > FAR_ISLAND_M
        if is_small and (is_far or _road_m(island) < LEAST_ISLAND_M):
            drop_island(graph, island)


def drop_island(graph: Graph, island: list[Node]) -> None:
    for edge in dict.fromkeys(end.edge for node in island for end in node.ends):
        graph.remove(edge)


def _road_m(island: list[Node]) -> float:
    return sum(end.edge.length_m for node in island for end in node.ends) / 2


def _ground(island: list[Node]) -> shapely.MultiPoint:
    return shapely.MultiPoint([node.at for node in island])


def choose_gates(graph: Graph, leads_on: Callable[[End, OthersWithin], bool]) -> None:
    """An end is a gate where its road leads on, or where vehicles could not turn round."""
    edges = list(graph.edges)
    roads = shapely.STRtree([edge.shape for edge in edges])

    def others_within(end: End, shape: shapely.Geometry, reach_m: float) -> bool:
        return any(edges[index] is not end.edge for index in roads.query(shape, "dwithin", reach_m))

    for node in graph.nodes:
        if node.is_dead_end:
            (end,) = node.ends
            is_cramped = end.edge.length_m < LEAST_CLOSE_M or others_within(
                end, shapely.Point(node.at), CIRCLE_M
            )
            must_be = end.edge.is_one_way or node.is_cut or is_cramped
            is_way_out = must_be or leads_on(end, others_within)
            node.is_gate = end.edge.is_one_way if node.ring_m else is_way_out
            node.ring_m *= not node.is_gate
