"""Sweepers crawl along with their lights flashing, and drivers overtake them where they can."""

from sim3d.machines import Role, VehicleMachine

sweeper = VehicleMachine()
sweeper.add_state("sweeping", "drive", pace=0.15, hazard_lights=True, inside="Routine")
sweeper.add_state("making_room", "pull_over", inside="Routine")
sweeper.start_in("sweeping")
go = sweeper.add_transition

go("sweeping", "making_room", "a queue has built up",
   when=["seconds_in_state > 40", "metres_behind(vehicle) < 15"])
go("making_room", "sweeping", "back to work",
   when=["done", "seconds_in_state > 30"], unless="being_passed")

drivers = VehicleMachine()
drivers.add_state("overtaking", "overtake", inside="Going")
go = drivers.add_transition

go(["driving", "creeping"], "overtaking", "a sweeper is in the way",
   when="metres_ahead(sweeper.sweeping) < 30")
go("overtaking", "driving", "it is behind now", when="metres_ahead(sweeper.sweeping) > 35")
drivers.add_guard("creeping", when="metres_ahead(sweeper.sweeping) >= 30")

machines = [
    drivers,
    Role("sweeper", sweeper, count=1, body="truck", colour="orange", beacon="orange"),
]
