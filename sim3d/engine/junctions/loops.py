"""Who may join a loop of lanes: see `sim3d.network.tables.loops`."""

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.vehicles.lane_blockage import END_GAP_M, SLACK_M, shortest_change
from sim3d.jit import NONE, Record, kernel

# Vehicles and their gaps may fill this share of it. Waiting earns more, so all get a turn.
LEAST_SHARE, EARNED_SHARE, HALF_EARNED_S = 0.4, 0.2, 60.0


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
    lane, length, taken = world.loop_links[to_lane].loop, world.loop_links[to_lane].length, 0.0
    while lane != NONE:
        taken += room_on(world, lane, NONE)[1]
        lane = world.loop_links[lane].next
    run = world.run[0]
    waited = 0.0 if vehicle.requested_at == NONE else (run.tick - vehicle.requested_at) * run.dt
    return taken > (LEAST_SHARE + EARNED_SHARE * waited / (waited + HALF_EARNED_S)) * length
