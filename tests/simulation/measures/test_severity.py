"""The weight of a conflict."""

import pytest

from sim3d import Simulation
from sim3d.level import load_level
from sim3d.simulation.measures.conflicts.severity import conflict_weight
from sim3d.study import Meter


def test_speed_weighs_as_rosen_and_sander_found():
    at_30, at_40, at_50 = (conflict_weight(kmh / 3.6, person_first=True) for kmh in (30, 40, 50))
    assert at_30 == pytest.approx(1) and 2 < at_50 / at_40 < 3 and 5 < at_50 / at_30 < 6


def test_following_a_vehicle_at_the_limit_counts_for_less_than_being_passed_at_a_crawl():
    assert conflict_weight(50 / 3.6, person_first=False) < conflict_weight(2, person_first=True)


def measured(changes, hours=3):
    simulation = Simulation(load_level("main_street", changes))
    with Meter(simulation) as meter:
        simulation.run(hours * 3600)
    return meter


def hourly(changes):
    return measured(changes).measures["weighted_conflicts"]


@pytest.fixture(scope="module")
def usual():
    return hourly({})


@pytest.mark.soak
def test_faster_traffic_weighs_more(usual):
    assert hourly({"settings.speed_limit_kmh": 72}) > usual


@pytest.mark.soak
def test_a_scramble_at_least_halves_it(usual):
    assert hourly({"junctions.centre.plan": "scramble"}) < usual / 2


@pytest.mark.soak
def test_a_head_start_lowers_it(usual):
    assert hourly({"junctions.centre.plan": "lpi"}) < usual


@pytest.mark.soak
def test_people_who_follow_cars_are_many_of_a_roundabouts_conflicts_and_little_of_its_headline():
    conflicts = measured({"junctions.centre": {"at": [0, 0], "control": "roundabout"}}, 1).conflicts
    following = [each.weight for each in conflicts if not each.person_first]

    assert len(following) > len(conflicts) / 4
    assert sum(following) < sum(each.weight for each in conflicts) / 20
