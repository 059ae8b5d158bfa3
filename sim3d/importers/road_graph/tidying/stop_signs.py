"""Gives a node to each stop sign that is at no junction, as at a railway or a road left out."""

import math

import shapely

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.marks import STOPS, Mark, ends_of_marks, owners_of
from sim3d.importers.road_graph.graph.parts import Edge, Node
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.importers.road_graph.tidying.crossings import free_row

MOST_MOVED_M = 25.0


def add_stop_signs(graph: Graph, marks: list[Mark]) -> None:
    """The marks that get one move from the list to its node."""
    used = set[int]()
    for mark, end in list(zip(marks, ends_of_marks(graph, marks), strict=True)):
        is_loose = mark.kind in STOPS and mark.sample not in graph.folded
        if (
            is_loose
            and (end is None or len(end.node.ends) == 2)
            and (node := _node_for(graph, mark))
        ):
            faced = [
                e for e in node.ends if mark.heading is None or e.direction() @ mark.heading < 0
            ]
            node.stops += [end for end in faced if end.kinds_in and end not in node.stops]
            used.add(id(mark))
    marks[:] = [mark for mark in marks if id(mark) not in used]


def _node_for(graph: Graph, mark: Mark) -> Node | None:
    if not isinstance(edge := owners_of(graph).get(mark.sample), Edge):
        return None
    for node in edge.nodes:
        if len(node.ends) == 2 and node.is_pinned and math.dist(node.at, mark.at) < MOST_MOVED_M:
            return node
    limits = [stop_line_m(edge.ends[0]), edge.length_m - stop_line_m(edge.ends[1])]
    row = free_row(edge, edge.shape.project(shapely.Point(mark.at)), limits, [], MOST_MOVED_M)
    if row is None:
        return None
    node = graph.split(edge, row)[0].nodes[1]
    node.is_pinned = node.is_optional = True
    graph.mid_block.append(node)
    return node
