"""Roads that cross with no node: one passes over the other, or else they get a junction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import LAYER, Indices
from sim3d.importers.road_graph.graph.parts import Edge, Node

STACKED_M = 4.0  # centre lines this close cannot be pushed apart
LEAST_RAMP_M = 70.0  # by road, from the lower to the upper
FORK_M = 20.0  # from a node that they share, roads may touch
_TAGGED_M = 30.0  # a bridge's tags may be this far from where it now crosses


class Flyover(NamedTuple):
    upper: Edge
    lower: Edge
    points: Points  # where they are stacked


def find_flyovers(edges: list[Edge]) -> list[Flyover]:
    found = []
    for edge, other, rows, other_rows in _contacts(edges):
        order = _order(edge, other, rows, other_rows)
        found += [
            Flyover(*pair, edge.points[rows[order == sign]])
            for sign, pair in ((1, (edge, other)), (-1, (other, edge)))
            if (order == sign).any()
        ]
    return found


def node_level_crossings(graph: Graph) -> bool:
    """Give a junction, with no turns, to roads that cross on one layer."""
    changed = False
    for edge in list(graph.edges):
        if len(edge.line) > 8 and (edge.nodes[0] is edge.nodes[1] or not edge.shape.is_simple):
            graph.split(edge, _far_row(edge))[0].nodes[1].is_pinned = changed = True
    for edge, other, rows, other_rows in list(_contacts(list(graph.edges))):
        if edge in graph.edges and other in graph.edges:
            crossings = shapely.intersection(edge.shape, other.shape)
            near = shapely.dwithin(crossings, shapely.points(edge.points[rows]), STACKED_M)
            for index in np.flatnonzero(near & (_order(edge, other, rows, other_rows) == 0))[:1]:
                graph.fuse(
                    _node_at(graph, edge, rows[index]), _node_at(graph, other, other_rows[index])
                )
                changed = True
    return changed


def _far_row(edge: Edge) -> int:
    """The middle of the loop that an edge makes."""
    rows, later = _close_rows(edge, edge)
    widest = np.argmax(later - rows)
    return int(np.clip((rows[widest] + later[widest]) // 2, 1, len(edge.line) - 2))


def _node_at(graph: Graph, edge: Edge, row: int) -> Node:
    if row in (0, len(edge.line) - 1):
        return edge.nodes[bool(row)]
    return graph.split(edge, row)[0].nodes[1]


def _contacts(edges: list[Edge]) -> Iterator[tuple[Edge, Edge, Indices, Indices]]:
    """Pairs of edges that come together away from any node they share, with the rows that do."""
    shapes = np.array([edge.sketch for edge in edges], object)
    first, second = shapely.STRtree(shapes).query(shapes, "dwithin", STACKED_M)
    for a, b in sorted(zip(first[first < second], second[first < second], strict=True)):
        edge, other = edges[a], edges[b]
        if other in edge.clear_of:
            continue
        rows, other_rows = _close_rows(edge, other)
        away = _by_road_m(edge, other, rows, other_rows) > 2 * FORK_M
        if away.any():
            yield edge, other, rows[away], other_rows[away]
        else:
            edge.clear_of.add(other)


def _close_rows(edge: Edge, other: Edge) -> tuple[Indices, Indices]:
    dots = shapely.STRtree(np.asarray(shapely.points(other.points)))
    rows, other_rows = dots.query(shapely.points(edge.points), "dwithin", STACKED_M + 1)
    return rows, other_rows


def _by_road_m(edge: Edge, other: Edge, rows: Indices, other_rows: Indices) -> Points:
    """The distance between rows through a node that both edges share."""
    least = np.full(len(rows), np.inf)
    for mine, node in enumerate(edge.nodes):
        for theirs in (index for index, each in enumerate(other.nodes) if each is node):
            through = np.abs(edge.stations[rows] - mine * edge.length_m) + np.abs(
                other.stations[other_rows] - theirs * other.length_m
            )
            least = np.minimum(least, through)
    return least


def _order(edge: Edge, other: Edge, rows: Indices, other_rows: Indices) -> Points:
    """1 where the first edge is above the second, -1 where below, and 0 where neither can be."""
    order = np.sign(edge.line[rows, LAYER] - other.line[other_rows, LAYER])
    nearby = np.sign(_layers_near(edge, rows) - _layers_near(other, other_rows))
    has_room = _by_road_m(edge, other, rows, other_rows) > LEAST_RAMP_M
    return np.where(order, order, nearby) * has_room


def _layers_near(edge: Edge, rows: Indices) -> Points:
    """The most telling layer near each row, on its own edge or just beyond a node."""
    family = dict.fromkeys(end.edge for node in edge.nodes for end in node.ends)
    lines = np.vstack([edge.line[rows], *(each.line[each.line[:, LAYER] != 0] for each in family)])
    is_near = np.hypot(*(lines[:, None, :2] - edge.points[rows]).T) < _TAGGED_M
    layers = is_near * lines[:, LAYER]
    return layers[np.arange(len(rows)), np.abs(layers).argmax(axis=1)]
