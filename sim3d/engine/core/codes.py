"""The numbers that stand for kinds of body, reasons, incidents and signal aspects."""

from enum import IntEnum

from sim3d.network.tables.rows import KINDS

PEDESTRIAN = KINDS  # the kind that follows the vehicles'
SIGNAL_CHANGE = KINDS + 1  # in the log only


class Layer(IntEnum):
    """Of the spatial index. A body's place in its layer is its owner's slot."""

    VEHICLES = 0
    PEOPLE = 1
    OBSTACLES = 2


class BodyType(IntEnum):
    """What a body in the spatial index is."""

    VEHICLE = 1
    DISABLED_VEHICLE = 2
    PERSON = 4
    PERSON_ON_ROAD = 8
    OBSTACLE = 16


VEHICLES = BodyType.VEHICLE | BodyType.DISABLED_VEHICLE
PEOPLE = BodyType.PERSON | BodyType.PERSON_ON_ROAD
FIXED = BodyType.OBSTACLE | BodyType.DISABLED_VEHICLE  # so worth going round
HAZARDS = FIXED | BodyType.PERSON_ON_ROAD


class Incident(IntEnum):
    NONE = 0
    BREAKDOWN = 1
    ACCIDENT = 2


class Cause(IntEnum):
    """Why an agent is held up."""

    NONE = 0
    FOLLOWING = 1
    IN_THE_WAY = 2
    EXIT_FULL = 3
    EXIT_OBSTRUCTED = 4
    PERSON_CROSSING = 5
    PERSON_WAITING = 6
    JUNCTION_IN_USE = 7
    HAS_PRIORITY = 8
    LETTING_IN = 9
    CROSSWALK_IN_USE = 10
    LANE_TAKEN = 11
    LOOKING = 12
    LOOP_FULL = 13
    MERGING = 14
    ROAD_CLOSED = 15


class Aspect(IntEnum):
    """What a signal shows."""

    RED = 0
    YELLOW = 1
    GREEN = 2
    DONT_WALK = 3
    FLASHING = 4
    WALK = 5
