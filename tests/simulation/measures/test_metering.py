"""The measures of a stretch of a run."""

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.level import load_level
from sim3d.study import Meter


def metered(simulation, seconds):
    with Meter(simulation) as meter:
        simulation.run(seconds)
    return meter.measures


def test_a_meter_leaves_the_run_and_its_summary_alone():
    plain, watched = Simulation("crossroads"), Simulation("crossroads")
    plain.run(410)
    watched.run(400)
    measures = metered(watched, 10)

    assert watched.summary() == plain.summary()
    assert measures["max_queue_m"] < plain.summary()["max_queue_m"]


def test_over_a_whole_run_it_agrees_with_the_summary():
    city = Simulation("crossroads")
    measures, summary = metered(city, 900), city.summary()

    assert measures["vehicle_delay"] == pytest.approx(summary["control_delay"])
    assert measures["vehicle_throughput"] == 4 * summary["vehicles_left"]
    assert "ABCDEF"[measures["level_of_service"] - 1] == summary["level_of_service"]
    for key in (
        *("vehicle_travel_time", "pedestrian_wait", "pedestrian_delay", "pedestrian_crowd_delay"),
        *("mean_queue", "queue_95_m", "max_queue_m"),
    ):
        assert measures[key] == pytest.approx(summary[key])


def test_a_jam_that_cleared_during_the_warm_up_is_left_out():
    rush = [{"gate": "west", "per_hour": 4000, "until_s": 200}, {"gate": "north", "per_hour": 200}]
    city = Simulation(load_level("main_street", {"arrivals": rush}))
    city.run(900)
    measures = metered(city, 900)

    assert city.summary()["control_delay"] > 60 > 30 > measures["vehicle_delay"]
    assert measures["queue_95_m"] <= measures["max_queue_m"] < 60 < city.summary()["queue_95_m"]
    assert measures["vehicle_demand"] < 300


def test_waits_at_a_gate_are_delay_and_those_left_there_are_unserved():
    flood = [{"gate": "west", "per_hour": 5000}]
    measures = metered(Simulation(load_level("main_street", {"arrivals": flood})), 900)

    assert measures["unserved_vehicles"] > 700 and measures["vehicle_delay"] > 250
    assert measures["vehicle_throughput"] < measures["vehicle_demand"] / 2


def test_with_people_alone_the_delay_per_person_is_their_wait():
    city = Simulation(load_level("main_street", {"arrivals": []}))
    measures = metered(city, 1800)

    assert measures["vehicle_delay"] is None and measures["pedestrian_conflicts"] == 0
    assert measures["person_delay"] == pytest.approx(measures["pedestrian_wait"], rel=0.1)


@pytest.mark.soak
@pytest.mark.parametrize("changes", [{}, {"bus_lines": {}}])
def test_the_delay_of_bus_passengers_counts(changes):
    city = Simulation(load_level("rainy_rush_hour", changes))
    queued_s = 0
    with Meter(city) as meter:
        for _ in range(900):
            city.run(1)
            now = city.snapshot()
            is_held = np.isin(now.state, ["yielding", "queuing", "waiting_at_sign"])
            queued_s += now.passengers[is_held & (now.speed < 0.5)].sum()
    each_s, summary = meter.measures["person_delay"], city.summary()
    _, driving_s, _, _ = city._places.accounts()[:, -1]
    walking_s = summary["pedestrian_delay"] * summary["pedestrians_arrived"]

    travellers = 1.2 * summary["vehicles_arrived"] + summary["pedestrians_arrived"]
    riding_s = each_s * travellers - 1.2 * driving_s - walking_s
    assert (queued_s > 0) == (not changes)
    assert queued_s - 1e-6 <= riding_s <= queued_s + 60 * summary["bus_boardings"] + 1e-6
