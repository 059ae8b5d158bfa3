"""The cyclist's state machine."""

from sim3d.machines.vehicle import VehicleMachine


class CyclistMachine(VehicleMachine):
    """Keeps the rules of the road as a driver does, and gets to the front of a queue."""

    name = "cyclist"
    side_trips = ()

    # fmt: off
    def add_kerbside(self) -> None:
        self.add_state("filtering", "filter", inside="Traffic")
        go = self.add_transition
        go(["Going", "stopping_for_signal"], "filtering", "there is room beside the queue",
           when="way_past_queue", first=True)
        go("filtering", "Routine", "past the queue, or it is moving", unless="way_past_queue")
    # fmt: on
