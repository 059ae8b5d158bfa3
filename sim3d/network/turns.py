"""The ways through a junction, and the ground that each kind of vehicle sweeps on them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim3d.compiling import Table
from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import boxes, last_overlapping
from sim3d.geometry.polyline import Points
from sim3d.level.schema import Junction
from sim3d.network.kinds import LONGEST_M, OVERHANG, VEHICLE_KINDS, VehicleKind
from sim3d.network.roads import LANE_WIDTH_M, Leg

STRAIGHT_WITHIN = math.radians(35)
SWEEP_STEP_M = 0.5
SWEEP_MARGIN_M = 0.2  # all round a body; it also covers the ground between two steps
NO_CONFLICT = -1e9


@dataclass(eq=False)
class Turn:
    """A path from one leg's stop line to the start of another leg's outbound lane."""

    entry: Leg
    exit: Leg
    angle: float  # positive to the left
    direction: str

    @cached_property
    def path(self) -> Points:
        inbound = self.entry.parallel(LANE_WIDTH_M / 2, self.entry.mouth_m, self.entry.line_m)
        outbound = self.exit.parallel(-LANE_WIDTH_M / 2, self.exit.mouth_m, self.exit.line_m)
        start = self.entry.pose(self.entry.mouth_m).beside(LANE_WIDTH_M / 2).reversed()
        end = self.exit.pose(self.exit.mouth_m).beside(-LANE_WIDTH_M / 2)
        return polyline.join(inbound[::-1], polyline.connect(start, end), outbound)

    @cached_property
    def length_m(self) -> float:
        return polyline.length(self.path)

    @cached_property
    def sweeps(self) -> list[Table]:
        """For each kind, its body at every step from nose at the line to tail at the end."""
        before = storage_line(self.entry, LANE_WIDTH_M / 2)[::-1]
        route = polyline.join(before, self.path, storage_line(self.exit, -LANE_WIDTH_M / 2))
        line_m = polyline.length(before)
        return [
            bodies(route, line_m + steps(self.length_m + kind.length_m), kind, SWEEP_MARGIN_M)
            for kind in VEHICLE_KINDS
        ]

    @cached_property
    def swept(self) -> Table:
        """The bodies of all kinds together."""
        return np.concatenate(self.sweeps)

    def clear_of(self, ground: Table) -> list[float]:
        """For each kind, how far past the line its nose is once its body has left some ground."""
        last = [last_overlapping(sweep, ground) for sweep in self.sweeps]
        return [(step + 1) * SWEEP_STEP_M if step >= 0 else NO_CONFLICT for step in last]


def steps(distance_m: float) -> Points:
    return np.arange(0, distance_m + SWEEP_STEP_M, SWEEP_STEP_M)


def storage_line(leg: Leg, left_m: float) -> Points:
    """The piece of a lane next to the junction that the longest vehicle takes up."""
    return leg.parallel(left_m, leg.line_m, leg.line_m + LONGEST_M + 1)


def bodies(route: Points, noses_m: Points, kind: VehicleKind, margin_m: float) -> Table:
    """A vehicle's footprint at each distance along a route, placed as the engine places it."""
    front = polyline.points_at(route, noses_m - OVERHANG * kind.length_m)
    rear = polyline.points_at(route, noses_m - (1 - OVERHANG) * kind.length_m)
    size = kind.length_m + 2 * margin_m, kind.width_m + 2 * margin_m
    return boxes((front + rear) / 2, polyline.unit(front - rear), *size)


def legal_turns(name: str, junction: Junction, legs: list[Leg]) -> list[Turn]:
    """The turns that the level allows, grouped by the leg they start from."""
    turns = []
    for entry in legs:
        possible = _turns_from(entry, legs)
        allowed = junction.turns.get(entry.road)
        for word in allowed or ():
            if not any(_is_named(turn, word) for turn in possible):
                ways = ", ".join(f"{turn.exit.road} ({turn.direction})" for turn in possible)
                place = f"junctions.{name}.turns.{entry.road}"
                raise LevelError(f"{place}: no road lies {word.lower()}; the ways out are {ways}")
        turns += [t for t in possible if not allowed or any(_is_named(t, w) for w in allowed)]
    return turns


def _turns_from(entry: Leg, legs: list[Leg]) -> list[Turn]:
    exits = [leg for leg in legs if leg is not entry]
    angles = [polyline.angle_between(-entry.direction, leg.direction) for leg in exits]
    straightest = min(angles, key=abs)

    def direction(angle: float) -> str:
        if angle == straightest and (abs(angle) < STRAIGHT_WITHIN or len(exits) == 1):
            return "straight"
        return "left" if angle > 0 else "right"

    return [Turn(entry, leg, a, direction(a)) for leg, a in zip(exits, angles, strict=True)]


def _is_named(turn: Turn, word: str) -> bool:
    return word == turn.exit.road or word.lower() == turn.direction
