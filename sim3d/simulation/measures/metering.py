"""Measures one stretch of a run. `docs/studies.md` defines each figure."""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.measures.conflict_log import TRACK_TALLY, Tracks, note_tracks
from sim3d.geometry.encroachment import FOOTSTEP
from sim3d.jit import Table, new_table
from sim3d.simulation.measures import totals
from sim3d.simulation.measures.encounters import CLOSE_CONFLICT_S, Encounters
from sim3d.simulation.simulation import Simulation

BATCH = 20_000  # footsteps
OCCUPANCY = 1.2  # people in a vehicle, besides a bus's passengers


class Conflict(NamedTuple):
    """A vehicle and a person covered the same ground within 3 s of each other."""

    time: float
    vehicle: int
    person: int
    junction: str
    x: float
    y: float
    pet_s: float
    person_first: bool


Measures = dict[str, float | None]


class Meter:
    """Watches a simulation for the length of a `with` block, which leaves the run unchanged.

    Afterwards it has `measures`, the same by junction in `junctions`, and the `conflicts`.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._world = simulation, simulation._world
        self._places = simulation._places
        self._encounters = Encounters(simulation.tick)
        self._tracks = Tracks(
            tally=new_table(1, TRACK_TALLY),
            vehicles=new_table(BATCH + 2 * len(self._world.vehicles), FOOTSTEP),
            people=new_table(BATCH + len(self._world.people), FOOTSTEP),
        )
        self.measures: Measures = {}
        self.junctions: dict[str, Measures] = {}
        self.conflicts: list[Conflict] = []

    def __enter__(self) -> Self:
        tallies, streams = self._world.movement_tallies, self._world.stream_states
        # The run's own maxima are set aside meanwhile, so that these are the stretch's.
        maxima = tallies["queue_max"], tallies["queue_max_m"], streams["most_waiting"]
        self._maxima = [(column, column.copy()) for column in maxima]
        for column in maxima:
            column[:] = 0
        self._before = self._simulation.summary()
        self._accounts = self._places.accounts()
        self._simulation._after_tick.append(self._note)
        return self

    def __exit__(self, *error: object) -> None:
        self._simulation._after_tick.remove(self._note)
        self._empty_logs()
        names, hand = self._places.names, self._simulation.network.hand
        self.conflicts = sorted(
            Conflict(*each[:3], names[each.place], each.x, each.y * hand, *each[6:])
            for each in self._encounters.found
        )
        now = self._simulation.summary()
        *by_junction, whole = (self._places.accounts() - self._accounts).T
        self._seconds = now["seconds"] - self._before["seconds"]
        self.measures = self._of_whole(now, whole)
        self.junctions = self._of_junctions(now, by_junction)
        for column, earlier in self._maxima:
            np.maximum(column, earlier, out=column)

    def _note(self) -> None:
        if note_tracks(self._world, self._tracks):
            self._empty_logs()

    def _empty_logs(self) -> None:
        tally = self._tracks.tally[0]
        vehicles = self._tracks.vehicles[: tally["vehicles"]]
        people = self._tracks.people[: tally["people"]]
        vehicles["place"] = self._places.of_movements[vehicles["place"]]
        people["place"] = self._places.of_crosswalks[people["place"]]
        self._encounters.add(vehicles, people, int(self._world.run["tick"][0]))
        tally["vehicles"] = tally["people"] = 0

    def _hourly(self, count: float) -> float | None:
        return totals.mean(3600 * count, self._seconds, None)

    def _of_whole(self, now: totals.Figures, accounts: Table) -> Measures:
        before, hourly = self._before, self._hourly
        vehicles, delay_s, crossings, wait_s = accounts
        vehicle_delay = totals.mean(delay_s, vehicles, None)
        grade = totals.level_of_service(vehicle_delay, bool(self._simulation.signalised))
        # Everyone who was on the street, or waiting to enter it, at some time in the stretch.
        travellers = OCCUPANCY * (now["vehicles_arrived"] - before["vehicles_left"])
        travellers += now["pedestrians_arrived"] - before["pedestrians_left"]
        lost_s = OCCUPANCY * delay_s + wait_s + self._tracks.tally["rider_delay"][0]
        queued_s = now["mean_queue"] * now["seconds"] - before["mean_queue"] * before["seconds"]
        close = sum(each.pet_s <= CLOSE_CONFLICT_S for each in self.conflicts)
        return {
            "vehicle_delay": vehicle_delay,
            "pedestrian_wait": totals.mean(wait_s, crossings, None),
            "pedestrian_conflicts": hourly(len(self.conflicts)),
            "close_conflicts": hourly(close),
            "person_first_conflicts": hourly(sum(each.person_first for each in self.conflicts)),
            "person_delay": totals.mean(lost_s, travellers, None),
            "level_of_service": 1 + "ABCDEF".index(grade) if grade else None,
            "mean_queue": totals.mean(queued_s, self._seconds, None),
            "max_queue_m": now["max_queue_m"],
            "vehicle_demand": hourly(now["vehicles_arrived"] - before["vehicles_arrived"]),
            "vehicle_throughput": hourly(now["vehicles_left"] - before["vehicles_left"]),
            "pedestrian_throughput": hourly(now["pedestrian_volume"] - before["pedestrian_volume"]),
            "unserved_vehicles": now["vehicles_waiting"],
            "unserved_pedestrians": now["pedestrians_waiting"],
            "collisions": now["collisions"] - before["collisions"],
        }

    def _of_junctions(self, now: totals.Figures, accounts: list[Table]) -> dict[str, Measures]:
        names = self._places.names
        counts = np.bincount([each.place for each in self._encounters.found], minlength=len(names))
        return {
            name: {
                "vehicle_delay": totals.mean(delay_s, vehicles, None),
                "pedestrian_wait": totals.mean(wait_s, crossings, None),
                "pedestrian_conflicts": self._hourly(count),
                "max_queue_m": now["junctions"][name]["max_queue_m"],
            }
            for name, (vehicles, delay_s, crossings, wait_s), count in zip(
                names, accounts, counts.tolist(), strict=True
            )
        }
