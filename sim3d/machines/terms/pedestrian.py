"""What a person senses as a yes or no."""

from enum import IntEnum


class Percept(IntEnum):
    OBSTACLE_AHEAD = 0  # a ray hits an obstacle on the person's line
    WAY_ROUND = 1  # another ray finds a gap beside it
    WANTS_TO_CROSS = 2  # the chosen crosswalk is near, with room to wait at it
    AT_KERB = 3  # they have reached that crosswalk, and no crowd has carried them off
    WALK_SIGNAL = 4  # the chosen crosswalk shows WALK
    AT_ZEBRA = 5  # the chosen crosswalk has no signal
    MAY_CROSS = 6  # they hold a grant for the chosen crosswalk
    ON_ROAD = 7  # they have stepped off the kerb
    KERB_FULL = 8  # a crosswalk that they must use has no room to wait, or has a queue
    CROSSWALK_CLOSED = 9  # the running signal plan never gives their crosswalk WALK
    #: they have got nowhere for 6 s against oncoming people; and for 8 s after turning back
    JAMMED = 10
    IN_DOORWAY = 11  # they have come out of a door, and not yet reached the sidewalk
    AT_DOOR = 12  # they are at the door that their errand leads to
    COMPANION_BEHIND = 13  # the other of a pair is 2.5 m behind, or still indoors
    BUS_IS_QUICKER = 14  # a ride would get them there sooner
    AT_BUS_STOP = 15  # they have reached their place at the stop
    STOP_FULL = 16  # the stop has no free place
    BUS_OVERDUE = 17  # they have waited for two headways and three minutes
    BUS_HAS_ROOM = 18  # a bus of their line has its doors open, and room for them in their turn
    ON_BUS = 19  # they are on board any vehicle
    AT_OWN_STOP = 20  # its doors are open at their stop, or at a later one
    ROOM_IN_FILE = 21  # they have a place in the queue for the kerb, or there is one beside them
    LANE_NOT_CLEAR = 22  # they have come to a lane that a vehicle holds, or is about to
    DONE = 23  # their behaviour has done its job
    CANNOT_ACT = 24  # their behaviour is hindered
    HAS_SEAT = 25  # they have chosen a bench, and have not yet sat long enough
    CAR_IS_WAITING = 26  # they have come out to go back to a parked car
    CROSSES_HERE = 27  # their way leads over a shared street
