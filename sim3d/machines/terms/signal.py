"""What a ring of a signal controller senses, and what it can show."""

from enum import IntEnum


class Percept(IntEnum):
    TIME_IS_UP = 0  # the interval has run its planned time, or a detector or a command ended it
    CROSSWALKS_NEXT = 1  # the next phase has crosswalks, and if it has buttons, one was pushed
    HEAD_START_NEXT = 2  # people start before vehicles in the next phase
    PEOPLE_ONLY = 3  # this phase is for people alone
    GREEN_IS_OVER = 4  # the phase may go on to its yellow
    #: a rival phase is called, and its own traffic has not called for the passage time
    GAPPED_OUT = 5
    AT_BARRIER = 6  # the ring has finished its green or all-red, and waits for another or a call


class Interval(IntEnum):
    """What a ring's running phase shows. Its other phases show red and DON'T WALK."""

    WALK = 0
    FLASHING = 1
    GREEN = 2
    YELLOW = 3
    ALL_RED = 4  # on leaving it, the next phase takes over
    HEAD_START = 5  # WALK, while vehicles still see red
