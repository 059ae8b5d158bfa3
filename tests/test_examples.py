"""Each file in `docs/examples/`, in a scene of its own."""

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


def test_a_jaywalker_crosses_far_from_the_zebra():
    scene = Scene.street(machines=example("jaywalker"))
    person = scene.walker(-115, 6, role="jaywalker")
    scene.run_until(lambda: person.y < -4, within=300)
    assert person.states[-2:] == ["looking", "jaywalking"] and abs(person.x) > 15


def test_a_taxi_picks_someone_up_and_drops_them_off():
    scene = Scene("four_blocks", machines=example("taxi"))
    fare = scene.walker(-42, -6, to=(45, 84), role="fare")
    scene.run_until(lambda: fare.state == "hailing")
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
