"""Hard cases that need more than one lane or one junction. `Watch` fails on any overlap or jump."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Scene, Simulation
from sim3d.level import grid_text, parse_level
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from tests.levels import level, movements, staggered, star, vehicle
from tests.random_levels import LONGEST_STANDSTILL_S, random_level, try_level
from tests.random_streets import random_streets
from tests.watching import Standstills, Watch, assert_apart, entered


@pytest.mark.parametrize("control", ["none", "signal", "stop"])
@pytest.mark.parametrize("apart_m", [9, 22, 30])
def test_opposing_left_turners_on_a_very_short_link_both_finish(apart_m, control):
    scene = Scene(staggered(apart_m, control))
    eastbound = vehicle(scene, "west", "first", 5, onto="north", kind="truck")
    westbound = vehicle(scene, "east", "second", 5, onto="south", kind="truck")

    watch = Watch(scene).until(lambda: not eastbound.is_present and not westbound.is_present)

    assert watch.track(eastbound, "y")[-1] > 90 and watch.track(westbound, "y")[-1] < -90
    assert set(scene.simulation.network.joined.values()) == {"first"}


def test_a_truck_keeps_off_a_cyclist_from_its_lane_who_takes_the_longer_way_round_a_bend():
    simulation = Simulation(level_from_document(random_streets(9901), "streets"), 9901)
    simulation.run(640)
    assert simulation.summary()["collisions"] == 0


def test_signals_too_close_together_to_run_a_sensible_cycle_are_refused():
    with pytest.raises(LevelError, match="act as one, and would need a signal cycle of"):
        Simulation(parse_level(grid_text(1, 30), overrides={"junctions.j0_0.green_s": 70}))


def test_a_ring_of_full_lanes_round_a_block_dissolves():
    scene = Scene(parse_level(grid_text(1, 70, "uncontrolled")))
    ring = [("ns0_1", "j0_1"), ("ew1_1", "j1_1"), ("ns1_1", "j1_0"), ("ew0_1", "j0_0")]
    cars = [
        vehicle(scene, road, towards, 0.6 + 6.9 * place, onto=ring[(side + 1) % 4][0], speed=0)
        for side, (road, towards) in enumerate(ring)
        for place in range(6)
    ]

    watch = Watch(scene).run(5)
    assert all("no room beyond" in car.explain() for car in cars[::6])
    watch.until(lambda: all("crossing_junction" in car.states for car in cars))

    assert scene.simulation.summary()["diversions"] >= 1


@pytest.mark.parametrize("metres", [2, 25, 70])
def test_two_neighbours_who_each_need_the_others_lane_both_get_on(metres):
    top = 'population.routing = "trips"'  # so that they care which way they go
    scene = Scene(star('control = "signal"\nfirst_green = "south"', "lanes = 2", top=top))
    kerbside = scene.car("south", "left", metres, lane=1, speed=0)
    inner = scene.car("south", "right", metres, lane=2, speed=0)

    Watch(scene).until(lambda: not kerbside.is_present and not inner.is_present)

    assert max(entered(car, "crossing_junction") for car in (kerbside, inner)) < 70


@pytest.mark.soak
def test_a_saturated_roundabout_keeps_turning_and_serves_every_entry():
    arms = ("north", "east", "south", "west")
    turns = "{ left = 1, straight = 1, right = 1 }"
    streams = [f'{{ gate = "{arm}_gate", per_hour = 1500, turns = {turns} }}' for arm in arms]
    simulation = Simulation(
        star('control = "roundabout"', top=f"arrivals = [{', '.join(streams)}]")
    )
    simulation.run(1500)
    shots = Watch(simulation).run(300).shots

    on_ring = np.concatenate([now.speed[np.hypot(now.x, now.y) < 15] for now in shots])
    assert on_ring.min() > 1 and on_ring.mean() > 4
    rows = movements(simulation).values()
    hourly = [2 * sum(row["volume"] for row in rows if row["from"] == arm) for arm in arms]
    assert min(hourly) > 350


def test_a_vehicle_entering_a_roundabout_gives_way_to_one_going_round():
    scene = Scene.crossroads(control="roundabout")
    circling = scene.car("west", "left", metres_to_line=1)
    scene.run_until(lambda: circling.x > -18)
    entering = scene.car("south", metres_to_line=1, speed=0)

    watch = Watch(scene).run(0.5)
    assert entering.blocked_by == circling
    watch.until(lambda: not entering.is_present)

    assert watch.track(circling, "acceleration").min() > -1


@pytest.mark.soak
def test_most_random_networks_are_built_and_the_rest_are_refused_with_a_place_and_a_cause():
    refusals = []
    for seed in range(1000, 1030):
        try:
            build_network(level_from_document(random_level(seed), "random"))
        except LevelError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 15
    assert [text for text in refusals if not re.match(r"random: \S.*: \S", text)] == []


@pytest.mark.soak
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_a_random_network_runs_clean_and_drains(seed):
    assert any(try_level(each) is None for each in range(seed, seed + 8))  # the first that builds


def gyratory(side_m, bulge_m=0, per_hour=900):
    """A one-way square whose inner lane only leads round it."""
    corners = [(0, 0), (side_m, 0), (side_m, side_m), (0, side_m)]
    document = {"version": 1, "junctions": {}, "gates": {}, "roads": {}, "arrivals": []}
    for n, corner in enumerate(np.array(corners, float)):
        ahead = np.array(corners[(n + 1) % 4]) - corner
        outward = np.array([ahead[1], -ahead[0]]) / side_m
        via = [
            (corner + ahead * share + outward * bulge_m * np.sin(np.pi * share) ** 2).tolist()
            for share in np.linspace(0, 1, 21)[1:-1]
        ]
        ring = {"lanes": 2, "one_way": True, "via": via if bulge_m else []}
        document["roads"][f"ring{n}"] = {"from": f"j{n}", "to": f"j{(n + 1) % 4}", **ring}
        document["roads"][f"arm{n}"] = {"from": f"j{n}", "to": f"g{n}", "back_lanes": 2}
        document["gates"][f"g{n}"] = {"at": (corner + outward * 90).tolist()}
        lane_use = {f"ring{(n - 1) % 4}": [f"ring{n}", f"arm{n}"]}
        document["junctions"][f"j{n}"] = {"at": corner.tolist(), "lane_use": lane_use}
        stream = {"gate": f"g{n}", "to": f"g{(n + 3) % 4}", "per_hour": per_hour}
        document["arrivals"].append(stream | {"mix": {"car": 3, "truck": 1}, "until_s": 600})
    return level_from_document(document, "gyratory")


def loop_with_a_lane_between():
    """Of three lanes, two go on round a one-lane ring, and only the third leaves."""
    return level("""
        arrivals = [{ gate = "in", per_hour = 900, until_s = 600 }]
        [junctions]
        a.at = [0, 0]
        b = { at = [130, 0], lane_use.wide = ["east", "east", "exit"] }
        c.at = [130, 90]
        d.at = [0, 90]
        [gates]
        in.at = [-100, 0]
        out.at = [130, -100]
        [roads]
        entry = { from = "in", to = "a", one_way = true, lanes = 2 }
        wide = { from = "a", to = "b", one_way = true, lanes = 3 }
        east = { from = "b", to = "c", one_way = true }
        north = { from = "c", to = "d", one_way = true }
        west = { from = "d", to = "a", one_way = true }
        exit = { from = "b", to = "out", one_way = true }
    """)


@pytest.mark.parametrize(
    "city",
    [gyratory(80), gyratory(110, bulge_m=24), gyratory(60), loop_with_a_lane_between()],
    ids=["plain", "only bends", "too short for trucks", "a lane between"],
)
def test_an_overloaded_loop_serves_every_entry_and_lets_everyone_out(city):
    simulation = Simulation(city)
    standing = Standstills(simulation)

    while simulation.time < 2400 and (simulation.time < 600 or len(simulation.snapshot())):
        simulation.run(5)
        assert_apart(simulation.snapshot())
        standing.check(simulation.snapshot(), LONGEST_STANDSTILL_S)

    summary = simulation.summary()
    assert summary["vehicles_left"] == summary["vehicles_arrived"] > 100
    assert summary["trips_failed"] == 0


@pytest.mark.parametrize(("queued", "joins"), [(3, True), (5, False)])
@pytest.mark.parametrize("road", ["ring0", "arm0"], ids=["changing lane", "turning"])
def test_nobody_joins_a_loop_that_is_half_full(road, queued, joins):
    scene = Scene(gyratory(80, per_hour=0))
    for n, place in product((1, 2, 3), range(queued)):
        car = vehicle(scene, f"ring{n}", f"j{(n + 1) % 4}", 0.6 + 7 * place, lane=2, speed=0)
        scene.simulation.break_down(car.id, 60)
    if road == "ring0":
        newcomer = vehicle(scene, road, "j1", 40, lane=1, onto="ring1", speed=0)
    else:
        newcomer = vehicle(scene, road, "j0", 5, lane=2, onto="ring0", speed=0)

    scene.run(4)

    assert bool({"changing_lane", "crossing_junction"} & set(newcomer.states)) == joins
