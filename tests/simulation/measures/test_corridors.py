"""Runs of signals along a street: finding them, timing them and tracing them."""

from collections import defaultdict
from statistics import fmean

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.level import load_level
from sim3d.network import build_network
from sim3d.simulation.measures.corridors.finding import find_corridors
from sim3d.study import Meter

EASTBOUND = ["first", "second", "third", "fourth"]


def corridors_of(name, **overrides):
    level = load_level(name, overrides)
    return find_corridors(level, build_network(level))


@pytest.fixture(scope="module")
def watched():
    """A meter, every signal change, and when each vehicle was first seen east of each place."""
    city, changes, passed = Simulation("green_wave", pedestrians=0), [], defaultdict(dict)
    city.on_signal(changes.append)
    with Meter(city) as meter:
        for _ in range(900):
            city.run(1)
            now = city.snapshot()
            for place in (-400, 260):
                is_there = (now.x > place) & (now.x < place + 20) & (np.cos(now.heading) > 0.9)
                for vehicle in now.id[is_there].tolist():
                    passed[vehicle].setdefault(place, now.time)
    return meter, changes, passed


@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_street_of_signals_is_one_corridor_with_two_directions(drive):
    (corridor,) = corridors_of("green_wave", **{"settings.drive": drive})

    assert corridor.street == "The Avenue"
    assert [each.junctions for each in corridor.directions] == [EASTBOUND, EASTBOUND[::-1]]
    assert [stop.at_m for stop in corridor.directions[1].stops] == pytest.approx(
        [0, 180, 360, 540], abs=1
    )


def test_a_corridor_runs_through_a_junction_with_no_signal_and_a_change_of_name():
    changes = {"junctions.second": {"at": [-90, 0]}, "roads.avenue_4.name": "East Road"}
    (corridor,) = corridors_of("green_wave", **changes)

    assert corridor.street == "The Avenue / East Road"
    assert corridor.directions[0].junctions == ["first", "third", "fourth"]


def test_one_signal_is_no_corridor():
    assert corridors_of("main_street") == []


def test_the_travel_time_is_that_of_those_who_drive_the_whole_way(watched):
    meter, _, passed = watched
    whole_s = fmean(at[260] - at[-400] for at in passed.values() if len(at) == 2)
    lead_in_s = 120 / (50 / 3.6)
    ((eastbound_s, westbound_s),) = meter.corridor_times

    assert eastbound_s == pytest.approx(whole_s - lead_in_s, abs=2)
    assert westbound_s > eastbound_s + 15  # the wave runs east


def test_the_bands_are_what_the_signals_showed_and_nobody_passes_on_red(watched):
    meter, changes, _ = watched
    eastbound, crossed = meter.time_spaces[0][0], []
    real = [each for each in changes if each.signal == "third:avenue_3" and each.time > 600.5]
    bands = eastbound.bands[2]
    for line in eastbound.trajectories:
        times, places = np.transpose(line)
        if places[0] < 361 < places[-1]:
            crossed.append(np.interp(361, places, times))

    assert (eastbound.start_s, eastbound.end_s) == (600, 900)
    assert [band.aspect for band in bands[1:]] == [each.state for each in real]
    assert [band.start_s for band in bands[1:]] == pytest.approx([e.time for e in real], abs=1)
    reds = [band for band in bands if band.aspect == "red"]
    assert len(crossed) > 40
    assert not any(red.start_s + 1 < time < red.end_s - 1 for red in reds for time in crossed)
