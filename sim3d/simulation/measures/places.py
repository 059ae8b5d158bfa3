"""Volumes, delays, queues and waits, by place. `docs/measures.md` defines each figure."""

from functools import cached_property

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import QUEUE_GAP_M
from sim3d.jit import NONE, Table
from sim3d.network import Network
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.simulation.measures.totals import Figures, level_of_service, mean

CAR_SPACE_M = VEHICLE_KINDS[0].length_m + QUEUE_GAP_M


class Places:
    """The junctions that measures go by, and which of them each movement and crosswalk is at."""

    def __init__(self, world: World, network: Network) -> None:
        self._world, self._network = world, network
        self.names = list(dict.fromkeys(network.joined.values()))
        self.index = {name: row for row, name in enumerate(self.names)}

    @cached_property
    def of_movements(self) -> Table:
        return np.array([self.index[each.junction] for each in self._network.movements], int)

    @cached_property
    def of_crosswalks(self) -> Table:
        joined = self._network.joined
        return np.array([self.index[joined[at]] for _, at in self._network.crosswalks], int)

    def accounts(self) -> Table:
        """Rows of vehicles, their delay, crossings and their wait, all so far.

        There is a column for each junction, and a last for the whole level with its gates.
        """
        world, count = self._world, len(self.names)
        by_junction = np.r_[
            _combined(np.add, _vehicles_and_delay(world), self.of_movements, count),
            _combined(np.add, _people_and_wait(world), self.of_crosswalks, count),
        ]
        return np.c_[by_junction, by_junction.sum(axis=1) + _off_the_street(world)]

    def figures(self) -> Figures:
        """For the whole level, and in `junctions` for each junction, movement and crosswalk."""
        world, network, count = self._world, self._network, len(self.names)
        sums, maxima = _traffic_columns(world)
        walks = np.array([world.crosswalk_tallies["volume"], *_people_and_wait(world)])
        traffic_at = np.r_[
            _combined(np.add, sums, self.of_movements, count),
            _combined(np.maximum, maxima, self.of_movements, count),
        ]
        walks_at = _combined(np.add, walks, self.of_crosswalks, count)
        junctions: Figures = {
            name: _traffic(traffic, name in network.controllers)
            | _walking(walking)
            | {"movements": [], "crosswalks": []}
            for name, traffic, walking in zip(self.names, traffic_at.T, walks_at.T, strict=True)
        }
        for movement, traffic in zip(network.movements, np.r_[sums, maxima].T, strict=True):
            names = {"from": movement.start, "to": movement.end, "turn": movement.turn}
            figures = _traffic(traffic, movement.junction in network.controllers)
            junctions[movement.junction]["movements"].append(names | figures)
        for (road, at), walking in zip(network.crosswalks, walks.T, strict=True):
            junctions[network.joined[at]]["crosswalks"].append({"over": road} | _walking(walking))

        vehicles, delay_s, people, wait_s = _off_the_street(world)
        totals = np.add(sums.sum(axis=1), (0, vehicles, delay_s, 0))
        traffic = np.r_[totals, maxima.max(axis=1, initial=0)]
        walking = _walking(np.add(walks.sum(axis=1), (0, people, wait_s)))
        return _traffic(traffic, bool(network.controllers)) | walking | {"junctions": junctions}


def _combined(how: np.ufunc, figures: Table, places: Table, count: int) -> Table:
    """Each row of figures, with those of the same place combined."""
    combined = np.zeros((len(figures), count))
    for total, figure in zip(combined, figures, strict=True):
        how.at(total, places, figure)
    return combined


def _traffic_columns(world: World) -> tuple[Table, Table]:
    """By movement, in the order that `_traffic` reads: the figures that add up, and the maxima."""
    run, tallies, streams = world.run[0], world.movement_tallies, world.stream_states
    waited_s = _from_gates(world, streams["gate_time"] + streams["waiting_time"])
    mean_queue = tallies["queue_sum"] / max(run["queue_samples"], 1)
    mean_queue += waited_s / max(run["tick"] * run["dt"], 1)
    at_gates = _from_gates(world, streams["most_waiting"]).round()
    maxima = tallies["queue_max"] + at_gates, tallies["queue_max_m"] + at_gates * CAR_SPACE_M
    return np.array([tallies["volume"], *_vehicles_and_delay(world), mean_queue]), np.array(maxima)


def _traffic(figures: Table, has_signal: bool) -> Figures:
    volume, vehicles, delay_s, mean_queue, max_queue, max_queue_m = figures.tolist()
    control_delay = mean(delay_s, vehicles, None)
    return {
        "volume": int(volume),
        "control_delay": control_delay,
        "level_of_service": level_of_service(control_delay, has_signal),
        "mean_queue": mean_queue,
        "max_queue": int(max_queue),
        "max_queue_m": max_queue_m,
    }


def _walking(figures: Table) -> Figures:
    volume, people, wait_s = figures.tolist()
    return {"pedestrian_volume": int(volume), "pedestrian_wait": mean(wait_s, people, None)}


def _off_the_street(world: World) -> tuple[float, float, float, float]:
    """As `accounts`, for what is charged to no junction."""
    run, states = world.run[0], world.stream_states[world.streams["is_people"]]
    return (
        max(run["wanted_vehicles"] - run["resident_count"], 0),
        run["held_back_time"],
        (states["arrived"] - states["entered"]).sum(),
        (states["gate_time"] + states["waiting_time"]).sum(),
    )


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
