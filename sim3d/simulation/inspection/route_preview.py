"""Works out the way that an agent means to go. No agent stores a route, so this looks ahead with
the costs that it will choose by; a jam or a whim may yet change its mind."""

import heapq
import math
from functools import lru_cache

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit.compiling import NONE, Record
from sim3d.network.tables.demand import CROSSING_PENALTY_M
from sim3d.network.tables.rows import CHANGE_S, KINDS
from sim3d.simulation.snapshot import Floats

MOST_JUNCTIONS = 12
CHANGE_M = 15.0  # over which a change of lane is drawn
STROLL_M = 25.0

Spot = tuple[int, float]  # a sidewalk, and a distance along it


class Intentions:
    def __init__(self, world: World, hand: int) -> None:
        self._world, self._mirror = world, (1, hand, 1)
        self._kerbs_to = lru_cache(maxsize=8)(self._search_kerbs)

    def drive(self, vehicle: Record) -> Floats:
        """Through the next junction; and on to its gate or its next stop, if it has one."""
        world, lane, along = self._world, int(vehicle["lane"]), float(vehicle["along"])
        if vehicle["stop"] != NONE:
            stop = world.stops[vehicle["stop"]]
            return self._cut(world.lanes["path"][stop["lane"]], along, stop["along"]) * self._mirror
        turn, pieces = self._turn_for(lane + vehicle["lanes_over"], vehicle), []
        stop = vehicle["goal"] - len(world.gates)
        for _ in range(MOST_JUNCTIONS):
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
            lane = int(world.turns["to_lane"][turn])
            if 0 <= stop < len(world.stops):
                stop_lane = world.lanes[world.stops["lane"][stop]]
                if stop_lane["way"] == world.lanes["way"][lane]:
                    pieces.append(self._cut(stop_lane["path"], along, world.stops["along"][stop]))
                    break
            turn = self._best_turn(lane, vehicle["goal"])
        return np.concatenate(pieces) * self._mirror

    def walk(self, person: Record) -> Floats:
        """Over the next crosswalk; and on to their door, stop or gate, if they have one."""
        world, box = self._world, person["box"]
        spot: Spot = int(person["sidewalk"]), float(person["along"])
        goal, kerb = self._goal_of(person), int(person["kerb"])
        kerbs = [] if kerb == NONE else [kerb]
        if kerbs and goal:
            kerbs += self._kerbs_to(int(world.kerbs["far_kerb"][kerb]), goal)
        pieces = [np.array([(box["x"], box["y"], box["z"])])]
        for index in kerbs:
            near, far = world.kerbs[index], world.kerbs[world.kerbs["far_kerb"][index]]
            way = person["direction"] if index == kerb and not goal and not person["at_kerb"] else 0
            if index != kerb or not (person["granted"] or person["spot"] != NONE):
                pieces.append(self._along_sidewalk(spot, near["along"], way))
            spot = int(far["sidewalk"]), float(far["along"])
            pieces.append(self._along_sidewalk(spot, spot[1], 0))
        if goal and goal[0] == spot[0]:
            pieces.append(self._along_sidewalk(spot, goal[1], 0))
        elif not kerbs:
            way = person["direction"]
            pieces.append(self._along_sidewalk(spot, spot[1] + way * STROLL_M, way))
        return np.concatenate(pieces) * self._mirror

    def _turn_for(self, lane: int, vehicle: Record) -> int:
        first, count = self._world.lanes[["first_turn", "turn_count"]][lane].tolist()
        serving = self._world.turns["movement"][first : first + count] == vehicle["movement"]
        is_committed = vehicle["granted"] or not serving.any()
        return int(vehicle["turn"]) if is_committed else first + int(serving.argmax())

    def _best_turn(self, lane: int, goal: int) -> int:
        world, lanes = self._world, len(self._world.lanes)
        if goal == NONE:
            return NONE
        way = world.ways[world.lanes["way"][lane]]
        own = world.lanes[way["first_lane"] :][: way["lane_count"]]
        runs = own[["first_turn", "turn_count"]].tolist()
        choices = [turn for first, count in runs for turn in range(first, first + count)]
        turns, is_gate = world.turns[choices], goal < len(world.gates)
        costs, row = (
            (world.route_costs, goal) if is_gate else (world.bus_costs, goal - len(world.gates))
        )
        movements = world.movements[turns["movement"]]
        seconds = movements["free_time"] + costs[row * lanes + turns["to_lane"]]
        seconds += CHANGE_S * np.abs(turns["from_lane"] - lane)
        seconds[movements["kinds"] < KINDS] = math.inf
        return choices[seconds.argmin()] if np.isfinite(seconds).any() else NONE

    def _goal_of(self, person: Record) -> Spot | None:
        world = self._world
        if person["takes_bus"]:
            stop = world.stops[world.stop_calls["stop"][person["call"]]]
            return int(stop["sidewalk"]), float(stop["sidewalk_along"])
        if person["door"] != NONE:
            door = world.doors[person["door"]]
            return int(door["sidewalk"]), float(door["along"])
        last = person["sidewalk"] if person["kerb"] == NONE else NONE
        if person["goal"] != NONE and last != NONE:
            is_start = world.sidewalks["start_gate"][last] == person["goal"]
            return int(last), 0.0 if is_start else float(world.sidewalks["path"]["length"][last])
        return None

    def _search_kerbs(self, arrival: int, goal: Spot) -> list[int]:
        """The kerbs to step off, from one just reached, by the shortest way (Dijkstra)."""
        world, seen = self._world, set()
        heap: list[tuple[float, int, list[int]]] = [(0.0, arrival, [])]
        while heap:
            metres, kerb, taken = heapq.heappop(heap)
            if kerb == NONE:
                return taken
            if kerb in seen:
                continue
            seen.add(kerb)
            spot = world.kerbs[["sidewalk", "along"]][kerb].tolist()
            if spot[0] == goal[0]:
                heapq.heappush(heap, (metres + abs(self._way(spot, goal[1], 0)), NONE, taken))
            first, count = world.sidewalks[["first_kerb", "kerb_count"]][spot[0]].tolist()
            for index in range(first, first + count):
                near = world.kerbs[index]
                onward = abs(self._way(spot, near["along"], 0)) + CROSSING_PENALTY_M
                onward += world.crosswalks["length"][near["crosswalk"]]
                heapq.heappush(heap, (metres + onward, int(near["far_kerb"]), [*taken, index]))
        return []

    def _way(self, spot: Spot, to: float, direction: float) -> float:
        """Signed metres along a sidewalk. Round a loop, the shorter way unless one is given."""
        sidewalk, metres = self._world.sidewalks[spot[0]], to - spot[1]
        length = sidewalk["path"]["length"]
        if not sidewalk["is_loop"]:
            return float(metres)
        if direction:
            return float(direction * (direction * metres % length))
        return float((metres + length / 2) % length - length / 2)

    def _along_sidewalk(self, spot: Spot, to: float, direction: float) -> Floats:
        sidewalk, metres = self._world.sidewalks[spot[0]], self._way(spot, to, direction)
        along = spot[1] + np.linspace(metres, 0, int(abs(metres) / 1.5) + 1, endpoint=False)[::-1]
        return self._at(
            sidewalk["path"], along % sidewalk["path"]["length"] if sidewalk["is_loop"] else along
        )

    def _cut(self, path: Record, start: float, end: float) -> Floats:
        start, end = max(start, 0.0), min(end, path["length"])
        count = int((end - start) * min(path["samples_per_m"], 1.0)) + 2 if end > start else 0
        return self._at(path, np.linspace(start, end, count))

    def _at(self, path: Record, along: Floats) -> Floats:
        samples = self._world.samples[path["first_sample"] :][: path["sample_count"]]
        places, steps = along * path["samples_per_m"], np.arange(len(samples))
        return np.stack([np.interp(places, steps, samples[axis]) for axis in "xyz"], axis=1)
