"""How soon a vehicle will get somewhere in a junction, as anyone who watches it would judge."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.vehicles.conduct import has_own_halt
from sim3d.engine.vehicles.drivers import wanted_speed
from sim3d.jit import Record, kernel
from sim3d.network.tables.rows import BEND_BRAKING_MPS2

MEAN_ACCELERATION = 0.85  # as a share of the greatest


@kernel
def is_coming(vehicle: Record) -> bool:
    """Whether it means to go on into the junction, as far as can be seen."""
    return vehicle.machine.behaviour.goes_on and not has_own_halt(vehicle)


@kernel
def time_between(world: World, vehicle: Record, turn: Record, start: float, end: float) -> float:
    """For its nose, which is at `start` now, to reach `end`. Both count from the turn's line."""
    if end <= start:
        return 0.0
    on_road = wanted_speed(vehicle)
    in_turn, approach = min(on_road, turn.speed), max(min(end, 0.0) - start, 0.0)
    time, speed = _run_up(vehicle, vehicle.speed, on_road, approach)
    if approach > 0 and speed > in_turn:
        slowing = min((speed**2 - in_turn**2) / (2 * BEND_BRAKING_MPS2), approach)
        time, speed = time + 2 * slowing / (speed + in_turn) - slowing / speed, in_turn
    return time + _run_up(vehicle, speed, in_turn, end - start - approach)[0]


@kernel
def _run_up(vehicle: Record, speed: float, top: float, distance: float) -> tuple[float, float]:
    """The time to cover a distance while speeding up to `top`, and the speed at its end."""
    if speed >= top:
        return distance / speed, speed
    gain = MEAN_ACCELERATION * vehicle.max_acceleration
    final = min(math.sqrt(speed**2 + 2 * gain * distance), top)
    rest = distance - (final**2 - speed**2) / (2 * gain)
    return (final - speed) / gain + rest / top, final
