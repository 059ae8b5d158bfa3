"""Sheets whose changes of phase are written out step by step, and whose greens may meet."""

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.errors import LevelError
from sim3d.level.reading import level_from_document
from tests.engine.signals.sheets import ARMS, Lights


def staggered(first=None, second=None, per_hour=None, **keys):
    """East trails west by 2 s, and north starts during east's yellow. The cycle is 60 s."""
    main = {"green": ["west", "east"], "walk": ["north"], "green_s": 20, "may_meet": True}
    main["steps"] = [
        {"seconds": 2, "green": ["east"], "yellow": ["west"], "flashing": ["north"]},
        {"seconds": 2, "yellow": ["west", "east"], "flashing": ["north"]},
        {"seconds": 1, "green": ["north"], "yellow": ["east"]},
    ]
    side = {"green": ["north", "south"], "green_s": 15, "steps": [{"seconds": 5}]}
    side["steps"][0] |= {"green": ["south"], "yellow": ["north"]}
    last = {"green": ["south"], "green_s": 12, "steps": [{"seconds": 3, "yellow": ["south"]}]}
    phases = [main | (first or {}), side | (second or {}), last]
    centre = {"at": [0, 0], "control": "signal", "crosswalks": ["north"], "phases": phases}
    document = {
        "version": 1,
        "junctions": {"centre": centre | keys},
        "gates": {f"{arm}_gate": {"at": [200 * x, 200 * y]} for arm, (x, y) in ARMS.items()},
        "roads": {arm: {"from": f"{arm}_gate", "to": "centre"} for arm in ARMS},
        "arrivals": [
            {"gate": f"{arm}_gate", "per_hour": rate, "turns": {"straight": 1}}
            for arm, rate in (per_hour or {}).items()
        ],
    }
    return level_from_document(document, "staggered")


def test_each_signal_changes_when_its_step_says():
    lights = Lights(staggered(), 100)

    assert lights.times("west", "yellow") == [20, 80] and lights.times("west", "red") == [24, 84]
    assert lights.times("east", "yellow") == [22, 82] and lights.times("east", "red") == [25, 85]
    assert lights.times("north", "green") == [24, 84] and lights.times("south", "green") == [25, 85]
    assert lights.times("south", "yellow") == [57] and lights.times("west", "green") == [0, 60]
    assert lights.times("north:walk", "walk") == [0, 60]
    assert lights.times("north:walk", "flashing") == [20, 80]
    assert lights.times("north:walk", "dont_walk") == [24, 84]


def test_an_actuated_signal_serves_a_road_that_has_green_only_in_a_step():
    steps = [{"seconds": 3, "yellow": ["west"], "flashing": ["north"]}, {"seconds": 2}]
    steps += [{"seconds": 8, "green": ["east"]}, {"seconds": 3, "yellow": ["east"]}, {"seconds": 2}]
    design = staggered({"green": ["west"], "steps": steps}, per_hour={"east": 100}, actuated=True)
    simulation = Simulation(design)
    simulation.run(600)

    summary = simulation.summary()
    assert summary["volume"] > 10 and summary["control_delay"] < 40


def test_a_run_can_start_in_a_step():
    lights = Lights(staggered(offset_s=-21), 10)

    assert lights.times("west", "yellow") == [0] and lights.times("east", "yellow") == [1]


def test_a_command_for_the_next_phase_takes_the_steps_and_runs_it_once():
    lights = Lights(staggered(), 10)
    lights.simulation.controller("centre").force_phase(1)
    lights.simulation.run(30)

    (ended,) = lights.times("west", "yellow")
    assert lights.times("north", "green") == [pytest.approx(ended + 4)]
    assert lights.times("north", "yellow") == [pytest.approx(ended + 5 + 15)]


def test_a_change_out_of_turn_clears_the_junction_and_keeps_what_both_phases_let_go():
    lights = Lights(staggered(), 10)
    signal = lights.simulation.controller("centre")
    signal.force_phase(2)
    lights.simulation.run(11)
    signal.force_phase(1)
    lights.simulation.run(10)

    (ended,) = lights.times("west", "yellow")
    assert lights.times("east", "yellow") == lights.times("north:walk", "flashing") == [ended]
    assert lights.times("east", "red")[0] >= ended + 3
    assert lights.times("south", "green") == [pytest.approx(ended + 5)]
    assert not lights.times("south", "yellow") and lights.times("north", "green")[0] > 21


def test_a_command_during_a_change_waits_for_its_end():
    lights = Lights(staggered(), 21)
    lights.simulation.controller("centre").force_phase(0)
    lights.simulation.run(20)

    assert lights.times("east", "red") == [25] and lights.times("north", "yellow") == [30]
    assert lights.times("west", "green") == [0, 35]


@pytest.mark.parametrize(("minor", "major"), [("west", "north"), ("north", "west")])
def test_of_two_greens_that_meet_the_permitted_gives_way(minor, major):
    both = {"green": [major], "permitted": [minor], "walk": [], "green_s": 300}
    both["steps"] = [{"seconds": 3, "yellow": [major, minor]}]
    other = {"green": ["east", "south"], "walk": ["north"], "may_meet": True}
    other["steps"] = [{"seconds": 3, "green": ["south"], "yellow": ["east"], "flashing": ["north"]}]
    simulation = Simulation(staggered(both, other, {minor: 400, major: 700}), seed=1)
    simulation.run(280)

    summary = simulation.summary()
    moves = summary["junctions"]["centre"]["movements"]
    delay = {each["from"]: each["control_delay"] for each in moves if each["volume"]}
    assert delay[minor] > delay[major] + 5 and summary["collisions"] == 0


def test_a_run_that_is_edited_during_a_step_goes_on_with_it():
    edited, plain = Simulation(staggered()), Simulation(staggered())
    for simulation in (edited, plain):
        simulation.run(20.5)
    edited = edited.carried_to(staggered(name="Renamed"))

    for _ in range(12):
        assert edited.snapshot().signals == plain.snapshot().signals
        edited.run(0.5), plain.run(0.5)
    assert np.isclose(edited.time, 26.5)


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ({"may_meet": False, "green": ["west", "north"]}, "which cross"),
        ({"steps": [{"seconds": 3, "yellow": ["west"]}]}, r"east \w+ stops with no warning"),
        ({"steps": [{"seconds": 3, "yellow": ["west", "east"]}]}, "over north stops with no"),
        ({"steps": [{"seconds": 3, "green": ["west"], "yellow": ["west"]}]}, "shows two things"),
        ({"steps": [{"yellow": ["west"]}]}, "each needs its seconds"),
        ({"steps": []}, "needs steps, as another phase has them"),
        ({"yellow_s": 3}, "yellow_s has no effect beside steps"),
        ({"ring": 2}, "steps need one ring"),
    ],
)
def test_steps_that_cannot_run_are_refused(first, cause):
    with pytest.raises(LevelError, match=cause):
        Simulation(staggered(first))
