"""Packs shaped roads, junctions and sidewalks into the engine's tables."""

from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from sim3d.compiling import NONE, Table, new_table
from sim3d.geometry import polyline
from sim3d.geometry.footprints import last_overlapping
from sim3d.geometry.polyline import Points
from sim3d.network import priority, tables
from sim3d.network.junctions import BuiltJunction, crosswalk_ground
from sim3d.network.roads import HALF_ROAD_M, LANE_WIDTH_M, VERGE_M, Leg, Legs
from sim3d.network.sidewalks import KerbLine
from sim3d.network.signals import plan_phases, signal_id, walk_signal_id
from sim3d.network.tables import BEND_BRAKING_MPS2, Control, Precedence, Tables
from sim3d.network.turns import Turn

SAMPLE_STEP_M = 0.5
SIDEWAYS_MPS2 = 2.2  # what drivers accept in a bend
TOP_SPEED_MPS = 100.0
LEAVING_TOWN_WEIGHT = 0.3  # so that vehicles see some of the city before they go
SIDES = {"left": 1, "straight": 0, "right": -1}


class Rows:
    """A table under construction."""

    def __init__(self, row_type: np.dtype) -> None:
        self._type = row_type
        self._rows: list[tuple[Any, ...]] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, **fields: Any) -> None:
        self._rows.append(tuple(fields[name] for name in self._type.names or ()))

    def table(self) -> Table:
        return np.array(self._rows, self._type)


class Packer:
    """Lane `i` leaves leg `i`. Other rows are numbered in the order of their junctions."""

    def __init__(self, legs: Legs, junctions: dict[str, BuiltJunction]) -> None:
        self._legs, self._junctions = legs, junctions
        turns = [turn for junction in junctions.values() for turn in junction.turns]
        self._turn_index = {turn: index for index, turn in enumerate(turns)}
        crossed = [leg for each in junctions.values() for leg in each.legs if leg.has_crosswalk]
        self._crosswalk_index = {leg: index for index, leg in enumerate(crossed)}
        self._samples: list[Table] = []
        self._sample_count = 0
        self._crossings = Rows(tables.CROSSING)
        self._crossed_by: dict[Leg, list[dict[str, Any]]] = defaultdict(list)
        self.signal_index: dict[str, int] = {}

    def pack(self, kerb_lines: list[KerbLine], sidewalk_width_m: float) -> Tables:
        controllers, phases, signals = self._signals()
        lanes = self._lanes()
        turns, conflicts = self._turns()
        crosswalks = self._crosswalks()
        sidewalks, kerbs = self._sidewalks(kerb_lines, sidewalk_width_m)
        return Tables(
            *(np.concatenate(self._samples), lanes, turns, conflicts, self._crossings.table()),
            *(sidewalks, kerbs, crosswalks, controllers, phases, signals),
        )

    def _path(self, line: Points) -> tuple[int, int, float, float, float]:
        points = polyline.resample(line, SAMPLE_STEP_M)
        length_m, curvature = polyline.length(line), polyline.curvature(points)
        samples = new_table(len(points), tables.SAMPLE, speed=_bend_speeds(points, curvature))
        samples["x"], samples["y"] = points.T
        samples["dx"], samples["dy"] = polyline.directions(points).T
        self._samples.append(samples)
        first, self._sample_count = self._sample_count, self._sample_count + len(samples)
        return first, len(samples), (len(samples) - 1) / length_m, length_m, curvature.max()

    def _signals(self) -> tuple[Table, Table, Table]:
        controllers, phases = Rows(tables.CONTROLLER), Rows(tables.PHASE)
        signals = Rows(tables.SIGNAL)
        for junction in self._junctions.values():
            if junction.spec.control != "signal":
                continue
            first_phase, first_signal = len(phases), len(signals)
            for phase in plan_phases(junction):
                heads = [(signal_id(leg), False) for leg in phase.approaches]
                heads += [(walk_signal_id(leg), True) for leg in phase.crosswalks]
                for name, walk in heads:
                    self.signal_index[name] = len(signals)
                    signals.add(controller=len(controllers), phase=len(phases), is_for_people=walk)
                green = phase.walk_s, phase.flashing_s, phase.green_only_s
                durations = *green, phase.yellow_s, phase.all_red_s
                phases.add(durations=durations, has_crosswalks=bool(phase.crosswalks))
            controllers.add(
                first_phase=first_phase,
                phase_count=len(phases) - first_phase,
                first_signal=first_signal,
                signal_count=len(signals) - first_signal,
            )
        return controllers.table(), phases.table(), signals.table()

    def _lanes(self) -> Table:
        lanes = Rows(tables.LANE)
        for leg in self._legs.all:
            far, junction = self._legs.far_end(leg), self._junctions.get(leg.far_place)
            turns = [turn for turn in junction.turns if turn.entry is far] if junction else []
            lanes.add(
                path=self._path(self._legs.between_lines(leg, -LANE_WIDTH_M / 2)),
                speed_limit=leg.speed_limit_mps,
                control=Control[junction.control_of(far).upper()] if junction else Control.GATE,
                signal=self.signal_index.get(signal_id(far), NONE),
                first_turn=self._turn_index[turns[0]] if turns else NONE,
                turn_count=len(turns),
                starts_at_gate=leg.place not in self._junctions,
            )
        return lanes.table()

    def _turns(self) -> tuple[Table, Table]:
        turns, conflicts = Rows(tables.TURN), Rows(tables.CONFLICT)
        for turn in self._turn_index:
            junction = self._junctions[turn.entry.place]
            first_conflict, first_crossing = len(conflicts), len(self._crossings)
            self._add_conflicts(junction, turn, conflicts)
            self._add_crossings(junction, turn)
            turns.add(
                path=self._path(turn.path),
                from_lane=self._legs.index[self._legs.far_end(turn.entry)],
                to_lane=self._legs.index[turn.exit],
                side=SIDES[turn.direction],
                weight=1.0 if turn.exit.far_place in self._junctions else LEAVING_TOWN_WEIGHT,
                critical_gap=priority.critical_gap_s(junction, turn),
                first_conflict=first_conflict,
                conflict_count=len(conflicts) - first_conflict,
                first_crossing=first_crossing,
                crossing_count=len(self._crossings) - first_crossing,
            )
        return turns.table(), conflicts.table()

    def _add_conflicts(self, junction: BuiltJunction, turn: Turn, conflicts: Rows) -> None:
        for other in junction.turns:
            if last_overlapping(other.swept, turn.swept) < 0:
                continue
            same_lane = other.entry is turn.entry
            rank = Precedence.SAME_LANE if same_lane else priority.precedence(junction, turn, other)
            clear_at = np.transpose([other.clear_of(sweep) for sweep in turn.sweeps])
            conflicts.add(turn=self._turn_index[other], precedence=rank, clear_at=clear_at)

    def _add_crossings(self, junction: BuiltJunction, turn: Turn) -> None:
        for leg in junction.legs:
            if leg.has_crosswalk and max(clear_at := turn.clear_of(crosswalk_ground(leg))) > 0:
                row = {"turn": self._turn_index[turn], "crosswalk": self._crosswalk_index[leg]}
                self._crossings.add(**row, clear_at=clear_at)
                self._crossed_by[leg].append({**row, "clear_at": clear_at})

    def _crosswalks(self) -> Table:
        crosswalks = Rows(tables.CROSSWALK)
        for leg in self._crosswalk_index:
            crosswalks.add(
                length=2 * HALF_ROAD_M,
                signal=self.signal_index.get(walk_signal_id(leg), NONE),
                first_crossing=len(self._crossings),
                crossing_count=len(self._crossed_by[leg]),
            )
            for row in self._crossed_by[leg]:
                self._crossings.add(**row)
        return crosswalks.table()

    def _sidewalks(self, kerb_lines: list[KerbLine], width_m: float) -> tuple[Table, Table]:
        sidewalks, kerbs = Rows(tables.SIDEWALK), Rows(tables.KERB)
        for line in kerb_lines:
            middle = polyline.offset(line.points, VERGE_M + width_m / 2)
            first_kerb = len(kerbs)
            for leg in line.legs:
                # The kerb runs along the left of this leg, and so the right of its far end.
                for end, side in ((leg, 1), (self._legs.far_end(leg), -1)):
                    if end.has_crosswalk:
                        place = _kerb_place(end, side, middle)
                        index = self._crosswalk_index[end]
                        kerbs.add(**place, sidewalk=len(sidewalks), crosswalk=index, far_kerb=NONE)
            sidewalks.add(
                path=self._path(middle),
                half_width=width_m / 2,
                is_loop=polyline.is_loop(middle),
                first_kerb=first_kerb,
                kerb_count=len(kerbs) - first_kerb,
            )
        table = kerbs.table()
        pairs = np.argsort(table["crosswalk"], kind="stable").reshape(-1, 2)
        table["far_kerb"][pairs] = pairs[:, ::-1]
        return sidewalks.table(), table


def _kerb_place(leg: Leg, side: int, sidewalk: Points) -> dict[str, float]:
    pose = leg.crosswalk_pose
    x, y = pose.beside(side * HALF_ROAD_M).at
    dx, dy = -side * polyline.left_of(pose.direction)
    along = shapely.LineString(sidewalk).project(shapely.Point(x, y))
    return {"x": x, "y": y, "dx": dx, "dy": dy, "along": along}


def _bend_speeds(points: Points, curvature: Points) -> Points:
    """The speed at each point from which every bend ahead on the path can be taken in comfort."""
    squared = SIDEWAYS_MPS2 / np.maximum(curvature, SIDEWAYS_MPS2 / TOP_SPEED_MPS**2)
    slack = 2 * BEND_BRAKING_MPS2 * polyline.stations(points)
    return np.sqrt(np.minimum.accumulate((squared + slack)[::-1])[::-1] - slack)
