"""Tells a run in the world's terms."""

import numpy as np

from sim3d.engine.core.codes import Incident
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network.tables.rows import PLANS
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.simulation.agents import present_vehicles
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.berths import describe_berths
from sim3d.simulation.live_edit.ground import points_on
from sim3d.simulation.live_edit.machines import describe_machines
from sim3d.simulation.live_edit.run_state import (
    City,
    Columns,
    RunState,
    column,
    mirrored,
    names_at,
    read_terms,
)


def describe(city: City) -> RunState:
    world, run = city.world, city.world.run
    awaiting = _ids(world.people, run["awaiting"])
    state = describe_network(city) | {
        "run": read_terms(run, run_state.RUN)
        | {
            "awaiting": awaiting,
            "awaited_door": np.where(awaiting == NONE, NONE, run["awaited_door"]),
        },
        "weather": read_terms(world.weather, run_state.WEATHER)
        | describe_machines(world.weather["machine"], city.charts),
        "signals": _signals(city),
        "obstacles": read_terms(world.obstacles[: run["obstacle_count"][0]], run_state.OBSTACLES),
        "vehicles": _vehicles(city),
        "people": _people(city),
    }
    return mirrored(state, city.network.hand)


def describe_network(city: City) -> RunState:
    """The tables that agents refer to by row, each with what has been counted there."""
    level, network, _, world = city
    roads, towards = np.array(network.ways, str).reshape(-1, 2).T
    stops, streams = list(level.bus_stops), world.streams
    is_line = streams["line"] != NONE
    last_went_at = np.full(len(world.ways), -np.inf)
    np.maximum.at(last_went_at, world.lanes["way"], world.last_grants)
    return {
        "ways": {"road": roads, "towards": towards, "delay": world.way_delays.copy()}
        | {"last_went_at": last_went_at, "volumes": world.way_tallies["volumes"].copy()},
        "movements": read_terms(world.movements, run_state.alike("from_way to_way"))
        | read_terms(world.movement_tallies, run_state.MOVEMENTS)
        | {"is_in_phase": movements_in(world, phases_in_use(world))},
        "route_steps": {
            "way": world.route_steps["way"],
            "is_last": world.route_steps["movement"] == NONE,
        },
        "kerbs": read_terms(world.kerbs, run_state.KERBS),
        "crosswalks": read_terms(world.crosswalk_tallies, run_state.CROSSWALKS)
        | {"length": world.crosswalks["length"]},
        "doors": read_terms(world.doors, run_state.alike("x y")),
        "roads": {
            "name": np.array(network.roads, str),
            "quality": world.qualities.copy(),
            "quality_when_new": world.roads["quality"],
            "is_closed": world.closed_roads.copy(),
            "was_closed": np.array([level.roads[name].closed for name in network.roads]),
        },
        "calls": {
            "line": names_at(level.bus_lines, world.stop_calls["line"]),
            "stop": names_at(stops, world.stop_calls["stop"]),
            "ride_time": world.call_states["ride_time"].copy(),
        },
        "streams": read_terms(streams, run_state.alike("is_people rate start end departure_count"))
        | read_terms(world.stream_states, run_state.STREAMS)
        | {
            "gate": names_at(level.gates, np.where(is_line, NONE, streams["gate"])),
            "line": names_at(level.bus_lines, streams["line"]),
            "headway": np.append(world.lines["headway"], 0.0)[streams["line"]],
        },
    }


def controller_of_rings(world: World) -> Table:
    return np.repeat(np.arange(len(world.controllers)), world.controllers["ring_count"])


def phases_in_use(world: World) -> Table:
    """Each ring's, or NONE if it is resting."""
    return np.where(world.rings["is_resting"], NONE, world.rings["phase"])


def movements_in(world: World, phases: Table) -> Table:
    """For each movement, whether it is green in a phase. `phases` has one for each ring."""
    lit = np.append(world.phases["greens"] | world.phases["permits"], 0)[phases]
    greens = np.zeros(len(world.controllers), int)
    np.bitwise_or.at(greens, controller_of_rings(world), lit)
    turns = world.turns[world.turns["signal"] != NONE]
    controllers = world.signals["controller"][turns["signal"]]
    bits = turns["signal"] - world.controllers["first_signal"][controllers]
    return np.bincount(turns["movement"], greens[controllers] >> bits & 1, len(world.movements)) > 0


def _ids(agents: Table, slots: Table) -> Table:
    return np.where(slots == NONE, NONE, agents["id"][slots])


def _signals(city: City) -> Columns:
    """A row for each ring."""
    world, rings, own = city.world, city.world.rings, controller_of_rings(city.world)
    controllers, states = world.controllers[own], world.controller_states[own]
    junctions = {index: name for name, index in city.network.controllers.items()}
    first = world.controllers["first_phases"][own, states["plan"]]
    carries = (rings["overlap"] != 0) | (world.phases["step_count"][rings["phase"]] > 0)
    has_overlap = (np.bincount(own, carries) > 0)[own] & (rings["next_phase"] != NONE)
    now_s = world.run["tick"][0] * world.run["dt"][0] + controllers["cycle_position"]
    return (
        read_terms(states, run_state.CONTROLLERS)
        | read_terms(rings, run_state.RINGS)
        | describe_machines(rings["machine"], city.charts)
        | {
            "junction": np.array([junctions[index] for index in own.tolist()], str),
            "plan": names_at(PLANS, states["plan"]),
            "next_plan": names_at(PLANS, states["next_plan"]),
            "first_plan": names_at(PLANS, controllers["plan"]),
            "phase": np.where(rings["is_resting"], NONE, rings["phase"] - first),
            "overlaps_into": np.where(has_overlap, rings["next_phase"] - first, NONE),
            "is_at_barrier": has_overlap & (states["next_barrier"] != NONE),
            "extra_green": rings["green_ends"] - world.phases["go"][rings["phase"]],
            "calls": _calls(world)[own],
            "cycle_time": now_s - states["cycle_start"],
        }
    )


def _calls(world: World) -> Table:
    """For each controller, a bit for each of its signals that was called in the last tick."""
    called = np.flatnonzero(world.detector_calls >= world.run["tick"][0])
    controllers, calls = world.signals["controller"][called], np.zeros(len(world.controllers), int)
    np.add.at(calls, controllers, 1 << called - world.controllers["first_signal"][controllers])
    return calls


def _vehicles(city: City) -> Columns:
    world, level = city.world, city.level
    vehicles = present_vehicles(world)
    along, lanes, line = vehicles["along"], world.lanes[vehicles["lane"]], vehicles["line"]
    to_line, paths = lanes["path"]["length"] - along, lanes["path"].copy()
    paths[to_line < 0] = world.turns["path"][vehicles["turn"][to_line < 0]]
    nose_x, nose_y = points_on(world.samples, paths, np.where(to_line < 0, -to_line, along))
    line_ends = np.append(world.lines["first_call"] + world.lines["call_count"], 0)[line]
    goals = np.where(
        vehicles["goal"] < len(world.gates), vehicles["goal"], vehicles["task"]["own_goal"]
    )
    calls = np.where(line == NONE, 0, vehicles["service"]["call"])
    return (
        read_terms(vehicles, run_state.VEHICLES)
        | describe_machines(vehicles["machine"], city.charts)
        | describe_berths(world, vehicles)
        | {term: column(vehicles, name) - along for term, name in run_state.VEHICLE_MARKS.items()}
        | {
            "kind": names_at((kind.name for kind in VEHICLE_KINDS), vehicles["kind"]),
            "stream": vehicles["stream"],
            "route_step": vehicles["route_step"],
            "gate": names_at(level.gates, np.where(line == NONE, goals, NONE)),
            "way": lanes["way"],
            "nose_x": nose_x,
            "nose_y": nose_y,
            "to_line": to_line,
            "movement": vehicles["movement"],
            "last_movement": np.append(world.turns["movement"], NONE)[vehicles["last_turn"]],
            "last_junction_movement": vehicles["trip"]["last_movement"],
            "may_enter": vehicles["granted"],
            "must_wait_inside": vehicles["granted"] & ~vehicles["cleared"],
            "overtaken_by": _ids(
                world.vehicles, np.where(vehicles["is_held_still"], NONE, vehicles["passed_by"])
            ),
            "is_clearing": vehicles["clearing"],
            "is_recovering": vehicles["recovering"],
            "adapted_to_wet": vehicles["adapted_to_wet"],
            "adapted_quality": vehicles["adapted_quality"],
            "incident": names_at((each.name.lower() for each in Incident), vehicles["incident"]),
            "line": names_at(level.bus_lines, line),
            "call": np.where(calls < line_ends, calls, NONE),
            "takes_any_gate": calls > line_ends,
            "to_stop": np.append(world.stops["along"], np.nan)[vehicles["stop"]] - along,
        }
    )


def _people(city: City) -> Columns:
    world = city.world
    people = world.people[world.people["id"] != NONE]
    is_on_bus = (people["vehicle"] != NONE) & (world.vehicles["line"][people["vehicle"]] != NONE)
    paths = world.sidewalks["path"][np.maximum(people["sidewalk"], 0)]
    middle_x, middle_y = points_on(world.samples, paths, people["along"])
    is_travelling = (people["call"] != NONE) | is_on_bus
    return (
        read_terms(people, run_state.PEOPLE | run_state.alike("stream kerb door call"))
        | describe_machines(people["machine"], city.charts)
        | {
            "gate": names_at(city.level.gates, people["goal"]),
            "last_call": np.where(is_travelling, people["last_call"], NONE),
            "companion": _ids(world.people, people["companion"]),
            "middle_x": middle_x,
            "middle_y": middle_y,
            "car": _ids(world.vehicles, people["car"]),
            **{f"seat_{k}": np.append(world.seats[k], np.nan)[people["seat"]] for k in "xy"},
            "bus": _ids(world.vehicles, people["vehicle"]),
        }
    )
