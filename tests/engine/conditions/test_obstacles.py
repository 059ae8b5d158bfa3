import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Scene, Simulation
from sim3d.machines.terms.vehicle import Percept
from tests.levels import road, vehicle
from tests.watching import Watch, assert_apart, bodies, body, footprints, has_crossed

LANE_Y, SIDEWALK_Y = -1.75, 6.2  # eastbound, and on the north side


@pytest.mark.parametrize(("size", "aside"), [(2, 0), (0.2, 0.5), (0.5, -1.0)])
def test_a_car_stops_for_an_obstacle_until_it_is_gone(size, aside):
    scene = Scene(road("one_way = true"))
    car = vehicle(scene, "main", "east")
    box = scene.obstacle(80, aside, size, size)

    watch = Watch(scene).run(30)
    assert (car.state, car.speed, car.blocked_by) == ("blocked", 0, box)
    assert car.explain() == f"blocked: obstacle {box.id} is in the way"
    assert 1 < 80 - size / 2 - body(car).bounds[2] < 3
    assert watch.track(car, "acceleration").min() > -3

    scene.remove(box)
    scene.run_until(lambda: not car.is_present)


def test_without_rays_a_car_never_learns_of_an_obstacle():
    scene = Scene.street(rays=False)
    car = scene.car("west")
    scene.obstacle(-40, LANE_Y, length=10)

    scene.run_until(lambda: not car.is_present)

    assert "blocked" not in car.states
    assert scene.simulation.summary()["collisions"] == 1


@pytest.mark.soak
def test_each_drive_through_a_box_is_one_collision_however_brief():
    counts = []
    for place in range(40):
        scene = Scene.street(rays=False)
        car = scene.car("west")
        scene.obstacle(-40 + 0.4 * place, LANE_Y)
        scene.run_until(lambda car=car: not car.is_present)
        counts.append(scene.simulation.summary()["collisions"])
    assert counts == [1] * 40


def test_an_obstacle_in_the_other_lane_stops_nobody():
    scene = Scene.street()
    car = scene.car("west")
    scene.obstacle(-40, -LANE_Y)
    assert Watch(scene).run(15).track(car, "speed").min() > 9


def test_a_car_waits_at_its_line_when_the_junction_is_obstructed_and_has_no_other_way():
    scene = Scene.street()
    car = scene.car("west")
    box = scene.obstacle(13, LANE_Y)

    scene.run(40)

    assert (car.state, car.blocked_by) == ("yielding", box)
    assert body(car).bounds[2] < -4


def test_a_driver_whose_exit_is_obstructed_takes_another():
    scene = Scene.crossroads(control="none")
    car = scene.car("west", "straight")
    scene.obstacle(19, LANE_Y)

    Watch(scene).until(lambda: not car.is_present)

    assert scene.simulation.summary()["diversions"] == 1


def test_an_obstacle_dropped_on_a_car_lands_behind_it():
    scene = Scene.street()
    car = scene.car("west")
    scene.obstacle(car.x + 4, LANE_Y)
    assert not scene.simulation.snapshot().obstacles

    scene.run(2)

    assert len(scene.simulation.snapshot().obstacles) == 1
    assert "blocked" not in car.states


def test_a_person_walks_round_an_obstacle():
    scene = Scene.street()
    person = scene.walker(-60, SIDEWALK_Y - 0.5, "east")
    y = person.y
    scene.obstacle(-50, y, length=1.5, width=1.2)

    watch = Watch(scene).until(lambda: person.x > -47, within=20)

    assert person.states == ["detouring", "walking"]
    path = shapely.LineString(np.c_[watch.track(person, "x"), watch.track(person, "y")])
    assert path.distance(shapely.box(-50.75, y - 0.6, -49.25, y + 0.6)) > 0.25


def test_a_person_waits_before_an_obstacle_that_closes_the_sidewalk():
    scene = Scene.street()
    person = scene.walker(-60, SIDEWALK_Y, "east")
    box = scene.obstacle(-50, SIDEWALK_Y, length=1, width=3)

    scene.run(20)
    assert (person.state, person.speed, person.blocked_by) == ("blocked", 0, box)

    scene.remove(box)
    scene.run_until(lambda: person.x > -45, within=15)


def test_without_rays_a_person_only_bumps_into_an_obstacle():
    scene = Scene.street(rays=False)
    person = scene.walker(-60, SIDEWALK_Y, "east")
    scene.obstacle(-50, person.y, length=1, width=1.2)

    scene.run(20)

    assert person.states == []
    assert -51 < person.x < -50.7


def test_a_person_walks_round_an_obstacle_on_the_crosswalk():
    scene = Scene.street()
    person = scene.person("east")
    scene.obstacle(person.x, 0, length=1, width=1)
    Watch(scene).until(lambda: has_crossed(person), within=20)


def test_two_streams_pass_each_other_beside_an_obstacle():
    scene = Scene.street()
    scene.obstacle(-60, SIDEWALK_Y - 0.55, length=3, width=1.9)
    eastward = [scene.walker(-66 - 1.3 * place, SIDEWALK_Y, "east") for place in range(8)]
    westward = [scene.walker(-54 + 1.3 * place, SIDEWALK_Y, "west") for place in range(8)]

    watch = Watch(scene).run(90)

    assert all(watch.track(person, "x").max() > -57 for person in eastward)
    assert all(watch.track(person, "x").min() < -63 for person in westward)


@settings(max_examples=6)
@given(seed=st.integers(0, 1000))
@pytest.mark.soak
def test_nobody_touches_obstacles_dropped_at_random_near_them(seed):
    city, random = Simulation(seed=seed), np.random.default_rng(seed)
    for _ in range(25):
        now = city.snapshot()
        row = random.choice(np.flatnonzero((now.kind == "pedestrian") == (random.random() < 0.3)))
        x, y = np.array([now.x[row], now.y[row]]) + random.normal(0, 4, 2)
        box = city.place_obstacle(x, y, *random.uniform(0.2, 3, 2), heading=random.uniform(0, 3))
        for _ in range(16):
            city.run(0.5)
            now = city.snapshot()
            assert_apart(now)
            for landed in now.obstacles:
                shape = footprints(*(np.array([value]) for value in landed[1:6]))[0]
                assert not shapely.intersects(shape, bodies(now)).any()
        city.remove_obstacle(box)


def first_on_side_rays(now, row, shapes):
    def towards(degrees):
        angle = now.heading[row] + np.radians(degrees)
        return np.array([np.cos(angle), np.sin(angle)])

    nose = np.array([now.x[row], now.y[row]]) + towards(0) * now.length[row] / 2
    for degrees in (20, -20):
        ray = shapely.LineString([nose, nose + towards(degrees) * (5 + 0.4 * now.speed[row])])
        hits = [hit for hit in shapes.query(ray, "intersects") if hit != row]
        if hits:
            met = shapely.intersection(shapes.geometries[hits], ray)
            yield now.kind[hits[shapely.distance(met, shapely.Point(nose)).argmin()]]


def test_a_person_is_nearby_just_when_one_is_the_first_thing_on_a_side_ray():
    simulation, answers = Simulation(vehicles=60, pedestrians=200), []
    for _ in range(100):
        simulation.run(0.9)
        now = simulation.snapshot()
        shapes = shapely.STRtree(bodies(now))
        simulation.step()
        for driver in simulation._observer.vehicles():
            if driver["id"] in now.id and driver["hazard"] < 0:
                kinds = first_on_side_rays(now, now.id.searchsorted(driver["id"]), shapes)
                answers.append(bool(driver["machine"]["percepts"] >> Percept.PERSON_NEARBY & 1))
                assert answers[-1] == ("pedestrian" in kinds)
    assert 10 < sum(answers) < len(answers) / 2
