"""What a driver senses as a yes or no."""

from enum import IntEnum


class Percept(IntEnum):
    OBSTACLE_AHEAD = 0  # a ray hits an obstacle or a person in the vehicle's own path
    PERSON_NEARBY = 1  # a ray hits a person anywhere
    QUEUE_AHEAD = 2  # it has closed up to a vehicle that stands
    SIGNAL_SAYS_STOP = 3  # red, or yellow with room to stop
    STOP_SIGN_AHEAD = 4  # or a red light that it may turn on; and the stop is not yet made
    AT_LINE = 5  # standing at the stop line
    STOP_MADE = 6  # it has stood at the line for the level's stop time
    MUST_GIVE_WAY = 7  # it asked to enter the junction, and was refused
    MAY_ENTER = 8  # it holds a grant for the junction ahead
    IN_JUNCTION = 9  # some of its body is
    GAP_BESIDE = 10  # it wants the next lane, and there is a gap in it
    BETWEEN_LANES = 11
    LAST_CHANCE = 12  # it needs another lane for its turn, and would soon be too late
    WAY_ROUND = 13  # an obstacle or a disabled vehicle closes its lane, and the next has a gap
    ONCOMING_CLEAR = 14  # or the oncoming lane is clear for long enough to pass
    IN_ONCOMING_LANE = 15
    HAS_FAULT = 16
    HAD_ACCIDENT = 17
    BEING_PASSED = 18
    WEATHER_CHANGED = 19  # since the driver last adapted
    SURFACE_CHANGED = 20
    BUS_STOP_AHEAD = 21
    AT_BUS_STOP = 22
    DOORS_OPEN = 23
    DOORS_SHUT = 24
    PASSENGERS_MOVING = 25
    HAS_SIGNALLED = 26
    BESIDE_KERB = 27
    MUST_WAIT_INSIDE = 28  # it may go as far as its turn's waiting point, and no farther yet
    ASKED_TO_LET_IN = 29  # by one who needs its lane, or has waited long for its slow traffic
    OTHER_WAY = 30  # its exit stays full or is closed, and it could take another
    SLOW_TRAFFIC_AHEAD = 31  # it is coming up to a vehicle that crawls or stands
    # Why it must give way, or wait inside.
    OTHERS_HAVE_PRIORITY = 32
    PERSON_WAITING = 33
    EXIT_FULL = 34
    WAITED_LONG = 35  # so that slow traffic would let it in
    PULLED_OVER = 36  # it stands where its behaviour wants it to
    DONE = 37
    CANNOT_ACT = 38
    CYCLIST_TO_PASS = 39  # a slower one is ahead, and a pass could start or is under way
    WAY_PAST_QUEUE = 40  # for a cyclist, along the kerb
    BAY_AHEAD = 41  # it has been offered one
    AT_BAY = 42  # it stands ready to reverse in
    IN_BAY = 43
    OUT_OF_LANE = 44  # in a bay, or on the way into or out of one
    STAY_IS_OVER = 45
    MAY_PULL_OUT = 46
    HAS_DELIVERY = 47
