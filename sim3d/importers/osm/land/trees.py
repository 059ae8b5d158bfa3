"""Trees and bollards, mapped one by one or in rows."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.land.areas import is_underground, mapped_lines
from sim3d.importers.osm.land.outlines import rounded
from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import length_m
from sim3d.level.land import MAX_BOLLARDS, MAX_TREES, TREE_HEIGHTS_M

TREE_SPACING_M, BOLLARD_SPACING_M = 8.0, 1.8
MOST_IN_ROW = 500


def read_trees(survey: Survey, region: Region) -> list[dict[str, Any]]:
    def is_tree(tags: Tags) -> bool:
        return tags.get("natural") in ("tree", "tree_row")

    found = _places(survey, region, is_tree, TREE_SPACING_M)
    return [_tree(at, tags) for at, tags in found[:MAX_TREES]]


def read_bollards(survey: Survey, region: Region) -> list[list[float]]:
    def is_bollard(tags: Tags) -> bool:
        return tags.get("barrier") in ("bollard", "block") and not is_underground(tags)

    return [at for at, _ in _places(survey, region, is_bollard, BOLLARD_SPACING_M)[:MAX_BOLLARDS]]


def _places(
    survey: Survey, region: Region, is_wanted: Callable[[Tags], bool], spacing_m: float
) -> list[tuple[list[float], Tags]]:
    nodes = {key: tags for key, tags in sorted(survey.file.node_tags.items()) if is_wanted(tags)}
    points, tags = [survey.points_of(list(nodes))], list(nodes.values())
    for line, own in mapped_lines(survey, is_wanted):
        points.append(_spaced(line, spacing_m))
        tags += [own] * len(points[-1])
    places = np.concatenate(points)
    return list(compress(zip(rounded(places), tags, strict=True), region.holds(places)))


def _spaced(line: Points, spacing_m: float) -> Points:
    row_m = polyline.length(line)
    count = min(round(row_m / spacing_m), MOST_IN_ROW) + 1
    return polyline.points_at(line, np.linspace(0, row_m, count))


def _tree(at: list[float], tags: Tags) -> dict[str, Any]:
    height_m = length_m(tags.get("height", ""))
    is_conifer = tags.get("leaf_type") == "needleleaved"
    return {
        "at": at,
        "height_m": round(float(np.clip(height_m, *TREE_HEIGHTS_M)), 1) if height_m else None,
        "conifer": is_conifer or None,
    }
