"""Measures one stretch of a run. `docs/studies.md` defines each figure."""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.measures.conflict_log import TRACK_TALLY, Tracks, note_tracks
from sim3d.geometry.encroachment import FOOTSTEP
from sim3d.jit import new_table
from sim3d.simulation.measures import totals
from sim3d.simulation.measures.encounters import CLOSE_CONFLICT_S, Encounters
from sim3d.simulation.measures.grades import GRADES
from sim3d.simulation.measures.severity import conflict_weight
from sim3d.simulation.measures.trips import Trips
from sim3d.simulation.simulation import Simulation

BATCH = 20_000  # footsteps
OCCUPANCY = 1.2  # people in a vehicle, besides a bus's passengers


class Conflict(NamedTuple):
    """A vehicle and a person covered the same ground within 5 s of each other."""

    time: float
    vehicle: int
    person: int
    junction: str
    x: float
    y: float
    pet_s: float
    person_first: bool
    speed: float  # the vehicle's, on that ground

    @property
    def weight(self) -> float:
        """1 for a vehicle that passes behind a person at 30 km/h."""
        return conflict_weight(self.speed, person_first=self.person_first)


class MovementMeasures(NamedTuple):
    junction: str
    start: str  # roads
    end: str
    turn: str
    vehicles_per_hour: float | None
    vehicle_delay: float | None
    level_of_service: int | None
    queue_95_m: float
    max_queue_m: float


Measures = dict[str, float | None]


class Meter:
    """Watches a simulation for the length of a `with` block, which leaves the run unchanged.

    Afterwards it has `measures`, some of the same in `junctions` and `movements`, and the
    `conflicts`.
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
        self.movements: list[MovementMeasures] = []
        self.conflicts: list[Conflict] = []

    def __enter__(self) -> Self:
        tallies, streams = self._world.movement_tallies, self._world.stream_states
        # The run's own maxima are set aside meanwhile, so that these are the stretch's.
        maxima = tallies["queue_max"], tallies["back_max"], streams["most_waiting"]
        self._maxima = [(column, column.copy()) for column in maxima]
        for column in maxima:
            column[:] = 0
        self._began, self._before = self._simulation.time, totals.totals(self._world)
        self._mark, self._accounts = self._places.mark(), self._places.accounts()
        self._trips = Trips.of(self._world)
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
        self._seconds = self._simulation.time - self._began
        figures = self._places.figures(since=self._mark)
        self.measures = self._of_whole(figures)
        self.junctions = self._of_junctions(figures["junctions"])
        self.movements = self._of_movements(figures["junctions"])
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

    def _of_whole(self, figures: totals.Figures) -> Measures:
        before, now, hourly = self._before, totals.totals(self._world), self._hourly
        trips = Trips.of(self._world).since(self._trips)
        of_trips, conflicts = trips.figures(), self.conflicts
        return {
            "vehicle_delay": figures["control_delay"],
            "vehicle_travel_time": of_trips["vehicle_travel_time"],
            "pedestrian_wait": figures["pedestrian_wait"],
            "pedestrian_delay": of_trips["pedestrian_delay"],
            "pedestrian_crowd_delay": of_trips["pedestrian_crowd_delay"],
            "weighted_conflicts": hourly(sum(each.weight for each in conflicts)),
            "pedestrian_conflicts": hourly(len(conflicts)),
            "close_conflicts": hourly(sum(each.pet_s <= CLOSE_CONFLICT_S for each in conflicts)),
            "person_first_conflicts": hourly(sum(each.person_first for each in conflicts)),
            "person_delay": self._person_delay(now, trips),
            "level_of_service": _rank(figures),
            "mean_queue": figures["mean_queue"] if self._seconds else None,
            "queue_95_m": figures["queue_95_m"],
            "max_queue_m": figures["max_queue_m"],
            "vehicle_demand": hourly(now["vehicles_arrived"] - before["vehicles_arrived"]),
            "vehicle_throughput": hourly(trips.completed),
            "pedestrian_demand": hourly(now["pedestrians_arrived"] - before["pedestrians_arrived"]),
            "pedestrian_throughput": hourly(figures["pedestrian_volume"]),
            "trips_failed": trips.failed,
            "diversions": now["diversions"] - before["diversions"],
            "unserved_vehicles": now["vehicles_waiting"],
            "unserved_pedestrians": now["pedestrians_waiting"],
            "collisions": now["collisions"] - before["collisions"],
        }

    def _person_delay(self, now: totals.Figures, trips: Trips) -> float | None:
        """Over everyone who was on the street, or waiting to enter it, at some time."""
        travellers = OCCUPANCY * (now["vehicles_arrived"] - self._before["vehicles_left"])
        travellers += now["pedestrians_arrived"] - self._before["pedestrians_left"]
        _, driving_s, _, _ = (self._places.accounts() - self._accounts)[:, -1]
        riding_s = self._tracks.tally["rider_delay"][0]
        lost_s = OCCUPANCY * driving_s + riding_s + trips.at_kerbs_s + trips.in_crowds_s
        return totals.mean(lost_s, travellers, None)

    def _of_junctions(self, junctions: totals.Figures) -> dict[str, Measures]:
        met: dict[str, list[Conflict]] = {name: [] for name in junctions}
        for conflict in self.conflicts:
            met[conflict.junction].append(conflict)
        return {
            name: {
                "vehicle_delay": figures["control_delay"],
                "level_of_service": _rank(figures),
                "pedestrian_wait": figures["pedestrian_wait"],
                "weighted_conflicts": self._hourly(sum(each.weight for each in met[name])),
                "pedestrian_conflicts": self._hourly(len(met[name])),
                "queue_95_m": figures["queue_95_m"],
                "max_queue_m": figures["max_queue_m"],
            }
            for name, figures in junctions.items()
        }

    def _of_movements(self, junctions: totals.Figures) -> list[MovementMeasures]:
        return [
            MovementMeasures(
                junction=name,
                start=row["from"],
                end=row["to"],
                turn=row["turn"],
                vehicles_per_hour=self._hourly(row["volume"]),
                vehicle_delay=row["control_delay"],
                level_of_service=_rank(row),
                queue_95_m=row["queue_95_m"],
                max_queue_m=row["max_queue_m"],
            )
            for name, figures in junctions.items()
            for row in figures["movements"]
        ]


def _rank(figures: totals.Figures) -> int | None:
    """A level of service, from 1 for A to 6 for F."""
    grade = figures["level_of_service"]
    return 1 + GRADES.index(grade) if grade else None
