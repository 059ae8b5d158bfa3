"""Figures for each mode of travel."""

from collections import Counter

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.cli.report import as_text
from sim3d.study import Meter
from tests.levels import road, star
from tests.simulation.measures.running import summary_of

SIGNAL = 'control = "signal"'


def stream(start, end, per_hour, kind=None):
    mix = f", mix.{kind} = 1" if kind else ""
    return f'{{ gate = "{start}_gate", to = "{end}_gate", per_hour = {per_hour}{mix} }}'


def demand(*streams, people=()):
    return f"arrivals = [{', '.join(streams)}]\npedestrian_arrivals = [{', '.join(people)}]"


def metered(level, seconds=600):
    simulation = Simulation(level)
    with Meter(simulation) as meter:
        simulation.run(seconds)
    return meter


def test_each_mode_has_its_own_trips_and_the_streets_count_them():
    streams = """
        arrivals = [
            { gate = "west", per_hour = 300, mix.car = 1 },
            { gate = "east", per_hour = 200, mix.bicycle = 1 },
        ]
        pedestrian_arrivals = [{ gate = "west", per_hour = 100 }]
    """
    summary = summary_of(road('bike_lanes = "both"', 200, streams), 600)
    driving, cycling, bus, walking = summary["modes"].values()

    speeds = [200 / each["travel_time"] for each in (driving, cycling, walking)]
    assert speeds == pytest.approx([12, 4.5, 1.34], rel=0.2)
    assert bus == {"trips": 0, "travel_time": None, "delay": None}
    assert driving["trips"] + cycling["trips"] == summary["trips_completed"]
    counts = {"driving": driving["trips"], "cycling": cycling["trips"], "bus": 0}
    assert summary["streets"] == {"main": counts}
    text = as_text(summary, None)
    assert f"By bicycle       {cycling['trips']} trips: {cycling['travel_time']:.1f} s" in text
    assert "By bus" not in text


def test_a_meter_counts_only_its_stretch_and_has_nothing_for_an_absent_mode():
    rush = '{ gate = "west_gate", to = "east_gate", per_hour = 400, until_s = 60, mix.bicycle = 1 }'
    city = Simulation(star(top=demand(rush, stream("north", "south", 400))))
    city.run(300)
    before = city.summary()
    with Meter(city) as meter:
        city.run(360)

    passed = city.summary()["streets"]["south"]["driving"] - before["streets"]["south"]["driving"]
    assert before["streets"]["east"]["cycling"] > 0 == meter.streets["east"]["cycling"]
    assert meter.streets["south"]["driving"] == meter.measures["driving_trips"] == 10 * passed
    assert meter.measures["cycling_trips"] is meter.measures["walking_conflicts"] is None


@pytest.mark.parametrize(
    ("arms", "driven", "meet"),
    [
        ("", ("north", "south"), True),
        ("", ("north", "east"), True),
        ('bike_lanes = "both"', ("west", "south"), True),
        ('bike_lanes = "both"', ("west", "east"), False),
        ("", ("west", "east"), False),
        ("", ("west", "south"), False),
    ],
    ids=["crossing", "merging", "over a cycle lane", "side by side", "following", "parting"],
)
def test_a_driver_and_a_cyclist_conflict_only_where_their_paths_cross_or_merge(arms, driven, meet):
    streams = demand(stream("west", "east", 300, "bicycle"), stream(*driven, 400, "car"))
    meter = metered(star(arms=arms, reach=80, top=streams), 400)
    measures, is_one_lane = meter.measures, not arms and driven[0] == "west"

    assert (measures["motor_bicycle_conflicts"] > 0) == meet
    assert (measures["shared_lane_encounters"] > 0) == is_one_lane
    assert measures["driving_conflicts"] == measures["cycling_conflicts"]
    assert measures["cycling_conflicts"] == meter.junctions["centre"]["motor_bicycle_conflicts"]
    assert all(0 < each.pet_s <= 5 for each in meter.cyclist_conflicts) and not meter.conflicts


def test_where_the_logs_are_emptied_changes_no_conflict(monkeypatch):
    streams = [stream("west", "east", 300, "bicycle"), stream("west", "south", 400, "car")]
    level = star(arms='bike_lanes = "right"', reach=80, top=demand(*streams))
    whole = metered(level, 200)
    monkeypatch.setattr("sim3d.simulation.measures.metering.BATCH", 50)

    assert metered(level, 200).cyclist_conflicts == whole.cyclist_conflicts != []


def test_a_bicycle_that_passes_a_person_is_not_weighed_as_a_car():
    streams = demand(stream("west", "east", 400, "bicycle"), people=[stream("north", "south", 400)])
    meter = metered(star(reach=60, top=streams), 400)
    measures = meter.measures

    assert measures["bicycle_pedestrian_conflicts"] == measures["walking_conflicts"] > 0
    assert measures["weighted_conflicts"] == measures["pedestrian_conflicts"] == 0
    assert {each.other_mode for each in meter.cyclist_conflicts} == {"walking"}


def test_a_cyclist_is_one_person():
    """People who cross nothing lose nothing, so they only thin out the cyclists' delay."""
    streams = demand(stream("west", "east", 200, "bicycle"), people=[stream("north", "east", 200)])
    city = Simulation(star(SIGNAL, reach=60, top=streams))
    with Meter(city) as meter:
        city.run(600)
    summary = city.summary()

    cyclists, people = summary["vehicles_arrived"], summary["pedestrians_arrived"]
    lost_s = summary["control_delay"] * summary["volume"] + summary["pedestrian_delay"] * people
    assert meter.measures["person_delay"] == pytest.approx(lost_s / (cyclists + people), rel=0.03)


def test_cars_that_stay_parked_do_not_thin_out_the_delay_per_person():
    def delay_s(share):
        top = f"{demand(stream('west', 'east', 400))}\npopulation.parked = {share}"
        level = star(SIGNAL, 'parking = "both"', 100, f"{top}\nsettings.parking_s = 86400")
        return metered(level, 300).measures["person_delay"]

    assert delay_s(1) == pytest.approx(delay_s(0), rel=0.3)


def test_a_crossing_in_two_stages_is_one_crossing_with_both_waits():
    people = '{ gate = "north_gate", to = "south_gate", per_hour = 200, until_s = 200 }'
    centre = f'{SIGNAL}\ntwo_stage = true\ncrosswalks = ["west", "east"]'
    city = Simulation(
        star(centre, "lanes = 3, median_m = 3", reach=60, top=demand(people=[people]))
    )
    stood_s = Counter()
    for _ in range(1000):
        city.run(0.5)
        now = city.snapshot()
        for is_on_island in abs(now.y[now.speed < 0.1]) < 1.5:
            stood_s[is_on_island] += 0.5
    summary = city.summary()
    crosswalks = summary["junctions"]["centre"]["crosswalks"]

    assert sorted(each["over"] for each in crosswalks) == ["east", "west"]
    assert summary["pedestrian_volume"] == summary["modes"]["walking"]["trips"] > 5
    waited_s = summary["pedestrian_wait"] * summary["pedestrian_volume"]
    assert stood_s[np.True_] > 0.2 * waited_s
    assert waited_s == pytest.approx(stood_s.total(), rel=0.1)
    assert summary["pedestrian_delay"] == pytest.approx(summary["pedestrian_wait"], rel=0.05)


def test_traffic_that_is_held_at_a_gate_is_no_quicker_for_it():
    def figures(per_hour):
        top = f'arrivals = [{{ gate = "west", per_hour = {per_hour} }}]'
        return metered(road(length=100, top=top), 200).measures

    light, flood = figures(400), figures(6000)

    assert light["travel_time"] == pytest.approx(light["vehicle_travel_time"], abs=1)
    assert flood["vehicle_travel_time"] < 15 and flood["travel_time"] > 50
