"""The pedestrian's state machine."""

from enum import IntEnum

from sim3d.machines.chart import Chart


class Percept(IntEnum):
    OBSTACLE_AHEAD = 0  # a ray hits an obstacle on the person's line
    WAY_ROUND = 1  # another ray finds a gap beside it
    WANTS_TO_CROSS = 2  # the chosen crosswalk is near, with room to wait at it
    AT_KERB = 3
    WALK_SIGNAL = 4  # the chosen crosswalk shows WALK
    AT_ZEBRA = 5  # it has no signal
    MAY_CROSS = 6  # the person holds a grant for it
    ON_ROAD = 7
    KERB_FULL = 8  # there is no room to wait at a crosswalk that the person must use
    CROSSWALK_CLOSED = 9  # the signal plan never gives it WALK
    JAMMED = 10  # it has got nowhere in a crush, and for a while after it turns back


class Behaviour(IntEnum):
    WALK = 0  # follow the sidewalk
    WALK_ROUND = 1  # make for the gap beside an obstacle
    GO_TO_KERB = 2  # take a free place at the kerb, and stand there
    ASK_TO_CROSS = 3  # the same, asking for the crosswalk
    CROSS = 4
    HOLD = 5
    TURN_BACK = 6


class PedestrianMachine(Chart):
    """Walks people round the blocks and across the streets."""

    name = "pedestrian"
    percept_type = Percept
    behaviour_type = Behaviour

    # fmt: off
    def define(self) -> None:
        self.add_state("walking", "walk")
        self.add_state("approaching_kerb", "go_to_kerb")
        self.add_state("queuing_for_kerb", "hold")
        self.add_state("waiting_for_walk", "go_to_kerb")
        self.add_state("checking_traffic", "ask_to_cross")
        self.add_state("crossing", "cross")
        self.add_state("hurrying", "cross", pace=1.2)
        self.add_state("detouring", "walk_round")
        self.add_state("backing_off", "turn_back")
        self.add_state("blocked", "hold")
        on_sidewalk, on_crosswalk = ["walking", "approaching_kerb"], ["crossing", "hurrying"]
        go = self.add_transition

        go([*on_sidewalk, *on_crosswalk, "detouring"], "blocked", "an obstacle closes the way",
           when="obstacle_ahead", unless="way_round")
        go("blocked", "crossing", "there is a way round", when=["on_road", "way_round"])
        go("blocked", "crossing", "the way is clear again", when="on_road", unless="obstacle_ahead")
        go([*on_sidewalk, "blocked"], "detouring", "walking round an obstacle",
           when=["obstacle_ahead", "way_round"])
        go(["blocked", "detouring"], "walking", "the way is clear again", unless="obstacle_ahead")
        go([*on_sidewalk, "detouring"], "backing_off", "no way through the crowd",
           when="jammed", unless=["at_kerb", "on_road"])
        go("backing_off", "walking", "out of the crush", unless="jammed")

        go([*on_sidewalk, "checking_traffic", "crossing"], "waiting_for_walk",
           "the signal does not show WALK", when="at_kerb", unless=["walk_signal", "at_zebra"])
        go("waiting_for_walk", "checking_traffic", "the signal shows WALK", when="walk_signal")
        go(on_sidewalk, "checking_traffic", "reached the kerb", when="at_kerb")
        go("walking", "approaching_kerb", "heading for a crosswalk", when="wants_to_cross")
        go("approaching_kerb", "walking", "no room at the kerb", unless="wants_to_cross")
        go("walking", "queuing_for_kerb", "no room at the kerb", when="kerb_full")
        go("queuing_for_kerb", "walking", "there is room at the kerb", unless="kerb_full")
        go("waiting_for_walk", "walking", "the crosswalk is closed", when="crosswalk_closed")

        go("checking_traffic", "crossing", "the crosswalk is free", when="may_cross")
        go("crossing", "checking_traffic", "could not get to the kerb in time",
           when="at_kerb", unless="may_cross")
        go("crossing", "hurrying", "the signal changed, so finishing quickly",
           when="on_road", unless=["walk_signal", "at_zebra"])
        go(on_crosswalk, "walking", "reached the far side", unless=["may_cross", "on_road"])
    # fmt: on
