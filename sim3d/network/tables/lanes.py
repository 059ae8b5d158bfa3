"""What a lane's place in its cross-section means for those who drive on it."""

from functools import cache
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.network.roads.cross_section import GUTTER_M, LANE_WIDTH_M, OUT, Band, CrossSection
from sim3d.network.roads.legs import Leg
from sim3d.network.vehicle_kinds import BICYCLES

POCKET_TAPER_M = 20.0
POCKET_APPROACH_M = 12.0  # a vehicle must be out of the last junction before it moves over
SHARED_TURN_LANE_M = 80.0  # the least, for a bus to get into it from each end
SLIP_ISLAND_LENGTH_M = 8.0  # before the line
LEAST_BEFORE_BOX_M = 20.0
SLOWER_PER_M = 0.15  # the share of their speed that drivers drop, for each metre less of lane
BY_PARKING_SPEED, BY_PARKING_HEADWAY = 0.95, 1.17
FILTERING_TAKES_M = 0.6  # of half a lane, for a cyclist and the gaps beside them
# How much longer a minute feels to a cyclist: on a track, in a painted lane, and among traffic.
TRACK_STRESS, PAINTED_STRESS = 0.9, 1.0
STRESS_PER_MPS, CALM_MPS, STRESS_PER_LANE = 0.11, 7.0, 0.3


class LaneFit(NamedTuple):
    """All but `speed_share`, `headway_share` and `opens_inward` are columns of `LANE`."""

    width: float
    left: float
    kinds: int
    is_reserved: bool
    is_track: bool
    riding_line: float
    to_kerb: float
    kerb_room: float
    filter_room: float
    oncoming_left: float
    speed_share: float
    headway_share: float
    opens_inward: bool


@cache
def fit_of(section: CrossSection, index: int) -> LaneFit:
    lane, is_by_parking = section.lanes[index], section.is_by_parking(section.lanes[index])
    inner, is_motor = section.lanes[index + 1 : index + 2], lane.kinds != BICYCLES
    narrower_m = max(LANE_WIDTH_M - lane.width_m, 0.0) * is_motor
    return LaneFit(
        width=lane.width_m,
        left=-lane.left_m,
        kinds=lane.kinds,
        is_reserved=not lane.is_general,
        is_track=_is_track(section, lane),
        riding_line=lane.riding_m,
        to_kerb=section.half_width_m - lane.left_m,
        kerb_room=lane.width_m / 2 + GUTTER_M * (lane is section.bands[0]),
        filter_room=(lane.width_m / 2 - FILTERING_TAKES_M) * section.lets_cyclists_filter(lane),
        oncoming_left=_to_oncoming_m(section, lane),
        speed_share=(1 - SLOWER_PER_M * narrower_m)
        * BY_PARKING_SPEED ** (is_by_parking and is_motor),
        headway_share=BY_PARKING_HEADWAY ** (is_by_parking and is_motor),
        opens_inward=any(section.are_neighbours(lane, other) for other in inner),
    )


def _is_track(section: CrossSection, lane: Band) -> bool:
    """Whether it is for cyclists, with no motor traffic right beside it."""
    motor = (band for band in section.bands if band.kinds & ~BICYCLES)
    return lane.kinds == BICYCLES and not any(section.are_neighbours(lane, each) for each in motor)


def _to_oncoming_m(section: CrossSection, lane: Band) -> float:
    """To the middle of an oncoming lane right beside it; or 0."""
    beside = section.bands[section.bands.index(lane) + 1 :][:1]
    is_oncoming = beside and beside[0].direction == OUT and beside[0].kinds and lane.direction
    return lane.left_m - beside[0].left_m if is_oncoming else 0.0


@cache
def cycling_stress(section: CrossSection) -> float:
    """Of the calmest lane that comes in."""

    def stress(lane: Band) -> float:
        if _is_track(section, lane):
            return TRACK_STRESS
        traffic = STRESS_PER_MPS * max(lane.speed_limit_mps - CALM_MPS, 0.0)
        if not lane.is_general:
            return PAINTED_STRESS + traffic / 4
        others = sum(band.is_general and not band.pocket_m for band in section.lanes) - 1
        return PAINTED_STRESS + traffic + STRESS_PER_LANE * others

    return min((stress(lane) for lane in section.lanes if lane.kinds & BICYCLES), default=1.0)


def lane_length_m(leg: Leg) -> float:
    return leg.length_m - leg.line_m - leg.far.line_m


def solid_m(leg: Leg) -> float:
    """How far before their line those who come in must be in their lane."""
    return max(SLIP_ISLAND_LENGTH_M * (leg.section.slip_island is not None), leg.cycle_box_m)


def box_m(leg: Leg, lane: int) -> float:
    if not leg.cycle_box_m:
        return 0.0
    if lane_length_m(leg) < leg.cycle_box_m + LEAST_BEFORE_BOX_M or not leg.lanes_in:
        raise LevelError(f"junctions.{leg.place}.cycle_boxes: {leg.road} has no room for one")
    return leg.cycle_box_m * (leg.lanes[lane].kinds != BICYCLES and not leg.lanes[lane].is_slip)


def check_pockets(leg: Leg) -> None:
    for lane in range(leg.far.lanes_in):
        opens_at_m(leg, lane)


def opens_at_m(leg: Leg, lane: int) -> float:
    """Where a lane that leaves a leg begins: 0, unless it is a pocket at the far end."""
    band, lane_m = leg.far.lanes[lane], lane_length_m(leg)
    if not band.pocket_m:
        return 0.0
    if band.type == "turn_lane":
        return _turn_lane_opens_m(leg)
    longest_m = lane_m - POCKET_TAPER_M - POCKET_APPROACH_M
    if band.pocket_m > longest_m:
        cause = f"{band.pocket_m:g} m does not fit; the road has room for {max(longest_m, 0):.0f} m"
        key = "slip_lanes" if band.is_slip else "pockets"
        raise LevelError(f"junctions.{leg.far.place}.{key}.{leg.road}: {cause}")
    return lane_m - band.pocket_m - POCKET_TAPER_M


def _turn_lane_opens_m(leg: Leg) -> float:
    """Where both ends turn from it, each has half."""
    is_shared, lane_m = leg.section.uses_turn_lane, lane_length_m(leg)
    least_m = SHARED_TURN_LANE_M / (1 if is_shared else 2) + POCKET_APPROACH_M * (not is_shared)
    if lane_m < least_m:
        cause = f"needs {least_m:g} m between the stop lines, and has {max(lane_m, 0):.0f}"
        raise LevelError(f"roads.{leg.road}: the turn_lane {cause}")
    return lane_m / 2 if is_shared else max(POCKET_APPROACH_M, lane_m - 2 * SHARED_TURN_LANE_M)
