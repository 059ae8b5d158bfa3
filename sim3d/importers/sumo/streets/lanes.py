"""Gives each road the lanes that SUMO has at its ends, and each of those lanes its turns."""

from collections import Counter
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from sim3d.geometry.polyline import angle_between
from sim3d.importers.road_graph.fitting.turn_lanes import (
    POCKET_M,
    can_have_pocket,
    pocket_m,
    side_of,
)
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import AHEAD, APART, HALF_AHEAD
from sim3d.importers.road_graph.graph.parts import Edge, End
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.importers.road_graph.graph.sections import LEAST_MEDIAN_M
from sim3d.importers.road_graph.tidying.landmarks import TAPER_M, add_node_near
from sim3d.importers.sumo.streets.passages import Links, Passages
from sim3d.importers.sumo.streets.tracing import Traced
from sim3d.level.junction import MAX_POCKET_LANES
from sim3d.network.junctions.lane_use import U_TURN_WIDTH_M
from sim3d.network.vehicle_kinds import CARS

LEAST_FLARE_M = 45.0  # from a stop line to a node where lanes begin: room to get into any of them
LEAST_BODY_M = 80.0  # a shorter rest of the road takes the lanes of its ends
U_TURN_SPARE_M, MOST_MORE_MEDIAN_M, MANY_U_TURNS = 0.2, 4.5, 10
POCKET_ROOM = 0.8  # of the length that it has in SUMO

Uses = list[list[End]]  # each lane's ways out, from left to right


def fit_lanes(traced: Traced) -> None:
    """Lanes that run along only a part of a road get a pocket, a node, or the whole road."""
    graph, passages = traced.graph, Passages(traced)
    for end in [end for edge in graph.edges for end in edge.ends]:
        flare_m = max(_flare_m(end, is_in) for is_in in (True, False))
        if _flare_m(end, False) or (flare_m and not _pockets_of(passages, end)):
            _add_node(graph, end, flare_m)
    passages = Passages(traced)
    pockets = {end: _pockets_of(passages, end) for edge in graph.edges for end in edge.ends}
    for end, sides in pockets.items():
        end.pockets = sides
        end.pocket_m = round(max(_flare_m(end, True) - stop_line_m(end), POCKET_M[0]))
    for edge in list(graph.edges):
        _widen(graph, edge)


def _counts(end: End, is_in: bool) -> np.ndarray:
    """The lanes of one direction, row by row, looking outward."""
    return (end.edge.settled if end.is_first else end.edge.settled[::-1])[
        :, AHEAD + (end.is_first == is_in)
    ]


def _flare_m(end: End, is_in: bool) -> float:
    """How far out one direction has more lanes than it has beyond; 0 if it never has fewer."""
    counts = _counts(end, is_in)
    fewer = np.flatnonzero(counts < counts[0])
    has_flare = len(fewer) and not end.node.is_gate and len(end.node.ends) > 2
    return float(fewer[0] * end.edge.length_m / (len(counts) - 1)) if has_flare else 0.0


def _pockets_of(passages: Passages, end: End) -> tuple[str, ...]:
    """A side for each extra lane, if all are for turning and the road has room for them."""
    flare_m, counts = _flare_m(end, True), _counts(end, True)
    wanted_m = max(flare_m - stop_line_m(end), POCKET_M[0])
    if not flare_m or end.node.ring_m or pocket_m(end, wanted_m) < POCKET_ROOM * wanted_m:
        return ()
    exits = [way for way in passages.links_from(end) if way is not end and way.kinds_out & CARS]
    sides = [{side_of(end, way, exits) for way in use} for use in sumo_uses(passages, end, exits)]
    found: list[str] = []
    for side, order in (("left", sides), ("right", sides[::-1])):
        found += [side for _ in takewhile({side}.__eq__, order[:MAX_POCKET_LANES])]
    found = [side for side in found if can_have_pocket(end, side)]
    extra = int(counts[0] - counts[counts < counts[0]][0])
    return tuple(found[:extra]) if extra <= min(len(found), len(sides) - 1) else ()


def _add_node(graph: Graph, end: End, flare_m: float) -> None:
    edge = end.edge
    near_m = max(flare_m, stop_line_m(end) + LEAST_FLARE_M) + TAPER_M
    if edge.length_m > near_m + LEAST_BODY_M + stop_line_m(end.far):
        add_node_near(graph, end, near_m)


def _widen(graph: Graph, edge: Edge) -> None:
    """Each direction takes its widest of: what most of it has, and what it has at a junction."""
    line = edge.settled
    for way, (start, end) in enumerate((edge.ends, edge.ends[::-1])):
        counts = line[:, AHEAD + way]
        first, last = counts[[0, -1] if way == 0 else [-1, 0]]
        at_stop = last * (len(end.node.ends) > 2) - len(end.pockets)
        usual = 0 if end.pockets else edge.lanes[way]
        wanted = max(usual, at_stop, first * (len(start.node.ends) > 2) * (not end.pockets))
        rows = np.flatnonzero(counts == wanted)
        if len(rows) and wanted:
            is_other = counts != wanted
            line[is_other, HALF_AHEAD + way] = line[rows[len(rows) // 2], HALF_AHEAD + way]
            line[is_other, AHEAD + way] = wanted
    graph.rebuild(edge, line)


def widen_for_lost_pockets(graph: Graph) -> None:
    """A pocket that has lost its room becomes a lane of the whole road."""
    for end in [end for edge in graph.edges for end in edge.ends if end.pockets]:
        if not pocket_m(end, end.pocket_m) and len(end.node.ends) > 2:
            line, way, half = end.edge.settled, int(end.is_first), end.half
            more = tuple(lane for lane in half.lanes if lane & CARS)[:1] * len(end.pockets)
            line[:, HALF_AHEAD + way] = graph.legend.number_of(
                half._replace(lanes=more + half.lanes)
            )
            line[:, AHEAD + way] = len(more + half.lanes)
            end.pockets = ()
            graph.rebuild(end.edge, line)


def lacks_for_u_turn_m(entry: End) -> float:
    section = entry.edge.section
    across_m = section.median_m + entry.far.general_lanes * section.lane_m
    has_lanes = entry.general_lanes and entry.far.general_lanes
    return U_TURN_WIDTH_M + U_TURN_SPARE_M - across_m if has_lanes else np.inf


def widen_medians(graph: Graph, turning_round: Counter[End]) -> None:
    """Where many turn round in a road that is nearly wide enough."""
    for entry, trips in turning_round.items():
        edge, lacks_m = entry.edge, lacks_for_u_turn_m(entry)
        is_at_junction = len(entry.node.ends) > 2 and not entry.node.ring_m
        if is_at_junction and trips >= MANY_U_TURNS and 0 < lacks_m < MOST_MORE_MEDIAN_M:
            line, section = edge.settled, edge.section
            median_m = max(section.median_m + lacks_m, LEAST_MEDIAN_M) + U_TURN_SPARE_M
            line[:, APART] = median_m + sum(edge.lanes) * section.lane_m / 2
            graph.rebuild(edge, line)


def lane_use(passages: Passages, entry: End, exits: list[End]) -> Uses | None:
    """None where the usual use will do."""
    count, found = entry.general_lanes + len(entry.pockets), sumo_uses(passages, entry, exits)
    if count < 2 or len(exits) < 2 or not found:
        return None
    order = sorted(exits, key=lambda way: -_turn(entry, way))
    spans = _spans([[order.index(way) for way in use] for use in found], count, len(order))
    return [order[first : last + 1] for first, last in spans]


def turns_into(passages: Passages, entry: End, way_out: End, count: int) -> list[int]:
    """From the left, the lane that each of so many leads into; none unless SUMO has the same."""
    links = _as_far_as(passages, passages.links_from(entry).get(way_out, ()), way_out)
    if not links or way_out.far.general_lanes < 2:
        return []
    lanes = passages.traced.way_of(links[-1][0].getTo()).general_lanes
    lanes = lanes[::-1] if entry.edge.legend.drive == "right" else lanes
    numbers: dict[Any, int] = {}
    for each in (each for each in links[-1] if each.getToLane() in lanes):
        numbers.setdefault(each.getFromLane(), lanes.index(each.getToLane()) + 1)
    is_same = len(numbers) == count and len(lanes) == way_out.far.general_lanes
    return sorted(numbers.values()) if is_same else []


def _turn(entry: End, way_out: End) -> float:
    """Positive to the left."""
    return angle_between(-entry.direction(), way_out.direction())


def _spans(uses: list[list[int]], count: int, exits: int) -> list[tuple[int, int]]:
    """The first and last way out of each of so many lanes: all are served, and none cross."""
    edges = np.linspace(0, len(uses), count + 1)
    spans = []
    for start, stop in pairwise(edges):
        shared = uses[int(start + 1e-9) : int(np.ceil(stop - 1e-9))]
        own = [way for use in (shared if count < len(uses) else shared[-1:]) for way in use]
        spans.append([min(own), max(own)])
    spans[0][0], spans[-1][1] = 0, exits - 1
    for left, right in pairwise(spans):
        if right[0] < left[1]:  # they would cross, so they share only the straightest
            left[1] = right[0] = max(left[0], min(left[1], max(right[0], (exits - 1) // 2)))
            right[1] = max(right)
        left[1] = max(left[1], right[0] - 1)
    return [(first, last) for first, last in spans]


def sumo_uses(passages: Passages, entry: End, exits: list[End]) -> Uses:
    """Of the lanes for cars just before the junction, less those that lead nowhere.

    Where SUMO's road forks there, they are those of each arm.
    """
    links = {
        way: _as_far_as(passages, own, way)
        for way, own in passages.links_from(entry).items()
        if way in exits
    }
    chains = {way: _edges_on(passages, entry, own) for way, own in links.items()}
    # A turn that parts from the others early does so from the lanes that count, if all are there.
    for fork in [chain[-1] for chain in chains.values() if chain]:
        if len(passages.traced.way_of(fork).general_lanes) >= entry.general_lanes:
            chains = {w: c[: c.index(fork) + 1] if fork in c else c for w, c in chains.items()}
    passed = {edge for chain in chains.values() for edge in chain[:-1]}
    from_left = sorted(links, key=lambda way: -_turn(entry, way))
    uses = []
    for edge in dict.fromkeys(e for way in from_left for e in chains[way] if e not in passed):
        lanes = passages.traced.way_of(edge).general_lanes
        leading = {way: _lanes_leading(edge, own) for way, own in links.items()}
        for lane in lanes[::-1] if entry.edge.legend.drive == "right" else lanes:
            uses.append([way for way in from_left if lane in leading[way]])
    return [use for use in uses if use]


def _edges_on(passages: Passages, entry: End, links: Links) -> list[Any]:
    """Those that lie on the road coming in."""
    edges = (link[0].getFrom() for link in links)
    return [edge for edge in edges if entry in passages.ways_along([edge])]


def _as_far_as(passages: Passages, links: Links, way_out: End) -> Links:
    """Up to the first edge beyond the junction, on which drivers may change lane again."""
    beyond = (way_out.far in passages.ways_along([link[0].getTo()]) for link in links)
    return links[: next((at for at, is_beyond in enumerate(beyond, 1) if is_beyond), len(links))]


def _lanes_leading(edge: Any, links: Links) -> set[Any]:
    """The lanes of an edge that lead through, with no change of lane if that can be."""
    lanes: set[Any] = set()
    for link in reversed(links):
        direct = {each.getFromLane() for each in link if each.getToLane() in lanes}
        lanes = direct or {each.getFromLane() for each in link}
        if link[0].getFrom() is edge:
            return lanes
    return set()
