"""Hard cases with the buses of a line, and people on them. `Watch` fails on any overlap or jump."""

import numpy as np

from sim3d import Scene, Simulation
from sim3d.level import load_level
from sim3d.level.reading import level_from_document
from tests.levels import staggered, star, vehicle
from tests.watching import Watch, body, first_bus


def with_line(level, first, second):
    """A level with one line, between two stops that are each a road and the end driven to."""
    stops = {
        name: {"road": road, "towards": end} for name, (road, end) in (("a", first), ("b", second))
    }
    additions = {"bus_stops": stops, "bus_lines.one": {"stops": ["a", "b"], "headway_s": 3600}}
    return level_from_document(level.model_dump(by_alias=True), "test.toml", additions)


def test_people_wait_for_a_lines_bus_whose_tail_is_on_the_crosswalk_when_walk_begins():
    crossroads = star('control = "signal"\nfirst_green = "south"\ngreen_s = 120')
    scene = Scene(with_line(crossroads, ("south", "centre"), ("north", "north_gate")))
    person, bus = scene.person("north"), first_bus(scene)
    crosswalk = max(scene.simulation.network.layout.crosswalks, key=lambda walk: walk.start[1]).area
    scene.run_until(lambda: bus.state == "crossing_junction")
    box = scene.obstacle(1.75, 20)  # it holds the bus there until the lights have changed
    scene.simulation.controller("centre").force_phase(1)
    watch = Watch(scene).until(lambda: scene.signal("north", walk=True) == "walk")
    scene.remove(box)
    watch.run(1)

    assert body(bus).intersects(crosswalk) and person.blocked_by == bus
    watch.until(lambda: person.state == "crossing", within=10)
    assert not body(bus).intersects(crosswalk)


def test_a_lines_bus_enters_two_close_junctions_only_if_it_can_clear_both():
    scene = Scene(with_line(staggered(apart_m=27), ("west", "first"), ("east", "east_gate")))
    ahead = vehicle(scene, "east", "east_gate", speed=0)
    scene.simulation.break_down(ahead.id, 50)
    bus = first_bus(scene)

    watch = Watch(scene).run(48)
    assert (bus.state, bus.speed, bus.blocked_by) == ("yielding", 0, ahead)
    assert body(bus).bounds[2] < -9

    watch.until(lambda: bus.states.count("serving_stop") == 2, within=60)
    inside = np.abs(watch.track(bus, "x") - 13) < 20
    assert watch.track(bus, "speed")[inside].min() > 2


def test_a_run_saved_with_arrivals_at_a_gate_and_people_on_a_bus_goes_on_the_same(tmp_path):
    busy = {"arrivals": [{"gate": "hill_gate", "per_hour": 2000}]}
    unbroken = Simulation(load_level("rainy_rush_hour", busy), seed=2)
    unbroken.run(300)
    while not (unbroken.summary()["bus_passengers"] and unbroken.snapshot().hazard_lights.any()):
        unbroken.run(5)
    assert unbroken.summary()["vehicles_waiting"] > 10
    unbroken.save(tmp_path / "run.ckpt")

    restored = Simulation.load(tmp_path / "run.ckpt")

    for simulation in (unbroken, restored):
        simulation.run(900)
    assert restored.summary() == unbroken.summary()
