"""Trips and street volumes for each mode of travel. See `docs/reference/measures.md`."""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.core.codes import Mode
from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.network import Network
from sim3d.network.vehicle_kinds import BICYCLE, BUS
from sim3d.simulation.agents import is_parked, present_vehicles
from sim3d.simulation.measures.totals import Figures
from sim3d.simulation.measures.unfinished import UnderWay, at_gates, mean_with_overdue

VEHICLE_MODES = tuple(mode.name.lower() for mode in Mode)
DRIVING, CYCLING, BY_BUS = VEHICLE_MODES
WALKING = "walking"
MODES = (*VEHICLE_MODES, WALKING)


def mode_of(kind: int) -> str:
    return {BICYCLE: CYCLING, BUS: BY_BUS}.get(kind, DRIVING)


class ModeSums(NamedTuple):
    """Up to a moment, or over a stretch."""

    trips: Table  # that were completed, in the order of `MODES`
    travel_s: Table  # of those
    delay_s: Table  # likewise, for the vehicles' modes
    at_gates_s: Table  # of everyone
    volumes: Table  # by way, and vehicles' mode
    seconds: float
    waiting: Table  # at the gates, at its end
    under_way: UnderWay

    @classmethod
    def of(cls, world: World) -> Self:
        run, totals = world.run[0], world.run["totals"][0]
        waiting, at_gates_s = at_gates(world)
        return cls(
            np.r_[totals["mode_trips"], totals["whole_walks"]],
            np.r_[totals["mode_travel_time"], totals["walking_time"]],
            totals["mode_delay"].copy(),
            at_gates_s,
            world.way_tallies["volumes"].copy(),
            float(run["tick"] * run["dt"]),
            waiting,
            UnderWay.of(world),
        )

    def since(self, earlier: "ModeSums") -> "ModeSums":
        sums = ("trips", "travel_s", "delay_s", "at_gates_s", "volumes", "seconds")
        return self._replace(**{k: getattr(self, k) - getattr(earlier, k) for k in sums})

    def by_mode(self, pedestrian_delay: float | None) -> Figures:
        """People's delay is given, since it counts those who wander and complete no trip."""
        delays = [*map(self._delay, Mode), pedestrian_delay]
        return {
            mode: {"trips": trips, "travel_time": self.travel_time(mode), "delay": delay_s}
            for mode, trips, delay_s in zip(MODES, self.trips.tolist(), delays, strict=True)
        }

    def travel_time(self, *modes: str) -> float | None:
        """The mean time on the street, and the mean wait to enter it."""
        rows = list(map(MODES.index, modes))
        trips = self.trips[rows].sum()
        so_far_s = self.under_way.travel_s[np.isin(self.under_way.mode, rows)]
        street_s = mean_with_overdue(self.travel_s[rows].sum(), trips, so_far_s, self.seconds)
        if street_s is None:
            return None
        everyone = trips + len(so_far_s) + self.waiting[rows].sum()
        return street_s + float(self.at_gates_s[rows].sum() / everyone)

    def _delay(self, mode: Mode) -> float | None:
        so_far_s = self.under_way.delay_s[self.under_way.mode == mode]
        return mean_with_overdue(self.delay_s[mode], self.trips[mode], so_far_s, self.seconds)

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
        waiting, at_gates_s = (by_mode[Mode.CYCLING] for by_mode in at_gates(world))
        return cls(
            int(totals["mode_trips"][Mode.CYCLING]),
            float(len(trips) + waiting),
            float(totals["mode_delay"][Mode.CYCLING] + trips["delay"].sum() + at_gates_s),
        )


def parked(world: World) -> set[int]:
    """The ids of the vehicles that stand in bays."""
    vehicles = present_vehicles(world)
    return set(vehicles["id"][is_parked(vehicles)].tolist())


def _under_way(world: World) -> Table:
    vehicles = present_vehicles(world)
    return vehicles[~is_parked(vehicles)]
