"""The time that travellers lose in a stretch of a run, by place, and weighted by who they are.

It takes far less than a `Meter` does, so that a search can afford hundreds of runs.
"""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import BICYCLE, BUS
from sim3d.simulation.agents import vehicle_slots
from sim3d.simulation.measures.bus_waits import GLANCE_S, BusWaits
from sim3d.simulation.measures.modes import Cyclists, parked
from sim3d.simulation.measures.totals import mean, totals
from sim3d.simulation.measures.trips import Trips
from sim3d.simulation.simulation import Simulation


class Worth(NamedTuple):
    """What a second lost by each counts for."""

    car: float
    bicycle: float
    bus: float
    passenger: float
    pedestrian: float


class Losses(NamedTuple):
    """Whoever is still on the street, or waits at a gate, counts with their loss so far."""

    demand: Table  # by movement: vehicles an hour that came to it, whether or not they got through
    backlog: Table  # by movement: how many more it leaves over than at the start
    by_movement: Table  # weighted seconds
    by_crosswalk: Table
    total_s: float  # those, and what is lost in crowds and away from junctions
    motor_vehicles: float
    cyclists: float
    pedestrians: float
    vehicle_delay: float | None  # as in a study
    pedestrian_wait: float | None


def run_for_losses(simulation: Simulation, seconds: float, worth: Worth) -> Losses:
    world, places = simulation._world, simulation._places
    mark, accounts, before = places.mark(), places.accounts(), totals(world)
    trips, cyclists, at_kerb = Trips.of(world), Cyclists.of(world), parked(world)
    volumes = world.way_tallies["volumes"].sum(axis=1)
    beyond_cars = _run_watching_others(simulation, seconds, worth)

    counts, now = places.mark().counts.since(mark.counts), totals(world)
    passages, delay_s, crossings, wait_s = (places.accounts() - accounts)[:, -1]
    walked, cycled = Trips.of(world).since(trips), Cyclists.of(world)
    vehicles = now["vehicles_arrived"] - before["vehicles_left"] - len(at_kerb & parked(world))
    bicycles = cycled.gone - cyclists.gone + cycled.here
    on_foot_s = walked.at_kerbs_s + walked.in_crowds_s
    passing = _through_plain_nodes(world, world.way_tallies["volumes"].sum(axis=1) - volumes)
    return Losses(
        demand=np.maximum(counts.traffic[1], passing) * 3600 / counts.seconds,
        backlog=counts.backlog,
        by_movement=worth.car * counts.traffic[2] + beyond_cars[:-1],
        by_crosswalk=worth.pedestrian * counts.walks[2],
        total_s=worth.car * delay_s + beyond_cars.sum() + worth.pedestrian * on_foot_s,
        motor_vehicles=vehicles - bicycles,
        cyclists=bicycles,
        pedestrians=now["pedestrians_arrived"] - before["pedestrians_left"],
        vehicle_delay=mean(delay_s, passages, None),
        pedestrian_wait=mean(wait_s, crossings, None),
    )


def _through_plain_nodes(world: World, volumes: Table) -> Table:
    """By movement. Nobody is counted there, so a way's volume is divided as those beyond it are."""
    movements = world.movements
    is_onward = movements["is_plain"] & (movements["side"] != Side.BACK)
    starts, beyond = movements["from_way"], volumes[movements["to_way"]] * is_onward
    return volumes[starts] * beyond / np.maximum(np.bincount(starts, beyond)[starts], 1)


def _run_watching_others(simulation: Simulation, seconds: float, worth: Worth) -> Table:
    """How much more the losses of buses and cyclists are worth than if they were cars.

    It is by movement, with a last item for those who have met no junction, or wait at a stop.
    """
    world, ticks = simulation._world, simulation.ticks_in(seconds)
    more = np.zeros(len(world.movements) + 1)
    seen, at_stops = _lost_so_far(_buses_and_bicycles(world)), BusWaits(world)
    for done in range(0, ticks, stride := simulation.ticks_in(GLANCE_S)):
        simulation.run(min(stride, ticks - done) * simulation.tick)
        at_stops.look()
        others = _buses_and_bicycles(world)
        earlier, seen = seen, _lost_so_far(others)
        for each, (agent, lost_s) in zip(others, seen.items(), strict=True):
            aboard = worth.bus + worth.passenger * each["service"]["passengers"]
            own = aboard if each["kind"] == BUS else worth.bicycle
            place = each["trip"]["last_movement"] if each["movement"] == NONE else each["movement"]
            more[place] += (own - worth.car) * max(lost_s - earlier.get(agent, 0.0), 0.0)
    more[-1] += worth.passenger * at_stops.lost_s
    return more


def _buses_and_bicycles(world: World) -> Table:
    slots = vehicle_slots(world)
    return slots[(slots["id"] != NONE) & ((slots["kind"] == BUS) | (slots["kind"] == BICYCLE))]


def _lost_so_far(vehicles: Table) -> dict[int, float]:
    return dict(zip(vehicles["id"].tolist(), vehicles["trip"]["delay"].tolist(), strict=True))
