"""What sets one driver apart from the next, and how a level calibrates them."""

import math

from sim3d.engine.core.rng import Purpose, normal, uniform
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.steering import HEADWAY_S
from sim3d.jit import Record, kernel
from sim3d.network.vehicle_kinds import BICYCLE

HEADWAY_SPREAD = 0.6  # of its logarithm
PEDALLING_MPS, PEDALLING_SD_MPS = 4.6, 0.9
SLOWEST_PEDALLING_MPS, FASTEST_PEDALLING_MPS = 3.0, 7.5
ON_TRACK = 1.2  # cyclists are so much faster away from traffic
CYCLING_HEADWAY, CYCLISTS_CLOSER_M = 0.6, 0.8
LEAST_HEADWAY, MOST_HEADWAY = 0.45, 2.8  # as shares of the average
MOST_SPREADS = 2.0  # by which a speed factor may differ from its type's
LEAST_SPEED_FACTOR = 0.2


@kernel
def draw_driver(world: World, vehicle: Record) -> None:
    build, boldness = world.kinds[vehicle.kind], uniform(world, vehicle.key, Purpose.DRIVER, 0)
    vehicle.speed_factor = 0.88 + 0.17 * uniform(world, vehicle.key, Purpose.DRIVER, 1)
    spread = HEADWAY_SPREAD * (normal(world, vehicle.key, Purpose.HEADWAY) - HEADWAY_SPREAD / 2)
    vehicle.headway = min(max(math.exp(spread), LEAST_HEADWAY), MOST_HEADWAY)
    vehicle.max_acceleration = build.acceleration * (0.85 + 0.3 * boldness)
    vehicle.braking = build.braking * (0.9 + 0.2 * boldness)
    vehicle.gap_factor = 1.1 - 0.2 * boldness
    vehicle.lane_headway = vehicle.lane_acceleration = vehicle.type_headway = 1.0
    vehicle.pedalling_speed, vehicle.top_speed, vehicle.closer_by = math.inf, math.inf, 0.0
    if vehicle.kind == BICYCLE:
        speed = PEDALLING_MPS + PEDALLING_SD_MPS * normal(world, vehicle.key, Purpose.PACE)
        vehicle.pedalling_speed = min(max(speed, SLOWEST_PEDALLING_MPS), FASTEST_PEDALLING_MPS)
        vehicle.speed_factor, vehicle.closer_by = 1.0, CYCLISTS_CLOSER_M
        vehicle.headway *= CYCLING_HEADWAY


@kernel
def suit_driver_to_type(world: World, vehicle: Record, own_type: Record) -> None:
    """A cyclist's speed factor is on their top speed, and a driver's on the limit."""
    vehicle.headway, vehicle.type_headway = vehicle.headway * own_type.headway, own_type.headway
    vehicle.max_acceleration *= own_type.acceleration
    spreads = min(max(normal(world, vehicle.key, Purpose.PACE), -MOST_SPREADS), MOST_SPREADS)
    factor = max(own_type.speed_factor + own_type.speed_spread * spreads, LEAST_SPEED_FACTOR)
    if vehicle.kind != BICYCLE:
        if not math.isnan(own_type.speed_factor):
            vehicle.speed_factor = factor
        vehicle.top_speed = own_type.top_speed / vehicle.speed_factor
    elif own_type.top_speed < math.inf:
        vehicle.pedalling_speed, vehicle.top_speed = math.inf, own_type.top_speed * factor


@kernel
def suit_driver_to_lane(world: World, vehicle: Record) -> None:
    """Trade the calibration of the last lane for that of this one."""
    lane = world.lanes[vehicle.lane]
    vehicle.lane_speed = speed_on(vehicle, lane)
    headway, acceleration, vehicle.riding_line = lane.headway, lane.acceleration, 0.0
    if vehicle.kind == BICYCLE:  # a level calibrates only its drivers
        headway, acceleration, vehicle.riding_line = HEADWAY_S, 1.0, lane.riding_line
    vehicle.headway *= headway / vehicle.lane_headway
    vehicle.max_acceleration *= acceleration / vehicle.lane_acceleration
    vehicle.lane_headway, vehicle.lane_acceleration = headway, acceleration


@kernel
def speed_on(vehicle: Record, lane: Record) -> float:
    pedalling = vehicle.pedalling_speed * (ON_TRACK if lane.is_track else 1.0)
    return min(float(lane.speeds[vehicle.kind]), pedalling, vehicle.top_speed)


@kernel
def wanted_speed(vehicle: Record) -> float:
    return vehicle.lane_speed * vehicle.speed_factor


@kernel
def free_acceleration(vehicle: Record, speed: float, wanted: float) -> float:
    """With nothing ahead. It fades as the speed nears the one wanted."""
    return max(vehicle.max_acceleration * (1 - (speed / wanted) ** 3), -vehicle.braking)
