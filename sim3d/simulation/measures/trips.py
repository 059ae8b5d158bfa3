"""How trips ended, and the time that they took. See `docs/reference/measures.md`."""

from typing import NamedTuple, Self

from sim3d.engine.core.world import World
from sim3d.jit import NONE
from sim3d.simulation.agents import person_slots
from sim3d.simulation.measures.totals import Figures, mean


class Trips(NamedTuple):
    """Sums up to a moment, or over a stretch."""

    completed: int
    failed: int
    timed: int
    travel_s: float
    people_gone: int
    people_here: int  # on the street, on a bus or at a gate
    at_kerbs_s: float
    in_crowds_s: float

    @classmethod
    def of(cls, world: World) -> Self:
        totals = world.run["totals"][0]
        people = person_slots(world)
        walks = people["walk"][(people["id"] != NONE) & people["walk"]["is_timed"]]
        gates = world.stream_states[world.streams["is_people"]]
        at_gates_s = gates["waiting_time"].sum()
        return cls(
            int(totals["trips_completed"]),
            int(totals["trips_failed"]),
            int(totals["trips_timed"]),
            float(totals["travel_time"]),
            int(totals["walks_timed"]),
            len(walks) + int((gates["arrived"] - gates["entered"]).sum()),
            float(totals["lost_at_kerbs"] + walks["lost_at_kerbs"].sum()),
            float(totals["lost_in_crowds"] + walks["lost_in_crowds"].sum() + at_gates_s),
        )

    def since(self, earlier: "Trips") -> "Trips":
        """Everyone who was there at some time in the stretch counts."""
        changes = (now - then for now, then in zip(self, earlier, strict=True))
        return Trips._make(changes)._replace(people_here=self.people_here)

    def figures(self) -> Figures:
        people = self.people_gone + self.people_here
        return {
            "trips_completed": self.completed,  # vehicles that left by their own gate, or had none
            #: those that left by another, and buses of a line that had to take any gate; one that a
            #: command or an edit removed is in neither count
            "trips_failed": self.failed,
            #: the mean time on the street of the completed trips, without the wait to enter
            "vehicle_travel_time": mean(self.travel_s, self.timed, None),
            #: the mean time that a person lost at kerbs and in crowds, with the loss so far of
            #: those still on the street or at a gate
            "pedestrian_delay": mean(self.at_kerbs_s + self.in_crowds_s, people, None),
            #: the part of that lost in crowds
            "pedestrian_crowd_delay": mean(self.in_crowds_s, people, None),
        }
