"""The numbers that a guard can compare."""

from enum import IntEnum

MEMORY_SIZE = 4


class Reading(IntEnum):
    MEMORY = 0
    SECONDS_IN_STATE = 1
    TIME = 2
    RAINING = 3
    X = 4
    Y = 5
    SPEED = 6
    DISTANCE = 7
    SIGNAL = 8
    SECONDS_WAITED = 9
    SECONDS_TO_VEHICLE = 10
    METRES_TO_TARGET = 11
    # Of a driver.
    SPEED_LIMIT = 12
    METRES_TO_LINE = 13
    SECONDS_TO_LINE = 14
    METRES_TO_VEHICLE = 15
    SPEED_AHEAD = 16
    LANE = 17
    LANES = 18
    PASSENGERS = 19
    # Of a person.
    METRES_TO_CROSSWALK = 20
    SHARE_CROSSED = 21
    # These take numbers.
    CHANCE = 22
    CHANCE_EACH_SECOND = 23
    RANDOM = 24
    METRES_TO_POINT = 25
    # These name other agents, or the agent's own state.
    METRES_TO = 26
    METRES_AHEAD = 27
    METRES_BEHIND = 28
    SPEED_OF = 29
    COUNT = 30
    INSIDE = 31
    DURING = 32


class Relation(IntEnum):
    """Of a sum to 0. These are bits, so that "at most" is BELOW and EQUAL."""

    BELOW = 1
    EQUAL = 2
    ABOVE = 4


class Aspect(IntEnum):
    """What a signal shows."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    DONT_WALK = 3
    FLASHING = 4
    WALK = 5
