"""Who gives way, what that costs the others, and how a level calibrates it."""

import numpy as np
import pytest

from sim3d import LevelError, Simulation
from sim3d.level import parse_level
from sim3d.study.validation.common import cars, crossroads, walkers
from sim3d.study.validation.roundabouts import crossed_entry
from tests.levels import movements, star, traffic_case
from tests.watching import Watch

GIVE_WAY = {"control": "yield", "signs_on": ["north", "south"]}


def hourly(city, arm, seconds=1200):
    simulation = Simulation(city)
    simulation.run(seconds)
    volumes = [row["volume"] for (start, _), row in movements(simulation).items() if start == arm]
    return sum(volumes) * 3600 / seconds


def test_left_turners_take_nothing_from_a_saturated_oncoming_stream():
    def volumes(text):
        simulation = Simulation(parse_level(text))
        simulation.run(3600)
        rows = movements(simulation, "c")
        return rows["east", "straight"]["volume"], rows["west", "left"]["volume"]

    text = traffic_case("permitted_left")
    oncoming, lefts = volumes(text.replace("per_hour = 60", "per_hour = 200"))

    assert oncoming >= 0.95 * volumes(text.replace("per_hour = 60", "per_hour = 0"))[0]
    assert 74 <= lefts <= 90  # two in each of 40 cycles


def test_a_movement_starved_by_a_moving_stream_is_graded_f_and_drains_when_that_ends():
    stream = cars("west", 2400) | {"until_s": 600}
    side = cars("south", 200) | {"until_s": 600}
    simulation = Simulation(crossroads(GIVE_WAY, arrivals=[stream, side]))

    simulation.run(600)
    rows = movements(simulation)
    assert rows["south", "straight"]["level_of_service"] == "F"
    assert rows["west", "straight"]["volume"] > 280
    simulation.run(600)

    assert len(simulation.snapshot()) == 0


@pytest.mark.parametrize(("island_m", "least_share"), [(0, 0.69), (2, 0.74)])
def test_people_cross_a_full_roundabout_entry_promptly_and_leave_it_most_of_its_flow(
    island_m, least_share
):
    simulation = Simulation(crossed_entry(0, 250, island_m))
    simulation.run(1800)

    free = hourly(crossed_entry(0, 0, island_m), "south", 1800) / 2
    assert least_share < movements(simulation)["south", "straight"]["volume"] / free < 0.9
    summary = simulation.summary()
    assert summary["junctions"]["centre"]["pedestrian_wait"] < 1.3
    assert summary["collisions"] == summary["emergency_stops"] == 0


@pytest.mark.soak
@pytest.mark.parametrize("lanes", [1, 2])
def test_a_saturated_two_lane_roundabout_keeps_bodies_apart_and_serves_every_entry(lanes):
    arms, turns = (
        ("north", "east", "south", "west"),
        "{ left = 3, straight = 3, right = 3, back = 1 }",
    )
    streams = [f'{{ gate = "{arm}_gate", per_hour = 1500, turns = {turns} }}' for arm in arms]
    top = f"arrivals = [{', '.join(streams)}]\npopulation.pedestrians = 10"
    simulation = Simulation(
        star('control = "roundabout"\nring_lanes = 2', f"lanes = {lanes}", top=top)
    )
    simulation.run(800)
    now = Watch(simulation).run(100).shots[-1]

    radii = np.hypot(now.x, now.y)[now.kind != "pedestrian"]
    assert (abs(radii - 15.4) < 1).any() and simulation.summary()["collisions"] == 0
    rows = movements(simulation).values()
    assert min(sum(row["volume"] for row in rows if row["from"] == arm) for arm in arms) > 90


@pytest.mark.soak
@pytest.mark.parametrize("where", ["level", "junction"])
@pytest.mark.parametrize(
    ("control", "drivers", "low", "high"),
    [
        (GIVE_WAY, {"critical_gap_s": {"sign_straight": 9}}, 0.5, 0.8),
        (GIVE_WAY, {"follow_up_s": {"sign_straight": 2.8}}, 1.1, 1.4),
        ({"control": "roundabout"}, {"critical_gap_s": {"roundabout": 7}}, 0.4, 0.8),
        ({"control": "signal"}, {"headway_s": 2.2}, 0.65, 0.85),
        ({"control": "signal"}, {"headway_s": 0.8}, 1.1, 1.4),
        ({"control": "signal"}, {"acceleration_mps2": 0.9}, 0.7, 0.93),
    ],
    ids=str,
)
def test_a_drivers_setting_moves_the_capacity(where, control, drivers, low, high):
    arrivals = [cars("west", 500), cars("south", 2000)]
    changed = (
        crossroads(control, arrivals=arrivals, drivers=drivers)
        if where == "level"
        else crossroads(control | {"drivers": drivers}, arrivals=arrivals)
    )
    assert (
        low
        < hourly(changed, "south") / hourly(crossroads(control, arrivals=arrivals), "south")
        < high
    )


def test_people_wait_longer_at_a_zebra_the_fewer_drivers_yield_and_a_junction_overrides_its_level():
    def wait_s(usual, own=None):
        city = crossroads(
            GIVE_WAY | {"drivers": {"yield_share": own}},
            arrivals=[cars("west", 500), cars("east", 500)],
            pedestrian_arrivals=walkers("north", "south", 80),
            drivers={"yield_share": usual},
        )
        simulation = Simulation(city)
        simulation.run(1800)
        return simulation.summary()["pedestrian_wait"]

    assert wait_s(1) < wait_s(0.3) < wait_s(0) == wait_s(1, own=0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('control = "signal"\ndrivers.yield_share = 0.5', "is for zebras"),
        ("drivers.critical_gap_s.roundabout = 4", "needs control = 'roundabout'"),
        ('control = "signal"\ndrivers.follow_up_s.sign_kerb = 3', "needs control = 'stop' or"),
        ("drivers.headway = 1", "headway_s"),
        ("ring_lanes = 2", "needs control = 'roundabout'"),
    ],
)
def test_a_setting_that_could_do_nothing_at_its_junction_is_refused(keys, message):
    with pytest.raises(LevelError, match=message):
        star(keys)
