"""The vehicle's state machine."""

from enum import IntEnum

from sim3d.machines.chart import Chart

DISABLED = ("broken_down", "crashed")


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
    # These hold only for the bus of a line.
    BUS_STOP_AHEAD = 21
    AT_BUS_STOP = 22
    DOORS_OPEN = 23
    DOORS_SHUT = 24
    PASSENGERS_MOVING = 25
    HAS_SIGNALLED = 26
    BESIDE_KERB = 27
    # These hold for any vehicle.
    MUST_WAIT_INSIDE = 28  # it may go as far as its turn's waiting point, and no farther yet
    ASKED_TO_LET_IN = 29  # by one who needs its lane, or has waited long for its slow traffic
    OTHER_WAY = 30  # its exit stays full or is closed, and it could take another


class Behaviour(IntEnum):
    DRIVE = 0  # follow the road, and ask to enter each junction in good time
    GIVE_WAY = 1  # brake for the line or the waiting point, and keep asking
    STOP_AT_LINE = 2  # brake for the line without asking
    STOP_SHORT = 3  # stop before what the rays have hit
    HOLD = 4  # come to rest and stay there
    CHANGE_LANE = 5
    WAIT_FOR_LANE = 6  # stop where there is still room to change lane
    PASS = 7  # go round what is in the way, by the oncoming lane
    COAST = 8  # roll to a stop, disabled
    STOP_DEAD = 9  # brake firmly, disabled
    STAY_PUT = 10  # stand with the hazard lights still on
    ADAPT = 11  # set speed and gaps to suit the weather and the surface
    PULL_IN = 12
    OPEN_DOORS = 13
    SERVE_STOP = 14  # let people off and on
    CLOSE_DOORS = 15
    SIGNAL_OUT = 16
    LET_IN = 17  # stay behind whoever asked, and out of the junction
    DIVERT = 18  # take the other way out


class VehicleMachine(Chart):
    """Drives cars, SUVs and trucks."""

    name = "vehicle"
    percept_type = Percept
    behaviour_type = Behaviour

    # fmt: off
    def define(self) -> None:
        self.add_state("driving", "drive")
        self.add_state("queuing", "hold")
        self.add_state("stopping_for_signal", "stop_at_line")
        self.add_state("waiting_for_green", "hold")
        self.add_state("stopping_at_sign", "stop_at_line")
        self.add_state("waiting_at_sign", "hold")
        self.add_state("yielding", "give_way")
        self.add_state("crossing_junction", "drive")
        self.add_state("changing_lane", "change_lane")
        self.add_state("waiting_for_lane", "wait_for_lane")
        self.add_state("blocked", "stop_short")
        self.add_state("going_round", "change_lane")
        self.add_state("passing", "pass")
        self.add_state("adapting", "adapt")
        self.add_state("broken_down", "coast")
        self.add_state("crashed", "stop_dead")
        self.add_state("waiting_to_restart", "stay_put")
        self.add_state("finishing_turn", "drive")
        self.add_state("letting_in", "let_in")
        self.add_state("diverting", "divert")
        self.add_incidents([s for s in self.machine.states if s not in DISABLED])
        on_lane = ["driving", "stopping_for_signal", "stopping_at_sign"]
        moving = [*on_lane, "yielding", "crossing_junction", "changing_lane", "waiting_for_lane",
                  "going_round", "passing", "finishing_turn", "letting_in"]
        go = self.add_transition

        go(moving, "blocked", "something is in the way", when="obstacle_ahead")
        go("blocked", "driving", "the way is clear again", unless="obstacle_ahead")
        go("blocked", "going_round", "going round by the next lane", when="way_round")
        go("blocked", "passing", "the oncoming lane is clear", when="oncoming_clear")
        go("driving", "passing", "still in the oncoming lane", when="in_oncoming_lane")
        go("passing", "driving", "back in its own lane", unless="in_oncoming_lane")
        go(moving, "queuing", "the vehicle ahead has stopped", when="queue_ahead")
        go("queuing", "driving", "the vehicle ahead has moved on", unless="queue_ahead")

        go([*on_lane, "waiting_for_lane", "letting_in"], "changing_lane", "there is a gap",
           when="gap_beside")
        go("driving", "changing_lane", "still between lanes", when="between_lanes")
        go(["changing_lane", "going_round"], "driving", "in lane", unless="between_lanes")
        go([*on_lane, "yielding", "waiting_for_lane"], "letting_in", "another driver needs room",
           when="asked_to_let_in")
        go("letting_in", "driving", "the other driver is in", unless="asked_to_let_in")
        go(on_lane, "waiting_for_lane", "its turn needs another lane", when="last_chance")
        go("waiting_for_lane", "driving", "gave up on the lane", unless="last_chance")

        go(["driving", "yielding", "crossing_junction"], "stopping_for_signal",
           "the signal says stop", when="signal_says_stop")
        go(["stopping_for_signal", "waiting_for_green"], "driving", "the signal is green",
           unless="signal_says_stop")
        go("stopping_for_signal", "waiting_for_green", "stopped at the signal", when="at_line")

        go(["driving", "yielding"], "stopping_at_sign", "must stop first", when="stop_sign_ahead")
        go("stopping_at_sign", "waiting_at_sign", "stopped at the sign", when="at_line")
        go("waiting_at_sign", "yielding", "the stop is made; looking for a gap", when="stop_made")
        go(["stopping_at_sign", "waiting_at_sign"], "driving", "no need to stop any more",
           unless="stop_sign_ahead")

        go("driving", "crossing_junction", "entered the junction", when="in_junction")
        go("driving", "yielding", "the junction is not free", when="must_give_way")
        go("yielding", "finishing_turn", "the rest of the turn is free",
           when=["may_enter", "in_junction"], unless="must_wait_inside")
        go("yielding", "driving", "the junction is free", when="may_enter", unless="in_junction")
        go("yielding", "diverting", "the way out stays blocked", when="other_way")
        go("diverting", "driving", "taking another way")
        go(["crossing_junction", "finishing_turn"], "driving", "left the junction",
           unless="in_junction")
        go("crossing_junction", "yielding", "the rest of the turn is not free",
           when="must_wait_inside")

        go("driving", "adapting", "the weather has changed", when="weather_changed")
        go("driving", "adapting", "the surface has changed", when="surface_changed")
        go("adapting", "driving", "at a speed and gap that suit the road")

        for state, percept in zip(DISABLED, ("has_fault", "had_accident"), strict=True):
            go(state, "waiting_to_restart", "ready, but another is passing",
               when="being_passed", unless=percept)
            go(state, "driving", "able to drive again", unless=percept)
        go("waiting_to_restart", "driving", "nobody is passing", unless="being_passed")

    def add_incidents(self, states: list[str]) -> None:
        """Call before adding other ways out of these states, so that nothing comes first."""
        self.add_transition(states, "broken_down", "it has broken down", when="has_fault")
        self.add_transition(states, "crashed", "it has had an accident", when="had_accident")
    # fmt: on
