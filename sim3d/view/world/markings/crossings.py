"""Paint across the road: stop and give-way lines, and crosswalks."""

import math
from itertools import pairwise

import numpy as np
import shapely

from sim3d.network.layout.shapes import Crosswalk, Layout
from sim3d.network.roads.calming import RISE_M
from sim3d.scenery.approaches import Approach
from sim3d.view.render.mesh import Floats
from sim3d.view.render.solids import rectangle, ribbon
from sim3d.view.world.markings.conventions import Convention
from sim3d.view.world.markings.cycling import box_of
from sim3d.view.world.markings.lane_lines import is_two_way
from sim3d.view.world.markings.paint import (
    Paint,
    Track,
    bands_across,
    lanes_towards,
    track_from,
    track_towards,
)
from sim3d.view.world.markings.symbols import symbol

STRIPE_M, BAR_M = 0.5, 0.45
TOOTH = np.array([(0.8, -0.24), (0.8, 0.24), (0.0, 0.0)])
DIAGONAL_DASH_M = 0.9
STUD_M, STUD_PITCH_M = 0.2, 0.55
TRIANGLE = np.array([(-6.0, 0.0), (-2.4, -0.62), (-2.4, 0.62), (-6.0, 0.0)])


def paint_stop_line(
    paint: Paint, approach: Approach, convention: Convention, *, is_crossing: bool
) -> None:
    """A bar; or, where drivers give way, teeth that point at them, or two broken lines.

    Before a zebra, Britain has one broken line and the continent none.
    """
    street, hand = approach.street, approach.hand
    is_british = convention.style == "british"
    bands = bands_across(street, approach.end, hand)
    meets_oncoming = any(a.way > 0 > b.way for a, b in pairwise(bands))
    for line in (each for each in approach.lines if each.control != "none"):
        track = track_from(line.middle, line.heading, line.z, hand)
        outer_m, inner_m = -line.width_m / 2, line.width_m / 2
        is_inmost = line is approach.lines[-1]
        inner_m -= 0.2 * (is_inmost and meets_oncoming and convention.has_double_line(street))
        if line.control != "yield":
            shapes = rectangle((0.0, BAR_M), (outer_m, inner_m))[None]
        elif is_crossing and convention.style == "continental":
            continue
        else:
            mark = TOOTH if convention.has_teeth else rectangle((0.0, 0.2), (-0.22, 0.22))
            rows_m = (0.0,) if convention.has_teeth or (is_british and is_crossing) else (0.0, 0.45)
            across_m = np.linspace(outer_m + 0.35, inner_m - 0.35, round(line.width_m / 0.7))
            shapes = np.array([mark + np.array([x, y]) for x in rows_m for y in across_m])
        paint.add(track.lay(shapes))
        is_for_motors = line.lane_type != "cycle_lane" and len(approach.lines) == 1
        if is_british and line.control == "yield" and is_for_motors and not is_crossing:
            _paint_triangle(paint, approach)
    if box := box_of(approach):
        track, (start_m, end_m), (outer_m, inner_m) = box
        paint.add(track.lay(rectangle((start_m, start_m + BAR_M), (outer_m, inner_m - 0.2))[None]))
        middle = np.array([(start_m + end_m) / 2, (outer_m + inner_m) / 2])
        paint.add(track.lay(symbol("bicycle", hand) * (1.3, 1.8) + middle))


def _paint_triangle(paint: Paint, approach: Approach) -> None:
    """Hollow, and pointing at the driver."""
    track = track_towards(approach.street, approach.end, approach.hand)
    if track.length_m > 2 * -TRIANGLE[:, 0].min() and is_two_way(approach.street):
        inwards_m, _ = lanes_towards(approach.street, approach.end, approach.hand)[0]
        sides = np.concatenate([ribbon(side, -0.07, 0.07) for side in pairwise(TRIANGLE)])
        paint.add(track.lay(sides + np.array([track.length_m, inwards_m])))


def paint_crosswalks(paint: Paint, layout: Layout) -> None:
    for crosswalk in layout.crosswalks:
        east, north = np.subtract(crosswalk.end, crosswalk.start)
        track = track_from(crosswalk.start, math.atan2(north, east), crosswalk.z)
        span_m = math.hypot(east, north)
        if crosswalk.is_diagonal:
            paint.add(_diagonal(track, span_m, crosswalk, layout))
        else:
            has_studs = layout.style == "british" and crosswalk.control == "signal"
            stripes = track.lay((_studs if has_studs else _stripes)(span_m, crosswalk.width_m / 2))
            paint.add(stripes, above_m=RISE_M * crosswalk.is_raised)


def _stripes(span_m: float, half_m: float) -> Floats:
    count = max(1, round(span_m / (2 * STRIPE_M)) - 1)
    middles = (np.arange(count) + 1) * span_m / (count + 1)
    stripe = rectangle((-STRIPE_M / 2, STRIPE_M / 2), (-half_m, half_m))
    return stripe + np.outer(middles, (1, 0))[:, None]


def _studs(span_m: float, half_m: float) -> Floats:
    """A dotted line along each side."""
    along_m = np.linspace(STUD_M, span_m - STUD_M, max(round(span_m / STUD_PITCH_M), 2))
    stud = rectangle((-STUD_M / 2, STUD_M / 2), (-STUD_M / 2, STUD_M / 2))
    return np.array([stud + np.array([x, y]) for x in along_m for y in (-half_m, half_m)])


def _diagonal(track: Track, span_m: float, own: Crosswalk, layout: Layout) -> Floats:
    """A broken line along each side, which leaves off where it meets another crosswalk."""
    dash = rectangle((-DIAGONAL_DASH_M / 2, DIAGONAL_DASH_M / 2), (-0.12, 0.12))
    middles = np.linspace(0, span_m, 2 * round(span_m / (3.2 * DIAGONAL_DASH_M)) + 1)
    sides = (-own.width_m / 2, own.width_m / 2)
    dashes = track.lay(np.array([dash + np.array([x, y]) for x in middles for y in sides]))
    others = [c.area for c in layout.crosswalks if c.junction == own.junction and c is not own]
    inside = shapely.union_all(others).buffer(-0.3)
    return dashes[~shapely.intersects(shapely.polygons(dashes[..., :2]), inside)]
