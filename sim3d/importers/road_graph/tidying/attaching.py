"""Stands each joined node where its roads point, and leads their lines up to it."""

import math
from itertools import combinations

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import densified, slanted, turned_round
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.reach import have_nose
from sim3d.network.junctions.nodes import SHARP_UNDER

MOST_OFFSET_M = 16.0
STEADINESS = 0.12  # how firmly a node holds its place against roads that are nearly parallel


def attach_edges(graph: Graph) -> None:
    for node in graph.nodes:
        if not node.ring_m and any(map(_is_adrift, node.ends)):
            node.at = _meeting_place(node)
            _stagger(node)
        elif not _may_stagger(node):
            _stagger(node)
    for edge in list(graph.edges):
        if any(map(_is_adrift, edge.ends)):
            _attach(graph, edge)


def move_node(graph: Graph, node: Node, shift: Points) -> None:
    node.at = node.at + shift
    for end in node.ends:
        _attach(graph, end.edge)


def _is_adrift(end: End) -> bool:
    return math.dist(end.edge.points[0 if end.is_first else -1], end.at) > 1e-6


def _may_stagger(node: Node) -> bool:
    return len(node.ends) > 1 and not (node.ring_m or node.is_centred)


def _stagger(node: Node) -> None:
    """Let each road keep its own line, as far as one junction can reach."""
    for end in node.ends:
        end.offset = np.zeros(2)
    for end in node.ends if _may_stagger(node) else ():
        left = polyline.left_of(end.direction())
        aside_m = float((end.line[0, :2] - node.at) @ left)
        end.offset = left * np.clip(aside_m, -MOST_OFFSET_M, MOST_OFFSET_M) * (abs(aside_m) > 0.5)
    for end, other in combinations(node.ends, 2):
        if end.direction() @ other.direction() > math.cos(SHARP_UNDER) and not have_nose(
            end, other
        ):
            end.offset = other.offset = (end.offset + other.offset) / 2  # they must fan out


def _meeting_place(node: Node) -> Points:
    """The point nearest to the lines of all its roads, the greater ones above all."""
    if len(node.ends) == 1:
        return node.ends[0].line[0, :2]
    weights = np.array([(1 + end.edge.importance) * sum(end.edge.lanes) for end in node.ends])
    normals = polyline.left_of(np.array([end.direction(25) for end in node.ends]))
    aside = ((np.array([end.line[0, :2] for end in node.ends]) - node.at) * normals).sum(axis=1)
    pull = normals.T * weights
    firmness = STEADINESS * np.median(weights) * np.eye(2)
    return node.at + np.linalg.solve(pull @ normals + firmness, pull @ aside)


def _attach(graph: Graph, edge: Edge) -> None:
    line = edge.line
    for end in edge.ends:
        line = turned_round(_led_to(line, end.at))
    line[[0, -1], :2] = [end.at for end in edge.ends]
    graph.redraw(edge, densified(line))


def _led_to(line: Points, at: Points) -> Points:
    """Lengthen or shorten a line's start until it is abreast of a point, then slant it across."""
    points = line[:, :2]
    if math.dist(points[0], at) < 1e-6:
        return line
    chord = polyline.points_at(points, 15.0) - points[0]
    direction = chord / max(np.hypot(*chord), 1e-9)
    ahead_m = (points[: max(len(line) // 2, 1)] - at) @ direction
    first = int(np.argmax(ahead_m > 0)) if (ahead_m > 0).any() else len(ahead_m)
    start = line[first].copy()
    start[:2] -= direction * ((start[:2] - at) @ direction)
    line = densified(np.vstack([start, line[first:]]))
    return slanted(line, at - line[0, :2])
