"""Taxis pull over for people who hail them, and drive them to where they were going."""

from sim3d.machines import PedestrianMachine, Role, VehicleMachine

taxi = VehicleMachine()
taxi.add_memory("fares")
taxi.add_state("for_hire", "drive", inside="Routine")
taxi.add_state("picking_up", "pull_over", to="fare.hailing", inside="Routine")
taxi.add_state("hired", "pull_over", to="passenger", inside="Routine")
taxi.add_group("Standing", boarding="wait", dropping_off="wait")
taxi.start_in("for_hire")
go = taxi.add_transition

go("for_hire", "picking_up", "someone is hailing", when="30 < metres_ahead(fare.hailing) < 70")
go("picking_up", "boarding", "at the kerb", when="done")
go("picking_up", "for_hire", "lost the fare", when="seconds_in_state > 60")
go("boarding", "hired", "the fare is in", when="passengers > 0")
go("boarding", "for_hire", "nobody got in", when="seconds_in_state > 20")
go("hired", "dropping_off", "this is the address", when="done")
go("dropping_off", "for_hire", "the fare is out", when="passengers == 0", then="fares += 1")
go("dropping_off", "hired", "no way out here", when="seconds_in_state > 20")

fare = PedestrianMachine()
fare.add_state("hailing", "wait", side="kerb")
fare.add_state("getting_in", "get_in", to="taxi.boarding")
fare.add_state("in_taxi", "ride")
fare.add_state("getting_out", "get_out")
go = fare.add_transition

go("walking", "hailing", "tired of walking",
   when=["chance_each_second(0.1)", "metres_to_crosswalk > 20", "count(fare.hailing) < 4"])
go("hailing", "getting_in", "a taxi has stopped", when="metres_to(taxi.boarding) < 18")
go("hailing", "walking", "no taxi came", when="seconds_in_state > 120")
go("getting_in", "in_taxi", "got in", when="done")
go("getting_in", "walking", "it has gone", when="metres_to(taxi.boarding) > 25")
go("getting_in", "walking", "could not get to it", when="seconds_in_state > 30")
go("in_taxi", "getting_out", "this is the place", when="inside(taxi.dropping_off)")
go("getting_out", "walking", "paid", when="done")

machines = [
    Role("taxi", taxi, count=4, body="car", colour="gold", beacon="white", beacon_in="for_hire"),
    Role("fare", fare, share=0.1, colour="gold"),
]
