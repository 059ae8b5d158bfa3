"""Behaviours work wherever an agent is, or say why they cannot."""

import math

import pytest

from sim3d import Scene
from sim3d.machines import PedestrianMachine, Role, VehicleMachine
from tests.engine.charts.trying import driver, walker
from tests.levels import road
from tests.watching import Watch


def finish(scene, actor, within=120):
    return Watch(scene).until(lambda: actor.state == "finished", within)


def slow(pace):
    chart = VehicleMachine()
    chart.add_state("crawling", "drive", pace=pace, inside="Routine")
    chart.start_in("crawling")
    return Role("slow", chart)


@pytest.mark.parametrize("drive", ["right", "left"])
@pytest.mark.parametrize("behaviour", ["pull_over", "pull_in"])
def test_a_driver_pulls_over_and_is_passed(behaviour, drive):
    scene = Scene.street(settings={"drive": drive}, machines=[driver(behaviour)])
    car = scene.car("west", metres_to_line=95, role="driver")
    finish(scene, car)
    assert car.speed == 0 and car.y == pytest.approx(-2.65 if drive == "right" else 2.65, abs=0.05)
    other = scene.car("west", speed=5)
    Watch(scene).until(lambda: other.x > car.x + 20)
    assert "passing" in other.states


def test_a_driver_changes_into_the_kerb_lane_to_pull_over():
    scene = Scene(road("lanes = 2", 600), machines=[driver("pull_over", inside="Routine")])
    car = scene.actor(
        scene.simulation.add_vehicle(*scene.simulation.network.ways[0], lane=2, role="driver")
    )
    finish(scene, car)
    assert "changing_lane" in car.states and abs(car.y) > 6


def test_a_driver_goes_across_town_to_a_point():
    scene = Scene("four_blocks", machines=[driver("go_to", to=(45, -2), inside="Routine")])
    car = scene.actor(scene.simulation.add_vehicle("west_way", "south_west", role="driver"))
    scene.run_until(lambda: car.state == "finished", within=300)
    assert math.dist((car.x, car.y), (45, -2)) < 1 and car.speed == 0


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_driver_changes_lane_to_the_side_named(drive, side, sign):
    machines = [driver("change_lane", side=side)]
    scene = Scene.street(lanes=3, settings={"drive": drive}, machines=machines)
    car = scene.car("west", lane=2, role="driver")
    before = car.y
    finish(scene, car)
    assert car.y - before == pytest.approx(3.5 * sign, abs=0.05)


@pytest.mark.parametrize("lanes", [1, 2])
@pytest.mark.parametrize("behaviour", ["overtake", "pass"])
def test_a_driver_overtakes_one_that_is_under_way(behaviour, lanes):
    machines = [slow(0.4), driver(behaviour, when="metres_ahead(slow) < 40")]
    scene = Scene(road(f"lanes = {lanes}", 600), machines=machines)
    add, way = scene.simulation.add_vehicle, scene.simulation.network.ways[0]
    ahead = scene.actor(add(*way, 520, lane=1, speed=4, role="slow"))
    car = scene.actor(add(*way, 555, lane=1, speed=6, role="driver"))
    watch = finish(scene, car)
    assert car.distance > ahead.distance + 39 and watch.track(ahead, "speed").min() > 3
    assert scene.simulation.summary()["emergency_stops"] == 0


def test_a_driver_follows_another_wherever_it_turns():
    scene = Scene.crossroads(
        control="yield", machines=[slow(0.7), driver("follow", to="slow", inside="Routine")]
    )
    ahead = scene.car("west", "left", metres_to_line=70, role="slow")
    car = scene.car("west", "right", role="driver")
    Watch(scene).until(lambda: ahead.y > 70)
    assert car.y > 30


@pytest.mark.parametrize("lanes", [1, 3])
@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_person_crosses_where_they_are(drive, lanes):
    scene = Scene.street(lanes=lanes, settings={"drive": drive}, machines=[walker("cross")])
    person = scene.walker(-60, 3.5 * lanes + 2, role="walker")
    finish(scene, person)
    assert person.y < -3.5 * lanes - 0.5 and person.x == pytest.approx(-60, abs=0.5)


@pytest.mark.parametrize("metres", range(70, 112, 6))
def test_nobody_can_dart_in_front_of_a_driver_who_could_not_stop(metres):
    scene = Scene.street(machines=[walker("cross", pace=3, gives_way_to=())])
    car, person = scene.car("west", metres_to_line=metres), scene.walker(-55, -6, role="walker")
    Watch(scene).until(lambda: person.state == "finished" and car.x > -40)


def test_a_person_walks_round_a_vehicle_that_stands_in_their_way():
    scene = Scene.street(machines=[driver("hold"), walker("cross")])
    car = scene.car("west", metres_to_line=50, speed=0, role="driver")
    person = scene.walker(car.x, 6, role="walker")
    finish(scene, person)
    assert person.y < -4


def test_a_person_walks_to_a_point_by_the_crosswalks():
    scene = Scene.crossroads(machines=[walker("go_to", to=(30, -5.5), inside="Routine")])
    person = scene.walker(-30, 6, "west", role="walker")
    scene.run_until(lambda: person.state == "finished", within=300)
    assert (
        math.dist((person.x, person.y), (30, -5.5)) < 0.5 and person.states.count("crossing") >= 2
    )


def test_a_person_follows_another_over_the_road():
    scene = Scene.street(machines=[walker("follow", to="pedestrian", pace=1.5, inside="Routine")])
    leader, person = scene.person("east", "north", 10), scene.walker(30, 6, role="walker")
    Watch(scene).until(lambda: max(person.y, leader.y) < -4)
    assert math.dist((person.x, person.y), (leader.x, leader.y)) < 3


def test_a_person_sits_down_by_the_wall():
    chart = PedestrianMachine()
    chart.add_state("resting", "sit")
    chart.start_in("resting")
    scene = Scene.street(machines=[chart])
    person = scene.walker(-60, 5)
    scene.run(8)
    assert person.is_sitting and person.speed == 0 and person.y > 6.3


def test_a_person_gets_into_a_vehicle_that_has_a_seat():
    chart = driver("pull_over").chart
    machines = [Role("cab", chart, seats=1), walker("get_in", to="cab", when="count(cab.finished)")]
    scene = Scene.street(machines=machines)
    cab = scene.car("west", metres_to_line=95, role="cab")
    first, second = (scene.walker(x, -6, role="walker") for x in (-85, -110))
    Watch(scene).run(40)
    assert cab.passengers == 1 and not first.is_present
    assert "cannot get in, as there is no free seat" in second.explain()


@pytest.mark.parametrize(
    ("behaviour", "choices", "why"),
    [
        ("change_lane", {"side": "left"}, "cannot change lane, as there is no lane on that side"),
        ("pass", {}, "cannot pass, as nobody is close ahead"),
        ("go_to", {"to": (-60, 2)}, "cannot get there, as no way leads there"),
        ("follow", {"to": "truck"}, "cannot follow, as there is nobody of that sort"),
        ("pull_over", {"to": "passenger"}, "cannot pull over, as it has no passenger"),
        ("divert", {}, "cannot divert, as there is no other turn"),
        ("let_in", {}, "cannot let in, as nobody has asked"),
    ],
)
def test_a_driver_who_cannot_act_says_why(behaviour, choices, why):
    scene = Scene.street(machines=[driver(behaviour, **choices)])
    car = scene.car("west", role="driver")
    scene.run(1)
    assert why in car.explain()


@pytest.mark.parametrize(
    ("behaviour", "choices", "why"),
    [
        ("cross", {}, "cannot cross here, as there is no sidewalk on the far side"),
        ("get_out", {}, "cannot get out, as they are not in a vehicle"),
        ("board", {}, "cannot board, as no bus is of use to them"),
        ("go_to", {"to": (45, 75)}, "no transition takes them to it"),
    ],
)
def test_a_person_who_cannot_act_says_why(behaviour, choices, why):
    scene = Scene("four_blocks", machines=[walker(behaviour, **choices)])
    person = scene.walker(-45, 84, role="walker")
    scene.run_until(lambda: why in person.explain(), within=60)


@pytest.mark.parametrize(("metres", "speed"), [(45, 8), (50, 8), (55, 3), (60, 13)])
def test_a_driver_who_goes_round_a_van_does_not_pull_over_across_two_lanes(metres, speed):
    van = VehicleMachine()
    van.add_state("standing", "wait", hazard_lights=True)
    van.start_in("standing")
    machines = [Role("van", van), driver("pull_over", inside="Routine")]
    scene = Scene.street(lanes=2, machines=machines)
    scene.car("west", metres_to_line=metres, lane=1, speed=0, role="van")
    car = scene.car("west", lane=2, speed=speed, role="driver")
    scene.run_until(lambda: not car.is_present or car.state == "finished")
    assert not car.is_present or car.y < -5


@pytest.mark.parametrize(
    ("state", "count"), [("broken_down", "breakdowns"), ("crashed", "accidents")]
)
def test_a_chart_can_bring_on_an_incident(state, count):
    chart = VehicleMachine()
    chart.add_memory("luck", 1)
    chart.add_transition("driving", state, "bad luck", when="luck", then="luck = 0")
    scene = Scene.street(machines=[chart])
    car = scene.car("west")
    scene.run(15)
    assert car.states == [state] and car.speed == 0 and scene.simulation.summary()[count] == 1
    scene.run_until(lambda: car.speed > 5, within=3600)


def test_two_people_pass_each_other_on_their_way_to_far_doors():
    scene = Scene("four_blocks", machines=[walker("go_in")])
    people = [scene.walker(x, 8, to=(-90 - x, 11), role="walker") for x in (-65, -25)]
    scene.run_until(lambda: not any(each.is_present for each in people), within=90)


def test_a_driver_who_drives_to_a_point_gets_there():
    scene = Scene("four_blocks", machines=[driver("drive", to=(45, 88), inside="Routine")])
    car = scene.actor(scene.simulation.add_vehicle("west_st", "centre", role="driver"))
    scene.run_until(lambda: car.state == "finished", within=300)
    assert math.dist((car.x, car.y), (45, 88)) < 1.5
