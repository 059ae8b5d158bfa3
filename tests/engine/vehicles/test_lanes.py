import numpy as np
import pytest

from sim3d import LevelError, Scene, Simulation
from sim3d.level import parse_level
from sim3d.machines import VehicleMachine
from sim3d.network import build_network
from tests.levels import level, movements, road, star, vehicle
from tests.watching import Watch, entered

WEAVE = """
version = 1
settings.speed_limit_kmh = 50
population.mix.car = 1
arrivals = [STREAMS]
gates = { nw.at = [-200, 70], sw.at = [-200, -70], ne.at = [500, 70], se.at = [500, -70] }
junctions.a = { at = [0, 0], sharp_corners = true, turns_into = { nw.weave = [1], sw.weave = [2] } }
junctions.b = { at = [300, 0], sharp_corners = true, lane_use.weave = ["ne", "se"] }

[roads]
nw = { from = "nw", to = "a", one_way = true, sidewalks = "none" }
sw = { from = "sw", to = "a", one_way = true, sidewalks = "none" }
weave = { from = "a", to = "b", one_way = true, sidewalks = "none", lanes = 2 }
ne = { from = "b", to = "ne", one_way = true, sidewalks = "none" }
se = { from = "b", to = "se", one_way = true, sidewalks = "none" }
"""


def arrows(built, road="south"):
    """Each lane's turns, from the kerb inward."""
    return [
        set(line.arrows) for line in build_network(built).layout.stop_lines if line.road == road
    ]


@pytest.mark.parametrize(
    ("lanes", "expected"),
    [
        (1, [{"left", "straight", "right"}]),
        (2, [{"right", "straight"}, {"straight", "left"}]),
        (3, [{"right", "straight"}, {"straight"}, {"straight", "left", "back"}]),
        (10, [{"right", "straight"}, *[{"straight"}] * 8, {"straight", "left", "back"}]),
    ],
)
def test_outer_lanes_turn_to_their_own_side(lanes, expected):
    assert arrows(star(arms=f"lanes = {lanes}")) == expected


def test_on_the_left_the_kerb_lane_turns_left():
    built = star(arms="lanes = 2", top='settings.drive = "left"')
    assert arrows(built) == [{"left", "straight"}, {"straight", "right"}]


def test_a_level_can_say_what_each_lane_does_from_left_to_right():
    built = star('lane_use.south = ["left", "left straight right"]', "lanes = 2")
    assert arrows(built) == [{"left", "straight", "right"}, {"left"}]
    with pytest.raises(LevelError, match=r"lane_use\.south: lists 1 lanes, but 2 come in"):
        arrows(star('lane_use.south = ["left"]', "lanes = 2"))
    with pytest.raises(LevelError, match="would cross"):
        arrows(star('lane_use.south = ["right", "left"]', "lanes = 2"))


@pytest.mark.parametrize(("number", "from_kerb"), [(1, 2), (3, 0)])
def test_a_level_can_say_which_lane_a_turn_leads_into(number, from_kerb):
    network = build_network(star(f"turns_into.south.left = [{number}]", "lanes = 3"))
    tables, names = network.tables, [(each.start, each.turn) for each in network.movements]
    (turn,) = tables.turns[
        (tables.turns["movement"] == names.index(("south", "left"))) & ~tables.turns["is_spare"]
    ]
    way = tables.ways[tables.lanes["way"][turn["to_lane"]]]
    assert turn["to_lane"] - way["first_lane"] == from_kerb


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("left = [1, 2]", "lists 2 lanes, but 1 make that turn"),
        ("left = [3]", "west has no lane 3; 2 lead out"),
        ("straight = [2, 1]", "would cross"),
    ],
)
def test_lanes_that_a_turn_cannot_lead_into_are_refused(keys, cause):
    with pytest.raises(LevelError, match=cause):
        build_network(star(f"turns_into.south.{keys}", "lanes = 2"))


def test_two_dense_streams_that_must_swap_lanes_do_so_without_stopping_the_road():
    streams = [
        f'{{ gate = "{gate}", per_hour = 800, route = ["{gate}", "weave", "{way_out}"] }}'
        for gate, way_out in (("nw", "se"), ("sw", "ne"))
    ]
    simulation = Simulation(parse_level(WEAVE.replace("STREAMS", ", ".join(streams))))
    simulation.run(600)

    summary = simulation.summary()
    assert summary["trips_failed"] == 0 and summary["trips_completed"] > 200
    assert summary["vehicle_travel_time"] < 85, summary["vehicle_travel_time"]


def test_a_driver_changes_lane_smoothly_to_reach_a_turn():
    scene = Scene(star(arms="lanes = 3", reach=220))
    car = scene.car("south", "left", lane=1)

    watch = Watch(scene).until(lambda: "crossing_junction" in car.states)

    assert car.states.count("changing_lane") == 2
    assert car.x == pytest.approx(1.75, abs=0.05)
    assert np.abs(np.diff(watch.track(car, "x"), 2)).max() / 0.1**2 < 2.5  # sideways acceleration
    assert watch.track(car, "indicator")[5] == 1


def test_without_the_lane_change_state_a_driver_takes_another_way():
    chart = VehicleMachine()
    chart.remove_transition(dest="changing_lane")
    scene = Scene(star(arms="lanes = 2"), machines=[chart])
    car = scene.car("south", "left", lane=1)

    watch = Watch(scene).until(lambda: not car.is_present, within=200)

    assert watch.track(car, "x").min() > 5
    assert scene.simulation.summary()["diversions"] == 1


def test_a_driver_waits_for_a_gap_before_changing_lane():
    scene = Scene(star(arms="lanes = 2", reach=300))
    beside = scene.car("south", lane=2, metres_to_line=250)
    car = scene.car("south", "left", lane=1, metres_to_line=250)

    watch = Watch(scene).until(lambda: "crossing_junction" in car.states)

    assert entered(car, "changing_lane") > 2
    assert car.x < 2
    assert watch.track(beside, "acceleration").min() > -2.5


def test_a_quick_car_passes_a_truck_and_moves_back():
    chart = VehicleMachine()
    chart.add_percept("is_laden", lambda now: now.kind == "truck")
    chart.add_state("crawling", "drive", pace=0.5)
    chart.add_transition("driving", "crawling", "heavily laden", when="is_laden")
    scene = Scene(road("lanes = 2", 1200, "settings.speed_limit_kmh = 70"), machines=[chart])
    truck = vehicle(scene, "main", "east", 1130, kind="truck", speed=0)
    car = vehicle(scene, "main", "east")

    watch = Watch(scene).run(45)

    assert car.x > truck.x
    assert watch.track(car, "y").max() == pytest.approx(-1.75)
    assert car.y == pytest.approx(-5.25)


def test_everyone_merges_where_a_lane_ends():
    built = level("""
        arrivals = [{ gate = "west", per_hour = 1400, until_s = 240 }]
        [junctions]
        narrows = { at = [250, 0] }
        [gates]
        west = { at = [0, 0] }
        east = { at = [400, 0] }
        [roads]
        wide = { from = "west", to = "narrows", lanes = 2, one_way = true }
        narrow = { from = "narrows", to = "east", one_way = true }
    """)
    simulation = Simulation(built)
    assert arrows(built, "wide") == [{"merge"}, {"straight"}]

    Watch(simulation).run(320)

    summary = simulation.summary()
    assert summary["vehicles_left"] == summary["vehicles_arrived"] > 70
    assert summary["mean_vehicle_speed"] > 8


def test_a_second_lane_adds_capacity_at_an_all_way_stop():
    def volume(lanes):
        arms = ("north", "east", "south", "west")
        streams = [
            f'{{ gate = "{arm}_gate", per_hour = 2000, turns.straight = 1 }}' for arm in arms
        ]
        top = f"arrivals = [{', '.join(streams)}]"
        simulation = Simulation(star('control = "stop"', f"lanes = {lanes}", top=top))
        simulation.run(900)
        return simulation.summary()["volume"]

    assert volume(2) > 1.4 * volume(1)


def test_left_turners_wait_in_their_pocket_while_others_pass():
    centre = """control = "signal"
        first_green = "south"
        protected = ["south"]
        pockets.south.left_m = 30"""
    scene = Scene(star(centre))
    scene.run(8)  # the arrow comes first, and is missed
    turner = scene.car("south", "left", metres_to_line=100)
    through = scene.car("south", metres_to_line=125)

    watch = Watch(scene).until(lambda: "crossing_junction" in through.states, within=25)

    assert turner.state == "waiting_for_green"
    moved_over = watch.track(turner, "y")[watch.track(turner, "x") < 3.4]
    assert moved_over.min() > -70  # not before the pocket opens
    watch.until(lambda: "crossing_junction" in turner.states)


def test_a_car_makes_a_u_turn_where_it_fits_and_a_truck_may_not():
    scene = Scene(star(arms="lanes = 3"))
    car = scene.car("south", "back", lane=3)

    Watch(scene).until(lambda: "crossing_junction" in car.states and car.y < -60)

    assert car.x < 0
    with pytest.raises(ValueError, match="no legal turn"):
        scene.car("north", "back", kind="truck")


@pytest.mark.parametrize("kind", ["car", "bus"])
def test_a_vehicle_turns_round_in_a_dead_end(kind):
    scene = Scene(
        level("""
        junctions.end = { at = [100, 0] }
        gates.west = { at = [0, 0] }
        roads.close = { from = "west", to = "end" }
    """)
    )
    driver = vehicle(scene, "close", "end", kind=kind)

    watch = Watch(scene).until(lambda: not driver.is_present)

    assert watch.track(driver, "x").max() > 100
    assert watch.track(driver, "y")[[0, -1]] == pytest.approx([-1.75, 1.75])


def test_a_one_way_road_carries_traffic_one_way():
    simulation = Simulation(road("lanes = 2, one_way = true", top="population.vehicles = 12"))
    shots = Watch(simulation).run(90).shots
    assert max(np.abs(now.heading).max() for now in shots) < 0.5
    with pytest.raises(ValueError, match="does not lead to 'west'"):
        simulation.add_vehicle("main", "west")


def test_one_setting_puts_traffic_on_the_left():
    def run(drive):
        top = f'settings.drive = "{drive}"\npopulation = {{ vehicles = 15, pedestrians = 30 }}'
        simulation = Simulation(star('control = "signal"', "lanes = 2", top=top))
        simulation.run(200)
        return simulation, simulation.snapshot()

    simulation, now = run("left")
    eastbound = (np.abs(now.heading) < 0.01) & (now.kind != "pedestrian") & (np.abs(now.x) > 30)
    assert eastbound.any() and (now.y[eastbound] > 0).all()
    assert movements(simulation)["south", "left"]["to"] == "west"
    _, other = run("right")
    eastbound = (
        (np.abs(other.heading) < 0.01) & (other.kind != "pedestrian") & (np.abs(other.x) > 30)
    )
    assert eastbound.any() and (other.y[eastbound] < 0).all()


BRIDGE = """
    population = { vehicles = 24, pedestrians = 40 }
    [gates]
    west = { at = [-120, 0] }
    east = { at = [120, 0] }
    south = { at = [0, -120] }
    north = { at = [0, 120] }
    [roads]
    over = { from = "west", to = "east", via = [[-12, 0, 6], [12, 0, 6]] }
    under = { from = "south", to = "north" }
"""


def test_traffic_passes_over_and_under_a_bridge_without_noticing_the_other():
    simulation = Simulation(level(BRIDGE))
    simulation.run(60)
    shots = Watch(simulation).run(40).shots

    assert max(now.z.max() for now in shots) == pytest.approx(6)
    assert max(now.pitch.max() for now in shots) > 0.04
    assert min(now.speed[now.kind != "pedestrian"].min() for now in shots) > 8
    simulation.place_obstacle(0, -1.75)
    simulation.run(40)
    now = simulation.snapshot()
    assert (now.z[now.state == "blocked"] > 5).all() and "blocked" in now.state


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(", 6]", ", 3]", "raise one by 4.5 m"), ("[-120, 0]", "[-40, 0]", "climbs 6 m")],
)
def test_a_bridge_needs_headroom_and_a_gentle_ramp(old, new, cause):
    with pytest.raises(LevelError, match=cause):
        build_network(level(BRIDGE.replace(old, new)))
