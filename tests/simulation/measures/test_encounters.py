"""Post-encroachment times, on scenes whose answers can be worked out by hand."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation
from sim3d.geometry.encroachment import FOOTSTEP
from sim3d.geometry.footprints import boxes
from sim3d.jit import new_table
from sim3d.level import load_level
from sim3d.simulation.measures.conflicts.encounters import Encounters
from sim3d.study import Meter
from tests.levels import road

TICK_S = 0.1
TICKS = np.arange(1200)


def track(agent, start, velocity, size, place=0):
    steps = new_table(len(TICKS), FOOTSTEP, id=agent, tick=TICKS, place=place)
    steps["speed"] = np.hypot(*velocity)
    centres = np.array(start) + np.outer(TICKS * TICK_S, velocity)
    steps["box"] = boxes(centres, np.tile(velocity / np.hypot(*velocity), (len(TICKS), 1)), *size)
    return steps


def car(nose_at_s, agent=1, place=0):
    """4 m by 2 m, eastbound at 10 m/s. It covers the person's line for 0.45 s from then."""
    return track(agent, (-2.25 - 10 * nose_at_s, 0), np.array([10.0, 0]), (4, 2), place)


# Northbound at 1.25 m/s, and in the car's path from 19 s to 21 s.
PERSON = track(9, (0, -25), np.array([0, 1.25]), (0.5, 0.5))


def encounters(vehicles, people=PERSON, cuts=()):
    found, ends = Encounters(TICK_S), [*sorted(cuts), TICKS[-1]]
    for after, end in zip([-1, *ends], ends, strict=False):
        batch = (
            each[(after < each["tick"]) & (each["tick"] <= end)] for each in (vehicles, people)
        )
        found.add(*batch, end)
    return found.found


@pytest.mark.parametrize("gap_s", [0.4, 1.0, 1.5, 2.8])
def test_a_car_that_comes_after_a_person_has_left_its_path(gap_s):
    (met,) = encounters(car(21 + gap_s))
    assert met.pet_s == pytest.approx(gap_s, abs=TICK_S + 1e-9) and met.person_first
    assert (met.vehicle, met.person, met.x, met.speed) == (1, 9, 0, 10)
    assert met.y == pytest.approx(1.2, abs=0.1)


@pytest.mark.parametrize("gap_s", [0.4, 2.0, 2.8])
def test_a_person_who_steps_in_after_a_cars_tail_has_passed(gap_s):
    (met,) = encounters(car(19 - 0.45 - gap_s))
    assert met.pet_s == pytest.approx(gap_s, abs=TICK_S + 1e-9) and not met.person_first


@pytest.mark.parametrize("nose_at_s", [26.2, 13.3])
def test_more_than_five_seconds_apart_is_no_conflict(nose_at_s):
    assert encounters(car(nose_at_s)) == []


def test_a_hit_is_zero():
    assert [met.pet_s for met in encounters(car(20))] == [0]


def test_passing_close_beside_someone_is_no_conflict_and_nor_is_another_junction():
    alongside = track(9, (-20, 1.3), np.array([1.25, 0]), (0.5, 0.5))
    assert encounters(car(16), alongside) == encounters(car(22, place=1)) == []


def test_each_pair_counts_once():
    stream = np.concatenate([car(at, agent) for agent, at in enumerate((17, 22, 23.5, 26))])
    assert [met.vehicle for met in sorted(encounters(stream))] == [0, 1, 2]


def test_the_same_two_meeting_a_minute_later_count_again():
    def twice(steps):
        first = steps[:600]
        again = first.copy()
        again["tick"] += 600
        return np.concatenate([first, again])

    assert len(encounters(twice(car(22)), twice(PERSON))) == 2


@settings(max_examples=30)
@given(nose_at_s=st.floats(15, 25), cuts=st.sets(st.integers(140, 260), max_size=6))
def test_where_the_batches_are_cut_changes_nothing(nose_at_s, cuts):
    assert encounters(car(nose_at_s), cuts=cuts) == encounters(car(nose_at_s))


def bodies(now, rows):
    ahead = np.exp(1j * now.heading[rows])[:, None]
    corners = np.array([1, 1, -1, -1]) * now.length[rows, None] / 2
    corners = corners + 1j * np.array([1, -1, -1, 1]) * now.width[rows, None] / 2
    corners = (now.x[rows] + 1j * now.y[rows])[:, None] + corners * ahead
    return shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))


def searched(city, ticks):
    """A meter; the least time between each two, by a search of all snapshots; and the people."""
    logs = [], []
    with Meter(city) as meter:
        for tick in range(ticks):
            city.step()
            now = city.snapshot()
            for log, rows in zip(
                logs, (now.kind != "pedestrian", now.kind == "pedestrian"), strict=True
            ):
                log.append((np.full(rows.sum(), tick), now.id[rows], bodies(now, rows)))

    (v_tick, v_id, v_body), (p_tick, p_id, p_body) = (
        map(np.concatenate, zip(*log, strict=True)) for log in logs
    )
    person, vehicle = shapely.STRtree(v_body).query(p_body)
    is_soon = abs(v_tick[vehicle] - p_tick[person]) <= 51
    person, vehicle = person[is_soon], vehicle[is_soon]
    is_over = shapely.intersects(p_body[person], v_body[vehicle])
    expected = {}
    for p, v in zip(person[is_over], vehicle[is_over], strict=True):
        pet_s = round((abs(v_tick[v] - p_tick[p]) - 1) * TICK_S, 9)
        expected[v_id[v], p_id[p]] = min(pet_s, expected.get((v_id[v], p_id[p]), 9))
    return meter, expected, (p_tick, p_id, p_body)


def test_crossings_of_a_shared_street_have_the_conflicts_that_a_search_finds(monkeypatch):
    monkeypatch.setattr("sim3d.simulation.measures.metering.BATCH", 100)
    top = "population = { vehicles = 4, pedestrians = 12, errands = 1 }"
    meter, expected, _ = searched(Simulation(road("shared = true", length=120, top=top)), 900)

    assert {each[1:3]: each.pet_s for each in meter.conflicts} == expected
    assert {each.person_first for each in meter.conflicts} == {True, False}
    assert meter.measures["pedestrian_conflicts"] == pytest.approx(40 * len(meter.conflicts))


@pytest.mark.soak
@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_city_has_the_conflicts_that_a_search_of_all_its_snapshots_finds(drive):
    level = load_level("four_blocks", {"settings.drive": drive, "bus_lines": {}, "bus_stops": {}})
    meter, expected, (p_tick, p_id, p_body) = searched(Simulation(level), 1200)

    assert len(expected) > 3
    cycled = [each for each in meter.cyclist_conflicts if each.other_mode == "walking"]
    assert {each[1:3]: each.pet_s for each in (*meter.conflicts, *cycled)} == expected
    for each in meter.conflicts:
        then = (p_id == each.person) & (p_tick == round(each.time / TICK_S) - 1)
        assert p_body[then][0].contains(shapely.Point(each.x, each.y))
