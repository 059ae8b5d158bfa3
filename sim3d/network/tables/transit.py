"""Packs bus stops and lines, refusing a line that a bus could not drive."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.level.transit import BusLine
from sim3d.network.kerbside.stops import PULL_IN_ROOM_M, WHEELBASE_M, Stop
from sim3d.network.roads.legs import Leg
from sim3d.network.shortest_paths import least_costs
from sim3d.network.tables import rows as types
from sim3d.network.tables.kerbside import crossing_of
from sim3d.network.tables.lane_graph import BUS_CHANGE_M, BUS_CLEARING_M
from sim3d.network.tables.routes import first_steps, kinds_on_open_streets, steps_at
from sim3d.network.tables.rows import CHANGE_S, Rows, Tables
from sim3d.network.tables.runs import rows_of_runs, table_of
from sim3d.network.tables.walkways import locate_on
from sim3d.network.timetables.departures import Timetables
from sim3d.network.vehicle_kinds import BUS, LONGEST_M

TRAFFIC = 1.6  # a first guess at a ride's time, over its time on empty streets
STOPPING_S = 20.0


def with_transit(
    level: Level, tables: Tables, stops: list[Stop], ways: dict[Leg, int], walks: dict[Leg, int]
) -> Tables:
    """Add the stops, the lines, a stream of buses for each, and the times that they steer by.

    `walks` has the sidewalk on the left of each leg.
    """
    if not stops:
        return tables
    return with_lines(level, _with_stops(tables, stops, ways, walks))


def with_lines(level: Level, tables: Tables) -> Tables:
    """For streets that are closed or open as the tables say."""
    planner, timetables = _Planner(level, tables), Timetables(level, tables.departures)
    lines, calls, costs = Rows(types.LINE), Rows(types.CALL), list(planner.to_stops)
    streams, goals, firsts = [], Rows(types.GOAL), first_steps(level, tables)
    for index, (name, line) in enumerate(level.bus_lines.items()):
        first_step = firsts.get(f"bus_lines.{name}", NONE)
        stream = {"line": index, "start": line.first_s, "end": math.inf, "first_step": first_step}
        stops = [planner.stop_index[stop] for stop in line.stops]
        try:
            course = planner.course_of(line, stops, first_step)
        except LevelError as error:
            raise LevelError(f"bus_lines.{name}{'.route' * bool(line.route)}: {error}") from None
        lines.add(
            driveway=planner.driveway_named(line.end),
            first_call=len(calls),
            call_count=len(stops),
            capacity=line.capacity,
            boarding_time=line.boarding_s,
            **_times_of(line),
        )
        for at, (stop, dwell_s) in enumerate(zip(stops, line.dwells_s(), strict=True)):
            ride_s = TRAFFIC * course.rides_s[at] + max(STOPPING_S, dwell_s)
            leave_s = line.leave_s[at] if line.leave_s else 0.0
            calls.add(
                line=index,
                stop=stop,
                ride_time=ride_s,
                step=course.steps[at],
                dwell=dwell_s,
                leaves_after=leave_s,
            )
        if line.route:
            stream |= {"first_goal": len(tables.goals) + len(goals), "goal_count": 1}
            goals.add(gate=course.last_gate, share=1.0)
        if line.at_s:
            stream |= timetables.add(line.at_s, [line.kind] * len(line.at_s))
        streams.append(stream | {"gate": course.gate, "mix": np.arange(types.KINDS) == BUS})
        costs.append(course.to_end)
    return tables._replace(
        lines=lines.table(),
        stop_calls=calls.table(),
        bus_costs=np.concatenate(costs),
        streams=np.concatenate(
            [tables.streams, table_of(streams, types.STREAM)], dtype=types.STREAM
        ),
        goals=np.concatenate([tables.goals, goals.table()], dtype=types.GOAL),
        departures=timetables.table(),
    )


def _times_of(line: BusLine) -> dict[str, float]:
    if not line.at_s:
        gap_s = line.headway_s
        return {"headway": gap_s, "first": line.first_s, "last": math.inf, "longest_gap": gap_s}
    gaps_s = np.diff(line.at_s)
    return {
        "headway": gaps_s.mean() if len(gaps_s) else 0.0,
        "first": line.at_s[0],
        "last": line.at_s[-1],
        "longest_gap": max(gaps_s.max(initial=line.at_s[0]), *line.leave_s, line.headway_s),
    }


class _Course(NamedTuple):
    gate: int
    last_gate: int  # NONE, unless it has a fixed route
    steps: list[int]  # of that route, for each stop
    rides_s: list[float]  # to each stop from the one before
    to_end: Table  # seconds from each lane


def _with_stops(
    tables: Tables, stops: list[Stop], ways: dict[Leg, int], walks: dict[Leg, int]
) -> Tables:
    rows, berths = Rows(types.STOP), Rows(types.BERTH)
    for stop in stops:
        sidewalk, first = walks[stop.leg.far], int(tables.ways["first_lane"][ways[stop.leg]])
        place = {"lane": first + stop.lane, "along": stop.along_m, "sidewalk": sidewalk}
        place["sidewalk_along"] = locate_on(tables, sidewalk, stop.kerb.at)
        has_berth = stop.swerve.is_bay or stop.crossed_lane is not None
        rows.add(
            **place,
            pull_in=stop.swerve.aside_m,
            pull_in_length=stop.swerve.length_m,
            is_bay=stop.swerve.is_bay,
            berth=len(tables.berths) + len(berths) if has_berth else NONE,
            places=stop.places,
        )
        if has_berth:
            place |= crossing_of(stop.leg, stop.lane, stop.crossed_lane, stop.along_m, first)
            place |= dict(zip("xy", stop.kerb.at, strict=True))
            run_m = stop.swerve.length_m + WHEELBASE_M
            berths.add(**place, aside=-stop.swerve.aside_m, run=run_m, door=NONE, use=NONE)
    both = np.concatenate([tables.berths, berths.table()], dtype=types.BERTH)
    return tables._replace(stops=rows.table(), berths=both)


class _Planner:
    """Times for a bus on empty streets, lane by lane."""

    def __init__(self, level: Level, tables: Tables) -> None:
        self._tables, self._gate_names = tables, list(level.gates)
        self._level, self.stop_names = level, list(level.bus_stops)
        self.stop_index = {name: row for row, name in enumerate(self.stop_names)}
        self._fit_route = kinds_on_open_streets(tables)
        self._driveways = level.driveways()
        movements = tables.movements[tables.turns["movement"]]
        fits = tables.turn_access >> BUS & 1 == 1
        self._turns_s = np.where(fits, movements["free_time"], math.inf)
        self.to_stops = list(self._times_to([self._last_lanes(stop) for stop in tables.stops]))

    def course_of(self, line: BusLine, stops: list[int], first_step: int) -> _Course:
        if not line.route:
            gate = self.entry_gate(line.start, stops[0])
            rides_s = [0.0, *map(self.ride_s, stops[:-1], stops[1:])]
            to_end = self.to_exit(line.end, stops[-1])
            return _Course(gate, NONE, [NONE] * len(stops), rides_s, to_end)
        if not self._fit_route[first_step] >> BUS & 1:
            raise LevelError("no bus can make all of its turns; check closures, widths and corners")
        ends = line.start or "", self._level.last_gate(line.as_departures())
        gate, last_gate = map(self._gate_names.index, ends)
        steps, route_steps = self._steps_of(stops, first_step), self._tables.route_steps
        times_s = [
            self._tables.ways["free_time"][route_steps["way"][first_step:step]].sum()
            + self._time_to(self._tables.stops[stop])
            for step, stop in zip(steps, stops, strict=True)
        ]
        rides_s = [0.0, *(later - earlier for earlier, later in pairwise(times_s))]
        to_end = np.full(len(self._tables.lanes), math.inf)  # it makes for its gate instead
        return _Course(gate, last_gate, steps, rides_s, to_end)

    def _steps_of(self, stops: list[int], first_step: int) -> list[int]:
        """Where along a route each stop is."""
        tables, steps, reached = self._tables, [], (first_step, 0.0)
        route = steps_at(tables.route_steps, first_step)
        for stop in stops:
            lane, along = tables.stops[["lane", "along"]][stop].tolist()
            passes = (
                at for at in route if tables.route_steps["way"][at] == tables.lanes["way"][lane]
            )
            reached = next(((at, along) for at in passes if (at, along) > reached), (NONE, 0.0))
            if reached[0] == NONE:
                raise LevelError(f"it does not pass {self.stop_names[stop]} in its turn")
            steps.append(reached[0])
        return steps

    def entry_gate(self, name: str | None, stop: int) -> int:
        """The named gate, or else the one nearest to a stop."""
        times = [
            min(self.to_stops[stop][self._lanes_of(way)], default=math.inf)
            if self._will_do(gate, name)
            else math.inf
            for gate, way in zip(self._gate_names, self._tables.gates["entry_way"], strict=True)
        ]
        if min(times, default=math.inf) == math.inf:
            raise LevelError(f"a bus cannot get from {name or 'a gate'} to {self.stop_names[stop]}")
        return int(np.argmin(times))

    def to_exit(self, name: str | None, stop: int) -> Table:
        """The time from each lane to the named gate, or else to the nearest."""
        exits = zip(self._gate_names, self._tables.gates["exit_way"], strict=True)
        lanes = [
            lane for gate, way in exits if self._will_do(gate, name) for lane in self._lanes_of(way)
        ]
        costs = self._times_to([dict.fromkeys(lanes, 0.0)])[0]
        last, driveway = self._tables.stops[stop], self.driveway_named(name)
        end_m = math.inf if driveway == NONE else self._tables.gates["along"][driveway]
        is_ahead = last["lane"] in lanes and end_m > last["along"] - LONGEST_M
        if not is_ahead and self._onward(stop, costs) == math.inf:
            raise LevelError(f"a bus cannot get from {self.stop_names[stop]} to {name or 'a gate'}")
        return costs

    def ride_s(self, start: int, end: int) -> float:
        first, second = self._tables.stops[[start, end]]
        if first["lane"] == second["lane"] and first["along"] < second["along"]:
            return self._time_to(second) - self._time_to(first)
        if (time := self._onward(start, self.to_stops[end])) == math.inf:
            names = self.stop_names[start], self.stop_names[end]
            raise LevelError("a bus cannot get from {} to {}".format(*names))
        return time

    def driveway_named(self, name: str | None) -> int:
        return self._gate_names.index(name) if name and name in self._driveways else NONE

    def _will_do(self, gate: str, name: str | None) -> bool:
        """A line uses a driveway only if it names it."""
        return gate == name or (name is None and gate not in self._driveways)

    def _lanes_of(self, way: int) -> list[int]:
        first, count = self._tables.ways[["first_lane", "lane_count"]][way].tolist()
        lanes = range(0) if way == NONE else range(first, first + count)
        return [lane for lane in lanes if self._tables.lane_access[lane] >> BUS & 1]

    def _time_to(self, stop: Table) -> float:
        return float(stop["along"] / self._tables.lanes["speed_limit"][stop["lane"]])

    def _last_lanes(self, stop: Table) -> dict[int, float]:
        """Those of a stop's own road from which a bus can reach it, with the time."""
        room_m = stop["along"] - PULL_IN_ROOM_M[0]
        lanes = self._lanes_of(self._tables.lanes["way"][stop["lane"]])
        last = self._tables.lanes["open_to"][stop["lane"], BUS]
        return {
            lane: self._time_to(stop) + CHANGE_S * changes
            for changes, lane in enumerate(lane for lane in lanes if lane <= last)
            if changes == 0 or room_m > changes * BUS_CHANGE_M
        }

    def _onward(self, index: int, costs: Table) -> float:
        """The time from a stop, by way of the junction ahead."""
        stop, turns = self._tables.stops[index], self._tables.turns
        way = self._tables.ways[self._tables.lanes["way"][stop["lane"]]]
        first, count, way_s = way[["first_lane", "lane_count", "free_time"]].tolist()
        own = slice(*np.searchsorted(turns["from_lane"], [first, first + count]))
        times = self._turns_s[own] + costs[turns["to_lane"][own]]
        return float(way_s - self._time_to(stop) + times.min(initial=math.inf))

    def _times_to(self, targets: list[dict[int, float]]) -> Table:
        """For each set of lanes and their times, the time to it from the start of every lane.

        The search runs backwards. A lane's three nodes are its start, its start once any changes
        of lane are made, and its end.
        """
        lanes, turns = self._tables.lanes, self._tables.turns
        count, ways = len(lanes), self._tables.ways[lanes["way"]]
        first, last = lanes["open_from"][:, BUS], lanes["open_to"][:, BUS]
        lane, beside = rows_of_runs(first, last - first + 1)
        changes = abs(beside - lane)
        has_room = (changes == 0) | (
            lanes["changes_until"][beside] > BUS_CLEARING_M + changes * BUS_CHANGE_M
        )
        edges = (
            (turns["to_lane"], 2 * count + turns["from_lane"], self._turns_s),
            (2 * count + np.arange(count), count + np.arange(count), ways["free_time"]),
            (count + lane, beside, np.where(has_room, changes * CHANGE_S, math.inf)),
        )
        return least_costs(3 * count, edges, targets)[:, :count]
