"""The few lines that say what became of the network."""

from collections import Counter
from typing import Any

import numpy as np
import shapely

from sim3d.errors import counted, listed
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import Edge
from sim3d.importers.sumo.streets.edges import Trips
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.places import Document
from sim3d.importers.sumo.streets.tracing import Traced

STRAYS_FROM_M = 30.0
MOST_NAMED = 3
_SORTS = {
    "rail or tram edge": ("rail", "rail_urban", "rail_electric", "rail_fast", "tram", "subway"),
    "waterway": ("ship",),
    "service road": ("delivery", "private"),
    "path": ("pedestrian", "bicycle"),
}


def report_lines(net: Any, traced: Traced, streets: FittedStreets, trips: Trips) -> list[str]:
    return [
        _kept(traced, streets),
        *_left_out(net, traced, streets.document),
        *_strays(streets, trips),
    ]


def _kept(traced: Traced, streets: FittedStreets) -> str:
    graph, document = traced.graph, streets.document
    held = graph.samples[[sample for part in graph.parts for sample in part.samples]]
    share = np.floor(1000 * held[:, 2].sum() / graph.samples[:, 2].sum() + 1e-6) / 10
    parts = listed(
        counted(len(document[f"{noun}s"]), noun) for noun in ("road", "junction", "gate")
    )
    line = f"Kept {share:g}% of the length of {counted(len(traced.ways), 'edge')}, as {parts}."
    moved_m = max(_moved_m(graph, edge) for edge in graph.edges)
    return line + f" To make room for turns, roads moved by up to {moved_m:.0f} m." * (moved_m > 1)


def _moved_m(graph: Graph, edge: Edge) -> float:
    """How far outside its kerbs SUMO's lanes lie, at the most."""
    spots = shapely.points(graph.samples[edge.samples, :2])
    return float(np.max(shapely.distance(spots, edge.shape), initial=0.0)) - edge.half_width_m


def _left_out(net: Any, traced: Traced, document: Document) -> list[str]:
    counts = Counter(
        next((sort for sort, names in _SORTS.items() if any(map(edge.allows, names))), "other edge")
        for edge in net.getEdges(False)
        if edge not in traced.samples_of
    )
    if "footpaths" in document:
        del counts["path"]
    counts["level crossing"] = sum(node.getType() == "rail_crossing" for node in net.getNodes())
    parts = [counted(count, sort) for sort, count in counts.items() if count]
    return [f"Left out {listed(parts)}."] if parts else []


def _strays(streets: FittedStreets, trips: Trips) -> list[str]:
    strays_m = {route: streets.strays_m(*route) for route in trips}
    changed = [route for route in trips if STRAYS_FROM_M < strays_m[route] < np.inf]
    if not changed:
        return []
    changed.sort(key=lambda route: -trips[route])
    count = round(sum(trips[route] for route in changed))
    mean_m = sum(strays_m[route] * trips[route] for route in changed) / max(count, 1)
    names = listed((f"{edges[0]:.60} to {edges[-1]:.60}" for edges, _ in changed), most=MOST_NAMED)
    return [
        f"The routes of {counted(count, 'trip')} have a turn that does not fit here, such as a "
        f"U-turn in a narrow street, and differ by {mean_m:.0f} m on average: {names}."
    ]
