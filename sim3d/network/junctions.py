"""Gives a junction its shape: kerbs and stop lines move back until every vehicle fits."""

import math
from dataclasses import dataclass

import numpy as np

from sim3d.compiling import Table
from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import boxes, last_overlapping
from sim3d.geometry.polyline import Points
from sim3d.level.schema import Junction
from sim3d.network.kinds import LONGEST_M, PERSON_WIDTH_M, VEHICLE_KINDS
from sim3d.network.roads import (
    CROSSWALK_WIDTH_M,
    HALF_ROAD_M,
    LANE_WIDTH_M,
    STOP_LINE_GAP_M,
    VERGE_M,
    Leg,
)
from sim3d.network.turns import Turn, bodies, legal_turns, storage_line

KERB_RADIUS_M = 5.5
MIN_MOUTH_M = 3.0
MIN_LEG_ANGLE = math.radians(20)
MIN_TURN_RADIUS_M = 5.0
MIN_LANE_M = LONGEST_M + 4  # a lane stores any vehicle, with a gap
KERB_MARGIN_M = 0.55  # a person with no leave to cross stays this far behind the kerb
WIDENING_M = 0.5
MAX_WIDENINGS = 30


@dataclass
class BuiltJunction:
    name: str
    spec: Junction
    legs: list[Leg]  # counter-clockwise
    turns: list[Turn]

    def control_of(self, leg: Leg) -> str:
        signs_on = self.spec.signs_on
        return self.spec.control if signs_on is None or leg.road in signs_on else "none"


def build_junction(name: str, spec: Junction, legs: list[Leg], sidewalk_m: float) -> BuiltJunction:
    """Set each leg's mouth, crosswalk and stop line, and lay the turns between them."""
    _choose_crosswalks(name, spec, legs)
    _fit_kerbs(name, legs, max(KERB_RADIUS_M, VERGE_M + sidewalk_m + 1))
    setbacks = dict.fromkeys(legs, STOP_LINE_GAP_M)
    for _ in range(MAX_WIDENINGS):
        for leg in legs:
            leg.line_m = leg.mouth_m + CROSSWALK_WIDTH_M * leg.has_crosswalk + setbacks[leg]
            check_length(leg, leg.line_m)
        turns = legal_turns(name, spec, legs)
        too_tight = _cramped_legs(legs, turns)
        too_near = [leg for leg in legs if _sweeps_a_lane(leg, turns)]
        if not too_tight and not too_near:
            return BuiltJunction(name, spec, legs, turns)
        for leg in too_tight:
            leg.mouth_m += WIDENING_M
        for leg in too_near:
            setbacks[leg] += WIDENING_M
    roads = " and ".join(leg.road for leg in too_tight or too_near)
    raise LevelError(f"junctions.{name}: a bus cannot turn at {roads}; straighten the approach")


def check_length(leg: Leg, taken_m: float) -> None:
    if leg.length_m < taken_m + MIN_LANE_M:
        raise LevelError(
            f"roads.{leg.road}: {leg.length_m:.0f} m is too short; junctions take {taken_m:.0f} m "
            f"of it, and {MIN_LANE_M:g} m must be left to hold a bus"
        )


def corner_kerb(before: Leg, after: Leg) -> Points:
    """The kerb from a leg's mouth to that of its clockwise neighbour, the road on its right."""
    start = before.pose(before.mouth_m).beside(-HALF_ROAD_M).reversed()
    return polyline.connect(start, after.pose(after.mouth_m).beside(HALF_ROAD_M))


def corners(legs: list[Leg]) -> list[tuple[Leg, Leg]]:
    """Each leg with its clockwise neighbour."""
    return [(leg, legs[index - 1]) for index, leg in enumerate(legs)]


def crosswalk_ground(leg: Leg) -> Table:
    """The ground that people on a leg's crosswalk may cover."""
    pose = leg.crosswalk_pose
    return boxes(pose.at[None], pose.direction[None], CROSSWALK_WIDTH_M, 2 * HALF_ROAD_M + 1)


def _choose_crosswalks(name: str, spec: Junction, legs: list[Leg]) -> None:
    possible = [leg.road for leg in legs if leg.sidewalk_on_left and leg.sidewalk_on_right]
    for road in spec.crosswalks or ():
        if road not in possible:
            raise LevelError(f"junctions.{name}.crosswalks: {road} needs a sidewalk on both sides")
    if len(legs) == 2:  # a bend has no crosswalk, and a sign or signal in mid-block has one
        possible = possible[: spec.control != "none"]
    for leg in legs:
        leg.has_crosswalk = leg.road in (possible if spec.crosswalks is None else spec.crosswalks)


def _fit_kerbs(name: str, legs: list[Leg], radius_m: float) -> None:
    for before, after in corners(legs):
        angle = polyline.angle_between(after.direction, before.direction) % math.tau
        if angle < MIN_LEG_ANGLE:
            raise LevelError(
                f"junctions.{name}: {before.road} and {after.road} meet at "
                f"{math.degrees(angle):.0f} degrees; the least is {math.degrees(MIN_LEG_ANGLE):.0f}"
            )
        mouth_m = max(MIN_MOUTH_M, (HALF_ROAD_M + radius_m) / math.tan(angle / 2))
        for leg in (before, after):
            leg.mouth_m = max(leg.mouth_m, mouth_m)


def _cramped_legs(legs: list[Leg], turns: list[Turn]) -> list[Leg]:
    """Legs on which a turn is too sharp, or takes a body over ground where people may stand."""
    cramped = set()
    for turn in turns:
        if polyline.curvature(polyline.resample(turn.path, 1.0)).max() > 1 / MIN_TURN_RADIUS_M:
            cramped |= {turn.entry, turn.exit}
    swept = np.concatenate([turn.swept for turn in turns])
    for before, after in corners(legs):
        has_sidewalk = before.sidewalk_on_right and after.sidewalk_on_left
        if has_sidewalk and last_overlapping(swept, _sidewalk_edge(before, after)) >= 0:
            cramped |= {before, after}
        if before.has_crosswalk and last_overlapping(swept, _waiting_rows(before)) >= 0:
            cramped.add(before)
    return [leg for leg in legs if leg in cramped]


def _sidewalk_edge(before: Leg, after: Leg) -> Table:
    kerb = corner_kerb(before, after)
    kerb = polyline.points_at(kerb, np.arange(0, polyline.length(kerb), 0.5))
    centres = polyline.offset(kerb, VERGE_M + PERSON_WIDTH_M / 2)
    return boxes(centres, polyline.directions(kerb), 0.5, PERSON_WIDTH_M)


def _waiting_rows(leg: Leg) -> Table:
    rows = [leg.crosswalk_pose.beside(side * (HALF_ROAD_M + KERB_MARGIN_M)) for side in (1, -1)]
    centres, directions = (np.array(column) for column in zip(*rows, strict=True))
    return boxes(centres, directions, CROSSWALK_WIDTH_M, PERSON_WIDTH_M)


def _sweeps_a_lane(leg: Leg, turns: list[Turn]) -> bool:
    """Whether a turn would touch a vehicle on one of this leg's lanes that it is not following."""
    longest = max(VEHICLE_KINDS, key=lambda kind: kind.length_m)
    waiting, leaving = (
        bodies(storage_line(leg, side * LANE_WIDTH_M / 2), np.array([LONGEST_M]), longest, 0.0)
        for side in (1, -1)
    )
    return any(
        (turn.entry is not leg and last_overlapping(turn.swept, waiting) >= 0)
        or (turn.exit is not leg and last_overlapping(turn.swept, leaving) >= 0)
        for turn in turns
    )
