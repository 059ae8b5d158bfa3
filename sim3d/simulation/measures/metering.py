"""Measures one stretch of a run. `docs/reference/measures.md` defines each figure."""

from collections import Counter
from itertools import compress
from typing import Self

import numpy as np

from sim3d.engine.measures.conflict_log import TRACK_TALLY, Tracks, note_tracks
from sim3d.geometry.encroachment import FOOTSTEP
from sim3d.jit import Table, new_table
from sim3d.network.tables.rows import Connection
from sim3d.simulation.measures import totals
from sim3d.simulation.measures.bus_waits import GLANCE_S, BusWaits
from sim3d.simulation.measures.conflicts.encounters import CLOSE_CONFLICT_S
from sim3d.simulation.measures.conflicts.finding import (
    Conflict,
    ConflictFinder,
    CyclistConflict,
    Found,
)
from sim3d.simulation.measures.corridors.trajectories import TimeSpace
from sim3d.simulation.measures.grades import rank_of
from sim3d.simulation.measures.modes import (
    CYCLING,
    MODES,
    VEHICLE_MODES,
    WALKING,
    Cyclists,
    ModeSums,
    modes_on_street,
    parked,
)
from sim3d.simulation.measures.movements.figures import MovementMeasures, movement_measures
from sim3d.simulation.measures.percentiles import Backs
from sim3d.simulation.measures.survey import Survey
from sim3d.simulation.measures.trips import Trips
from sim3d.simulation.simulation import Simulation

BATCH = 20_000  # footsteps
OCCUPANCY = 1.2  # people in a motor vehicle, besides a bus's passengers
FOR_EACH_MODE = ("trips", "travel_time", "delay", "conflicts")
OF_CYCLISTS = (
    *("motor_bicycle_conflicts", "close_motor_bicycle_conflicts"),
    *("shared_lane_encounters", "bicycle_pedestrian_conflicts"),
)
# Those that are None where their mode is not on the street.
MODE_MEASURES = (*(f"{mode}_{what}" for mode in MODES for what in FOR_EACH_MODE), *OF_CYCLISTS)


Measures = dict[str, float | None]


class Meter:
    """Watches a simulation for the length of a `with` block, which leaves the run unchanged."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._world = simulation, simulation._world
        self._places = simulation._places
        self._finder = ConflictFinder(self._world, self._places, simulation.network.hand)
        mid_block = _may_cross_mid_block(simulation)
        self._tracks = Tracks(
            tally=new_table(1, TRACK_TALLY),
            vehicles=new_table(BATCH + 2 * len(self._world.vehicles), FOOTSTEP),
            people=new_table(BATCH + len(self._world.people), FOOTSTEP),
            trails=new_table((BATCH + len(self._world.vehicles)) * mid_block, FOOTSTEP),
            passages=new_table((BATCH + len(self._world.people)) * mid_block, FOOTSTEP),
        )
        self.measures: Measures = {}  # afterwards, a study's measures
        self.junctions: dict[str, Measures] = {}  # some of the same, by junction
        self.movements: list[MovementMeasures] = []  # the figures of each movement
        self.streets: dict[str, Measures] = {}  # the vehicles an hour, by road and mode
        #: travel times by corridor and direction, in the order of `find_corridors`
        self.corridor_times: list[list[float | None]] = []
        self.time_spaces: list[list[TimeSpace]] = []  # time-space diagrams, in the same order
        #: each of a motor vehicle and a person, with its `speed` and `weight`
        self.conflicts: list[Conflict] = []
        #: each of a cyclist, with the `other_mode`
        self.cyclist_conflicts: list[CyclistConflict] = []

    def __enter__(self) -> Self:
        tallies, streams = self._world.movement_tallies, self._world.stream_states
        # The run's own maxima are set aside meanwhile, so that these are the stretch's.
        maxima = tallies["queue_max"], tallies["back_max"], streams["most_waiting"]
        self._maxima = [(column, column.copy()) for column in maxima]
        for column in maxima:
            column[:] = 0
        self._began, self._before = self._simulation.time, totals.totals(self._world)
        self._mark, self._accounts = self._places.mark(), self._places.accounts()
        self._trips, self._parked = Trips.of(self._world), parked(self._world)
        self._sums, self._cyclists = ModeSums.of(self._world), Cyclists.of(self._world)
        self._survey, self._bus_waits = Survey(self._simulation), BusWaits(self._world)
        self._ticks, self._glance_ticks = 0, self._simulation.ticks_in(GLANCE_S)
        self._simulation._after_tick.append(self._note)
        return self

    def __exit__(self, *error: object) -> None:
        self._simulation._after_tick.remove(self._note)
        self._empty_logs()
        found = self._finder.found()
        self.conflicts, self.cyclist_conflicts = found.with_people, found.with_cyclists
        self._seconds = self._simulation.time - self._began
        figures = self._places.figures(since=self._mark)
        sums = ModeSums.of(self._world).since(self._sums)
        self.measures = self._of_whole(figures, sums)
        self.measures |= self._of_modes(sums, found)
        self.streets = self._of_streets(sums)
        self.junctions = self._of_junctions(figures["junctions"])
        self._finish_survey(figures["junctions"])
        for column, earlier in self._maxima:
            np.maximum(column, earlier, out=column)

    def _note(self) -> None:
        if note_tracks(self._world, self._tracks):
            self._empty_logs()
        self._survey.after_tick()
        self._ticks += 1
        if self._ticks % self._glance_ticks == 0:
            self._bus_waits.look()

    def _finish_survey(self, junctions: totals.Figures) -> None:
        survey, backs = self._survey, Backs(self._world.movement_tallies, self._mark.backs)
        self.movements = movement_measures(
            self._simulation, junctions, survey.capacity, survey.finish(), backs
        )
        self.corridor_times, self.time_spaces = survey.travel_times(), survey.time_spaces()

    def _empty_logs(self) -> None:
        tick = int(self._world.run["tick"][0])
        self._finder.add(self._emptied("vehicles"), self._emptied("people"), tick)
        self._finder.add_mid_block(self._emptied("trails"), self._emptied("passages"), tick)

    def _emptied(self, log: str) -> Table:
        tally = self._tracks.tally[0]
        count, tally[log] = int(tally[log]), 0
        return getattr(self._tracks, log)[:count]

    def _hourly(self, count: float) -> float | None:
        return totals.mean(3600 * count, self._seconds, None)

    def _of_whole(self, figures: totals.Figures, sums: ModeSums) -> Measures:
        before, now, hourly = self._before, totals.totals(self._world), self._hourly
        trips = Trips.of(self._world).since(self._trips)
        of_trips, conflicts = trips.figures(), self.conflicts
        return {
            "vehicle_delay": figures["control_delay"],
            "travel_time": sums.travel_time(*VEHICLE_MODES),
            "vehicle_travel_time": of_trips["vehicle_travel_time"],
            "pedestrian_wait": figures["pedestrian_wait"],
            "pedestrian_delay": of_trips["pedestrian_delay"],
            "pedestrian_crowd_delay": of_trips["pedestrian_crowd_delay"],
            "weighted_conflicts": hourly(sum(each.weight for each in conflicts)),
            "pedestrian_conflicts": hourly(len(conflicts)),
            "close_conflicts": hourly(sum(each.pet_s <= CLOSE_CONFLICT_S for each in conflicts)),
            "person_first_conflicts": hourly(sum(each.person_first for each in conflicts)),
            "person_delay": self._person_delay(now, trips),
            "level_of_service": rank_of(figures["level_of_service"]),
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

    def _of_modes(self, sums: ModeSums, found: Found) -> Measures:
        measures: Measures = dict.fromkeys(MODE_MEASURES)
        by_mode, present = sums.by_mode(self.measures["pedestrian_delay"]), self._present(sums)
        for mode in present:
            measures |= {
                f"{mode}_trips": self._hourly(by_mode[mode]["trips"]),
                f"{mode}_travel_time": by_mode[mode]["travel_time"],
                f"{mode}_delay": by_mode[mode]["delay"],
                f"{mode}_conflicts": self._hourly(found.parties[mode]),
            }
        if CYCLING in present:
            driven = [each for each in found.with_cyclists if each.other_mode != WALKING]
            close = sum(each.pet_s <= CLOSE_CONFLICT_S for each in driven)
            counts = len(driven), close, found.in_one_lane, len(found.with_cyclists) - len(driven)
            measures |= zip(OF_CYCLISTS, map(self._hourly, counts), strict=True)
        return measures

    def _present(self, sums: ModeSums) -> set[str]:
        """The modes that were on the street at some time."""
        present = modes_on_street(self._world) | {
            *compress(VEHICLE_MODES, sums.volumes.any(axis=0))
        }
        return present if self.measures["pedestrian_delay"] is None else {*present, WALKING}

    def _of_streets(self, sums: ModeSums) -> dict[str, Measures]:
        return {
            road: {mode: self._hourly(count) for mode, count in counts.items()}
            for road, counts in sums.by_street(self._simulation.network).items()
        }

    def _person_delay(self, now: totals.Figures, trips: Trips) -> float | None:
        """Over everyone who was on the street, or waiting to enter it, at some time."""
        vehicles = now["vehicles_arrived"] - self._before["vehicles_left"]
        vehicles -= len(self._parked & parked(self._world))  # nobody travelled in these
        _, vehicles_s, _, _ = (self._places.accounts() - self._accounts)[:, -1]
        cycled = Cyclists.of(self._world)
        cyclists = cycled.gone - self._cyclists.gone + cycled.here
        cycling_s = min(cycled.lost_s - self._cyclists.lost_s, vehicles_s)
        travellers = OCCUPANCY * (vehicles - cyclists) + cyclists
        travellers += now["pedestrians_arrived"] - self._before["pedestrians_left"]
        lost_s = OCCUPANCY * (vehicles_s - cycling_s) + cycling_s
        lost_s += self._tracks.tally["rider_delay"][0] + self._bus_waits.lost_s
        lost_s += trips.at_kerbs_s + trips.in_crowds_s
        return totals.mean(lost_s, travellers, None)

    def _of_junctions(self, junctions: totals.Figures) -> dict[str, Measures]:
        met: dict[str, list[Conflict]] = {name: [] for name in junctions}
        for conflict in (each for each in self.conflicts if each.junction):
            met[conflict.junction].append(conflict)
        cycled = Counter(c.junction for c in self.cyclist_conflicts if c.other_mode != WALKING)
        return {
            name: {
                "vehicle_delay": figures["control_delay"],
                "level_of_service": rank_of(figures["level_of_service"]),
                "pedestrian_wait": figures["pedestrian_wait"],
                "weighted_conflicts": self._hourly(sum(each.weight for each in met[name])),
                "pedestrian_conflicts": self._hourly(len(met[name])),
                "motor_bicycle_conflicts": self._hourly(cycled[name]),
                "queue_95_m": figures["queue_95_m"],
                "max_queue_m": figures["max_queue_m"],
            }
            for name, figures in junctions.items()
        }


def _may_cross_mid_block(simulation: Simulation) -> bool:
    """With the standard charts, people do so only on a shared street."""
    has_passages = (simulation._world.kerbs["connection"] == Connection.PASSAGE).any()
    return bool(has_passages or simulation._own_charts)
