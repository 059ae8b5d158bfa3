"""The ways through a junction, and the ground that each kind of vehicle sweeps on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.footprints import BOX
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.network.junctions.lane_use import sides_of, word_for
from sim3d.network.junctions.links import Link
from sim3d.network.junctions.nodes import gap_between_m
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.roads.cross_section import FILTERING_M, Band
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import (
    ALL_KINDS,
    BICYCLE,
    BUS,
    CARS,
    LONGEST_M,
    OVERHANG,
    VEHICLE_KINDS,
    members_of,
)
from sim3d.network.walkways.crosswalks import has_refuge

SWEEP_STEP_M = 0.5
SWEEP_MARGIN_M = 0.2  # all round a body; it also covers the ground between two steps
FILTERED_BY_M = 9.0  # past the line, where a cyclist is back on their usual one
IN_LINE_COSINE = 0.999
_SIZES_M = np.array([(kind.length_m, kind.width_m) for kind in VEHICLE_KINDS])
_MARGINS_M = np.where(np.arange(len(_SIZES_M)) == BICYCLE, 0.1, SWEEP_MARGIN_M)


@dataclass(eq=False)
class Turn:
    """A path from a stop line to the start of a lane, through one node or several."""

    links: tuple[Link, ...]
    side: Side
    kinds: int
    original: "Turn | None" = None  # whose path it copies, if any

    def __post_init__(self) -> None:
        self.entry, self.entry_lane = self.links[0].entry, self.links[0].entry_lane
        self.exit, self.exit_lane = self.links[-1].exit, self.links[-1].exit_lane
        self.is_spare, self.is_for_cars = self.links[-1].is_spare, self.links[0].is_for_cars
        self.is_optional = self.is_spare or self.links[0].is_optional
        self.word = word_for(self.side, self.entry.hand)

    @property
    def lanes(self) -> tuple[Band, Band]:
        """The one that it comes from, and the one that it leads to."""
        return self.entry.lanes[self.entry_lane], self.exit.far.lanes[self.exit_lane]

    @property
    def is_slip(self) -> bool:
        return self.entry.lanes[self.entry_lane].is_slip

    @property
    def usual_kind(self) -> int:
        """A car, if one may make it."""
        return members_of(self.kinds)[0]

    def keep_for(self, kinds: int) -> "Turn":
        if kinds != self.kinds:
            self.kinds = kinds
            vars(self).pop("sweep", None)
        return self

    @property
    def is_merge(self) -> bool:
        return any(link.is_merge for link in self.links)

    @cached_property
    def angle(self) -> float:
        """Positive away from the kerb."""
        if self.side == Side.BACK:
            return np.pi
        return polyline.angle_between(-self.entry.direction, self.exit.direction)

    @cached_property
    def path(self) -> Points:
        entry, leg = self.entry, self.exit
        if self._only_shifts:
            start = entry.pose(entry.line_m).beside(entry.inbound_m(self.entry_lane)).reversed()
            end = leg.pose(leg.line_m).beside(leg.outbound_m(self.exit_lane))
            return polyline.connect(start, end)
        pieces = [
            entry.parallel(entry.inbound_m(self.entry_lane), entry.mouth_m, entry.line_m)[::-1]
        ]
        for link in self.links:
            leg, left_m = link.exit, link.exit.outbound_m(link.exit_lane)
            start = link.entry.pose(link.entry.mouth_m).beside(
                link.entry.inbound_m(link.entry_lane)
            )
            end = leg.pose(leg.mouth_m).beside(left_m)
            pieces.append(link.node.path(start.reversed(), end, link.ring_lane))
            pieces.append(leg.parallel(left_m, leg.mouth_m, leg.junction_ends_m))
        return polyline.join(*pieces)

    @property
    def _only_shifts(self) -> bool:
        """Straight on into a lane that is out of line, for which a driver takes all the room."""
        entry, leg = self.entry, self.exit
        is_straight = len(self.links) == 1 and entry.is_straight and leg.is_straight
        is_in_line = is_straight and entry.direction @ leg.direction < -IN_LINE_COSINE
        is_shifted = entry.inbound_m(self.entry_lane) != -leg.outbound_m(self.exit_lane)
        is_open = not (isinstance(self.links[0].node, Ring) or _is_hemmed_in(entry, leg))
        return bool(is_in_line and is_shifted and is_open)

    @property
    def length_m(self) -> float:
        return (self.original or self)._length_m

    @cached_property
    def _length_m(self) -> float:
        return polyline.length(self.path)

    @cached_property
    def sharpest(self) -> float:
        """Its greatest curvature."""
        return float(polyline.curvature(polyline.resample(self.path, 1.0)).max())

    @cached_property
    def sweep(self) -> Sweep:
        """A row for each kind: its body at every step, from nose at the line to tail at the end."""
        before = storage_line(self.entry, self.entry.inbound_m(self.entry_lane))[::-1]
        beyond = storage_line(self.exit, self.exit.outbound_m(self.exit_lane))
        route, line_m = polyline.join(before, self.path, beyond), polyline.length(before)
        # Inside a bend, the lane beyond is shorter than its road.
        noses_m = np.minimum(line_m + _steps(self.length_m + LONGEST_M), polyline.length(route))
        boxes = bodies(route, noses_m)
        boxes[BICYCLE] = self._cyclists(route, noses_m, line_m)
        narrowest_m = min(lane.width_m for lane in self.lanes)
        sideways_m = np.clip((narrowest_m - _SIZES_M[:, 1]) / 2 - 0.02, 0.05, _MARGINS_M)
        boxes["half_length"] += SWEEP_MARGIN_M
        boxes["half_width"] += sideways_m[:, None]
        for row, kind in enumerate(VEHICLE_KINDS):
            steps = len(_steps(self.length_m + kind.length_m)) * (self.kinds >> row & 1)
            boxes["half_length"][row, steps:] = 0
        return Sweep.of(boxes)

    def _cyclists(self, route: Points, noses_m: Points, line_m: float) -> Table:
        """They keep to the kerb side, and may still be nearer to it from getting past a queue."""
        may_filter = self.entry.section.lets_cyclists_filter(self.lanes[0])
        more_m = FILTERING_M / 2 * may_filter * (noses_m < line_m + FILTERED_BY_M)
        axles_m = noses_m - np.array([[OVERHANG], [1 - OVERHANG]]) * _SIZES_M[BICYCLE, 0]
        axles_m = np.minimum(axles_m, polyline.length(route))  # as it is long gone by then
        ends_m, riding_m = (line_m, line_m + self.length_m), [lane.riding_m for lane in self.lanes]
        left_m = np.interp(axles_m, ends_m, riding_m) - more_m
        behind, ahead = (polyline.points_at(route, axles_m + step) for step in (-0.05, 0.05))
        axles = (behind + ahead) / 2 + polyline.left_of(polyline.unit(ahead - behind)) * left_m[
            ..., None
        ]
        found = _on_axles(axles[:1], axles[1:], _SIZES_M[BICYCLE:])[0]
        found["half_width"] += more_m
        return found

    def passes_over(self, ground: Table) -> list[Table]:
        """Each time that it does: for each kind, the first and last step of `sweep` on the ground.

        Both are -1 for a kind that keeps off it. Only a U-turn at a roundabout passes twice.
        """
        area = Sweep.of(ground[None])
        is_on = np.array([area.touches(self.sweep.row(kind)) for kind in range(len(_SIZES_M))])
        steps = np.flatnonzero(is_on.any(axis=0))
        runs = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1) if len(steps) else []
        return [np.array([_ends_of(run[row[run]]) for row in is_on]) for run in runs]


def _is_hemmed_in(entry: Leg, leg: Leg) -> bool:
    """Whether a refuge, or a staggered junction's corners, keep it to its lane."""
    is_staggered = entry.spec is not None and bool(entry.spec.offsets_m)
    has_islands = any(map(has_refuge, (entry, leg)))
    return is_staggered or (has_islands and entry.section.median_m != leg.section.median_m)


def _ends_of(steps: Table) -> tuple[int, int]:
    return (steps[0], steps[-1]) if len(steps) else (-1, -1)


def _steps(distance_m: float) -> Points:
    return np.arange(0, distance_m + SWEEP_STEP_M, SWEEP_STEP_M)


def storage_line(leg: Leg, left_m: float) -> Points:
    """The piece of a lane next to the junction that the longest vehicle takes up."""
    return leg.parallel(left_m, leg.line_m, leg.line_m + LONGEST_M + 1)


def bodies(route: Points, noses_m: Points) -> Table:
    """A row for each kind: its footprint at each distance, placed as the engine places it."""
    axles_m = noses_m - np.array([[[OVERHANG]], [[1 - OVERHANG]]]) * _SIZES_M[:, :1]
    front, rear = polyline.points_at(route, axles_m)
    return _on_axles(front, rear, _SIZES_M)


def _on_axles(front: Points, rear: Points, sizes_m: Points) -> Table:
    boxes = np.zeros(front.shape[:2], BOX)
    boxes["x"].T[:], boxes["y"].T[:] = ((front + rear) / 2).T
    boxes["dx"].T[:], boxes["dy"].T[:] = polyline.unit(front - rear).T
    boxes["half_length"], boxes["half_width"] = sizes_m.T[..., None] / 2
    return boxes


def turns_through(links: list[Link]) -> list[Turn]:
    """The turns that a junction's links add up to, in order of the lanes they start from."""
    turns = []
    for entry in dict.fromkeys(link.entry for link in links if not link.entry.is_internal):
        chains = [c for link in links if link.entry is entry for c in _chains((link,), links)]
        shortest = _shortest(chains)
        sides = dict(sides_of(entry, list(dict.fromkeys(c[-1].exit for c in shortest)), False))
        is_simple = all(len(chain) == 1 for chain in shortest)
        usual = [
            Turn(chain, chain[0].side if is_simple else sides[chain[-1].exit], kinds)
            for chain, kinds in shortest.items()
        ]
        turns += sorted([*usual, *_spares(usual)], key=lambda turn: turn.entry_lane)
    return turns


def _shortest(chains: list[tuple[Link, ...]]) -> dict[tuple[Link, ...], int]:
    """Each kind takes the chain with the fewest links from its lane to each road."""
    served: dict[tuple[int, Leg], int] = {}
    found = {}
    for chain in sorted(chains, key=lambda chain: (chain[0].entry_lane, len(chain))):
        ends = chain[0].entry_lane, chain[-1].exit
        if kinds := reduce(and_, (link.kinds for link in chain)) & ~served.get(ends, 0):
            found[chain] = kinds
            served[ends] = served.get(ends, 0) | (ALL_KINDS if chain[0].is_for_cars else kinds)
    return found


def _spares(usual: list[Turn]) -> Iterator[Turn]:
    """Turns into the lanes that the usual ones leave out, where a driver could not change later."""
    for leg in dict.fromkeys(turn.exit for turn in usual):
        own = [t for t in usual if t.exit is leg and t.kinds & CARS and not t.is_for_cars]
        if own and _joins_beside(own[0]):
            continue
        widens = any(len(turn.links[-1].node.legs) == 2 for turn in own)
        is_choosy = widens or leg.is_too_short_to_weave or bool(leg.spec and leg.spec.turns_into)
        for lane in leg.exit_lanes if own and is_choosy else ():
            nearest = own[np.argmin([abs(turn.exit_lane - lane) for turn in own])]
            if nearest.exit_lane != lane:
                last = nearest.links[-1]._replace(exit_lane=lane, is_merge=False, is_spare=True)
                kinds = nearest.kinds & leg.far.lanes[lane].kinds & ~(1 << BUS)  # a bus may not fit
                yield Turn((*nearest.links[:-1], last), nearest.side, kinds)


def _joins_beside(turn: Turn) -> bool:
    """Whether it comes in alongside another road, as from a ramp, and so must keep to its lane."""
    corners = (corner for corner in turn.links[0].node.corners if turn.entry in corner)
    return any(all(leg.lanes_in for leg in each) and gap_between_m(*each) for each in corners)


def _chains(chain: tuple[Link, ...], links: list[Link]) -> Iterator[tuple[Link, ...]]:
    """Every way on from some links to the junction's edge that visits no node twice."""
    last = chain[-1]
    if not last.exit.is_internal:
        yield chain
        return
    for link in links:
        continues = link.entry is last.exit.far and link.entry_lane == last.exit_lane
        if continues and all(link.node is not earlier.node for earlier in chain):
            yield from _chains((*chain, link), links)
