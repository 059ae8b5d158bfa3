"""Gives a node to each corner along a road, and to each lasting change in it."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import (
    AHEAD,
    APART,
    BACK,
    HALF_AHEAD,
    HALF_BACK,
    LAYER,
    STREET,
)
from sim3d.importers.road_graph.graph.parts import Edge, End
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.network.junctions.shaping import MIN_LANE_M

CORNER_SPAN_M = 12.0  # each side of it
CORNER_FROM = math.radians(55)
SINGLE_LANE_CORNER_FROM = math.radians(115)
CORNER_ROOM_M = 28.0
LANES_ROOM_M, KERBSIDE_ROOM_M, LIMIT_ROOM_M, MEDIAN_ROOM_M = 100.0, 80.0, 45.0, 50.0
MEDIAN_STEP_M = 4.0
TAPER_M = 14.0
RAMP_ROOM_M = 50.0

Wish = tuple[int, float]  # a row, and the room that a node there needs


def add_corners(graph: Graph) -> None:
    for edge in list(graph.edges):
        _split(graph, edge, list(_corners(edge)), is_optional=False)


def add_changes(graph: Graph) -> None:
    for edge in [edge for edge in graph.edges if edge.length_m > 2 * LIMIT_ROOM_M]:
        if any(end.has_slip for end in edge.ends):
            continue
        first_m, last_m = (stop_line_m(end) + MIN_LANE_M + TAPER_M for end in edge.ends)
        wishes = [
            (row, room_m)
            for row, room_m in (*_median_changes(edge), *_other_changes(graph, edge))
            if first_m < edge.stations[row] < edge.length_m - last_m and is_on_the_ground(edge, row)
        ]
        _split(graph, edge, wishes, is_optional=True)


def _split(graph: Graph, edge: Edge, wishes: list[Wish], *, is_optional: bool) -> None:
    taken, rows = [0.0, edge.length_m], []
    for row, room_m in wishes:
        if np.abs(np.array(taken) - edge.stations[row]).min() >= room_m:
            taken.append(edge.stations[row])
            rows.append(row)
    for row in sorted(rows, reverse=True):
        edge = graph.split(edge, row)[0]
        edge.nodes[1].is_pinned, edge.nodes[1].is_optional = True, is_optional


def _corners(edge: Edge) -> Iterator[Wish]:
    """The sharpest first."""
    turns = edge.bends(CORNER_SPAN_M)
    is_single = len(edge.section.roadway) == 1
    sharp = np.flatnonzero(turns > (SINGLE_LANE_CORNER_FROM if is_single else CORNER_FROM))
    yield from ((row, CORNER_ROOM_M) for row in sharp[np.argsort(-turns[sharp], kind="stable")])


def _median_changes(edge: Edge) -> Iterator[Wish]:
    """Halves the road again and again, at the place that best parts a wide median from a narrow."""
    apart_m = np.maximum(edge.line[:, APART], sum(edge.lanes) * edge.section.lane_m / 2)
    span, parts = _rows_in(edge, MEDIAN_ROOM_M), [(0, len(apart_m))]
    for start, stop in parts:  # it grows
        sums, count = np.cumsum(apart_m[start:stop]), stop - start
        rows = np.arange(span, count - span)
        if len(rows) and np.ptp(apart_m[start:stop]) > MEDIAN_STEP_M:
            steps_m = np.abs(sums[rows - 1] / rows - (sums[-1] - sums[rows - 1]) / (count - rows))
            best = np.argmax(steps_m**2 * rows * (count - rows))
            if steps_m[best] > MEDIAN_STEP_M:
                row = start + int(rows[best])
                parts += (start, row), (row, stop)
                yield row, MEDIAN_ROOM_M - 5


def _other_changes(graph: Graph, edge: Edge) -> Iterator[Wish]:
    line = edge.settled
    names = [graph.streets[int(index)].name for index in line[:, STREET]]
    pairs = [
        [graph.legend.halves[each] for each in row]
        for row in line[:, [HALF_AHEAD, HALF_BACK]].astype(int).tolist()
    ]
    limits = [
        tuple(half.speed_kmh * bool(n) for half, n in zip(pair, edge.lanes, strict=True))
        for pair in pairs
    ]
    kerbsides = [
        tuple((half.has_bus_lane, bool(half.cycle_lane), half.has_parking) for half in pair)
        for pair in pairs
    ]
    yield from _changes(edge, limits, LIMIT_ROOM_M)
    yield from _changes(
        edge, [*zip(line[:, AHEAD], line[:, BACK], names, strict=True)], LANES_ROOM_M
    )
    yield from _changes(edge, kerbsides, KERBSIDE_ROOM_M)


def _changes(edge: Edge, traits: Sequence[Hashable], room_m: float) -> Iterator[Wish]:
    """Where a trait differs over a long way from what it was just before."""

    def usual(rows: slice) -> Hashable:
        return Counter(traits[rows]).most_common(1)[0][0]

    span = _rows_in(edge, room_m)
    for row in range(span, len(traits) - span):
        before, after = slice(max(row - 2 * span, 0), row), slice(row, row + 2 * span)
        if traits[row] != traits[row - 1] and usual(before) != usual(after):
            yield row, room_m


def _rows_in(edge: Edge, length_m: float) -> int:
    return max(round(length_m * len(edge.line) / edge.length_m), 1)


def add_node_near(graph: Graph, end: End, near_m: float) -> bool:
    """An optional one, so far from an end. Says whether it did, as none goes on a ramp."""
    edge = end.edge
    row = int(np.searchsorted(edge.stations, near_m if end.is_first else edge.length_m - near_m))
    if not is_on_the_ground(edge, row):
        return False
    node = graph.split(edge, row)[0].nodes[1]
    node.is_pinned = node.is_optional = True
    return True


def is_on_the_ground(edge: Edge, row: int) -> bool:
    return not edge.line[np.abs(edge.stations - edge.stations[row]) < RAMP_ROOM_M, LAYER].any()
