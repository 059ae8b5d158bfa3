"""The room that an approach takes, and its bays as they fit into the room that there is."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Movement
from sim3d.importers.utdf.streets.lanes import Lane, turning_lanes
from sim3d.importers.utdf.streets.parts import Arm
from sim3d.level.junction import MAX_POCKET_LANES
from sim3d.network.junctions.nodes import IN_LINE_FROM, KERB_RADIUS_M, MIN_LEG_ANGLE
from sim3d.network.junctions.roundabouts import ENTRY_RADIUS_M, TWO_LANE_ROUNDABOUT_M
from sim3d.network.junctions.shaping import STOP_LINE_GAP_M
from sim3d.network.roads.cross_section import LANE_WIDTH_M
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M
from sim3d.network.tables.lanes import POCKET_APPROACH_M, POCKET_TAPER_M

BEFORE_BAY_M = POCKET_TAPER_M + POCKET_APPROACH_M
SHORTEST_BAY_M, LONGEST_BAY_M = 10.0, 500.0
LEAST_SHARE = 0.7  # of its length, below which a bay is better as a whole lane
LONG_LINK_M, LONG_BAY_M = 400.0, 250.0
SLIP_BAY_M = 25.0  # for a channelised turn that has no lane of its own
WIDENING_M = 2.0  # for a bus to get round a corner


@dataclass(frozen=True)
class Bay:
    lanes: int = 0
    length_m: float = 0.0


@dataclass(frozen=True)
class Approach:
    lanes: list[Lane]  # from left to right, bays included
    left: Bay = Bay()
    right: Bay = Bay()
    slip: Movement | None = None  # that takes the last lane, past an island

    @property
    def whole_lanes(self) -> int:
        return len(self.lanes) - self.left.lanes - self.right.lanes

    @property
    def left_lanes(self) -> int:
        """Those that only turn left, beside others. Synchro counts them as part of the median."""
        return len(turning_lanes(self.lanes)[0]) % len(self.lanes) if self.lanes else 0

    @property
    def needs_m(self) -> float:
        """Between its stop line and the junction before."""
        longest_m = max(self.left.length_m, self.right.length_m)
        return longest_m + BEFORE_BAY_M * bool(longest_m)


def plain_approach(lanes: int, right: Bay | None = None) -> Approach:
    right = right or Bay()
    return Approach([Lane() for _ in range(lanes + right.lanes)], right=right)


def wished_approach(arm: Arm) -> Approach:
    """As the file has it."""
    lanes, slip = arm.lanes, None
    if not arm.place.has_own_lanes or arm.place.is_ring:
        whole = sum(not lane.bay_m for lane in lanes) or bool(lanes)
        return plain_approach(min(len(lanes), 2) if arm.place.is_ring else whole)
    if slip := _slip(arm, lanes):
        own = [lane for lane in lanes if lane.movements == [slip]]
        bay_m = (own[0].bay_m or LONG_BAY_M / 2) if own else SLIP_BAY_M
        kept = [lane for lane in lanes if lane not in own]
        lanes = [Lane([m for m in lane.movements if m is not slip], lane.bay_m) for lane in kept]
        lanes.append(Lane([slip], bay_m))
    left, right = turning_lanes(lanes)
    is_through = len(left) + len(right) < len(lanes)
    spare = _unfed_lanes(arm, lanes) * is_through
    bays = [_bay(left, arm, spare), _bay(lanes[-1:], arm, 0) if slip else Bay()]
    if not slip:
        bays[1] = _bay(right, arm, spare - bays[0].lanes * (not any(k.bay_m for k in left)))
    if lanes and sum(bay.lanes for bay in bays) == len(lanes):  # one lane must lead to them
        side = int(bays[1].lanes > bays[0].lanes and not slip)
        bays[side] = replace(bays[side], lanes=bays[side].lanes - 1)
    left_bay, right_bay = (bay if bay.lanes else Bay() for bay in bays)
    return Approach(lanes, left_bay, right_bay, slip)


def _slip(arm: Arm, lanes: list[Lane]) -> Movement | None:
    """The last turn to the right, if it is channelised and takes one lane at most."""
    if len(arm.place.arms) < 3 or not (lanes and lanes[-1].movements):
        return None
    last = max(lanes[-1].movements, key=arm.movements.index)
    has_others = any(lane.movements != [last] for lane in lanes)
    is_wanted = last.is_channelised and last.turn.startswith("R") and last.lanes <= 1
    return last if is_wanted and has_others else None


def _bay(lanes: list[Lane], arm: Arm, spare: int) -> Bay:
    """On a long link, turning lanes that no lane leads into are bays too, though long ones.

    As whole lanes, they would draw the through traffic aside at the junction before.
    """
    if bays := list(takewhile(lambda lane: lane.bay_m, lanes))[:MAX_POCKET_LANES]:
        length_m = max(lane.bay_m for lane in bays)
        return Bay(len(bays), min(max(length_m, SHORTEST_BAY_M), LONGEST_BAY_M))
    street = arm.street
    if len(street.spans) == 1 and street.length_m > LONG_LINK_M and lanes and spare > 0:
        return Bay(min(len(lanes), spare, MAX_POCKET_LANES), min(street.length_m / 5, LONG_BAY_M))
    return Bay()


def _unfed_lanes(arm: Arm, lanes: list[Lane]) -> int:
    """How many more whole lanes it has than any movement brings into its street."""
    feeding = [
        sum(any(each.end == arm.far.neighbour for each in lane.movements) for lane in other.lanes)
        for other in arm.far.place.arms
    ]
    return sum(not lane.bay_m for lane in lanes) - max(feeding) if any(feeding) else 0


def fitted_approach(arm: Arm, wished: Approach, lane_m: float, notes: Notes) -> Approach:
    """`lane_m` is the length of road between the stop lines."""
    room_m = math.floor(lane_m - BEFORE_BAY_M - arm.less_bay_m)
    where = f"{arm.place.name} {arm.link.bound}"

    def fitted(bay: Bay, least_share: float) -> Bay:
        if bay.length_m <= room_m or not bay.lanes:
            return bay
        if room_m >= max(least_share * bay.length_m, SHORTEST_BAY_M):
            notes.changed.add("bays shortened to fit their road", where)
            return Bay(bay.lanes, room_m)
        notes.changed.add("bays that take up their whole road, made whole lanes", where)
        return Bay()

    left = fitted(wished.left, LEAST_SHARE)
    right = fitted(wished.right, 0 if wished.slip else LEAST_SHARE)
    return Approach(wished.lanes, left, right, wished.slip if right.lanes else None)


def half_width_m(arm: Arm) -> float:
    """A generous estimate of its width."""
    lanes = max(len(arm.lanes), arm.far.link.lanes * arm.far.has_traffic_in)
    is_two_way = arm.has_traffic_in and arm.far.has_traffic_in
    return (lanes if is_two_way else (lanes + 1) / 2) * LANE_WIDTH_M


def reach_m(arm: Arm) -> float:
    """About how far from a junction's middle the stop line will be."""
    place = arm.place
    if place.node is None:
        return 0.0
    mouths_m = [KERB_RADIUS_M]
    if place.is_ring:
        mouths_m.append(max(place.node.ring_m, TWO_LANE_ROUNDABOUT_M) + ENTRY_RADIUS_M)
    for other in (other for other in place.arms if other is not arm):
        angle = max(math.radians(180 - abs(arm.angle_to(other))), MIN_LEG_ANGLE)
        if angle < IN_LINE_FROM:
            meet_m = (half_width_m(other) + half_width_m(arm) * math.cos(angle)) / math.sin(angle)
            mouths_m.append(meet_m + KERB_RADIUS_M / math.tan(angle / 2))
    return max(mouths_m) + WIDENING_M + CROSSWALK_WIDTH_M + STOP_LINE_GAP_M + arm.more_m
