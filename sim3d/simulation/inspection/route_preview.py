"""Draws the way that an agent means to go. A copy goes on ahead; a jam may yet change the plan."""

import math

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.routing.preview import skip_crosswalk, skip_junction
from sim3d.jit import NONE, Record
from sim3d.simulation.agents import is_parked
from sim3d.simulation.snapshot import Floats

MOST_JUNCTIONS, MOST_CROSSWALKS = 40, 40
CHANGE_M = 15.0  # over which a change of lane is drawn
STROLL_M = 25.0


class RoutePreview:
    def __init__(self, world: World, hand: int) -> None:
        self._world, self._mirror = world, (1, hand, 1)

    def drive(self, vehicle: Record) -> Floats:
        """Through the next junction; and on to its gate or its next stop, if it has one."""
        if is_parked(vehicle):
            return np.zeros((0, 3))
        world, copy, along, pieces = self._world, vehicle.copy(), float(vehicle["along"]), []
        for passed in range(MOST_JUNCTIONS):
            lane = int(copy["lane"])
            task = copy["task"]
            if passed and task["target"] != NONE and task["lane"] == lane:
                copy["halt_lane"], copy["halt_at"] = lane, task["along"]
            if copy["halt_lane"] != NONE:
                end = max(copy["halt_at"], along + 0.1)
                pieces.append(self._cut(world.lanes["path"][copy["halt_lane"]], along, end))
                break
            turn = NONE if passed and copy["goal"] == NONE else skip_junction(world, copy)
            from_lane = lane if turn == NONE else world.turns["from_lane"][turn]
            path = world.lanes["path"][from_lane]
            if from_lane != lane:
                pieces.append(self._cut(world.lanes["path"][lane], along, along + 0.1))
                along = min(along + CHANGE_M, path["length"] - 0.1)
            pieces.append(self._cut(path, along, math.inf))
            if turn == NONE:
                break
            pieces.append(self._cut(world.turns["path"][turn], along - path["length"], math.inf))
            along = max(along - path["length"] - world.turns["path"]["length"][turn], 0.0)
        return np.concatenate(pieces) * self._mirror

    def walk(self, person: Record) -> Floats:
        """Over the next crosswalk; and on to their door, stop or gate, if they have one."""
        world, copy, box = self._world, person.copy(), person["box"]
        pieces = [np.array([(box["x"], box["y"], box["z"])])]
        if person["granted"] and person["kerb"] == NONE:
            x, y, dx, dy, length_m, *_ = person["passage"].tolist()
            pieces.append(np.array([(x + dx * length_m, y + dy * length_m, box["z"])]))
            return np.concatenate(pieces) * self._mirror
        has_goal = max(person["goal"], person["door"], person["task"]["sidewalk"]) != NONE
        is_there = person["granted"] or person["spot"] != NONE
        way = 0 if has_goal or person["at_kerb"] else person["direction"]
        for crossed in range(MOST_CROSSWALKS if has_goal else 1):
            if copy["kerb"] == NONE:
                pieces.append(self._last_stretch(copy))
                break
            if crossed or not is_there:
                pieces.append(self._along_sidewalk(copy, world.kerbs["along"][copy["kerb"]], way))
            skip_crosswalk(world, copy)
            pieces.append(self._along_sidewalk(copy, copy["along"], 0))
        return np.concatenate(pieces) * self._mirror

    def _last_stretch(self, person: Record) -> Floats:
        world, way = self._world, 0
        if person["task"]["sidewalk"] != NONE:
            end = person["task"]["along"]
        elif person["takes_bus"]:
            end = world.stops["sidewalk_along"][world.stop_calls["stop"][person["call"]]]
        elif person["door"] != NONE:
            end = world.doors["along"][person["door"]]
        elif person["goal"] != NONE:
            sidewalk = world.sidewalks[person["sidewalk"]]
            end = 0.0 if sidewalk["start_gate"] == person["goal"] else sidewalk["path"]["length"]
        else:
            way = person["direction"]
            end = person["along"] + way * STROLL_M
        return self._along_sidewalk(person, end, way)

    def _along_sidewalk(self, person: Record, to: float, direction: float) -> Floats:
        """Round a loop, the shorter way unless a direction is given."""
        sidewalk, metres = self._world.sidewalks[person["sidewalk"]], to - person["along"]
        length = sidewalk["path"]["length"]
        if sidewalk["is_loop"]:
            shorter = (metres + length / 2) % length - length / 2
            metres = direction * (direction * metres % length) if direction else shorter
        steps = np.linspace(metres, 0, int(abs(metres) / 1.5) + 1, endpoint=False)[::-1]
        along = person["along"] + steps
        return self._at(sidewalk["path"], along % length if sidewalk["is_loop"] else along)

    def _cut(self, path: Record, start: float, end: float) -> Floats:
        start, end = max(start, 0.0), min(end, path["length"])
        count = int((end - start) * min(path["samples_per_m"], 1.0)) + 2 if end > start else 0
        return self._at(path, np.linspace(start, end, count))

    def _at(self, path: Record, along: Floats) -> Floats:
        samples = self._world.samples[path["first_sample"] :][: path["sample_count"]]
        places, steps = along * path["samples_per_m"], np.arange(len(samples))
        return np.stack([np.interp(places, steps, samples[axis]) for axis in "xyz"], axis=1)
