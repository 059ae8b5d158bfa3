"""An ambulance hurries from call to call. It crosses on red, and others pull over for it."""

from sim3d.machines import Role, VehicleMachine

ambulance = VehicleMachine()
ambulance.add_state(
    "on_call", "pull_over", to="anywhere", pace=1.3, gives_way_to="full_exit", inside="Routine"
)
ambulance.add_state("crossing_on_red", "creep", pace=0.4, inside="Going")
ambulance.add_state("at_scene", "wait", hazard_lights=True)
ambulance.start_in("on_call")
ambulance.remove_state("Signal")
ambulance.remove_state("Sign")
go = ambulance.add_transition

go("on_call", "crossing_on_red", "the light is red, so with care",
   when=["signal == red", "0 < metres_to_line < 25"])
go("crossing_on_red", "Routine", "past the light", when="signal != red")
go("on_call", "at_scene", "this is the address", when="done")
go("on_call", "on_call", "called elsewhere", when=["cannot_act", "seconds_in_state > 5"])
go("at_scene", "on_call", "the next call", when="seconds_in_state > 10", unless="being_passed")

drivers = VehicleMachine()
drivers.add_state("making_way", "pull_over", inside="Routine")
drivers.add_state("moving_on", "drive", inside="Routine")
go = drivers.add_transition

go("driving", "making_way", "an ambulance is behind",
   when=["seconds_in_state > 2", "metres_behind(ambulance.on_call) < 60"], first=True)
go("making_way", "driving", "it has gone by", when="metres_behind(ambulance.on_call) > 70")
go("making_way", "moving_on", "it cannot get by here", when="seconds_in_state > 25")
go("moving_on", "driving", "there may be room now", when="seconds_in_state > 10")

machines = [
    drivers,
    Role("ambulance", ambulance, count=1, body="suv", colour="white", beacon="blue"),
]
