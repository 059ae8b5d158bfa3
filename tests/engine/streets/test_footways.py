"""People on refuges, footpaths, squares, shared streets and benches."""

import numpy as np
import pytest

from sim3d import LevelError, Simulation
from sim3d.network import build_network
from tests.levels import level, road, star
from tests.watching import Watch, assert_apart

CORNER = """
junctions.bend.at = [0, 0]
gates = { west.at = [-150, 0], north.at = [0, 150] }
roads = { one = { from = "west", to = "bend" }, two = { from = "bend", to = "north" } }
pedestrian_arrivals = [{ gate = "west", to = "north", per_hour = 200 }]
"""


def test_those_for_whom_a_refuge_has_no_room_wait_at_the_kerb_and_nobody_stands_in_the_road():
    top = """drivers.yield_share = 0
    pedestrian_arrivals = [{ gate = "south_gate", to = "north_gate", per_hour = 2400 }]
    arrivals = [{ gate = "east_gate", per_hour = 1500, turns.straight = 1 }]"""
    centre = 'control = "stop"\nsigns_on = ["north", "south"]'
    simulation = Simulation(star(centre, "median_m = 2", reach=80, top=top))
    most, held_at_kerb = 0, set()
    simulation.run(60)
    for _ in range(200):
        simulation.run(1)
        now = simulation.snapshot()
        assert_apart(now)
        waiting = np.isin(now.state, ["checking_traffic", "waiting_at_lane"]) & (now.speed < 0.05)
        on_refuge, in_road = abs(now.y) < 1, (abs(now.y) >= 1) & (abs(now.y) < 4.8)
        assert not (waiting & in_road).any()
        most = max(most, np.count_nonzero(waiting & on_refuge & (now.x < 0)))
        held_at_kerb |= {simulation.explain(each) for each in now.id[waiting & ~on_refuge]}
    assert 2 <= most <= 6
    assert any("the refuge has no room for anyone else" in why for why in held_at_kerb)


def test_a_refuge_and_a_beacon_each_shorten_the_wait():
    def wait_s(centre, arms):
        top = """settings.speed_limit_kmh = 55
        pedestrian_arrivals = [{ gate = "north_gate", to = "south_gate", per_hour = 90 }]
        arrivals = [
            { gate = "west_gate", per_hour = 700, turns.straight = 1 },
            { gate = "east_gate", per_hour = 700, turns.straight = 1 },
        ]"""
        centre += '\ncontrol = "stop"\nsigns_on = ["north", "south"]'
        simulation = Simulation(star(centre, f"lanes = 2{arms}", top=top))
        simulation.run(1800)
        return simulation.summary()["junctions"]["centre"]["pedestrian_wait"]

    plain_s = wait_s("", "")
    assert wait_s("", ", median_m = 2") < 0.75 * plain_s
    assert wait_s('beacons = ["west", "east"]', "") < 0.5 * plain_s


def test_kerb_extensions_shorten_a_crosswalk_by_the_parking():
    def length_m(centre):
        walks = build_network(star(centre, 'parking = "both"')).layout.crosswalks
        return min(np.hypot(*np.subtract(walk.start, walk.end)) for walk in walks)

    assert length_m("") - length_m('kerb_extensions = ["west"]') == pytest.approx(4.4, abs=0.1)


@pytest.mark.parametrize(
    "short_cut",
    [
        "footpaths.cut.points = [[-90, 6], [-6, 90]]",
        "squares.market.outline = [[-90, 8], [-8, 8], [-8, 90]]",
    ],
    ids=["footpath", "square"],
)
def test_people_take_a_short_cut(short_cut):
    def walk(more):
        simulation, is_inside = Simulation(level(CORNER + more)), False
        for _ in range(90):
            simulation.run(10)
            now = simulation.snapshot()
            is_inside |= bool(((now.x < -20) & (now.y > 20)).any())
        return simulation.summary()["modes"]["walking"]["travel_time"], is_inside

    (round_s, was_inside), (across_s, is_inside) = walk(""), walk(short_cut)
    assert is_inside and not was_inside and across_s < round_s - 10


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("footpaths.cut.points = [[-90, 40], [-60, 90]]", "cut: reaches no sidewalk"),
        ("footpaths.cut.points = [[-90, 40], [-90, -40]]", "cut: runs onto roads.one"),
        ("squares.market.outline = [[-90, -8], [-8, 8], [-8, 90]]", "market: lies on roads.one"),
        ("benches = [[-80, 2]]", r"benches\[0\]: lies on roads.one"),
        ("benches = [[-80, 9], [-81, 9]]", r"benches\[1\]: is within 2 m of another bench"),
        ("benches = [[-80, 80]]", r"benches\[0\]: no sidewalk, footpath or square lies within"),
    ],
)
def test_a_footway_that_nobody_could_use_is_refused(more, message):
    with pytest.raises(LevelError, match=message):
        build_network(level(CORNER + more))


def test_a_stroller_sits_on_a_bench_for_a_while_and_walks_on():
    top = "benches = [[100, 9]]\npopulation = { pedestrians = 10, errands = 1, sitting = 1 }"
    simulation = Simulation(road(length=200, top=top))
    changes = []
    simulation.on_change(changes.append)
    watch = Watch(simulation).until(
        lambda: any(change.source == "sitting" for change in changes), within=600
    )

    seated = np.array(
        [(n.x[r], n.y[r]) for n in watch.shots for r in np.flatnonzero(n.state == "sitting")]
    )
    assert len(seated) * simulation.tick >= 40
    assert (np.hypot(*(seated - (100, 8.2)).T) < 1).all()


def test_people_cross_a_shared_street_anywhere_and_drivers_keep_to_a_jog():
    top = "population = { vehicles = 4, pedestrians = 30, errands = 1 }"
    simulation = Simulation(road("shared = true", length=200, top=top))
    watch = Watch(simulation).run(240)

    places = {
        round(x / 20)
        for now in watch.shots
        for x in now.x[(now.kind == "pedestrian") & (abs(now.y) < 0.2)]
    }
    assert len(places) > 3
    assert max(now.speed.max() for now in watch.shots) < 16 / 3.6
    assert simulation.summary()["emergency_stops"] == 0


def test_the_four_blocks_have_cyclists_parked_cars_and_people_in_the_park():
    simulation = Simulation("four_blocks")
    simulation.run(5)
    now = simulation.snapshot()
    assert {"parked", "crossing"} <= set(now.state) and "bicycle" in now.kind
    simulation.run(240)
    assert simulation.summary()["sittings"] > 3
