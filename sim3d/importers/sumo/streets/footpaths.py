"""The edges that people may walk on, and that are no road of the level."""

from typing import Any

import numpy as np
import shapely

from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.road_graph.walking.clipping import Chain, Style, clip
from sim3d.importers.road_graph.walking.streets import Streets
from sim3d.importers.sumo.streets.tracing import Traced
from sim3d.level.footways import MAX_FOOTPATHS
from sim3d.network.walkways.fitting import fit_footways, off_roads

STYLE = Style(2.0, is_steps=False, is_archway=False, fills_street=False, is_road=False)


def footpaths_of(net: Any, traced: Traced, fitted: Fitted) -> dict[str, Any]:
    lines: dict[frozenset[Any], shapely.LineString] = {}  # one for an edge and its opposite
    for edge in net.getEdges(False):
        if edge not in traced.samples_of and edge.allows("pedestrian"):
            ends = edge.getFromNode(), edge.getToNode()
            points = [ends[0].getCoord(), *edge.getRawShape()[1:-1], ends[1].getCoord()]
            lines.setdefault(frozenset(ends), shapely.LineString(traced.plane.of(points)))
    if not lines:
        return {}
    merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings([*lines.values()])))
    chains = [Chain(np.array(line.coords), STYLE, (False, False)) for line in merged if line.length]
    streets = Streets(fitted.level, fitted.diagnosis, fitted.cache)
    paths = [each for path in clip(chains, streets) for each in off_roads(streets.site, *path)]
    named = {f"path_{at}": each for at, each in enumerate(paths[:MAX_FOOTPATHS], 1)}
    level, _ = fit_footways(fitted.level.model_copy(update={"footpaths": named}), streets.site)
    return level.model_dump(include={"footpaths"}, exclude_defaults=True).get("footpaths", {})
