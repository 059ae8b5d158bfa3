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


def places(simulation, seconds, every_s=2):
    """Rows of x, y and speed, of everyone at each moment."""
    rows = []
    for _ in range(seconds // every_s):
        simulation.run(every_s)
        now = simulation.snapshot()
        rows.append(np.c_[now.x, now.y, now.speed])
    return np.concatenate(rows).T


def test_steps_are_walked_at_half_speed_and_avoided_where_that_is_slower():
    def speed_on(points):
        steps = f"footpaths.cut = {{ points = {points}, steps = true }}"
        x, y, speed = places(Simulation(level(CORNER + steps)), 400)
        return speed[(x < -20) & (y > 20)]

    assert not len(speed_on([[-90, 6], [-6, 90]]))
    far_round = CORNER.replace('to = "bend" }', 'to = "bend", via = [[-100, 0], [-75, -150]] }')
    steps = "footpaths.cut = { points = [[-130, 6], [-6, 60]], steps = true }"
    x, y, speed = places(Simulation(level(far_round + steps)), 400)
    assert speed[(x < -20) & (y > 20)].mean() == pytest.approx(0.67, abs=0.1)


def test_people_get_along_a_zigzag_that_is_too_sharp_to_round():
    points = [[-90, 6], [-90, 30], [-88, 31], [-91, 33], [-88, 34], [-6, 120]]
    simulation = Simulation(level(CORNER + f"footpaths.cut = {{ points = {points}, width_m = 4 }}"))
    x, y, _ = places(simulation, 500)
    assert ((x < -20) & (y > 60)).any()
    assert simulation.summary()["modes"]["walking"]["travel_time"] < 240


def test_strollers_walk_down_a_dead_end_and_come_back_but_none_starts_on_an_island():
    top = """population.pedestrians = 30
    footpaths.lane.points = [[30, 6], [30, 11], [36, 11], [36, 40]]
    footpaths.island.points = [[0, -50], [90, -50]]
    footpaths.other.points = [[50, -50], [50, -140]]"""
    simulation = Simulation(road(length=60, top=top))
    simulation.run(120)
    watch = Watch(simulation).run(120)
    at_end = {each for now in watch.shots[:600] for each in now.id[now.y > 38]}
    back = {each for now in watch.shots[600:] for each in now.id[now.y < 8]}
    assert at_end & back and min(now.y.min() for now in watch.shots) > -10


def test_errands_lead_to_doors_on_both_sides_of_a_footpath_and_round_a_square():
    top = """population = { pedestrians = 40, errands = 1, sitting = 0 }
    footpaths.lane.points = [[50, 6], [50, 60]]
    squares.yard.outline = [[30, 60], [70, 60], [70, 90], [30, 90]]
    buildings = [
        { outline = [[35, 15], [46, 15], [46, 55], [35, 55]] },
        { outline = [[54, 15], [65, 15], [65, 55], [54, 55]] },
        { outline = [[30, 91], [70, 91], [70, 99], [30, 99]] },
    ]"""
    simulation = Simulation(road(length=100, top=top))
    x, y, _ = places(simulation, 240, every_s=1)
    by_lane = (y > 15) & (y < 55)
    assert x[by_lane].min() < 45.5 and x[by_lane].max() > 54.5 and y.max() > 91.5
    assert simulation.summary()["errands_done"] > 80


def test_a_path_passes_under_a_bridge_but_not_through_its_ramp():
    def under(x):
        return level(f"""footpaths.cut.points = [[{x}, -40], [{x}, 40], [-190, 40], [-190, 6]]
        gates = {{ west.at = [-200, 0], east = {{ at = [300, 0], height_m = 8 }} }}
        junctions.foot.at = [-100, 0]
        roads = {{ a = {{ from = "west", to = "foot" }}, b = {{ from = "foot", to = "east" }} }}""")

    assert build_network(under(260)).layout.footpaths
    with pytest.raises(LevelError, match=r"runs onto roads\.b"):
        build_network(under(0))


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
