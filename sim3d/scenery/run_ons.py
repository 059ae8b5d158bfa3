"""Carries each gate's road on to the horizon, and back to the ground's level. It is for show."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Lane, Layout, Sidewalk, Street
from sim3d.scenery.pavement import KERB_M, LEDGE_M, WALL_M

RUN_ON_M = 4000.0
SIDEWALK_RUN_ON_M = 240.0  # once it is level
STUB_M = 20.0  # on a real map, where a road to the horizon would be a lie
GRADE = 0.05
RAMP_STEP_M = 4.0


def with_run_ons(layout: Layout, town: list[Polygon]) -> Layout:
    """The layout with more streets after its own, but none that would run into the town."""
    run_ons, kerbs = [], list[Sidewalk]()
    in_the_way = shapely.STRtree(town)
    for run_on in _run_ons(layout):
        if len(in_the_way.query(_ground_beyond(run_on), "intersects")):
            kerbs.append(_end_kerb(run_on))
        else:
            run_ons.append(run_on)
            kerbs += _kerbs(run_on, layout)
    count = len(layout.streets)

    def moved(end: int | None) -> int | None:
        return None if end is None else end + len(run_ons)

    streets = [replace(s, ends=(moved(s.ends[0]), moved(s.ends[1]))) for s in layout.streets]
    return replace(
        layout,
        streets=(*streets, *run_ons),
        roadways=(*layout.roadways[:count], *map(_outline, run_ons), *layout.roadways[count:]),
        sidewalks=(*layout.sidewalks, *(kerb for kerb in kerbs if kerb.width_m)),
        bare_kerbs=(*layout.bare_kerbs, *(kerb for kerb in kerbs if not kerb.width_m)),
    )


def _run_ons(layout: Layout) -> Iterator[Street]:
    for street in layout.streets:
        for end, way in zip(street.ends, (-1, 1), strict=True):
            if end is not None:
                continue
            inner, gate = street.centre[::way][-2:]
            along_m, heights = _descent(street.heights[::way][-1], is_stub=bool(layout.buildings))
            lanes = [
                Lane(lane.left_m * way, lane.forward == (way > 0), _opens_m(lane, way))
                for lane in street.lanes[::way]
            ]
            centre = gate + np.outer(along_m, polyline.unit(gate - inner))
            yield replace(
                street, centre=centre, heights=heights, lanes=tuple(lanes), ends=(None, None)
            )


def _opens_m(lane: Lane, way: int) -> float:
    """A pocket that is closed at the gate stays closed all the way."""
    return math.inf if lane.opens_m and lane.forward != (way > 0) else 0.0


def _descent(height_m: float, *, is_stub: bool) -> tuple[Points, Points]:
    """Distances from the gate, and the height at each."""
    ramp_m = abs(height_m) / GRADE
    shares = np.linspace(0, 1, math.ceil(ramp_m / RAMP_STEP_M) + 1)
    heights = height_m * (1 + np.cos(np.pi * shares)) / 2
    along_m = np.append(
        shares * ramp_m,
        [ramp_m + STUB_M, ramp_m + STUB_M + 0.5]
        if is_stub
        else [ramp_m + SIDEWALK_RUN_ON_M, RUN_ON_M],
    )
    return along_m, np.append(heights, [0.0, 0.0])


def _ground_beyond(run_on: Street) -> BaseGeometry:
    line = LineString(polyline.points_at(run_on.centre, [3.0, RUN_ON_M]))
    return line.buffer(run_on.half_width_m + 1, cap_style="flat")


def _outline(run_on: Street) -> Polygon:
    right, left = (
        np.c_[polyline.offset(run_on.centre, side * run_on.half_width_m), run_on.heights]
        for side in (-1, 1)
    )
    return shapely.Polygon(np.vstack([right, left[::-1]]))


def _end_kerb(run_on: Street) -> Sidewalk:
    """Across a road that cannot run on. Off the level, a wall then closes it."""
    gate, z = Pose(run_on.centre[0], polyline.directions(run_on.centre)[0]), run_on.heights[0]
    half_m = run_on.half_width_m + WALL_M + (LEDGE_M if z < 0 else KERB_M)
    return Sidewalk(
        np.array([gate.beside(half_m).at, gate.beside(-half_m).at]), np.full(2, z), KERB_M, 0.0
    )


def _kerbs(run_on: Street, layout: Layout) -> Iterator[Sidewalk]:
    """Each side goes on as it reached the gate: with a sidewalk for a while, or with none."""
    gate = Pose(run_on.centre[0], polyline.directions(run_on.centre)[0])
    for side, end in ((1, -1), (-1, 0)):
        corner = gate.beside(side * run_on.half_width_m).at
        met = (each for each in layout.sidewalks if math.dist(each.kerb[end], corner) < 0.3)
        sidewalk = next(met, None)
        kerb = polyline.offset(run_on.centre[:-1], side * run_on.half_width_m)[::side]
        widths = (sidewalk.verge_m, sidewalk.width_m) if sidewalk else (0.0, 0.0)
        yield Sidewalk(kerb, run_on.heights[:-1][::side], *widths)
