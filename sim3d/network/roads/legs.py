"""Each road as seen from its two ends.

A level that drives on the left is built as its mirror image, with y negated. So from here to the
engine, traffic always keeps right; `hand` is -1 where words and results must be turned back.
"""

import hashlib
import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.level import Level
from sim3d.level.junction import Junction
from sim3d.network.roads.centre_lines import rounded
from sim3d.network.roads.cross_section import LANE_WIDTH_M, Band, CrossSection
from sim3d.network.vehicle_kinds import BICYCLES, LONGEST_M, VEHICLE_KINDS, WIDEST_M, longest_of

CROSSWALK_WIDTH_M = 3.6
MIN_BEND_RADIUS_M = 21.0  # at the inner kerb; on anything tighter, two buses could touch
SINGLE_LANE_RADIUS_M = 10.0  # with no neighbour, a bus need only keep off the sidewalks
EXTENSION_M, EXTENSION_TAPER_M = 1.0, 2.5  # of a kerb extension, beyond the stop line
RAMP_STEP_M = 2.0
LONG_LINE = 600  # points
KNOT_M = 3.0
KINK = 0.99  # the cosine of the angle from which a step is one
MAX_GRADE = 0.15
JUNCTIONS_TAKE_M, WEAVING_M = 55.0, 40.0  # of a road's length; and for each change of lane
TO_PULL_IN_M = 45.0  # from the middle of a junction to the nearest stop that a bus can swerve into

ShapeCache = dict[Hashable, Any]  # slow geometry, keyed by all that it depends on
Lanes = list[tuple[int, float]]  # the kinds and the width of each
Crests = list[tuple[float, float]]  # the distance and height of each waypoint that has a height


class Recess(NamedTuple):
    """A stretch of kerb that is set back from the road, or with a negative depth built out."""

    knots_m: tuple[float, float, float, float]  # where it begins, is full, and the same at its end
    depth_m: float


CYCLE_BOX_M = 5.0


@dataclass(eq=False)
class Leg:
    """A road looking outward from one of its ends. Distances run from that end.

    Lanes are numbered from the kerb, in each direction.
    """

    road: str
    place: str
    spec: Junction | None  # None at a gate
    hand: int
    centre: Points
    height_m: float
    crests: Crests
    section: CrossSection
    design_kinds: int  # that its corners must fit; 0 if the level does not say
    far: "Leg" = field(init=False, repr=False)
    extensions_m: tuple[float, float] = (0.0, 0.0)  # of the left and the right kerb, at this end
    recesses: tuple[Recess, ...] = ()  # of the left kerb
    first_stop_m: float = math.inf  # as the crow flies, to a stop of the buses that go out
    # The rest is set by the junction, and stays as it is at a gate.
    is_internal: bool = False  # the junctions at its ends act as one
    has_crosswalk: bool = False
    mouth_m: float = 0.0  # where the kerbs begin to curve
    crosswalk_m: float = 0.0  # the near edge of its crosswalk
    line_m: float = 0.0  # the stop line
    walks_m: tuple[float, float] = (0.0, 0.0)  # how far out each sidewalk still rounds its corner
    _parallels: dict[tuple[float, ...], Points] = field(default_factory=dict, repr=False)
    _poses: dict[float, Pose] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._stations = polyline.stations(self.centre)
        self.length_m = float(self._stations[-1])
        self.direction = polyline.unit(self.centre[1] - self.centre[0])
        self.is_straight, self.half_width_m = len(self.centre) == 2, self.section.half_width_m
        self.sidewalk_on_left = self.section.left.is_walked
        self.sidewalk_on_right = self.section.right.is_walked

    @property
    def lanes(self) -> tuple[Band, ...]:
        """Those that come in."""
        return self.section.lanes

    @property
    def lanes_in(self) -> int:
        return len(self.section.lanes)

    @property
    def cycle_box_m(self) -> float:
        """How far before their line the drivers who come in stop, to leave it to cyclists."""
        return CYCLE_BOX_M * (self.spec is not None and self.road in self.spec.cycle_boxes)

    @property
    def general_lanes(self) -> list[int]:
        return [index for index, lane in enumerate(self.lanes) if lane.is_general]

    @property
    def speed_limit_mps(self) -> float:
        """Of the traffic that comes in, or else of that which goes out."""
        return max(lane.speed_limit_mps for lane in self.lanes or self.far.lanes)

    @property
    def shape_key(self) -> Hashable:
        """Equal for two legs that a junction treats alike. A straight one's length is left out."""
        course = self._fingerprint
        if self.is_straight and not self.is_internal:
            course = np.concatenate([self.centre[0], self.direction]).round(9).tobytes()
        sections = self.section.shape_key, self.far.section.shape_key, self.extensions_m
        return course, *sections, self.design_kinds, self.is_internal, self.has_crosswalk

    @property
    def ground_key(self) -> Hashable:
        """Equal for two shaped legs that cover the same ground."""
        kerbs = self.section, self.extensions_m, self.recesses, self.walks_m
        ends_m = self.length_m, self.mouth_m, self.line_m
        return self._fingerprint, *kerbs, *ends_m, self.height_m, *self.crests

    @cached_property
    def _fingerprint(self) -> bytes:
        return hashlib.blake2b(self.centre.tobytes(), digest_size=16).digest()

    @property
    def has_near_stop(self) -> bool:
        """Too near for a bus that came out in the innermost lane to change to the kerb."""
        return self.first_stop_m < TO_PULL_IN_M + WEAVING_M * (len(self.exit_lanes) - 1)

    @property
    def exit_lanes(self) -> list[int]:
        """The lanes going out that are for all traffic, and open from the start."""
        lanes = enumerate(self.far.lanes)
        return [index for index, lane in lanes if lane.is_general and not lane.pocket_m]

    @property
    def is_too_short_to_weave(self) -> bool:
        """Whether a driver who leaves by it may have no room to cross all of its lanes."""
        room_m = JUNCTIONS_TAKE_M + WEAVING_M * (len(self.far.general_lanes) - 1)
        return self.far.spec is not None and self.length_m < room_m

    def kerb_m(self, side: int) -> float:
        """How far to the left of the centre the left (1) or right (-1) kerb is, at this end."""
        return side * (self.half_width_m - self.extensions_m[side < 0])

    def walk_starts_m(self, side: int) -> float:
        return max(self.mouth_m, self.walks_m[side < 0])

    @property
    def junction_ends_m(self) -> float:
        """At the stop line; or, on a road within the junction, at the next node's mouth."""
        return self.length_m - self.far.mouth_m if self.is_internal else self.line_m

    def inbound_m(self, lane: int) -> float:
        """How far to the left of the centre a lane coming in lies."""
        return self.lanes[lane].left_m

    def outbound_m(self, lane: int) -> float:
        return -self.far.lanes[lane].left_m

    def pose(self, distance_m: float) -> Pose:
        if self.is_straight:
            return Pose(self.centre[0] + self.direction * distance_m, self.direction)
        if distance_m not in self._poses:
            self._poses[distance_m] = polyline.pose_at(self.centre, distance_m, self._stations)
        return self._poses[distance_m]

    def point(self, distance_m: float, left_m: float) -> tuple[float, float]:
        """Where `pose(distance_m).beside(left_m)` is. Plain numbers are far quicker than arrays."""
        if self.is_straight:
            (x, y), (dx, dy) = self.centre[0].tolist(), self.direction.tolist()
            x, y = x + dx * distance_m, y + dy * distance_m
        else:
            (x, y), (dx, dy) = (each.tolist() for each in self.pose(distance_m))
        return x - dy * left_m, y + dx * left_m

    def parallel(self, left_m: float, start_m: float, end_m: float) -> Points:
        """A line beside the centre, between two distances along it."""
        if self.is_straight or end_m - start_m < 0.1:
            return np.array([self.point(start_m, left_m), self.point(end_m, left_m)])
        key = left_m, start_m, end_m
        if key not in self._parallels:  # every turn of a junction asks for the same few
            self._parallels[key] = self._curved_parallel(*key)
        return self._parallels[key]

    def _curved_parallel(self, left_m: float, start_m: float, end_m: float) -> Points:
        centre = polyline.cut(self.centre, start_m, end_m, self._stations)
        line = polyline.offset(centre, left_m)
        line[0], line[-1] = self.point(start_m, left_m), self.point(end_m, left_m)
        return _without_kinks(line, centre)

    def between_lines(self, left_m: float) -> Points:
        """A line beside the centre, from this end's stop line to the far one."""
        return self.parallel(left_m, self.line_m, self.length_m - self.far.line_m)

    def left_kerb(self) -> Points:
        """From this end's mouth to the far one, with heights."""
        return self.with_heights(self.left_edge(self.mouth_m, self.length_m - self.far.mouth_m))

    @property
    def has_straight_kerb(self) -> bool:
        """Whether its left kerb keeps one distance from the centre line."""
        return not (self.recesses or self.extensions_m[0] or self.far.extensions_m[1])

    def left_edge(self, start_m: float, end_m: float, behind_m: float = 0.0) -> Points:
        """The left kerb; or a line behind it, which is set back with it but never built out."""
        if self.has_straight_kerb:
            return self.parallel(self.half_width_m + behind_m, start_m, end_m)
        recesses = [each for each in self._all_recesses() if each.depth_m > 0 or not behind_m]
        knots_m = [at for each in recesses for at in each.knots_m if start_m < at < end_m]
        along_m = np.unique(np.r_[start_m, knots_m, end_m])
        if not self.is_straight:
            steps_m = np.arange(start_m, end_m, 1.0)
            along_m = np.union1d(
                along_m, steps_m[abs(steps_m[:, None] - along_m).min(axis=1) > 0.3]
            )
        left_m = np.full(len(along_m), self.half_width_m + behind_m)
        for knots, depth_m in recesses:
            left_m += np.interp(along_m, knots, (0, depth_m, depth_m, 0))
        return np.array([self.point(*each) for each in zip(along_m, left_m, strict=True)])

    def _all_recesses(self) -> list[Recess]:
        near_m = self.line_m + EXTENSION_M
        far_m, end_m = self.length_m - self.far.line_m - EXTENSION_M, self.length_m
        extensions = (
            Recess((-2.0, -1.0, near_m, near_m + EXTENSION_TAPER_M), -self.extensions_m[0]),
            Recess(
                (far_m - EXTENSION_TAPER_M, far_m, end_m + 1, end_m + 2), -self.far.extensions_m[1]
            ),
        )
        return [*self.recesses, *(each for each in extensions if each.depth_m)]

    @property
    def is_level(self) -> bool:
        return self.height_m == self.far.height_m and all(
            z == self.height_m for _, z in self.crests
        )

    @property
    def profile(self) -> Points:
        """Rows of distance and height. A road is level until it has left the junction."""
        first, last = self.line_m, self.length_m - self.far.line_m
        crests = [(min(max(at, first), last), height) for at, height in self.crests]
        return np.array([(first, self.height_m), *crests, (last, self.far.height_m)])

    def with_heights(self, line: Points) -> Points:
        """A line on or beside the road, with the road's height as a third column."""
        if self.is_level:
            return polyline.at_height(line, self.height_m)
        distances, heights = self.profile.T
        along = self._located(line)
        place = np.interp(along, distances, np.arange(len(heights)))
        eased = place - np.sin(2 * np.pi * place) / (4 * np.pi)  # gentler at each end of a ramp
        return np.c_[line, np.interp(eased, np.arange(len(heights)), heights)]

    def _located(self, line: Points) -> Points:
        """How far along the centre line each point is. On a long road, only some are searched."""
        centre = shapely.LineString(self.centre)
        if len(self.centre) <= LONG_LINE:
            return np.asarray(shapely.line_locate_point(centre, shapely.points(line)))
        along = polyline.stations(line)
        is_knot = np.diff(along // KNOT_M, append=-1) != 0
        knots = np.flatnonzero(is_knot | (np.diff(along, prepend=-KNOT_M) > RAMP_STEP_M))
        centre = shapely.LineString(centre.simplify(0.02, preserve_topology=False).coords)
        shares = shapely.line_locate_point(centre, shapely.points(line[knots]), normalized=True)
        return np.interp(along, along[knots], shares * self.length_m)

    def check_grades(self) -> None:
        for run_m, rise_m in () if self.is_level else np.abs(np.diff(self.profile, axis=0)):
            if rise_m > MAX_GRADE * run_m:
                raise LevelError(
                    f"roads.{self.road}: climbs {rise_m:g} m in the {run_m:.0f} m that junctions "
                    f"leave it; the steepest allowed is {MAX_GRADE:.0%}"
                )


def _without_kinks(line: Points, centre: Points) -> Points:
    """Beside a very short piece of the centre, a parallel can step sideways or back."""
    while len(line) > 2:
        steps, along = line[1:] - line[:-1], centre[1:] - centre[:-1]
        is_kink = (steps * along).sum(axis=1) < KINK * np.hypot(*steps.T) * np.hypot(*along.T)
        if not is_kink.any():
            break
        spare = np.minimum(np.flatnonzero(is_kink) + 1, len(line) - 2)
        line, centre = np.delete(line, spare, axis=0), np.delete(centre, spare, axis=0)
    return line


def hand_of(level: Level) -> int:
    return 1 if level.settings.drive == "right" else -1


@cache
def bend_radii_m(section: CrossSection) -> tuple[float, float]:
    """The radius that a centre line is given where it has room, and the least that will do."""
    lanes = [(band.kinds, band.width_m) for band in section.bands if band.kinds]
    return centre_radii_m(lanes, len(section.bands) == 1, section.half_width_m)


def centre_radii_m(lanes: Lanes, is_alone: bool, half_width_m: float) -> tuple[float, float]:
    usual_m = max(MIN_BEND_RADIUS_M, least_bend_m(lanes, is_alone=False))
    return round(usual_m + half_width_m, 9), round(least_bend_m(lanes, is_alone) + half_width_m, 9)


def least_bend_m(lanes: Lanes, is_alone: bool) -> float:
    """At the inner kerb. `is_alone` for a roadway that has one lane and nothing else."""
    needed_m = MIN_BEND_RADIUS_M * max(_tightness(*lane) for lane in lanes)
    return max(SINGLE_LANE_RADIUS_M, needed_m * (not is_alone))


def _tightness(kinds: int, width_m: float) -> float:
    """How much of a lane's slack its longest kind takes on a bend, against a bus in a usual one."""
    if kinds == BICYCLES:
        return 0.0
    longest = VEHICLE_KINDS[longest_of(kinds)]
    swing = (longest.length_m / LONGEST_M) ** 2
    return round(swing * (LANE_WIDTH_M - WIDEST_M) / (width_m - longest.width_m), 9)


def centre_line(name: str, corners: Points, radii_m: tuple[float, float]) -> Points:
    with suppress(LevelError):
        return rounded(f"roads.{name}", corners, radii_m[0])
    return rounded(f"roads.{name}", corners, radii_m[1])
