"""Packs gates and streams of arrivals, refusing those that could not get where they are going."""

import math
from functools import cached_property
from itertools import compress

import numpy as np

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.demand import Arrivals, Mix, VehicleArrivals
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.reachability import Links
from sim3d.network.roads.legs import Leg, hand_of
from sim3d.network.tables.lane_graph import lane_links
from sim3d.network.tables.rows import GATE, GOAL, STREAM, Rows, Side, Tables
from sim3d.network.tables.walk_costs import walk_costs
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

CROSSING_PENALTY_M = 20.0  # what a walker would add to avoid waiting at a kerb


def pack_gates(level: Level, way_index: dict[Leg, int], sidewalks: Table) -> Table:
    gates = new_table(len(level.gates), GATE)
    legs = {leg.place: leg for leg in way_index}
    for gate, leg in zip(gates, (legs[name] for name in level.gates), strict=True):
        gate["entry_way"] = way_index[leg] if leg.far.lanes_in else NONE
        gate["exit_way"] = way_index[leg.far] if leg.lanes_in else NONE
    for end, column in enumerate(("start_gate", "end_gate")):
        at_gate = np.flatnonzero(sidewalks[column] != NONE)
        gates["sidewalks"][sidewalks[column][at_gate], end] = at_gate
    return gates


def check_every_way_drains(tables: Tables, legs: list[Leg]) -> None:
    """Where vehicles can come in, they must be able to get out, from wherever they may drive."""
    exits = tables.gates["exit_way"]
    if (tables.gates["entry_way"] != NONE).any():
        movements = tables.movements[tables.movements["kinds"] == len(VEHICLE_KINDS)]
        backward = Links[int](movements[["to_way", "from_way"]].tolist())
        draining = backward.reached(exits[exits != NONE].tolist())
        for way in np.flatnonzero(tables.ways["lane_count"]).tolist():
            if way not in draining:
                cause = f"traffic towards {legs[way].far.place} can never reach a gate"
                raise LevelError(f"roads.{legs[way].road}: {cause}; check one-way roads and turns")


def shares_of(mix: Mix) -> list[float]:
    shares = mix.model_dump()
    return [shares.get(kind.name, 0) / sum(shares.values()) for kind in VEHICLE_KINDS]


def with_streams(level: Level, tables: Tables) -> Tables:
    if level.pedestrian_arrivals:
        tables = tables._replace(walk_costs=walk_costs(tables, CROSSING_PENALTY_M))
    streams, goals, gates = Rows(STREAM), Rows(GOAL), _Gates(level, tables)
    for key in ("arrivals", "pedestrian_arrivals"):
        for index, stream in enumerate(getattr(level, key)):
            is_people, first_goal, place = key != "arrivals", len(goals), f"{key}[{index}]"
            for gate, share in gates.goals_of(stream, place).items():
                goals.add(gate=gates.index[gate], share=share)
            shares = np.zeros((len(VEHICLE_KINDS), len(Side)))
            if not is_people:
                shares[:] = _turn_shares(level, gates.movements_from(stream.gate), stream, place)
            streams.add(
                gate=gates.index[stream.gate],
                is_people=is_people,
                rate=stream.per_hour / 3600,
                each_second=stream.each_second,
                start=stream.from_s,
                end=math.inf if stream.until_s is None else stream.until_s,
                mix=0.0 if is_people else shares_of(stream.mix or level.population.mix),
                has_shares=shares.any(axis=1),
                shares=shares,
                first_goal=first_goal,
                goal_count=len(goals) - first_goal,
                line=NONE,
            )
    return tables._replace(streams=streams.table(), goals=goals.table())


class _Gates:
    """Where traffic can get to from each gate."""

    def __init__(self, level: Level, tables: Tables) -> None:
        self._tables, self.index = tables, {name: row for row, name in enumerate(level.gates)}
        self._in_reach: dict[tuple[str, bool], list[str]] = {}

    def goals_of(self, stream: Arrivals, place: str) -> dict[str, float]:
        """The share of a stream that makes for each gate; empty if it turns as it goes."""
        start, is_people = stream.gate, not isinstance(stream, VehicleArrivals)
        if not is_people and self._entry_way(start) == NONE:
            raise LevelError(f"{place}: no lane leads in from {start}")
        wanted = {name: share for name, share in stream.to.items() if share}
        if not wanted and not is_people:
            return {}
        if (key := (start, is_people)) not in self._in_reach:
            self._in_reach[key] = self._on_foot(start) if is_people else self._by_road(start)
        wanted = wanted or dict.fromkeys(self._in_reach[key], 1.0)
        if not wanted:
            raise LevelError(f"{place}: no sidewalk leads from {start} to another gate")
        in_reach, total = set(self._in_reach[key]), sum(wanted.values())
        for name in wanted:
            if name not in in_reach:
                raise LevelError(f"{place}.to: there is no way from {start} to {name}")
        return {name: share / total for name, share in wanted.items()}

    def movements_from(self, gate: str) -> Table:
        way = self._tables.ways[self._entry_way(gate)]
        return self._tables.movements[way["first_movement"] :][: way["movement_count"]]

    def _entry_way(self, gate: str) -> int:
        return int(self._tables.gates["entry_way"][self.index[gate]])

    @cached_property
    def _onward(self) -> Links[int]:
        return lane_links(self._tables)

    def _by_road(self, start: str) -> list[str]:
        lanes = self._tables.lanes
        first = np.flatnonzero((lanes["way"] == self._entry_way(start)) & (lanes["opens_at"] == 0))
        ways = set(lanes["way"][list(self._onward.reached(first.tolist()))].tolist())
        exits = zip(self.index, self._tables.gates["exit_way"].tolist(), strict=True)
        return [name for name, way in exits if way in ways]

    def _on_foot(self, start: str) -> list[str]:
        sidewalks, kerbs = self._tables.gates["sidewalks"], self._tables.kerbs
        own = [sidewalk for sidewalk in sidewalks[self.index[start]] if sidewalk != NONE]
        costs = self._tables.walk_costs.reshape(len(sidewalks), len(kerbs))
        by_crossing = np.isfinite(costs[:, np.isin(kerbs["sidewalk"], own)]).any(axis=1)
        is_in_reach = by_crossing | np.isin(sidewalks, own).any(axis=1)
        return [name for name in compress(self.index, is_in_reach) if name != start]


def _turn_shares(
    level: Level, movements: Table, stream: VehicleArrivals, place: str
) -> list[list[float]]:
    possible, mix = movements["side"], shares_of(stream.mix or level.population.mix)
    words = {side: word_for(side, hand_of(level)) for side in Side}
    rows = []
    for index, kind in enumerate(VEHICLE_KINDS):
        given = dict(stream.turns_by_kind).get(kind.name, stream.turns)  # type: ignore[call-overload]
        rows.append([getattr(given, words[side]) if given else 0.0 for side in Side])
        for side in Side:
            if rows[-1][side] and len(possible) > 1 and side not in possible:
                raise LevelError(
                    f"{place}.turns: traffic from {stream.gate} cannot go {words[side]}"
                )
        open_to_it = possible[movements["kinds"] > index]
        if given and mix[index] and len(possible) > 1 and not any(rows[-1][s] for s in open_to_it):
            raise LevelError(f"{place}.turns: a {kind.name} cannot make any of these turns")
    return rows
