"""Builds an empty world from a level, its network and the compiled charts."""

import math

import numpy as np

from sim3d.compiling import NONE, Table, new_table
from sim3d.engine import commands, state
from sim3d.engine.state import World
from sim3d.geometry.index import index_tables
from sim3d.level import Level
from sim3d.machines.compiler import CompiledCharts
from sim3d.network.kinds import LONGEST_M, PERSON_LENGTH_M, PERSON_WIDTH_M, VEHICLE_KINDS, WIDEST_M
from sim3d.network.tables import Tables

SPARE_SLOTS = 500  # of each sort, for agents added beyond the population
MAX_OBSTACLES = 500
MAX_OBSTACLE_M = 20.0
STORAGE_SHARE = 0.5  # of all lane length that vehicles and their gaps may fill
LOG_TICKS = 4  # the log holds this many ticks in which everything changes


def build_world(level: Level, tables: Tables, charts: CompiledCharts, seed: int) -> World:
    vehicles = level.population.vehicles + SPARE_SLOTS
    people = level.population.pedestrians + SPARE_SLOTS
    bodies = {
        math.hypot(LONGEST_M, WIDEST_M): vehicles,
        math.hypot(PERSON_LENGTH_M, PERSON_WIDTH_M): people,
        math.hypot(MAX_OBSTACLE_M, MAX_OBSTACLE_M): MAX_OBSTACLES,
    }
    world = World(
        **tables._asdict(),
        **index_tables(bodies),
        entry_lanes=np.flatnonzero(tables.lanes["starts_at_gate"]),
        states=charts.states,
        rules=charts.rules,
        run=_run(level, tables, charts, seed),
        kinds=_kinds(level),
        vehicles=new_table(vehicles, state.VEHICLE, id=NONE),
        people=new_table(people, state.PERSON, id=NONE),
        obstacles=new_table(MAX_OBSTACLES, state.OBSTACLE),
        controller_states=new_table(
            len(tables.controllers), state.CONTROLLER_STATE, phase=tables.controllers["first_phase"]
        ),
        aspects=np.full(len(tables.signals), NONE),
        lane_queues=new_table(len(tables.lanes), state.QUEUE, first=NONE, last=NONE),
        lane_links=new_table(vehicles, state.LINK),
        turn_queues=new_table(len(tables.turns), state.QUEUE, first=NONE, last=NONE),
        turn_links=new_table(vehicles, state.LINK),
        promised=np.zeros(len(tables.lanes)),
        crosswalk_uses=new_table(len(tables.crosswalks), state.CROSSWALK_USE),
        taken_spots=np.zeros(len(tables.kerbs), np.int64),
        changes=new_table(LOG_TICKS * (vehicles + people + len(tables.signals)), state.CHANGE),
    )
    return world


def start_signals(world: World, charts: CompiledCharts) -> None:
    for index in range(len(world.controllers)):
        commands.start_controller(world, index, charts.initial["signal"])


def _run(level: Level, tables: Tables, charts: CompiledCharts, seed: int) -> Table:
    return new_table(
        1,
        state.RUN,
        seed=seed,
        dt=level.settings.tick_s,
        stop_time=level.settings.stop_time_s,
        wanted_vehicles=level.population.vehicles,
        storage=STORAGE_SHARE * tables.lanes["path"]["length"].sum(),
        first_vehicle_state=charts.initial["vehicle"],
        first_person_state=charts.initial["pedestrian"],
    )


def _kinds(level: Level) -> Table:
    mix = level.population.mix.model_dump()
    rows = [(*kind[1:], mix.get(kind.name, 0) / sum(mix.values())) for kind in VEHICLE_KINDS]
    return np.array(rows, state.KIND)
