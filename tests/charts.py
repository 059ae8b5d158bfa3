"""A user's own chart, with which some of the stored files were written."""

from sim3d.machines import VehicleMachine


class Wary(VehicleMachine):
    def define(self):
        super().define()
        self.add_state("easing_past", "drive", pace=0.5, like="driving")
        self.add_transition("driving", "easing_past", "someone is near", when="person_nearby")
        self.add_transition("easing_past", "driving", "nobody is near", unless="person_nearby")
