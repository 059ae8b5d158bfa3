"""The time that people lose at bus stops. Waiting for a bus that keeps its time is no loss."""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE
from sim3d.simulation.agents import person_slots, present_vehicles

GLANCE_S = 5.0  # between looks at the stops


class _Wait(NamedTuple):
    call: int
    due_s: float  # when the first bus that could take them was due at its gate
    waited_s: float
    lost_s: float


class BusWaits:
    """Someone loses as much of their wait as their bus is late, and all of it after one has left
    them behind. It counts from when it is made, and is to `look` every `GLANCE_S`."""

    def __init__(self, world: World) -> None:
        self._world, self._waits, self.lost_s = world, dict[int, _Wait](), 0.0
        self.look()
        self.lost_s = 0.0

    def look(self) -> None:
        if not len(self._world.lines):
            return
        people = person_slots(self._world)
        people = people[(people["id"] != NONE) & (people["place"] != NONE)]
        buses = self._next_buses(set(people["call"].tolist()))
        earlier, self._waits = self._waits, {}
        for person, call, waited_s in people[["id", "call", "bus_wait"]].tolist():
            due_s, late_s = buses[call]
            was = earlier.get(person)
            if was is None or was.call != call:
                was = _Wait(call, due_s, 0.0, 0.0)
            elif was.waited_s < GLANCE_S:  # to come as a bus leaves is not to be left behind
                was = was._replace(due_s=due_s)
            if due_s > was.due_s:
                lost_s = was.lost_s + max(waited_s - was.waited_s, 0.0)
            else:
                lost_s = max(was.lost_s, min(waited_s, late_s))
            self._waits[person] = _Wait(call, min(due_s, was.due_s), waited_s, lost_s)
            self.lost_s += lost_s - was.lost_s

    def _next_buses(self, calls: set[int]) -> dict[int, tuple[float, float]]:
        """For each call: when the next bus to make it was due at its gate, and its delay so far."""
        world, vehicles = self._world, present_vehicles(self._world)
        now_s, found = float(world.run["tick"][0] * world.run["dt"][0]), {}
        for call in calls:
            line = world.stop_calls["line"][call]
            coming = vehicles[(vehicles["line"] == line) & (vehicles["service"]["call"] <= call)]
            if len(coming):
                bus = coming[np.argmin(coming["service"]["due_at"])]
                found[call] = float(bus["service"]["due_at"]), float(bus["trip"]["delay"])
            else:
                due_s = float(
                    world.stream_states["oldest_arrival"][world.streams["line"] == line][0]
                )
                found[call] = due_s, max(now_s - due_s, 0.0)
        return found
