"""Builds an empty world from a level, its network and the compiled charts."""

import math
from typing import NamedTuple

import numpy as np

from sim3d.engine.core import state_rows
from sim3d.engine.core.scratch_rows import SAMPLES_PER_WORD
from sim3d.engine.core.state_rows import GATE_QUEUES
from sim3d.engine.core.world import World
from sim3d.engine.demand.spawn import PERSON_LENGTH_M, PERSON_WIDTH_M, SLOWEST_MPS
from sim3d.engine.routing.search_rows import search_tables
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.geometry.index import LayerSize, index_tables
from sim3d.jit import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.fields import MAX_POPULATION
from sim3d.level.transit import MOST_PLACES
from sim3d.machines.compiler import CompiledCharts
from sim3d.machines.terms.behaviour import Target
from sim3d.network.tables.access import route_classes
from sim3d.network.tables.demand import population_shares
from sim3d.network.tables.loops import find_loops
from sim3d.network.tables.rows import KINDS, Tables
from sim3d.network.vehicle_kinds import BICYCLE, CAR, CARS, MOTOR, VEHICLE_KINDS

SPARE_SLOTS = 500  # of each sort, for agents added beyond the population
MAX_OBSTACLES = 500
MAX_OBSTACLE_M = 20.0
DESTINATION_COSTS, FEWEST_DESTINATIONS = 8_000_000, 64
STORAGE_SHARE = 0.5  # of all lane length that vehicles and their gaps may fill
CYCLES_IN_TRAFFIC = 0.5  # what cyclists may fill besides, as a share of that
CHANGED_BY_CLOSURES = ("closed_roads", "lane_access", "turn_access", "step_lanes", "bus_costs")
WAITING_ALLOWANCE_S = 600.0  # of a walk, in reckoning how many may be on the street at once


class Room(NamedTuple):
    """How many slots there are."""

    vehicles: int = 0
    people: int = 0


def make_world(
    level: Level, tables: Tables, charts: CompiledCharts, seed: int, least_room: Room
) -> World:
    run = _run(level, tables, charts, seed)
    run["capacity"] = vehicles = max(int(run["capacity"][0]), least_room.vehicles)
    people = max(_room_for_people(level, tables), least_room.people)
    has_goals = run["has_trips"][0] or any(
        stream.to and not stream.route for stream in level.driven().values()
    )
    given = tables._asdict() | _index(vehicles, people)
    given |= {name: given[name].copy() for name in CHANGED_BY_CLOSURES}
    given |= charts.tables | {"run": run, "route_classes": _route_classes(tables, run)}
    given |= {"weather": _weather(level), "loop_links": find_loops(tables)}
    given |= search_tables(tables, given["loop_links"])
    given["kinds"] = np.array([kind[1:] for kind in VEHICLE_KINDS], state_rows.KIND)
    detours = len(given["route_classes"]) * len(tables.gates) * (not has_goals)
    destinations = _room_for_destinations(tables, charts, detours if len(tables.route_steps) else 0)
    sizes = {name: len(each) for name, each in given.items()} | {
        "vehicle_slots": vehicles,
        "vehicles": 2 * vehicles + 2 * len(tables.berths),
        "people": people,
        "bends": len(tables.samples) // SAMPLES_PER_WORD + 1,
        "obstacles": MAX_OBSTACLES,
        "stop_places": len(tables.stops) * MOST_PLACES,
        "gate_queues": GATE_QUEUES * len(tables.gates) + len(tables.doors),
        "route_costs": len(given["route_classes"])
        * len(tables.gates)
        * len(tables.lanes)
        * has_goals,
        "destinations": destinations,
        "destination_costs": destinations * len(tables.lanes),
        "rings": int(tables.controllers["ring_count"].sum()),
        "changes": vehicles + people + len(tables.signals),
    }
    world = World(
        **{
            name: new_table(sizes[each.per], each.row_type) if each.per else given[name]
            for name, each in World.declarations().items()
        }
    )
    _start_from_network(world)
    return world


def _index(vehicles: int, people: int) -> dict[str, Table]:
    return index_tables(
        LayerSize(vehicles, max(math.hypot(each.length_m, each.width_m) for each in VEHICLE_KINDS)),
        LayerSize(people, math.hypot(PERSON_LENGTH_M, PERSON_WIDTH_M)),
        LayerSize(MAX_OBSTACLES, math.hypot(MAX_OBSTACLE_M, MAX_OBSTACLE_M)),
    )


def _route_classes(tables: Tables, run: Table) -> Table:
    kinds, run["route_class"] = np.unique(list(route_classes(tables)), return_inverse=True)
    return new_table(len(kinds), state_rows.ROUTE_CLASS, kind=kinds)


def _start_from_network(world: World) -> None:
    world.qualities[:] = world.roads["quality"]
    world.call_states["ride_time"] = world.stop_calls["ride_time"]
    world.conflict_turns["turn"] = world.conflicts["turn"]
    world.crossing_turns["turn"] = world.crossings["turn"]
    states, plans = world.controller_states, world.controllers["plan"]
    states["plan"] = states["next_plan"] = plans
    firsts = world.controllers["first_phases"][np.arange(len(plans)), plans]
    world.rings["phase"] = np.repeat(firsts, world.controllers["ring_count"])


def _run(level: Level, tables: Tables, charts: CompiledCharts, seed: int) -> Table:
    lanes, mix = tables.lanes, population_shares(level, tables)
    open_m = lanes["path"]["length"] - lanes["opens_at"]
    is_driven = lanes["kinds"] & (CARS if (lanes["kinds"] & CARS).any() else MOTOR) != 0
    storage_m = STORAGE_SHARE * open_m[is_driven].sum()
    cycle_storage_m = STORAGE_SHARE * open_m[~is_driven].sum() + CYCLES_IN_TRAFFIC * storage_m
    most = math.ceil(storage_m / (VEHICLE_KINDS[CAR].length_m + STORAGE_GAP_M)) + 1
    if mix[BICYCLE] or tables.streams["mix"][:, BICYCLE].any():
        most += math.ceil(cycle_storage_m / (VEHICLE_KINDS[BICYCLE].length_m + STORAGE_GAP_M)) + 1
    most = most if (~tables.streams["is_people"]).any() else min(most, level.population.vehicles)
    selections = charts.tables["selections"]
    return new_table(
        1,
        state_rows.RUN,
        seed=seed,
        dt=level.settings.tick_s,
        stop_time=level.settings.stop_time_s,
        wanted_vehicles=level.population.vehicles,
        mix=mix,
        has_trips=level.population.routing == "trips",
        capacity=most + len(tables.berths) + SPARE_SLOTS,
        storage=storage_m,
        cycle_storage=cycle_storage_m,
        drivers_get_out=level.population.drivers_get_out,
        sitting_share=level.population.sitting,
        hand=1 if level.settings.drive == "right" else -1,
        kind_marks=[
            sum((int(kinds) >> kind & 1) << bit for bit, kinds in enumerate(selections["kinds"]))
            for kind in range(KINDS + 1)
        ],
        errand_share=level.population.errands,
        errand_reach=level.population.errand_m,
        pair_share=level.population.pairs,
        slow_share=level.population.slow,
    )


def _room_for_destinations(tables: Tables, charts: CompiledCharts, detours: int) -> int:
    """None, unless some driver's chart names a target, or drivers may leave a fixed route."""
    states = charts.states[~charts.tables["roles"]["is_person"][charts.states["role"]]]
    targets = states["behaviour"]["target"][states["behaviour"]["target"] != NONE]
    has_targets = (charts.tables["targets"]["kind"][targets] != Target.HERE).any()
    wanted = detours + len(tables.ways) * bool(has_targets)
    return min(wanted, max(DESTINATION_COSTS // len(tables.lanes), FEWEST_DESTINATIONS))


def _weather(level: Level) -> Table:
    rain = level.rain
    return new_table(
        1,
        state_rows.WEATHER,
        spell_rate=rain.spells_per_hour / 3600,
        spell_time=rain.spell_s,
        speed_factor=rain.speed_factor,
        gap_factor=rain.gap_factor,
        accident_factor=rain.accident_factor,
        rain_left=rain.spell_s * rain.at_start,
    )


def _room_for_people(level: Level, tables: Tables) -> int:
    lengths = tables.sidewalks["path"]["length"]
    longest_m = tables.walk_costs[np.isfinite(tables.walk_costs)].max(initial=0) + lengths.max(
        initial=0
    )
    streams = tables.streams[tables.streams["is_people"]]
    walking = streams["rate"].sum() * (longest_m / SLOWEST_MPS + WAITING_ALLOWANCE_S)
    walking = min(walking + streams["departure_count"].sum(), MAX_POPULATION)
    # Beyond about one person to a metre of sidewalk, arrivals wait at their gate.
    return int(min(level.population.pedestrians + walking, lengths.sum())) + SPARE_SLOTS
