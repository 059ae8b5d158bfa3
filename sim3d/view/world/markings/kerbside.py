"""Paint by the kerb: parking bays, and the bays of bus stops."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import BusStop, Layout, ParkingBay, Street
from sim3d.network.vehicle_kinds import LONGEST_M
from sim3d.scenery.approaches import hand_of
from sim3d.view.render.solids import rectangle
from sim3d.view.world.markings.lane_lines import DOTS_M
from sim3d.view.world.markings.paint import BUS_RED, LINE_M, Paint, Track, track_towards
from sim3d.view.world.markings.symbols import symbol

Thing = TypeVar("Thing", ParkingBay, BusStop)

BUS_BAY_M = 0.3, 2.5  # its two edges, from the kerb


def placed_bays(layout: Layout) -> Iterator[tuple[Track, float, float, ParkingBay]]:
    """Each after its street's track, and its place along and across that."""
    streets = [s for s in layout.streets if any(each.type == "parking" for each in s.strips)]
    return _placed(layout.parking_bays, streets, hand_of(layout))


def paint_bays(paint: Paint, layout: Layout) -> None:
    hand = hand_of(layout)
    for track, along_m, inwards_m, bay in placed_bays(layout):
        ends_m = along_m - bay.length_m / 2, along_m + bay.length_m / 2
        edges_m = inwards_m - bay.width_m / 2, inwards_m + bay.width_m / 2
        ticks = [rectangle((at_m - LINE_M / 2, at_m + LINE_M / 2), edges_m) for at_m in ends_m]
        paint.add(track.lay(np.array(ticks)))
        for edge_m in edges_m:
            paint.add(track.along(ends_m, edge_m, 0.1))
    bays = [stop for stop in layout.bus_stops if stop.is_bay]
    for track, along_m, kerb_m, _ in _placed(bays, list(layout.streets), hand):
        _paint_bus_bay(paint, track, along_m, kerb_m, hand)


def _paint_bus_bay(paint: Paint, track: Track, nose_m: float, kerb_m: float, hand: int) -> None:
    """Over the paint of any cycle lane that it reaches into."""
    span_m = nose_m - LONGEST_M - 0.5, nose_m + 0.5
    outer_m, inner_m = (kerb_m + each for each in BUS_BAY_M)
    middle_m = (outer_m + inner_m) / 2
    paint.add(track.along(span_m, middle_m, inner_m - outer_m), BUS_RED)
    ticks = [rectangle((at_m - 0.08, at_m + 0.08), (outer_m, inner_m)) for at_m in span_m]
    paint.add(track.lay(np.array(ticks)))
    paint.add(track.dashes(span_m, inner_m, DOTS_M, 0.16))
    paint.add(track.lay(symbol("bus", hand) + np.array([sum(span_m) / 2, middle_m])))


def _placed(
    things: Sequence[Thing], streets: list[Street], hand: int
) -> Iterator[tuple[Track, float, float, Thing]]:
    """On the track that runs the way that each faces."""
    if not things:
        return
    lines = shapely.STRtree([shapely.LineString(each.centre) for each in streets])
    widest_m = max(each.half_width_m for each in streets) + 4
    tracks = cache(lambda index, end: track_towards(streets[index], end, hand))
    for thing in things:
        point, fits = shapely.Point(thing.at), []
        for index in lines.query(point, "dwithin", distance=widest_m).tolist():
            street, line = streets[index], lines.geometries[index]
            along_m = line.project(point)
            z = np.interp(along_m, polyline.stations(street.centre), street.heights)
            misfit_m = line.distance(point) - street.half_width_m + 10 * abs(z - thing.z)
            fits.append((misfit_m, index, along_m))
        _, index, along_m = min(fits)
        pose = polyline.pose_at(streets[index].centre, along_m)
        end = int(math.cos(pose.heading - thing.heading) > 0)
        track = tracks(index, end)
        left_m = float((thing.at - pose.at) @ polyline.left_of(pose.direction))
        along_m = along_m if end else track.length_m - along_m
        yield track, along_m, left_m * (hand if end else -hand), thing
