"""Cyclists among drivers. `Watch` fails on any overlap or jump."""

import numpy as np
import pytest

from sim3d import Scene, Simulation
from sim3d.machines import CyclistMachine
from tests.levels import level, road, star, vehicle
from tests.watching import Watch, bodies, entered

RED_FOR_WEST = 'control = "signal"\nfirst_green = "north"\ngreen_s = 50'


def cyclist(scene, *place, **options):
    return vehicle(scene, *(place or ("main", "east")), kind="bicycle", **options)


def closest_m(watch, one, other, *, abreast=False):
    def gap_m(now):
        rows = [np.flatnonzero(now.id == each.id) for each in (one, other)]
        if not all(map(len, rows)) or (abreast and abs(now.x[rows[0]] - now.x[rows[1]]) > 3.1):
            return np.inf
        return bodies(now)[rows[0][0]].distance(bodies(now)[rows[1][0]])

    return min(map(gap_m, watch.shots))


@pytest.mark.parametrize("arms", ['bike_lanes = "both"', 'bike_lanes = "both", bike_buffer_m = 1'])
@pytest.mark.parametrize("behind_m", [3, 10])
def test_a_car_that_turns_across_a_cycle_lane_gives_way_to_one_who_comes_up_behind(arms, behind_m):
    scene = Scene(star(arms=arms))
    car = vehicle(scene, "west", "centre", 1, onto="south", speed=0)
    rider = cyclist(scene, "west", "centre", 1 + behind_m, onto="east")

    watch = Watch(scene).until(lambda: car.y < -25, within=40)

    reasons = " ".join(change.reason for change in car.changes)
    assert "yielding" in car.states, reasons
    assert watch.track(rider, "acceleration").min() > -1
    assert rider.x > 20 and closest_m(watch, car, rider) > 0.4


@pytest.mark.parametrize("kind", ["car", "truck"])
def test_a_driver_follows_in_a_narrow_lane_and_passes_wide_once_nobody_is_coming(kind):
    scene = Scene(road("lane_width_m = 3", length=700))
    rider, driver = cyclist(scene, "main", "east", 650), vehicle(scene, "main", "east", kind=kind)
    oncoming = [vehicle(scene, "main", "west", metres) for metres in range(120, 500, 40)]

    watch = Watch(scene).until(lambda: driver.x > rider.x + 40)

    pulled_out = next(now for now in watch.shots if now.y[now.id == driver.id] > -1)
    still_coming = np.isin(pulled_out.id, [each.id for each in oncoming])
    assert (pulled_out.x[still_coming] < pulled_out.x[pulled_out.id == driver.id] + 15).all()
    assert entered(driver, "passing_cyclist") > 15
    assert 1.5 <= closest_m(watch, driver, rider, abreast=True) < 2.5
    assert watch.track(rider, "acceleration").min() > -1


@pytest.mark.parametrize("keys", ["one_way = true", "median_m = 2"])
def test_with_no_oncoming_lane_to_use_a_driver_stays_behind(keys):
    scene = Scene(road(f"lane_width_m = 3, {keys}"))
    rider, driver = cyclist(scene, "main", "east", 450), vehicle(scene, "main", "east")
    scene.run(60)
    assert driver.blocked_by is rider or driver.speed == pytest.approx(rider.speed, abs=0.3)
    assert driver.x < rider.x


def test_a_cycle_lane_lets_drivers_by_at_speed():
    scene = Scene(road('bike_lanes = "both"'))
    rider, driver = cyclist(scene, "main", "east", 450), vehicle(scene, "main", "east")
    watch = Watch(scene).run(20)
    assert driver.x > rider.x and watch.track(driver, "speed").min() > 9
    assert rider.y < -3.5 and driver.states == []


def test_a_faster_cyclist_passes_a_slower_one_within_a_wide_track():
    section = 'section = [{ type = "cycle_lane", width_m = 2.4, direction = "forward" }]'
    scene = Scene(road(section, length=900))
    riders = [cyclist(scene, "main", "east", 760 + 25 * place) for place in range(6)]
    watch = Watch(scene).run(100)

    assert [each.x for each in riders] != sorted((each.x for each in riders), reverse=True)
    assert max(abs(watch.track(each, "y")).max() for each in riders) <= 0.9


def test_a_cyclist_filters_past_a_queue_and_waits_for_green():
    scene = Scene(star(RED_FOR_WEST))
    cars = [vehicle(scene, "west", "centre", 1 + 7 * place, speed=0) for place in range(3)]
    rider = cyclist(scene, "west", "centre", 50, onto="east")

    Watch(scene).run(35)
    assert "filtering" in rider.states and rider.speed == 0
    assert cars[0].x < rider.x < cars[0].x + 3 and scene.signal("west") == "red"
    Watch(scene).until(
        lambda: rider.x > 20 and all(abs(car.x + 10) + abs(car.y) > 12 for car in cars)
    )


def test_a_chart_without_filtering_keeps_its_place_in_the_queue():
    chart = CyclistMachine()
    chart.remove_state("filtering")
    scene = Scene(star(RED_FOR_WEST), machines=[chart])
    car = vehicle(scene, "west", "centre", 1, speed=0)
    rider = cyclist(scene, "west", "centre", 50)
    scene.run(35)
    assert rider.x < car.x - 3


def test_drivers_leave_a_cycle_box_to_cyclists():
    scene = Scene(star(f'{RED_FOR_WEST}\ncycle_boxes = ["west"]'))
    car, rider = vehicle(scene, "west", "centre", 30), cyclist(scene, "west", "centre", 70)
    Watch(scene).run(40)
    assert car.speed == rider.speed == 0 and rider.x - car.x > 4


def test_a_cyclists_ray_stops_them_for_an_obstacle():
    scene = Scene(road('bike_lanes = "both", bike_buffer_m = 1'))
    rider = cyclist(scene)
    crate = scene.obstacle(60, rider.y, 1, 1)
    Watch(scene).run(30)
    assert (rider.state, rider.speed, rider.blocked_by) == ("blocked", 0, crate)


@pytest.mark.parametrize(("fast_road", "by_back_street"), [("", True), ("bike_lanes", False)])
def test_cyclists_take_a_longer_calm_way_unless_the_main_road_has_room_for_them(
    fast_road, by_back_street
):
    keys = fast_road and ', bike_lanes = "both", bike_buffer_m = 1'
    simulation = Simulation(
        level(f"""
        arrivals = [{{ gate = "west", to = "east", per_hour = 300 }}]
        population.mix = {{ car = 1, bicycle = 1 }}
        junctions = {{ one.at = [0, 0], two.at = [300, 0] }}
        gates = {{ west.at = [-80, 0], east.at = [380, 0] }}
        [roads]
        in = {{ from = "west", to = "one" }}
        out = {{ from = "two", to = "east" }}
        main = {{ from = "one", to = "two", speed_limit_kmh = 60{keys} }}
        back = {{ from = "one", to = "two", via = [[50, 60], [250, 60]], speed_limit_kmh = 25 }}
        """)
    )
    kinds = set()
    for _ in range(60):
        simulation.run(10)
        now = simulation.snapshot()
        kinds |= set(now.kind[now.y > 30])
    assert kinds == ({"bicycle"} if by_back_street else set())
