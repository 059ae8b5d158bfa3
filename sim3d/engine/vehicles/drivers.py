"""What sets one driver apart from the next, and how a level calibrates them."""

import math

from sim3d.engine.core.rng import Purpose, normal, uniform
from sim3d.engine.core.world import World
from sim3d.jit import Record, kernel

HEADWAY_SPREAD = 0.6  # of its logarithm
LEAST_HEADWAY, MOST_HEADWAY = 0.45, 2.8  # as shares of the average


@kernel
def draw_driver(world: World, vehicle: Record) -> None:
    build, boldness = world.kinds[vehicle.kind], uniform(world, vehicle.key, Purpose.DRIVER, 0)
    vehicle.speed_factor = 0.88 + 0.17 * uniform(world, vehicle.key, Purpose.DRIVER, 1)
    spread = HEADWAY_SPREAD * (normal(world, vehicle.key, Purpose.HEADWAY) - HEADWAY_SPREAD / 2)
    vehicle.headway = min(max(math.exp(spread), LEAST_HEADWAY), MOST_HEADWAY)
    vehicle.max_acceleration = build.acceleration * (0.85 + 0.3 * boldness)
    vehicle.braking = build.braking * (0.9 + 0.2 * boldness)
    vehicle.gap_factor = 1.1 - 0.2 * boldness
    vehicle.lane_headway = vehicle.lane_acceleration = 1.0


@kernel
def suit_driver_to_lane(world: World, vehicle: Record) -> None:
    """Trade the calibration of the last lane for that of this one."""
    lane = world.lanes[vehicle.lane]
    vehicle.headway *= lane.headway / vehicle.lane_headway
    vehicle.max_acceleration *= lane.acceleration / vehicle.lane_acceleration
    vehicle.lane_headway, vehicle.lane_acceleration = lane.headway, lane.acceleration


@kernel
def free_acceleration(vehicle: Record, speed: float, wanted: float) -> float:
    """With nothing ahead. It fades as the speed nears the one wanted."""
    return max(vehicle.max_acceleration * (1 - (speed / wanted) ** 3), -vehicle.braking)
