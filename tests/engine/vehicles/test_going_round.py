"""Getting past a disabled vehicle or an obstacle. `Watch` fails on any overlap or jump."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Scene, Simulation
from sim3d.machines import VehicleMachine
from tests.levels import road, vehicle
from tests.watching import Standstills, Watch, body, entered, try_to

LANE_Y = -1.75  # eastbound


def broken_down(scene, seconds=60, metres=150, **options):
    """A vehicle that stands disabled so far from the east gate."""
    actor = vehicle(scene, "main", "east", metres, speed=0, **options)
    scene.simulation.break_down(actor.id, seconds)
    return actor


@pytest.mark.parametrize(("cause", "state"), [("break_down", "broken_down"), ("crash", "crashed")])
def test_a_disabled_vehicle_stops_with_its_hazard_lights_on_until_its_time_is_up(cause, state):
    scene = Scene(road("one_way = true"))
    car = vehicle(scene, "main", "east", 470)
    follower = vehicle(scene, "main", "east")
    getattr(scene.simulation, cause)(car.id, 40)

    watch = Watch(scene).run(39)
    assert (car.state, car.speed, car.hazard_lights) == (state, 0, True)
    assert (follower.state, follower.speed, follower.blocked_by) == ("blocked", 0, car)
    assert f"{state.replace('_', '-')} car {car.id} is in the way" in follower.explain()
    watch.run(10)

    assert not car.hazard_lights and min(car.speed, follower.speed) > 5
    assert watch.track(follower, "acceleration").min() > -4.5


@pytest.mark.parametrize("kind", ["car", "truck", "bus"])
@pytest.mark.parametrize("stuck", ["car", "bus"])
def test_a_driver_passes_by_the_oncoming_lane_when_it_is_clear(kind, stuck):
    scene = Scene(road(length=300))
    broken, passer = broken_down(scene, kind=stuck), vehicle(scene, "main", "east", kind=kind)

    watch = Watch(scene).until(lambda: passer.x > 220, within=50)

    assert passer.states[-3:] == ["blocked", "passing", "driving"]
    assert broken.state == "broken_down"
    assert watch.track(passer, "y").max() > 1.4 and passer.y == pytest.approx(LANE_Y)
    assert set(watch.track(passer, "indicator")) == {-1, 0, 1}
    assert watch.track(passer, "acceleration").min() > -3
    assert scene.simulation.summary()["passes"] == 1


def test_a_driver_lets_oncoming_traffic_by_first_and_does_not_slow_it():
    scene = Scene(road(length=300))
    broken_down(scene)
    passer = vehicle(scene, "main", "east", 170, speed=0)
    oncoming = [vehicle(scene, "main", "west", metres) for metres in (180, 215, 250)]

    watch = Watch(scene).until(lambda: passer.state == "passing")

    assert all(car.x < passer.x for car in oncoming)
    assert min(watch.track(car, "speed").min() for car in oncoming) > 8


def test_traffic_that_comes_during_a_pass_stops_short_of_it():
    scene = Scene(road(length=300))
    broken_down(scene)
    passer = vehicle(scene, "main", "east", 170, speed=0)
    scene.run_until(lambda: passer.y > 1)
    scene.simulation.break_down(passer.id, 20)
    oncoming = vehicle(scene, "main", "west")

    watch = Watch(scene).run(19)
    assert (oncoming.speed, oncoming.blocked_by) == (0, passer)
    watch.until(lambda: passer.x > 200 and oncoming.x < 100)


def test_a_vehicle_that_is_being_passed_waits_before_it_drives_on():
    scene = Scene(road(length=300))
    broken = broken_down(scene, seconds=6)
    passer = vehicle(scene, "main", "east", 168, speed=0)

    Watch(scene).until(lambda: broken.speed > 1)

    assert broken.states == ["broken_down", "waiting_to_restart", "driving"]
    assert passer.x > broken.x + 8


@pytest.mark.parametrize("kind", ["car", "bus"])
@pytest.mark.parametrize("lane", [1, 2])
def test_a_driver_goes_round_by_the_next_lane(kind, lane):
    scene = Scene(road("lanes = 2, one_way = true", 300))
    broken = broken_down(scene, lane=lane)
    driver = vehicle(scene, "main", "east", 190, kind=kind, lane=lane, speed=0)

    Watch(scene).until(lambda: driver.x > 200, within=50)

    assert "going_round" in driver.states and broken.state == "broken_down"


def test_a_queue_gets_round_a_breakdown_at_the_stop_line_by_the_next_lane():
    scene = Scene.crossroads(control="none", lanes=2)
    broken = scene.car("west", metres_to_line=0.6, lane=1, speed=0)
    scene.simulation.break_down(broken.id, 300)
    cars = [scene.car("west", "right", metres, lane=1, speed=0) for metres in (30, 38, 46)]
    Watch(scene).until(lambda: not any(car.is_present for car in cars))
    assert broken.state == "broken_down"


@pytest.mark.parametrize("boxes", [[(150, 2)], [(150, 15)], [(140, 2), (152, 1), (170, 3)]])
def test_dropped_obstacles_are_passed_in_the_same_way(boxes):
    scene = Scene(road(length=300))
    for x, length in boxes:
        scene.obstacle(x, LANE_Y, length=length)
    car = vehicle(scene, "main", "east")

    Watch(scene).until(lambda: car.x > 220, within=60)

    assert car.states.count("passing") == 1 and scene.simulation.summary()["collisions"] == 0


@pytest.mark.parametrize(("x", "y", "width"), [(150, 0, 5), (292, LANE_Y, 2)])
def test_a_driver_waits_where_there_is_no_room_to_pass_or_to_get_back(x, y, width):
    scene = Scene(road(length=300))
    box, car = scene.obstacle(x, y, width=width), vehicle(scene, "main", "east")
    scene.run(90)
    assert (car.state, car.blocked_by, car.y) == ("blocked", box, LANE_Y)


def test_nobody_changes_into_a_lane_so_near_an_obstacle_as_to_be_stranded_between_lanes():
    simulation = Simulation("crossroads")
    simulation.run(100)
    simulation.place_obstacle(120, -7, length=2, width=2)
    standing = Standstills(simulation)
    for _ in range(140):
        simulation.run(10)
        standing.check(simulation.snapshot(), limit_s=300)
    assert simulation.summary()["passes"] > 50


def test_without_the_transition_or_without_rays_nobody_passes_and_nobody_collides():
    chart = VehicleMachine()
    chart.remove_transition(dest="passing")
    for options in ({"machines": [chart]}, {"rays": False}):
        scene = Scene(road(length=300), **options)
        broken, car = broken_down(scene), vehicle(scene, "main", "east")
        Watch(scene).run(40)
        assert car.speed == 0 and car.x < broken.x


def test_a_breakdown_inside_a_junction_stops_only_those_whose_way_it_blocks():
    scene = Scene.crossroads(control="none", crosswalks=[])
    broken = scene.car("west", metres_to_line=0.6, speed=0)
    scene.run_until(lambda: broken.x > -3.5)
    scene.simulation.crash(broken.id, 90)
    free, diverted = scene.car("east"), scene.car("north", metres_to_line=60)
    held = scene.car("west")

    watch = Watch(scene).run(80)
    assert abs(broken.x) < 5 and broken.state == "crashed"
    assert not free.is_present and not diverted.is_present
    assert scene.simulation.summary()["diversions"] >= 1
    watch.until(lambda: not broken.is_present and not held.is_present)


def test_drivers_who_see_a_street_closed_to_them_take_another_and_the_rest_pass():
    city = Simulation(pedestrians=40)
    box = city.place_obstacle(-88.25, 45)  # on the ring, where a car has room to pass and a bus not
    standing = Standstills(city)
    for _ in range(120):
        city.run(10)
        standing.check(city.snapshot(), limit_s=200)
    assert city.snapshot().obstacles[0].id == box
    summary = city.summary()
    assert min(summary["passes"], summary["bus_stops_missed"], summary["bus_alightings"]) >= 10


@pytest.mark.parametrize("metres", [0.9, 1.0, 1.1])
def test_a_vehicle_stranded_on_the_stop_line_does_not_drive_off_on_red(metres):
    scene = Scene.crossroads(green="east-west", crosswalks=[])
    line = next(each for each in scene.simulation.network.layout.stop_lines if each.road == "west")
    car = scene.car("west", metres_to_line=3, speed=0)
    scene.run_until(lambda: body(car).bounds[2] > line.middle[0] - metres + 0.35)
    scene.simulation.crash(car.id, 35)
    scene.run(40)
    assert -0.1 < body(car).bounds[2] - line.middle[0] < 0.7
    assert (scene.signal("west"), car.speed) == ("red", 0)

    scene.run_until(lambda: car.speed > 1)

    assert scene.signal("west") == "green" and entered(car, "stopping_for_signal") > 35


@pytest.mark.soak
@settings(max_examples=10)
@given(seed=st.integers(0, 1000), lanes=st.integers(1, 2), data=st.data())
def test_whoever_breaks_down_on_a_bending_road_nobody_touches_and_all_get_through(
    seed, lanes, data
):
    top = "settings = { breakdowns_per_1000_km = 4000, breakdown_s = 15 }"
    scene = Scene(road(f"lanes = {lanes}, via = [[120, 25]]", 240, top), seed)
    watch = Watch(scene)
    for _ in range(10):
        kind = data.draw(st.sampled_from(["car", "truck", "bus"]))
        try_to(vehicle, scene, "main", data.draw(st.sampled_from(["east", "west"])), kind=kind)
        watch.run(4)
    scene.run(400)
    assert len(scene.simulation.snapshot()) == scene.simulation.summary()["collisions"] == 0
