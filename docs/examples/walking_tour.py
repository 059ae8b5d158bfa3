"""A guide leads tourists from sight to sight. They sit down while the guide talks."""

from sim3d.machines import PedestrianMachine, Role

guide = PedestrianMachine()
guide.add_memory("sights")
guide.add_state("leading", "go_to", to="anywhere", pace=0.7, inside="Routine")
guide.add_state("talking", "wait", side="kerb")
guide.start_in("leading")
go = guide.add_transition

go("leading", "talking", "here is a sight", when="done", then="sights += 1")
go("talking", "leading", "on to the next", when="seconds_in_state > 60")

tourist = PedestrianMachine()
tourist.add_state("following", "follow", to="guide", pace=1.1, inside="Routine")
tourist.add_state("listening", "sit")
tourist.start_in("following")
go = tourist.add_transition

go("following", "listening", "the guide is talking", when="metres_to(guide.talking) < 5")
go("listening", "following", "the guide has moved on", when="metres_to(guide.talking) > 10")

machines = [
    Role("guide", guide, count=1, colour="orange", beacon="orange"),
    Role("tourist", tourist, count=6, colour="turquoise", model="person_with_backpack"),
]
