"""Packs ways, lanes and turns. Way `i` leaves leg `i`."""

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.jit import NONE, Table, new_table
from sim3d.level.drivers import Drivers
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg
from sim3d.network.tables import rows
from sim3d.network.tables.lane_graph import most_changes
from sim3d.network.tables.paths import Path, Paths, Sampled
from sim3d.network.tables.rows import Control, Side
from sim3d.network.tables.runs import set_runs
from sim3d.network.vehicle_kinds import HEADWAY_S, VEHICLE_KINDS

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
        self._lanes = [(leg, lane) for leg in self.legs for lane in range(leg.far.lanes_in)]
        self._first_lane = {leg: row for row, (leg, lane) in enumerate(self._lanes) if not lane}
        turns = [turn for junction in junctions for turn in junction.turns]
        self._turns = sorted(turns, key=self._from_lane)
        self.turn_index = {turn: index for index, turn in enumerate(self._turns)}
        # Each movement is known by the first turn that makes it.
        firsts = {(turn.entry, turn.exit): turn for turn in self._turns[::-1]}
        self.movements = sorted(firsts.values(), key=self._from_way)
        self._originals: dict[Turn, Sampled] = {}

    def pack_movements(self) -> Table:
        turns = self.movements
        sides = np.array([turn.side for turn in turns], int)
        weights = np.array([1.0 if turn.exit.far.spec else LEAVING_TOWN_WEIGHT for turn in turns])
        return new_table(
            len(turns),
            rows.MOVEMENT,
            from_way=[self._from_way(turn) for turn in turns],
            to_way=[self.way_index[turn.exit] for turn in turns],
            side=sides,
            kinds=[turn.kinds for turn in turns],
            weight=weights * np.where(sides == Side.BACK, U_TURN_WEIGHT, 1.0),
            free_time=[turn.length_m / JUNCTION_SPEED_MPS for turn in turns],
            is_plain=[self._junction_at[turn.entry].is_plain for turn in turns],
        )

    def pack_ways(self, lanes: Table, movements: Table) -> Table:
        ways = new_table(
            len(self.legs),
            rows.WAY,
            free_time=[leg.length_m / leg.speed_limit_mps for leg in self.legs],
            road=[self._road_index[leg.road] for leg in self.legs],
            oncoming_lane=[
                self._first_lane[leg.far] + leg.lanes_in - 1 if leg.lanes_in else NONE
                for leg in self.legs
            ],
        )
        set_runs(ways, "lane", lanes["way"])
        set_runs(ways, "movement", movements["from_way"])
        set_runs(ways, "feeder", movements["to_way"])
        return ways

    def pack_lanes(self, drivers: Drivers) -> Table:
        lanes = new_table(
            len(self._lanes),
            rows.LANE,
            path=[self._lane_path(leg, lane) for leg, lane in self._lanes],
            way=[self.way_index[leg] for leg, _ in self._lanes],
            opens_at=[opens_at_m(leg, lane) for leg, lane in self._lanes],
            speed_limit=[leg.speed_limit_mps for leg, _ in self._lanes],
            control=[self._control_at(leg.far) for leg, _ in self._lanes],
        )
        lanes["most_changes"] = most_changes(lanes["path"])
        lanes["headway"] = self._calibrated(drivers, "headway_s", HEADWAY_S)
        car_mps2 = VEHICLE_KINDS[0].acceleration_mps2
        lanes["acceleration"] = self._calibrated(drivers, "acceleration_mps2", car_mps2) / car_mps2
        set_runs(lanes, "turn", [self._from_lane(turn) for turn in self._turns])
        lanes["first_turn"][lanes["turn_count"] == 0] = NONE
        return lanes

    def pack_turns(self, signals: dict[Turn, int]) -> Table:
        """All but their conflicts and crossings."""
        turns = self._turns
        movement_index = {(turn.entry, turn.exit): row for row, turn in enumerate(self.movements)}
        return new_table(
            len(turns),
            rows.TURN,
            path=[self._turn_path(turn) for turn in turns],
            from_lane=[self._from_lane(turn) for turn in turns],
            to_lane=[self._first_lane[turn.exit] + turn.exit_lane for turn in turns],
            movement=[movement_index[turn.entry, turn.exit] for turn in turns],
            signal=[signals.get(turn, NONE) for turn in turns],
            goes_on_red=[
                self._junction_at[turn.entry].spec.turn_on_red and turn.side == Side.KERB
                for turn in turns
            ],
            is_merge=[turn.is_merge for turn in turns],
            is_spare=[turn.is_spare for turn in turns],
            is_on_ring=[self._junction_at[turn.entry].is_ring for turn in turns],
        )

    def _calibrated(self, drivers: Drivers, key: str, usual: float) -> Table:
        """A setting for each lane: that of the junction ahead, or behind, or else the level's.

        A junction's own would do little if its traffic met the level's as soon as it was through.
        """
        at = {leg: getattr(junction.drivers, key) for leg, junction in self._junction_at.items()}
        usual = getattr(drivers, key) or usual
        return np.array([at.get(leg.far) or at.get(leg) or usual for leg, _ in self._lanes])

    def _lane_path(self, leg: Leg, lane: int) -> Path:
        return self._paths.add(leg.with_heights(leg.between_lines(leg.outbound_m(lane))))

    def _turn_path(self, turn: Turn) -> Path:
        if turn.original is None:
            return self._paths.add(polyline.at_height(turn.path, turn.entry.height_m))
        if turn.original not in self._originals:
            line = polyline.at_height(turn.original.path, turn.entry.height_m)
            self._originals[turn.original] = self._paths.sampled(line)
        return self._paths.add_copy(self._originals[turn.original], turn.links[0].node.shift)

    def _control_at(self, leg: Leg) -> int:
        junction = self._junction_at.get(leg)
        return Control[junction.controls[leg].upper()] if junction else Control.GATE

    def _from_lane(self, turn: Turn) -> int:
        return self._first_lane[turn.entry.far] + turn.entry_lane

    def _from_way(self, turn: Turn) -> int:
        return self.way_index[turn.entry.far]


def check_pockets(leg: Leg) -> None:
    for lane in range(leg.far.lanes_in):
        opens_at_m(leg, lane)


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
