"""The state machine of a junction's signal controller."""

from sim3d.machines.behaviours import shown
from sim3d.machines.chart import Chart
from sim3d.machines.terms.signal import Interval, Percept


class SignalMachine(Chart):
    """Runs one phase at a time, so no chart can give green to two of them."""

    name = "signal"
    percept_type = Percept
    behaviours = shown(Interval)
    ended_by = dict.fromkeys(behaviours, "time_is_up")

    # fmt: off
    def define(self) -> None:
        self.add_state("all_red", "all_red")
        self.add_state("head_start", "head_start")
        self.add_state("green_walk", "walk")
        self.add_state("green_flashing", "flashing")
        self.add_state("green", "green")
        self.add_state("yellow", "yellow")
        go = self.add_transition

        go("head_start", "green_walk", "people have had their head start", when="time_is_up")
        go("green_walk", "green_flashing", "the time to start crossing is over", when="time_is_up")
        go("green_flashing", "all_red", "people have had time to cross",
           when=["time_is_up", "people_only"])
        go("green_flashing", "green", "people have had time to cross", when="time_is_up")
        go("green", "yellow", "the green is over", when="time_is_up")
        go("yellow", "all_red", "drivers have had time to stop", when="time_is_up")
        go("all_red", "head_start", "the junction has had time to clear",
           when=["time_is_up", "crosswalks_next", "head_start_next"])
        go("all_red", "green_walk", "the junction has had time to clear",
           when=["time_is_up", "crosswalks_next"])
        go("all_red", "green", "the junction has had time to clear", when="time_is_up")
    # fmt: on
