"""The first graph: a node wherever ways meet or end, and the map's turn restrictions."""

from collections import Counter
from itertools import pairwise

import numpy as np

from sim3d.geometry import polyline
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.lines import densified
from sim3d.importers.osm.graph.parts import End, Node
from sim3d.importers.osm.source.reading import Relation
from sim3d.importers.osm.source.survey import Piece, Survey


def trace(survey: Survey, pieces: list[Piece]) -> Graph:
    graph = Graph([piece.street for piece in pieces], np.zeros((0, 4)))
    samples: list[tuple[float, ...]] = []
    uses = Counter(node for piece in pieces for node in piece.nodes)
    nodes: dict[int | None, Node] = {}

    def node_at(piece: Piece, row: int) -> Node:
        if (key := piece.nodes[row]) is None or key not in nodes:
            nodes[key] = graph.add_node(piece.points[row])
            tags = survey.file.node_tags.get(key or 0, {})
            nodes[key].is_mini_roundabout = tags.get("highway") == "mini_roundabout"
        return nodes[key]

    for index, piece in enumerate(pieces):
        street, last = piece.street, len(piece.nodes) - 1
        traits = [street.layer, street.ahead, street.back, *street.sidewalks, index]
        rows = [row for row, node in enumerate(piece.nodes) if row in (0, last) or uses[node] > 1]
        for start, end in pairwise(rows):
            points = piece.points[start : end + 1]
            line = densified(np.c_[points, np.tile(traits, (len(points), 1))])
            middles = (line[1:, :2] + line[:-1, :2]) / 2
            own = list(range(len(samples), len(samples) + len(middles)))
            samples += [(x, y, polyline.length(points) / len(own), index) for x, y in middles]
            first = graph.add_end(node_at(piece, start), street.turn_lanes[1])
            second = graph.add_end(node_at(piece, end), street.turn_lanes[0])
            graph.connect(first, second, line, own)
            first.node.is_cut |= start == 0 and piece.is_cut[0]
            second.node.is_cut |= end == last and piece.is_cut[1]
    graph.samples = np.array(samples)
    for node in graph.nodes:
        node.allow_all()
    _read_restrictions(graph, survey, nodes)
    return graph


def _read_restrictions(graph: Graph, survey: Survey, nodes: dict[int | None, Node]) -> None:
    by_way: dict[int, list[End]] = {}
    for edge in graph.edges:
        by_way.setdefault(edge.street.way, []).extend(edge.ends)
    for relation in survey.file.relations.values():
        if relation.tags.get("type", "").startswith("restriction"):
            _restrict(graph, relation, nodes, by_way)


def _restrict(
    graph: Graph, relation: Relation, nodes: dict[int | None, Node], by_way: dict[int, list[End]]
) -> None:
    tags = relation.tags
    rule = tags.get("restriction:motorcar") or tags.get("restriction", "")
    if not rule.startswith(("no_", "only_")) or "motorcar" in tags.get("except", ""):
        return
    if rule.endswith("_on_red"):
        return

    def ends_of(role: str) -> list[End]:
        return [end for way in relation.ids("w", role) for end in by_way.get(way, [])]

    links = ends_of("via")
    via = [nodes[key] for key in relation.ids("n", "via") if key in nodes]
    via += [end.node for end in links]
    entries = [end for end in ends_of("from") if end.node in via and end.lanes_in]
    exits = [end for end in ends_of("to") if end.node in via and end.lanes_out]
    graph.restrictions += bool(entries and exits)
    for entry in entries if exits else ():
        if rule.startswith("no_"):
            barred = [entry] if entry in exits else exits
            graph.bans += [(entry, way_out) for way_out in barred]
        else:
            barred = [end for end in entry.node.ends if end not in (links or exits)]
            others = [end for node in via for end in node.ends if end not in (*links, *exits)]
            graph.bans += [(entry, way_out) for way_out in others if links]
        entry.node.moves -= {(entry, way_out) for way_out in barred}
