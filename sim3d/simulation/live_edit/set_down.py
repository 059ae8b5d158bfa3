"""Sets a run down in a city that has been started, and has nobody in it."""

from contextlib import suppress

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.engine.demand import placement
from sim3d.engine.demand.set_down import slow_to_safe
from sim3d.engine.entry_points import load_set_down
from sim3d.errors import LevelError
from sim3d.geometry.footprints import last_overlapping
from sim3d.geometry.index import STOREY_M
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.simulation.agents import present_vehicles, vehicle_slots
from sim3d.simulation.closures import set_closures
from sim3d.simulation.live_edit import run_state
from sim3d.simulation.live_edit.describe import describe_network
from sim3d.simulation.live_edit.machines import States
from sim3d.simulation.live_edit.matching import Matches
from sim3d.simulation.live_edit.people import set_down_people
from sim3d.simulation.live_edit.run_state import City, Columns, RunState, select, write_terms
from sim3d.simulation.live_edit.signals import set_down_signals
from sim3d.simulation.live_edit.vehicles import set_down_vehicles

EDIT_REACH_M = 6.0  # whoever an edit moves farther than this starts again from rest


def can_carry(old: Level, new: Level) -> bool:
    """On the other side of the road, or by another clock, everyone must start afresh."""
    return (old.settings.drive, old.settings.tick_s) == (new.settings.drive, new.settings.tick_s)


def set_down(state: RunState, was: Level, city: City, reach_m: float) -> None:
    """`was` is the level that it ran on. Whoever has no free place nearby has left."""
    world, state = city.world, run_state.mirrored(state, city.network.hand)
    load_set_down(world)
    same = Matches(state, describe_network(city))
    write_terms(world.run, slice(None), state["run"], run_state.RUN)
    _set_down_records(state, world, same)
    _set_down_closures(state["roads"], city, same)
    _set_down_weather(state["weather"], was, city)
    set_down_signals(state, city, same)
    set_down_vehicles(state, city, same, reach_m)
    set_down_people(state, city, same, reach_m)
    _set_down_trips(state, world, same)
    _count_roles(world)
    _set_down_obstacles(state["obstacles"], world)
    world.first_free[:] = 0
    commands.refresh(world)
    slow_to_safe(world)
    commands.reindex(world)
    _hold_population(state, was, city)


def _set_down_records(state: RunState, world: World, same: Matches) -> None:
    """Measures, wear and arrivals go on where their subject is the same; new streams start now."""

    def write(table: Table, name: str, matched: Table, copies: run_state.Copies) -> None:
        kept = np.flatnonzero(matched != NONE)
        write_terms(table, matched[kept], select(state[name], kept), copies)

    _start_streams_now(world)
    write(world.stream_states, "streams", same.streams, run_state.STREAMS)
    write(world.movement_tallies, "movements", same.movements, run_state.MOVEMENTS)
    write(world.crosswalk_tallies, "crosswalks", same.crosswalks, run_state.CROSSWALKS)
    write(world.call_states, "calls", same.calls, run_state.alike("ride_time"))
    write(world.way_delays, "ways", same.ways, {"delay": ""})
    write(world.way_tallies, "ways", same.ways, run_state.alike("volumes"))
    went_at = np.full(len(world.ways), -np.inf)
    write(went_at, "ways", same.ways, {"last_went_at": ""})
    world.last_grants[:] = went_at[world.lanes["way"]]
    is_as_set = state["roads"]["quality_when_new"] == world.roads["quality"][same.roads[:-1]]
    write(world.qualities, "roads", np.where(is_as_set, same.roads[:-1], NONE), {"quality": ""})


def _start_streams_now(world: World) -> None:
    """A timetable keeps its times, and loses those that are past."""
    states, now_s = world.stream_states, world.run["tick"][0] * world.run["dt"][0]
    firsts, counts = world.streams["first_departure"], world.streams["departure_count"]
    times_s = np.append(world.departures["time"], np.inf)
    past = np.r_[0, np.cumsum(times_s <= now_s)]
    states["skipped"] = skipped = past[firsts + counts] - past[firsts]
    due_s = np.where(skipped < counts, times_s[firsts + skipped], np.inf)
    due_s = np.where(counts > 0, due_s, states["next_arrival"] + now_s)
    states["next_arrival"] = states["oldest_arrival"] = due_s


def _set_down_closures(terms: Columns, city: City, same: Matches) -> None:
    """Those made while it ran hold, unless the level has changed its mind or cannot bear them."""
    is_closed, rows = city.world.closed_roads.copy(), same.roads[:-1]
    if "is_closed" in terms:
        holds = (rows != NONE) & (terms["was_closed"] == is_closed[rows])
        is_closed[rows[holds]] = terms["is_closed"][holds]
    if (is_closed != city.world.closed_roads).any():
        with suppress(LevelError):
            set_closures(city.world, city.level, city.network, is_closed)


def _set_down_trips(state: RunState, world: World, same: Matches) -> None:
    """Whoever's trip has no start on record is left out of the means, which would be too short."""
    vehicles, people = state["vehicles"], state["people"]
    trips = world.vehicles["trip"][: len(vehicles["id"])]
    trips["is_timed"] &= "is_timed" in vehicles
    world.people["walk"]["is_timed"][: len(people["id"])] &= "is_timed" in people
    last = vehicles.get("last_junction_movement", vehicles["last_movement"])
    trips["last_movement"] = same.movements[last]
    world.vehicles["recovering"][: len(trips)] &= trips["last_movement"] != NONE


def _count_roles(world: World) -> None:
    tables = vehicle_slots(world), world.people
    states = [agents["machine"]["state"][agents["id"] != NONE] for agents in tables]
    roles = world.states["role"][np.concatenate(states)]
    world.role_counts[:] = np.bincount(roles, minlength=len(world.roles))


def _set_down_weather(terms: Columns, was: Level, city: City) -> None:
    weather, rain, copies = city.world.weather, city.level.rain, dict(run_state.WEATHER)
    if was.rain.spells_per_hour != rain.spells_per_hour:
        del copies["dry_left"], copies["draws"]
    if was.rain.at_start != rain.at_start:
        del copies["rain_left"]
    write_terms(weather, slice(None), terms, copies)
    States(city, "weather").resume(weather[0]["machine"], terms, 0)


def _set_down_obstacles(terms: Columns, world: World) -> None:
    """One that someone has been moved onto waits to land again."""
    world.run["obstacle_count"] = count = len(terms["id"])
    obstacles = world.obstacles[:count]
    write_terms(obstacles, slice(None), terms, run_state.OBSTACLES)
    boxes = present_vehicles(world)["box"]
    for row in range(count):
        box = obstacles["box"][row : row + 1].copy()
        is_clear = last_overlapping(boxes[abs(boxes["z"] - box["z"]) < STOREY_M], box) < 0
        obstacles["landed"][row] &= is_clear


def _hold_population(state: RunState, was: Level, city: City) -> None:
    """As the level now says, or else as it was: those who lost their ground are replaced."""
    world, now, people = city.world, city.level.population, state["people"]
    if was.population.vehicles != now.vehicles:
        placement.hold_vehicles(world, now.vehicles)
    held = int(((people["stream"] == NONE) & (people["bus"] == NONE)).sum())
    indoors = max(world.run["people_indoors"][0], 0)
    if was.population.pedestrians != now.pedestrians:
        placement.hold_people(world, now.pedestrians)
    elif len(placement.people_held(world)) < held or (indoors and not len(world.doors)):
        placement.hold_people(world, held + world.run["unplaced_people"][0] + indoors)
    commands.reindex(world)
