"""When an actuated green may end, and how long the all-red is."""

from itertools import pairwise

import numpy as np
import pytest

from sim3d import LevelError, Simulation
from sim3d.level import load_level
from tests.simulation.measures.running import case

TRUCKS = {"population.mix": {"truck": 1}}
NEAR_NODE = {
    "junctions.node": {"at": [-36, 0]},
    "roads.west.from": "node",
    "roads.far": {"from": "w", "to": "node"},
}
SLOW_ARM = {"roads.west.speed_limit_kmh": 30, "roads.east.speed_limit_kmh": 70}


def greens_s(simulation, seconds):
    """Of the west road, after the queues have formed."""
    changes = []
    simulation.run(200)
    simulation.on_signal(changes.append)
    simulation.run(seconds)
    own = [(time, state) for time, signal, state in changes if signal == "c:west"]
    return [end - start for (start, state), (end, _) in pairwise(own) if state == "green"]


@pytest.mark.soak
@pytest.mark.parametrize(
    ("changes", "launch"), [({}, 1), (TRUCKS, 1), (TRUCKS, 0.5), (TRUCKS | NEAR_NODE, 1)]
)
def test_a_green_never_ends_on_a_standing_or_starting_queue(changes, launch):
    simulation = Simulation(case("actuated_trucks", **changes))
    simulation._world.kinds["acceleration"] *= launch
    greens = greens_s(simulation, 2400)
    assert len(greens) > 20 and min(greens) > 39.9


def test_a_green_ends_early_once_its_queue_has_gone():
    greens = greens_s(Simulation(case("actuated_trucks", **{"arrivals.0.per_hour": 200})), 1200)
    assert min(greens) > 4.9 and max(greens) < 30


def phases(**changes):
    fixed = {"junctions.c": {"at": [0, 0], "control": "signal", "first_green": "west"}}
    keys = {f"junctions.c.{key}": value for key, value in changes.pop("keys", {}).items()}
    return Simulation(case("approach_whole", **fixed, **keys, **changes)).controller("c").phases


def cycle_s(phases):
    return sum(each.green_s + each.yellow_s + each.all_red_s for each in phases)


def test_the_all_red_lets_the_slower_of_two_facing_arms_clear():
    slow, fast = (phases(**dict.fromkeys(SLOW_ARM, kmh))[0] for kmh in (30, 70))
    mixed = phases(**SLOW_ARM)[0]
    assert mixed.all_red_s == slow.all_red_s > 2 * fast.all_red_s
    assert mixed.yellow_s == fast.yellow_s


@pytest.mark.parametrize("slow_kmh", [30, 10])
@pytest.mark.parametrize("keys", [{"greens_s": {"west": 30, "north": 25}}, {}, {"crosswalks": []}])
def test_a_cycle_that_fits_the_faster_arm_finds_room_for_the_slower(keys, slow_kmh):
    fast, mixed = dict.fromkeys(SLOW_ARM, 70), SLOW_ARM | {"roads.west.speed_limit_kmh": slow_kmh}
    if "greens_s" in keys:
        least_s = round(cycle_s(phases(keys=keys, **fast)), 1)
    else:
        with pytest.raises(LevelError, match="too short") as refusal:
            phases(keys=keys | {"cycle_s": 20}, **fast)
        least_s = int(str(refusal.value).split()[-2])

    fitted = phases(keys=keys | {"cycle_s": least_s}, **mixed)

    assert cycle_s(fitted) == pytest.approx(least_s)
    assert all(each.green_s > max(each.walk_s + each.flashing_s, 2) - 1e-6 for each in fitted)
    if slow_kmh == 30:
        assert fitted[0].all_red_s == phases(keys=keys, **mixed)[0].all_red_s
    with pytest.raises(LevelError, match="too short"):
        phases(keys=keys | {"cycle_s": least_s - 1.5}, **mixed)


def test_an_actuated_scramble_begins_only_once_the_last_turners_have_left():
    simulation, inside = Simulation("left_town", seed=11), []

    @simulation.on_signal
    def count(change):
        if (change.signal, change.state) == ("cross:south_st:walk", "walk"):
            now = simulation.snapshot()
            inside.append(((now.kind != "pedestrian") & (abs(now.x) < 7) & (abs(now.y) < 7)).sum())

    simulation.run(1500)
    assert len(inside) > 10 and np.mean(inside) < 0.15


def test_the_last_turners_make_nobody_miss_the_walk_of_a_pretimed_scramble():
    simulation = Simulation(load_level("main_street", {"junctions.centre.plan": "scramble"}))
    signal, waited, missed = simulation.controller("centre"), 0, 0

    def waiting_after(seconds):
        simulation.run(seconds)
        now = simulation.snapshot()
        return set(now.id[now.state == "waiting_for_walk"])

    before = waiting_after(signal.phases[-1].start_s - 0.5)
    for _ in range(40):
        waited, missed = waited + len(before), missed + len(before & waiting_after(20))
        before = waiting_after(signal.cycle_s - 20)
    assert waited > 500 and missed == 0 and signal.cycle_s == pytest.approx(90)
