"""Who may join a ring of lanes, so that it always has room to turn.

A loop is one by the way that it is built: see `sim3d.network.tables.loops`. Any other lanes make
one while the first driver of each wants the next.
"""

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.lanes.lane_blockage import END_GAP_M, SLACK_M, shortest_change
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.jit import NONE, Record, kernel

# Vehicles and their gaps may fill this share of it. Waiting earns more, so all get a turn.
LEAST_SHARE, EARNED_SHARE, HALF_EARNED_S = 0.4, 0.2, 60.0
SLACK_IN_RING_M = 12.0  # room for a truck
LONGEST_RING = 40  # lanes


@kernel
def is_in_loop(world: World, lane: int) -> bool:
    return world.loop_links[lane].loop != NONE


@kernel
def _joins_loop(world: World, vehicle: Record, lane: int) -> bool:
    own = world.loop_links[vehicle.lane].loop
    return is_in_loop(world, lane) and world.loop_links[lane].loop != own


@kernel
def would_be_trapped(world: World, vehicle: Record, lane: int) -> bool:
    """Whether it would join a loop with no lane long enough for it to change out of."""
    needed = vehicle.length + shortest_change(vehicle) + END_GAP_M + SLACK_M
    return _joins_loop(world, vehicle, lane) and world.loop_links[lane].longest < needed


@kernel
def would_crowd_loop(world: World, vehicle: Record, to_lane: int) -> bool:
    """Whether it would join a loop, and leave too little slack for that to turn."""
    if not _joins_loop(world, vehicle, to_lane):
        return False
    run = world.run[0]
    waited = 0.0 if vehicle.requested_at == NONE else (run.tick - vehicle.requested_at) * run.dt
    return is_loop_crowded(world, to_lane, waited)


@kernel
def is_loop_crowded(world: World, to_lane: int, waited: float) -> bool:
    """Whether a lane is in one that is too full for a driver who has waited so long to join."""
    lane, length, taken = world.loop_links[to_lane].loop, world.loop_links[to_lane].length, 0.0
    while lane != NONE:
        taken += room_on(world, lane, NONE)[1]
        lane = world.loop_links[lane].next
    return taken > (LEAST_SHARE + EARNED_SHARE * waited / (waited + HALF_EARNED_S)) * length


@kernel
def would_fill_ring(world: World, vehicle: Record, to_lane: int, room: float) -> bool:
    """Whether it would take, from outside, the last `room` in a ring of full lanes."""
    if room - vehicle.length - STORAGE_GAP_M >= SLACK_IN_RING_M:
        return False
    lane = _wanted_next(world, to_lane)
    for _ in range(LONGEST_RING):
        if lane == to_lane:
            return True
        is_own = lane == vehicle.lane
        if lane == NONE or is_own or room_on(world, lane, NONE)[0] >= SLACK_IN_RING_M:
            break
        lane = _wanted_next(world, lane)
    return False


@kernel
def _wanted_next(world: World, lane: int) -> int:
    """The lane that the first driver without a grant needs, or NONE."""
    slot = world.lane_queues[lane].first
    while slot != NONE and (world.vehicles[slot].granted or slot >= world.run[0].capacity):
        slot = world.lane_links[slot].behind
    if slot == NONE or world.vehicles[slot].turn == NONE:
        return NONE
    first = world.vehicles[slot]
    if first.lanes_to_change != 0:
        return lane + (1 if first.lanes_to_change > 0 else -1)
    return world.turns[first.turn].to_lane
