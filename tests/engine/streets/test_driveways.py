"""Trips that begin and end at gates beside a road."""

import re

import numpy as np
import pytest

from sim3d import LevelError, Simulation
from sim3d.level.reading import level_from_document, override
from sim3d.network import build_network
from tests.levels import level, road, staggered

KINDS = "mix = { car = 3, truck = 1, bicycle = 1 }"


def street(arrivals, keys="lanes = 1", top="", **overrides):
    """300 m from west to east, with a shop at x = 100 and a yard at x = 200."""
    driveways = {
        f"gates.{name}": {"road": "main", "towards": "east", "at": [x, 0]}
        for name, x in (("shop", 100), ("yard", 200))
    }
    document = road(keys, 300, top).model_dump(by_alias=True, exclude_unset=True)
    return with_keys(document, {"arrivals": arrivals} | driveways | overrides)


def with_keys(document, keys):
    for key, value in keys.items():
        override(document, key, value, "test")
    return level_from_document(document, "test")


def link(arrivals, length_m=90, lanes=1, top=""):
    """From a side street to a signal, with a shop at the start of it and a yard at its end."""
    return level(f"""{top}
        arrivals = [{", ".join(arrivals)}]
        [junctions]
        a = {{ at = [0, 0], crosswalks = [] }}
        b = {{ at = [{length_m}, 0], control = "signal", crosswalks = [] }}
        [gates]
        west.at = [-150, 0]
        up.at = [0, 100]
        east.at = [{length_m + 100}, 0]
        north.at = [{length_m}, 100]
        south.at = [{length_m}, -100]
        shop = {{ road = "link", towards = "b", at = [0, 0] }}
        yard = {{ road = "link", towards = "b", at = [{length_m}, 0] }}
        [roads]
        in = {{ from = "west", to = "a", lanes = {lanes} }}
        side = {{ from = "up", to = "a" }}
        link = {{ from = "a", to = "b", lanes = {lanes} }}
        out = {{ from = "b", to = "east", lanes = {lanes} }}
        left = {{ from = "north", to = "b" }}
        right = {{ from = "south", to = "b" }}
    """)


def filmed(simulation, seconds):
    shots = []
    for _ in range(simulation.ticks_in(seconds)):
        simulation.step()
        shots.append(simulation.snapshot())
    assert_sound(simulation)
    return shots


def trips(shots):
    """The rows of each vehicle that came and went, as columns."""
    names = "id", "x", "y", "speed", "indicator", "in_driveway", "acceleration"
    columns = {name: np.concatenate([getattr(now, name) for now in shots]) for name in names}
    done = np.setdiff1d(columns["id"], shots[-1].id)
    return [
        {name: each[columns["id"] == agent] for name, each in columns.items()} for agent in done
    ]


def assert_sound(simulation):
    summary = simulation.summary()
    assert (summary["trips_failed"], summary["collisions"], summary["emergency_stops"]) == (0, 0, 0)


@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_driver_comes_out_slowly_and_turns_in_signalling_from_the_kerb_lane(drive):
    arrivals = [{"gate": "shop", "per_hour": 1500, "to": "yard"}]
    simulation = Simulation(street(arrivals, "lanes = 2", f'settings.drive = "{drive}"'))
    shots = filmed(simulation, 35)
    kerb = -1 if drive == "right" else 1
    assert len(trips(shots)) == simulation.summary()["trips_completed"] > 2
    for trip in trips(shots):
        assert trip["x"][[0, -1]] == pytest.approx((100, 200), abs=3)
        assert trip["y"][-1] * kerb > 4 and trip["indicator"][-1] == kerb
        assert max(trip["speed"][[0, -1]]) < 3.5 < 8 < trip["speed"].max()
        assert trip["in_driveway"][0] == -1 and trip["in_driveway"][-1] > 0.85


def test_nobody_comes_out_in_front_of_a_driver_who_would_have_to_brake_hard():
    arrivals = [{"gate": gate, "per_hour": 500, "to": "east"} for gate in ("west", "shop")]
    simulation = Simulation(street(arrivals))
    shots = filmed(simulation, 120)
    starts = [trip["x"][0] for trip in trips(shots)]
    assert sum(x > 50 for x in starts) > 5 < sum(x < 50 for x in starts)
    assert min(trip["acceleration"].min() for trip in trips(shots)) > -3.2
    assert simulation.summary()["gate_wait"] > 1


def test_a_signals_queue_lets_a_busy_driveway_in_and_is_not_starved_by_it():
    streams = [
        '{ gate = "shop", per_hour = 370, route = ["link", "right"] }',
        '{ gate = "west", per_hour = 1500, route = ["in", "link", "out"] }',
    ]
    simulation = Simulation(link(streams))
    simulation.run(1200)
    rows = simulation.summary()["junctions"]["b"]["movements"]
    made = {row["to"]: row["volume"] for row in rows if row["from"] == "link"}
    assert made["right"] > 0.8 * 370 / 3 and made["out"] > 0.4 * made["right"]
    assert_sound(simulation)


def test_on_a_short_road_drivers_cross_lanes_to_their_turn_and_to_their_driveway():
    streams = [
        f'{{ gate = "shop", per_hour = 150, route = ["link", "left"], {KINDS} }}',
        f'{{ gate = "up", per_hour = 150, route = ["side", "link"], to = "shop", {KINDS} }}',
        f'{{ gate = "west", per_hour = 150, to = "yard", {KINDS} }}',
        '{ gate = "west", per_hour = 500, to = "east" }',
    ]
    simulation = Simulation(link(streams, length_m=48, lanes=3))
    simulation.run(900)
    summary = simulation.summary()
    assert summary["trips_completed"] > 0.8 * 950 / 4 and summary["diversions"] == 0
    assert_sound(simulation)


def test_a_driver_gives_way_to_cyclists_before_turning_in_across_their_lane():
    arrivals = [
        {"gate": "west", "per_hour": 300, "to": "shop", "mix": {"car": 1}},
        {"gate": "west", "per_hour": 900, "to": "east", "mix": {"bicycle": 1}},
    ]
    shots = filmed(Simulation(street(arrivals, 'bike_lanes = "both"')), 120)
    turns = [now for now in shots if (now.in_driveway > 0.6).any()]
    assert turns and any((now.speed[now.kind == "car"] == 0).any() for now in shots)
    assert all((abs(now.x[now.kind == "bicycle"] - 100) > 2).all() for now in turns)


@pytest.mark.parametrize("drive", ["right", "left"])
@pytest.mark.parametrize(("start", "end"), [("shop", "east"), ("west", "shop")])
def test_a_driver_gives_way_to_people_who_walk_over_the_driveway(start, end, drive):
    people = [{"gate": gate, "per_hour": 500} for gate in ("west", "east")]
    keys = {"gates.shop.at": [60, 0], "gates.yard.at": [90, 0], "gates.east.at": [120, 0]}
    keys["pedestrian_arrivals"] = people
    arrivals = [{"gate": start, "per_hour": 400, "from_s": 40, "to": end}]
    simulation = Simulation(street(arrivals, top=f'settings.drive = "{drive}"', **keys))
    kerb, shots = -1 if drive == "right" else 1, filmed(simulation, 300)

    def is_walked_over(now):
        return ((now.kind == "pedestrian") & (now.y * kerb > 0) & (abs(now.x - 60) < 1.5)).any()

    turns = [now for now in shots if (abs(now.in_driveway) > 0.5).any()]
    assert sum(map(is_walked_over, shots)) > 300 and not any(map(is_walked_over, turns))
    assert simulation.summary()["trips_completed"] > 15


def test_a_driver_who_waits_to_turn_in_says_for_whom():
    keys = {"pedestrian_arrivals": [{"gate": "west", "per_hour": 1500}]}
    simulation = Simulation(street([{"gate": "west", "per_hour": 300, "to": "shop"}], **keys))
    said = set()
    for _ in range(200):
        simulation.run(1)
        now = simulation.snapshot()
        said |= {simulation.explain(int(each)) for each in now.id[now.speed == 0]}
    assert any(re.search(r"giving way to pedestrian \d+ on the sidewalk", each) for each in said)


def test_a_trip_to_a_driveway_behind_goes_round_the_block():
    corners = {"a": [0, 0], "b": [100, 0], "c": [100, 100], "d": [0, 100]}
    document = {
        "version": 1,
        "junctions": {name: {"at": at} for name, at in corners.items()},
        "roads": {a + b: {"from": a, "to": b} for a, b in zip("abcd", "bcda", strict=True)},
        "gates": {"home": {"road": "ab", "towards": "b", "at": [50, 0]}},
    }
    for way in ({}, {"route": ["ab", "bc", "cd", "da", "ab"]}):
        stream = {"gate": "home", "to": "home", "per_hour": 300} | way
        simulation = Simulation(with_keys(document, {"arrivals": [stream]}))
        simulation.run(300)
        summary = simulation.summary()
        assert summary["trips_completed"] > 10 and summary["vehicle_travel_time"] > 35
        assert_sound(simulation)


def test_a_bus_line_runs_from_one_driveway_to_another():
    stops = {
        name: {"road": "main", "towards": "east", "at": [x, 0]}
        for name, x in (("a", 60), ("b", 170))
    }
    line = {"stops": ["a", "b"], "from": "shop", "to": "yard", "headway_s": 60}
    places = {"gates.shop.at": [0, 0], "gates.yard.at": [230, 0]}
    simulation = Simulation(
        street([], "lanes = 2", bus_stops=stops, bus_lines={"one": line}, **places)
    )
    shots = filmed(simulation, 130)
    assert [round(trip["x"][-1], -1) for trip in trips(shots)] == [230, 230]
    assert simulation.summary()["trips_completed"] == 2


def test_the_population_never_uses_a_driveway():
    population = {"vehicles": 10, "routing": "trips"}
    shots = filmed(Simulation(street([], population=population)), 60)
    assert trips(shots) and not any(now.in_driveway.any() for now in shots)


def test_a_driveway_keeps_clear_of_the_roads_ends_and_of_a_stop_and_takes_a_bays_place():
    keys = {
        "gates.yard.at": [320, 0],
        "bus_stops.a": {"road": "main", "towards": "east", "at": [102, 0]},
    }
    layout = build_network(street([], 'parking = "both"', **keys)).layout
    (shop, yard), stop = (each.at[0] for each in layout.driveways), layout.bus_stops[0].at[0]
    assert yard == pytest.approx(293.5) and 10 < abs(shop - stop) < 25
    assert all(abs(bay.at[0] - shop) > 6 for bay in layout.parking_bays if bay.at[1] < 0)


def test_a_run_with_drivers_on_their_way_in_and_out_goes_on_after_an_edit():
    arrivals = [{"gate": "shop", "per_hour": 600, "route": ["main"], "to": "yard"}]
    simulation = Simulation(street(arrivals))
    simulation.run(40)
    there = set(simulation.snapshot().id)
    simulation = simulation.carried_to(street(arrivals, **{"gates.yard.at": [250, 0]}))
    assert there == set(simulation.snapshot().id) != set()
    assert {round(trip["x"][-1], -1) for trip in trips(filmed(simulation, 30))} == {250}
    assert_sound(simulation)


def test_a_saved_run_goes_on_as_it_would_have_while_drivers_are_being_let_in(tmp_path):
    streams = [f'{{ gate = "{gate}", per_hour = 900, to = "yard" }}' for gate in ("shop", "west")]
    simulation = Simulation(link([*streams, '{ gate = "west", per_hour = 900, to = "east" }']))
    simulation.run(200)
    simulation.save(tmp_path / "run.ckpt")
    restored = Simulation.load(tmp_path / "run.ckpt")
    for each in (simulation, restored):
        each.run(100)
    assert simulation.digest() == restored.digest() and simulation.summary()["gate_wait"] > 5


def test_nobody_waits_for_a_van_that_unloads_across_their_driveway():
    van = {"gate": "west", "at_s": [0], "route": ["main"]}
    van["deliveries"] = [{"road": "main", "at": [200, 0], "stay_s": 500}]
    arrivals = [{"gate": "west", "per_hour": 400, "from_s": 40, "to": "yard", "mix": {"car": 1}}]
    simulation = Simulation(street(arrivals, "lanes = 2", departures=[van]))
    simulation.run(300)
    assert "parked" in simulation.snapshot().state
    assert simulation.summary()["trips_completed"] > 15
    assert_sound(simulation)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"gates.shop.towards": "yard"}, "gates.shop.towards: no end of main is named 'yard'"),
        ({"gates.shop": {"road": "main", "at": [0, 0]}}, "needs both `road` and `towards`"),
        ({"gates.shop.height_m": 3}, "as high as its road"),
        ({"gates.shop.at": [100, 90]}, "gates.shop: main is more than 50 m from `at`"),
        ({"gates.shop.towards": "west", "roads.main.one_way": True}, "one-way, away from west"),
        ({"roads.main.to": "shop"}, "no road ends at a driveway"),
        ({"pedestrian_arrivals": [{"gate": "shop", "per_hour": 9}]}, "for vehicles only"),
        (
            {"arrivals": [{"gate": "yard", "per_hour": 9, "route": ["main"], "to": "shop"}]},
            "shop lies behind yard",
        ),
        ({"arrivals": [{"gate": "yard", "per_hour": 9, "to": "shop"}]}, "no way from yard to shop"),
        (
            {"arrivals": [{"gate": "east", "per_hour": 9, "route": ["main"], "to": "shop"}]},
            "it ends on main towards west, and shop is not there",
        ),
    ],
)
def test_a_driveway_that_cannot_be_used_is_refused(keys, cause):
    with pytest.raises(LevelError, match=cause):
        build_network(
            street(keys.get("arrivals", []), **{k: keys[k] for k in keys.keys() - {"arrivals"}})
        )


def test_a_road_inside_junctions_that_act_as_one_has_no_driveway():
    document = staggered(12).model_dump(by_alias=True, exclude_unset=True)
    shop = {"road": "link", "towards": "second", "at": [6, 0]}
    with pytest.raises(
        LevelError, match=r"gates.shop: link is so short that it is part of a junction"
    ):
        build_network(with_keys(document, {"gates.shop": shop}))
