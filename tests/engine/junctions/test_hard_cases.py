"""Small scenes that break traffic simulators. `Watch` fails on any overlap or jump."""

import numpy as np
import pytest

from sim3d import Scene, Simulation
from sim3d.study.validation.common import cars, crossroads
from tests.watching import Watch, assert_apart, body, entered, has_crossed, try_to


def crosswalk(scene, arm):
    network = scene.simulation.network
    return network.layout.crosswalks[network.crosswalks.index((arm, "centre"))].area


def test_a_person_mid_crosswalk_gets_off_through_a_crowd_and_then_the_car_goes():
    scene = Scene.crossroads(green="north-south")
    scene.run(7)
    person = scene.person("east", coming_from="south")
    car = scene.car("south", "right", metres_to_line=10)
    scene.run_until(lambda: scene.signal("east", walk=True) == "flashing")
    crowd = [scene.person("east", coming_from="north") for _ in range(16)]

    watch = Watch(scene).run(3)
    assert crosswalk(scene, "east").contains(body(person))
    assert car.blocked_by == person
    watch.until(lambda: body(car).intersects(crosswalk(scene, "east")), within=15)
    watch.until(lambda: has_crossed(person), within=5)

    assert {each.state for each in crowd} == {"waiting_for_walk"}


def test_a_car_waits_at_green_when_the_queue_beyond_ends_just_past_the_crosswalk():
    scene = Scene.crossroads(green="north-south")
    ahead = scene.actor(scene.simulation.add_vehicle("north", "north_gate", speed=0))
    scene.simulation.break_down(ahead.id, 12)
    scene.run(5)
    car = scene.car("south", metres_to_line=20)

    watch = Watch(scene).run(7)
    assert scene.signal("south") == "green"
    assert (car.state, car.speed, car.blocked_by) == ("yielding", 0, ahead)
    assert not body(car).intersects(crosswalk(scene, "south"))

    watch.until(lambda: "crossing_junction" in car.states, within=8)


def test_two_streams_of_people_pass_at_the_corner_of_a_narrow_sidewalk():
    scene = Scene.crossroads(settings={"sidewalk_width_m": 1.7}, crosswalks=[])
    from_east = [scene.walker(14 + place, 5.5, "west") for place in range(25)]
    from_north = [scene.walker(5.5, 14 + place, "south") for place in range(25)]

    Watch(scene).until(
        lambda: (
            scene.time % 5 == 0
            and all(person.y > 14 for person in from_east)
            and all(person.x > 14 for person in from_north)
        ),
        within=90,
    )


def test_at_a_zebra_a_person_waits_for_the_car_that_cannot_stop_but_not_for_the_next():
    scene = Scene.street()
    first, second = scene.car("west", metres_to_line=60), scene.car("west", metres_to_line=100)
    scene.run_until(lambda: first.x > -25)
    person = scene.person("east", coming_from="south")

    watch = Watch(scene).run(0.5)
    assert (person.state, person.blocked_by) == ("checking_traffic", first)
    watch.until(lambda: "crossing_junction" in second.states)

    assert person.y > 0 and "yielding" in second.states
    assert "yielding" not in first.states
    assert min(watch.track(car, "acceleration").min() for car in (first, second)) > -3


def test_people_wait_for_a_bus_whose_tail_is_on_the_crosswalk_when_walk_begins():
    scene = Scene.crossroads(green="north-south")
    person = scene.person("north")
    scene.run(24.3)
    bus = scene.car("south", kind="bus", metres_to_line=1, speed=0)
    watch = Watch(scene).until(lambda: scene.signal("north", walk=True) == "walk").run(0.3)

    assert body(bus).intersects(crosswalk(scene, "north"))
    assert person.blocked_by == bus
    watch.until(lambda: person.state == "crossing", within=5)
    assert not body(bus).intersects(crosswalk(scene, "north"))


def test_cross_traffic_lets_a_late_left_turner_clear():
    scene = Scene.crossroads(green="north-south")
    cross = scene.car("west", metres_to_line=5)
    scene.run(23.5)
    turner = scene.car("south", "left", kind="truck", metres_to_line=1, speed=0)
    scene.run_until(lambda: turner.state == "crossing_junction")
    box = scene.obstacle(-9, 1.75)
    watch = Watch(scene).until(lambda: scene.signal("east") == "green").run(2)

    assert turner.state == "blocked"
    assert (cross.state, cross.speed) == ("yielding", 0)
    scene.remove(box)
    watch.until(lambda: "crossing_junction" in cross.states, within=15)


def test_of_opposing_turners_with_one_exit_the_right_turner_goes_first():
    for left_metres, right_metres in [(1, 1), (20, 20), (20, 30)]:
        scene = Scene.crossroads(green="north-south")
        left = scene.car("south", "left", metres_to_line=left_metres)
        right = scene.car("north", "right", metres_to_line=right_metres)

        Watch(scene).until(lambda car=left: car.x < -20, within=25)

        assert right.x < left.x and "yielding" not in right.states


def unbroken_stream(scene, arm):
    """Call it in every tick."""
    try_to(scene.car, arm, metres_to_line=100)


def test_left_turners_facing_an_unbroken_stream_wait_inside_and_two_turn_as_the_green_ends():
    scene = Scene.crossroads(green="north-south")
    stream = [scene.car("north", metres_to_line=metres) for metres in range(1, 100, 8)]
    turners = [scene.car("south", "left", metres_to_line=metres) for metres in (1, 8, 15)]
    watch, line_y = Watch(scene), turners[0].y + turners[0].length / 2 + 1

    watch.until(lambda: unbroken_stream(scene, "north") or scene.signal("south") != "green")
    assert [car.y + car.length / 2 > line_y for car in turners] == [True, True, False]
    assert (turners[0].state, turners[0].speed) == ("yielding", 0)
    watch.until(lambda: turners[1].x < -15, within=15)

    assert turners[2].state == "waiting_for_green"
    assert sum("crossing_junction" in car.states for car in stream) >= 10
    held_by = np.concatenate([watch.track(car, "blocked_by") for car in stream])
    assert not np.isin(held_by, [car.id for car in turners]).any()


@pytest.mark.parametrize("hindrance", ["a crowd", "a queue"])
def test_a_left_turner_inside_clears_whatever_comes_beyond_and_cross_traffic_follows(hindrance):
    scene = Scene.crossroads(green="north-south", junction={"walk_s": 14})
    for metres in range(1, 100, 8):
        scene.car("north", metres_to_line=metres)
    turner = scene.car("south", "left", metres_to_line=1)
    cross = scene.car("west", metres_to_line=1)
    watch = Watch(scene).until(lambda: unbroken_stream(scene, "north") or scene.time > 10)
    if hindrance == "a crowd":
        for side in ("north", "south") * 8:
            scene.person("west", side)
        scene.simulation._world.people["pace"] = 0.4
    else:
        for metres in (40, 60, 80):
            with pytest.raises(ValueError, match="already on its way"):
                scene.simulation.add_vehicle("west", "west_gate", metres, speed=0)

    watch.until(lambda: unbroken_stream(scene, "north") or "crossing_junction" in cross.states)

    assert entered(turner, "finishing_turn") < entered(cross, "crossing_junction") < 60


def test_opposing_left_turners_pass_in_front_of_each_other_without_waiting():
    scene = Scene.crossroads(green="north-south")
    cars = [scene.car(arm, "left", metres_to_line=30) for arm in ("north", "south")]

    Watch(scene).until(lambda: all(abs(car.x) > 20 for car in cars), within=15)

    assert not any("yielding" in car.states for car in cars)


def test_a_side_road_waits_out_a_fast_stream_and_is_let_in_once_that_queues():
    scene = Scene.crossroads(control="yield", signs_on="north-south", crosswalks=[])
    watch = Watch(scene).until(lambda: unbroken_stream(scene, "west") or scene.time > 20)
    side = scene.car("south", "right", metres_to_line=1, speed=0)

    watch.until(lambda: unbroken_stream(scene, "west") or scene.time > 140, within=130)
    assert side.state == "yielding" and "has priority" in side.explain()
    passing = [now.speed[(now.id != side.id) & (abs(now.x) < 20)] for now in watch.shots[-900:]]
    assert np.concatenate(passing).min() > 6

    def crawl():  # a tailback from beyond the junction
        unbroken_stream(scene, "west")
        vehicles = scene.simulation._world.vehicles
        vehicles["speed_factor"][vehicles["box"]["x"] > 40] = 0.12
        return "crossing_junction" in side.states

    watch.until(crawl, within=60)


def test_where_one_driver_stops_at_a_wide_zebra_and_the_next_lane_does_not_the_person_waits_there():
    city = crossroads(
        {"control": "yield", "signs_on": ["north", "south"], "drivers": {"yield_share": 0.1}},
        lanes={"west": 2, "east": 2},
        arrivals=[cars("east", 2400)],
        pedestrian_arrivals=[{"gate": "north", "to": "south", "per_hour": 200}],
    )
    simulation, seen = Simulation(city), 0
    for _ in range(1800):
        simulation.run(0.5)
        now = simulation.snapshot()
        assert_apart(now)
        for row in np.flatnonzero((now.state == "waiting_at_lane") & (now.speed == 0)):
            is_stopped_for = (now.kind == "car") & (now.speed < 2) & (now.y > 3.5)
            is_passing = (now.speed > 8) & (abs(now.x - now.x[row]) < 3)
            seen += 3 < now.y[row] < 6.5 and is_stopped_for.any() and is_passing.any()

    assert seen > 3 and simulation.summary()["pedestrian_volume"] > 5


def test_vehicles_get_through_an_unbroken_stream_of_people_on_a_zebra():
    scene = Scene.street()
    people = [scene.person("east")]
    cars = [scene.car("west", metres_to_line=metres) for metres in (20, 35, 50)]

    def all_have_passed():
        if scene.time % 1 == 0 and sum(p.state == "checking_traffic" for p in people[-20:]) < 8:
            people.append(try_to(scene.person, "east", ("north", "south")[len(people) % 2]))
            people[:] = filter(None, people)
        return all("crossing_junction" in car.states for car in cars)

    Watch(scene).until(all_have_passed, within=150)

    assert all("yielding" in car.states for car in cars)
    assert sum(map(has_crossed, people)) > 40


def test_four_cars_that_reach_an_uncontrolled_junction_together_all_clear_in_a_repeatable_order():
    def order():
        scene = Scene.crossroads(control="none")
        arms = ("north", "east", "south", "west")
        cars = [scene.car(arm, metres_to_line=1, speed=0) for arm in arms]
        Watch(scene).until(
            lambda: all("crossing_junction" in car.states for car in cars), within=20
        )
        return list(np.argsort([entered(car, "crossing_junction") for car in cars]))

    assert order() == order()
