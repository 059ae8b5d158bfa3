"""The lines along a street, and the hatching where a turn pocket is closed."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Lane, Place, Street
from sim3d.view.render.mesh import Colour
from sim3d.view.world.markings.paint import (
    WHITE,
    YELLOW,
    Paint,
    Track,
    lanes_towards,
    track_towards,
)

# The lengths of a dash and of the gap after it.
LANE_DASHES_M, CENTRE_DASHES_M, DOTS_M = (3.0, 6.0), (4.0, 2.0), (0.9, 1.3)
DOUBLE_M = 0.135  # from the middle of a double line to that of each half
NO_CHANGING_M = 12.0  # lane lines are unbroken this far before a sign or signal
OPENING_M, HATCH_TAPER_M = 20.0, 15.0  # the hatching gives way before vehicles do
HATCH_PITCH_M, HATCH_M = 4.0, 0.45
EDGE_LINES_FROM_KMH = 60
RING_DASHES_M = 2.0, 2.0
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
            _Side(paint, street, end, hand).paint(lanes, is_held[end])


class _Side:
    """The part of a street whose traffic runs to its start (0) or to its end (1)."""

    def __init__(self, paint: Paint, street: Street, end: int, hand: int) -> None:
        self._paint, self._street, self._end, self._hand = paint, street, end, hand
        self._track = track_towards(street, end, hand)
        length_m = self._track.length_m
        self._span_m = 0.0, length_m
        if street.ends == (None, None) and length_m >= 5 * RUN_ON_PAINT_M:
            self._span_m = (0.0, RUN_ON_PAINT_M) if end else (length_m - RUN_ON_PAINT_M, length_m)

    def paint(self, lanes: list[tuple[float, Lane]], is_held: bool) -> None:
        street = self._street
        edges_m = [middle_m + street.lane_width_m / 2 for middle_m, _ in lanes]
        edges_m.insert(0, edges_m[0] - street.lane_width_m)
        self._outer_lines(edges_m[0], edges_m[-1])
        for index, edge_m in enumerate(edges_m[1:-1]):
            if not (lanes[index][1].opens_m or lanes[index + 1][1].opens_m):
                self._lane_line(edge_m, is_held)
        if opens_m := lanes[0][1].opens_m:
            self._pocket(opens_m, (edges_m[1], edges_m[0]), WHITE)
        if opens_m := lanes[-1][1].opens_m:
            colour = centre_colour(self._hand) if is_two_way(street) else WHITE
            far_m = edges_m[-1] - DOUBLE_M * is_two_way(street)
            self._pocket(opens_m, (edges_m[-2], far_m), colour)

    def _outer_lines(self, kerb_m: float, inner_m: float) -> None:
        street, track = self._street, self._track

        def unbroken(inwards_m: float, colour: Colour) -> None:
            self._paint.add(track.line([(0, inwards_m), (track.length_m, inwards_m)]), colour)

        if street.speed_limit_kmh >= EDGE_LINES_FROM_KMH:
            unbroken(kerb_m + 0.1, WHITE)
            if not is_two_way(street):
                unbroken(inner_m - 0.1, WHITE)
        if is_two_way(street) and has_double_line(street, self._hand):
            unbroken(inner_m - DOUBLE_M, centre_colour(self._hand))
        elif is_two_way(street) and self._end:
            self._paint.add(track.dashes(self._span_m, inner_m, CENTRE_DASHES_M))

    def _lane_line(self, inwards_m: float, is_held: bool) -> None:
        (start_m, end_m), track = self._span_m, self._track
        unbroken_from_m = max(start_m, end_m - NO_CHANGING_M * is_held)
        self._paint.add(track.dashes((start_m, unbroken_from_m), inwards_m, LANE_DASHES_M))
        self._paint.add(track.line([(unbroken_from_m, inwards_m), (end_m, inwards_m)]))

    def _pocket(self, opens_m: float, edges_m: tuple[float, float], colour: Colour) -> None:
        """`edges_m` are the pocket's side next to the through lane, and its other side."""
        paint, track = self._paint, self._track
        (start_m, end_m), (near_m, far_m) = self._span_m, edges_m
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


def paint_ring_line(paint: Paint, place: Place) -> None:
    """Between the two lanes of a roundabout."""
    if place.lane_line_m:
        start = Pose(np.add(place.at, (place.lane_line_m, 0.0)), np.array([0.0, 1.0]))
        track = Track(polyline.arc(start, place.lane_line_m, math.tau), place.z, 1)
        paint.add(track.dashes((0.0, track.length_m), 0.0, RING_DASHES_M))
