"""How trips end, what they take, and the time that people lose."""

import numpy as np
import pytest

from sim3d import Scene, Simulation
from sim3d.cli.report import as_text
from sim3d.level import Level, load_level
from sim3d.study import Meter
from tests.levels import bus_street, road, star
from tests.paths import STORED
from tests.simulation.measures.running import lose_the_way, summary_of
from tests.watching import has_crossed

EASTWARD = 'arrivals = [{ gate = "west", to = "east", per_hour = 600, until_s = 60 }]'
TRIP_KEYS = (
    *("trips_completed", "trips_failed", "vehicle_travel_time", "control_delay"),
    *("pedestrian_delay", "pedestrian_crowd_delay", "queue_95_m", "max_queue_m"),
)


def test_travel_time_is_the_mean_time_on_the_street_of_those_who_have_left():
    simulation, seen = Simulation("main_street"), []
    for _ in range(2000):
        simulation.step()
        now = simulation.snapshot()
        seen.append(now.id[now.kind != "pedestrian"])
    ids, ticks = np.unique(np.concatenate(seen), return_counts=True)
    has_left, summary = ~np.isin(ids, seen[-1]), simulation.summary()

    assert summary["trips_completed"] == has_left.sum() > 20
    assert summary["vehicle_travel_time"] == pytest.approx(ticks[has_left].mean() / 10, abs=0.11)


def test_a_trip_that_ends_at_another_gate_has_failed_and_is_not_served():
    simulation = Simulation(road(length=2000, top=EASTWARD))
    with Meter(simulation) as meter:
        simulation.run(90)
        lose_the_way(simulation, "west")
        simulation.run(300)
    summary = simulation.summary()

    assert summary["trips_failed"] == meter.measures["trips_failed"] == summary["vehicles_left"] > 3
    assert (summary["trips_completed"], summary["vehicle_travel_time"]) == (0, None)
    assert meter.measures["vehicle_throughput"] == 0
    assert f"{summary['trips_failed']} trips failed" in as_text(summary, None).splitlines()[1]


def test_a_vehicle_that_is_removed_has_neither_completed_nor_failed():
    scene = Scene(star())
    removed, kept = scene.car("south"), scene.car("north")
    scene.simulation.remove(removed.id)
    scene.run_until(lambda: not kept.is_present)
    summary = scene.simulation.summary()

    assert [summary[k] for k in ("vehicles_left", "trips_completed", "trips_failed")] == [2, 1, 0]
    assert "with care" not in as_text(summary, None)


@pytest.mark.parametrize("takes_any_gate", [False, True])
def test_a_bus_that_had_to_take_any_gate_has_failed(takes_any_gate):
    simulation = Simulation(bus_street("headway_s = 3000"))
    while simulation.summary()["bus_stops_served"] < 2:
        simulation.run(1)
    simulation._world.vehicles["service"]["call"][0] += takes_any_gate
    simulation.run(100)
    summary = simulation.summary()
    assert (summary["trips_failed"], summary["trips_completed"]) == (
        takes_any_gate,
        not takes_any_gate,
    )


def test_the_summary_gives_the_time_asked_at_a_stop_sign():
    for seconds in (0, 2.5):
        level = load_level("crossroads", {"settings.stop_time_s": seconds})
        assert Simulation(level).summary()["stop_time_s"] == seconds


def test_a_lone_walker_loses_the_wait_at_the_kerb_and_nothing_in_crowds():
    scene = Scene.crossroads(green="east-west")
    person = scene.person("east")
    scene.run(20)
    assert scene.simulation.summary()["pedestrian_delay"] == pytest.approx(20)

    scene.run_until(lambda: has_crossed(person))
    for _ in range(2):  # on the street, and gone
        summary = scene.simulation.summary()
        assert summary["pedestrian_delay"] == pytest.approx(summary["pedestrian_wait"])
        assert summary["pedestrian_crowd_delay"] == 0
        if person.is_present:
            scene.simulation.remove(person.id)


def test_time_lost_in_a_crowd_is_what_the_walk_took_beyond_each_persons_own_pace():
    streams = [f'{{ gate = "{a}", to = "{b}", per_hour = 4000, until_s = 120 }}'
               for a, b in (("west", "east"), ("east", "west"))]  # fmt: skip
    top = f"settings.sidewalk_width_m = 2\npedestrian_arrivals = [{', '.join(streams)}]"
    simulation, paces = Simulation(road('sidewalks = "left"', length=60, top=top)), {}
    for _ in range(900):
        simulation.run(1)
        people = simulation._world.people
        paces |= dict(people[["id", "pace"]][people["id"] >= 0].tolist())
    summary = simulation.summary()
    assert summary["pedestrians_left"] == summary["pedestrians_arrived"] == len(paces)

    at_gates_s = simulation._world.stream_states["gate_time"].sum()
    taken_s = (summary["mean_pedestrians"] * 900 + at_gates_s) / len(paces)
    lost_s = taken_s - np.mean(58.5 / np.array([*paces.values()]))
    assert lost_s > 2
    assert summary["pedestrian_crowd_delay"] == pytest.approx(lost_s, rel=0.3)
    assert summary["pedestrian_delay"] == summary["pedestrian_crowd_delay"]


def test_waiting_for_a_bus_or_a_companion_is_no_time_lost_in_crowds():
    top = "population.pedestrians = 12\npopulation.pairs = 0.5\npopulation.errand_m = 900"
    summary = summary_of(bus_street("headway_s = 120", top=top), 3600)
    assert summary["pairs"] > 3 and summary["bus_boardings"] * summary["bus_wait"] > 100
    assert summary["pedestrian_crowd_delay"] < 0.5


def test_the_measures_go_on_across_an_edit():
    unbroken = Simulation("main_street")
    unbroken.run(500)
    edited = unbroken.carried_to(load_level("main_street", {"name": "Renamed"}))
    for seconds, tolerance in ((0, 1e-9), (60, 0.02)):
        for simulation in (unbroken, edited):
            simulation.run(seconds)
        expected = {key: unbroken.summary()[key] for key in TRIP_KEYS}
        assert {key: edited.summary()[key] for key in TRIP_KEYS} == pytest.approx(
            expected, tolerance
        )


def test_trips_that_began_before_an_early_checkpoint_are_in_no_mean():
    simulation = Simulation.load(STORED / "checkpoint_3.ckpt")
    while simulation.summary()["trips_completed"] == 0:
        simulation.step()
    assert simulation.summary()["vehicle_travel_time"] is None
    assert Simulation.load(STORED / "checkpoint_3.ckpt").summary()["pedestrian_delay"] is None

    simulation.run(600)
    assert simulation.summary()["vehicle_travel_time"] > 30


def test_a_trip_whose_gate_an_edit_takes_away_has_failed():
    arrivals = 'arrivals = [{ gate = "west_gate", to = "%s", per_hour = 3000, until_s = 10 }]'
    before = Simulation(star(reach=400, top=arrivals % "north_gate"))
    before.run(25)
    tee = star(reach=400, top=arrivals % "east_gate").model_dump(by_alias=True, exclude_unset=True)
    del tee["gates"]["north_gate"], tee["roads"]["north"]

    after = before.carried_to(Level.model_validate(tee))
    after.run(200)

    assert after.summary()["trips_failed"] == len(before.snapshot()) > 0
