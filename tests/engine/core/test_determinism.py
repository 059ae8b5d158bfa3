"""One seed gives one run, however it is started, stepped or watched."""

import json

import pytest

from sim3d import Simulation

SEED, SECONDS = 7, 90


def digest_of(seed):
    simulation = Simulation(seed=seed)
    simulation.run(SECONDS)
    return simulation.digest()


@pytest.mark.soak
@pytest.mark.parametrize("options", [[], ["--out", "run"]], ids=["plain", "recorded"])
def test_another_process_gives_the_same_digest(command, options):
    done = command("run", "--seed", SEED, "--seconds", SECONDS, "--json", *options)
    assert json.loads(done.stdout)["digest"] == digest_of(SEED)


def test_stepping_and_watching_change_nothing():
    simulation, bystander = Simulation(seed=SEED), Simulation(seed=SEED + 1)
    simulation.on_change(lambda change: simulation.explain(simulation.snapshot().id[0]))
    while simulation.time < SECONDS:
        simulation.step()
        simulation.rays()
        simulation.summary()
        bystander.step()
    assert simulation.digest() == digest_of(SEED)


def test_the_digest_tells_seeds_and_moments_apart():
    assert len({digest_of(SEED), digest_of(SEED + 1), Simulation(seed=SEED).digest()}) == 3
