"""Encounters of a vehicle and a person, and their post-encroachment times."""

from typing import NamedTuple

import numpy as np

from sim3d.geometry.encroachment import FOOTSTEP, shared_ground, shared_ground_anywhere
from sim3d.jit import Table, new_table

# Drivers who yield pass about 3 s behind a person, so a limit near that would count them by chance.
CONFLICT_S = 5.0
CLOSE_CONFLICT_S = 1.5
AFRESH_S = 30.0  # the same two, at the same place this much later, meet anew
SLICE_TICKS = 20  # of which only the nearest miss is looked at


class Encounter(NamedTuple):
    time: float  # when the person was on the shared ground
    vehicle: int
    person: int
    place: int
    x: float
    y: float
    pet_s: float  # from when one of them left that ground until the other reached it
    person_first: bool
    speed: float  # the vehicle's, on that ground


class Encounters:
    """Takes footsteps in batches, in order of time. Where the batches are cut changes nothing."""

    def __init__(self, tick_s: float, *, has_places: bool = True) -> None:
        self._tick_s = tick_s
        self._shared_ground = shared_ground if has_places else shared_ground_anywhere
        self._window = int(CONFLICT_S / tick_s + 1e-6) + 1
        self._recent = [new_table(0, FOOTSTEP)] * 2
        self._latest: dict[tuple[int, int, int], int] = {}  # an index into `found`
        self.found: list[Encounter] = []

    def add(self, vehicles: Table, people: Table, tick: int) -> None:
        """`tick` is the last that the batch covers."""
        both = [np.concatenate(pair) for pair in zip(self._recent, (vehicles, people), strict=True)]
        self._recent = [steps[steps["tick"] > tick - self._window] for steps in both]
        driven, walked = self._shared_ground(both[0], both[1], self._window)
        apart = driven["tick"] - walked["tick"]
        keys = np.array([driven["id"], walked["id"], walked["tick"] // SLICE_TICKS])
        order = np.lexsort((walked["tick"], abs(apart), *keys))
        is_nearest = np.diff(keys[:, order], prepend=-1).any(axis=0)
        for row in order[is_nearest].tolist():
            self._note(self._encounter(driven[row], walked[row], int(apart[row])))

    def _encounter(self, driven: Table, step: Table, apart: int) -> Encounter:
        # Samples miss half a tick at each end, on average.
        pet_s = round(max(abs(apart) - 1, 0) * self._tick_s, 9)
        place, tick, person, (x, y, *_), _ = step.tolist()
        time = round(tick * self._tick_s, 9)
        vehicle, speed = int(driven["id"]), float(driven["speed"])
        return Encounter(time, vehicle, person, place, x, y, pet_s, apart > 0, speed)

    def _note(self, new: Encounter) -> None:
        key = new.vehicle, new.person, new.place
        known = self.found[self._latest[key]] if key in self._latest else None
        if known is None or new.time - known.time > AFRESH_S:
            self._latest[key] = len(self.found)
            self.found.append(new)
        elif (new.pet_s, new.time) < (known.pet_s, known.time):
            self.found[self._latest[key]] = new
