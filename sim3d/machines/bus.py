"""The state machine of a bus that runs on a line."""

from sim3d.machines.behaviours import SERVING
from sim3d.machines.vehicle import VehicleMachine


class BusMachine(VehicleMachine):
    """Drives as any vehicle does, and calls at its stops."""

    name = "bus"
    behaviours = SERVING
    side_trips = ()

    # fmt: off
    def add_kerbside(self) -> None:
        self.add_group("Stop", pulling_in="pull_in", opening_doors="open_doors",
                       serving_stop="serve_stop", closing_doors="close_doors",
                       signalling="signal_out")
        self.add_state("pulling_out", "creep", inside="Going")
        self.add_incidents(["Stop"])

        go = self.add_transition
        go(["Going", "changing_lane", "going_round", "crossing_junction", "finishing_turn",
            "letting_in"], "pulling_in", "its stop is ahead", when="bus_stop_ahead")
        go("pulling_in", "opening_doors", "at the stop", when="at_bus_stop")
        go("pulling_in", "blocked", "something is in the way", when="obstacle_ahead")
        go("pulling_in", "Routine", "missed the stop", unless="bus_stop_ahead")
        go("opening_doors", "serving_stop", "letting people off and on", when="doors_open")
        go("serving_stop", "closing_doors", "nobody else is getting off or on",
           unless="passengers_moving")
        go("closing_doors", "signalling", "about to pull out", when="doors_shut")
        go("signalling", "pulling_out", "leaving the stop", when="has_signalled")
        go("pulling_out", "Routine", "back in the lane", unless="beside_kerb")
    # fmt: on
