"""The ground that tracks take, and the piers of those that are raised."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Railway
from sim3d.scenery.lines import is_off_level, runs
from sim3d.scenery.parts import Patch, Pier

SHOULDER_M, SLEEPER_END_M = 1.5, 0.5  # beyond each rail
OPEN_FROM_M = 4.6  # a higher track is on piers, and a lower one between walls
HEADROOM_M, LEVEL_FOR_M, GRADE = 5.8, 25.0, 0.025  # over a road; on each side of it; and beyond
SPAN_M, CLEAR_M = 14.0, 1.0


def stretches(layout: Layout, *, raised: bool) -> Iterator[Railway]:
    """Of ballasted track."""
    for each in (each for each in layout.railways if not each.is_paved):
        for run in runs(is_off_level(each.heights) == raised):
            yield replace(each, centre=each.centre[run], heights=each.heights[run])


def with_headroom(layout: Layout) -> Layout:
    """A viaduct rises further where the road beneath it is on a ramp."""
    ramps = [street for street in layout.streets if street.heights.any()]
    index = shapely.STRtree([LineString(np.c_[each.centre, each.heights]) for each in ramps])
    lifts = []  # rows of x, y and by how much
    for each in stretches(layout, raised=True):
        track = LineString(np.c_[each.centre, each.heights])
        for road in index.geometries[index.query(track, "crosses")]:
            for point in map(shapely.Point, shapely.get_coordinates(track & road)):
                own_m, road_m = (line.interpolate(line.project(point)).z for line in (track, road))
                if own_m > OPEN_FROM_M and 0 < own_m - road_m < HEADROOM_M:
                    lifts.append((point.x, point.y, road_m + HEADROOM_M - own_m))
    if not lifts:
        return layout
    return replace(layout, railways=tuple(_lifted(e, np.array(lifts)) for e in layout.railways))


def _lifted(railway: Railway, lifts: Points) -> Railway:
    """By place and height alone, so that tracks that met still meet."""
    apart_m = np.linalg.norm(railway.centre[:, None] - lifts[:, :2], axis=2)
    by_m = (lifts[:, 2] - GRADE * np.maximum(apart_m - LEVEL_FOR_M, 0)).max(axis=1).clip(0)
    return replace(
        railway, heights=railway.heights + by_m * (railway.heights / OPEN_FROM_M).clip(0, 1)
    )


def corridor(railway: Railway, beyond_m: float = SHOULDER_M) -> Polygon:
    return LineString(railway.centre).buffer(railway.gauge_m / 2 + beyond_m, 1, cap_style="square")


def beds(layout: Layout) -> list[Patch]:
    """Ballast, with a darker band that stands for the sleepers from afar."""
    level = list(stretches(layout, raised=False))
    ballast = [Patch("ballast", corridor(each)) for each in level]
    return ballast + [Patch("track", corridor(each, SLEEPER_END_M)) for each in level]


def viaduct_piers(layout: Layout, kept_clear: list[BaseGeometry]) -> list[Pier]:
    piers = []
    for each in stretches(layout, raised=True):
        stations = polyline.stations(each.centre)
        along_m = np.arange(1.0, stations[-1], SPAN_M)
        places = np.c_[
            polyline.points_at(each.centre, along_m), np.interp(along_m, stations, each.heights)
        ]
        piers += [Pier(*place) for place in places[places[:, 2] > OPEN_FROM_M].tolist()]
    spots = shapely.points(np.reshape([pier[:2] for pier in piers], (-1, 2)))
    in_the_way = shapely.STRtree(kept_clear).query(np.asarray(spots), "dwithin", CLEAR_M)[0]
    return [pier for index, pier in enumerate(piers) if index not in in_the_way]
