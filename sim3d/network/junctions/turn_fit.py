"""Whether every vehicle can make its turns, as a junction now stands."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.footprints import BOX, boxes
from sim3d.jit import Table
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.junctions.turns import Turn, bodies, storage_line
from sim3d.network.roads.legs import VERGE_M, Leg
from sim3d.network.tables.runs import joined
from sim3d.network.vehicle_kinds import LONGEST_KIND, LONGEST_M, PERSON_WIDTH_M
from sim3d.network.walkways.crosswalks import Crosswalk

MIN_TURN_RADIUS_M = 5.0


class Verdict(NamedTuple):
    """Legs are given by their places in the junction's list."""

    too_tight: set[int]  # their kerbs must move back
    too_near: set[int]  # their stop lines must
    kept: list[bool]  # for each turn, once nothing has to move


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
            pieces.append(
                (tuple(outer if walk.is_diagonal else [walk.junction_leg]), walk.front_rows)
            )
        self._for_people = _in_one_row([ground for _, ground in pieces])
        self._legs_of = [legs for legs, _ in pieces]
        self._piece_of = np.repeat(np.arange(len(pieces)), [len(ground) for _, ground in pieces])
        self._lanes = [
            (leg, left_m)
            for leg in outer
            for left_m in map(leg.inbound_m, range(leg.lanes_in + leg.far.lanes_in))
        ]
        self._stored = _in_one_row([_stored_body(*lane) for lane in self._lanes])

    def judge(self, turns: list[Turn], ends: list[Leg]) -> Verdict:
        needed = [turn for turn in turns if not turn.is_optional]
        too_tight = {ends.index(leg) for turn in needed for leg in self.cramped_legs(turn)}
        too_near = {ends.index(leg) for turn in needed for leg in self.swept_legs(turn)}
        if too_tight or too_near:
            return Verdict(too_tight, too_near, [])
        return Verdict(set(), set(), [turn in needed or self.allows(turn) for turn in turns])

    def allows(self, turn: Turn) -> bool:
        return not self.cramped_legs(turn) and not self.swept_legs(turn)

    def cramped_legs(self, turn: Turn) -> list[Leg]:
        """Legs on which a turn is too sharp, or takes a body over ground where people may stand."""
        if turn.sharpest > 1 / MIN_TURN_RADIUS_M:
            return [leg for link in turn.links for leg in (link.entry, link.exit)]
        touched = set(self._piece_of[turn.sweep.touches(self._for_people)].tolist())
        return [leg for piece in touched for leg in self._legs_of[piece]]

    def swept_legs(self, turn: Turn) -> list[Leg]:
        """Legs on which a turn would touch a vehicle in a lane other than its own two."""
        own = [
            (turn.entry, turn.entry.inbound_m(turn.entry_lane)),
            (turn.exit, turn.exit.outbound_m(turn.exit_lane)),
        ]
        return [
            leg
            for leg, left_m in compress(self._lanes, turn.sweep.touches(self._stored))
            if not any(leg is mine and abs(left_m - at) < 0.1 for mine, at in own)
        ]


def _in_one_row(tables: list[Table]) -> Sweep:
    return Sweep.of(joined((table.tobytes() for table in tables), BOX)[None])


def _sidewalk_edge(node: Node, before: Leg, after: Leg) -> Table:
    def side(leg: Leg, sign: int) -> polyline.Points:
        return leg.parallel(sign * leg.half_width_m, leg.mouth_m, leg.junction_ends_m)

    kerb = polyline.join(side(before, -1)[::-1], node.kerb(before, after), side(after, 1))
    kerb = polyline.points_at(kerb, np.arange(0, polyline.length(kerb), 0.5))
    centres = polyline.offset(kerb, VERGE_M + PERSON_WIDTH_M / 2)
    return boxes(centres, polyline.directions(kerb), 0.5, PERSON_WIDTH_M)


def _stored_body(leg: Leg, left_m: float) -> Table:
    return bodies(storage_line(leg, left_m), np.array([LONGEST_M]), 0.0)[LONGEST_KIND]
