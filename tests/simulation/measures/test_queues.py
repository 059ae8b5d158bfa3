"""The back of a queue, and what carries through plain nodes."""

from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest

from sim3d import Scene, Simulation
from tests.levels import level, movements, star
from tests.simulation.measures.running import case, summary_of

LONG_RED = 'control = "signal"\nfirst_green = "east"\ngreen_s = 170'
FIGURES = ("volume", "control_delay", "mean_queue", "max_queue", "queue_95_m", "max_queue_m")


def from_south(per_hour, turns="straight = 1", more=""):
    stream = f'gate = "south_gate", per_hour = {per_hour}, turns = {{ {turns} }}{more}'
    return f"population.mix = {{ car = 1 }}\narrivals = [{{ {stream} }}]"


def back_in_snapshot_m(simulation):
    """Of those who stand on the south arm."""
    now = simulation.snapshot()
    lengths = simulation.network.tables.lanes["path"]["length"]
    line_y = simulation.level.gates["south_gate"].at[1] + lengths.max()
    stands = (now.speed < 2) & (now.y < line_y)
    return (line_y - now.y + now.length / 2)[stands].max(initial=0)


def test_on_two_lanes_the_queue_reaches_as_far_as_its_longest_lane():
    simulation = Simulation(star(LONG_RED, "lanes = 2", reach=400, top=from_south(900)))
    simulation.run(150)
    row = movements(simulation)["south", "straight"]

    assert row["max_queue"] * 6.4 > 1.5 * row["max_queue_m"] > 100
    assert row["max_queue_m"] == pytest.approx(back_in_snapshot_m(simulation), abs=3)
    assert movements(simulation)["south", "left"]["max_queue_m"] == 0  # which nobody makes


def test_the_back_goes_on_growing_as_the_front_leaves_and_each_cycle_has_its_own():
    simulation = Simulation(star('control = "signal"\ncycle_s = 90\nfirst_green = "east"',
                                 reach=500, top=from_south(600)))  # fmt: skip
    backs_m = []
    for _ in range(60 * 90):
        simulation.run(1)
        backs_m.append(back_in_snapshot_m(simulation))
    by_cycle_m, row = np.reshape(backs_m, (60, 90)), movements(simulation)["south", "straight"]

    assert row["max_queue_m"] == pytest.approx(by_cycle_m.max(), abs=3)
    assert row["max_queue_m"] > 1.1 * by_cycle_m[:, :45].max()  # as the green began
    assert row["queue_95_m"] == pytest.approx(np.percentile(by_cycle_m.max(axis=1), 95), rel=0.1)


def test_without_signals_the_percentile_is_of_the_seconds():
    simulation, backs_m = Simulation(star('control = "stop"', top=from_south(350))), []
    for _ in range(3600):
        simulation.run(1)
        backs_m.append(back_in_snapshot_m(simulation))
    row = movements(simulation)["south", "straight"]
    assert row["queue_95_m"] == pytest.approx(np.percentile(backs_m, 95), rel=0.15)
    assert row["queue_95_m"] < 0.9 * row["max_queue_m"]


def test_those_who_stand_behind_an_obstacle_far_off_are_not_the_back_of_the_queue():
    scene = Scene(star(LONG_RED, reach=400, top=from_south(400)))
    scene.car("south", metres_to_line=1, speed=0)
    scene.obstacle(0, -250, length=9, width=9)
    scene.run(120)
    row = movements(scene.simulation)["south", "straight"]
    assert row["max_queue"] > 5 and row["max_queue_m"] < 8


def test_those_who_wait_at_the_gate_extend_it_over_the_lanes():
    simulation = Simulation(star(LONG_RED, "lanes = 2", reach=80, top=from_south(1500)))
    simulation.run(160)
    waiting = simulation.summary()["vehicles_waiting"]
    expected_m = back_in_snapshot_m(simulation) + waiting * 6.7 / 2
    assert waiting > 30
    assert movements(simulation)["south", "straight"]["max_queue_m"] == pytest.approx(
        expected_m, abs=5
    )


@pytest.mark.parametrize(("lefts", "overflows"), [(3, False), (60, True)])
def test_a_pockets_queue_is_its_own_until_it_is_full(lefts, overflows):
    top = from_south(900, f"left = {lefts}, straight = {100 - lefts}")
    simulation = Simulation(star(f"{LONG_RED}\npockets.south.left_m = 40", reach=400, top=top))
    simulation.run(160)
    left, straight = (movements(simulation)["south", turn] for turn in ("left", "straight"))
    assert (left["max_queue_m"] > 60) == overflows and straight["max_queue_m"] > 60


def split(*nodes_x, **overrides):
    """The approach of `approach_whole`, with plain nodes on it."""
    names = ["w", *(f"node_{n}" for n in range(len(nodes_x))), "c"]
    nodes = {
        f"junctions.{name}": {"at": [x, 0]} for name, x in zip(names[1:], nodes_x, strict=False)
    }
    roads = {f"roads.{a}_on": {"from": a, "to": b} for a, b in pairwise(names[:-1])}
    return case("approach_whole", **nodes, **roads, **{"roads.west.from": names[-2]}, **overrides)


def means(level, seconds):
    """At the top, and at the junction."""
    runs = [summary_of(level, seconds, seed) for seed in range(1, 5)]
    assert all(list(run["junctions"]) == ["c"] for run in runs)
    places = runs, [run["junctions"]["c"] for run in runs]
    return [fmean(each[key] for each in figures) for figures in places for key in FIGURES]


@pytest.mark.soak
def test_a_plain_node_changes_no_figure():
    assert means(case("approach_split"), 3600) == pytest.approx(
        means(case("approach_whole"), 3600), 0.15
    )


def test_delay_queues_and_waits_at_the_gate_carry_through_any_number_of_plain_nodes():
    flood = {"arrivals.0.per_hour": 2000}
    whole = means(case("approach_whole", **flood), 900)
    assert means(split(-500, -300, -150, -60, **flood), 900) == pytest.approx(whole, 0.15)
    assert whole[-1] > 1000


def test_pulling_away_through_a_plain_node_is_the_junctions_delay():
    beyond = {"junctions.after": {"at": [40, 0]}, "roads.east.to": "after"}
    beyond |= {"roads.on": {"from": "after", "to": "e"}, "arrivals.0.per_hour": 200}
    whole = means(case("approach_whole", **{"arrivals.0.per_hour": 200}), 1800)
    assert means(case("approach_whole", **beyond), 1800) == pytest.approx(whole, 0.04)


def test_delay_with_no_junction_after_it_is_in_the_figure_at_the_top():
    def lane_drop(per_hour):
        return level(f"""
            arrivals = [{{ gate = "w", to = "e", per_hour = {per_hour} }}]
            gates = {{ w.at = [-600, 0], e.at = [300, 0] }}
            junctions.drop.at = [0, 0]
            roads.wide = {{ from = "w", to = "drop", lanes = 2, one_way = true }}
            roads.narrow = {{ from = "drop", to = "e", one_way = true }}
        """)

    light, heavy = (summary_of(lane_drop(per_hour), 900) for per_hour in (200, 3200))

    assert (heavy["junctions"], heavy["volume"]) == ({}, 0)
    slower_s = heavy["vehicle_travel_time"] - light["vehicle_travel_time"]
    assert heavy["control_delay"] > 0.7 * slower_s > 20 and light["control_delay"] < 3
