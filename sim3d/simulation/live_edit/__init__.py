"""Carries a running city over to a changed level. The old one is left as it was."""

from typing import NamedTuple

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.engine.demand import placement
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.network import Network
from sim3d.simulation.live_edit.matching import Matches
from sim3d.simulation.live_edit.people import carry_people
from sim3d.simulation.live_edit.vehicles import carry_vehicles

FIRST_COUNTER = "tick"  # in a run's row, all that follows its settings
_WEATHER_SO_FAR = ["machine", "rain_left", "spells", "rain_ticks"]


class City(NamedTuple):
    level: Level
    network: Network
    world: World


def can_carry(old: Level, new: Level) -> bool:
    """On the other side of the road, or by another clock, everyone must start afresh."""
    return (old.settings.drive, old.settings.tick_s) == (new.settings.drive, new.settings.tick_s)


def carry(old: City, new: City) -> None:
    """`new` has been started, and has nobody in it."""
    same = Matches((old.level, new.level), (old.network, new.network))
    names = old.world.run.dtype.names
    for name in names[names.index(FIRST_COUNTER) :]:
        new.world.run[name] = old.world.run[name]
    new.world.obstacles[:] = old.world.obstacles
    for name in old.network.controllers.keys() & new.network.controllers.keys():
        _carry_signals(old, new, name)
    _carry_records(old.world, new.world, same)
    carry_people(old.world, new.world, same, carry_vehicles(old.world, new.world, same))
    _carry_weather(old, new)
    commands.refresh(new.world)
    _hold_population(old, new)


def _carry_signals(old: City, new: City, junction: str) -> None:
    """If the phases are the same, the running one goes on, to its new length."""
    indices = [city.network.controllers[junction] for city in (old, new)]
    was, now = old.world.controllers[indices[0]], new.world.controllers[indices[1]]
    state = old.world.controller_states[indices[:1]][0]  # a copy
    plan, signals, phases = state["plan"], [], []
    for city, row in ((old, was), (new, now)):
        signals.append(slice(row["first_signal"], row["first_signal"] + row["signal_count"]))
        phases.append(city.world.phases[row["first_phases"][plan] :][: row["phase_counts"][plan]])
    is_alike = old.network.signals[signals[0]] == new.network.signals[signals[1]]
    if not (is_alike and np.array_equal(*(each[["greens", "walks"]] for each in phases))):
        return
    place, moved = (
        state["phase"] - was["first_phases"][plan],
        now["first_phases"] - was["first_phases"],
    )
    state["green_ends"] += phases[1]["go"][place] - phases[0]["go"][place]
    state["phase"] += moved[plan]
    state["next_phase"] = state["next_phase"] + moved[plan] if state["overlap"] else 0
    if was["plan"] != now["plan"] or not now["phase_counts"][state["next_plan"]]:
        state["next_plan"] = now["plan"]
    new.world.controller_states[indices[1]] = state
    new.world.aspects[signals[1]] = old.world.aspects[signals[0]]
    new.world.detector_calls[signals[1]] = old.world.detector_calls[signals[0]]


def _carry_records(old: World, new: World, same: Matches) -> None:
    """Measures, wear and arrivals go on where their subject is the same; new streams start now."""
    for column in ("next_arrival", "oldest_arrival"):
        new.stream_states[column] += old.run["tick"][0] * old.run["dt"][0]
    _copy(old.stream_states, new.stream_states, same.streams)
    _copy(old.movement_tallies, new.movement_tallies, same.movements)
    _copy(old.crosswalk_tallies, new.crosswalk_tallies, same.crosswalks)
    _copy(old.call_states, new.call_states, same.calls)
    _copy(old.last_grants, new.last_grants, same.lanes)
    is_as_set = old.roads["quality"] == new.roads["quality"][same.roads[:-1]]
    _copy(old.qualities, new.qualities, np.where([*is_as_set, False], same.roads, NONE))


def _copy(old: Table, new: Table, matched: Table) -> None:
    kept = np.flatnonzero(matched != NONE)
    new[matched[kept]] = old[kept]


def _carry_weather(old: City, new: City) -> None:
    was, now = old.world.weather[0], new.world.weather[0]
    for name in _WEATHER_SO_FAR + ["dry_left", "draws"] * bool(
        was["spell_rate"] == now["spell_rate"]
    ):
        now[name] = was[name]
    if old.level.rain.at_start != new.level.rain.at_start:
        now["rain_left"] = now["spell_time"] * new.level.rain.at_start
    vehicles = new.world.vehicles
    vehicles["speed_factor"][vehicles["adapted_to_wet"]] *= (
        now["speed_factor"] / was["speed_factor"]
    )
    vehicles["headway"][vehicles["adapted_to_wet"]] *= now["gap_factor"] / was["gap_factor"]


def _hold_population(old: City, new: City) -> None:
    """As the level now says, or else as it was: those who lost their ground are replaced."""
    was, now, world = old.level.population, new.level.population, new.world
    if was.vehicles == now.vehicles:
        world.run["wanted_vehicles"] = old.world.run["wanted_vehicles"]
    else:
        placement.hold_vehicles(world, now.vehicles)
    before, after = (len(placement.people_held(city.world)) for city in (old, new))
    if was.pedestrians != now.pedestrians or after < before or not len(world.doors):
        waiting = old.world.run["unplaced_people"][0] + max(old.world.run["people_indoors"][0], 0)
        placement.hold_people(
            world, before + waiting if was.pedestrians == now.pedestrians else now.pedestrians
        )
