"""Makes one road of two that run side by side: dual carriageways, and slip roads at their forks."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import directions
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import (
    LAYER,
    Indices,
    turned_round,
)
from sim3d.importers.road_graph.graph.parts import Edge
from sim3d.importers.road_graph.street import MOTORWAY
from sim3d.importers.road_graph.tidying.carriageways import middle_line

DUAL_M = 32.0  # the farthest apart that two carriageways of one street may be
SIDE_LANE_M = 20.0
UNNAMED_M = 14.0
SAME_TARMAC_M = 3.0
ALIGNED = 0.8  # the cosine of the widest angle between them
LEAST_RUN_M = 15.0
LEAST_FORK_M = 30.0
NOSE_M = 3.4  # between the kerbs of a fork with no sidewalks, which then needs no bend
SNAP_M = 12.0
LENS_M = 130.0  # two roads this short between the same nodes are one, if they stay close


class Run(NamedTuple):
    """The rows of each edge where a shared stretch starts and ends."""

    mine: tuple[int, int]
    theirs: tuple[int, int]


def zip_parallels(graph: Graph, tried: set[tuple[Edge, Edge]]) -> bool:
    """One sweep; says whether it changed anything. `tried` remembers the pairs that stay apart."""
    edges = list(graph.edges)
    shapes = np.array([edge.sketch for edge in edges], object)
    first, second = shapely.STRtree(shapes).query(shapes, "dwithin", DUAL_M)
    pairs = [(edges[a], edges[b]) for a, b in sorted(zip(first, second, strict=True)) if a < b]
    fresh = [pair for pair in pairs if pair not in tried]
    found = [(pair, run) for pair in fresh if (run := _shared_run(*pair))]
    tried.update(set(fresh) - {pair for pair, _ in found})
    changed = False
    for (edge, other), run in sorted(found, key=lambda each: _order(*each)):
        if edge in graph.edges and other in graph.edges:
            changed |= _zip(graph, edge, other, run)
    return changed


def merge_lenses(graph: Graph) -> bool:
    """Zip only the short roads that join the same two nodes."""
    changed = False
    for node in list(graph.nodes):
        for end, other in combinations(list(node.ends), 2):
            edges = end.edge, other.edge
            are_there = all(edge in graph.edges for edge in edges) and end.far.node is not node
            if are_there and _is_lens(*edges) and (run := _shared_run(*edges)):
                changed |= _zip(graph, *edges, run)
    return changed


def _order(pair: tuple[Edge, Edge], run: Run) -> tuple[bool, float]:
    """Carriageways find each other before a slip road joins either; then the nearest go first."""
    edge, other = pair
    middle = shapely.Point(edge.points[sum(run.mine) // 2])
    return edge.street.is_link or other.street.is_link, other.shape.distance(middle)


def _shared_run(edge: Edge, other: Edge) -> Run | None:
    if len(set(edge.nodes)) < 2 or len(set(other.nodes)) < 2 or not edge.length_m * other.length_m:
        return None
    if _is_lens(edge, other):
        last = len(other.line) - 1
        same_way = edge.nodes[0] is other.nodes[0] or edge.nodes[1] is other.nodes[1]
        return Run((0, len(edge.line) - 1), (0, last) if same_way else (last, 0))
    return _run_abreast(edge, other) if _may_run_together(edge, other) else None


def _run_abreast(edge: Edge, other: Edge) -> Run | None:
    """The first stretch that is long enough: as one street, or else as the two arms of a fork."""
    nearest = _nearest_rows(edge, other)
    offsets = other.points[nearest] - edge.points
    with np.errstate(invalid="ignore"):
        mine, theirs = directions(edge.points), directions(other.points)[nearest]
    apart_m, cosine = np.hypot(*offsets.T), (mine * theirs).sum(axis=1)
    abreast = (np.abs((offsets * theirs).sum(axis=1)) < 3) & (np.abs(cosine) > ALIGNED)
    if not abreast.any():
        return None
    are_loose = all(any(len(n.ends) == 1 for n in each.nodes) for each in (edge, other))
    tests = [(_one_road_within_m(edge, other, sign), LEAST_RUN_M, sign) for sign in (-1, 1)]
    is_walked = any(edge.sidewalks + other.sidewalks)
    fork_m = edge.half_width_m + other.half_width_m + (1.0 if is_walked else NOSE_M)
    forks = [(fork_m, LEAST_FORK_M, sign) for sign in (-1, 1) if {*edge.nodes} & {*other.nodes}]
    for within_m, least_m, sign in tests + forks:
        close = abreast & (apart_m < within_m) & (cosine * sign > 0)
        for start, stop in np.flatnonzero(np.diff(np.r_[0, close, 0])).reshape(-1, 2):
            rows = np.arange(start, stop)
            run = Run(_snapped(edge, start, stop - 1), _snapped(other, *nearest[[start, stop - 1]]))
            layers = np.sign(edge.line[rows, LAYER]) != np.sign(other.line[nearest[rows], LAYER])
            if (
                np.ptp(edge.stations[rows]) >= least_m
                and np.ptp(other.stations[nearest[rows]]) >= least_m / 2
                and run.theirs[0] != run.theirs[1]
                and layers.mean() < 0.5
                and not (are_loose and np.ptp(edge.stations[rows]) < 2.5 * apart_m[rows].mean())
                and (least_m == LEAST_RUN_M or _starts_at_fork(edge, other, run))
            ):
                return run
    return None


def _nearest_rows(edge: Edge, other: Edge) -> Indices:
    """For each row of an edge, the other's nearest; its first, for a row that is far from it."""
    low, high = np.reshape(other.shape.bounds, (2, 2))
    is_near = ((edge.points > low - DUAL_M) & (edge.points < high + DUAL_M)).all(axis=1)
    spots, shares = shapely.points(edge.points[is_near]), np.zeros(len(edge.line))
    shares[is_near] = shapely.line_locate_point(other.sketch, spots, normalized=True)
    rows = np.interp(shares * other.length_m, other.stations, np.arange(len(other.line)))
    return np.rint(rows).astype(int)


def _may_run_together(edge: Edge, other: Edge) -> bool:
    """A quick test that spares most pairs the full one."""
    meetings = [(a, b) for a in edge.ends for b in other.ends if a.node is b.node]
    if len(meetings) == 1:
        return bool(meetings[0][0].direction(30) @ meetings[0][1].direction(30) > 0.2)
    within_m = max(_one_road_within_m(edge, other, sign) for sign in (-1, 1))
    return bool(meetings) or edge.sketch.dwithin(other.sketch, within_m)


def _is_lens(edge: Edge, other: Edge) -> bool:
    """Short roads that stay close, and join the same nodes or run from one to loose ends."""
    apart = set(edge.nodes) ^ set(other.nodes)
    is_fork = len(apart) == 2 and all(len(node.ends) == 1 for node in apart)
    if (apart and not is_fork) or max(edge.length_m, other.length_m) > LENS_M:
        return False
    if is_fork and not (edge.is_one_way or other.is_one_way):
        return False
    limit_m = min(DUAL_M, edge.length_m / 2) if is_fork else SIDE_LANE_M
    return edge.shape.hausdorff_distance(other.shape) < limit_m


def _one_road_within_m(edge: Edge, other: Edge, sign: int) -> float:
    """How close two roads must be to count as one. `sign` is -1 if their lines are opposed."""
    mine, theirs = edge.street, other.street
    if MOTORWAY in (mine.rank, theirs.rank) and not (mine.is_link and theirs.is_link):
        return SAME_TARMAC_M
    flows = [bool(each.lanes[0]) - bool(each.lanes[1]) for each in (edge, other)]
    is_one_street = bool(mine.name) and mine.name == theirs.name and mine.is_link == theirs.is_link
    if flows[0] * flows[1] * sign < 0:
        is_alike = abs(mine.rank - theirs.rank) <= 1 or bool({*edge.nodes} & {*other.nodes})
        is_avenue = mine.is_exact and min(max(edge.lanes), max(other.lanes)) > 1
        return DUAL_M if is_one_street or is_avenue else UNNAMED_M if is_alike else SAME_TARMAC_M
    return SIDE_LANE_M if is_one_street and any(flows) else SAME_TARMAC_M


def _snapped(edge: Edge, start: int, end: int) -> tuple[int, int]:
    low, high = sorted((int(start), int(end)))
    low = 0 if edge.stations[low] < SNAP_M else low
    high = len(edge.line) - 1 if edge.length_m - edge.stations[high] < SNAP_M else high
    return (low, high) if start <= end else (high, low)


def _starts_at_fork(edge: Edge, other: Edge, run: Run) -> bool:
    def node(each: Edge, row: int) -> object:
        return {0: each.nodes[0], len(each.line) - 1: each.nodes[1]}.get(row, each)

    return any(node(edge, a) is node(other, b) for a, b in zip(run.mine, run.theirs, strict=True))


def _zip(graph: Graph, edge: Edge, other: Edge, run: Run) -> bool:
    if _starts_at_fork(edge, other, Run(run.mine, run.theirs[::-1])):
        return False  # one follows the other round a hairpin
    edge, other = _part(graph, edge, *run.mine), _part(graph, other, *sorted(run.theirs))
    first, twin = edge.ends[0], other.ends[run.theirs[0] > run.theirs[1]]
    line = middle_line(edge, other, other.settled if twin.is_first else turned_round(other.settled))
    for mine, theirs in ((first, twin), (first.far, twin.far)):
        is_loose = any(len(end.node.ends) == 1 for end in (mine, theirs))
        graph.fuse_keeping_ring(mine.node, theirs.node).is_cut |= is_loose
    graph.merge(first, twin, line)
    return True


def _part(graph: Graph, edge: Edge, start: int, end: int) -> Edge:
    edge = graph.split(edge, end)[0] if end < len(edge.line) - 1 else edge
    return graph.split(edge, start)[1] if start else edge
