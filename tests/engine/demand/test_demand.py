from collections import Counter

import numpy as np
import pytest

from sim3d import LevelError, Simulation
from sim3d.level import grid_text, parse_level
from tests.levels import level, movements, road, star


def first_sightings(simulation, seconds):
    """Each agent's kind and the time at which it was first seen, by id."""
    seen = {}
    for _ in range(seconds):
        simulation.run(1)
        now = simulation.snapshot()
        seen = dict(zip(now.id, ((kind, now.time) for kind in now.kind), strict=True)) | seen
    return dict(sorted(seen.items()))


def test_arrivals_are_poisson_within_their_periods_and_follow_their_mix():
    top = """arrivals = [
        { gate = "west", per_hour = 360, until_s = 3000, mix = { car = 3, truck = 1 } },
        { gate = "west", per_hour = 720, from_s = 3600, until_s = 5400, mix.suv = 1 },
    ]"""
    seen = first_sightings(Simulation(road("lanes = 3", 100, top)), 5600).values()

    kinds, times = Counter(kind for kind, _ in seen), np.array([time for _, time in seen])
    for kind, expected in {"car": 225, "truck": 75, "suv": 360}.items():
        assert abs(kinds[kind] - expected) < 3 * expected**0.5
    assert not ((times > 3010) & (times < 3600)).any() and times.max() < 5410
    gaps = np.diff(times[times < 3010])
    assert gaps.std() / gaps.mean() == pytest.approx(1, abs=0.15)  # as an exponential's is


def test_each_kind_turns_by_its_own_shares():
    top = """[[arrivals]]
        gate = "south_gate"
        per_hour = 600
        mix = { car = 2, truck = 1 }
        turns = { left = 1, straight = 3 }
        turns_by_kind.truck = { right = 1 }"""
    simulation = Simulation(star(arms="lanes = 2", top=top))
    simulation.run(3600)

    for turn, expected in {"left": 100, "straight": 300, "right": 200}.items():
        assert abs(movements(simulation)["south", turn]["volume"] - expected) < 3 * expected**0.5


def test_two_designs_get_the_same_arrivals():
    top = """arrivals = [{ gate = "west_gate", per_hour = 300 }]
        pedestrian_arrivals = [{ gate = "north_gate", per_hour = 200 }]"""
    first, second = (
        list(first_sightings(Simulation(star(f'control = "{control}"', top=top), 5), 500).values())
        for control in ("signal", "roundabout")
    )
    assert first == second and len(first) > 50


def test_arrivals_that_cannot_enter_wait_and_their_wait_counts():
    def after_an_hour(reach):
        top = 'arrivals = [{ gate = "west_gate", per_hour = 1200, turns.straight = 1 }]'
        simulation = Simulation(star('control = "signal"', top=top, reach=reach))
        simulation.run(3600)
        return simulation.summary(), len(simulation.snapshot())

    (short, on_street), (long, _) = after_an_hour(80), after_an_hour(1500)
    assert short["vehicles_waiting"] > 300 and short["gate_wait"] > 300
    assert (
        short["vehicles_arrived"] == short["vehicles_left"] + short["vehicles_waiting"] + on_street
    )
    # Whether the queue stands on the street or at the gate makes no great difference.
    assert short["control_delay"] == pytest.approx(long["control_delay"], rel=0.2)
    assert short["level_of_service"] == "F"


def test_people_walk_from_gate_to_gate_and_leave():
    top = """pedestrian_arrivals = [
        { gate = "north_gate", to = "east_gate", per_hour = 900, until_s = 200 },
    ]"""
    simulation, last = Simulation(star('control = "signal"', top=top)), {}
    for _ in range(800):
        simulation.run(1)
        now = simulation.snapshot()
        last |= dict(zip(now.id, now.x, strict=True))

    assert len(now) == 0
    assert len(last) == simulation.summary()["pedestrians_arrived"] > 35
    assert min(last.values()) > 145


def test_a_crowd_too_large_for_the_kerb_queues_and_all_get_across():
    top = """pedestrian_arrivals = [
        { gate = "north_gate", to = "south_gate", per_hour = 3600, until_s = 200 },
    ]"""
    simulation, states = Simulation(star('control = "signal"\ncycle_s = 100', top=top)), set()
    simulation.on_change(lambda change: states.add(change.dest))
    simulation.run(1200)

    summary = simulation.summary()
    assert "queuing_for_kerb" in states
    assert summary["pedestrian_volume"] == summary["pedestrians_arrived"] > 150
    assert len(simulation.snapshot()) == 0


TWO_WAYS = """
    arrivals = [{ gate = "west", to = "east", per_hour = 500 }]
    [junctions]
    fork = { at = [0, 0] }
    lights = { at = [150, 0], crosswalks = [] }
    join = { at = [300, 0] }
    [gates]
    west = { at = [-100, 0] }
    east = { at = [400, 0] }
    [roads]
    into = { from = "west", to = "fork" }
    direct = { from = "fork", to = "lights" }
    onward = { from = "lights", to = "join" }
    detour = { from = "fork", to = "join", via = [[0, 110], [300, 110]] }
    out = { from = "join", to = "east" }
"""


def test_drivers_take_the_quick_way_and_the_long_one_when_that_is_jammed():
    def share_on_detour(**overrides):
        simulation = Simulation(level(TWO_WAYS, **overrides))
        simulation.run(1800)
        volumes = {
            turn: row["volume"]
            for (road, turn), row in movements(simulation, "fork").items()
            if road == "into"
        }
        assert simulation.summary()["diversions"] == 0
        return volumes["left"] / sum(volumes.values())

    assert share_on_detour() == 0
    assert (
        0.2
        < share_on_detour(**{"junctions.lights.control": "stop", "settings.stop_time_s": 12})
        < 0.9
    )


def test_a_population_with_destinations_drives_less_far_than_one_that_wanders():
    def km_per_trip(routing):
        simulation = Simulation(
            parse_level(grid_text(3), overrides={"population.routing": routing}), pedestrians=0
        )
        simulation.run(1200)
        summary = simulation.summary()
        return summary["vehicle_km"] / summary["vehicles_left"]

    assert km_per_trip("trips") < 0.8 * km_per_trip("random")


@pytest.mark.parametrize(
    ("top", "keys", "cause"),
    [
        ('arrivals = [{ gate = "wset", per_hour = 1 }]', "", "did you mean 'west'"),
        ('arrivals = [{ gate = "east", per_hour = 1 }]', "one_way = true", "no lane leads in"),
        (
            'arrivals = [{ gate = "east", to = "east", per_hour = 1 }]',
            "",
            "no way from east to east",
        ),
        (
            'arrivals = [{ gate = "east", per_hour = 1, from_s = 9, until_s = 3 }]',
            "",
            "must come after",
        ),
        (
            'pedestrian_arrivals = [{ gate = "east", per_hour = 1 }]',
            'sidewalks = "none"',
            "no sidewalk",
        ),
    ],
)
def test_demand_that_cannot_be_served_is_refused(top, keys, cause):
    with pytest.raises(LevelError, match=cause):
        Simulation(road(keys, top=top))
