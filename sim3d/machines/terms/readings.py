"""The numbers that a guard can compare."""

from enum import IntEnum

MEMORY_SIZE = 4


class Reading(IntEnum):
    MEMORY = 0
    SECONDS_IN_STATE = 1  # the time since it entered its state
    TIME = 2  # the run's clock
    RAINING = 3  # 1 in rain, and else 0
    X = 4  # its position, east
    Y = 5  # its position, north
    SPEED = 6  # its own speed
    DISTANCE = 7  # how far it has travelled
    SIGNAL = 8  # its own: `red`, `yellow`, `green`, `walk`, `flashing`, `dont_walk` or `none`
    SECONDS_WAITED = 9  # the wait at the present line or kerb
    #: a driver's gap to the one ahead; for a person, the time until traffic draws level
    SECONDS_TO_VEHICLE = 10
    METRES_TO_TARGET = 11  # the distance to its target, in a straight line
    # Of a driver.
    SPEED_LIMIT = 12  # that of its road
    METRES_TO_LINE = 13  # the distance to the next stop line; 0 in the junction
    SECONDS_TO_LINE = 14  # the time to that line
    METRES_TO_VEHICLE = 15  # the gap to the vehicle ahead
    SPEED_AHEAD = 16  # that vehicle's speed
    LANE = 17  # its lane, counting from 1 at the kerb
    LANES = 18  # how many lanes its side of the road has
    PASSENGERS = 19  # how many are on board
    # Of a person.
    METRES_TO_CROSSWALK = 20  # along the sidewalk, to the crosswalk that they mean to use
    SHARE_CROSSED = 21  # how much of the road they have crossed, from 0 to 1
    # These take numbers.
    CHANCE = 22  # `chance(p)` is drawn once, each time that it enters or takes up the state
    CHANCE_EACH_SECOND = 23  # `chance_each_second(p)` is drawn all the time, alike for any tick
    RANDOM = 24  # `random(low, high)` is a fresh number, for the memory
    METRES_TO_POINT = 25
    # These name other agents, or the agent's own state.
    #: `metres_to(who)` is to the nearest, centre to centre; `metres_to(x, y)` is to a point
    METRES_TO = 26
    #: `metres_ahead(who)` counts only those on or beside a driver's side of the road, or in line
    #: with a person
    METRES_AHEAD = 27
    METRES_BEHIND = 28  # `metres_behind(who)` is the same, looking back
    SPEED_OF = 29  # `speed_of(who)` is that of the nearest within 150 m, or else 0
    COUNT = 30  # `count(who)` is over the whole city, but for passengers
    INSIDE = 31  # `inside(who)` is whether a person rides in one
    DURING = 32  # `during(state)` is whether it is in a state or group, or will take that up again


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
