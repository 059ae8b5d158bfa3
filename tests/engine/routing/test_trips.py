"""Every driver gets where they were going, as seen from where they were last on the street."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Simulation
from sim3d.level import parse_level
from sim3d.level.reading import level_from_document
from tests.levels import level, movements, traffic_case


def gates_left_by(simulation, seconds):
    """The gate at which each vehicle came and the one at which it left."""
    gates, firsts, lasts = simulation.level.gates, {}, {}
    for _ in range(seconds):
        simulation.run(1)
        now = simulation.snapshot()
        places = dict(zip(now.id.tolist(), zip(now.x, now.y, strict=True), strict=True))
        firsts, lasts = places | firsts, lasts | places

    def nearest(at):
        return min(gates, key=lambda name: math.dist(gates[name].at, at))

    return [(nearest(firsts[n]), nearest(lasts[n])) for n in lasts if n not in places]


def test_a_driver_turns_into_the_lane_that_a_turn_close_ahead_needs():
    trips = gates_left_by(Simulation(parse_level(traffic_case("short_weave"))), 1800)
    assert set(trips) == {("start", "goal")} and len(trips) > 15


def test_a_counted_turn_close_after_another_is_made_too():
    text = traffic_case("short_weave").replace(
        ', to = "goal" }]', ", turns = { right = 1, left = 1 } }]"
    )
    simulation = Simulation(parse_level(text))
    simulation.run(1800)
    assert movements(simulation, "b")["mid", "left"]["volume"] > 5
    assert simulation.summary()["diversions"] == 0


def test_among_crowded_roundabouts_nobody_leaves_by_a_wrong_gate():
    simulation = Simulation(parse_level(traffic_case("four_roundabouts")))
    trips = gates_left_by(simulation, 1800)
    assert set(trips) == {("w", "e"), ("e", "w"), ("n", "s"), ("s", "n")}
    assert simulation.summary()["trips_completed"] == len(trips) > 600


def weave(apart_m, lanes, per_hour):
    """A one-way street whose outer lanes are for turning, with traffic that must cross it."""
    wide = {"lanes": lanes, "one_way": True}
    gates = {
        "west": (-150, 0),
        "east": (apart_m + 150, 0),
        "start": (0, -120),
        "goal": (apart_m, 120),
    }
    document = {
        "version": 1,
        "junctions": {"a": {"at": (0, 0)}, "b": {"at": (apart_m, 0), "control": "signal"}},
        "gates": {name: {"at": at} for name, at in (gates | {"south": (apart_m, -120)}).items()},
        "roads": {
            "w": {"from": "west", "to": "a", **wide},
            "mid": {"from": "a", "to": "b", **wide},
            "e": {"from": "b", "to": "east", **wide},
            "in": {"from": "start", "to": "a", "one_way": True},
            "out": {"from": "b", "to": "goal", "one_way": True},
            "down": {"from": "b", "to": "south"},
        },
        "arrivals": [
            {"gate": "start", "to": "goal", "per_hour": per_hour},
            {"gate": "west", "to": "south", "per_hour": per_hour},
        ],
    }
    return level_from_document(document, "weave")


@settings(max_examples=8)
@given(apart_m=st.integers(55, 260), lanes=st.integers(2, 4), per_hour=st.integers(100, 900))
def test_streams_that_must_cross_each_others_lanes_all_arrive(apart_m, lanes, per_hour):
    trips = gates_left_by(Simulation(weave(apart_m, lanes, per_hour)), 600)
    assert set(trips) == {("start", "goal"), ("west", "south")}


def test_a_trip_that_no_lane_allows_is_refused_on_loading():
    with pytest.raises(LevelError, match="no way from in to far"):
        Simulation(
            level("""
            arrivals = [{ gate = "in", to = "far", per_hour = 60 }]
            junctions.a = { at = [0, 0], turns.first = ["right"] }
            gates = { in.at = [-100, 0], far.at = [100, 0], side.at = [0, -100] }
            roads.first = { from = "in", to = "a" }
            roads.on = { from = "a", to = "far" }
            roads.down = { from = "a", to = "side" }
            """)
        )


def blocked_street(routing):
    simulation = Simulation(
        level(f"""
        arrivals = [{{ gate = "in", {routing}, per_hour = 600 }}]
        junctions.a.at = [0, 0]
        gates = {{ in.at = [-100, 0], far.at = [60, 0], side.at = [0, -100] }}
        roads.first = {{ from = "in", to = "a" }}
        roads.on = {{ from = "a", to = "far", one_way = true }}
        roads.down = {{ from = "a", to = "side" }}
        """)
    )
    simulation.run(60)
    now = simulation.snapshot()
    simulation.break_down(int(now.id[now.x.argmax()]), 300)
    return simulation


def test_a_driver_waits_for_a_full_exit_when_no_other_leads_to_their_gate():
    simulation = blocked_street('to = "far"')
    assert {left_by for _, left_by in gates_left_by(simulation, 500)} == {"far"}
    assert simulation.summary()["diversions"] == 0
