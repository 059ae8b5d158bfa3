"""Nodes that traffic goes round: roundabouts, and the turning circles of dead ends."""

import math
from dataclasses import dataclass

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.junctions.nodes import WIDENING_M, Node, corner_angle, kerb_radius_m
from sim3d.network.roads.legs import Leg

ROUNDABOUT_M = 14.0  # the radius of the line that vehicles follow
TWO_LANE_ROUNDABOUT_M = 20.0  # in the outer lane
RING_LANE_M = 4.6  # wide enough for two buses side by side
LEAST_INNER_M = 10.0
TURNING_CIRCLE_M = 8.0
LARGEST_M = 100.0
ENTRY_RADIUS_M = 10.0
TO_KERB_M = 2.6
TO_ISLAND_M = 3.0


@dataclass(eq=False)
class Ring(Node):
    radius_m: float
    kerb_radius_m: float = ENTRY_RADIUS_M - TO_KERB_M
    lanes: int = 1

    @property
    def island_m(self) -> float:
        return self._inner_m - TO_ISLAND_M if len(self.legs) > 1 else 0.0

    @property
    def lane_line_m(self) -> float:
        return self.radius_m - RING_LANE_M / 2 if self.lanes > 1 else 0.0

    @property
    def _inner_m(self) -> float:
        return self.radius_m - RING_LANE_M * (self.lanes - 1)

    def fit_kerbs(self, is_cramped: bool) -> None:
        """Grow the ring until each leg's entry is clear of the next one's exit."""
        for before, after in self.corners:
            self.kerb_radius_m = max(self.kerb_radius_m, kerb_radius_m(before, after, is_cramped))
            self._fit_sidewalk(before, after, False, False)
        first, asked_m = self.legs[0], self.radius_m
        if self.lanes > 1:
            self.radius_m += math.ceil(max(LEAST_INNER_M - self._inner_m, 0))
        while not all(self._has_room(*corner) for corner in self.corners):
            self.radius_m += 1
            if self.radius_m > LARGEST_M:
                raise LevelError(
                    f"junctions.{first.place}: the roads are too close for a roundabout"
                )
        if first.spec and first.spec.radius_m and self.radius_m > asked_m:
            cause = f"these roads need at least {self.radius_m:g} m, not {asked_m:g}"
            raise LevelError(f"junctions.{first.place}.radius_m: {cause}")
        self._set_mouths()

    def widen(self, legs: list[Leg]) -> None:
        self.radius_m += WIDENING_M
        super().widen(legs)
        self._set_mouths()

    def _set_mouths(self) -> None:
        """Where the innermost lane begins to bend."""
        self._curves.clear()  # they follow the radius too
        reach_m = self.radius_m + self._entry_radius_m
        for leg in self.legs:
            aside_m = min(lane.left_m for lane in (*leg.lanes, *leg.far.lanes))
            aside_m += self._entry_radius_m
            leg.mouth_m = max(leg.mouth_m, math.sqrt(reach_m**2 - aside_m**2) + WIDENING_M)

    def path(self, start: Pose, end: Pose, ring_lane: int = 0) -> Points:
        inward_m = ring_lane * RING_LANE_M
        return self._round(start, end, self.radius_m - inward_m, self._entry_radius_m + inward_m)

    def _kerb(self, before: Leg, after: Leg) -> Points:
        start = after.pose(after.mouth_m).beside(after.half_width_m).reversed()
        end = before.pose(before.mouth_m).beside(-before.half_width_m)
        return self._round(start, end, self.radius_m + TO_KERB_M, self.kerb_radius_m)[::-1]

    @property
    def _entry_radius_m(self) -> float:
        return self.kerb_radius_m + TO_KERB_M

    def _has_room(self, before: Leg, after: Leg) -> bool:
        reach_m = self.radius_m + self._entry_radius_m
        sines = [(leg.half_width_m + self._entry_radius_m) / reach_m for leg in (before, after)]
        return max(sines) < 0.9 and sum(map(math.asin, sines)) < corner_angle(before, after)

    def _round(self, start: Pose, end: Pose, radius_m: float, bend_m: float) -> Points:
        """Bend right onto a circle, follow it counter-clockwise, and bend right off it."""
        centre = self.legs[0].centre[0]

        def on_circle(pose: Pose, side: int) -> Pose:
            left = polyline.left_of(pose.direction)
            aside = min(max(((pose.at - centre) @ left - bend_m) / (radius_m + bend_m), -1), 1)
            outward = side * pose.direction * math.sqrt(1 - aside**2) + left * aside
            return Pose(centre + outward * radius_m, polyline.left_of(outward))

        joins, leaves = on_circle(start, -1), on_circle(end, 1)
        turn = polyline.angle_between(joins.direction, leaves.direction) % math.tau
        circle = polyline.arc(joins, radius_m, turn)
        return polyline.join(polyline.connect(start, joins), circle, polyline.connect(leaves, end))
