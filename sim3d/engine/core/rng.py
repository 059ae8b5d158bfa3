"""Random numbers keyed by seed, agent and purpose, so the order of work changes nothing."""

import math
from enum import IntEnum

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import kernel


class Purpose(IntEnum):
    KIND = 1
    DRIVER = 2
    TURN = 3
    GATE = 4
    PACE = 5
    LINE = 6
    KERB = 7
    DIRECTION = 8
    SPOT = 9
    GOAL = 10
    ARRIVAL = 11
    RAIN = 12
    BREAKDOWN = 13
    ACCIDENT = 14
    ERRAND = 15
    DOOR = 16
    PAIR = 17
    SLOW = 18
    HEADWAY = 19
    YIELD = 20
    LOOK = 21
    ROLE = 22
    CHANCE = 23
    TARGET = 24
    KERBSIDE = 25
    STAY = 26
    SEAT = 27


@kernel
def _mix(state: np.uint64, value: int) -> np.uint64:
    """Fold a value into a hash, with the constants of SplitMix64."""
    z = state + np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def uniform(world: World, key: int, purpose: Purpose, draw: int) -> float:
    """A number in [0, 1): an agent's `draw`-th for this purpose."""
    bits = _mix(_mix(_mix(_mix(np.uint64(0), world.run[0].seed), key), purpose.value), draw)
    return float(bits >> np.uint64(11)) / 2.0**53


@kernel
def exponential(world: World, key: int, purpose: Purpose, draw: int) -> float:
    """A wait with a mean of 1, as between the events of a Poisson process."""
    return -math.log(1 - uniform(world, key, purpose, draw))


@kernel
def normal(world: World, key: int, purpose: Purpose) -> float:
    """An agent's one number from the standard normal distribution for this purpose."""
    radius = math.sqrt(-2 * math.log(1 - uniform(world, key, purpose, 0)))
    return radius * math.cos(math.tau * uniform(world, key, purpose, 1))
