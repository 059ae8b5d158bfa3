"""Packs gates and streams of arrivals, refusing those that could not get where they are going."""

import heapq
import math
from collections.abc import Iterable

import numpy as np

from sim3d.compiling import NONE, Table, new_table
from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.demand import Arrivals, Mix, VehicleArrivals
from sim3d.network.kinds import VEHICLE_KINDS
from sim3d.network.lane_use import word_for
from sim3d.network.roads import Leg, hand_of
from sim3d.network.tables import GATE, GOAL, STREAM, Rows, Side, Tables

CROSSING_PENALTY_M = 20.0  # what a walker would add to avoid waiting at a kerb


def pack_gates(level: Level, way_index: dict[Leg, int], sidewalks: Table) -> Table:
    gates = new_table(len(level.gates), GATE, sidewalks=NONE)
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
        draining = _reach(exits[exits != NONE], _for_all(tables)[["to_way", "from_way"]])
        for way in np.flatnonzero(tables.ways["lane_count"]):
            if way not in draining:
                cause = f"traffic towards {legs[way].far.place} can never reach a gate"
                raise LevelError(f"roads.{legs[way].road}: {cause}; check one-way roads and turns")


def shares_of(mix: Mix) -> list[float]:
    shares = mix.model_dump()
    return [shares.get(kind.name, 0) / sum(shares.values()) for kind in VEHICLE_KINDS]


def with_streams(level: Level, tables: Tables) -> Tables:
    if level.pedestrian_arrivals:
        costs = [_walk_costs(tables, gate) for gate in range(len(tables.gates))]
        tables = tables._replace(walk_costs=np.concatenate(costs))
    streams, goals, names = Rows(STREAM), Rows(GOAL), list(level.gates)
    for key in ("arrivals", "pedestrian_arrivals"):
        for index, stream in enumerate(getattr(level, key)):
            is_people, first_goal = key != "arrivals", len(goals)
            for gate, share in _goals(level, tables, stream, f"{key}[{index}]").items():
                goals.add(gate=names.index(gate), share=share)
            shares = np.zeros((len(VEHICLE_KINDS), len(Side)))
            if not is_people:
                shares[:] = _turn_shares(level, tables, stream, f"{key}[{index}]")
            streams.add(
                gate=names.index(stream.gate),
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


def _goals(level: Level, tables: Tables, stream: Arrivals, place: str) -> dict[str, float]:
    """The share of a stream that makes for each gate; empty if it turns as it goes."""
    names, gate = list(level.gates), list(level.gates).index(stream.gate)
    wanted = {name: share for name, share in stream.to.items() if share}
    if isinstance(stream, VehicleArrivals):
        if tables.gates["entry_way"][gate] == NONE:
            raise LevelError(f"{place}: no lane leads in from {stream.gate}")
        ways = _reach([tables.gates["entry_way"][gate]], _for_all(tables)[["from_way", "to_way"]])
        reached = [
            name for name, way in zip(names, tables.gates["exit_way"], strict=True) if way in ways
        ]
    else:
        reached = [name for goal, name in enumerate(names) if _can_walk(tables, gate, goal)]
        wanted = wanted or {name: 1.0 for name in reached if name != stream.gate}
        if not wanted:
            raise LevelError(f"{place}: no sidewalk leads from {stream.gate} to another gate")
        reached = [name for name in reached if name != stream.gate]
    for name in wanted:
        if name not in reached:
            raise LevelError(f"{place}.to: there is no way from {stream.gate} to {name}")
    return {name: share / sum(wanted.values()) for name, share in wanted.items()}


def _turn_shares(
    level: Level, tables: Tables, stream: VehicleArrivals, place: str
) -> list[list[float]]:
    way = tables.gates["entry_way"][list(level.gates).index(stream.gate)]
    movements = tables.movements[tables.movements["from_way"] == way]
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


def _for_all(tables: Tables) -> Table:
    """The movements that every kind of vehicle can make."""
    return tables.movements[tables.movements["kinds"] == len(VEHICLE_KINDS)]


def _reach(starts: Iterable[int], edges: Table) -> set[int]:
    onward: dict[int, list[int]] = {}
    for start, end in edges.tolist():
        onward.setdefault(start, []).append(end)
    reached = set(map(int, starts))
    frontier = list(reached)
    while frontier:
        fresh = set(onward.get(frontier.pop(), ())) - reached
        reached |= fresh
        frontier += fresh
    return reached


def _can_walk(tables: Tables, gate: int, goal: int) -> bool:
    starts = [sidewalk for sidewalk in tables.gates["sidewalks"][gate] if sidewalk != NONE]
    costs = tables.walk_costs[goal * len(tables.kerbs) :][: len(tables.kerbs)]
    by_crossing = np.isfinite(costs[np.isin(tables.kerbs["sidewalk"], starts)]).any()
    return bool(by_crossing or np.isin(starts, tables.gates["sidewalks"][goal]).any())


def _walk_costs(tables: Tables, gate: int) -> Table:
    """For each kerb, the distance to a gate for someone who crosses there. Dijkstra's method."""
    kerbs, costs = tables.kerbs, np.full(len(tables.kerbs), math.inf)
    frontier: list[tuple[float, int]] = []

    def offer(sidewalk: Table, along: float, onward_m: float) -> None:
        for kerb in range(sidewalk["first_kerb"], sidewalk["first_kerb"] + sidewalk["kerb_count"]):
            walk_m = abs(kerbs["along"][kerb] - along)
            if sidewalk["is_loop"]:
                walk_m = min(walk_m, sidewalk["path"]["length"] - walk_m)
            crossing_m = tables.crosswalks["length"][kerbs["crosswalk"][kerb]] + CROSSING_PENALTY_M
            heapq.heappush(frontier, (onward_m + walk_m + crossing_m, kerbs["far_kerb"][kerb]))

    for end, index in enumerate(tables.gates["sidewalks"][gate]):
        if index != NONE:
            offer(tables.sidewalks[index], end * tables.sidewalks[index]["path"]["length"], 0.0)
    while frontier:
        cost, kerb = heapq.heappop(frontier)
        if cost < costs[kerb]:
            costs[kerb] = cost
            offer(tables.sidewalks[kerbs["sidewalk"][kerb]], kerbs["along"][kerb], cost)
    return costs
