"""Asks memory for the rows that a vehicle will read, while others are being worked on.

Waiting for those rows would take half of a large city's time. Nothing here changes a result.
"""

from sim3d.engine.core.agent_rows import VEHICLE
from sim3d.engine.core.path_geometry import path_at, sample_before
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import held_turn
from sim3d.engine.vehicles.motion import BEND_LOOKAHEAD_S
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.jit.intrinsics import prefetch, prefetch_at
from sim3d.jit.records import CACHE_LINE_BYTES, offset_of
from sim3d.network.tables.rows import CONFLICT, SAMPLE
from sim3d.network.vehicle_kinds import OVERHANG

BATCH = 16  # vehicles, whose rows stay in the processor's first cache from one pass to the next
BUSY_BYTES = offset_of(VEHICLE, "machine") + offset_of(VEHICLE["machine"], "routine")
CONFLICT_BYTES = 12 * CONFLICT.itemsize  # as many as most turns have
TASK_BYTE, SAMPLE_BYTES = offset_of(VEHICLE, "task"), SAMPLE.itemsize


@kernel
def fetch_vehicle(world: World, slot: int) -> None:
    """What every tick reads of it. The shadows' rows follow, so the slot may be past the last."""
    vehicle = world.vehicles[slot]
    for offset in range(0, BUSY_BYTES, CACHE_LINE_BYTES):
        prefetch_at(vehicle, offset)
    prefetch_at(vehicle, TASK_BYTE)


@inlined
def fetch_route(world: World, vehicle: Record) -> None:
    turn = held_turn(vehicle)
    for offset in range(0, 2 * CACHE_LINE_BYTES, CACHE_LINE_BYTES):
        prefetch_at(world.lanes[vehicle.lane], offset)
        if turn != NONE:
            prefetch_at(world.turns[turn], offset)


@kernel
def fetch_leader(world: World, slot: int) -> None:
    """What a follower reads of it. The slot may be NONE."""
    prefetch_at(world.vehicles[slot], 0)
    prefetch_at(world.vehicles[slot], CACHE_LINE_BYTES)


@kernel
def fetch_junction(world: World, holder: Record) -> None:
    """Where one who holds a grant looks for those to follow."""
    turn = world.turns[held_turn(holder)]
    prefetch_at(world.conflict_turns[turn.first_conflict], 0)
    for offset in range(0, CONFLICT_BYTES, CACHE_LINE_BYTES):
        prefetch_at(world.conflicts[turn.first_conflict], offset)
    prefetch_at(world.lane_queues[turn.to_lane], 0)
    prefetch_at(world.lanes[turn.to_lane], 0)


@kernel
def fetch_request(world: World, vehicle: Record) -> None:
    """What the answer to a driver who asks for a grant starts from."""
    turn = world.turns[vehicle.turn]
    for index in range(turn.first_crossing, turn.first_crossing + turn.crossing_count):
        prefetch(world.crossings[index])
    fetch_junction(world, vehicle)


@kernel
def fetch_places(world: World, vehicle: Record) -> None:
    """Where its driver looks for bends, and where its axles will be."""
    path, along, length = world.lanes[vehicle.lane].path, vehicle.along, vehicle.length
    ahead = along + BEND_LOOKAHEAD_S * vehicle.speed
    if path.sample_count == 2 and length < along and ahead < path.length:
        _fetch_samples(world, path.first_sample)
        return
    if vehicle.cleared:
        prefetch_at(world.lanes[world.turns[vehicle.turn].to_lane], 0)
    nose = along + vehicle.speed * world.run[0].dt
    _fetch_place(world, vehicle, ahead)
    _fetch_place(world, vehicle, along - length / 2)
    _fetch_place(world, vehicle, nose - OVERHANG * length)
    _fetch_place(world, vehicle, nose - (1 - OVERHANG) * length)


@inlined
def _fetch_place(world: World, vehicle: Record, along: float) -> None:
    path, on_path = path_at(world, vehicle, along)
    _fetch_samples(world, path.first_sample + sample_before(path, on_path))


@kernel
def _fetch_samples(world: World, first: int) -> None:
    """One and the next."""
    prefetch_at(world.samples[first], 0)
    prefetch_at(world.samples[first], SAMPLE_BYTES)
    prefetch_at(world.samples[first], 2 * SAMPLE_BYTES - 1)
