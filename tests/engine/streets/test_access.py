"""Who may use a street, and how fast: calming, design vehicles and closures."""

import pytest

from sim3d import LevelError, Scene, Simulation
from tests.levels import level, road, star, vehicle
from tests.watching import Standstills, Watch


def two_ways(main="", back="", mix="car = 2, truck = 1, bicycle = 1"):
    """From west to east, by a main road or by a back street round a block."""
    return level(f"""
        arrivals = [{{ gate = "west", to = "east", per_hour = 500, mix = {{ {mix} }} }}]
        junctions = {{ one.at = [0, 0], two.at = [200, 0], up.at = [0, 90], on.at = [200, 90] }}
        gates = {{ west.at = [-80, 0], east.at = [280, 0] }}
        [roads]
        in = {{ from = "west", to = "one" }}
        out = {{ from = "two", to = "east" }}
        main = {{ from = "one", to = "two"{main and ", "}{main} }}
        back_1 = {{ from = "one", to = "up"{back and ", "}{back} }}
        back_2 = {{ from = "up", to = "on"{back and ", "}{back} }}
        back_3 = {{ from = "on", to = "two"{back and ", "}{back} }}
    """)


def kinds_seen(simulation, seconds):
    """On the main road, and on the back street."""
    main, back, standing = set(), set(), Standstills(simulation)
    for _ in range(seconds // 4):
        simulation.run(4)
        now = simulation.snapshot()
        standing.check(now, 60)
        main |= set(now.kind[(abs(now.x - 100) < 60) & (now.y < 20)])
        back |= set(now.kind[now.y > 60])
    assert simulation.summary()["trips_failed"] == 0
    return main, back


def speeds_kmh(keys, towards="east", kind="car"):
    scene = Scene(road(keys, top="settings.speed_limit_kmh = 50"))
    driver = vehicle(scene, "main", towards, kind=kind)
    return 3.6 * Watch(scene).run(30).track(driver, "speed")[100:]


def test_narrow_lanes_and_humps_slow_traffic():
    usual = speeds_kmh("lanes = 1").mean()
    assert speeds_kmh("lane_width_m = 2.8").mean() == pytest.approx(0.895 * usual, rel=0.02)
    assert speeds_kmh("humps = 5").min() == pytest.approx(25, abs=2)


def test_a_limit_holds_for_its_direction_or_kind_alone():
    keys = "back_speed_limit_kmh = 20, speed_limits_kmh.truck = 30"
    assert speeds_kmh(keys).max() > 43
    assert 25 < speeds_kmh(keys, kind="truck").max() < 32
    assert speeds_kmh(keys, "west").max() < 21.5


@pytest.mark.parametrize(
    ("centre", "onto"), [("corner_radius_m = 3", "south"), ('raised_crossings = ["east"]', "east")]
)
def test_a_tight_corner_and_a_raised_crossing_are_taken_slowly(centre, onto):
    def slowest(keys):
        scene = Scene(star(f'{keys}\ncontrol = "stop"\nsigns_on = ["north", "south"]'))
        car = vehicle(scene, "west", "centre", 60, onto=onto)
        return Watch(scene).run(16).track(car, "speed").min()

    assert slowest(centre) < 0.9 * slowest("")


def test_a_slip_lane_takes_turners_past_a_red_light():
    scene = Scene(
        star('control = "signal"\nfirst_green = "north"\ngreen_s = 60\nslip_lanes = ["west"]')
    )
    car = vehicle(scene, "west", "centre", onto="south")
    Watch(scene).until(lambda: car.y < -40, within=45)
    assert scene.signal("west") == "red"


def test_cars_keep_out_of_a_bus_lane():
    top = """population = { vehicles = 20, mix = { car = 2, bicycle = 1 } }
    bus_lines.one = { stops = ["well", "mill"], headway_s = 60 }
    bus_stops.well = { road = "main", towards = "east", at = [100, 0] }
    bus_stops.mill = { road = "main", towards = "east", at = [400, 0] }"""
    simulation, by_kerb = Simulation(road('bus_lanes = "both"', top=top)), set()
    for _ in range(60):
        simulation.run(3)
        now = simulation.snapshot()
        by_kerb |= set(now.kind[(abs(now.y) > 3.5) & (abs(now.y) < 7)])
    assert by_kerb == {"bus", "bicycle"}


def test_trucks_go_round_what_they_cannot_turn_through():
    slow = 'speed_limit_kmh = 10, kinds = ["car", "truck"]'
    found = kinds_seen(
        Simulation(two_ways(slow, 'design_vehicle = "car"', "car = 1, truck = 1")), 400
    )
    assert found == ({"truck"}, {"car"})


def test_a_closed_road_is_left_to_cyclists():
    assert kinds_seen(Simulation(two_ways("closed = true")), 400) == ({"bicycle"}, {"car", "truck"})


def test_a_road_is_closed_and_opened_while_running_and_no_trip_is_lost(tmp_path):
    simulation = Simulation(two_ways())
    assert kinds_seen(simulation, 200) == ({"car", "truck", "bicycle"}, set())

    simulation.close_road("main")
    simulation.run(40)
    simulation.save(tmp_path / "closed.ckpt")
    for each in (simulation, Simulation.load(tmp_path / "closed.ckpt")):
        assert list(each.snapshot().closed_roads) == ["main"]
        assert kinds_seen(each, 300) == ({"bicycle"}, {"car", "truck"})

    simulation.open_road("main")
    simulation.run(90)
    assert kinds_seen(simulation, 200) == ({"car", "truck", "bicycle"}, set())


def test_a_closure_that_would_cut_traffic_off_is_refused_and_changes_nothing():
    simulation = Simulation(two_ways("closed = true"))
    before = simulation.digest()
    with pytest.raises(ValueError, match=r"cannot close back_2: .*west"):
        simulation.close_road("back_2")
    assert simulation.digest() == before and list(simulation.snapshot().closed_roads) == ["main"]
    with pytest.raises(LevelError, match="west"):
        Simulation(two_ways("closed = true", "closed = true"))
