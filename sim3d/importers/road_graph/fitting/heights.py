"""Turns the order of layers into heights, with ramps between them and every junction level."""

from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.fitting.mesh import FLYOVER_M, STEP_M, Mesh, Pairs
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import LAYER, STREET, Indices
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.reach import stop_line_m
from sim3d.importers.road_graph.tidying.flyovers import find_flyovers
from sim3d.network.junctions.shaping import MIN_LANE_M
from sim3d.network.shortest_paths import Edges, least_costs

STOREY_M = 5.6
GRADES = (0.06, 0.125)  # for fast roads; the gentlest that fits is used
TOWN_GRADE = 0.1
TOWN_KMH = 55
DECK_GRADE = 0.008  # on the first try, a bridge stays about level from end to end
LONG_SPAN_M = 80.0  # a shorter bridge or tunnel that meets no road stays on the ground
OVERLAP_SLACK_M = 9.0
RAMP_M = 100.0
LEAST_HUMP_M = 3.5
MOST_STOREYS = 8

Links = list[Edges]  # between neighbouring points, with the rise allowed


class Heights(NamedTuple):
    nodes: dict[Node, float]
    edges: dict[Edge, Points]  # rows of distance and height, for each edge that is not level
    unfit: list[Points]  # places where one road has no room to climb over another


def find_heights(graph: Graph) -> Heights:
    edges = list(graph.edges)
    if not any(edge.line[:, LAYER].any() for edge in edges):
        return Heights(dict.fromkeys(graph.nodes, 0.0), {}, [])
    mesh = Mesh(edges)
    flyovers = find_flyovers(edges)
    stacked = (
        mesh.neighbours(flyovers, OVERLAP_SLACK_M)[1] if flyovers else Pairs(*np.zeros((3, 0), int))
    )
    layers = np.concatenate(
        [np.zeros(len(mesh.nodes)), *(line[1:-1, LAYER] for line in mesh.lines)]
    )
    for grade in GRADES:
        heights, unfit = _solve(graph, mesh, stacked, layers, grade)
        if not len(unfit):
            break
    heights = heights.round(2) + 0.0
    return Heights(
        {node: float(heights[index]) for node, index in mesh.index.items()},
        {
            edge: np.c_[along, heights[chain]]
            for edge, along, chain in zip(edges, mesh.stations, mesh.chains, strict=True)
            if np.ptp(heights[chain])
        },
        list(mesh.points[unfit]),
    )


def _solve(
    graph: Graph, mesh: Mesh, stacked: Pairs, layers: Points, grade: float
) -> tuple[Points, Indices]:
    """Sink the tunnels, and then lift each road until it clears those below it."""
    links, wishes = _links_and_wishes(graph, mesh, grade)
    depths = np.maximum(-wishes, 0)
    depths[stacked.second[_is_sunk(mesh, stacked, layers)]] = STOREY_M
    heights = -_spread(depths, links, np.flatnonzero(depths))
    wishes[stacked.second] = 0
    heights = _spread(np.where(wishes > 0, wishes, heights), links, np.flatnonzero(wishes > 0))
    for _ in range(MOST_STOREYS):
        low = stacked.where(heights[stacked.first] < heights[stacked.second] + STOREY_M - 0.01)
        if not len(low.first):
            break
        np.maximum.at(heights, low.first, heights[low.second] + STOREY_M)
        heights = _spread(heights, links, np.unique(low.first))
    if not len(low.first):
        return heights, low.first
    # Roads that lift each other for ever also lift their neighbours, but not as high.
    return heights, low.first[heights[low.first] > heights[low.first].max() - 0.5]


def _links_and_wishes(graph: Graph, mesh: Mesh, grade: float) -> tuple[Links, Points]:
    """The wishes are the heights that each point's own bridge or tunnel would give it."""
    links: Links = []
    wishes = np.zeros(len(mesh.points))
    for edge, line, along, chain in zip(
        mesh.edges, mesh.lines, mesh.stations, mesh.chains, strict=True
    ):
        rises = _rises(edge, along, grade)
        wishes[chain] = _wished_heights(graph, line, rises)
        if grade == GRADES[0] and not wishes[chain].any():
            rises[(line[1:, LAYER] > 0) & (line[:-1, LAYER] > 0)] *= DECK_GRADE / grade
        links += (chain[:-1], chain[1:], rises), (chain[1:], chain[:-1], rises)
    return links, wishes


def _is_sunk(mesh: Mesh, stacked: Pairs, layers: Points) -> Indices:
    """For each pair, whether the lower road dips, rather than the upper one climbing."""
    is_tunnel = _is_near(mesh, stacked.second, layers < 0)
    is_bridge = _is_near(mesh, stacked.first, layers > 0)
    # Where a street crosses a greater road close to a junction, it is that road that dips.
    upper_m, lower_m = (mesh.to_ends_m[points].min(axis=1) for points in stacked[:2])
    ranks = mesh.per_point([0.0] * len(mesh.nodes), [edge.street.rank for edge in mesh.edges])
    is_hemmed_in = (upper_m > 0) & (upper_m < RAMP_M) & (lower_m > RAMP_M)
    is_lesser = ranks[stacked.first] < ranks[stacked.second]
    return (is_tunnel & ~is_bridge) | (is_hemmed_in & is_lesser)


def _is_near(mesh: Mesh, points: Indices, others: Indices) -> Indices:
    spots = shapely.MultiPoint(mesh.points[others])
    return shapely.dwithin(spots, np.asarray(shapely.points(mesh.points[points])), FLYOVER_M)


def _rises(edge: Edge, along: Points, grade: float) -> Points:
    """What each step of an edge may climb."""
    first_m, last_m = map(_level_m, edge.ends)
    is_free = (along[:-1] >= first_m) & (along[1:] <= along[-1] - last_m)
    has_room = along[-1] - first_m - last_m > MIN_LANE_M - STEP_M
    grade = max(grade, TOWN_GRADE * (edge.street.speed_kmh < TOWN_KMH))
    return np.diff(along) * grade * is_free * has_room


def _level_m(end: End) -> float:
    return max(end.level_m, stop_line_m(end) + 4 * (not end.node.is_gate))


def _wished_heights(graph: Graph, line: Points, rises: Points) -> Points:
    """A long bridge or tunnel leaves the ground as far as its own road gives it room to."""
    if np.count_nonzero(line[:, LAYER]) * STEP_M < LONG_SPAN_M:
        return np.zeros(len(line))
    is_tunnel = np.array([graph.streets[int(index)].is_tunnel for index in line[:, STREET]])
    climbed = np.r_[0, np.cumsum(rises)]
    room_m = np.minimum(np.minimum(climbed, climbed[-1] - climbed), STOREY_M)
    wishes = room_m * np.where(is_tunnel, -1, line[:, LAYER] > 0)
    return wishes * (np.abs(wishes).max() > LEAST_HUMP_M)


def _spread(heights: Points, links: Links, sources: Indices) -> Points:
    """Raise the points round some others, until no step is too steep."""
    top = heights.max()
    below_top = dict(zip(sources.tolist(), top - heights[sources], strict=True))
    return np.maximum(heights, top - least_costs(len(heights), links, [below_top])[0])
