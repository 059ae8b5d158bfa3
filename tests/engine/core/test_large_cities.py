"""What only a large city uses, threads and reordering, tried mostly on small and eventful ones."""

import signal
import threading
from itertools import count

import numba
import numpy as np
import pytest

from sim3d import Simulation
from sim3d.engine.core import reorder, runner
from sim3d.engine.core.reorder import reorder_agents
from sim3d.engine.core.tick import SHARED, Stage, advance
from sim3d.jit import NONE
from sim3d.level import grid_text, load_level, parse_level
from sim3d.machines import load_machines
from tests.engine.routing.test_fixed_routes import with_arrivals
from tests.engine.routing.test_trips import weave
from tests.paths import EXAMPLES
from tests.watching import Watch

INCIDENTS = {"settings.breakdowns_per_1000_km": 300, "settings.breakdown_s": 40}
LEVELS = ["rainy_rush_hour", "crossroads", "left_town"]
ROLES = ["taxi", "jaywalker", "ambulance", "walking_tour", "police"]


def eventful(name):
    """With vehicles to go round, and an obstacle on the way of the first."""
    files = [EXAMPLES / f"{each}.py" for each in ROLES] if name == "rainy_rush_hour" else []
    simulation = Simulation(load_level(name, INCIDENTS), seed=5, machines=load_machines(*files))
    simulation.run(20)
    now = simulation.snapshot()
    simulation.place_obstacle(now.x[0], now.y[0])
    return simulation


def run_with_threads(simulation, threads, seconds, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    simulation.run(seconds)
    return simulation.summary()


@pytest.fixture
def threads_used(monkeypatch):
    used = set()

    def spy(world, stage, stages, part, parts):
        used.add(parts)
        advance(world, stage, stages, part, parts)

    monkeypatch.setattr(runner, "advance", spy)
    return used


def run_parts_backwards(simulation, ticks, parts):
    for _ in range(ticks):
        for stage in Stage:
            for part in reversed(range(parts if stage in SHARED else 1)):
                advance(simulation._world, stage.value, 1, part, parts)


def test_drivers_who_join_the_queue_for_their_route_do_so_alike_on_any_threads():
    arrivals = [
        {"gate": "start", "route": ["in", "mid", "out"], "per_hour": 500},
        {"gate": "west", "route": ["w", "mid", "down"], "per_hour": 900},
    ]
    level = with_arrivals(weave(260, 3, 500), arrivals)
    plain, shuffled = Simulation(level), Simulation(level)

    plain.run(200)
    run_parts_backwards(shuffled, 2000, 7)

    assert shuffled.summary() == plain.summary()
    assert np.isfinite(plain._world.vehicles["queue_back"]).any()


@pytest.mark.soak
@pytest.mark.parametrize("name", LEVELS)
def test_the_parts_of_a_shared_stage_can_run_in_any_order(name):
    plain, shuffled, parts = eventful(name), eventful(name), 7

    plain.run(600)
    run_parts_backwards(shuffled, 6000, parts)

    assert shuffled.summary() == plain.summary()
    assert plain.summary()["passes"] > 0


@pytest.mark.soak
def test_a_large_city_takes_the_threads_it_is_allowed_and_runs_the_same(threads_used, monkeypatch):
    busy = {"population.pedestrians": 6500, "population.routing": "trips"}
    level = parse_level(grid_text(16, lanes=2), overrides=busy)
    summaries = []
    for threads in (1, 2, 3, 64):
        summaries.append(run_with_threads(Simulation(level), threads, 11, monkeypatch))
        assert max(threads_used) == min(threads, 3)  # it has 9,390 agents

    assert all(summary == summaries[0] for summary in summaries)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("owner", "step"),
    [(runner, "advance"), (reorder, "_move"), (threading.Thread, "start")],
)
@pytest.mark.parametrize("calls", [4, 5])
def test_ctrl_c_leaves_a_large_city_whole(owner, step, calls, monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "AGENTS_PER_THREAD", 10)
    monkeypatch.setattr(runner, "FIT_IN_CACHE", 10)
    interrupted, plain, usual, counter = Simulation(), Simulation(), getattr(owner, step), count(1)

    def then_interrupt(*arguments):
        result = usual(*arguments)
        if next(counter) == calls:
            signal.raise_signal(signal.SIGINT)
        return result

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, then_interrupt)
        run_with_threads(interrupted, 2, 600, patch)
    interrupted.save(tmp_path / "run.ckpt")

    resumed = Simulation.load(tmp_path / "run.ckpt")
    summary = run_with_threads(resumed, 2, 70 - resumed.time, monkeypatch)
    assert summary == run_with_threads(plain, 1, 70, monkeypatch)


def books_by_id(world):
    """Everything that holds a slot, with ids in place of the slots."""
    vehicles, people = (np.append(each["id"], NONE) for each in (world.vehicles, world.people))

    def listed(queue, links):
        slot = queue["first"]
        while slot != NONE:
            yield vehicles[slot], world.vehicles["along"][slot], vehicles[links["ahead"][slot]]
            slot = links["behind"][slot]
        yield vehicles[queue["last"]]

    drivers = world.vehicles[: world.run["vehicle_slots"][0]]
    return (
        [list(listed(queue, world.lane_links)) for queue in world.lane_queues],
        [list(listed(queue, world.turn_links)) for queue in world.turn_queues],
        {each["id"]: vehicles[each["rival"]] for each in drivers[drivers["id"] != NONE]},
        {
            each["id"]: (vehicles[each["vehicle"]], people[each["companion"]])
            for each in world.people[people[:-1] != NONE]
        },
        [*vehicles[world.exit_claims], *people[world.stop_places], *people[world.run["awaiting"]]],
    )


@pytest.mark.soak
@pytest.mark.parametrize("name", LEVELS)
def test_move_show_in_nothing_and_upset_nobody(name):
    simulation = eventful(name)

    def everything():
        now = simulation.snapshot()
        columns = [each.tolist() for each in vars(now).values() if isinstance(each, np.ndarray)]
        return columns, books_by_id(simulation._world)

    for _ in range(60):
        before = everything()
        reorder_agents(simulation._world)
        assert everything() == before
        Watch(simulation).run(0.5)
        simulation.run(9.5)

    assert simulation.summary()["collisions"] == 0


def test_a_city_that_grows_large_runs_the_same_however_it_is_stepped(monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "FIT_IN_CACHE", 5)  # it starts empty, and soon has more
    whole, pieces = Simulation("crossroads"), Simulation("crossroads")

    whole.run(60)
    pieces.run(20)
    pieces.save(tmp_path / "run.ckpt")
    pieces = Simulation.load(tmp_path / "run.ckpt")
    for _ in range(50):
        pieces.run(0.7)
        pieces.step()

    assert pieces.summary() == whole.summary()
