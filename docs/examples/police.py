"""A police car chases speeders. They pull over, get a ticket, and slow down for a while."""

from sim3d.machines import Role, VehicleMachine

speeder = VehicleMachine()
speeder.add_memory("tickets")
speeder.add_state("speeding", "drive", pace=1.4, headway=0.6, inside="Routine")
speeder.add_state("pulling_over", "pull_over", inside="Routine")
speeder.add_state("fined", "wait")
speeder.add_state("behaving", "drive", pace=0.9, inside="Routine")
speeder.start_in("speeding")
go = speeder.add_transition

go("speeding", "pulling_over", "the police are behind", when="metres_behind(police.chasing) < 30")
go("pulling_over", "fined", "at the kerb", when="done", then="tickets += 1")
go("fined", "behaving", "free to go", when="seconds_in_state > 12", unless="being_passed")
go("behaving", "speeding", "the lesson has worn off", when="seconds_in_state > 60 * tickets")

police = VehicleMachine()
police.add_state("chasing", "follow", to="speeder.speeding", pace=1.5, inside="Routine")
police.add_state("booking", "wait")
go = police.add_transition

go("driving", "chasing", "someone is speeding",
   when=["metres_to(speeder.speeding) < 60", "speed_of(speeder.speeding) > speed_limit"])
police.add_guard("passing", unless="during(chasing)")
go(["chasing", "blocked"], "booking", "they have stopped", when="metres_ahead(speeder.fined) < 25")
go("chasing", "driving", "lost them", when="seconds_in_state > 90")
go("booking", "driving", "the ticket is written", when="metres_ahead(speeder.fined) > 30")

machines = [
    Role("speeder", speeder, share=0.15, body="car", colour="red"),
    Role("police", police, count=2, body="car", colour="navy", beacon="blue", beacon_in="chasing"),
]
