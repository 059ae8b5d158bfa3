"""Tells a checkpoint of versions 1 to 3, which held only the engine's tables, in the world's terms.

The names and numbers here are those of the engines that wrote such files. They never change.
"""

import hashlib
from collections import Counter

import numpy as np
import shapely

from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.machines.compiler import CompiledCharts
from sim3d.simulation.checkpoints.archive import Arrays
from sim3d.simulation.live_edit.ground import points_on
from sim3d.simulation.live_edit.run_state import Columns, RunState, mirrored, names_at

_STANDARD_CHARTS = ("11d6a0ccfeb3", "4aa8dda6c83b", "a8aadeeea11d", "3b0c22e08ff2")
_CHART_COLUMNS = "states.behaviour states.pace rules.reads rules.needs rules.source rules.dest"
# Each chart's behaviours in order, and after a colon the standard states that had it.
_VEHICLE = (
    "drive:driving,crossing_junction{} give_way:yielding "
    "stop_at_line:stopping_for_signal,stopping_at_sign stop_short:blocked "
    "hold:queuing,waiting_for_green,waiting_at_sign change_lane:changing_lane,going_round "
    "wait_for_lane:waiting_for_lane pass:passing coast:broken_down stop_dead:crashed "
    "stay_put:waiting_to_restart adapt:adapting pull_in:pulling_in open_doors:opening_doors "
    "serve_stop:serving_stop close_doors:closing_doors signal_out:signalling"
)
_CHARTS = {
    "vehicle": _VEHICLE.format(""),
    "bus": _VEHICLE.format(",pulling_out"),
    "pedestrian": "walk:walking,waiting_for_companion walk_round:detouring "
    "go_to_kerb:approaching_kerb,waiting_for_walk ask_to_cross:checking_traffic "
    "cross:crossing,hurrying hold:queuing_for_kerb,blocked turn_back:backing_off "
    "come_out:leaving_door go_in:entering_door walk_to_stop:walking_to_stop "
    "wait_for_bus:waiting_for_bus forget_bus:giving_up_on_bus board:boarding ride:riding "
    "alight:alighting",
    "signal": "walk:green_walk flashing:green_flashing green:green yellow:yellow all_red:all_red "
    "head_start:head_start",
    "weather": "dry:dry rain:raining",
}
_CAUSES = (
    "none following in_the_way exit_full exit_obstructed person_crossing person_waiting "
    "junction_in_use has_priority waited_longer crosswalk_in_use lane_taken looking loop_full"
)
_PLANS = ("concurrent", "lpi", "scramble", "phases")
_KINDS = ("car", "suv", "truck", "bus")
_INCIDENTS = ("none", "breakdown", "accident")
# Terms that were columns, each followed by the column's name if that differs.
_BODY = "id x=box.x y=box.y z=box.z facing_x=box.dx facing_y=box.dy"
_AGENT = f"{_BODY} key speed distance draws=choices stream"
_COPIES = {
    "vehicles": f"{_AGENT} pitch acceleration has_planned_turn=minds_way changed_at lane_wait "
    "goes_round free_speed delay sees_line stood_at_line requested_at=asked_at waited "
    "exit_full_for exit_wait incident_left incident_count shift shift_length movement "
    "pass_aside=passing.aside pass_length=passing.length pull_in_aside=pull_in.aside "
    "pull_in_length=pull_in.length doors=service.doors left_at=service.left_at "
    "wanted_at=service.wanted_at boarded_at=service.boarded_at alighted_at=service.alighted_at "
    "may_enter=granted is_clearing=clearing is_recovering=recovering",
    "people": f"{_AGENT} pace is_slow keeps_right direction stalled spot crossing_line at_kerb "
    "on_road waited kerb_wait is_replaced in_doorway takes_bus place bus_wait kerb "
    "velocity_x=vx velocity_y=vy may_cross=granted",
    "obstacles": f"{_BODY} landed half_length=box.half_length half_width=box.half_width",
    "run": "tick next_id rays wanted_vehicles vehicles_made people_made unplaced_people "
    "people_indoors people_come_out vehicle_ticks person_ticks vehicle_distance person_distance "
    "collisions diversions queue_samples held_back_time people_left errands_done pairs "
    "slow_people boardings alightings bus_wait buses_given_up stops_served stops_missed "
    "breakdowns accidents passes repairs vehicles_left=trips_done",
    "weather": "rain_left dry_left draws spells rain_ticks",
    "controller_states": "phase_time forced is_forced=is_held",
    "streams": "is_people rate start end",
    "stream_states": "arrived next_arrival entered oldest_arrival most_waiting waiting_time "
    "gate_time",
    "movements": "from_way to_way",
    "movement_tallies": "volume delay queue_sum queue_max",
    "crosswalk_tallies": "volume wait",
    "kerbs": "x y crosswalk facing_x=dx facing_y=dy",
}
_MARKS = {"shift_start": "shift_start"} | {
    f"{term}_{end}": f"{swerve}.{end}"
    for term, swerve in (("pass", "passing"), ("pull_in", "pull_in"))
    for end in ("start", "back")
}


def has_standard_charts(arrays: Arrays) -> bool:
    charts = b"".join(arrays[key].tobytes() for key in _CHART_COLUMNS.split())
    return hashlib.sha256(charts).hexdigest()[:12] in _STANDARD_CHARTS


def describe(arrays: Arrays, level: Level, charts: CompiledCharts) -> RunState:
    """States of the user's own take their names from `charts`."""
    old = _Tables(arrays, level, charts)
    state = old.network() | {
        "run": old.run(),
        "weather": old.copies("weather") | old.simple_machines("weather", "weather"),
        "signals": old.signals(),
        "obstacles": old.copies("obstacles", slice(arrays["run.obstacle_count"][0])),
        "vehicles": old.vehicles(),
        "people": old.people(),
    }
    return mirrored(state, 1 if level.settings.drive == "right" else -1)


class _Tables:
    """Version 1 has no buses, errands, rain or incidents, and lacks their columns."""

    def __init__(self, arrays: Arrays, level: Level, charts: CompiledCharts) -> None:
        self._arrays, self._level, self._charts = arrays, level, charts
        self._roads, self._towards = self._name_ways()

    def copies(self, table: str, rows: Table = slice(None)) -> Columns:
        names = (each.partition("=") for each in _COPIES[table].split())
        keys = {term: f"{table}.{column or term}" for term, _, column in names}
        return {term: self._arrays[key][rows] for term, key in keys.items() if key in self._arrays}

    def network(self) -> RunState:
        old, level, lines = self._arrays, self._level, self._or("streams.line", "streams.gate")
        names = dict(zip(self._all("ways.road").tolist(), self._roads, strict=False))
        if len(self._all("qualities")) == len(level.roads):  # or some were too short to be kept
            names = dict(enumerate(level.roads))
        return {
            "ways": {"road": self._roads, "towards": self._towards, "delay": old["way_delays"]},
            "movements": self.copies("movements")
            | self.copies("movement_tallies")
            | {"is_in_phase": self._movements_in_phase()},
            "kerbs": self.copies("kerbs"),
            "crosswalks": self.copies("crosswalk_tallies") | {"length": old["crosswalks.length"]},
            "doors": {axis: self._all(f"doors.{axis}") for axis in "xy"},
            "roads": {
                "name": np.array([*names.values()], str),
                "quality": self._all("qualities")[[*names]],
                "quality_when_new": self._all("roads.quality")[[*names]],
            },
            "calls": {
                "line": names_at(level.bus_lines, self._all("stop_calls.line")),
                "stop": names_at(level.bus_stops, self._all("stop_calls.stop")),
                "ride_time": self._all("call_states.ride_time"),
            },
            "streams": self.copies("streams")
            | self.copies("stream_states")
            | {
                "gate": names_at(level.gates, np.where(lines == NONE, old["streams.gate"], NONE)),
                "line": names_at(level.bus_lines, lines),
                "headway": np.append(self._all("lines.headway"), 0.0)[lines],
            },
        }

    def run(self) -> Columns:
        old, awaiting = self._arrays, self._or("run.awaiting", "run.tick")
        came = old["run.people_made"] + old["stream_states.entered"] @ old["streams.is_people"]
        return (
            {"people_left": came - old["run.person_count"]}
            | self.copies("run")
            | {
                "awaiting": self._ids("people", awaiting),
                "awaited_door": np.where(
                    awaiting == NONE, NONE, self._or("run.awaited_door", "run.tick")
                ),
            }
        )

    def signals(self) -> Columns:
        old, turns = self._arrays, np.flatnonzero(self._arrays["turns.signal"] != NONE)
        plans, phases = old["controller_states.plan"], old["controller_states.phase"]
        first = old["controllers.first_phases"][np.arange(len(plans)), plans]
        junctions = np.zeros(len(plans), self._towards.dtype)
        ways = old["lanes.way"][old["turns.from_lane"][turns]]
        junctions[old["signals.controller"][old["turns.signal"][turns]]] = self._towards[ways]
        overlap, following = (
            self._or(f"controller_states.{name}", "controllers.plan", 0)
            for name in ("kept", "following")
        )
        return (
            self.copies("controller_states")
            | self.simple_machines("controller_states", "signal")
            | {
                "junction": junctions,
                "plan": names_at(_PLANS, plans),
                "next_plan": names_at(_PLANS, old["controller_states.next_plan"]),
                "first_plan": names_at(_PLANS, old["controllers.plan"]),
                "phase": phases - first,
                "overlaps_into": np.where(overlap, following - first, NONE),
                "extra_green": old["controller_states.green_ends"] - old["phases.go"][phases],
            }
        )

    def vehicles(self) -> Columns:
        old = self._arrays
        rows = np.flatnonzero(old["vehicles.id"][: old["run.vehicle_slots"][0]] != NONE)

        def own(name: str, otherwise: float = NONE) -> Table:
            return self._or(f"vehicles.{name}", "vehicles.id", otherwise)[rows]

        along, lane, line = own("along"), own("lane"), own("line")
        to_line, paths = old["lanes.path.length"][lane] - along, self._paths("lanes", lane)
        for name, column in self._paths("turns", own("turn")[to_line < 0]).items():
            paths[name][to_line < 0] = column
        nose = points_on(self._samples(), paths, np.where(to_line < 0, -to_line, along))
        ends = np.append(self._all("lines.first_call") + self._all("lines.call_count"), 0)[line]
        calls, terms = np.where(line == NONE, 0, own("service.call")), self.copies("vehicles", rows)
        drivers, buses = (self._machines("vehicles", chart, rows) for chart in ("vehicle", "bus"))
        return (
            terms
            | {term: np.where(line == NONE, drivers[term], buses[term]) for term in drivers}
            | {term: own(name, 0) - along for term, name in _MARKS.items()}
            | {
                "kind": names_at(_KINDS, own("kind")),
                "gate": names_at(self._level.gates, np.where(line == NONE, own("goal"), NONE)),
                "way": old["lanes.way"][lane],
                "nose_x": nose[0],
                "nose_y": nose[1],
                "to_line": to_line,
                "last_movement": np.append(old["turns.movement"], NONE)[own("last_turn")],
                "adapted_to_wet": own("knows_wet", False),
                "adapted_quality": own("known_quality", 1.0),
                "incident": names_at(_INCIDENTS, own("incident", 0)),
                "line": names_at(self._level.bus_lines, line),
                "call": np.where(calls < ends, calls, NONE),
                "takes_any_gate": calls > ends,
                "to_stop": np.append(self._all("stops.along"), np.nan)[own("stop")] - along,
            }
        )

    def people(self) -> Columns:
        rows = np.flatnonzero(
            self._arrays["people.id"][: self._arrays["run.person_slots"][0]] != NONE
        )
        goal, door, call, last_call, companion, bus = (
            self._or(f"people.{name}", "people.id")[rows]
            for name in ("goal", "door", "call", "last_call", "companion", "bus")
        )
        return (
            self.copies("people", rows)
            | self._machines("people", "pedestrian", rows)
            | {
                "gate": names_at(self._level.gates, goal),
                "door": door,
                "call": call,
                "last_call": np.where((call != NONE) | (bus != NONE), last_call, NONE),
                "companion": self._ids("people", companion),
                "bus": self._ids("vehicles", bus),
            }
        )

    def simple_machines(self, table: str, chart: str) -> Columns:
        """Of a chart that had one state for each behaviour."""
        like = "run.tick" if table == "weather" else "controllers.plan"
        codes, ticks = (
            self._or(f"{table}.mind.{name}", like, 0) for name in ("behaviour", "ticks")
        )
        behaviours, states = zip(*(each.split(":") for each in _CHARTS[chart].split()), strict=True)
        return {
            "state": names_at(states, codes),
            "behaviour": names_at(behaviours, codes),
            "ticks_in_state": ticks,
            "blocked_by": np.full(len(codes), NONE),
        } | dict.fromkeys(("came_from", "reason", "cause"), np.full(len(codes), ""))

    def _machines(self, table: str, chart: str, rows: Table) -> Columns:
        state, rule, ticks, cause, blocked_by = (
            self._arrays[f"{table}.mind.{name}"][rows]
            for name in ("state", "rule", "ticks", "cause", "blocked_by")
        )
        names, behaviours = self._name_states(chart)
        return {
            "state": names_at(names, state),
            "behaviour": names_at(behaviours, state),
            "came_from": names_at(names, np.append(self._arrays["rules.source"], NONE)[rule]),
            "reason": np.full(len(rows), ""),
            "ticks_in_state": ticks,
            "cause": names_at(_CAUSES.split(), cause),
            "blocked_by": blocked_by,
        }

    def _name_states(self, chart: str) -> tuple[list[str], list[str]]:
        """For every state, as if one of this chart's: its name and its behaviour. Of those with
        one behaviour the standard ones came first, and then the user's."""
        key = f"run.first_{chart.replace('pedestrian', 'person')}_state"
        first, seen = self._or(key, "run.tick", 0)[0], Counter[int]()
        listed = [each.split(":") for each in _CHARTS[chart].split()]
        standard = {name for _, states in listed for name in states.split(",")}
        own = [
            s for s in self._charts.states_of[chart] if self._charts.state_names[s] not in standard
        ]
        names, behaviours = [""] * first, [""] * first
        for code in self._arrays["states.behaviour"][first:].tolist():
            behaviour, states = listed[code] if 0 <= code < len(listed) else ("", "")
            users = [
                self._charts.state_names[s]
                for s in own
                if self._charts.behaviour_names[s] == behaviour
            ]
            names.append([*states.split(","), *users, *[""] * seen[code]][seen[code]])
            behaviours.append(behaviour)
            seen[code] += 1
        return names, behaviours

    def _name_ways(self) -> tuple[Table, Table]:
        """Ways came in pairs, for the level's roads in order, but for those within a junction."""
        old = self._arrays
        level = self._level
        hand = 1 if self._level.settings.drive == "right" else -1
        places = {name: each.at for name, each in (level.junctions | level.gates).items()}
        roads = list(level.roads.items())
        lines = [
            shapely.LineString([places[road.start], *(at[:2] for at in road.via), places[road.end]])
            for _, road in roads
        ]
        lanes = (old["ways.first_lane"] + old["ways.lane_count"] - 1)[::2]  # nearest the centre
        paths, spare = self._paths("lanes", lanes), len(roads) - len(lanes)
        spots = [
            points_on(self._samples(), paths, old["lanes.path.length"][lanes] * s)
            for s in (0.1, 0.5, 0.9)
        ]
        points = shapely.points(np.transpose([(x, y * hand) for x, y in spots], (2, 0, 1)))
        names, index = list[tuple[str, str]](), 0
        for place, own in enumerate(np.asarray(points)):
            candidates = np.array(lines[index : place + spare + 1], object)[:, None]
            index += int(shapely.distance(candidates, own).sum(axis=1).argmin()) + 1
            name, road = roads[index - 1]
            names += (name, road.end), (name, road.start)
        columns = np.array(names).reshape(-1, 2)
        return columns[:, 0], columns[:, 1]

    def _movements_in_phase(self) -> Table:
        old, turns = self._arrays, np.flatnonzero(self._arrays["turns.signal"] != NONE)
        signals = old["turns.signal"][turns]
        controllers = old["signals.controller"][signals]
        greens = old["phases.greens"][old["controller_states.phase"][controllers]]
        is_green = greens >> signals - old["controllers.first_signal"][controllers] & 1
        return np.bincount(old["turns.movement"][turns], is_green, len(old["movements.side"])) > 0

    def _paths(self, table: str, rows: Table) -> Columns:
        names = ("first_sample", "sample_count", "samples_per_m")
        return {name: self._arrays[f"{table}.path.{name}"][rows] for name in names}

    def _samples(self) -> Columns:
        return {axis: self._arrays[f"samples.{axis}"] for axis in "xy"}

    def _ids(self, table: str, slots: Table) -> Table:
        return np.where(slots == NONE, NONE, self._arrays[f"{table}.id"][slots])

    def _all(self, key: str) -> Table:
        """A column of a table that may be missing."""
        return self._arrays.get(key, np.zeros(0, int))

    def _or(self, key: str, as_long_as: str, otherwise: float = NONE) -> Table:
        """A column that may be missing from its table."""
        return self._arrays.get(key, np.full(len(self._arrays[as_long_as]), otherwise))
