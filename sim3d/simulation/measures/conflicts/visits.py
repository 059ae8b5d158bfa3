"""Tells from footsteps who came into a junction, and by which lane."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.simulation.measures.modes import mode_of


class Visit(NamedTuple):
    """One vehicle's way through one junction."""

    vehicle: int
    mode: str
    way: int  # that it came by
    nose: tuple[float, float]  # at its first footstep


class Visits:
    """Takes vehicles' footsteps in batches, in order of time, while their place is a movement."""

    def __init__(self, world: World) -> None:
        self._world = world
        # By half width, which is all that a footstep tells of its kind.
        self.modes = {width / 2: mode_of(kind) for kind, width in enumerate(world.kinds["width"])}
        self._unfinished: dict[tuple[int, int, int], int] = {}  # by vehicle, movement and last tick
        self.found: list[Visit] = []

    def number(self, steps: Table) -> Table:
        """For each footstep, the index of its visit in `found`."""
        order = np.lexsort((steps["tick"], steps["place"], steps["id"]))
        keys = np.array([steps[name][order] for name in ("id", "place", "tick")])
        goes_on = (np.diff(keys, prepend=-1) == np.c_[[0, 0, 1]]).all(axis=0)
        bounds = [*np.flatnonzero(~goes_on).tolist(), len(steps)]
        numbers, earlier, self._unfinished = np.empty(len(steps), int), self._unfinished, {}
        for start, end in pairwise(bounds):
            vehicle, movement, tick = keys[:, start].tolist()
            number = earlier.get((vehicle, movement, tick - 1), len(self.found))
            if number == len(self.found):
                self.found.append(self._begun_by(steps[order[start]]))
            numbers[order[start:end]] = number
            self._unfinished[vehicle, movement, int(keys[2, end - 1])] = number
        return numbers

    def share_a_lane(self, one: Visit, other: Visit) -> bool:
        """Whether they came in by the same one, so that one only followed the other."""
        return one.way == other.way and self._lane_of(one) == self._lane_of(other)

    def _begun_by(self, step: Table) -> Visit:
        box, way = step["box"], self._world.movements["from_way"][step["place"]]
        nose = box["x"] + box["dx"] * box["half_length"], box["y"] + box["dy"] * box["half_length"]
        return Visit(int(step["id"]), self.modes[box["half_width"]], int(way), nose)

    def _lane_of(self, visit: Visit) -> int:
        """Counted from the kerb. A cyclist rides off the middle of a lane, but inside it."""
        world, way = self._world, self._world.ways[visit.way]
        lanes = world.lanes[way["first_lane"] :][: way["lane_count"]]
        ends = world.samples[lanes["path"]["first_sample"] + lanes["path"]["sample_count"] - 1]
        x, y = visit.nose
        aside_m = abs((y - ends["y"]) * ends["dx"] - (x - ends["x"]) * ends["dy"])
        return int(np.argmin(aside_m - lanes["width"] / 2))
