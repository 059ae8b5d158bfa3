"""The sums that figures by place are made of, with those who are still on their way."""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network.tables.rows import Side
from sim3d.simulation.agents import person_slots, vehicle_slots


class Counts(NamedTuple):
    """Up to a moment, or over a stretch. Each table has a row for each sum."""

    traffic: Table  # by movement: volume, vehicles, their delay, and vehicle-seconds queued
    backlog: Table  # by movement: those whom its last green, or its last second, left over
    walks: Table  # by crosswalk: volume, people and their wait
    elsewhere: Table  # charged to no junction: vehicles, their delay, people and their wait
    seconds: float

    def since(self, earlier: "Counts") -> "Counts":
        changes: list[Table] = [now - then for now, then in zip(self, earlier, strict=True)]
        return Counts(*changes)


class Counter:
    """Reads a world's tallies. Whatever waits short of a plain node is the next junction's."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._last_ways = _last_ways(world)
        self._is_driven = ~world.streams["is_people"]
        self._gate_ways = world.gates["entry_way"][world.streams["gate"][self._is_driven]]

    def counts(self) -> Counts:
        world = self._world
        run, tallies, gates = world.run[0], world.movement_tallies, world.stream_states
        seconds = float(run["tick"] * run["dt"])
        vehicles, delay_s, on_open_road = self._vehicles_and_delay()
        queued_s = tallies["queue_sum"] * seconds / max(run["queue_samples"], 1)
        queued_s += self.from_gates(gates["gate_time"] + gates["waiting_time"])
        return Counts(
            np.array([tallies["volume"], vehicles, delay_s, queued_s]),
            tallies["left_over"].copy(),
            np.array([world.crosswalk_tallies["volume"], *_people_and_wait(world)]),
            _off_the_street(world) + np.r_[on_open_road, 0, 0],
            seconds,
        )

    def from_gates(self, by_stream: Table) -> Table:
        """A figure of the vehicles at each gate, by the movements that they come to."""
        return self._shared(self._gate_ways, by_stream[self._is_driven])

    def _shared(self, ways: Table, figures: Table) -> Table:
        """A figure of those on some ways, divided over the movements ahead by volume."""
        world, count = self._world, len(self._world.ways)
        starts, volumes = world.movements["from_way"], world.movement_tallies["volume"] + 1e-9
        by_way = np.bincount(self._last_ways[ways], figures, count)
        return by_way[starts] * volumes / np.bincount(starts, volumes, count)[starts]

    def _vehicles_and_delay(self) -> tuple[Table, Table, Table]:
        """Each by movement; and the two together for those who have no junction ahead."""
        world, tallies = self._world, self._world.movement_tallies
        slots = vehicle_slots(world)
        rows = np.flatnonzero((slots["id"] != NONE) & (slots["delay"] > 0))
        movements, lost_s, trips = (slots[key][rows] for key in ("movement", "delay", "trip"))
        ways = world.lanes["way"][slots["lane"][rows]]
        has_chosen = ~np.append(world.movements["is_plain"], True)[movements]
        is_nearing = ~has_chosen & self._has_junction_ahead(ways)
        gates = world.stream_states[self._is_driven]
        at_gates = np.array([gates["arrived"] - gates["entered"], gates["waiting_time"]])
        is_let_in = self._has_junction_ahead(self._gate_ways)
        vehicles, delay_s = (
            tallies[name]
            + np.bincount(movements[has_chosen], own[has_chosen], len(tallies))
            + self._shared(ways[is_nearing], own[is_nearing])
            + self._shared(self._gate_ways[is_let_in], waiting[is_let_in])
            for name, own, waiting in zip(
                ("volume", "delay"), (np.ones(len(rows)), lost_s), at_gates, strict=True
            )
        )
        is_leaving, is_new = ~(has_chosen | is_nearing), trips["last_movement"] == NONE
        counted = is_leaving & (is_new | trips["has_merged"])
        on_open_road = np.array([(is_leaving & is_new).sum(), lost_s[counted].sum()])
        return vehicles, delay_s, on_open_road + at_gates[:, ~is_let_in].sum(axis=1)

    def _has_junction_ahead(self, ways: Table) -> Table:
        last = self._world.ways[self._last_ways[ways]]
        firsts = np.where(last["movement_count"] > 0, last["first_movement"], NONE)
        return ~np.append(self._world.movements["is_plain"], True)[firsts]


def _last_ways(world: World) -> Table:
    """For each way, the one that it runs on into through plain nodes, short of a gate's."""
    movements, last = world.movements, np.arange(len(world.ways))
    has_more = world.ways["movement_count"][movements["to_way"]] > 0
    onward = movements[movements["is_plain"] & (movements["side"] != Side.BACK) & has_more]
    last[onward["from_way"]] = onward["to_way"]
    for _ in range(len(onward).bit_length()):  # each round doubles the reach
        last = last[last]
    return last


def _off_the_street(world: World) -> Table:
    """As `Counts.elsewhere`, for those who have not entered, or have left."""
    run, states = world.run[0], world.stream_states[world.streams["is_people"]]
    held_back = max(run["wanted_vehicles"] - run["resident_count"], 0)
    return np.array(
        [
            held_back + run["totals"]["open_road_vehicles"],
            run["held_back_time"] + run["totals"]["open_road_delay"],
            (states["arrived"] - states["entered"]).sum(),
            (states["gate_time"] + states["waiting_time"]).sum(),
        ]
    )


def _people_and_wait(world: World) -> tuple[Table, Table]:
    """By crosswalk, counting those who still wait."""
    people, wait = (world.crosswalk_tallies[name].astype(float) for name in ("volume", "wait"))
    walking = person_slots(world)
    pending = walking[
        (walking["id"] != NONE) & (walking["kerb"] != NONE) & (walking["kerb_wait"] > 0)
    ]
    pending = pending[world.kerbs["crosswalk"][pending["kerb"]] != NONE]
    crosswalks = world.crosswalks["first_stage"][world.kerbs["crosswalk"][pending["kerb"]]]
    np.add.at(people, crosswalks, ~pending["on_island"])
    np.add.at(wait, crosswalks, pending["kerb_wait"])
    return people, wait
