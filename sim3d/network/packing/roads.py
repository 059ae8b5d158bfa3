"""Packs ways, lanes, turns and their conflicts. Way `i` leaves leg `i`."""

from itertools import groupby

import numpy as np

from sim3d.compiling import NONE, Table
from sim3d.errors import LevelError
from sim3d.network import tables
from sim3d.network.conflicts import Conflict
from sim3d.network.junctions import BuiltJunction
from sim3d.network.packing.paths import Paths
from sim3d.network.phases import signal_id
from sim3d.network.priority import Rules
from sim3d.network.roads import Leg
from sim3d.network.tables import Control, Rows, Side
from sim3d.network.turns import Turn

POCKET_TAPER_M = 20.0
POCKET_APPROACH_M = 12.0  # a vehicle must be out of the last junction before it moves over
LEAVING_TOWN_WEIGHT = 0.3  # so that vehicles see some of the city before they go
U_TURN_WEIGHT = 0.1
JUNCTION_SPEED_MPS = 6.0  # for planning routes


class RoadPacker:
    def __init__(self, legs: list[Leg], junctions: list[BuiltJunction], paths: Paths) -> None:
        self.legs = [leg for leg in legs if not leg.is_internal]
        self._paths = paths
        self._road_index = {leg.road: index for index, leg in enumerate(legs[::2])}
        self._junction_at = {leg: junction for junction in junctions for leg in junction.legs}
        self.way_index = {leg: index for index, leg in enumerate(self.legs)}
        lanes = [(leg, lane) for leg in self.legs for lane in range(leg.far.lanes_in)]
        self.lane_index = {lane: index for index, lane in enumerate(lanes)}
        turns = [turn for junction in junctions for turn in junction.turns]
        self.turns = sorted(turns, key=self._from_lane)
        self.turn_index = {turn: index for index, turn in enumerate(self.turns)}
        # Each movement is known by the first turn that makes it.
        self.movements = {(turn.entry, turn.exit): turn for turn in self.turns[::-1]}
        self.movements = dict(sorted(self.movements.items(), key=lambda m: self._from_way(m[1])))
        self._movement_index = {ends: index for index, ends in enumerate(self.movements)}

    def pack_ways(self) -> tuple[Table, Table, Table]:
        """The ways, the movements and the feeders."""
        movements = Rows(tables.MOVEMENT)
        for turn in self.movements.values():
            weight = 1.0 if turn.exit.far.spec else LEAVING_TOWN_WEIGHT
            movements.add(
                from_way=self._from_way(turn),
                to_way=self.way_index[turn.exit],
                side=turn.side,
                kinds=turn.kinds,
                weight=weight * (U_TURN_WEIGHT if turn.side == Side.BACK else 1.0),
                free_time=turn.length_m / JUNCTION_SPEED_MPS,
            )
        table, ways = movements.table(), np.zeros(len(self.legs), tables.WAY)
        owners = {
            "lane": [self.way_index[leg] for leg, _ in self.lane_index],
            "movement": table["from_way"],
            "feeder": table["to_way"],
        }
        for name, column in owners.items():
            counts = np.bincount(np.asarray(column, int), minlength=len(ways))
            ways[f"{name}_count"], ways[f"first_{name}"] = counts, np.cumsum(counts) - counts
        ways["free_time"] = [leg.length_m / leg.speed_limit_mps for leg in self.legs]
        ways["road"] = [self._road_index[leg.road] for leg in self.legs]
        ways["oncoming_lane"] = [
            self.lane_index.get((leg.far, leg.lanes_in - 1), NONE) for leg in self.legs
        ]
        return ways, table, np.argsort(table["to_way"], kind="stable").astype(np.int64)

    def pack_lanes(self) -> Table:
        lanes = Rows(tables.LANE)
        turns_of = {lane: list(turns) for lane, turns in groupby(self.turns, self._from_lane)}
        for (leg, lane), index in self.lane_index.items():
            junction, turns = self._junction_at.get(leg.far), turns_of.get(index, [])
            path = self._paths.add(leg.with_heights(leg.between_lines(leg.outbound_m(lane))))
            lanes.add(
                path=path,
                way=self.way_index[leg],
                opens_at=opens_at_m(leg, lane),
                speed_limit=leg.speed_limit_mps,
                control=Control[junction.control_of(leg.far).upper()] if junction else Control.GATE,
                first_turn=self.turn_index[turns[0]] if turns else NONE,
                turn_count=len(turns),
            )
        return lanes.table()

    def pack_turns(
        self, conflicts: dict[Turn, list[Conflict]], signals: dict[str, int], crossed: Table
    ) -> tuple[Table, Table]:
        """The turns and their conflicts. `crossed` is the turn of each crossing, in order."""
        turns, rows = Rows(tables.TURN), Rows(tables.CONFLICT)
        rules = {junction: Rules(junction) for junction in set(self._junction_at.values())}
        firsts = np.searchsorted(crossed, np.arange(len(self.turns) + 1))
        for index, turn in enumerate(self.turns):
            junction = self._junction_at[turn.entry]
            heights = np.full(len(turn.path), turn.entry.height_m)
            turns.add(
                path=self._paths.add(np.c_[turn.path, heights]),
                from_lane=self._from_lane(turn),
                to_lane=self.lane_index[turn.exit, turn.exit_lane],
                movement=self._movement_index[turn.entry, turn.exit],
                signal=signals.get(signal_id(junction, turn), NONE),
                goes_on_red=junction.spec.turn_on_red and turn.side == Side.KERB,
                is_merge=turn.is_merge,
                critical_gap=rules[junction].critical_gap_s(turn),
                follow_up=rules[junction].follow_up_s(turn),
                first_conflict=len(rows),
                conflict_count=len(conflicts[turn]),
                first_crossing=firsts[index],
                crossing_count=firsts[index + 1] - firsts[index],
            )
            for conflict in conflicts[turn]:
                other, precedence = (
                    self.turn_index[conflict.other],
                    rules[junction].precedence(conflict),
                )
                rows.add(**conflict._asdict() | {"turn": other, "precedence": precedence})
        return turns.table(), rows.table()

    def _from_lane(self, turn: Turn) -> int:
        return self.lane_index[turn.entry.far, turn.entry_lane]

    def _from_way(self, turn: Turn) -> int:
        return self.way_index[turn.entry.far]


def opens_at_m(leg: Leg, lane: int) -> float:
    """Where a lane that leaves a leg begins: 0, unless it is a pocket at the far end."""
    pocket_m, lane_m = leg.far.pockets_m[lane], leg.length_m - leg.line_m - leg.far.line_m
    if not pocket_m:
        return 0.0
    longest_m = lane_m - POCKET_TAPER_M - POCKET_APPROACH_M
    if pocket_m > longest_m:
        cause = f"{pocket_m:g} m does not fit; the road has room for {max(longest_m, 0):.0f} m"
        raise LevelError(f"junctions.{leg.far.place}.pockets.{leg.road}: {cause}")
    return lane_m - pocket_m - POCKET_TAPER_M
