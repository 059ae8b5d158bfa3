"""Stopping distances: the exact ones that keep vehicles apart, and the comfortable ones."""

import math

from sim3d.jit import Record, kernel

HARDEST_MPS2 = 7.0  # the same for all, so a follower can match whatever its leader does
FIRM_MPS2 = 4.0
SAFETY_GAP_M = 1.2  # never given up; it also covers corners that close in on a bend
QUEUE_GAP_M = 2.3
STORAGE_GAP_M = 2.8  # the most that a standing vehicle leaves before it
LINE_GAP_M = 0.6
WAITING_GAP_M = 0.15  # before a waiting point
OBSTACLE_GAP_M = 2.0
STILL_MPS = 0.3
QUEUED_MPS = 2.5  # slower than this, a driver is in a queue


@kernel
def shortest_stop(speed: float, dt: float) -> float:
    """The distance covered by braking hardest from the next tick on."""
    drop = HARDEST_MPS2 * dt
    ticks = math.floor(speed / drop)
    return dt * ticks * (speed - drop * (ticks + 1) / 2)


@kernel
def safe_speed(room: float, dt: float) -> float:
    """The highest speed for this tick after which a stop within `room` is still possible."""
    if room <= 0:
        return 0.0
    drop = HARDEST_MPS2 * dt
    ticks = math.floor((math.sqrt(1 + 8 * room / (drop * dt)) - 1) / 2)
    return room / (dt * (ticks + 1)) + drop * ticks / 2


@kernel
def is_surely_safe(speed: float, room: float, dt: float) -> bool:
    """A cheap test, which holds only if `safe_speed` would allow this speed."""
    return speed == 0 or room > speed * (dt + speed * (0.5 / HARDEST_MPS2)) + 1e-6


@kernel
def stopping_distance(speed: float, braking: float) -> float:
    return speed * speed / (2 * braking)


@kernel
def notice_distance(vehicle: Record) -> float:
    """How far off a driver must learn of a stop, to begin braking gently after a moment."""
    return stopping_distance(vehicle.speed, 0.75 * vehicle.braking) + 0.3 * vehicle.speed


@kernel
def closing_distance(speed: float, leader_speed: float, braking: float) -> float:
    """How much of the gap is lost if both brake to a stop; below 0 if the leader is faster."""
    return stopping_distance(speed, braking) - stopping_distance(leader_speed, braking)
