"""Makes one node of each roundabout."""

import numpy as np

from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.parts import Edge

SMALLEST_M = 6.0  # a smaller one is a junction at which everyone gives way
LARGEST_M = 60.0  # a larger one stays a ring of one-way roads
ROUND_WITHIN = 0.35  # of the radius


def collapse_roundabouts(graph: Graph) -> None:
    seen: set[Edge] = set()
    for first in [edge for edge in graph.edges if edge.street.is_roundabout]:
        if first in seen:
            continue
        ring = [first]
        for edge in ring:  # it grows as neighbours are found
            beside = dict.fromkeys(end.edge for node in edge.nodes for end in node.ends)
            ring += [other for other in beside if other.street.is_roundabout and other not in ring]
        seen.update(ring)
        _collapse(graph, ring)


def _collapse(graph: Graph, ring: list[Edge]) -> None:
    points, nodes = np.vstack([edge.points for edge in ring]), {n for e in ring for n in e.nodes}
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radii_m = np.hypot(*(points - centre).T)
    radius_m = float(radii_m.mean())
    is_round = radius_m < 2 * SMALLEST_M or np.abs(radii_m / radius_m - 1).max() < ROUND_WITHIN
    has_legs = any(end.edge not in ring for node in nodes for end in node.ends)
    if len(nodes) > len(ring) or radius_m > LARGEST_M or not is_round or not has_legs:
        return
    for edge in ring:
        node = graph.contract(edge)
    node.at, node.is_mini_roundabout = centre, True
    node.ring_m = radius_m if radius_m >= SMALLEST_M else 0.0
    node.allow_all()
