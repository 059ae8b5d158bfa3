import numpy as np
import pytest

from sim3d import Scene
from sim3d.machines import VehicleMachine
from tests.watching import Watch, body, entered


def test_turning_car_waits_for_a_person_on_the_crosswalk():
    scene = Scene.crossroads(green="north-south")
    car = scene.car(coming_from="south", turning="right", metres_to_line=20)
    person = scene.person(crossing="east")

    scene.run_until(lambda: person.state == "crossing" and car.speed == 0)

    assert car.state == "yielding"
    assert car.blocked_by == person
    assert car.explain() == f"yielding: giving way to pedestrian {person.id} on the crosswalk"


def test_a_car_does_not_slow_for_a_green_light():
    scene = Scene.crossroads(green="north-south")
    car = scene.car("south")

    speeds = Watch(scene).until(lambda: not car.is_present).track(car, "speed")

    assert speeds.min() >= speeds[0] - 0.01 > 9


def test_a_car_stops_smoothly_at_red_and_goes_on_green():
    scene = Scene.crossroads(green="east-west")
    car = scene.car("south")

    watch = Watch(scene).until(lambda: "crossing_junction" in car.states)

    assert car.states == [
        "stopping_for_signal",
        "waiting_for_green",
        "driving",
        "crossing_junction",
    ]
    assert scene.signal("south") == "green"
    acceleration = watch.track(car, "acceleration")
    assert -3 < acceleration.min() < -1.5
    rolling = watch.track(car, "speed")[1:] > 0.5
    assert np.abs(np.diff(acceleration))[rolling].max() / 0.1 < 6  # jerk


def test_at_yellow_a_car_stops_if_it_can_and_goes_on_if_it_cannot():
    scene = Scene.crossroads(green="north-south")
    scene.run(21)
    near, far = scene.car("south", metres_to_line=60), scene.car("north", metres_to_line=95)

    scene.run_until(lambda: scene.signal("south") == "yellow")
    assert "crossing_junction" not in near.states + far.states
    scene.run(10)

    assert "stopping_for_signal" not in near.states
    assert "crossing_junction" in near.states
    assert far.state == "waiting_for_green"


def test_a_left_turner_gives_way_to_oncoming_traffic():
    scene = Scene.crossroads(green="north-south")
    turner = scene.car("south", "left", metres_to_line=15)
    oncoming = scene.car("north", metres_to_line=35)

    scene.run_until(lambda: turner.state == "yielding")
    assert turner.blocked_by == oncoming
    watch = Watch(scene).until(lambda: "finishing_turn" in turner.states)

    assert oncoming.y < turner.y + 5
    assert watch.track(oncoming, "acceleration").min() > -0.01


def test_a_stop_sign_asks_for_no_fixed_time():
    def seconds_stood(seed):
        scene = Scene.crossroads(control="stop", seed=seed)
        car = scene.car("south")
        speeds = Watch(scene).until(lambda: "crossing_junction" in car.states).track(car, "speed")
        assert speeds.min() < 1.4
        return (speeds == 0).sum() * scene.simulation.tick

    stood = [seconds_stood(seed) for seed in range(1, 9)]
    assert min(stood) < 1 < max(stood) < 3


def test_a_car_stands_as_long_as_the_level_asks_at_a_stop_sign_then_waits_for_a_gap():
    scene = Scene.crossroads(control="stop", signs_on="north-south", settings={"stop_time_s": 3})
    car = scene.car("south", "right", metres_to_line=3)
    passing = scene.car("west", metres_to_line=80)

    Watch(scene).until(lambda: "crossing_junction" in car.states)

    assert entered(car, "yielding") - entered(car, "waiting_at_sign") == pytest.approx(3, abs=0.15)
    assert entered(passing, "crossing_junction") < entered(car, "crossing_junction")
    assert "yielding" not in passing.states


def test_without_the_stop_sign_transition_cars_roll_through():
    chart = VehicleMachine()
    chart.remove_transition("driving", "stopping_at_sign")
    slowest = {}
    for name, machines in {"standard": [], "changed": [chart]}.items():
        scene = Scene.crossroads(control="stop", machines=machines)
        car = scene.car("south")
        slowest[name] = Watch(scene).run(20).track(car, "speed").min()

    assert slowest["standard"] < 1.4
    assert slowest["changed"] > 9


def test_cars_that_ignore_the_signal_still_never_collide():
    chart = VehicleMachine()
    chart.remove_transition(dest="stopping_for_signal")
    scene = Scene.crossroads(green="north-south", machines=[chart])
    lawful, reckless = scene.car("south", metres_to_line=60), scene.car("east", metres_to_line=60)

    Watch(scene).until(lambda: "crossing_junction" in reckless.states, within=20)
    assert scene.signal("east") == "red"
    Watch(scene).until(lambda: not lawful.is_present and not reckless.is_present)


def test_a_car_slows_for_a_bend():
    scene = Scene.crossroads(green="north-south")
    car = scene.car("south", "right")

    watch = Watch(scene).until(lambda: not car.is_present)

    turning = np.abs(np.diff(np.unwrap(watch.track(car, "heading")))) / 0.1
    assert 1.5 < (turning * watch.track(car, "speed")[1:]).max() < 3  # sideways acceleration
    assert -1 in watch.track(car, "indicator")


def test_a_truck_is_longer_and_pulls_away_more_slowly_than_a_car():
    scene = Scene.street()
    car, truck = scene.car("west", speed=0), scene.car("east", kind="truck", speed=0)
    scene.run(4)
    assert truck.length > car.length
    assert 0 < truck.speed < 0.75 * car.speed


def test_a_queue_keeps_its_distance():
    scene = Scene.crossroads(green="east-west")
    cars = [scene.car("south", metres_to_line=metres) for metres in (20, 45, 70)]

    Watch(scene).run(25)

    assert [car.state for car in cars] == ["waiting_for_green", "queuing", "queuing"]
    assert cars[2].blocked_by == cars[1]
    assert 1.8 < body(cars[1]).distance(body(cars[2])) < 2.8


def turning_past(person_from, lanes=1):
    scene = Scene.crossroads(green="north-south", lanes=lanes)
    person = scene.person("east", coming_from=person_from)
    car = scene.car("south", "right", metres_to_line=2)
    network = scene.simulation.network
    area = network.layout.crosswalks[network.crosswalks.index(("east", "centre"))].area
    return scene, person, car, area


def test_a_turning_driver_rolls_up_to_the_crosswalk_and_waits_there():
    scene, person, car, area = turning_past("south")
    scene.run_until(lambda: person.state == "crossing")
    scene.run(1.5)
    scene.simulation._world.people["pace"] = 0.02

    watch = Watch(scene).run(12)

    assert (car.state, car.speed, car.blocked_by) == ("yielding", 0, person)
    assert 1 < area.distance(body(car)) < 3.5 and watch.track(car, "acceleration").min() > -3


@pytest.mark.parametrize("person_from", ["south", "north"], ids=["behind", "in front"])
def test_a_turning_driver_passes_someone_who_is_on_another_part_of_the_crosswalk(person_from):
    scene, person, car, area = turning_past(person_from, lanes=3)

    Watch(scene).until(lambda: area.intersects(body(car)), within=12)

    assert area.intersects(body(person)) and body(car).distance(body(person)) > 2
