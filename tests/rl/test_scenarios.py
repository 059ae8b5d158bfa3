"""The environments on SUMO's scenarios, and the example that trains on one."""

import re
import runpy
import sys

import pytest
from pettingzoo.test import parallel_api_test

from sim3d.rl import ManySignalsEnv, SignalEnv
from tests.importers.sumo.signals.avenue import TWO_PHASES, program, watch, write_scenario
from tests.paths import EXAMPLES

WITH_AN_ARROW = "25 GgGGrr, 3 Ggyyrr, 5 GGrrrr, 3 yyrrrr, 2 rrrrrr, 2 rrrrGr, 18 rrrrGG, 3 rrrryy"
PROGRAMS = program("a", WITH_AN_ARROW) + program("b", TWO_PHASES)


@pytest.mark.filterwarnings("error")
def test_each_light_is_an_agent_that_chooses_among_its_long_greens(tmp_path):
    env = ManySignalsEnv(write_scenario(tmp_path, PROGRAMS, begin=100, end=160))

    assert {name: space.n for name, space in env.action_spaces.items()} == {
        "node-a": 3,
        "node-b": 2,
    }
    parallel_api_test(env)
    assert env.simulation.time == 60 and not env.agents


def test_a_light_that_runs_two_junctions_is_one_agent(tmp_path):
    phases = "20 GgGGrrGGgGrr, 3 yyyyrryyyyrr, 15 rrrrGGrrrrGG, 3 rrrryyrrrryy"
    path = write_scenario(tmp_path, program("a", phases), "", {"sbe": 600}, is_joined=True, end=90)
    env = ManySignalsEnv(path)
    env.reset(seed=1)

    assert env.agents == ["node-a"]
    assert sum(env.step({"node-a": 0})[1]["node-a"] for _ in range(18)) < -3  # all lost at b


def test_asking_for_a_green_that_is_no_longer_than_a_step_holds_it(tmp_path):
    env = SignalEnv(write_scenario(tmp_path, PROGRAMS, end=100), "node-a")
    env.reset(seed=1)
    changes = []
    env.simulation.on_signal(changes.append)
    for _ in range(12):
        env.step(1)

    assert max(each.time for each in changes if each.signal.startswith("node-a")) < 10
    assert watch(env.simulation, 1, "wan", "baw") == ["g", "r"]


@pytest.mark.soak
def test_the_example_beats_a_program_that_does_not_suit_its_traffic(tmp_path, monkeypatch, capsys):
    per_hour = {"wabe": 500, "ebaw": 400, "naw": 60, "sbe": 60}
    path = write_scenario(tmp_path, PROGRAMS, "", per_hour, end=900)
    monkeypatch.setattr(sys, "argv", ["train_signals.py", str(path), "5"])
    runpy.run_path(str(EXAMPLES / "learning" / "train_signals.py"))

    own, trained = map(int, re.findall(r"(\d+) person-minutes", capsys.readouterr().out))
    assert 0 < trained < 0.8 * own
