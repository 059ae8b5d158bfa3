"""The pedestrian's state machine."""

from sim3d.machines.behaviours import WALKING
from sim3d.machines.chart import Chart, readings_without
from sim3d.machines.terms.pedestrian import Percept
from sim3d.machines.terms.readings import Reading


class PedestrianMachine(Chart):
    """Walks people along the streets and across them, from door to door, and on and off buses."""

    name = "pedestrian"
    percept_type = Percept
    behaviours = WALKING
    readings = readings_without(Reading.SPEED_LIMIT, Reading.PASSENGERS)
    exclusive = (
        "wants_to_cross kerb_full at_door on_road crosses_here",
        "at_kerb kerb_full at_door on_road crosses_here",
        "walk_signal at_zebra crosswalk_closed",
    )
    ended_by = dict.fromkeys(("walk", "go_to", "follow", "wait", "sit", "get_in"), "at_kerb") | {
        "cross": "crosses_here",
        "forget_bus": "stop_full bus_overdue at_bus_stop",
    }
    side_trips = ("walking_to_bench", "sitting", "walking_to_car")

    # fmt: off
    def define(self) -> None:
        group = self.add_group
        group("Street")
        group("Going", inside="Street")
        group("Routine", inside="Going", walking="walk")
        self.add_state("walking_to_stop", "walk_to_stop", inside="Going")
        self.add_state("waiting_for_companion", "walk", pace=0.4, inside="Going")
        group("Kerb", inside="Street", approaching_kerb="go_to_kerb", joining_queue="walk_to_queue",
              queuing_for_kerb="queue", waiting_for_walk="go_to_kerb",
              checking_traffic="ask_to_cross")
        group("Road", inside="Street", crossing="cross", waiting_at_lane="hold")
        self.add_state("hurrying", "cross", pace=1.2, inside="Road")
        group("Obstacle", inside="Street", blocked="hold", detouring="walk_round",
              backing_off="turn_back")
        group("Door", inside="Street", leaving_door="come_out", entering_door="go_in")
        group("Bus", inside="Street", waiting_for_bus="wait_for_bus", giving_up_on_bus="forget_bus",
              boarding="board", riding="ride", alighting="alight")
        self._add_street_rules()
        self._add_errand_rules()
        self._add_leisure()

    def _add_street_rules(self) -> None:
        on_sidewalk, on_crosswalk = ["Going", "approaching_kerb"], ["crossing", "hurrying"]
        in_line = ["joining_queue", "queuing_for_kerb"]
        go = self.add_transition

        go([*on_sidewalk, *on_crosswalk, "detouring", "joining_queue"], "blocked",
           "an obstacle closes the way", when="obstacle_ahead", unless="way_round")
        go("blocked", "crossing", "there is a way round", when=["on_road", "way_round"])
        go("blocked", "crossing", "the way is clear again", when="on_road", unless="obstacle_ahead")
        go([*on_sidewalk, "blocked", "joining_queue"], "detouring", "walking round an obstacle",
           when=["obstacle_ahead", "way_round"])
        go(["blocked", "detouring"], "Routine", "the way is clear again", unless="obstacle_ahead")
        go([*on_sidewalk, "detouring", "joining_queue"], "backing_off", "no way through the crowd",
           when="jammed", unless=["at_kerb", "on_road"])
        go("backing_off", "Routine", "out of the crush", unless="jammed")

        go([*on_sidewalk, "checking_traffic", "crossing"], "waiting_for_walk",
           "the signal does not show WALK", when="at_kerb", unless=["walk_signal", "at_zebra"])
        go("waiting_for_walk", "checking_traffic", "the signal shows WALK", when="walk_signal")
        go(on_sidewalk, "checking_traffic", "reached the kerb", when="at_kerb")
        go("Going", "crossing", "crossing a shared street", when="crosses_here")
        go("Going", "approaching_kerb", "heading for a crosswalk", when="wants_to_cross")
        go("approaching_kerb", "Routine", "no room at the kerb", unless="wants_to_cross")
        go("Going", "joining_queue", "no room at the kerb", when="kerb_full")
        go(in_line, "approaching_kerb", "first in the queue", when="wants_to_cross")
        go(in_line, "Routine", "there is room at the kerb", unless="kerb_full")
        go("joining_queue", "queuing_for_kerb", "found a place in the queue", when="room_in_file")
        go("queuing_for_kerb", "joining_queue", "lost that place", unless="room_in_file")
        go("waiting_for_walk", "Routine", "the crosswalk is closed", when="crosswalk_closed")
        go(["waiting_for_walk", "checking_traffic"], "Routine", "carried off by the crowd",
           unless=["at_kerb", "may_cross"])

        go("checking_traffic", "crossing", "the crosswalk is free", when="may_cross")
        go("crossing", "checking_traffic", "could not get to the kerb in time",
           when="at_kerb", unless="may_cross")
        go(on_crosswalk, "waiting_at_lane", "the next lane is not clear", when="lane_not_clear")
        go("waiting_at_lane", "crossing", "the next lane is clear", unless="lane_not_clear")
        go("crossing", "hurrying", "the signal changed, so finishing quickly",
           when="on_road", unless=["walk_signal", "at_zebra"])
        go(on_crosswalk, "Routine", "reached the far side", unless=["may_cross", "on_road"])

    def _add_errand_rules(self) -> None:
        go = self.add_transition
        go("Routine", "leaving_door", "setting out on an errand", when="in_doorway")
        go("leaving_door", "Routine", "out on the street", unless="in_doorway")
        go("Going", "entering_door", "reached the door", when="at_door")
        go("entering_door", "Routine", "cannot get in, so going elsewhere", unless="at_door")

        go("Going", "waiting_for_bus", "reached the stop", when="at_bus_stop")
        go("Going", "giving_up_on_bus", "no room at the stop", when="stop_full")
        go("waiting_for_bus", "boarding", "the bus is here", when="bus_has_room")
        go("waiting_for_bus", "giving_up_on_bus", "the bus is long overdue", when="bus_overdue")
        go("giving_up_on_bus", "Routine", "walking instead of taking the bus")
        go("boarding", "riding", "on the bus", when="on_bus")
        go("boarding", "waiting_for_bus", "could not get on", unless="bus_has_room")
        go("riding", "alighting", "this is the stop", when="at_own_stop")
        go("alighting", "Routine", "off the bus", unless="on_bus")
        go("alighting", "riding", "could not get off", unless="at_own_stop")

        go(["Routine", "walking_to_stop"], "waiting_for_companion",
           "dawdling until their companion catches up", when="companion_behind")
        go("waiting_for_companion", "Routine", "together again", unless="companion_behind")
        go("Routine", "walking_to_stop", "the bus is quicker", when="bus_is_quicker")
        go("walking_to_stop", "Routine", "the bus is no use now", unless="bus_is_quicker")

    def _add_leisure(self) -> None:
        self.add_state("walking_to_bench", "go_to", to="bench", inside="Routine")
        self.add_state("sitting", "sit", to="bench", inside="Routine")
        self.add_state("walking_to_car", "get_in", to="own_car", inside="Routine")
        go = self.add_transition
        go("walking", "walking_to_bench", "feels like sitting down", when="has_seat")
        go(["walking_to_bench", "sitting"], "walking", "has sat long enough", unless="has_seat")
        go("walking_to_bench", "sitting", "reached the bench", when="done")
        go("walking", "walking_to_car", "going back to the car", when="car_is_waiting")
        go("walking_to_car", "walking", "the car has gone", unless="car_is_waiting")
    # fmt: on
