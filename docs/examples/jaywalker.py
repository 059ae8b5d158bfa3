"""One person in ten crosses wherever they like, once they see a gap in the traffic."""

from sim3d.machines import PedestrianMachine, Role

chart = PedestrianMachine()
chart.add_state("looking", "wait", side="kerb")
chart.add_state("jaywalking", "cross", pace=1.3)
chart.add_state("caught_out", "hold")
go = chart.add_transition

go("walking", "looking", "the other side looks better",
   when=["seconds_in_state > 5", "chance_each_second(0.03)", "metres_to_crosswalk > 12"])
go("looking", "jaywalking", "there is a gap", when=["done", "seconds_to_vehicle > 6"])
go("looking", "walking", "too much traffic", when="seconds_in_state > 30")
go("jaywalking", "walking", "no way over here", when="cannot_act")
go("jaywalking", "walking", "on the other side", when="done")
go("jaywalking", "caught_out", "a vehicle is coming", when="lane_not_clear")
go("caught_out", "jaywalking", "it has gone by", unless="lane_not_clear")

machines = [Role("jaywalker", chart, share=0.1, colour="magenta")]
