"""The vehicle's state machine."""

from collections.abc import Sequence
from typing import ClassVar

from sim3d.machines.behaviours import DRIVING
from sim3d.machines.chart import Chart, readings_without
from sim3d.machines.terms.readings import Reading
from sim3d.machines.terms.vehicle import Percept


class VehicleMachine(Chart):
    """Drives cars, SUVs and trucks."""

    name = "vehicle"
    percept_type = Percept
    behaviours = DRIVING
    readings = readings_without(Reading.METRES_TO_CROSSWALK, Reading.SHARE_CROSSED, Reading.INSIDE)
    exclusive = (
        "must_give_way may_enter",
        "must_give_way must_wait_inside",
        "has_fault had_accident",
        "stop_sign_ahead stop_made",
        "between_lanes in_oncoming_lane in_junction",
        "between_lanes in_oncoming_lane may_enter",
        "bay_ahead out_of_lane has_delivery way_past_queue cyclist_to_pass",
        "bay_ahead may_enter must_give_way must_wait_inside signal_says_stop stop_sign_ahead",
        "way_past_queue may_enter",
    )
    ended_by = {  # noqa: RUF012
        "adapt": "weather_changed surface_changed",
        "divert": "other_way",
        "change_lane": "gap_beside way_round",
        "pass": "oncoming_clear",
    }
    side_trips: ClassVar[Sequence[str]] = ("delivering", "unloading")

    # fmt: off
    def define(self) -> None:
        group = self.add_group
        group("Traffic")
        group("Going", inside="Traffic")
        group("Routine", inside="Going", driving="drive")
        self.add_state("creeping", "creep", inside="Going")
        self.add_state("queuing", "hold", inside="Traffic")
        self.add_state("adapting", "adapt", inside="Traffic")
        group("Signal", inside="Traffic", stopping_for_signal="stop_at_line",
              waiting_for_green="hold")
        group("Sign", inside="Traffic", stopping_at_sign="stop_at_line", waiting_at_sign="hold")
        group("Junction", inside="Traffic", yielding="give_way", crossing_junction="creep",
              finishing_turn="creep", diverting="divert")
        group("Lanes", inside="Traffic", changing_lane="change_lane",
              waiting_for_lane="wait_for_lane", letting_in="let_in")
        group("Obstacle", inside="Traffic", blocked="stop_short", going_round="change_lane",
              passing="pass")
        self.add_state("passing_cyclist", "overtake", inside="Traffic")
        group("Disabled", broken_down="coast", crashed="stop_dead", waiting_to_restart="stay_put")
        self.add_incidents(["Traffic", "waiting_to_restart"])
        self._add_road_rules()
        self._add_junction_rules()
        self._add_other_rules()
        self.add_kerbside()

    def _add_road_rules(self) -> None:
        go, in_lane = self.add_transition, ["Going", "stopping_for_signal", "stopping_at_sign"]
        go("Going", "waiting_to_restart", "ready, but another is passing",
           when="being_passed", unless="pulled_over")
        go("Traffic", "blocked", "something is in the way", when="obstacle_ahead")
        go("blocked", "Routine", "the way is clear again", unless="obstacle_ahead")
        go("blocked", "going_round", "going round by the next lane", when="way_round")
        go("blocked", "passing", "the oncoming lane is clear", when="oncoming_clear")
        go("Going", "passing_cyclist", "there is room to pass a cyclist", when="cyclist_to_pass")
        go("passing_cyclist", "Routine", "past the cyclist", unless="cyclist_to_pass")
        go("Going", "passing", "in the oncoming lane", when="in_oncoming_lane")
        go("passing", "Routine", "back in its own lane", unless="in_oncoming_lane")
        go("Traffic", "queuing", "the vehicle ahead has stopped",
           when="queue_ahead", unless="obstacle_ahead")
        go("queuing", "Routine", "the vehicle ahead has moved on", unless="queue_ahead")

        go([*in_lane, "waiting_for_lane", "letting_in"], "changing_lane", "there is a gap",
           when="gap_beside")
        go("Going", "changing_lane", "between lanes", when="between_lanes")
        go(["changing_lane", "going_round"], "Routine", "in lane", unless="between_lanes")
        go([*in_lane, "yielding", "waiting_for_lane"], "letting_in", "another driver needs room",
           when="asked_to_let_in")
        go("letting_in", "Routine", "the other driver is in", unless="asked_to_let_in")
        go(in_lane, "waiting_for_lane", "its turn needs another lane", when="last_chance")
        go("waiting_for_lane", "Routine", "gave up on the lane", unless="last_chance")

    def _add_junction_rules(self) -> None:
        go, inside = self.add_transition, ["crossing_junction", "finishing_turn"]
        go(["Going", "yielding", "crossing_junction"], "stopping_for_signal",
           "the signal says stop", when="signal_says_stop")
        go("Signal", "Routine", "the signal is green", unless="signal_says_stop")
        go("stopping_for_signal", "waiting_for_green", "stopped at the signal", when="at_line")

        go(["Going", "yielding"], "stopping_at_sign", "must stop first", when="stop_sign_ahead")
        go("stopping_at_sign", "waiting_at_sign", "stopped at the sign", when="at_line")
        go("waiting_at_sign", "yielding", "the stop is made; looking for a gap", when="stop_made")
        go("Sign", "Routine", "no need to stop any more", unless="stop_sign_ahead")

        go(["Going", *inside], "yielding", "the rest of the turn is not free",
           when="must_wait_inside")
        go("Going", "crossing_junction", "entered the junction", when="in_junction")
        go("Going", "yielding", "the junction is not free", when="must_give_way")
        go("yielding", "finishing_turn", "the rest of the turn is free",
           when=["may_enter", "in_junction"], unless="must_wait_inside")
        go("yielding", "Routine", "the junction is free",
           when="may_enter", unless="must_wait_inside")
        go("yielding", "diverting", "the way out stays blocked", when="other_way")
        go("diverting", "Routine", "taking another way")
        go(inside, "Routine", "left the junction", unless="in_junction")

    def _add_other_rules(self) -> None:
        go = self.add_transition
        go("Going", "adapting", "the weather has changed", when="weather_changed")
        go("Going", "adapting", "the surface has changed", when="surface_changed")
        go("adapting", "Routine", "at a speed and gap that suit the road")
        go("Routine", "creeping", "slow traffic ahead", when="slow_traffic_ahead")
        go("creeping", "Routine", "the traffic ahead is moving", unless="slow_traffic_ahead")

        go("Disabled", "waiting_to_restart", "ready, but another is passing",
           when="being_passed", unless=["has_fault", "had_accident"])
        go("Disabled", "Routine", "able to drive again",
           unless=["has_fault", "had_accident", "being_passed"])

    def add_kerbside(self) -> None:
        """Parking and deliveries. A bus and a cyclist have their own use for the kerb."""
        self.add_state("approaching_bay", "go_to_bay", inside="Going")
        self.add_state("delivering", "pull_over", inside="Routine")
        self.add_group("Kerbside", reversing_in="reverse_in", parked="park",
                       waiting_to_pull_out="wait_to_leave", leaving_bay="leave_bay",
                       unloading="unload")
        go = self.add_transition
        go(["driving", "creeping"], "approaching_bay", "a parking bay is free", when="bay_ahead",
           first=True)
        go("approaching_bay", "reversing_in", "lined up with the bay", when="at_bay", first=True)
        go("approaching_bay", "Routine", "gave up on the bay", unless="bay_ahead")
        go(["reversing_in", "driving"], "parked", "in the bay", when="in_bay")
        go("reversing_in", "Routine", "gave up on the bay", unless=["bay_ahead", "out_of_lane"])
        go("parked", "waiting_to_pull_out", "the driver is ready to go", when="stay_is_over")
        go("waiting_to_pull_out", "leaving_bay", "the lane is clear", when="may_pull_out")
        go("leaving_bay", "Routine", "back in the lane", unless=["out_of_lane", "in_bay"])
        go("driving", "delivering", "it has a delivery on this road", when="has_delivery")
        go("delivering", "unloading", "at the kerb", when="pulled_over")
        go(["delivering", "unloading"], "driving", "nothing more to deliver here",
           unless="has_delivery")
        go("unloading", "parked", "the driver has left it there", when="seconds_in_state > 240")
        go("parked", "driving", "the driver is back",
           unless=["has_delivery", "in_bay", "out_of_lane"])

    def add_incidents(self, states: list[str]) -> None:
        """Let these states or groups break down and crash, before all else."""
        go = self.add_transition
        go(states, "crashed", "it has had an accident", when="had_accident", first=True)
        go(states, "broken_down", "it has broken down", when="has_fault", first=True)
    # fmt: on
