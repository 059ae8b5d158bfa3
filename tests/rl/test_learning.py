"""The Gymnasium and PettingZoo environments."""

import pickle
import warnings
from collections import defaultdict
from functools import partial
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from sim3d.level import load_level
from sim3d.level.reading import level_from_document
from sim3d.rl import ManySignalsEnv, SignalEnv


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make("sim3d.rl:sim3d/Signal-v0", level="four_blocks").unwrapped)


@pytest.mark.filterwarnings("error")
def test_pettingzoos_checkers_pass():
    parallel_api_test(ManySignalsEnv(seconds=100))
    parallel_seed_test(lambda: ManySignalsEnv(seconds=100))
    assert len(ManySignalsEnv().possible_agents) == 4


@pytest.mark.soak
@pytest.mark.parametrize("plan", ["concurrent", "lpi", "scramble"])
def test_no_action_cuts_a_yellow_or_a_clearance_short(plan):
    env = SignalEnv(load_level("crossroads", {"junctions.centre.plan": plan}), None, 900, step_s=1)
    env.reset(seed=1)
    env.action_space.seed(1)
    shown, phases = defaultdict(list), env.simulation.controller("centre").phases
    env.simulation.on_signal(lambda change: shown[change.signal].append(change))
    while not env.step(env.action_space.sample())[3]:
        pass

    follows = {"green": "yellow", "yellow": "red", "walk": "flashing", "flashing": "dont_walk"}
    checked = set()
    for signal, changes in shown.items():
        own = [phase for phase in phases if signal in phase.signals]
        least = {"yellow": min(p.yellow_s for p in own), "flashing": min(p.flashing_s for p in own)}
        for now, then in pairwise(changes):
            assert then.state == follows.get(now.state, then.state)
            assert then.time - now.time >= least.get(now.state, 0) - 1e-6
            checked.add(now.state)
    assert checked >= set(follows) and env.simulation.summary()["collisions"] == 0


def test_people_are_in_the_observation_and_the_reward():
    env = SignalEnv(load_level("main_street", {"arrivals": []}), seconds=300)
    env.reset(seed=1)
    steps = [env.step(0) for _ in range(60)]

    loads = env.simulation.controller("centre").loads().values()
    waiting = steps[-1][0][4:].reshape(-1, 4)[:, 1] * 30
    assert waiting == pytest.approx([load.waiting for load in loads]) and waiting.sum() > 20
    lost_s = sum(step[4]["pedestrian_seconds"] for step in steps)
    assert sum(step[1] for step in steps) == pytest.approx(-lost_s / 60) and lost_s > 2000
    assert [step[3] for step in steps] == [False] * 59 + [True]


def test_taking_turns_earns_more_than_holding_one_phase():
    def earned(policy):
        env = SignalEnv(seconds=600)
        env.reset(seed=2)
        return sum(env.step(np.int64(policy(step)))[1] for step in range(120))

    assert earned(lambda step: step // 7 % 2) > earned(lambda step: 0) / 3


def test_a_level_with_no_signal_is_refused():
    with pytest.raises(ValueError, match="no signal"):
        SignalEnv("roundabout")


@pytest.mark.parametrize("make", [SignalEnv, ManySignalsEnv])
def test_a_pickled_environment_goes_on_as_the_original_does(make):
    env = make()
    env.reset(seed=3)
    action = 1 if make is SignalEnv else dict.fromkeys(env.agents, 1)
    env.step(action)

    copy = pickle.loads(pickle.dumps(env))

    assert [copy.step(action)[1] for _ in range(30)] == [env.step(action)[1] for _ in range(30)]
    assert copy.simulation.digest() == env.simulation.digest()


@pytest.mark.parametrize(
    "make", [partial(gymnasium.make, "sim3d.rl:sim3d/Signal-v0"), ManySignalsEnv]
)
def test_the_only_render_mode_is_none(make):
    assert make(render_mode=None).render_mode is None
    with pytest.raises(TypeError, match="render_mode can only be None"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Gymnasium's, which says the same
        make(render_mode="rgb_array")


def test_a_queue_that_stands_at_a_junction_beside_the_signal_counts_against_it():
    places = {"w": [-200, 0], "e": [200, 0], "n": [0, 200], "s": [-55, -200]}
    ends = {"west": "w side", "link": "side centre", "east": "e centre"}
    ends |= {"north": "n centre", "south": "s side"}
    document = {
        "version": 1,
        "junctions": {"centre": {"at": [0, 0], "control": "signal"}, "side": {"at": [-55, 0]}},
        "gates": {name: {"at": at} for name, at in places.items()},
        "roads": {k: dict(zip(("from", "to"), v.split(), strict=True)) for k, v in ends.items()},
        "arrivals": [{"gate": "w", "per_hour": 600, "route": ["west", "link", "east"]}],
    }
    env = SignalEnv(level_from_document(document, "two"), seconds=150)
    env.reset(seed=1)
    signal = env.simulation.controller("centre")
    north = next(at for at, phase in enumerate(signal.phases) if "centre:north" in phase.signals)

    lost_s = sum(env.step(north)[4]["vehicle_seconds"] for _ in range(30))
    assert lost_s == pytest.approx(signal.time_lost(["side"])[0])
    assert lost_s > 1.5 * signal.time_lost()[0] > 0
