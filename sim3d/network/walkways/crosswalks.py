"""Crosswalks: over a leg, or from corner to corner."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import boxes
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.level.junction import Junction
from sim3d.network.junctions.nodes import Node
from sim3d.network.roads.cross_section import LEAST_REFUGE_M, Band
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
    # Islands cut one into stages, from the leg's left kerb to its right.
    stage: int = 0
    island_before_m: float = 0.0  # the width of the island at each end, if there is one
    island_after_m: float = 0.0
    is_over_slip: bool = False

    @property
    def is_last_stage(self) -> bool:
        return not self.island_after_m

    @property
    def is_raised(self) -> bool:
        spec = self.junction_leg.spec
        return spec is not None and self.name in spec.raised_crossings

    @property
    def has_beacon(self) -> bool:
        spec = self.junction_leg.spec
        return spec is not None and self.name in spec.beacons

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
        """Where the nearest of those who wait on the sidewalks may stand."""
        centres = self.ends + np.outer([-KERB_MARGIN_M, KERB_MARGIN_M], self.direction)
        rows = boxes(centres, np.tile(self.direction, (2, 1)), PERSON_WIDTH_M, CROSSWALK_WIDTH_M)
        return rows[[not self.island_before_m, not self.island_after_m]]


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
        _check_fittings(leg, leg.spec)


def _check_fittings(leg: Leg, spec: Junction) -> None:
    for key in ("refuges", "raised_crossings", "beacons"):
        if leg.road in getattr(spec, key) and not leg.has_crosswalk:
            raise LevelError(f"junctions.{leg.place}.{key}: {leg.road} has no crosswalk here")
    centre = leg.section.centre
    if leg.road in spec.refuges and not (centre and centre.width_m >= LEAST_REFUGE_M):
        raise LevelError(
            f"junctions.{leg.place}.refuges: {leg.road} has no room for one; it needs a median, a "
            f"buffer or a turn_lane of {LEAST_REFUGE_M:g} m between its two directions"
        )
    if leg.road in spec.slip_lanes and leg.is_internal:
        raise LevelError(f"junctions.{leg.place}.slip_lanes: {leg.road} is too short for one")


def has_refuge(leg: Leg) -> bool:
    is_asked = leg.spec is not None and leg.road in leg.spec.refuges
    return leg.has_crosswalk and (is_asked or leg.section.median_m >= LEAST_REFUGE_M)


def islands_of(leg: Leg) -> list[Band]:
    """Those that its crosswalk passes, from left to right."""
    if not leg.has_crosswalk or (leg.section.centre is None and not leg.section.slip_island):
        return []
    islands = leg.section.slip_island, leg.section.centre if has_refuge(leg) else None
    return [band for band in islands if band]


def island_ground(leg: Leg, island: Band) -> Table:
    """Where people may stand on an island."""
    middle = leg.pose(leg.crosswalk_m + CROSSWALK_WIDTH_M / 2).beside(island.left_m)
    return boxes(middle.at[None], middle.direction[None], CROSSWALK_WIDTH_M, island.width_m - 0.1)


def _stages(leg: Leg) -> Iterator[Crosswalk]:
    """A signal gives time to cross a median in one go, unless it is told otherwise."""
    assert leg.spec
    is_staged = leg.spec.control != "signal" or leg.spec.two_stage
    islands = [band for band in islands_of(leg) if is_staged or band.type == "island"]
    edges_m = [leg.kerb_m(1), *(at for band in islands for at in band.edges_m), leg.kerb_m(-1)]
    widths_m = [0.0, *(band.width_m for band in islands), 0.0]
    middle_m = leg.crosswalk_m + CROSSWALK_WIDTH_M / 2
    for stage in range(len(islands) + 1):
        ends = np.array([leg.point(middle_m, left_m) for left_m in edges_m[2 * stage :][:2]])
        is_over_slip = stage == 0 and leg.section.slip_island is not None
        islands_m = widths_m[stage], widths_m[stage + 1]
        yield Crosswalk(leg.road, (leg, leg.far), leg, ends, False, stage, *islands_m, is_over_slip)


def crosswalks_at(node: Node, with_diagonals: bool) -> list[Crosswalk]:
    found = [stage for leg in node.legs if leg.has_crosswalk for stage in _stages(leg)]
    is_whole = not any(map(islands_of, node.legs))
    if with_diagonals and is_whole and len(found) == len(node.legs) == 4:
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
