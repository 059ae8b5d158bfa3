"""Railway and tram tracks, which climb to their bridges over the roads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from shapely import LineString

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.land.areas import is_underground, mapped_lines
from sim3d.importers.osm.land.outlines import rounded
from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import number
from sim3d.level.fields import MAX_CORNERS
from sim3d.level.land import GAUGES_M, MAX_RAILWAYS

_TRACKS = ("rail", "light_rail", "subway", "narrow_gauge", "tram", "funicular", "preserved")
BRIDGE_M, RAMP_M = 6.2, 150.0  # its height, and the length of the climb to it
STEP_M = 20.0
CROSSING_M = 14.0  # of paved track, on each side of a level crossing
FLAT_M = 10.0  # beside one

Track = tuple[Points, Tags]


def read_railways(survey: Survey, region: Region) -> list[dict[str, Any]]:
    tracks = [
        (shapely.get_coordinates(part.segmentize(STEP_M)), tags)
        for points, tags in mapped_lines(survey, _is_track)
        for part in shapely.get_parts(shapely.line_merge(LineString(points) & region.land))
        if part.length > 1
    ]
    nodes = survey.file.node_tags.items()
    crossings = survey.points_of(
        [k for k, tags in nodes if tags.get("railway") == "level_crossing"]
    )
    heights = _heights(tracks, region, crossings)
    railways = [
        keys
        for (points, tags), own in zip(tracks, heights, strict=True)
        for keys in _railways(np.c_[points, own], tags, is_paved=_is_paved(tags))
    ]
    return [*railways, *_level_crossings(tracks, crossings)][:MAX_RAILWAYS]


def _is_track(tags: Tags) -> bool:
    return tags.get("railway") in _TRACKS and not is_underground(tags)


def _is_paved(tags: Tags) -> bool:
    return tags.get("embedded", "yes" if tags["railway"] == "tram" else "no") != "no"


def _heights(tracks: list[Track], region: Region, crossings: Points) -> list[Points]:
    """The ground is flat, so a track rises to each bridge over a road, and is down at crossings."""
    is_bridge = [_bridges_a_road(track, region) for track in tracks]
    counts = [len(points) for points, _ in tracks]
    if not any(is_bridge):
        return [np.zeros(count) for count in counts]
    points = np.concatenate([points for points, _ in tracks])
    places, node = np.unique(points.round(2), axis=0, return_inverse=True)
    starts = np.delete(np.arange(len(points)), np.cumsum(counts) - 1)
    steps_m = np.hypot(*(points[starts + 1] - points[starts]).T) + 1e-6
    links = coo_array((steps_m, (node[starts], node[starts + 1])), shape=(len(places),) * 2)

    def along_m(sources: np.ndarray) -> Points:
        if not len(sources):
            return np.full(len(places), 2 * RAMP_M)
        found = dijkstra(links, directed=False, indices=sources, min_only=True)
        return np.asarray(np.minimum(found, 2 * RAMP_M))

    marks = shapely.STRtree(np.asarray(shapely.points(crossings)))
    at_crossings = marks.query(np.asarray(shapely.points(places)), "dwithin", FLAT_M)[0]
    from_bridge_m = along_m(node[np.repeat(is_bridge, counts)])
    ramps_m = np.clip(from_bridge_m + along_m(at_crossings), 1.0, RAMP_M)
    heights = BRIDGE_M * np.clip(1 - from_bridge_m / ramps_m, 0, 1)
    return np.split(heights[node], np.cumsum(counts)[:-1])


def _bridges_a_road(track: Track, region: Region) -> bool:
    points, tags = track
    if tags.get("bridge", "no") == "no" or _is_paved(tags):
        return False
    return bool(len(region.roads.query(LineString(points), "crosses")))


def _level_crossings(tracks: list[Track], crossings: Points) -> Iterator[dict[str, Any]]:
    """A road covers ballasted track, so its rails show there only as a piece that is paved."""
    lines = shapely.STRtree([LineString(points) for points, _ in tracks])
    spots = np.asarray(shapely.points(crossings))
    for spot, index in lines.query(spots, "dwithin", 0.1).T.tolist():
        (points, tags), at_m = tracks[index], lines.geometries[index].project(spots[spot])
        if not _is_paved(tags):
            piece = polyline.cut(points, max(at_m - CROSSING_M, 0.0), at_m + CROSSING_M)
            yield from _railways(np.c_[piece, np.zeros(len(piece))], tags, is_paved=True)


def _railways(line: Points, tags: Tags, *, is_paved: bool) -> Iterator[dict[str, Any]]:
    """`line` has rows of x, y and z."""
    gauge_m = (number(tags.get("gauge", "").partition(";")[0]) or 1435) / 1000
    is_raised = not is_paved and line[:, 2].any()
    if not is_raised:
        line = shapely.get_coordinates(LineString(line[:, :2]).simplify(0.05))
    for first in range(0, len(line) - 1, MAX_CORNERS - 1):
        part = line[first : first + MAX_CORNERS]
        if np.ptp(part[:, :2], axis=0).max() > 0.5:
            yield {
                "paved": is_paved or None,
                "gauge_m": gauge_m if GAUGES_M[0] <= gauge_m <= GAUGES_M[1] else None,
                "points": rounded(part[:, :2]),
                "heights_m": rounded(part[:, 2]) if is_raised else None,
            }
