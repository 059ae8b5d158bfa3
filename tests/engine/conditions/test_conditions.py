"""Rain, wear, and the rates of breakdowns and accidents, each against a run without it."""

import math

import pytest

from sim3d import Scene, Simulation
from sim3d.level import load_level
from sim3d.machines import VehicleMachine
from tests.levels import road, vehicle

TRAFFIC = 'arrivals = [{{ gate = "west", per_hour = {}, mix = {{ {} = 1 }} }}]\n'
BRIEF = "breakdown_s = 1, accident_s = 1"


def run(top="", keys="", seconds=600, per_hour=400, kind="car", **options):
    simulation = Simulation(road(keys, 1000, TRAFFIC.format(per_hour, kind) + top), **options)
    simulation.run(seconds)
    return simulation


def speed(*arguments, **options):
    return run(*arguments, **options).summary()["mean_vehicle_speed"]


def poisson(expected):
    return pytest.approx(expected, abs=3 * math.sqrt(expected))


def test_rain_lowers_speeds_by_its_factor_but_not_under_shelter():
    dry, rain = speed(), "rain = { at_start = true, speed_factor = 0.7 }"
    assert speed(rain) / dry == pytest.approx(0.7, abs=0.03)
    assert speed(rain, "sheltered = true") == dry


def test_rain_lengthens_gaps_by_its_factor():
    def time_gap_s(top):
        scene = Scene(road(length=3000, top=top))
        leader, follower = (vehicle(scene, "main", "east", metres) for metres in (2950, 2980))
        scene.run(1)
        scene.simulation._world.vehicles["speed_factor"][leader.id] = 0.7
        scene.run(120)
        return (leader.x - follower.x - 4.4 - 2.3) / follower.speed

    wet = time_gap_s("rain = { at_start = true, speed_factor = 1, gap_factor = 1.5 }")
    assert wet / time_gap_s("") == pytest.approx(1.5, abs=0.15)


def test_a_driver_adapts_to_rain_says_so_and_speeds_up_when_it_stops():
    scene = Scene(road(length=1500))
    car = vehicle(scene, "main", "east")
    dry = car.speed

    scene.simulation.start_rain(30)
    scene.run(20)
    assert scene.simulation.snapshot().is_raining and "wet road" in car.explain()
    assert car.speed == pytest.approx(0.85 * dry, rel=0.01)
    scene.run(30)

    assert car.speed == pytest.approx(dry, rel=0.01)
    assert car.states == ["adapting", "driving"] * 2
    assert scene.simulation.summary()["rain_seconds"] == 30


def test_without_the_adapting_state_drivers_ignore_rain():
    chart = VehicleMachine()
    chart.remove_transition(dest="adapting")
    assert speed("rain.at_start = true", machines=[chart]) == speed()


def test_spells_of_rain_come_at_the_rate_set_and_last_as_long():
    summary = run(
        "rain = { spells_per_hour = 30, spell_s = 60 }", seconds=72_000, per_hour=0
    ).summary()
    dry_hours = (summary["seconds"] - summary["rain_seconds"]) / 3600
    assert summary["rain_spells"] == poisson(30 * dry_hours)
    assert summary["rain_seconds"] == pytest.approx(60 * summary["rain_spells"], abs=60)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("top", "keys", "breakdowns", "accidents"),
    [
        ("", "", 100, 50),
        ("rain = { at_start = true, spell_s = 86400, accident_factor = 3 }", "", 100, 150),
        ("", "quality = 0.5", 100, 125),
        ("", "breakdowns_per_1000_km = 0, accidents_per_1000_km = 200", 0, 200),
    ],
)
def test_incidents_come_at_the_rates_set(top, keys, breakdowns, accidents):
    city = f"settings = {{ breakdowns_per_1000_km = 100, accidents_per_1000_km = 50, {BRIEF} }}\n"
    summary = run(city + top, keys, seconds=5 * 3600).summary()

    assert summary["breakdowns"] == poisson(breakdowns * summary["vehicle_km"] / 1000)
    assert summary["accidents"] == poisson(accidents * summary["vehicle_km"] / 1000)
    assert summary["collisions"] == 0


def test_incidents_last_as_long_as_set_and_slow_the_traffic():
    top = (
        "settings = { breakdowns_per_1000_km = 150, accidents_per_1000_km = 150, accident_s = 45 }"
    )
    city, began, lasted = run(top, "one_way = true, breakdown_s = 20", 0), {}, set()

    @city.on_change
    def note(change):
        if change.source in ("broken_down", "crashed"):
            lasted.add((change.source, round(change.time - began[change.id])))
        began[change.id] = change.time

    city.run(1500)

    assert lasted == {("broken_down", 20), ("crashed", 45)}
    assert city.summary()["mean_vehicle_speed"] < 0.85 * speed(seconds=1500)


@pytest.mark.parametrize(("kind", "weight"), [("car", 1), ("truck", 10)])
def test_every_vehicle_wears_the_road_and_a_truck_ten_times_as_much(kind, weight):
    summary = run("settings.wear_per_1000_cars = 0.5", kind=kind).summary()
    assert 1 - summary["road_quality"] == pytest.approx(summary["vehicles_left"] * weight * 0.0005)
    assert summary["vehicles_left"] > 30
    assert run(kind=kind).summary()["road_quality"] == 1


def test_a_worn_road_is_slower_until_it_is_repaired():
    scene = Scene(road("quality = 0.4", 1500))
    car = vehicle(scene, "main", "east")
    good = car.speed
    scene.run(20)
    assert car.speed == pytest.approx(0.7 * good, rel=0.01)
    assert "worn road, of quality 40%" in car.explain()

    scene.simulation.repair("main")
    scene.run(20)

    assert car.speed == pytest.approx(good, rel=0.01)
    assert scene.simulation.snapshot().road_quality.tolist() == [1]
    assert scene.simulation.summary()["repairs"] == 1


def test_a_roads_own_quality_replaces_the_citys():
    city = Simulation(
        load_level("four_blocks", {"settings.quality": 0.8, "roads.ring_3.quality": 0})
    )
    names = [street.name for street in city.network.layout.streets]
    assert city.snapshot().road_quality.tolist() == [0.8 * (name != "ring_3") for name in names]


@pytest.mark.soak
def test_a_rainy_rush_hour_has_everything_and_repeats_from_its_seed():
    summaries = []
    for seed in (1, 1, 2):
        city = Simulation("rainy_rush_hour", seed)
        city.run(600)
        summaries.append(city.summary())
    first, again, other = summaries

    assert first == again and first["digest"] != other["digest"]
    city.run(3000)
    hour = city.summary()
    assert all(hour[key] for key in ("breakdowns", "accidents", "rain_seconds", "bus_boardings"))
    assert hour["road_quality"] < 0.8


def test_standing_broken_down_at_a_stop_sign_does_not_count_as_the_stop():
    scene = Scene.crossroads(control="stop")
    car = scene.car("south", metres_to_line=0.6, speed=0)
    scene.simulation.break_down(car.id, 10)
    scene.run(9)
    scene.run_until(lambda: car.state != "broken_down")
    mended_at = scene.time

    scene.run_until(lambda: car.speed > 0)

    assert scene.time - mended_at == pytest.approx(3, abs=0.5)
