"""What a driver senses as a yes or no."""

from enum import IntEnum


class Percept(IntEnum):
    OBSTACLE_AHEAD = 0  # a ray hits an obstacle, a disabled vehicle or a person in its own path
    PERSON_NEARBY = 1  # a ray hits a person anywhere; no standard chart reads it
    QUEUE_AHEAD = 2  # it has closed up to a vehicle that stands
    SIGNAL_SAYS_STOP = 3  # the signal is red, or yellow with room to stop
    STOP_SIGN_AHEAD = 4  # it has yet to stop at a sign, or at a red light that it may turn on
    AT_LINE = 5  # it stands at the stop line
    STOP_MADE = 6  # it has stood there for the level's stop time; or, with none, slowed to a walk
    MUST_GIVE_WAY = 7  # it asked to enter the junction, and was refused
    MAY_ENTER = 8  # it holds a grant for the junction ahead
    IN_JUNCTION = 9  # some of its body is past the line and not yet out
    GAP_BESIDE = 10  # it wants the next lane, and there is a gap in it
    BETWEEN_LANES = 11  # it has begun a lane change, and not finished
    LAST_CHANCE = 12  # its turn needs another lane, and it would soon be too late to change
    WAY_ROUND = 13  # an obstacle or a disabled vehicle closes its lane, and the next has a gap
    ONCOMING_CLEAR = 14  # its lane is closed, and there is time to pass by the oncoming one
    IN_ONCOMING_LANE = 15  # it has begun such a pass, and not finished
    HAS_FAULT = 16  # it has broken down, and its time is not up
    HAD_ACCIDENT = 17  # it has had an accident, and its time is not up
    BEING_PASSED = 18  # it stands, and another vehicle is passing it by the oncoming lane
    WEATHER_CHANGED = 19  # the road has become wet or dry since the driver last adapted
    SURFACE_CHANGED = 20  # the road's quality differs from when the driver last adapted
    BUS_STOP_AHEAD = 21  # a bus is in the kerb lane, and should begin to slow for its stop
    AT_BUS_STOP = 22  # a bus stands at its stop
    DOORS_OPEN = 23  # a bus's doors are fully open
    DOORS_SHUT = 24  # a bus's doors are fully shut
    #: someone is getting off or on, or did in the last 2 s; a bus waits 20 s at most for the next
    PASSENGERS_MOVING = 25
    HAS_SIGNALLED = 26  # a bus has signalled for 2 s
    BESIDE_KERB = 27  # it has pulled in, and is not yet back in the middle of the lane
    MUST_WAIT_INSIDE = 28  # it may go as far as its turn's waiting point, and no farther yet
    ASKED_TO_LET_IN = 29  # a driver needs its lane, or has waited long for its queue to pass
    OTHER_WAY = 30  # its exit stays full or is closed, and it could take another
    SLOW_TRAFFIC_AHEAD = 31  # it is coming up to a vehicle that crawls or stands
    OTHERS_HAVE_PRIORITY = 32  # it must give way, or wait inside, for traffic with priority
    PERSON_WAITING = 33  # it must do so for a person
    EXIT_FULL = 34  # it must do so because its exit is full
    WAITED_LONG = 35  # it has waited so long that slow traffic would let it in
    PULLED_OVER = 36  # it stands where its behaviour wants it to
    DONE = 37  # its behaviour has done its job
    CANNOT_ACT = 38  # its behaviour is hindered
    CYCLIST_TO_PASS = 39  # a slower cyclist is ahead, and a pass could start or is under way
    WAY_PAST_QUEUE = 40  # a cyclist has room along the kerb, past a queue at a signal
    BAY_AHEAD = 41  # it has been offered a parking bay
    AT_BAY = 42  # it stands ready to reverse into that bay
    IN_BAY = 43  # it stands in a bay
    OUT_OF_LANE = 44  # it is in a bay, or on the way into or out of one
    STAY_IS_OVER = 45  # it is parked, and its driver is back
    MAY_PULL_OUT = 46  # the lane is kept free for it to leave its bay
    HAS_DELIVERY = 47  # it has a delivery to make on this road
