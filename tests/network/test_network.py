"""What is derived from a level, judged by its shapes and by what agents and signals then do."""

import math
from collections import Counter, defaultdict
from itertools import combinations, pairwise
from typing import get_args

import numpy as np
import pytest
import shapely
from numpy.lib.recfunctions import structured_to_unstructured

from sim3d import LevelError, Scene, Simulation
from sim3d.level import bundled_levels, grid_text, load_level, parse_level
from sim3d.level.junction import Control
from sim3d.network import build_network
from sim3d.network.junctions import shape_cache
from sim3d.network.junctions.shaping import MIN_LANE_M, SIGNS
from tests.levels import star

SIGNALISED = ["four_blocks", "old_town"]


@pytest.fixture(scope="module")
def layout():
    return build_network(load_level("four_blocks")).layout


def test_the_middle_has_signals_and_the_inner_streets_have_stop_signs(layout):
    lines = Counter((line.junction, line.control) for line in layout.stop_lines)
    walks = Counter((walk.junction, walk.control) for walk in layout.crosswalks)

    assert (lines["centre", "signal"], walks["centre", "signal"]) == (4 + 2, 4)
    for side in ("north", "east", "south", "west"):
        lanes = 1 + (side in ("north", "south"))  # those two streets have cycle lanes
        assert (lines[side, "stop"], lines[side, "none"], walks[side, "zebra"]) == (lanes, 2, 1)
    assert len(layout.gates) == 4


def test_each_block_is_ringed_by_a_sidewalk(layout):
    assert all(np.allclose(each.kerb[0], each.kerb[-1]) for each in layout.sidewalks)
    middles = [shapely.Polygon(each.kerb).centroid for each in layout.sidewalks]
    assert sorted((round(at.x / 45), round(at.y / 45)) for at in middles) == [
        (-1, -1),
        (-1, 1),
        (1, -1),
        (1, 1),
    ]


@pytest.mark.parametrize("name", SIGNALISED)
def test_crosswalks_run_from_kerb_to_kerb_and_join_up_every_sidewalk(name):
    layout = build_network(load_level(name)).layout
    kerbs = [shapely.LineString(each.kerb) for each in layout.sidewalks]
    links = []
    for walk in layout.crosswalks:
        gaps = [shapely.distance(kerbs, shapely.Point(end)) for end in (walk.start, walk.end)]
        assert max(each.min() for each in gaps) < 0.1
        links.append({each.argmin() for each in gaps})

    reached = {0}
    for _ in kerbs:
        reached = reached.union(*(link for link in links if link & reached))
    assert len(reached) == len(kerbs)


@pytest.mark.parametrize("name", bundled_levels())
def test_stop_lines_lie_on_the_road_and_clear_of_the_crosswalks(name):
    layout = build_network(load_level(name)).layout
    middles = shapely.points([line.middle for line in layout.stop_lines])

    assert shapely.dwithin(shapely.union_all(layout.roadways), middles, 0.01).all()
    assert not any(shapely.dwithin(walk.area, middles, 1).any() for walk in layout.crosswalks)


@pytest.mark.parametrize(
    ("side", "right", "left"),
    [
        ("north", "ring_1", "ring_8"),
        ("east", "ring_3", "ring_2"),
        ("south", "ring_5", "ring_4"),
        ("west", "ring_7", "ring_6"),
    ],
)
def test_an_inner_street_turns_only_right_onto_the_ring(side, right, left):
    scene = Scene("four_blocks")
    with pytest.raises(ValueError, match=f"no legal turn .* {left!r}.*{right}"):
        scene.simulation.add_vehicle(f"{side}_st", side, onto=left)
    car = scene.actor(scene.simulation.add_vehicle(f"{side}_st", side, 10))
    heading = car.heading

    scene.run_until(lambda: car.states[-2:] == ["crossing_junction", "driving"])

    assert "waiting_at_sign" in car.states
    assert math.sin(car.heading - heading) == pytest.approx(-1, abs=0.01)


def test_the_turn_restriction_belongs_to_the_level():
    scene = Scene(load_level("four_blocks", {"junctions.north.turns": {}}))
    car = scene.actor(scene.simulation.add_vehicle("north_st", "north", 10, onto="ring_8"))
    scene.run_until(lambda: car.x < -20)
    assert car.y > 90


def test_every_control_has_a_sign():
    assert set(SIGNS) == set(get_args(Control))


@pytest.mark.parametrize("drive", ["right", "left"])
def test_junctions_of_one_shape_share_only_what_they_would_each_work_out(drive, monkeypatch):
    differences = {
        "settings.drive": drive,
        "junctions.j0_1.control": "stop",
        "junctions.j0_2.green_s": 40,
        "junctions.j1_0.first_green": "ns1_0",
        "junctions.j1_1.turns.ew1_1": ["left"],
        "roads.ns2_3.speed_limit_kmh": 70,
        "roads.ew2_0.sidewalks": "left",
    }
    level = parse_level(grid_text(2, 93.7), overrides=differences)
    monkeypatch.setattr(shape_cache, "MANY_ALIKE", 1)
    shared = build_network(level)
    monkeypatch.setattr(shape_cache, "_shape_key", lambda junction: junction)
    alone = build_network(level)

    for tables in zip(shared.tables, alone.tables, strict=True):
        assert len(tables[0]) == len(tables[1])
        if len(tables[0]):
            numbers = (structured_to_unstructured(t, float) if t.dtype.names else t for t in tables)
            np.testing.assert_allclose(*numbers, rtol=0, atol=1e-8)
    assert shapely.equals_exact(shared.layout.roadways, alone.layout.roadways, 1e-8).all()


def signal_history(level, seconds=300):
    """The layout, and every signal's state at each moment when any changed."""
    simulation = Simulation(level, vehicles=0, pedestrians=0)
    history = {0.0: simulation.snapshot().signals}
    simulation.on_signal(
        lambda change: history.update({change.time: simulation.snapshot().signals})
    )
    simulation.run(seconds)
    return simulation.network.layout, history


def durations(history, signal):
    """How long each state of a signal lasted, the last time it was shown in full."""
    steps = pairwise((time, shown[signal]) for time, shown in history.items())
    changes = [after for before, after in steps if after[1] != before[1]]
    return {state: end - start for (start, state), (end, _) in pairwise(changes)}


@pytest.mark.parametrize("name", SIGNALISED)
def test_only_facing_approaches_go_together_and_never_with_their_own_crosswalk(name):
    layout, history = signal_history(name)
    for shown in history.values():
        going = [line for line in layout.stop_lines if shown.get(line.signal, "red") != "red"]
        for one, other in combinations(going, 2):
            if one.junction == other.junction and one.road != other.road:
                assert math.cos(one.heading - other.heading) < -0.8
        assert all(shown[f"{line.signal}:walk"] == "dont_walk" for line in going)
    for signal in layout.signals:
        assert {"green", "walk"} & {shown[signal] for shown in history.values()}


@pytest.mark.parametrize("kmh", [30, 70])
@pytest.mark.parametrize("name", SIGNALISED)
def test_signals_are_timed_from_the_speed_limit_and_the_geometry(name, kmh):
    layout, history = signal_history(load_level(name, {"settings.speed_limit_kmh": kmh}))
    speed, tick = kmh / 3.6, 0.101

    for line in (line for line in layout.stop_lines if line.signal):
        yellow_s = max(3, 1 + speed / (2 * 3.05))
        assert durations(history, line.signal)["yellow"] == pytest.approx(yellow_s, abs=tick)
    for walk in (walk for walk in layout.crosswalks if walk.signal):
        lasts = durations(history, walk.signal)
        assert lasts["walk"] >= 7
        assert lasts["flashing"] == pytest.approx(math.dist(walk.start, walk.end) / 1.07, abs=tick)


@pytest.mark.parametrize("name", SIGNALISED)
def test_all_red_lets_a_vehicle_clear_and_people_get_three_spare_seconds(name):
    layout, history = signal_history(name)
    lines = [line for line in layout.stop_lines if line.signal]
    ended, greens = defaultdict(lambda: -math.inf), 0
    for (_, before), (time, now) in pairwise(history.items()):
        ended |= {(each, before[each]): time for each in now if now[each] != before[each]}
        for line in (each for each in lines if ended[each.signal, "red"] == time):
            greens += 1
            assert time - ended[f"{line.signal}:walk", "flashing"] >= 3
            for other in (each for each in lines if each.junction == line.junction):
                across_m = math.dist(line.middle, other.middle)
                assert time - ended[other.signal, "yellow"] >= (across_m + 6.1) / (40 / 3.6)
    assert greens >= 2 * len(lines)


def test_kerbs_are_tightened_before_a_road_is_refused_as_too_short():
    def stop_lines_m(reach_m):
        lines = build_network(star(arms="lanes = 2", reach=reach_m)).layout.stop_lines
        return {round(max(map(abs, line.middle)), 1) for line in lines}

    (usual_m,) = stop_lines_m(100)
    (tight_m,) = stop_lines_m(usual_m + MIN_LANE_M - 0.3)
    assert tight_m == pytest.approx(usual_m - 0.6, abs=0.11)
    with pytest.raises(LevelError, match="too short"):
        stop_lines_m(usual_m + MIN_LANE_M - 1)
