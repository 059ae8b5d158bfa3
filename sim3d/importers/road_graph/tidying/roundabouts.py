"""Makes one node of each roundabout."""

import numpy as np
import shapely

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import AHEAD, BACK
from sim3d.importers.road_graph.graph.marks import Mark
from sim3d.importers.road_graph.graph.parts import Edge
from sim3d.network.junctions.roundabouts import RING_LANE_M

SMALLEST_M = 8.0  # a smaller one is a mini-roundabout
LEAST_M, LEAST_TWO_LANE_M = 10.0, 15.0  # of the line that vehicles follow in the outer lane
LARGEST_M = 60.0  # a larger one stays a ring of one-way roads
ROUND_WITHIN = 0.35  # of the radius


def collapse_roundabouts(graph: Graph, marks: list[Mark]) -> None:
    """One with signals stays a ring of roads, whose junctions keep them."""
    lights = [mark.at for mark in marks if mark.kind == "signal"]
    seen: set[Edge] = set()
    for first in [edge for edge in graph.edges if edge.street.is_roundabout]:
        if first in seen:
            continue
        ring = [first]
        for edge in ring:  # it grows as neighbours are found
            beside = dict.fromkeys(end.edge for node in edge.nodes for end in node.ends)
            ring += [other for other in beside if other.street.is_roundabout and other not in ring]
        seen.update(ring)
        if not any(edge.shape.dwithin(shapely.MultiPoint(lights), 1.0) for edge in ring):
            _collapse(graph, ring)


def _collapse(graph: Graph, ring: list[Edge]) -> None:
    points, nodes = np.vstack([edge.points for edge in ring]), {n for e in ring for n in e.nodes}
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radii_m = np.hypot(*(points - centre).T)
    radius_m = float(radii_m.mean())
    is_round = radius_m < 1.5 * SMALLEST_M or np.abs(radii_m / radius_m - 1).max() < ROUND_WITHIN
    has_legs = any(end.edge not in ring for node in nodes for end in node.ends)
    if len(nodes) > len(ring) or radius_m > LARGEST_M or not is_round or not has_legs:
        return
    for edge in ring:
        node = graph.contract(edge)
    node.at, node.is_mini_roundabout = centre, True
    lanes = np.median(np.concatenate([edge.line[:, [AHEAD, BACK]].max(axis=1) for edge in ring]))
    if lanes > 1 and radius_m + RING_LANE_M / 2 >= LEAST_TWO_LANE_M - 2:
        node.ring_m, node.ring_lanes = max(radius_m + RING_LANE_M / 2, LEAST_TWO_LANE_M), 2
    elif radius_m >= SMALLEST_M:
        node.ring_m = max(radius_m, LEAST_M)
    node.allow_all()
