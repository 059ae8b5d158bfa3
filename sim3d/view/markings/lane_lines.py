"""The lines along a street, and the hatching where a turn pocket is closed."""

import numpy as np

from sim3d.network.layout import Street
from sim3d.view.markings.paint import WHITE, YELLOW, Paint, Track, lanes_towards, track_towards
from sim3d.view.mesh import Colour

# The lengths of a dash and of the gap after it.
LANE_DASHES_M, CENTRE_DASHES_M, DOTS_M = (3.0, 6.0), (4.0, 2.0), (0.9, 1.3)
DOUBLE_M = 0.135  # from the middle of a double line to that of each half
NO_CHANGING_M = 12.0  # lane lines are unbroken this far before a sign or signal
OPENING_M, HATCH_TAPER_M = 20.0, 15.0  # the hatching gives way before vehicles do
HATCH_PITCH_M, HATCH_M = 4.0, 0.45
EDGE_LINES_FROM_KMH = 60
RUN_ON_PAINT_M = 700.0  # dashes further out than this could not be seen


def centre_colour(hand: int) -> Colour:
    return YELLOW if hand > 0 else WHITE


def has_double_line(street: Street, hand: int) -> bool:
    """Where traffic keeps left, a street of one lane each way has a broken line instead."""
    return hand > 0 or len(street.lanes) > 2


def is_two_way(street: Street) -> bool:
    return street.lanes[0].forward != street.lanes[-1].forward


def paint_street(paint: Paint, street: Street, hand: int, is_held: tuple[bool, bool]) -> None:
    """`is_held` says whether traffic meets a sign or signal at the start, and at the end."""
    for end in (0, 1):
        if lanes := lanes_towards(street, end, hand):
            track = track_towards(street, end, hand)
            edges_m = [middle_m + street.lane_width_m / 2 for middle_m, _ in lanes]
            edges_m.insert(0, edges_m[0] - street.lane_width_m)
            span_m = _painted_span(street, track, end)
            _outer_lines(paint, street, track, edges_m, hand, end)
            for index, edge_m in enumerate(edges_m[1:-1]):
                if not (lanes[index][1].opens_m or lanes[index + 1][1].opens_m):
                    _lane_line(paint, track, span_m, edge_m, is_held[end])
            if opens_m := lanes[0][1].opens_m:
                _pocket(paint, track, span_m, opens_m, (edges_m[1], edges_m[0]), WHITE)
            if opens_m := lanes[-1][1].opens_m:
                colour = centre_colour(hand) if is_two_way(street) else WHITE
                far_m = edges_m[-1] - DOUBLE_M * is_two_way(street)
                _pocket(paint, track, span_m, opens_m, (edges_m[-2], far_m), colour)


def _painted_span(street: Street, track: Track, end: int) -> tuple[float, float]:
    if street.ends != (None, None) or track.length_m < 5 * RUN_ON_PAINT_M:
        return 0.0, track.length_m
    return (0.0, RUN_ON_PAINT_M) if end else (track.length_m - RUN_ON_PAINT_M, track.length_m)


def _outer_lines(
    paint: Paint, street: Street, track: Track, edges_m: list[float], hand: int, end: int
) -> None:
    def unbroken(inwards_m: float, colour: Colour) -> None:
        paint.add(track.line([(0, inwards_m), (track.length_m, inwards_m)]), colour)

    if street.speed_limit_kmh >= EDGE_LINES_FROM_KMH:
        unbroken(edges_m[0] + 0.1, WHITE)
        if not is_two_way(street):
            unbroken(edges_m[-1] - 0.1, WHITE)
    if is_two_way(street) and has_double_line(street, hand):
        unbroken(edges_m[-1] - DOUBLE_M, centre_colour(hand))
    elif is_two_way(street) and end:
        paint.add(track.dashes(_painted_span(street, track, end), edges_m[-1], CENTRE_DASHES_M))


def _lane_line(
    paint: Paint, track: Track, span_m: tuple[float, float], inwards_m: float, is_held: bool
) -> None:
    start_m, end_m = span_m
    unbroken_from_m = max(start_m, end_m - NO_CHANGING_M * is_held)
    paint.add(track.dashes((start_m, unbroken_from_m), inwards_m, LANE_DASHES_M))
    paint.add(track.line([(unbroken_from_m, inwards_m), (end_m, inwards_m)]))


def _pocket(
    paint: Paint,
    track: Track,
    span_m: tuple[float, float],
    opens_m: float,
    edges_m: tuple[float, float],
    colour: Colour,
) -> None:
    """`edges_m` are the pocket's side next to the through lane, and its other side."""
    (start_m, end_m), (near_m, far_m) = span_m, edges_m
    border = [(start_m, near_m), (min(opens_m, end_m), near_m)]
    if opens_m < end_m:
        border.append((opens_m + HATCH_TAPER_M, far_m))
        paint.add(track.dashes((opens_m + 2, opens_m + OPENING_M), near_m, DOTS_M))
        paint.add(track.line([(opens_m + OPENING_M, near_m), (end_m, near_m)]))
    paint.add(track.line(border), colour)
    # Each stripe leans with the traffic, and stops at the border even where that tapers.
    width_m = abs(far_m - near_m)
    first_m = np.arange(start_m + 0.5, border[-1][0] - width_m - 1, HATCH_PITCH_M)
    feet_m = np.stack([first_m, first_m + HATCH_M], axis=1)
    room = (opens_m + HATCH_TAPER_M - feet_m) / (HATCH_TAPER_M + width_m)
    shares = np.minimum(room, 1)
    along_m = np.c_[feet_m, (feet_m + shares * width_m)[:, ::-1]]
    inwards_m = far_m + (near_m - far_m) * np.c_[0 * shares, shares[:, ::-1]]
    paint.add(track.place(along_m, inwards_m), colour)
