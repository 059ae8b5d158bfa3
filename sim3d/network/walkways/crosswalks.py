"""Crosswalks: over a leg, or from corner to corner."""

import math
from dataclasses import dataclass

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import boxes
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.network.junctions.nodes import Node
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg
from sim3d.network.vehicle_kinds import PERSON_WIDTH_M

KERB_MARGIN_M = 0.55  # a person with no leave to cross stays this far behind the kerb
OVERREACH_M = 0.5  # of its ground, beyond each kerb
SLICE_M = 0.25
DIAGONAL_SKEW = math.radians(10)  # beyond this, people would wait partly in the road


@dataclass(eq=False)
class Crosswalk:
    name: str  # the road that it crosses, or "diagonal-1"
    legs: tuple[Leg, Leg]  # each end lies on the sidewalk along the left of one of these
    junction_leg: Leg
    ends: Points
    is_diagonal: bool = False

    @property
    def length_m(self) -> float:
        return polyline.length(self.ends)

    @property
    def direction(self) -> Points:
        return polyline.unit(self.ends[1] - self.ends[0])

    @property
    def ground(self) -> Table:
        """The ground that people on it may cover."""
        middle = self.ends.mean(axis=0)[None]
        return boxes(
            middle, self.direction[None], self.length_m + 2 * OVERREACH_M, CROSSWALK_WIDTH_M
        )

    @property
    def slices(self) -> Table:
        """That ground, cut across into slices from its first end on."""
        along_m = np.arange(-OVERREACH_M, self.length_m + OVERREACH_M, SLICE_M) + SLICE_M / 2
        directions = np.tile(self.direction, (len(along_m), 1))
        centres = self.ends[0] + along_m[:, None] * directions
        return boxes(centres, directions, SLICE_M, CROSSWALK_WIDTH_M)

    @property
    def front_rows(self) -> Table:
        """Where the nearest of those who wait may stand."""
        centres = self.ends + np.outer([-KERB_MARGIN_M, KERB_MARGIN_M], self.direction)
        return boxes(centres, np.tile(self.direction, (2, 1)), PERSON_WIDTH_M, CROSSWALK_WIDTH_M)


def choose_crosswalks(node: Node) -> None:
    """Mark the legs that get one: those listed, or else all that have a use for one."""
    possible = [leg for leg in node.legs if leg.sidewalk_on_left and leg.sidewalk_on_right]
    for leg in node.legs:
        assert leg.spec
        if leg.spec.crosswalks is not None:
            leg.has_crosswalk = leg.road in leg.spec.crosswalks
        elif len(node.legs) > 2:
            leg.has_crosswalk = leg in possible and not leg.is_internal
        else:  # a bend has none, and a sign or signal in mid-block has one
            first = [each for each in possible if not each.is_internal][:1]
            leg.has_crosswalk = leg.spec.control != "none" and leg in first
        if leg.has_crosswalk and (leg not in possible or leg.is_internal):
            cause = "is too short for one" if leg.is_internal else "needs a sidewalk on both sides"
            raise LevelError(f"junctions.{leg.place}.crosswalks: {leg.road} {cause}")


def crosswalks_at(node: Node, with_diagonals: bool) -> list[Crosswalk]:
    found = []
    for leg in node.legs:
        if leg.has_crosswalk:
            middle_m = leg.mouth_m + CROSSWALK_WIDTH_M / 2
            ends = np.array([leg.point(middle_m, side * leg.half_width_m) for side in (1, -1)])
            found.append(Crosswalk(leg.road, (leg, leg.far), leg, ends))
    if with_diagonals and len(found) == len(node.legs) == 4:
        found += [each for first in (0, 1) if (each := _diagonal(node, first))]
    return found


def _diagonal(node: Node, first: int) -> Crosswalk | None:
    corners = node.corners[first::2]
    kerbs = [node.kerb(*corner) for corner in corners]
    tips = [polyline.pose_at(kerb, polyline.length(kerb) / 2) for kerb in kerbs]
    ends, legs = np.array([tip.at for tip in tips]), (corners[0][1], corners[1][1])
    diagonal = Crosswalk(f"diagonal-{first + 1}", legs, legs[0], ends, is_diagonal=True)
    is_square = all(
        abs(tip.direction @ diagonal.direction) < math.sin(DIAGONAL_SKEW) for tip in tips
    )
    return diagonal if is_square else None
