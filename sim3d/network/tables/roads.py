"""Packs ways, lanes and turns. Way `i` leaves leg `i`."""

import numpy as np

from sim3d.geometry import polyline
from sim3d.jit import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.drivers import Drivers
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.calming import humps_on, raised_crossing
from sim3d.network.roads.legs import Leg
from sim3d.network.tables import rows
from sim3d.network.tables.access import drop_dead_ends, set_open_ranges
from sim3d.network.tables.lane_graph import most_changes
from sim3d.network.tables.lanes import LaneFit, box_m, cycling_stress, fit_of, opens_at_m, solid_m
from sim3d.network.tables.paths import Path, Paths, Sampled
from sim3d.network.tables.rows import Control, Side
from sim3d.network.tables.runs import set_runs
from sim3d.network.vehicle_kinds import CARS, HEADWAY_S, VEHICLE_KINDS, kinds_named, members_of

LEAVING_TOWN_WEIGHT = 0.3  # so that vehicles see some of the city before they go
U_TURN_WEIGHT = 0.1
JUNCTION_SPEED_MPS = 6.0  # for planning routes


class RoadPacker:
    def __init__(
        self, level: Level, legs: list[Leg], junctions: list[BuiltJunction], paths: Paths
    ) -> None:
        self.legs = [leg for leg in legs if not leg.is_internal]
        self._level, self._paths = level, paths
        self._road_index = {leg.road: index for index, leg in enumerate(legs[::2])}
        self._junction_at = {leg: junction for junction in junctions for leg in junction.legs}
        self.way_index = {leg: index for index, leg in enumerate(self.legs)}
        self._lanes = [(leg, lane) for leg in self.legs for lane in range(leg.far.lanes_in)]
        self._first_lane = {leg: row for row, (leg, lane) in enumerate(self._lanes) if not lane}
        turns = [turn for junction in junctions for turn in junction.turns]
        self._turns = sorted(turns, key=self._from_lane)
        self.turn_index = {turn: index for index, turn in enumerate(self._turns)}
        # Each movement is known by the first turn that makes it, for cars if any does.
        firsts = {(turn.entry, turn.exit): turn for turn in self._turns[::-1]}
        firsts |= {(t.entry, t.exit): t for t in self._turns[::-1] if t.kinds & CARS}
        self.movements = sorted(firsts.values(), key=self._from_way)
        self._originals: dict[Turn, Sampled] = {}

    def pack_movements(self, packed_turns: Table) -> Table:
        turns, kinds = self.movements, np.zeros(len(self.movements), int)
        np.bitwise_or.at(kinds, packed_turns["movement"], packed_turns["kinds"])
        sides = np.array([turn.side for turn in turns], int)
        weights = np.array([1.0 if turn.exit.far.spec else LEAVING_TOWN_WEIGHT for turn in turns])
        weights *= [self._level.roads[turn.exit.road].popularity for turn in turns]
        return new_table(
            len(turns),
            rows.MOVEMENT,
            from_way=[self._from_way(turn) for turn in turns],
            to_way=[self.way_index[turn.exit] for turn in turns],
            side=sides,
            kinds=kinds,
            is_for_cars=[
                turn.is_for_cars and not own & ~CARS
                for turn, own in zip(turns, kinds.tolist(), strict=True)
            ],
            weight=weights * np.where(sides == Side.BACK, U_TURN_WEIGHT, 1.0),
            free_time=[turn.length_m / JUNCTION_SPEED_MPS for turn in turns],
            is_plain=[not self._junction_at[turn.entry].is_measured for turn in turns],
        )

    def pack_ways(self, lanes: Table, movements: Table) -> Table:
        ways = new_table(
            len(self.legs),
            rows.WAY,
            free_time=[leg.length_m / leg.far.speed_limit_mps for leg in self.legs],
            road=[self._road_index[leg.road] for leg in self.legs],
            popularity=[self._level.roads[leg.road].popularity for leg in self.legs],
            cycling_stress=[cycling_stress(leg.far.section) for leg in self.legs],
            length=[leg.length_m for leg in self.legs],
        )
        set_runs(ways, "lane", lanes["way"])
        set_runs(ways, "movement", movements["from_way"])
        set_runs(ways, "feeder", movements["to_way"])
        return ways

    def pack_lanes(self) -> Table:
        drivers, fits = self._level.drivers, self._fits()
        lanes = new_table(
            len(self._lanes),
            rows.LANE,
            path=[self._lane_path(leg, lane) for leg, lane in self._lanes],
            way=[self.way_index[leg] for leg, _ in self._lanes],
            opens_at=[opens_at_m(leg, lane) for leg, lane in self._lanes],
            speed_limit=[leg.far.lanes[lane].speed_limit_mps for leg, lane in self._lanes],
            control=[self._control_at(leg.far, lane) for leg, lane in self._lanes],
            box=[box_m(leg.far, lane) for leg, lane in self._lanes],
            **{name: fits[name] for name in fits.keys() & set(rows.LANE.names or ())},
        )
        lanes["changes_until"] = lanes["path"]["length"] - [
            solid_m(leg.far) for leg, _ in self._lanes
        ]
        lanes["most_changes"] = most_changes(lanes)
        innermost = [self._first_lane.get(leg.far, 0) + leg.lanes_in - 1 for leg, _ in self._lanes]
        lanes["oncoming_lane"] = np.where(lanes["oncoming_left"], innermost, NONE)
        lanes["speeds"] = self._limits_mps(lanes) * fits["speed_share"][:, None]
        lanes["headway"] = self._calibrated(drivers, "headway_s", HEADWAY_S) * fits["headway_share"]
        car_mps2 = VEHICLE_KINDS[0].acceleration_mps2
        lanes["acceleration"] = self._calibrated(drivers, "acceleration_mps2", car_mps2) / car_mps2
        set_runs(lanes, "turn", [self._from_lane(turn) for turn in self._turns])
        lanes["first_turn"][lanes["turn_count"] == 0] = NONE
        return lanes

    def restrict(self, lanes: Table, turns: Table) -> None:
        """Settle the kinds that may use each, now that both are known."""
        drop_dead_ends(lanes, turns)
        set_open_ranges(lanes, self._fits()["opens_inward"])

    def _fits(self) -> dict[str, Table]:
        fits = [fit_of(leg.far.section, lane) for leg, lane in self._lanes]
        return dict(zip(LaneFit._fields, map(np.array, zip(*fits, strict=True)), strict=True))

    def _limits_mps(self, lanes: Table) -> Table:
        """By lane and kind."""
        limits = lanes["speed_limit"][:, None].repeat(len(VEHICLE_KINDS), axis=1)
        for row, (leg, _) in enumerate(self._lanes):
            for name, limit_kmh in self._level.roads[leg.road].speed_limits_kmh.items():
                (kind,) = members_of(kinds_named([name]))
                limits[row, kind] = self._level.speed_limit_kmh(leg.road, limit_kmh) / 3.6
        return limits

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
            kinds=[turn.kinds for turn in turns],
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
        line = leg.with_heights(leg.between_lines(leg.outbound_m(lane)))
        return self._paths.add(line, humps_on(leg, self._level.roads[leg.road].humps))

    def _turn_path(self, turn: Turn) -> Path:
        if turn.original is None:
            ends = (leg for link in turn.links for leg in (link.entry, link.exit))
            raised = [leg for leg in ends if leg.spec and leg.road in leg.spec.raised_crossings]
            line = polyline.at_height(turn.path, turn.entry.height_m)
            return self._paths.add(line, [raised_crossing(leg) for leg in raised])
        if turn.original not in self._originals:
            line = polyline.at_height(turn.original.path, turn.entry.height_m)
            self._originals[turn.original] = self._paths.sampled(line)
        return self._paths.add_copy(self._originals[turn.original], turn.links[0].node.shift)

    def _control_at(self, leg: Leg, lane: int) -> int:
        junction = self._junction_at.get(leg)
        return Control[junction.control_of(leg, lane).upper()] if junction else Control.GATE

    def _from_lane(self, turn: Turn) -> int:
        return self._first_lane[turn.entry.far] + turn.entry_lane

    def _from_way(self, turn: Turn) -> int:
        return self.way_index[turn.entry.far]
