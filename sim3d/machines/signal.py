"""The state machine of each ring of a signal controller."""

from sim3d.machines.behaviours import shown
from sim3d.machines.chart import Chart
from sim3d.machines.terms.signal import Interval, Percept


class SignalMachine(Chart):
    """Times a ring's intervals. The controller picks its phases, so no chart can light rivals."""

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
        self.add_state("green_at_barrier", "green")
        self.add_state("yellow", "yellow")
        self.add_state("red_at_barrier", "all_red")
        go = self.add_transition

        go("head_start", "green_walk", "people have had their head start", when="time_is_up")
        go("green_walk", "green_flashing", "the time to start crossing is over", when="time_is_up")
        go("green_flashing", "all_red", "people have had time to cross",
           when=["time_is_up", "people_only"])
        go("green_flashing", "yellow", "the green is over", when=["time_is_up", "green_is_over"])
        go("green_flashing", "green", "people have had time to cross", when="time_is_up")
        go("green", "yellow", "its traffic has a gap", when=["time_is_up", "gapped_out"])
        go("green", "yellow", "the green is over", when="time_is_up")
        go("green", "green_at_barrier", "another ring has not finished", when="at_barrier")
        go("green_at_barrier", "yellow", "the green is over", when="time_is_up")
        go("yellow", "all_red", "drivers have had time to stop", when="time_is_up")
        go("all_red", "red_at_barrier", "no phase of this ring is due", when="at_barrier")
        for red, reason in (
            ("all_red", "the junction has had time to clear"),
            ("red_at_barrier", "a phase of this ring is due"),
        ):
            go(red, "head_start", reason, when=["time_is_up", "crosswalks_next", "head_start_next"])
            go(red, "green_walk", reason, when=["time_is_up", "crosswalks_next"])
            go(red, "green", reason, when="time_is_up")
    # fmt: on
