"""A behaviour is a row of data: where the agent makes for, how fast, and what it heeds."""

from enum import IntEnum
from typing import NamedTuple

MAX_DRIVING_PACE, MAX_WALKING_PACE = 1.5, 3.0


class Approach(IntEnum):
    """What an agent does about its target."""

    NONE = 0
    VISIT = 1  # go there, and stand
    FOLLOW = 2
    KEEP_OFF = 3  # stay on its own way, and stop short of it


class Target(IntEnum):
    HERE = 0  # the first place that will do
    POINT = 1
    AGENT = 2  # the nearest of some sort
    ANYWHERE = 3
    PASSENGER = 4  # where one of them is bound
    SEAT = 5  # that a person has chosen
    OWN_CAR = 6


class Side(IntEnum):
    """The sideways aim."""

    NONE = 0
    KERB = 1
    WALL = 2
    NEXT_LANE = 3  # the one that the driver wants, or else either
    LEFT = 4
    RIGHT = 5
    PASSING = 6  # by the next lane, or else the oncoming one


class Stop(IntEnum):
    """What a driver brakes for in good time. These are bits."""

    LINE = 1
    SLOW_TRAFFIC = 2
    QUEUE = 4
    OBSTACLE = 8
    LANE_END = 16  # of a lane that would take it off its route
    LANE_GAP = 32  # where there is still room to change into any lane that it wants
    MERGING_DRIVER = 64
    BUS_STOP = 128


class Courtesy(IntEnum):
    """To whom an agent gives way, beyond what it takes to touch nobody. These are bits."""

    TRAFFIC = 1
    PEOPLE = 2
    FULL_EXIT = 4


class Halt(IntEnum):
    """How an agent comes to rest where it is."""

    NONE = 0
    GENTLY = 1
    COASTING = 2
    FIRMLY = 3


class Landmark(IntEnum):
    """What a person makes for."""

    ROUTE = 0
    GAP = 1  # beside an obstacle
    CROSSWALK = 2
    FAR_SIDE = 3
    QUEUE = 4
    SIDEWALK = 5  # from a doorway
    DOOR = 6
    BUS_STOP = 7


class Act(IntEnum):
    """What an agent does besides moving. For a signal or the weather, it is what they show."""

    NONE = 0
    ADAPT = 1
    DIVERT = 2
    SIT_OUT_INCIDENT = 3
    OPEN_DOORS = 4
    SERVE_STOP = 5
    CLOSE_DOORS = 6
    SIGNAL_OUT = 7
    TURN_BACK = 8
    TAKE_BUS = 9
    FORGET_BUS = 10
    BOARD = 11
    GET_IN = 12
    GET_OUT = 13
    SIT = 14
    GO_TO_BAY = 15
    REVERSE_IN = 16
    PARK = 17
    WAIT_TO_LEAVE = 18
    LEAVE_BAY = 19
    UNLOAD = 20
    FILTER = 21


class Behaviour(NamedTuple):
    pace: float = 1.0  # on the wanted speed
    headway: float = 1.0  # on the driver's time gap
    approach: int = Approach.NONE
    side: int = Side.NONE
    stops_for: int = 0
    gives_way_to: int = sum(Courtesy)
    halt: int = Halt.NONE
    makes_for: int = Landmark.ROUTE
    act: int = Act.NONE
    asks: bool = False  # for the junction or the crosswalk ahead
    asks_at_once: bool = False  # in its first tick, before the chart could move on
    goes_on: bool = False  # into the junction, as others judge
    hazard_lights: bool = False
