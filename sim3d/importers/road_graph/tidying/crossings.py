"""Gives a node to each crossing between junctions, and an island to each crossing that has one."""

import numpy as np
import shapely

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import APART, LEFT, RIGHT
from sim3d.importers.road_graph.graph.marks import (
    CROSSINGS,
    LIGHTS,
    Mark,
    Marked,
    ends_of_marks,
    marks_by_node,
    owners_of,
)
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.importers.road_graph.street import MOTORWAY
from sim3d.importers.road_graph.tidying.landmarks import TAPER_M, add_node_near, is_on_the_ground
from sim3d.network.junctions.shaping import MIN_LANE_M

FASTEST_CROSSED_KMH = 75
BEFORE_M, BEYOND_M = 6.0, 10.0  # from its node to its two stop lines, with a little to spare
TO_CROSSWALK_M = 4.8  # from its node
ONE_CROSSING_M = 20.0  # marks this close are of one crossing
MOST_MOVED_M = {"lit_crossing": 35.0, "zebra": 15.0}
# From a junction with signals, within which a mark is its own.
SIGNALS_REACH_M = {"lit_crossing": 20.0, "zebra": 20.0, "signal": 65.0}
ISLAND_M = 2.0
_FITTINGS = ("island", "table", "beacon")


def lead_sidewalks_to_crossings(graph: Graph, marks: list[Mark]) -> None:
    """A road with a crossing has somewhere to walk on both sides, whatever its tags say."""
    owners, marked = owners_of(graph), marks_by_node(graph, marks).values()
    crossed = {owners.get(mark.sample) for mark in marks if mark.kind in CROSSINGS}
    crossed |= {end.edge for each in marked for end in each.ends_with(*CROSSINGS)}
    for edge in [edge for edge in graph.edges if edge in crossed and not all(edge.sidewalks)]:
        if edge.street.speed_kmh <= FASTEST_CROSSED_KMH and edge.street.rank < MOTORWAY:
            give_both_sidewalks(graph, edge)


def give_both_sidewalks(graph: Graph, edge: Edge) -> None:
    line = edge.line.copy()
    line[:, [LEFT, RIGHT]] = 1
    graph.rebuild(edge, line)


def add_crossings(graph: Graph, marks: list[Mark]) -> None:
    """The marks that each one stands for move from the list to its node."""
    marked, owners, loose = (
        marks_by_node(graph, marks),
        owners_of(graph),
        dict[object, list[Mark]](),
    )
    for mark, end in zip(marks, ends_of_marks(graph, marks), strict=True):
        if mark.sample not in graph.folded and _is_mid_block(mark, end, marked):
            loose.setdefault(owners.get(mark.sample), []).append(mark)
    used = set[int]()
    for edge in [edge for edge in graph.edges if edge in loose and all(edge.sidewalks)]:
        used |= _add_along(graph, edge, loose[edge], marked)
    marks[:] = [mark for mark in marks if id(mark) not in used]


def _is_mid_block(mark: Mark, end: End | None, marked: dict[Node, Marked]) -> bool:
    if mark.kind not in (*LIGHTS, "zebra", *_FITTINGS):
        return False
    if end is None:
        return mark.kind != "signal" or not mark.is_central
    is_lit = end in marked[end.node].ends_with(*LIGHTS) and len(end.node.ends) > 2
    return is_lit and (bool(end.node.ring_m) or not marked[end.node].is_signalised)


def _add_along(graph: Graph, edge: Edge, marks: list[Mark], marked: dict[Node, Marked]) -> set[int]:
    places = [edge.shape.project(shapely.Point(mark.at)) for mark in marks]
    limits = [stop_line_m(edge.ends[0]), edge.length_m - stop_line_m(edge.ends[1])]
    # At the map's edge, a mark is most likely of the junction just beyond.
    is_lit = [n.is_gate or (len(n.ends) > 2 and marked[n].is_signalised) for n in edge.nodes]
    found: list[tuple[int, frozenset[str]]] = []
    used = set[int]()
    for kind in ("lit_crossing", "signal", "zebra"):
        for mark, along_m in zip(marks, places, strict=True):
            to_ends_m = along_m, edge.length_m - along_m
            is_junctions = any(
                lit and m < SIGNALS_REACH_M[kind] for lit, m in zip(is_lit, to_ends_m, strict=True)
            )
            if mark.kind != kind or id(mark) in used or is_junctions:
                continue
            sort = "zebra" if kind == "zebra" else "lit_crossing"
            taken = [edge.stations[row] for row, _ in found]
            if (row := free_row(edge, along_m, limits, taken, MOST_MOVED_M[sort])) is not None:
                own = [
                    m
                    for m, at in zip(marks, places, strict=True)
                    if abs(at - along_m) < ONE_CROSSING_M
                ]
                found.append(
                    (row, frozenset({sort, *(m.kind for m in own if m.kind in _FITTINGS)}))
                )
                used.update(map(id, own))
    for row, kinds in sorted(found, key=lambda each: -each[0]):
        edge = graph.split(edge, row)[0]
        node = edge.nodes[1]
        node.is_pinned, node.is_optional, node.crossing = True, True, kinds
        graph.mid_block.append(node)
    return used


def free_row(
    edge: Edge, along_m: float, limits: list[float], taken: list[float], most_m: float
) -> int | None:
    """The nearest to a crossing that leaves a lane on each side. Its crosswalk is on the longer."""
    stations = edge.stations
    rooms_m = np.sort([stations - limits[0], limits[1] - stations], axis=0)
    is_free = (rooms_m[0] > MIN_LANE_M + BEFORE_M) & (rooms_m[1] > MIN_LANE_M + BEYOND_M)
    for other_m in taken:
        is_free &= np.abs(stations - other_m) > MIN_LANE_M + 2 * BEYOND_M
    moved_m = np.abs(stations + TO_CROSSWALK_M * np.sign(edge.length_m / 2 - stations) - along_m)
    row = int(np.argmin(np.where(is_free, moved_m, np.inf)))
    return row if is_free[row] and moved_m[row] < most_m and is_on_the_ground(edge, row) else None


def crossed_end(node: Node) -> End:
    """Of a node that was made for a crossing."""
    return max(
        node.ends,
        key=lambda end: (all(end.edge.sidewalks), end.edge.section.median_m > 0, end.edge.length_m),
    )


def add_islands(graph: Graph, marks: list[Mark]) -> None:
    """An island is a short road with a median, which leads up to the crosswalk."""
    for node, marked in marks_by_node(graph, marks).items():
        ends = [crossed_end(node)] if "island" in node.crossing else marked.ends_with("island")
        for end in ends:
            section = end.edge.section
            if (
                all(half.lanes for half in section.halves)
                and all(end.edge.sidewalks)
                and not (section.centre or end.has_slip or end.far.has_slip)
            ):
                _add_island(graph, end)


def _add_island(graph: Graph, end: End) -> None:
    edge, least_m = end.edge, MIN_LANE_M + TAPER_M
    near_m, far_m = (stop_line_m(each) + least_m for each in (end, end.far))
    if edge.length_m > near_m + far_m and not add_node_near(graph, end, near_m):
        return
    line = end.edge.settled
    line[:, APART] = ISLAND_M + sum(end.edge.lanes) * end.edge.section.lane_m / 2
    graph.rebuild(end.edge, line)
