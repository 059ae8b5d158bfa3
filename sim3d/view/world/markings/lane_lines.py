"""The lines along a street, the symbols in reserved lanes, and hatching where nobody drives."""

import math

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Place, Street
from sim3d.network.tables.lanes import SLIP_ISLAND_LENGTH_M
from sim3d.view.render.mesh import Colour
from sim3d.view.world.markings.conventions import Convention
from sim3d.view.world.markings.paint import (
    LINE_M,
    WHITE,
    Band,
    Paint,
    Track,
    bands_across,
    track_towards,
)
from sim3d.view.world.markings.symbols import symbol

# The lengths of a dash and of the gap after it.
LANE_DASHES_M, CENTRE_DASHES_M, DOTS_M = (3.0, 6.0), (4.0, 2.0), (0.9, 1.3)
DOUBLE_M = 0.135  # from the middle of a double line to that of each half
NO_CHANGING_M = 12.0  # lane lines are unbroken this far before a sign or signal
OPENING_M, HATCH_TAPER_M = 20.0, 15.0  # the hatching gives way before vehicles do
HATCH_PITCH_M, HATCH_M = 4.0, 0.45
EDGE_LINES_FROM_KMH = 60
RING_DASHES_M = 2.0, 2.0
RESERVED = {"cycle_lane": ("bicycle", 0.15, 28.0), "bus_lane": ("bus", 0.25, 45.0)}  # line, spacing
FIRST_SYMBOL_M = 5.0
BUFFER_PITCH_M, TURNING_M = 2.0, 22.0  # the last stretch of a turn lane is for one way only


def is_two_way(street: Street) -> bool:
    return street.lanes[0].forward != street.lanes[-1].forward


def paint_street(
    paint: Paint,
    street: Street,
    convention: Convention,
    is_held: tuple[bool, bool],
    clear_m: list[float],
) -> None:
    """At its start and at its end: whether traffic meets a sign or signal there, and how much of
    the street is left clear of centre and lane lines."""
    for end in () if street.is_shared else (0, 1):
        _Side(paint, street, end, convention, clear_m).paint(is_held[end])


class _Side:
    """The part of a street whose traffic runs to its start (0) or to its end (1)."""

    def __init__(
        self, paint: Paint, street: Street, end: int, convention: Convention, clear_m: list[float]
    ) -> None:
        self._paint, self._street, self._end, self._convention = paint, street, end, convention
        self._hand = hand = convention.hand
        self._track, self._bands = track_towards(street, end, hand), bands_across(street, end, hand)
        self._span_m = 0.0, self._track.length_m
        self._lined_m = clear_m[1 - end], self._track.length_m - clear_m[end]

    def paint(self, is_held: bool) -> None:
        bands: list[Band | None] = [None, *self._bands, None]
        for outer, band, inner in zip(bands, self._bands, bands[2:], strict=False):
            if band.way > 0:
                self._outer_line(band, outer)
                self._inner_line(band, inner, is_held)
                self._symbols(band)
                if band.opens_m:
                    self._pocket(band, inner)
            elif band.type == "buffer" and self._end:
                self._buffer(band)
            elif band.type == "turn_lane":
                self._turn_lane(band)

    def _unbroken(self, inwards_m: float, colour: Colour = WHITE, width_m: float = LINE_M) -> None:
        self._paint.add(self._track.along(self._span_m, inwards_m, width_m), colour)

    def _outer_line(self, lane: Band, outer: Band | None) -> None:
        if outer is None and self._street.speed_limit_kmh >= EDGE_LINES_FROM_KMH:
            self._unbroken(lane.outer_m + 0.1)
        elif outer and (outer.way < 0 or (outer.type == "parking" and lane.type in RESERVED)):
            self._unbroken(lane.outer_m)

    def _inner_line(self, lane: Band, inner: Band | None, is_held: bool) -> None:
        edge_m, centre = lane.inner_m, self._convention.centre_colour
        if inner is None:
            if self._street.speed_limit_kmh >= EDGE_LINES_FROM_KMH:
                self._unbroken(edge_m - 0.1)
        elif inner.type == "median":
            self._unbroken(edge_m - 0.2, centre)
        elif inner.way < 0:
            self._centre_line(edge_m, is_for_cycles=lane.type == inner.type == "cycle_lane")
        elif inner.way and (kept := RESERVED.get(lane.type) or RESERVED.get(inner.type)):
            self._unbroken(edge_m, WHITE, kept[1])
        elif inner.way and not (lane.opens_m or inner.opens_m):
            self._lane_line(edge_m, is_held)

    def _centre_line(self, inwards_m: float, *, is_for_cycles: bool) -> None:
        paint, track, convention = self._paint, self._track, self._convention
        if convention.is_unmarked(self._street):
            return
        if convention.has_double_line(self._street) and not is_for_cycles:
            paint.add(track.along(self._lined_m, inwards_m - DOUBLE_M), convention.centre_colour)
        elif self._end:
            pattern_m = DOTS_M if is_for_cycles else CENTRE_DASHES_M
            paint.add(track.dashes(self._lined_m, inwards_m, pattern_m))

    def _lane_line(self, inwards_m: float, is_held: bool) -> None:
        (start_m, end_m), track = self._lined_m, self._track
        is_held &= self._convention.style != "british"
        unbroken_from_m = max(start_m, end_m - NO_CHANGING_M * is_held)
        self._paint.add(track.dashes((start_m, unbroken_from_m), inwards_m, LANE_DASHES_M))
        self._paint.add(track.along((unbroken_from_m, end_m), inwards_m))

    def _symbols(self, lane: Band) -> None:
        if lane.type not in RESERVED:
            return
        name, _, spacing_m = RESERVED[lane.type]
        shape = symbol(name, self._hand) * (1, min(lane.width_m / 1.5, 1))
        for along_m in np.arange(FIRST_SYMBOL_M, self._track.length_m - 4, spacing_m):
            self._paint.add(self._track.lay(shape + np.array([along_m, lane.middle_m])))

    def _buffer(self, strip: Band) -> None:
        for edge_m in (strip.outer_m + 0.05, strip.inner_m - 0.05):
            self._unbroken(edge_m, WHITE, 0.1)
        self._hatch(self._span_m, (strip.outer_m, strip.inner_m), WHITE, BUFFER_PITCH_M)

    def _turn_lane(self, strip: Band) -> None:
        """This side's edge of it: a double line that may be crossed, or else a lane line."""
        paint, track, colour = self._paint, self._track, self._convention.centre_colour
        users = [lane for lane in self._street.lanes if lane.type == "turn_lane"]
        own = next((lane for lane in users if lane.forward == self._end), None)
        shared_m = max(track.length_m - TURNING_M * bool(own), 0.0)
        paint.add(track.along((0.0, shared_m), strip.outer_m), colour)
        paint.add(track.along((shared_m, track.length_m), strip.outer_m))
        inside_m = strip.outer_m + 2 * DOUBLE_M
        if own:
            paint.add(track.dashes((own.opens_m, shared_m), inside_m, LANE_DASHES_M), colour)
        closed_m = own.opens_m if own else track.length_m
        paint.add(track.along((0.0, closed_m), inside_m), colour)
        if len(users) == bool(own) and (own or self._end):  # the other way has no use for it
            edges_m = inside_m, strip.inner_m - 2 * DOUBLE_M
            self._hatch((0.0, closed_m), edges_m, colour, HATCH_PITCH_M)

    def _pocket(self, lane: Band, inner: Band | None) -> None:
        """A slip lane is closed together with the strip that leads to its island."""
        through = (each for each in self._bands if each.way > 0 and each.type == "lane")
        if not any(each.middle_m > lane.middle_m and not each.opens_m for each in through):
            is_centre = bool(inner and (inner.way < 0 or inner.type == "median"))
            colour = self._convention.centre_colour if is_centre else WHITE
            self._closed(lane.opens_m, (lane.outer_m, lane.inner_m - DOUBLE_M * is_centre), colour)
        elif inner and inner.type == "island":
            self._closed(lane.opens_m, (inner.inner_m, lane.outer_m), WHITE)
            self._gore(inner, lane.opens_m + OPENING_M)
        else:
            self._closed(lane.opens_m, (lane.inner_m, lane.outer_m), WHITE)

    def _closed(self, opens_m: float, edges_m: tuple[float, float], colour: Colour) -> None:
        """`edges_m` are the pocket's side next to the through lane, and its other side."""
        paint, track = self._paint, self._track
        end_m, (near_m, far_m) = track.length_m, edges_m
        paint.add(
            track.line([(0, near_m), (opens_m, near_m), (opens_m + HATCH_TAPER_M, far_m)]), colour
        )
        paint.add(track.dashes((opens_m + 2, opens_m + OPENING_M), near_m, DOTS_M))
        paint.add(track.along((opens_m + OPENING_M, end_m), near_m))
        # Each stripe leans with the traffic, and stops at the border even where that tapers.
        width_m = abs(far_m - near_m)
        first_m = np.arange(0.5, opens_m + HATCH_TAPER_M - width_m - 1, HATCH_PITCH_M)
        feet_m = np.stack([first_m, first_m + HATCH_M], axis=1)
        room = (opens_m + HATCH_TAPER_M - feet_m) / (HATCH_TAPER_M + width_m)
        self._stripes(feet_m, np.minimum(room, 1), (far_m, near_m), colour)

    def _gore(self, strip: Band, from_m: float) -> None:
        """It widens from the through lane's edge to the whole strip, up to the island."""
        end_m = self._track.length_m - SLIP_ISLAND_LENGTH_M
        full_m = min(from_m + HATCH_TAPER_M, end_m)
        if full_m > from_m:
            edge = [(from_m, strip.inner_m), (full_m, strip.outer_m), (end_m + 0.1, strip.outer_m)]
            self._paint.add(self._track.line(edge))
            first_m = np.arange(from_m + 2, end_m - strip.width_m, HATCH_PITCH_M / 2)
            feet_m = np.stack([first_m, first_m + HATCH_M], axis=1)
            shares = np.minimum((feet_m - from_m) / max(full_m - from_m - strip.width_m, 1), 1)
            self._stripes(feet_m, shares, (strip.inner_m, strip.outer_m), WHITE)

    def _hatch(
        self,
        span_m: tuple[float, float],
        edges_m: tuple[float, float],
        colour: Colour,
        pitch_m: float,
    ) -> None:
        width_m = abs(edges_m[1] - edges_m[0])
        first_m = np.arange(span_m[0] + 0.5, span_m[1] - width_m - 0.5, pitch_m)
        feet_m = np.stack([first_m, first_m + HATCH_M * pitch_m / HATCH_PITCH_M], axis=1)
        self._stripes(feet_m, np.ones_like(feet_m), edges_m, colour)

    def _stripes(
        self, feet_m: np.ndarray, shares: np.ndarray, edges_m: tuple[float, float], colour: Colour
    ) -> None:
        """Each slants from two places on the first edge, a share of the way to the second."""
        first_m, second_m = edges_m
        along_m = np.c_[feet_m, (feet_m + shares * abs(second_m - first_m))[:, ::-1]]
        inwards_m = first_m + (second_m - first_m) * np.c_[0 * shares, shares[:, ::-1]]
        self._paint.add(self._track.place(along_m, inwards_m), colour)


def paint_ring_line(paint: Paint, place: Place) -> None:
    """Between the two lanes of a roundabout."""
    if place.lane_line_m:
        start = Pose(np.add(place.at, (place.lane_line_m, 0.0)), np.array([0.0, 1.0]))
        track = Track(polyline.arc(start, place.lane_line_m, math.tau), place.z, 1)
        paint.add(track.dashes((0.0, track.length_m), 0.0, RING_DASHES_M))
