"""Each file in `docs/examples/`, in a scene of its own."""

from functools import partial

import pytest

from sim3d import Scene, Simulation
from sim3d.machines import load_machines
from sim3d.machines.cast import Cast
from tests.paths import EXAMPLES


def example(name):
    return load_machines(EXAMPLES / f"{name}.py")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_is_short_and_passes_the_chart_check(path):
    assert len(path.read_text(encoding="utf-8").splitlines()) < 60
    assert Cast(load_machines(path)).findings() == []


def taking_chance(make_scene, place, state, within_s):
    """The first seed's scene, and its walker, in which chance soon leads to a state."""
    for seed in range(20):
        scene = make_scene(seed=seed)
        person = place(scene)
        scene.run(within_s)
        if state in person.states:
            return scene, person
    pytest.fail(f"nobody was ever {state}")


def test_a_jaywalker_crosses_far_from_the_zebra():
    street = partial(Scene.street, machines=example("jaywalker"))
    scene, person = taking_chance(
        street, lambda scene: scene.walker(-115, 6, role="jaywalker"), "looking", 20
    )
    scene.run_until(lambda: person.y < -4, within=300)
    assert "jaywalking" in person.states and "crossing" not in person.states and abs(person.x) > 15


def test_a_taxi_picks_someone_up_and_drops_them_off():
    city = partial(Scene, "four_blocks", machines=example("taxi"))
    scene, fare = taking_chance(
        city, lambda scene: scene.walker(-42, -6, to=(45, 84), role="fare"), "hailing", 6
    )
    taxi = scene.actor(scene.simulation.add_vehicle("west_st", "centre", role="taxi", speed=3))
    scene.run_until(lambda: taxi.memory["fares"] == 1, within=400)
    assert fare.states[-4:] == ["getting_in", "in_taxi", "getting_out", "walking"]
    assert abs(fare.x - 45) < 15 and fare.y > 80


def test_others_make_way_for_an_ambulance_and_it_crosses_on_red():
    scene = Scene.crossroads(green="north-south", machines=example("ambulance"))
    car, ambulance = scene.car("west", metres_to_line=75), scene.car("west", role="ambulance")
    scene.simulation.controller("centre").force_phase(0)
    scene.run_until(lambda: ambulance.state == "passing")
    assert car.state == "making_way" and car.speed == 0
    scene.simulation.controller("centre").force_phase(0)
    scene.run_until(lambda: ambulance.state == "crossing_junction")
    assert scene.signal("west") == "red"


def test_a_chancer_runs_a_yellow_that_another_driver_stops_at():
    scene = Scene.crossroads(green="east-west", machines=example("late_yellow"))
    scene.run(scene.simulation.controller("centre").phases[0].green_s - 5)
    chancer, other = scene.car("west", role="chancer"), scene.car("east")
    scene.run(15)
    assert "running_yellow" in chancer.states and chancer.x > 10
    assert other.state == "waiting_for_green"


def test_a_crossing_guard_holds_the_traffic_while_a_pupil_crosses():
    scene = Scene.street(machines=example("crossing_guard"))
    guard, pupil = scene.walker(-50, 6, role="guard"), scene.walker(-70, 6, role="pupil")
    scene.run_until(lambda: guard.state == "stepping_out", within=900)
    car = scene.car("west")
    scene.run_until(lambda: pupil.y < -4)
    assert car.state == "stopping_for_guard" and car.x < guard.x
    scene.run_until(lambda: car.x > 0)


def test_the_police_book_a_speeder():
    simulation, booked = Simulation(machines=example("police"), seed=2), []
    simulation.on_change(lambda change: change.dest == "booking" and booked.append(change))
    while not booked and simulation.time < 1800:
        simulation.run(1)
    assert "fined" in simulation.snapshot().state


def test_tourists_follow_their_guide_and_sit_down():
    scene = Scene.crossroads(machines=example("walking_tour"))
    guide, tourist = scene.walker(-40, 6, role="guide"), scene.walker(-60, 6, role="tourist")
    scene.run_until(lambda: tourist.is_sitting, within=600)
    assert guide.state == "talking" and guide.distance > 10


def test_a_driver_overtakes_a_street_sweeper():
    scene = Scene.street(machines=example("street_sweeper"))
    sweeper, car = scene.car("west", metres_to_line=85, speed=1, role="sweeper"), scene.car("west")
    scene.run_until(lambda: car.x > sweeper.x + 10)
    assert "passing" in car.states and sweeper.speed > 1
