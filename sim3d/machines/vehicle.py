"""The vehicle's state machine."""

from enum import IntEnum

from sim3d.machines.chart import Chart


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


class Behaviour(IntEnum):
    DRIVE = 0  # follow the road, and ask to enter each junction in good time
    GIVE_WAY = 1  # brake for the line, and keep asking
    STOP_AT_LINE = 2  # brake for the line without asking
    STOP_SHORT = 3  # stop before what the rays have hit
    HOLD = 4  # come to rest and stay there
    CHANGE_LANE = 5
    WAIT_FOR_LANE = 6  # stop where there is still room to change lane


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
        on_lane = ["driving", "stopping_for_signal", "stopping_at_sign"]
        moving = [*on_lane, "yielding", "crossing_junction", "changing_lane", "waiting_for_lane"]
        go = self.add_transition

        go(moving, "blocked", "something is in the way", when="obstacle_ahead")
        go("blocked", "driving", "the way is clear again", unless="obstacle_ahead")
        go(moving, "queuing", "the vehicle ahead has stopped", when="queue_ahead")
        go("queuing", "driving", "the vehicle ahead has moved on", unless="queue_ahead")

        go([*on_lane, "waiting_for_lane"], "changing_lane", "there is a gap", when="gap_beside")
        go("driving", "changing_lane", "still between lanes", when="between_lanes")
        go("changing_lane", "driving", "in lane", unless="between_lanes")
        go(on_lane, "waiting_for_lane", "its turn needs another lane", when="last_chance")
        go("waiting_for_lane", "driving", "gave up on the lane", unless="last_chance")

        go(["driving", "yielding"], "stopping_for_signal", "the signal says stop",
           when="signal_says_stop")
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
        go("yielding", "driving", "the junction is free", when="may_enter")
        go("crossing_junction", "driving", "left the junction", unless="in_junction")
    # fmt: on
