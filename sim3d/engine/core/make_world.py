"""Builds an empty world from a level, its network and the compiled charts."""

import math

import numpy as np

from sim3d.engine.core import agent_rows, scratch, world
from sim3d.engine.core.world import World
from sim3d.engine.demand.spawn import SLOWEST_MPS
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.geometry.index import index_tables
from sim3d.jit.compiling import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.fields import MAX_POPULATION
from sim3d.machines.compiler import CompiledCharts
from sim3d.network.tables.demand import shares_of
from sim3d.network.tables.loops import find_loops
from sim3d.network.tables.rows import Tables
from sim3d.network.transit.stops import MOST_PLACES
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

SPARE_SLOTS = 500  # of each sort, for agents added beyond the population
MAX_OBSTACLES = 500
MAX_OBSTACLE_M = 20.0
STORAGE_SHARE = 0.5  # of all lane length that vehicles and their gaps may fill
PERSON_LINKS = ("id", "door", "companion", "call", "place", "bus")
WAITING_ALLOWANCE_S = 600.0  # of a walk, in reckoning how many may be on the street at once


def build_world(level: Level, tables: Tables, charts: CompiledCharts, seed: int) -> World:
    run = _run(level, tables, charts, seed)
    vehicles, people = int(run["capacity"][0]), _room_for_people(level, tables)
    has_goals = run["has_trips"][0] or any(stream.to for stream in level.arrivals)
    return World(
        **tables._asdict(),
        **_books(tables),
        **_scratch(tables, vehicles, people),
        states=charts.states,
        rules=charts.rules,
        run=run,
        kinds=np.array([kind[1:] for kind in VEHICLE_KINDS], world.KIND),
        vehicles=new_table(2 * vehicles + 1, agent_rows.VEHICLE, id=NONE, line=NONE, stop=NONE),
        lane_links=new_table(2 * vehicles, world.LINK),
        turn_links=new_table(vehicles, world.LINK),
        people=new_table(people, agent_rows.PERSON, **dict.fromkeys(PERSON_LINKS, NONE)),
        obstacles=new_table(MAX_OBSTACLES, world.OBSTACLE),
        route_costs=np.zeros(len(tables.gates) * len(tables.lanes) * has_goals),
        weather=_weather(level),
    )


def _books(tables: Tables) -> dict[str, Table]:
    """What is kept for each lane, turn, signal, kerb and so on."""
    lanes, calls = len(tables.lanes), tables.stop_calls
    return {
        "controller_states": _controller_states(tables.controllers),
        "aspects": np.full(len(tables.signals), NONE),
        "calls": np.full(len(tables.signals), -2),
        "lane_queues": new_table(lanes, world.QUEUE, first=NONE, last=NONE),
        "turn_queues": new_table(len(tables.turns), world.QUEUE, first=NONE, last=NONE),
        "last_grants": np.full(lanes, -math.inf),
        "exit_claims": np.full(lanes, NONE),
        "promised": np.zeros(lanes),
        "crosswalk_uses": new_table(len(tables.crosswalks), world.CROSSWALK_USE),
        "taken_spots": np.zeros(len(tables.kerbs), np.int64),
        "stream_states": new_table(len(tables.streams), world.STREAM_STATE),
        "gate_lines": np.full(2 * len(tables.gates), NONE),
        "way_delays": np.zeros(len(tables.ways)),
        "qualities": tables.roads["quality"].copy(),
        "call_states": new_table(len(calls), world.CALL_STATE, ride_time=calls["ride_time"]),
        "stop_places": np.full(len(tables.stops) * MOST_PLACES, NONE),
        "movement_tallies": new_table(len(tables.movements), world.MOVEMENT_TALLY),
        "crosswalk_tallies": new_table(len(tables.crosswalks), world.CROSSWALK_TALLY),
    }


def _scratch(tables: Tables, vehicles: int, people: int) -> dict[str, Table]:
    sidewalks, conflicts = len(tables.sidewalks), tables.conflicts
    return index_tables(vehicles, people, MAX_OBSTACLES) | {
        "loop_links": find_loops(tables),
        "conflict_turns": new_table(len(conflicts), scratch.CONFLICT_TURN, turn=conflicts["turn"]),
        "vehicle_notes": new_table(vehicles, scratch.VEHICLE_NOTE),
        "person_notes": new_table(people, scratch.PERSON_NOTE),
        "first_free": new_table(1, scratch.FIRST_FREE),
        "route_queue": np.zeros(len(tables.ways), np.int64),
        "route_queued": np.zeros(len(tables.ways), bool),
        "search": new_table(1, scratch.SEARCH),
        "search_distances": np.full(len(tables.kerbs), math.inf),
        "search_reached": np.zeros(sidewalks, np.int64),
        "search_queue": np.zeros(sidewalks, np.int64),
        "search_marks": np.zeros(sidewalks, np.int64),
        "changes": new_table(vehicles + people + len(tables.signals), scratch.CHANGE),
    }


def _run(level: Level, tables: Tables, charts: CompiledCharts, seed: int) -> Table:
    storage_m = STORAGE_SHARE * (tables.lanes["path"]["length"] - tables.lanes["opens_at"]).sum()
    most = math.ceil(storage_m / (VEHICLE_KINDS[0].length_m + STORAGE_GAP_M)) + 1
    has_streams = level.arrivals or level.bus_lines
    return new_table(
        1,
        world.RUN,
        seed=seed,
        dt=level.settings.tick_s,
        stop_time=level.settings.stop_time_s,
        wanted_vehicles=level.population.vehicles,
        mix=shares_of(level.population.mix),
        has_trips=level.population.routing == "trips",
        capacity=(most if has_streams else min(most, level.population.vehicles)) + SPARE_SLOTS,
        storage=storage_m,
        first_vehicle_state=charts.initial["vehicle"],
        first_person_state=charts.initial["pedestrian"],
        first_bus_state=charts.initial["bus"],
        errand_share=level.population.errands,
        errand_reach=level.population.errand_m,
        pair_share=level.population.pairs,
        slow_share=level.population.slow,
        awaiting=NONE,
    )


def _weather(level: Level) -> Table:
    rain = level.rain
    return new_table(
        1,
        world.WEATHER,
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
    rate = tables.streams["rate"][tables.streams["is_people"]].sum()
    walking = min(rate * (longest_m / SLOWEST_MPS + WAITING_ALLOWANCE_S), MAX_POPULATION)
    # Beyond about one person to a metre of sidewalk, arrivals wait at their gate.
    return int(min(level.population.pedestrians + walking, lengths.sum())) + SPARE_SLOTS


def _controller_states(controllers: Table) -> Table:
    plan = controllers["plan"]
    first_phase = controllers["first_phases"][np.arange(len(plan)), plan]
    columns = {"plan": plan, "next_plan": plan, "phase": first_phase, "forced": 0}
    return new_table(len(controllers), world.CONTROLLER_STATE, **columns)
