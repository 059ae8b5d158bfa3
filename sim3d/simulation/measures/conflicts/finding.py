"""Conflicts at junctions and in mid-block, by who met whom. See `docs/reference/measures.md`."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.simulation.measures.conflicts.encounters import Encounter, Encounters
from sim3d.simulation.measures.conflicts.severity import conflict_weight
from sim3d.simulation.measures.conflicts.visits import Visits
from sim3d.simulation.measures.modes import CYCLING, WALKING
from sim3d.simulation.measures.places import Places


class Conflict(NamedTuple):
    """A motor vehicle and a person covered the same ground within 5 s of each other."""

    time: float
    vehicle: int
    person: int
    junction: str  # empty in mid-block
    x: float
    y: float
    pet_s: float
    person_first: bool
    speed: float  # the vehicle's, on that ground

    @property
    def weight(self) -> float:
        """1 for a vehicle that passes behind a person at 30 km/h."""
        return conflict_weight(self.speed, person_first=self.person_first)


class CyclistConflict(NamedTuple):
    """So did a cyclist and someone else. It has no weight, as that is for a car and a person."""

    time: float
    cyclist: int
    other: int
    other_mode: str  # driving, bus or walking
    junction: str
    x: float
    y: float
    pet_s: float
    cyclist_first: bool


class Found(NamedTuple):
    with_people: list[Conflict]  # in order of time, as are the next
    with_cyclists: list[CyclistConflict]
    parties: Counter[str]  # how many of them each mode was in
    in_one_lane: int  # drivers and cyclists who only followed each other, which is no conflict


class ConflictFinder:
    """Takes the logs of footsteps in batches, in order of time."""

    def __init__(self, world: World, places: Places, hand: int) -> None:
        self._places, self._hand, self._visits = places, hand, Visits(world)
        tick_s = float(world.run["dt"][0])
        self._with_people = Encounters(tick_s)
        self._with_cyclists = Encounters(tick_s)  # of visits; the cyclist is its "person"
        self._mid_block = Encounters(tick_s, has_places=False)
        self._modes: dict[int, str] = {}  # of the vehicles that have left trails

    def add(self, vehicles: Table, people: Table, tick: int) -> None:
        """`tick` is the last that the batch covers. The footsteps are overwritten."""
        places, numbers = self._places, self._visits.number(vehicles)
        vehicles["place"] = places.of_movements[vehicles["place"]]
        people["place"] = places.of_crosswalks[people["place"]]
        self._with_people.add(vehicles, people, tick)

        vehicles["id"] = numbers
        visits, rows = np.unique(numbers, return_inverse=True)
        cycles = np.array([self._visits.found[each].mode == CYCLING for each in visits], bool)[rows]
        at_junction = vehicles["place"] < len(places.names)
        self._with_cyclists.add(
            vehicles[at_junction & ~cycles], vehicles[at_junction & cycles], tick
        )

    def add_mid_block(self, trails: Table, people: Table, tick: int) -> None:
        """The footsteps of all traffic, and of those who cross away from a crosswalk."""
        vehicles, rows = np.unique(trails["id"], return_index=True)
        modes = map(self._visits.modes.__getitem__, trails["box"]["half_width"][rows].tolist())
        self._modes.update(zip(vehicles.tolist(), modes, strict=True))
        self._mid_block.add(trails, people, tick)

    def found(self) -> Found:
        modes = self._modes | {visit.vehicle: visit.mode for visit in self._visits.found}
        mid_block = [each._replace(place=NONE) for each in self._mid_block.found]
        walked = self._with_people.found + mid_block
        motor = [each for each in walked if modes[each.vehicle] != CYCLING]
        cyclists = [self._with_person(each) for each in walked if modes[each.vehicle] == CYCLING]
        driven = list(map(self._with_driver, self._with_cyclists.found))
        cyclists += filter(None, driven)
        parties = Counter(mode for each in motor for mode in (modes[each.vehicle], WALKING))
        parties.update(mode for each in cyclists for mode in (CYCLING, each.other_mode))
        conflicts = (Conflict(*each[:3], *self._where(each), *each[6:]) for each in motor)
        return Found(sorted(conflicts), sorted(cyclists), parties, driven.count(None))

    def _with_person(self, met: Encounter) -> CyclistConflict:
        who = met.vehicle, met.person, WALKING
        return CyclistConflict(met.time, *who, *self._where(met), met.pet_s, not met.person_first)

    def _with_driver(self, met: Encounter) -> CyclistConflict | None:
        cyclist, driver = self._visits.found[met.person], self._visits.found[met.vehicle]
        if self._visits.share_a_lane(cyclist, driver):
            return None
        who = cyclist.vehicle, driver.vehicle, driver.mode
        return CyclistConflict(met.time, *who, *self._where(met), met.pet_s, met.person_first)

    def _where(self, met: Encounter) -> tuple[str, float, float]:
        names = self._places.names  # a driveway is none of them
        junction = names[met.place] if 0 <= met.place < len(names) else ""
        return junction, met.x, met.y * self._hand
