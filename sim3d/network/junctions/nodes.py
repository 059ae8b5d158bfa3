"""The open ground where roads meet: its kerbs, and the paths across it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import SIDEWAYS_MPS2
from sim3d.network.vehicle_kinds import HEAVY

KERB_RADIUS_M = 5.5
CAR_KERB_RADIUS_M, SLIP_KERB_RADIUS_M = 4.0, 12.0
INSIDE_RADIUS_M = 1.0  # of a sidewalk's back edge, at the least
MIN_MOUTH_M = 3.0
MIN_LEG_ANGLE = math.radians(20)
MIN_FORK_ANGLE = math.radians(10)  # at a sharp corner with no sidewalk
SHARP_UNDER = math.radians(40)
NOSE_RADIUS_M = 1.0
CONVERGING = math.radians(12)  # the most, for roads that leave side by side
IN_LINE_FROM = math.radians(150)
TAPER = 4.0  # metres along each road for a metre of change in width
LONGEST_TAPER_M = 16.0  # opposite a side road
TAPER_LEAVES_M = 80.0
WIDENING_M = 0.5
U_TURN_DEPTH_M = 3.0


@dataclass(eq=False)
class Node:
    """One junction of the level; or several, so close that no road is left between them."""

    legs: list[Leg]  # counter-clockwise
    original: "Node | None" = field(default=None, init=False)  # whose curves it copies, if any
    shift: Points = field(init=False)  # from there to here
    # The corners whose sidewalk is no plain parallel of the kerb.
    uneven: set[tuple[Leg, Leg]] = field(default_factory=set, init=False)
    _curves: dict[Hashable, Points] = field(default_factory=dict, init=False, repr=False)

    @property
    def corners(self) -> list[tuple[Leg, Leg]]:
        """Each leg with its clockwise neighbour."""
        return [(leg, self.legs[index - 1]) for index, leg in enumerate(self.legs)]

    def fit_kerbs(self, is_cramped: bool) -> None:
        """Move each mouth back until the kerbs have room to curve."""
        for before, after in self.corners:
            angle, least = corner_angle(before, after), MIN_LEG_ANGLE
            corner_m, depth_m = kerb_radius_m(before, after, is_cramped), _depth_m(before, after)
            if (gap_m := gap_between_m(before, after)) is not None:
                self._fit_nose(before, after, gap_m)
                continue
            if before.spec and before.spec.sharp_corners and angle < SHARP_UNDER:
                is_walked = before.sidewalk_on_right or after.sidewalk_on_left
                least = MIN_LEG_ANGLE if is_walked else MIN_FORK_ANGLE
                corner_m = NOSE_RADIUS_M + depth_m * is_walked
            if angle < least and before.place == after.place:
                raise LevelError(
                    f"junctions.{before.place}: {before.road} and {after.road} meet at "
                    f"{math.degrees(angle):.0f} degrees; the least is {math.degrees(least):.0f}"
                )
            kerbs_m, is_corner = (before.kerb_m(-1), after.kerb_m(1)), least <= angle < IN_LINE_FROM
            if is_corner:
                curve_m = corner_m / math.tan(angle / 2)
                mouths = [meet_m + curve_m for meet_m in _lines_meet(before, after, *kerbs_m)]
            else:
                taper_m = abs(sum(kerbs_m) - _stagger_m(before, after)) * TAPER
                mouths = [min(taper_m, LONGEST_TAPER_M) if len(self.legs) > 2 else taper_m] * 2
            is_tight = is_corner and corner_m < depth_m + INSIDE_RADIUS_M - 1e-9
            self._fit_sidewalk(before, after, is_corner, is_tight)
            for leg, mouth_m in zip((before, after), mouths, strict=True):
                widen_m = leg.spec.widen_m if leg.spec else 0.0
                leg.mouth_m = max(leg.mouth_m, max(MIN_MOUTH_M, mouth_m) + widen_m)
        self._square_noses()

    def _square_noses(self) -> None:
        """Roads that leave side by side begin abreast."""
        for before, after in 2 * [corner for corner in self.corners if gap_between_m(*corner)]:
            ahead_m = float((after.centre[0] - before.centre[0]) @ before.direction)
            before.mouth_m = max(before.mouth_m, after.mouth_m + ahead_m)
            after.mouth_m = before.mouth_m - ahead_m

    def _fit_nose(self, before: Leg, after: Leg, gap_m: float) -> None:
        """Between roads that leave side by side, the kerb is a half circle."""
        others = (leg for leg in self.legs if abs(leg.direction @ before.direction) < 0.9)
        across_m = max((leg.half_width_m for leg in others), default=0.0)
        self._fit_sidewalk(before, after, False, False)
        for leg in (before, after):
            leg.mouth_m = max(leg.mouth_m, MIN_MOUTH_M, across_m + gap_m / 2)

    def _fit_sidewalk(self, before: Leg, after: Leg, is_corner: bool, is_tight: bool) -> None:
        """Where it cannot follow the kerb, a sidewalk rounds the corner by a radius of its own."""
        first, second = before.section.right, after.section.left
        is_built_out = before.extensions_m[1] or after.extensions_m[0]
        if not (is_tight or is_built_out or first[1:] != second[1:]):
            return
        if first.is_walked or second.is_walked:
            self.uneven.add((before, after))
        if is_corner and (before, after) in self.uneven:
            radius_m = max(first.sidewalk_m, second.sidewalk_m) / 2 + INSIDE_RADIUS_M
            curve_m = radius_m / math.tan(corner_angle(before, after) / 2)
            lines_m = -before.half_width_m - first.middle_m, after.half_width_m + second.middle_m
            right_m, left_m = (meet_m + curve_m for meet_m in _lines_meet(before, after, *lines_m))
            before.walks_m, after.walks_m = (before.walks_m[0], right_m), (left_m, after.walks_m[1])

    def ease_taper(self) -> None:
        """Where a road only gains or loses lanes, let traffic shift over at its own speed."""
        specs = [leg.spec for leg in self.legs if leg.spec and not leg.is_internal]
        if len(self.legs) != 2 or len(specs) != 2 or specs[0].control != "none":
            return
        first, second = self.legs
        if specs[0].crosswalks or first.direction @ second.direction > math.cos(IN_LINE_FROM):
            return
        # A cubic that shifts by w over a length L has a curvature of up to 6 w / L².
        shift_m = max(abs(first.half_width_m - second.half_width_m), _shift_m(first, second))
        shift_m += abs(_stagger_m(first, second))
        speed_mps = min(leg.speed_limit_mps for leg in self.legs)
        lacking_m = speed_mps * math.sqrt(6 * shift_m / SIDEWAYS_MPS2)
        lacking_m -= first.mouth_m + second.mouth_m
        for leg, share in zip(sorted(self.legs, key=_spare_length_m), (0.5, 1), strict=True):
            more_m = max(min(share * lacking_m, _spare_length_m(leg)), 0.0)
            leg.mouth_m, lacking_m = leg.mouth_m + more_m, lacking_m - more_m

    def widen(self, legs: list[Leg]) -> None:
        for leg in legs:
            leg.mouth_m += WIDENING_M
        self._square_noses()

    def path(self, start: Pose, end: Pose, ring_lane: int = 0) -> Points:
        spec = self.legs[0].spec
        if spec and spec.offsets_m and len(self.legs) > 2 and start.direction @ end.direction > 0.7:
            return _staggered(start, end, np.multiply(spec.at, (1, self.legs[0].hand)))
        if start.direction @ end.direction > -0.99:
            return polyline.connect(start, end)
        # A U-turn is made well inside, so that the body is straight again by the crosswalk.
        inside = start.direction * U_TURN_DEPTH_M
        across = end.at - start.at
        tip = (start.at + end.at) / 2 + inside + start.direction * math.hypot(*across) / 2
        apex = Pose(tip, polyline.unit(across))
        return polyline.join(polyline.connect(start, apex), polyline.connect(apex, end))

    def kerb(self, before: Leg, after: Leg) -> Points:
        """The kerb from a leg's mouth to that of its clockwise neighbour, the road on its right."""
        if self.original:
            return self.original.kerb(*self.original.corners[self.legs.index(before)]) + self.shift
        if (key := (before, after, before.mouth_m, after.mouth_m)) not in self._curves:
            self._curves[key] = self._kerb(before, after)
        return self._curves[key]

    def _kerb(self, before: Leg, after: Leg) -> Points:
        start = before.pose(before.mouth_m).beside(before.kerb_m(-1)).reversed()
        return polyline.connect(start, after.pose(after.mouth_m).beside(after.kerb_m(1)))

    def absorb(self, link: Leg, other: "Node") -> None:
        """Take in the node at the far end of one of this one's legs, and drop the road between."""
        here, there = self.legs.index(link), other.legs.index(link.far)
        if other is not self:
            self.legs[here:here] = other.legs[there + 1 :] + other.legs[:there]
        self.legs = [leg for leg in self.legs if leg not in (link, link.far)]


def _staggered(start: Pose, end: Pose, middle: Points) -> Points:
    """Straight over, moving aside about the junction's middle, where there is room to."""
    before_m, after_m = (middle - start.at) @ start.direction, (end.at - middle) @ end.direction
    spare_m = before_m - after_m if min(before_m, after_m) > 0 else 0.0
    near = Pose(start.at + start.direction * max(spare_m, 0), start.direction)
    far = Pose(end.at + end.direction * min(spare_m, 0), end.direction)
    return polyline.join(start.at[None], polyline.connect(near, far), end.at[None])


def _spare_length_m(leg: Leg) -> float:
    """How much farther a taper may reach: along the straight, and leaving room for both ends."""
    needed_m = TAPER_LEAVES_M + max(lane.pocket_m for lane in (*leg.lanes, *leg.far.lanes))
    straight_m = math.dist(*leg.centre[:2])
    return min((leg.length_m - needed_m) / 2, straight_m) - leg.mouth_m


def corner_angle(before: Leg, after: Leg) -> float:
    angle = polyline.angle_between(after.direction, before.direction) % math.tau
    return math.tau if before is after else angle


def _stagger_m(before: Leg, after: Leg) -> float:
    """How far to the left of one leg's centre line the other's ends, if the level offsets them."""
    is_offset = before.place == after.place and before.spec and before.spec.offsets_m
    return (
        float((after.centre[0] - before.centre[0]) @ polyline.left_of(before.direction))
        if is_offset
        else 0.0
    )


def gap_between_m(before: Leg, after: Leg) -> float | None:
    """From kerb to kerb, if two legs leave side by side with room for a nose between them."""
    gap_m = -_stagger_m(before, after) - before.half_width_m - after.half_width_m
    is_walked = before.sidewalk_on_right or after.sidewalk_on_left
    is_beside = (
        -CONVERGING < polyline.angle_between(after.direction, before.direction) < SHARP_UNDER
    )
    return gap_m if is_beside and gap_m >= nose_m(_depth_m(before, after) * is_walked) else None


def nose_m(depth_m: float) -> float:
    """The width of the narrowest nose between two roads, with sidewalks of some depth."""
    return 2 * (NOSE_RADIUS_M + depth_m)


def _shift_m(first: Leg, second: Leg) -> float:
    """How far a median or a cycle lane that ends here moves the innermost lanes sideways."""
    if all(band.type == "lane" for leg in (first, second) for band in leg.section.bands):
        return 0.0
    ends = [
        (a, b) for a, b in ((first, second), (second, first)) if a.general_lanes and b.exit_lanes
    ]
    shifts = (a.inbound_m(a.general_lanes[-1]) + b.outbound_m(b.exit_lanes[-1]) for a, b in ends)
    return max(map(abs, shifts), default=0.0)


def _depth_m(before: Leg, after: Leg) -> float:
    return max(before.section.right.depth_m, after.section.left.depth_m)


def kerb_radius_m(before: Leg, after: Leg, is_cramped: bool) -> float:
    """Before any widening. Traffic turns round a corner from `after` into `before`."""
    if after.spec and after.road in after.spec.corner_radii_m:
        return after.spec.corner_radii_m[after.road]
    if after.spec and after.road in after.spec.slip_lanes:
        return max(after.spec.corner_radius_m or 0, SLIP_KERB_RADIUS_M)
    if after.spec and after.spec.corner_radius_m:
        return after.spec.corner_radius_m
    if any(leg.design_kinds and not leg.design_kinds & HEAVY for leg in (before, after)):
        return CAR_KERB_RADIUS_M
    tightest_m = _depth_m(before, after) + INSIDE_RADIUS_M
    return tightest_m if is_cramped else max(KERB_RADIUS_M, tightest_m)


def _lines_meet(before: Leg, after: Leg, first_m: float, second_m: float) -> list[float]:
    """How far along each leg two lines would meet, that lie so far to the left of their centres."""
    (x, y), (to_x, to_y) = before.point(0, first_m), after.point(0, second_m)
    directions = np.array([before.direction, -after.direction]).T
    return np.linalg.solve(directions, (to_x - x, to_y - y)).tolist()
