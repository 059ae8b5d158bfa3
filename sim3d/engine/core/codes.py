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
    DISABLED_VEHICLE = 2  # or pulled over
    PERSON = 4
    PERSON_ON_ROAD = 8
    OBSTACLE = 16
    PARKED_VEHICLE = 32  # or in a bus bay


VEHICLES = BodyType.VEHICLE | BodyType.DISABLED_VEHICLE | BodyType.PARKED_VEHICLE
PEOPLE = BodyType.PERSON | BodyType.PERSON_ON_ROAD
FIXED = BodyType.OBSTACLE | BodyType.DISABLED_VEHICLE  # so worth going round
HAZARDS = FIXED | BodyType.PERSON_ON_ROAD


class Incident(IntEnum):
    NONE = 0
    BREAKDOWN = 1
    ACCIDENT = 2


class Driver(IntEnum):
    """Where the driver of a parked car is."""

    INSIDE = 0
    GETTING_OUT = 1
    AWAY = 2
    COMING = 3


class Mode(IntEnum):
    """What measures divide vehicles by."""

    DRIVING = 0
    CYCLING = 1
    BUS = 2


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
    TRAFFIC_TOO_NEAR = 16
    NO_GAP = 17
    REFUGE_FULL = 18
    PERSON_ON_SIDEWALK = 19


class Hindrance(IntEnum):
    """Why a behaviour cannot act."""

    NONE = 0
    NOBODY_THERE = 1
    NO_PASSENGER = 2
    NO_WAY = 3
    ON_ITS_LINE = 4
    IN_JUNCTION = 5
    BETWEEN_LANES = 6
    NO_ROOM_TO_STOP = 7
    NO_LANE = 8
    NO_GAP = 9
    NOBODY_AHEAD = 10
    NOT_SLOWER = 11
    TOO_CLOSE = 12
    NO_ROOM_TO_PASS = 13
    ONCOMING_TRAFFIC = 14
    NO_OTHER_WAY = 15
    AT_CORNER = 16
    NO_FAR_SIDEWALK = 17
    IN_ROAD = 18
    ON_CROSSWALK = 19
    MUST_CROSS = 20
    NO_DOOR = 21
    NO_SEAT = 22
    STILL_MOVING = 23
    NOT_BY_KERB = 24
    NOT_ON_BOARD = 25
