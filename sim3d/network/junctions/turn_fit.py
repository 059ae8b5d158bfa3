"""Which vehicles can make their turns, as a junction now stands."""

import math
from functools import reduce
from itertools import compress
from operator import and_
from typing import NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.footprints import BOX, boxes
from sim3d.jit import Table
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.junctions.turns import Turn, storage_line
from sim3d.network.roads.cross_section import VERGE_M, Band
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.runs import joined
from sim3d.network.vehicle_kinds import (
    BICYCLE,
    HEAVY,
    MOTOR,
    OVERHANG,
    PERSON_WIDTH_M,
    VEHICLE_KINDS,
    longest_of,
    members_of,
)
from sim3d.network.walkways.crosswalks import Crosswalk, island_ground, islands_of

# The least radius of a path, by kind: as a design vehicle, and as one that only tries a corner.
DESIGN_RADII_M = (5.0, 5.0, 5.0, 5.0, 2.0)
TRIED_RADII_M = (4.0, 4.0, 6.3, 7.5, 2.0)
CYCLE_LANE_EDGE_M = 0.1


class Verdict(NamedTuple):
    """Legs are given by their places in the junction's list."""

    too_tight: set[int]  # their kerbs must move back
    too_near: set[int]  # their stop lines must, with any island
    unfit: tuple[int, ...]  # the turns that say so
    kept: list[int]  # the kinds that can make each turn, once nothing has to move


class Fit:
    """The ground that turning vehicles must keep off, as the junction now stands."""

    def __init__(self, nodes: list[Node], crosswalks: list[Crosswalk]) -> None:
        outer = [leg for node in nodes for leg in node.legs if not leg.is_internal]
        pieces: list[tuple[tuple[Leg, ...], Table]] = [
            ((before, after), _sidewalk_edge(node, before, after))
            for node in nodes
            for before, after in node.corners
        ]
        for walk in crosswalks:
            if len(rows := walk.front_rows):
                pieces.append((tuple(outer if walk.is_diagonal else [walk.junction_leg]), rows))
        self._for_people = _in_one_row([ground for _, ground in pieces])
        self._legs_of = [legs for legs, _ in pieces]
        self._piece_of = np.repeat(np.arange(len(pieces)), [len(ground) for _, ground in pieces])
        lanes = [(leg, lane, lane.left_m) for leg in outer for lane in leg.lanes]
        lanes += [(leg, lane, -lane.left_m) for leg in outer for lane in leg.far.lanes]
        islands = [(leg, band) for leg in outer for band in islands_of(leg)]
        self._lanes = [(leg, at) for leg, _, at in lanes] + [(leg, math.inf) for leg, _ in islands]
        self._stored = _in_one_row(
            [*(_stored_body(*lane) for lane in lanes), *(island_ground(*each) for each in islands)]
        )

    def judge(self, turns: list[Turn], ends: list[Leg], suspects: tuple[int, ...] = ()) -> Verdict:
        """`suspects` did not fit before. While any still does not, the others are not tried."""
        needed: dict[Turn, int] = {}
        for places in (suspects, range(len(turns))):
            too_tight, too_near, unfit = set[int](), set[int](), []
            for place in (
                at for at in places if not (turns[at].is_optional or turns[at] in needed)
            ):
                turn = turns[place]
                needed[turn] = kinds = self._needed(turn)
                radii_m = TRIED_RADII_M if _has_set_radius(turn) else DESIGN_RADII_M
                cramped, swept = (
                    self._cramped_legs(turn, kinds, radii_m),
                    self._swept_legs(turn, kinds),
                )
                too_tight.update(map(ends.index, cramped))
                too_near.update(map(ends.index, swept))
                unfit += [place] * bool(cramped or swept)
            if unfit:
                return Verdict(too_tight, too_near, tuple(unfit), [])
        return Verdict(set(), set(), (), [self._kept(turn, needed.get(turn, 0)) for turn in turns])

    def _needed(self, turn: Turn) -> int:
        """The kinds that the junction must be made to fit. A bicycle fits wherever a car does."""
        kinds = turn.kinds & MOTOR or turn.kinds
        designs = [leg.design_kinds for leg in (turn.entry, turn.exit) if leg.design_kinds]
        if designs or not _has_set_radius(turn):
            return reduce(and_, designs, kinds)
        heavy = (1 << kind for kind in members_of(kinds & HEAVY))
        return kinds & ~sum(each for each in heavy if self._cramped_legs(turn, each, TRIED_RADII_M))

    def _kept(self, turn: Turn, needed: int) -> int:
        if turn.is_optional:
            return turn.kinds * self._allows(turn, turn.kinds & MOTOR, DESIGN_RADII_M)
        others = (1 << kind for kind in members_of(turn.kinds & MOTOR & ~needed))
        return turn.kinds & ~sum(k for k in others if not self._allows(turn, k, TRIED_RADII_M))

    def _allows(self, turn: Turn, kinds: int, radii_m: tuple[float, ...]) -> bool:
        return not self._cramped_legs(turn, kinds, radii_m) and not self._swept_legs(turn, kinds)

    def _cramped_legs(self, turn: Turn, kinds: int, radii_m: tuple[float, ...]) -> list[Leg]:
        """Legs on which a turn is too sharp, or takes a body over ground where people may stand."""
        if any(turn.sharpest > 1 / radii_m[kind] for kind in members_of(kinds)):
            return [leg for link in turn.links for leg in (link.entry, link.exit)]
        is_touched = turn.sweep.rows(members_of(kinds)).touches(self._for_people)
        return [leg for at in set(self._piece_of[is_touched].tolist()) for leg in self._legs_of[at]]

    def _swept_legs(self, turn: Turn, kinds: int) -> list[Leg]:
        """Legs on which a turn would touch an island, or a vehicle in a lane not its own."""
        own = [
            (turn.entry, turn.entry.inbound_m(turn.entry_lane)),
            (turn.exit, turn.exit.outbound_m(turn.exit_lane)),
        ]
        is_touched = turn.sweep.rows(members_of(kinds)).touches(self._stored)
        return [
            leg
            for leg, left_m in compress(self._lanes, is_touched)
            if not any(leg is mine and abs(left_m - at) < 0.1 for mine, at in own)
        ]


def _has_set_radius(turn: Turn) -> bool:
    return any(link.entry.spec and link.entry.spec.corner_radius_m for link in turn.links)


def _in_one_row(tables: list[Table]) -> Sweep:
    return Sweep.of(joined((table.tobytes() for table in tables), BOX)[None])


def _sidewalk_edge(node: Node, before: Leg, after: Leg) -> Table:
    def side(leg: Leg, sign: int) -> polyline.Points:
        return leg.parallel(leg.kerb_m(sign), leg.mouth_m, leg.junction_ends_m)

    kerb = polyline.join(side(before, -1)[::-1], node.kerb(before, after), side(after, 1))
    kerb = polyline.points_at(kerb, np.arange(0, polyline.length(kerb), 0.5))
    centres = polyline.offset(kerb, VERGE_M + PERSON_WIDTH_M / 2)
    return boxes(centres, polyline.directions(kerb), 0.5, PERSON_WIDTH_M)


def _stored_body(leg: Leg, lane: Band, left_m: float) -> Table:
    """The longest that may stand at a lane's end; cyclists may be anywhere across theirs."""
    kind = longest_of(lane.kinds)
    line, (_, length_m, width_m, *_) = storage_line(leg, left_m), VEHICLE_KINDS[kind]
    rear, front = polyline.points_at(line, np.array([[OVERHANG], [1 - OVERHANG]]) * length_m)
    body = boxes((front + rear) / 2, polyline.unit(front - rear), length_m, width_m)
    if kind == BICYCLE:
        body["half_width"] = lane.width_m / 2 - CYCLE_LANE_EDGE_M
    return body
