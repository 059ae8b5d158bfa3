"""The pedestrian's state machine."""

from enum import IntEnum

from sim3d.machines.chart import Chart

ON_THE_WAY = ("walking", "walking_to_stop", "waiting_for_companion")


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
    ON_BUS = 19
    AT_OWN_STOP = 20  # the bus has opened its doors there
    ROOM_IN_FILE = 21  # they have a place in the queue for the kerb, or there is one beside them
    LANE_NOT_CLEAR = 22  # on the road, and a vehicle has the next lane or is too near


class Behaviour(IntEnum):
    WALK = 0  # follow the sidewalk
    WALK_ROUND = 1  # make for the gap beside an obstacle
    GO_TO_KERB = 2  # take a free place at the kerb, and stand there
    ASK_TO_CROSS = 3  # the same, asking for the crosswalk
    CROSS = 4
    HOLD = 5
    TURN_BACK = 6
    COME_OUT = 7
    GO_IN = 8
    WALK_TO_STOP = 9
    WAIT_FOR_BUS = 10
    FORGET_BUS = 11  # walk all the way instead
    BOARD = 12
    RIDE = 13
    ALIGHT = 14
    QUEUE = 15  # stand in file on the verge, and move up
    WALK_TO_QUEUE = 16  # follow the sidewalk, past the kerb if need be


class PedestrianMachine(Chart):
    """Walks people along the streets and across them, from door to door, and on and off buses."""

    name = "pedestrian"
    percept_type = Percept
    behaviour_type = Behaviour

    # fmt: off
    def define(self) -> None:
        self.add_state("walking", "walk")
        self.add_state("approaching_kerb", "go_to_kerb")
        self.add_state("queuing_for_kerb", "queue")
        self.add_state("waiting_for_walk", "go_to_kerb")
        self.add_state("checking_traffic", "ask_to_cross")
        self.add_state("crossing", "cross")
        self.add_state("hurrying", "cross", pace=1.2)
        self.add_state("detouring", "walk_round")
        self.add_state("backing_off", "turn_back")
        self.add_state("blocked", "hold")
        self.add_state("leaving_door", "come_out")
        self.add_state("entering_door", "go_in")
        self.add_state("waiting_for_companion", "walk", pace=0.4)
        self.add_state("walking_to_stop", "walk_to_stop")
        self.add_state("waiting_for_bus", "wait_for_bus")
        self.add_state("giving_up_on_bus", "forget_bus")
        self.add_state("boarding", "board")
        self.add_state("riding", "ride")
        self.add_state("alighting", "alight")
        self.add_state("joining_queue", "walk_to_queue")
        self.add_state("waiting_at_lane", "hold")
        self._add_street_rules()
        self._add_errand_rules()

    def _add_street_rules(self) -> None:
        on_sidewalk, on_crosswalk = [*ON_THE_WAY, "approaching_kerb"], ["crossing", "hurrying"]
        in_line = ["joining_queue", "queuing_for_kerb"]
        go = self.add_transition

        go([*on_sidewalk, *on_crosswalk, "detouring", "joining_queue"], "blocked",
           "an obstacle closes the way", when="obstacle_ahead", unless="way_round")
        go("blocked", "crossing", "there is a way round", when=["on_road", "way_round"])
        go("blocked", "crossing", "the way is clear again", when="on_road", unless="obstacle_ahead")
        go([*on_sidewalk, "blocked", "joining_queue"], "detouring", "walking round an obstacle",
           when=["obstacle_ahead", "way_round"])
        go(["blocked", "detouring"], "walking", "the way is clear again", unless="obstacle_ahead")
        go([*on_sidewalk, "detouring", "joining_queue"], "backing_off", "no way through the crowd",
           when="jammed", unless=["at_kerb", "on_road"])
        go("backing_off", "walking", "out of the crush", unless="jammed")

        go([*on_sidewalk, "checking_traffic", "crossing"], "waiting_for_walk",
           "the signal does not show WALK", when="at_kerb", unless=["walk_signal", "at_zebra"])
        go("waiting_for_walk", "checking_traffic", "the signal shows WALK", when="walk_signal")
        go(on_sidewalk, "checking_traffic", "reached the kerb", when="at_kerb")
        go(ON_THE_WAY, "approaching_kerb", "heading for a crosswalk", when="wants_to_cross")
        go("approaching_kerb", "walking", "no room at the kerb", unless="wants_to_cross")
        go(ON_THE_WAY, "joining_queue", "no room at the kerb", when="kerb_full")
        go(in_line, "approaching_kerb", "first in the queue", when="wants_to_cross")
        go(in_line, "walking", "there is room at the kerb", unless="kerb_full")
        go("joining_queue", "queuing_for_kerb", "found a place in the queue", when="room_in_file")
        go("queuing_for_kerb", "joining_queue", "lost that place", unless="room_in_file")
        go("waiting_for_walk", "walking", "the crosswalk is closed", when="crosswalk_closed")
        go(["waiting_for_walk", "checking_traffic"], "walking", "carried off by the crowd",
           unless=["at_kerb", "may_cross"])

        go("checking_traffic", "crossing", "the crosswalk is free", when="may_cross")
        go("crossing", "checking_traffic", "could not get to the kerb in time",
           when="at_kerb", unless="may_cross")
        go(on_crosswalk, "waiting_at_lane", "the next lane is not clear", when="lane_not_clear")
        go("waiting_at_lane", "crossing", "the next lane is clear", unless="lane_not_clear")
        go("crossing", "hurrying", "the signal changed, so finishing quickly",
           when="on_road", unless=["walk_signal", "at_zebra"])
        go(on_crosswalk, "walking", "reached the far side", unless=["may_cross", "on_road"])

    def _add_errand_rules(self) -> None:
        go = self.add_transition
        go("walking", "leaving_door", "setting out on an errand", when="in_doorway")
        go("leaving_door", "walking", "out on the street", unless="in_doorway")
        go(ON_THE_WAY, "entering_door", "reached the door", when="at_door")
        go("entering_door", "walking", "cannot get in, so going elsewhere", unless="at_door")

        go(ON_THE_WAY, "waiting_for_bus", "reached the stop", when="at_bus_stop")
        go(ON_THE_WAY, "giving_up_on_bus", "no room at the stop", when="stop_full")
        go("waiting_for_bus", "boarding", "the bus is here", when="bus_has_room")
        go("waiting_for_bus", "giving_up_on_bus", "the bus is long overdue", when="bus_overdue")
        go("giving_up_on_bus", "walking", "walking instead of taking the bus")
        go("boarding", "riding", "on the bus", when="on_bus")
        go("boarding", "waiting_for_bus", "could not get on", unless="bus_has_room")
        go("riding", "alighting", "this is the stop", when="at_own_stop")
        go("alighting", "walking", "off the bus", unless="on_bus")
        go("alighting", "riding", "could not get off", unless="at_own_stop")

        go(["walking", "walking_to_stop"], "waiting_for_companion",
           "dawdling until their companion catches up", when="companion_behind")
        go("waiting_for_companion", "walking", "together again", unless="companion_behind")
        go("walking", "walking_to_stop", "the bus is quicker", when="bus_is_quicker")
        go("walking_to_stop", "walking", "the bus is no use now", unless="bus_is_quicker")
    # fmt: on
