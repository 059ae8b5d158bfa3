"""The first graph: a node wherever ways meet or end, with the barriers along them."""

from collections import Counter
from itertools import pairwise

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.access import passing
from sim3d.importers.osm.source.survey import Piece, Survey
from sim3d.importers.osm.source.tags import Reading
from sim3d.importers.osm.tracing.restrictions import Nodes, read_restrictions
from sim3d.importers.osm.tracing.tracks import Tracks
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import KINDS_AHEAD, KINDS_BACK, rows_at
from sim3d.importers.road_graph.graph.parts import Node
from sim3d.importers.road_graph.graph.sections import Legend
from sim3d.network.vehicle_kinds import ALL_KINDS

SHORT_OF_WALL_M = 5.0  # where a road ends, on each side of a barrier that nobody passes


def trace(survey: Survey, pieces: list[Piece]) -> Graph:
    return _Tracer(survey, pieces).graph


def arms_of(pieces: list[Piece]) -> Counter[int | None]:
    """How many roads leave each of the map's nodes."""
    return Counter(node for piece in pieces for ends in pairwise(piece.nodes) for node in ends)


class _Tracer:
    def __init__(self, survey: Survey, pieces: list[Piece]) -> None:
        self._survey, self._arms = survey, arms_of(pieces)
        self._uses = Counter(node for piece in pieces for node in piece.nodes)
        tagged = (
            key for key in self._arms if key and "barrier" in survey.file.node_tags.get(key, ())
        )
        self._barriers: dict[int | None, int] = {
            key: passing(Reading(survey.file.node_tags[key]))
            for key in tagged
            if self._arms[key] > 1
        }
        self._nodes: Nodes = {}
        self._samples: list[tuple[float, ...]] = []
        self._tracks = Tracks(survey, pieces)
        self.graph = graph = Graph(Legend([piece.street for piece in pieces], survey.drive))
        for index, piece in enumerate(pieces):
            self._add(index, piece)
        graph.samples = np.array(self._samples)
        graph.unheeded["highway=cycleway"] = self._tracks.count_unridden()
        graph.barriers = sum(kinds != ALL_KINDS for kinds in self._barriers.values())
        for key, node in self._nodes.items():
            node.allow_all(self._barriers.get(key, ALL_KINDS))
        read_restrictions(graph, survey, self._nodes)

    def _add(self, index: int, piece: Piece) -> None:
        graph, street, last = self.graph, piece.street, len(piece.nodes) - 1
        rows = [
            row
            for row, key in enumerate(piece.nodes)
            if row in (0, last) or self._uses[key] > 1 or self._is_wall(key)
        ]
        for start, end in pairwise(rows):
            line = self._line(index, piece, start, end)
            middles = (line[1:, :2] + line[:-1, :2]) / 2
            own = list(range(len(self._samples), len(self._samples) + len(middles)))
            each_m = polyline.length(piece.points[start : end + 1]) / len(own)
            self._samples += [(x, y, each_m, index) for x, y in middles]
            line = self._short_of_walls(line, piece.nodes[start], piece.nodes[end])
            first = graph.add_end(self._node(piece.nodes[start], line[0]), street.turn_lanes[1])
            second = graph.add_end(self._node(piece.nodes[end], line[-1]), street.turn_lanes[0])
            graph.connect(first, second, line, own)
            first.node.is_cut |= start == 0 and piece.is_cut[0]
            second.node.is_cut |= end == last and piece.is_cut[1]

    def _line(self, index: int, piece: Piece, start: int, end: int) -> Points:
        street, points = piece.street, piece.points[start : end + 1]
        halves, kinds = self._tracks.added_to(street, points)
        line = self.graph.line_along(points, index, halves, kinds)
        for key, at in zip(piece.nodes[start : end + 1], points, strict=True):
            if self._barriers.get(key) and self._arms[key] == 2:
                row = np.hypot(*(line[:, :2] - at).T).argmin()
                line[row, [KINDS_AHEAD, KINDS_BACK]] = np.bitwise_and(kinds, self._barriers[key])
        return line

    def _is_wall(self, key: int | None) -> bool:
        return self._barriers.get(key) == 0

    def _short_of_walls(self, line: Points, *keys: int | None) -> Points:
        if not any(map(self._is_wall, keys)):
            return line
        length_m = polyline.length(line[:, :2])
        first_m, last_m = (min(SHORT_OF_WALL_M, length_m / 3) * self._is_wall(key) for key in keys)
        return rows_at(line, np.linspace(first_m, length_m - last_m, len(line)))

    def _node(self, key: int | None, at: Points) -> Node:
        if key is None or self._is_wall(key):
            return self.graph.add_node(at)
        if key not in self._nodes:
            self._nodes[key] = self.graph.add_node(at)
            tags = self._survey.file.node_tags.get(key, {})
            self._nodes[key].is_mini_roundabout = tags.get("highway") == "mini_roundabout"
        return self._nodes[key]
