"""Changing a city while it runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Scene, Simulation
from tests.watching import Standstills, assert_apart


def counts(simulation):
    kinds = simulation.snapshot().kind
    people = int((kinds == "pedestrian").sum())
    return len(kinds) - people - simulation.summary()["parked"], people


def test_removing_a_vehicle_frees_the_junction_that_it_held():
    scene = Scene.crossroads(control="none")
    first = scene.car("west", metres_to_line=0.6, speed=0)
    scene.run_until(lambda: first.x > -6)
    scene.simulation.crash(first.id, 600)
    person = scene.person("east")
    scene.run(10)
    assert person.blocked_by == first

    scene.simulation.remove(first.id)

    assert not first.is_present
    scene.run_until(lambda: person.state == "crossing", within=2)


def test_someone_removed_is_not_replaced():
    city = Simulation("old_town")
    vehicles, people = counts(city)
    for agent in city.snapshot().id[[0, -1]]:
        city.remove(agent)
    city.run(300)
    assert counts(city) == (vehicles - 1, people - 1)


def test_after_removing_everyone_only_the_buses_come():
    city = Simulation()
    city.run(400)
    assert city.summary()["bus_passengers"] > 0

    city.remove_all()
    assert len(city.snapshot()) == 0
    city.run(300)

    summary = city.summary()
    assert set(city.snapshot().kind) == {"bus"}
    assert summary["bus_boardings"] == summary["bus_alightings"]
    assert summary["pedestrians_left"] == summary["pedestrians_arrived"]


@pytest.mark.parametrize("level", ["four_blocks", "old_town"])
def test_the_population_can_be_raised_and_lowered(level):
    city = Simulation(level)
    for wanted in ((40, 150), (10, 20)):
        city.set_population(*wanted)
        assert_apart(city.snapshot())
        city.run(200)
        assert counts(city) == pytest.approx(wanted, abs=3)


@pytest.fixture(scope="module")
def city():
    return Simulation()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (lambda city: city.remove(10**6), "no vehicle or pedestrian with id"),
        (lambda city: city.remove(-1), "no vehicle or pedestrian with id"),
        (lambda city: city.break_down(city.snapshot().id[-1]), "is a pedestrian"),
        (lambda city: city.crash(0, seconds=float("nan")), "seconds must be from 1"),
        (lambda city: city.start_rain(-5), "seconds must be from 1"),
        (lambda city: city.repair("ring1"), "did you mean 'ring_1'"),
        (lambda city: city.set_population(5, 10**6), "room for 0 to"),
        (lambda city: city.add_pedestrian(6, 40, to=(900, 0)), "no door lies within"),
    ],
)
def test_a_command_that_makes_no_sense_is_refused_and_changes_nothing(city, command, message):
    before = city.digest()
    with pytest.raises(ValueError, match=message):
        command(city)
    assert city.digest() == before


@pytest.mark.soak
@settings(max_examples=4)
@given(seed=st.integers(0, 1000))
def test_no_run_of_commands_makes_anyone_collide_or_stick(seed):
    city, random = Simulation("rainy_rush_hour", seed), np.random.default_rng(seed)
    standing = Standstills(city)
    for _ in range(150):
        city.run(4)
        now = city.snapshot()
        assert_apart(now)
        standing.check(now, limit_s=400)
        moving = now.id[(now.kind != "pedestrian") & ~now.hazard_lights & (now.speed > 0)]
        if random.random() < 0.3:
            city.crash(random.choice(moving), 15)
        elif random.random() < 0.1:
            city.set_population(55, 120)
        else:
            city.remove(random.choice(moving if random.random() < 0.5 else now.id))
    assert city.summary()["collisions"] == 0
