"""Paint that only British streets have: zig-zags at a crossing, and yellow lines at the kerb."""

from itertools import pairwise

import numpy as np

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Street
from sim3d.view.world.markings.paint import YELLOW, Paint, Track, bands_across, track_towards

ZIG_M, ZAG_M, ZIGS = 2.0, 0.22, 8  # the length of a stroke, and how far it swings to each side
FROM_KERB_M = 0.55
YELLOW_LINES_M, YELLOW_LINE_M = (0.34, 0.54), 0.1  # from the kerb; and the width of each
FASTEST_KMH = 60


def zig_zags_m(street: Street, crossed: set[int | None]) -> list[float]:
    """How far they run from its start and from its end, if those are `crossed` roadways."""
    is_crossed = [end in crossed for end in street.ends]
    room_m = polyline.length(street.centre) / max(sum(is_crossed), 1)
    strokes = 0 if street.is_shared else min(ZIGS, int(room_m / ZIG_M))
    return [strokes * ZIG_M * each for each in is_crossed]


def paint_british_lines(paint: Paint, street: Street, hand: int, ends_m: list[float]) -> None:
    """`ends_m` are the lengths of the zig-zags, which take the place of all other lines."""
    if street.is_shared:
        return
    track, bands = track_towards(street, 1, hand), bands_across(street, 1, hand)
    lanes = [band for band in bands if band.way and band.type != "cycle_lane"]
    if not lanes:
        return
    edges_m = [lanes[0].outer_m + FROM_KERB_M, lanes[-1].inner_m - FROM_KERB_M]
    edges_m += [a.inner_m for a, b in pairwise(lanes) if abs(a.inner_m - b.outer_m) < 0.01]
    for start_m, length_m in ((0.0, ends_m[0]), (track.length_m - ends_m[1], ends_m[1])):
        for edge_m in edges_m if length_m else ():
            _zig_zag(paint, track, start_m, length_m, edge_m)
    span_m = ends_m[0], track.length_m - ends_m[1]
    for band, side in ((bands[0], -1), (bands[-1], 1)):
        if band.way and street.speed_limit_kmh < FASTEST_KMH and span_m[1] - span_m[0] > 1:
            for from_kerb_m in YELLOW_LINES_M:
                inwards_m = side * (street.half_width_m - from_kerb_m)
                paint.add(track.along(span_m, inwards_m, YELLOW_LINE_M), YELLOW)


def _zig_zag(paint: Paint, track: Track, start_m: float, length_m: float, inwards_m: float) -> None:
    steps = np.arange(round(length_m / ZIG_M) + 1)
    paint.add(track.line(np.c_[start_m + steps * ZIG_M, inwards_m + ZAG_M * (-1) ** steps]))
