"""Asks memory for the rows that an agent will read, while earlier agents are being worked on.

Waiting for those rows would take half of a large city's time. Nothing here changes a result, so it
may look at a free slot, or at one that another thread is writing.
"""

from sim3d.engine.core.path_geometry import sample_before
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import held_turn, past_line
from sim3d.engine.vehicles.conduct import is_holding
from sim3d.engine.vehicles.motion import BEND_LOOKAHEAD_S
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import prefetch

NEAR, FAR = 3, 6  # slots ahead. What is fetched from far says what to fetch from near.


@kernel
def fetch_for_sensing(world: World, slot: int) -> None:
    if slot + FAR >= world.run[0].vehicle_slots:
        return
    _fetch_route(world, world.vehicles[slot + FAR])
    vehicle = world.vehicles[slot + NEAR]
    prefetch(world.ways[world.lanes[vehicle.lane].way])
    if vehicle.granted or vehicle.clearing:
        turn = world.turns[held_turn(vehicle)]
        prefetch(world.conflict_turns[turn.first_conflict])
        prefetch(world.lane_queues[turn.to_lane])


@kernel
def fetch_for_driving(world: World, slot: int) -> None:
    if slot + FAR >= world.run[0].vehicle_slots:
        return
    _fetch_route(world, world.vehicles[slot + FAR])
    vehicle = world.vehicles[slot + NEAR]
    if vehicle.id == NONE or is_holding(vehicle):
        return
    prefetch(world.ways[world.lanes[vehicle.lane].way])
    _fetch_place(world, world.lanes[vehicle.lane].path, vehicle.along)
    if vehicle.granted or vehicle.clearing:
        path, nose = world.turns[held_turn(vehicle)].path, past_line(world, vehicle)
        last = sample_before(path, nose + BEND_LOOKAHEAD_S * vehicle.speed) + 1
        for sample in range(sample_before(path, nose - vehicle.length), last + 1):
            prefetch(world.samples[path.first_sample + sample])
    if vehicle.turn != NONE:
        turn = world.turns[vehicle.turn]
        prefetch(world.samples[turn.path.first_sample])
        prefetch(world.samples[world.lanes[turn.to_lane].path.first_sample])


@kernel
def _fetch_route(world: World, vehicle: Record) -> None:
    prefetch(world.lanes[vehicle.lane].path)
    if vehicle.turn != NONE:
        prefetch(world.turns[vehicle.turn].path)


@kernel
def _fetch_place(world: World, path: Record, along: float) -> None:
    first = path.first_sample + sample_before(path, along)
    prefetch(world.samples[first])
    prefetch(world.samples[first + 1])
