"""Packs gates and streams of arrivals, refusing those that could not get where they are going."""

import math
from functools import cache, cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.demand import Mix, PedestrianArrivals, Population, VehicleArrivals
from sim3d.level.schema import Driven
from sim3d.level.timetable import Departures
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.kerbside.driveways import IN_ORDER_M, Driveway
from sim3d.network.reachability import Links
from sim3d.network.roads.legs import Leg, hand_of
from sim3d.network.tables.access import route_classes
from sim3d.network.tables.lane_graph import onward_lanes
from sim3d.network.tables.routes import first_steps, kinds_on_open_streets, kinds_that_follow
from sim3d.network.tables.rows import GATE, GOAL, STREAM, Rows, Side, Tables
from sim3d.network.tables.runs import table_of
from sim3d.network.tables.walk_costs import walk_costs
from sim3d.network.timetables.departures import Timetables, pack_vehicle_types
from sim3d.network.vehicle_kinds import MOTOR, VEHICLE_KINDS


def pack_gates(
    level: Level, way_index: dict[Leg, int], sidewalks: Table, driveways: list[Driveway]
) -> Table:
    gates = new_table(len(level.gates), GATE)
    rows, legs = dict(zip(level.gates, gates, strict=True)), {leg.place: leg for leg in way_index}
    for driveway in driveways:
        gate = rows[driveway.name]
        gate["entry_way"] = gate["exit_way"] = way_index[driveway.leg]
        gate["is_driveway"], gate["along"] = True, driveway.along_m
        gate["x"], gate["y"] = driveway.kerb.at
    for gate, leg in ((rows[name], legs[name]) for name in level.end_gates()):
        gate["entry_way"] = way_index[leg] if leg.far.lanes_in else NONE
        gate["popularity"] = level.roads[leg.road].popularity * bool(leg.far.lanes_in)
        gate["exit_way"] = way_index[leg.far] if leg.lanes_in else NONE
    for end, column in enumerate(("start_gate", "end_gate")):
        at_gate = np.flatnonzero(sidewalks[column] != NONE)
        gates["sidewalks"][sidewalks[column][at_gate], end] = at_gate
    return gates


def check_every_way_drains(tables: Tables, legs: list[Leg]) -> None:
    """Where a road leads in from a gate, vehicles must be able to get out from everywhere."""
    exits = tables.gates["exit_way"]
    if (tables.gates["entry_way"][~tables.gates["is_driveway"]] != NONE).any():
        movements = tables.movements[~tables.movements["is_for_cars"]]
        backward = Links[int](movements[["to_way", "from_way"]].tolist())
        draining = backward.reached(exits[exits != NONE].tolist())
        for way in np.flatnonzero(tables.ways["lane_count"]).tolist():
            if way not in draining:
                cause = f"traffic towards {legs[way].far.place} can never reach a gate"
                raise LevelError(f"roads.{legs[way].road}: {cause}; check one-way roads and turns")


def shares_of(mix: Mix) -> list[float]:
    shares = mix.model_dump()
    return [shares.get(kind.name, 0) / sum(shares.values()) for kind in VEHICLE_KINDS]


def kinds_let_in(tables: Tables) -> int:
    """Those that can come in; or with no gate, that have a lane."""
    lanes, entries = tables.lanes, tables.gates["entry_way"][~tables.gates["is_driveway"]]
    is_entry = np.isin(lanes["way"], entries) | (entries == NONE).all()
    return int(np.bitwise_or.reduce(tables.lane_access[is_entry]))


def population_shares(level: Level, tables: Tables) -> list[float]:
    """The population's mix, of the kinds that are let in."""
    if not level.population.vehicles:
        return shares_of(level.population.mix)
    is_own = level.population.mix != Population().mix
    return _among(
        shares_of(level.population.mix),
        kinds_let_in(tables),
        is_own,
        "population.mix",
        "can use these streets",
    )


def _among(shares: list[float], kinds: int, is_own: bool, place: str, ability: str) -> list[float]:
    """A mix that was written for the place is refused; any other loses what does not fit."""
    kept = [share * (kinds >> kind & 1) for kind, share in enumerate(shares)]
    if kept == shares:
        return shares
    if is_own or not any(kept):
        kind = next(VEHICLE_KINDS[at] for at, share in enumerate(shares) if share > kept[at])
        raise LevelError(f"{place}: no {kind.name} {ability}; check closures, widths and corners")
    return [share / sum(kept) for share in kept]


def with_streams(level: Level, tables: Tables) -> Tables:
    """Those that come by gates, but for the buses of lines."""
    if level.pedestrian_arrivals:
        tables = tables._replace(walk_costs=walk_costs(tables))
    goals, gates, steps = Rows(GOAL), Gates(level, tables), first_steps(level, tables)
    timetables, rows = Timetables(level, tables.departures[:0]), []
    for key in ("arrivals", "pedestrian_arrivals", "departures"):
        for index, stream in enumerate(getattr(level, key)):
            place, first_goal = f"{key}[{index}]", len(goals)
            step = steps.get(place, NONE)
            if isinstance(stream, Departures):
                row = timetables.add(stream.at_s, stream.kinds())
                mix = gates.mix_of(stream, timetables.shares_of(stream.kinds()), True, step, place)
                own = row | {"mix": mix}
            else:
                own = _arrivals_row(level, gates, stream, step, place)
            for gate, share in gates.goals_of(stream, place).items():
                goals.add(gate=gates.index[gate], share=share)
            own |= {"first_goal": first_goal, "goal_count": len(goals) - first_goal}
            rows.append(own | {"gate": gates.index[stream.gate], "first_step": step})
    return tables._replace(
        streams=table_of(rows, STREAM),
        goals=goals.table(),
        departures=timetables.table(),
        vehicle_types=pack_vehicle_types(level),
    )


def _arrivals_row(
    level: Level,
    gates: "Gates",
    stream: VehicleArrivals | PedestrianArrivals,
    first_step: int,
    place: str,
) -> dict[str, Any]:
    row: dict[str, Any] = {
        "rate": stream.per_hour / 3600,
        "each_second": stream.each_second,
        "start": stream.from_s,
        "end": math.inf if stream.until_s is None else stream.until_s,
    }
    if isinstance(stream, PedestrianArrivals):
        return row | {"is_people": True, "shuns": gates.shunned_by(stream, hand_of(level), place)}
    wanted = shares_of(stream.mix or level.population.mix)
    row["mix"] = mix = gates.mix_of(stream, wanted, stream.mix is not None, first_step, place)
    if stream.turns or stream.turns_by_kind:
        shares = _turn_shares(level, gates.movements_from(stream.gate), stream, mix, place)
        row |= {"shares": shares, "has_shares": np.any(shares, axis=1)}
    return row


class Gates:
    """Where traffic can get to from each gate."""

    def __init__(self, level: Level, tables: Tables) -> None:
        self._tables, self.index = tables, {name: row for row, name in enumerate(level.gates)}
        self._level, self._kinds_at = level, cache(self._kinds_let_in)
        self._fit_route = kinds_on_open_streets(tables)
        self._follow_route = kinds_that_follow(tables, tables.step_lanes)
        self._on_foot, self.driven_to = cache(self._walked_to), cache(self._driven_to)
        self._onward = cache(partial(onward_lanes, tables))
        self._has_driveways = tables.gates["is_driveway"].any()

    def mix_of(
        self, stream: Driven, mix: list[float], is_own: bool, first_step: int, place: str
    ) -> list[float]:
        """Of the kinds that can come in at its gate, and get to all of its goals."""
        start, way = stream.gate, self._entry_way(stream.gate)
        if way == NONE:
            raise LevelError(f"{place}: no lane leads in from {start}")
        kinds = self._kinds_at(start)
        shares = _among(mix, kinds, is_own, place, f"can get anywhere from {start}")
        key = f"{place}.route" if stream.route else f"{place}.to"
        self._check_has_end(stream, shares, place)
        if stream.route:
            kinds &= int(self._fit_route[first_step])
            shares = _among(mix, kinds, is_own, key, "can make all of its turns")
            if not kinds & ~self._follow_route[first_step]:  # or else some go round a closure
                return shares
        for goal in self._wanted(stream):
            able = (
                k for k, share in enumerate(shares) if share and goal in self.driven_to(start, k)
            )
            if not (kinds := kinds & sum(1 << kind for kind in able)):
                raise LevelError(f"{key}: there is no way from {start} to {goal}")
            shares = _among(mix, kinds, is_own, key, f"can get from {start} to {goal}")
        return shares

    def _check_has_end(self, stream: Driven, shares: list[float], place: str) -> None:
        """Only those who are bound for a driveway leave by it."""
        start = stream.gate
        if len(stream.route) == 1:
            end = self._level.last_gate(stream)
            if self._lead_m(start, end) < -IN_ORDER_M:
                raise LevelError(f"{place}.route: {end} lies behind {start}; go round the block")
        elif self._has_driveways and not (stream.route or stream.to):
            ends = self.driven_to(start, int(np.argmax(shares)))
            if all(self._level.gates[name].road for name in ends):
                raise LevelError(f"{place}: only driveways can be reached, so name one in `to`")

    def _lead_m(self, start: str, end: str) -> float:
        """How far one driveway is beyond another on its road; infinite for any other two gates."""
        first, last = (self._tables.gates[self.index[name]] for name in (start, end))
        are_beside = first["is_driveway"] and last["is_driveway"]
        is_same_way = first["entry_way"] == last["exit_way"]
        return float(last["along"] - first["along"]) if are_beside and is_same_way else math.inf

    def goals_of(self, stream: Driven | PedestrianArrivals, place: str) -> dict[str, float]:
        """The share of a stream that makes for each gate; empty if it turns as it goes."""
        start, wanted = stream.gate, self._wanted(stream)
        if isinstance(stream, PedestrianArrivals):
            wanted = wanted or dict.fromkeys(self._on_foot(start), 1.0)
            if not wanted:
                raise LevelError(f"{place}: no sidewalk leads from {start} to another gate")
            for name in sorted(wanted.keys() - self._on_foot(start)):
                raise LevelError(f"{place}.to: there is no way from {start} to {name}")
        return {name: share / sum(wanted.values()) for name, share in wanted.items()}

    def shunned_by(self, stream: PedestrianArrivals, hand: int, place: str) -> tuple[bool, bool]:
        """A gate's second sidewalk is on the kerb side of those who come in."""
        if stream.sidewalk == "either":
            return False, False
        end = int(stream.sidewalk == word_for(Side.KERB, hand))
        if self._tables.gates["sidewalks"][self.index[stream.gate], end] == NONE:
            raise LevelError(f"{place}.sidewalk: there is none on the {stream.sidewalk}")
        return end != 0, end != 1

    def movements_from(self, gate: str) -> Table:
        """With the kinds that each is open to just now."""
        tables, way = self._tables, self._tables.ways[self._entry_way(gate)]
        movements = tables.movements[way["first_movement"] :][: way["movement_count"]].copy()
        for row, movement in enumerate(movements, way["first_movement"]):
            movement["kinds"] = np.bitwise_or.reduce(
                tables.turn_access[tables.turns["movement"] == row]
            )
        return movements

    def _wanted(self, stream: Driven | PedestrianArrivals) -> dict[str, float]:
        if not isinstance(stream, PedestrianArrivals) and stream.route:
            return {self._level.last_gate(stream): 1.0}
        return {name: share for name, share in stream.to.items() if share}

    def _kinds_let_in(self, gate: str) -> int:
        return int(np.bitwise_or.reduce(self._tables.lane_access[self._entry_lanes(gate)]))

    def _entry_way(self, gate: str) -> int:
        return int(self._tables.gates["entry_way"][self.index[gate]])

    def _entry_lanes(self, gate: str) -> Table:
        way = self._tables.ways[self._entry_way(gate)]
        lanes = way["first_lane"] + np.arange(way["lane_count"])
        return lanes[self._tables.lanes["opens_at"][lanes] == 0]

    def _driven_to(self, start: str, kind: int) -> set[str]:
        lanes = self._entry_lanes(start)
        first = lanes[self._tables.lane_access[lanes] >> kind & 1 == 1].tolist()
        onward = self._onward(self._classes[kind])
        ways = set(self._tables.lanes["way"][list(onward.reached(onward.next_to(first)))].tolist())
        own = self._entry_way(start) if first else None
        exits = zip(self.index, self._tables.gates["exit_way"].tolist(), strict=True)
        return {
            name
            for name, way in exits
            if way in ways or (way == own and self._lead_m(start, name) > IN_ORDER_M)
        }

    @cached_property
    def _classes(self) -> list[int]:
        return list(route_classes(self._tables))

    def _walked_to(self, start: str) -> list[str]:
        sidewalks, kerbs = self._tables.gates["sidewalks"], self._tables.kerbs
        own = [sidewalk for sidewalk in sidewalks[self.index[start]] if sidewalk != NONE]
        costs = self._tables.walk_costs.reshape(len(sidewalks), len(kerbs))
        by_crossing = np.isfinite(costs[:, np.isin(kerbs["sidewalk"], own)]).any(axis=1)
        is_in_reach = by_crossing | np.isin(sidewalks, own).any(axis=1)
        return [name for name in compress(self.index, is_in_reach) if name != start]


def _turn_shares(
    level: Level, movements: Table, stream: VehicleArrivals, mix: list[float], place: str
) -> list[list[float]]:
    possible = movements["side"]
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
        open_to_it = possible[movements["kinds"] >> index & 1 == 1]
        for side in (side for side in Side if rows[-1][side] and mix[index]):
            if (
                side in possible
                and kind.name != "bicycle"
                and not (movements["kinds"][possible == side] & MOTOR).any()
            ):
                raise LevelError(
                    f"{place}.turns: the way {words[side]} from {stream.gate} is closed"
                )
        if given and mix[index] and len(possible) > 1 and not any(rows[-1][s] for s in open_to_it):
            raise LevelError(f"{place}.turns: a {kind.name} cannot make any of these turns")
    return rows
