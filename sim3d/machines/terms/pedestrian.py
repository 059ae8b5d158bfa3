"""What a person senses as a yes or no."""

from enum import IntEnum


class Percept(IntEnum):
    OBSTACLE_AHEAD = 0  # a ray hits an obstacle on the person's line
    WAY_ROUND = 1  # another ray finds a gap beside it
    WANTS_TO_CROSS = 2  # the chosen crosswalk is near, with room to wait at it
    AT_KERB = 3
    WALK_SIGNAL = 4  # the chosen crosswalk shows WALK
    AT_ZEBRA = 5  # it has no signal
    MAY_CROSS = 6  # the person holds a grant for it
    ON_ROAD = 7
    KERB_FULL = 8  # a crosswalk that the person must use has no room to wait, or a queue
    CROSSWALK_CLOSED = 9  # the signal plan never gives it WALK
    JAMMED = 10  # it has got nowhere in a crush, and for a while after it turns back
    IN_DOORWAY = 11  # on the way out
    AT_DOOR = 12  # the one that the errand leads to
    COMPANION_BEHIND = 13
    BUS_IS_QUICKER = 14
    AT_BUS_STOP = 15
    STOP_FULL = 16
    BUS_OVERDUE = 17
    BUS_HAS_ROOM = 18  # one of the right line stands at the stop with its doors open
    ON_BUS = 19  # or in any other vehicle
    AT_OWN_STOP = 20  # the bus has opened its doors there
    ROOM_IN_FILE = 21  # they have a place in the queue for the kerb, or there is one beside them
    LANE_NOT_CLEAR = 22  # on the road, and a vehicle has the next lane or is too near
    DONE = 23
    CANNOT_ACT = 24
    HAS_SEAT = 25  # they have chosen one, and have not yet sat long enough
    CAR_IS_WAITING = 26
    CROSSES_HERE = 27  # their way leads over a shared street
