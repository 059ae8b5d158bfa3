"""The ground that tracks take, and the piers of those that are raised."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Railway
from sim3d.scenery.lines import is_off_level, runs
from sim3d.scenery.parts import Patch, Pier

SHOULDER_M, SLEEPER_END_M = 1.5, 0.5  # beyond each rail
OPEN_FROM_M = 4.6  # a higher track is on piers, and a lower one between walls
SPAN_M, CLEAR_M = 14.0, 1.0


def stretches(layout: Layout, *, raised: bool) -> Iterator[Railway]:
    """Of ballasted track."""
    for each in (each for each in layout.railways if not each.is_paved):
        for run in runs(is_off_level(each.heights) == raised):
            yield replace(each, centre=each.centre[run], heights=each.heights[run])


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
