"""The summary of a run. `docs/measures.md` defines each figure."""

from bisect import bisect_left
from typing import Any

import numpy as np

from sim3d.compiling import NONE, Table
from sim3d.engine.braking import QUEUE_GAP_M
from sim3d.engine.state import World
from sim3d.network import Network
from sim3d.network.kinds import VEHICLE_KINDS

Figures = dict[str, Any]

CAR_SPACE_M = VEHICLE_KINDS[0].length_m + QUEUE_GAP_M

# The control delay, in seconds, up to which each level of service from A to E reaches.
SIGNAL_LIMITS_S = (10, 20, 35, 55, 80)
OTHER_LIMITS_S = (10, 15, 25, 35, 50)


def level_of_service(delay_s: float | None, has_signal: bool) -> str | None:
    limits = SIGNAL_LIMITS_S if has_signal else OTHER_LIMITS_S
    return None if delay_s is None else "ABCDEF"[bisect_left(limits, delay_s)]


def totals(world: World) -> Figures:
    """Who was on the street, and how far they went."""
    run = _counters(world)
    ticks, seconds = run["tick"], run["vehicle_ticks"] * run["dt"]
    states, is_people = world.stream_states, world.streams["is_people"]
    waiting = states["arrived"] - states["entered"]
    waited = states["gate_time"] + states["waiting_time"]
    held_back = max(run["wanted_vehicles"] - run["resident_count"], 0)
    never_placed, residents = run["unplaced_people"], run["people_made"] + run["people_come_out"]
    vehicles = run["vehicles_made"] + held_back + states["arrived"][~is_people].sum()
    return {
        "mean_vehicles": mean(run["vehicle_ticks"], ticks, run["vehicle_count"]),
        "mean_pedestrians": mean(run["person_ticks"], ticks, run["person_count"]),
        "vehicles_arrived": int(vehicles),
        "vehicles_left": run["trips_done"],
        "vehicles_waiting": int(held_back + waiting[~is_people].sum()),
        "pedestrians_arrived": int(residents + never_placed + states["arrived"][is_people].sum()),
        "pedestrians_left": run["people_left"],
        "pedestrians_waiting": int(never_placed + waiting[is_people].sum()),
        "gate_wait": mean(run["held_back_time"] + waited[~is_people].sum(), vehicles, 0.0),
        "vehicle_km": run["vehicle_distance"] / 1000,
        "pedestrian_km": run["person_distance"] / 1000,
        "mean_vehicle_speed": mean(run["vehicle_distance"], seconds, 0.0),
        "diversions": run["diversions"],
        "collisions": run["collisions"],
    }


def city_life(world: World) -> Figures:
    """Errands, buses, weather, incidents and wear."""
    run, weather = _counters(world), world.weather[0]
    return {
        "errands_done": run["errands_done"],
        "pairs": run["pairs"],
        "slow_pedestrians": run["slow_people"],
        "bus_boardings": run["boardings"],
        "bus_alightings": run["alightings"],
        "bus_passengers": run["rider_count"],
        "bus_wait": mean(run["bus_wait"], run["boardings"], None),
        "bus_given_up": run["buses_given_up"],
        "bus_stops_served": run["stops_served"],
        "bus_stops_missed": run["stops_missed"],
        "rain_spells": int(weather["spells"]),
        "rain_seconds": round(int(weather["rain_ticks"]) * run["dt"], 9),
        "breakdowns": run["breakdowns"],
        "accidents": run["accidents"],
        "passes": run["passes"],
        "road_quality": float(world.qualities.mean()),
        "repairs": run["repairs"],
    }


def _counters(world: World) -> Figures:
    return {name: world.run[name][0].tolist() for name in world.run.dtype.names}


def by_place(world: World, network: Network) -> Figures:
    """Volumes, delays, queues and waits: overall, and for each junction, movement and crosswalk."""
    tallies, samples = world.movement_tallies, max(world.run["queue_samples"][0], 1)
    vehicles, delay = vehicles_and_delay(world)
    people, wait = people_and_wait(world)

    run, states = world.run[0], world.stream_states
    waited = states["gate_time"] + states["waiting_time"]
    mean_queue = tallies["queue_sum"] / samples + _from_gates(world, waited) / max(
        run["tick"] * run["dt"], 1
    )
    at_gates = _from_gates(world, states["most_waiting"]).round()
    max_queue, max_queue_m = (
        tallies["queue_max"] + at_gates,
        tallies["queue_max_m"] + at_gates * CAR_SPACE_M,
    )

    def traffic(rows: Any, has_signal: bool, more: float = 0, more_s: float = 0) -> Figures:
        mean_s = mean(delay[rows].sum() + more_s, vehicles[rows].sum() + more, None)
        return {
            "volume": int(tallies["volume"][rows].sum()),
            "control_delay": mean_s,
            "level_of_service": level_of_service(mean_s, has_signal),
            "mean_queue": float(mean_queue[rows].sum()),
            "max_queue": int(max_queue[rows].max(initial=0)),
            "max_queue_m": float(max_queue_m[rows].max(initial=0)),
        }

    def walking(rows: Any, more: float = 0, more_s: float = 0) -> Figures:
        return {
            "pedestrian_volume": int(world.crosswalk_tallies["volume"][rows].sum()),
            "pedestrian_wait": mean(wait[rows].sum() + more_s, people[rows].sum() + more, None),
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
    more = _off_the_street(world)
    return {
        **traffic(everywhere, bool(network.controllers), *more[:2]),
        **walking(everywhere, *more[2:]),
        "junctions": junctions,
    }


class Places:
    """The junctions that measures go by, and which of them each movement and crosswalk is at."""

    def __init__(self, network: Network) -> None:
        self.names = list(dict.fromkeys(network.joined.values()))
        index = {name: row for row, name in enumerate(self.names)}
        self.of_movements = np.array([index[each.junction] for each in network.movements], int)
        self.of_crosswalks = np.array(
            [index[network.joined[junction]] for _, junction in network.crosswalks], int
        )


def accounts(world: World, places: Places) -> Table:
    """Rows of vehicles, their delay, crossings and their wait, all so far.

    There is a column for each junction, and a last for the whole level with its gates.
    """
    rows = [places.of_movements] * 2 + [places.of_crosswalks] * 2
    figures = *vehicles_and_delay(world), *people_and_wait(world)
    by_junction = np.array(
        [np.bincount(*pair, len(places.names)) for pair in zip(rows, figures, strict=True)]
    )
    return np.c_[by_junction, by_junction.sum(axis=1) + _off_the_street(world)]


def _off_the_street(world: World) -> tuple[float, float, float, float]:
    """As `accounts`, for what is charged to no junction."""
    run, states = world.run[0], world.stream_states[world.streams["is_people"]]
    return (
        max(run["wanted_vehicles"] - run["resident_count"], 0),
        run["held_back_time"],
        (states["arrived"] - states["entered"]).sum(),
        (states["gate_time"] + states["waiting_time"]).sum(),
    )


def vehicles_and_delay(world: World) -> tuple[Table, Table]:
    """By movement, counting those who are delayed but not yet through, at the gates too."""
    tallies = world.movement_tallies
    vehicles, delay = tallies["volume"].astype(float), tallies["delay"].copy()
    driving = world.vehicles[: world.run["vehicle_slots"][0]]
    pending = driving[
        (driving["id"] != NONE) & (driving["movement"] != NONE) & (driving["delay"] > 0)
    ]
    np.add.at(vehicles, pending["movement"], 1)
    np.add.at(delay, pending["movement"], pending["delay"])
    states = world.stream_states
    waiting, waited = states["arrived"] - states["entered"], states["waiting_time"]
    return vehicles + _from_gates(world, waiting), delay + _from_gates(world, waited)


def _from_gates(world: World, by_stream: Table) -> Table:
    """Share a figure of the vehicles at each gate over its road's movements, by volume."""
    shared, volumes = np.zeros(len(world.movements)), world.movement_tallies["volume"] + 1e-9
    for stream in np.flatnonzero(~world.streams["is_people"]):
        way = world.ways[world.gates["entry_way"][world.streams["gate"][stream]]]
        rows = slice(way["first_movement"], way["first_movement"] + way["movement_count"])
        shared[rows] += by_stream[stream] * volumes[rows] / volumes[rows].sum()
    return shared


def people_and_wait(world: World) -> tuple[Table, Table]:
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


def mean(total: float, count: float, otherwise: float | None) -> float | None:
    return float(total / count) if count > 1e-6 else otherwise
