"""A guard walks into the road and holds the traffic, so that pupils can cross mid-block."""

from sim3d.machines import PedestrianMachine, Role, VehicleMachine

POST = (-45, 5)  # on the north side of the street that runs west from the centre

guard = PedestrianMachine()
guard.add_state("going_to_post", "go_to", to=POST, side="kerb", inside="Routine")
guard.add_state("watching", "wait", side="kerb")
guard.add_group("OnDuty", stepping_out="cross", pausing="hold", waving="hold", holding="hold")
guard.add_state("returning", "turn_back", inside="OnDuty")
guard.start_in("going_to_post")
go = guard.add_transition

go("going_to_post", "watching", "at the post", when="done")
go("watching", "stepping_out", "pupils are waiting",
   when=["seconds_in_state > 20", "metres_to(pupil.waiting) < 6", "seconds_to_vehicle > 4"])
go("stepping_out", "waving", "in the middle", when="share_crossed > 0.48")
go("stepping_out", "pausing", "a vehicle has not stopped", when="lane_not_clear")
go("pausing", "stepping_out", "it has gone by", unless="lane_not_clear")
go("waving", "holding", "that is all for now", when="seconds_in_state > 4")
go("holding", "returning", "all are over", when="count(pupil.Over) == 0")
go("returning", "going_to_post", "back on the kerb", when="done")

pupil = PedestrianMachine()
pupil.add_state("going_to_guard", "go_to", to=POST, inside="Routine")
pupil.add_state("waiting", "wait", side="wall")
pupil.add_group("Over", led_over="cross", held_back="hold")
go = pupil.add_transition

go("walking", "going_to_guard", "it is time for school", when="chance_each_second(0.005)")
go("going_to_guard", "waiting", "at the guard's post", when="metres_to_target < 3")
go("waiting", "led_over", "the guard says go", when="metres_to(guard.waving) < 12")
go("waiting", "walking", "no guard came", when="seconds_in_state > 180")
go("led_over", "held_back", "a vehicle has not stopped", when="lane_not_clear")
go("held_back", "led_over", "it has gone by", unless="lane_not_clear")
go("led_over", "walking", "over the road", when="done")

drivers = VehicleMachine()
drivers.add_state("stopping_for_guard", "stop_short", to="guard.OnDuty")
go = drivers.add_transition

go(["Going", "blocked"], "stopping_for_guard", "a guard is in the road",
   when="metres_ahead(guard.OnDuty) < 45", first=True)
go("stopping_for_guard", "Routine", "the guard has left", when="metres_ahead(guard.OnDuty) > 50")

machines = [
    drivers,
    Role("guard", guard, count=1, colour="greenyellow", beacon="red", beacon_in="OnDuty"),
    Role("pupil", pupil, share=0.15, colour="royalblue", model="person_with_backpack"),
]
