"""Gives a node to each corner, crossing and change of lanes along a road."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.lines import AHEAD, BACK, LAYER, LEFT, RIGHT, STREET
from sim3d.importers.osm.graph.marks import CROSSINGS, Mark, marks_by_node, owners_of
from sim3d.importers.osm.graph.parts import Edge
from sim3d.importers.osm.source.tags import MOTORWAY

CORNER_SPAN_M = 12.0  # each side of it
CORNER_FROM = math.radians(55)
SINGLE_LANE_CORNER_FROM = math.radians(115)
CORNER_ROOM_M = 28.0
CROSSING_ROOM_M = 48.0
CHANGE_ROOM_M = 100.0
RAMP_ROOM_M = 50.0
FASTEST_CROSSED_KMH = 75


def lead_sidewalks_to_crossings(graph: Graph, marks: list[Mark]) -> None:
    """A road with a crossing has somewhere to walk on both sides, whatever its tags say."""
    owners, marked = owners_of(graph), marks_by_node(graph, marks).values()
    crossed = {owners.get(mark.sample) for mark in marks if mark.kind in CROSSINGS}
    crossed |= {end.edge for each in marked for end in each.ends_with(*CROSSINGS)}
    for edge in [edge for edge in graph.edges if edge in crossed and not all(edge.sidewalks)]:
        if edge.street.speed_kmh <= FASTEST_CROSSED_KMH and edge.street.rank < MOTORWAY:
            line = edge.line.copy()
            line[:, [LEFT, RIGHT]] = 1
            graph.rebuild(edge, line)


def add_landmarks(graph: Graph, marks: list[Mark]) -> None:
    owners, crossings = owners_of(graph), dict[object, list[Mark]]()
    for kind in ("signal", "zebra"):
        for mark in (mark for mark in marks if mark.kind == kind):
            crossings.setdefault(owners.get(mark.sample), []).append(mark)
    for edge in list(graph.edges):
        wishes = [
            *_corners(edge),
            *_crossings(edge, crossings.get(edge, [])),
            *_changes(graph, edge),
        ]
        taken, rows = [0.0, edge.length_m], []
        for row, room_m in wishes:
            if np.abs(np.array(taken) - edge.stations[row]).min() >= room_m:
                taken.append(edge.stations[row])
                rows.append(row)
        for row in sorted(rows, reverse=True):
            edge = graph.split(edge, row)[0]
            edge.nodes[1].is_pinned = True


def _corners(edge: Edge) -> Iterator[tuple[int, float]]:
    """Rows, the sharpest first, with the room that each needs."""
    before, after = (
        polyline.points_at(edge.points, edge.stations + way * CORNER_SPAN_M) - edge.points
        for way in (-1, 1)
    )
    turns = np.abs(np.arctan2((polyline.left_of(-before) * after).sum(1), (-before * after).sum(1)))
    least = SINGLE_LANE_CORNER_FROM if edge.lane_count == 1 else CORNER_FROM
    sharp = np.flatnonzero(turns[1:-1] > least) + 1
    yield from ((row, CORNER_ROOM_M) for row in sharp[np.argsort(-turns[sharp], kind="stable")])


def _crossings(edge: Edge, marks: list[Mark]) -> Iterator[tuple[int, float]]:
    for mark in marks if all(edge.sidewalks) else ():
        row = int(np.abs(edge.stations - edge.shape.project(shapely.Point(mark.at))).argmin())
        if _is_on_the_ground(edge, row):
            yield row, CROSSING_ROOM_M + edge.half_width_m


def _changes(graph: Graph, edge: Edge) -> Iterator[tuple[int, float]]:
    """Where lanes, speed limit or name differ over a long way from those just before."""
    line, span = edge.settled, round(CHANGE_ROOM_M * len(edge.line) / max(edge.length_m, 1))
    streets = [graph.streets[int(index)] for index in line[:, STREET]]
    kinds = [
        (*row, s.speed_kmh, s.name) for row, s in zip(line[:, [AHEAD, BACK]], streets, strict=True)
    ]

    def usual(rows: slice) -> object:
        return max(dict.fromkeys(kinds[rows]), key=kinds[rows].count)

    for row in range(max(span, 1), len(line) - span):
        before, after = slice(max(row - 2 * span, 0), row), slice(row, row + 2 * span)
        is_change = kinds[row] != kinds[row - 1] and usual(before) != usual(after)
        if is_change and _is_on_the_ground(edge, row):
            yield row, CHANGE_ROOM_M


def _is_on_the_ground(edge: Edge, row: int) -> bool:
    return not edge.line[np.abs(edge.stations - edge.stations[row]) < RAMP_ROOM_M, LAYER].any()
