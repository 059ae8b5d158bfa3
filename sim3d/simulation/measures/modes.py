"""Trips and street volumes for each mode of travel. See `docs/reference/measures.md`."""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.core.codes import Mode
from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.network import Network
from sim3d.network.vehicle_kinds import BICYCLE, BUS
from sim3d.simulation.agents import is_parked, present_vehicles
from sim3d.simulation.measures.totals import Figures, mean

VEHICLE_MODES = tuple(mode.name.lower() for mode in Mode)
DRIVING, CYCLING, BY_BUS = VEHICLE_MODES
WALKING = "walking"
MODES = (*VEHICLE_MODES, WALKING)


def mode_of(kind: int) -> str:
    return {BICYCLE: CYCLING, BUS: BY_BUS}.get(kind, DRIVING)


class ModeSums(NamedTuple):
    """Up to a moment, or over a stretch. Trips are those completed."""

    trips: Table  # in the order of `MODES`
    travel_s: Table
    delay_s: Table  # of the vehicles' modes
    volumes: Table  # by way, and vehicles' mode

    @classmethod
    def of(cls, world: World) -> Self:
        totals = world.run["totals"][0]
        return cls(
            np.r_[totals["mode_trips"], totals["whole_walks"]],
            np.r_[totals["mode_travel_time"], totals["walking_time"]],
            totals["mode_delay"].copy(),
            world.way_tallies["volumes"].copy(),
        )

    def since(self, earlier: "ModeSums") -> "ModeSums":
        return ModeSums._make(now - then for now, then in zip(self, earlier, strict=True))

    def by_mode(self, pedestrian_delay: float | None) -> Figures:
        """People's delay is given, since it counts those who wander and complete no trip."""
        delays = [mean(self.delay_s[mode], self.trips[mode], None) for mode in Mode]
        return {
            mode: {"trips": trips, "travel_time": mean(travel_s, trips, None), "delay": delay_s}
            for mode, trips, travel_s, delay_s in zip(
                MODES, self.trips.tolist(), self.travel_s, [*delays, pedestrian_delay], strict=True
            )
        }

    def by_street(self, network: Network) -> dict[str, dict[str, int]]:
        """Both directions together."""
        volumes = np.zeros((len(network.roads), len(Mode)), int)
        np.add.at(volumes, network.tables.ways["road"], self.volumes)
        return {
            road: dict(zip(VEHICLE_MODES, counts, strict=True))
            for road, counts in zip(network.roads, volumes.tolist(), strict=True)
        }


def mode_figures(world: World, network: Network, pedestrian_delay: float | None) -> Figures:
    """For the whole run."""
    sums = ModeSums.of(world)
    return {"modes": sums.by_mode(pedestrian_delay), "streets": sums.by_street(network)}


def modes_on_street(world: World) -> set[str]:
    """Of the vehicles that are there now, and not parked."""
    return set(map(mode_of, np.unique(_under_way(world)["kind"]).tolist()))


class Cyclists(NamedTuple):
    """Their part in the figures that count every vehicle."""

    gone: int
    here: float  # on the street or at a gate
    lost_s: float

    @classmethod
    def of(cls, world: World) -> Self:
        totals, vehicles = world.run["totals"][0], _under_way(world)
        trips = vehicles["trip"][vehicles["kind"] == BICYCLE]
        # A vehicle's kind is drawn as it enters, so those at a gate are shared by its mix.
        shares = world.streams["mix"][:, BICYCLE] * ~world.streams["is_people"]
        gates = world.stream_states
        at_gates_s = shares @ (gates["gate_time"] + gates["waiting_time"])
        return cls(
            int(totals["mode_trips"][Mode.CYCLING]),
            float(len(trips) + shares @ (gates["arrived"] - gates["entered"])),
            float(totals["mode_delay"][Mode.CYCLING] + trips["delay"].sum() + at_gates_s),
        )


def parked(world: World) -> set[int]:
    """The ids of the vehicles that stand in bays."""
    vehicles = present_vehicles(world)
    return set(vehicles["id"][is_parked(vehicles)].tolist())


def _under_way(world: World) -> Table:
    vehicles = present_vehicles(world)
    return vehicles[~is_parked(vehicles)]
