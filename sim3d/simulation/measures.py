"""The summary of a run. `docs/measures.md` defines each figure."""

from bisect import bisect_left
from typing import Any

import numpy as np

from sim3d.compiling import NONE, Table
from sim3d.engine.state import World
from sim3d.level import Level
from sim3d.network import Network

Figures = dict[str, Any]

# The control delay, in seconds, up to which each level of service from A to E reaches.
SIGNAL_LIMITS_S = (10, 20, 35, 55, 80)
OTHER_LIMITS_S = (10, 15, 25, 35, 50)


def level_of_service(delay_s: float | None, has_signal: bool) -> str | None:
    limits = SIGNAL_LIMITS_S if has_signal else OTHER_LIMITS_S
    return None if delay_s is None else "ABCDEF"[bisect_left(limits, delay_s)]


def totals(world: World, level: Level) -> Figures:
    """Who was on the street, and how far they went."""
    run = {name: world.run[name][0].tolist() for name in world.run.dtype.names}
    ticks, seconds = run["tick"], run["vehicle_ticks"] * run["dt"]
    states, is_people = world.stream_states, world.streams["is_people"]
    waiting = states["arrived"] - states["entered"]
    waited = states["gate_time"] + states["waiting_time"]
    held_back = max(level.population.vehicles - run["resident_count"], 0)
    never_placed = max(level.population.pedestrians - run["people_made"], 0)
    vehicles = run["vehicles_made"] + held_back + states["arrived"][~is_people].sum()
    return {
        "mean_vehicles": _mean(run["vehicle_ticks"], ticks, run["vehicle_count"]),
        "mean_pedestrians": _mean(run["person_ticks"], ticks, run["person_count"]),
        "vehicles_arrived": int(vehicles),
        "vehicles_left": run["trips_done"],
        "vehicles_waiting": int(held_back + waiting[~is_people].sum()),
        "pedestrians_arrived": int(
            run["people_made"] + never_placed + states["arrived"][is_people].sum()
        ),
        "pedestrians_waiting": int(never_placed + waiting[is_people].sum()),
        "gate_wait": _mean(run["held_back_time"] + waited[~is_people].sum(), vehicles, 0.0),
        "vehicle_km": run["vehicle_distance"] / 1000,
        "pedestrian_km": run["person_distance"] / 1000,
        "mean_vehicle_speed": _mean(run["vehicle_distance"], seconds, 0.0),
        "diversions": run["diversions"],
        "collisions": run["collisions"],
    }


def by_place(world: World, network: Network) -> Figures:
    """Volumes, delays, queues and waits: overall, and for each junction, movement and crosswalk."""
    tallies, samples = world.movement_tallies, max(world.run["queue_samples"][0], 1)
    vehicles, delay = _vehicles_and_delay(world)
    people, wait = _people_and_wait(world)

    def traffic(rows: Any, has_signal: bool, extra_s: float = 0.0) -> Figures:
        mean_s = _mean(delay[rows].sum() + extra_s, vehicles[rows].sum(), None)
        return {
            "volume": int(tallies["volume"][rows].sum()),
            "control_delay": mean_s,
            "level_of_service": level_of_service(mean_s, has_signal),
            "mean_queue": float(tallies["queue_sum"][rows].sum() / samples),
            "max_queue": int(tallies["queue_max"][rows].max(initial=0)),
            "max_queue_m": float(tallies["queue_max_m"][rows].max(initial=0)),
        }

    def walking(rows: Any) -> Figures:
        return {
            "pedestrian_volume": int(world.crosswalk_tallies["volume"][rows].sum()),
            "pedestrian_wait": _mean(wait[rows].sum(), people[rows].sum(), None),
        }

    places: dict[str, tuple[list[int], list[int]]] = {
        name: ([], []) for name in network.joined.values()
    }
    for row, movement in enumerate(network.movements):
        places[movement.junction][0].append(row)
    for row, (_, junction) in enumerate(network.crosswalks):
        places[network.joined[junction]][1].append(row)
    junctions = {}
    for name, (movements, crosswalks) in places.items():
        has_signal = name in network.controllers
        junctions[name] = {
            **traffic(movements, has_signal),
            **walking(crosswalks),
            "movements": [
                dict(zip(("from", "to", "turn"), network.movements[row][1:], strict=True))
                | traffic([row], has_signal)
                for row in movements
            ],
            "crosswalks": [
                {"over": network.crosswalks[row][0], **walking([row])} for row in crosswalks
            ],
        }
    everywhere = slice(None)
    overall = traffic(everywhere, bool(network.controllers), world.run["held_back_time"][0])
    return {**overall, **walking(everywhere), "junctions": junctions}


def _vehicles_and_delay(world: World) -> tuple[Table, Table]:
    """By movement, counting those who are delayed but not yet through, at the gates too."""
    tallies = world.movement_tallies
    vehicles, delay = tallies["volume"].astype(float), tallies["delay"].copy()
    driving = world.vehicles[: world.run["vehicle_slots"][0]]
    pending = driving[
        (driving["id"] != NONE) & (driving["movement"] != NONE) & (driving["delay"] > 0)
    ]
    np.add.at(vehicles, pending["movement"], 1)
    np.add.at(delay, pending["movement"], pending["delay"])
    for stream, state in zip(world.streams, world.stream_states, strict=True):
        way = world.gates["entry_way"][stream["gate"]]
        rows = np.flatnonzero(world.movements["from_way"] == way)
        if not stream["is_people"] and len(rows):
            # Those at a gate have not chosen yet, so they are shared out as the traffic has been.
            shares = (vehicles[rows] + 1e-9) / (vehicles[rows] + 1e-9).sum()
            vehicles[rows] += shares * (state["arrived"] - state["entered"])
            delay[rows] += shares * state["waiting_time"]
    return vehicles, delay


def _people_and_wait(world: World) -> tuple[Table, Table]:
    """By crosswalk, counting those who still wait."""
    people, wait = (world.crosswalk_tallies[name].astype(float) for name in ("volume", "wait"))
    walking = world.people[: world.run["person_slots"][0]]
    pending = walking[
        (walking["id"] != NONE) & (walking["kerb"] != NONE) & (walking["kerb_wait"] > 0)
    ]
    crosswalks = world.kerbs["crosswalk"][pending["kerb"]]
    np.add.at(people, crosswalks, 1)
    np.add.at(wait, crosswalks, pending["kerb_wait"])
    return people, wait


def _mean(total: float, count: float, otherwise: float | None) -> float | None:
    return float(total / count) if count > 1e-6 else otherwise
