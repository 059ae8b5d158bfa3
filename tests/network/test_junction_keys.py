"""Turn bans, offsets, corner radii and popularity, as a level gives them."""

import numpy as np
import pytest
import shapely

from sim3d import LevelError, Simulation
from sim3d.editor import Editor
from sim3d.network import build_network
from sim3d.network.vehicle_kinds import names_of
from tests.levels import level, star
from tests.watching import Watch

CROWD = (
    "population = { vehicles = 14, pedestrians = 20, mix = { car = 3, truck = 1, bicycle = 1 } }"
)


def test_a_banned_turn_is_left_to_the_other_kinds():
    network = build_network(star('banned_turns.west.left = ["truck", "bus"]'))
    kinds = {
        each.turn: names_of(row["kinds"])
        for each, row in zip(network.movements, network.tables.movements, strict=True)
        if each.start == "west"
    }
    assert kinds["left"] == ["car", "suv", "bicycle"] and "truck" in kinds["right"]


def test_a_ban_on_a_turn_that_is_not_there_is_refused():
    with pytest.raises(LevelError, match=r"banned_turns\.west: no way out is 'back'"):
        build_network(star('banned_turns.west.back = ["truck"]'))


@pytest.mark.parametrize("control", ["none", "signal", "mini_roundabout"])
def test_traffic_passes_a_staggered_junction_untouched(control):
    keys = f'control = "{control}"\noffsets_m = {{ north = [-7, 0], south = [7, 0] }}'
    simulation = Simulation(star(keys, top=CROWD))
    ends = {each.name: each.centre[:, 0] for each in simulation.network.layout.streets}
    assert ends["north"].min() < -5 and ends["south"].max() > 5

    Watch(simulation).run(60)
    assert simulation.summary()["trips_completed"] > 3


def test_roads_that_leave_side_by_side_have_a_kerb_between_them():
    layout = build_network(
        level("""
            junctions.fork = { at = [0, 0], offsets_m = { upper = [0, 10], lower = [0, -10] } }
            gates = { west.at = [-200, 0], high.at = [200, 10], low.at = [200, -10] }
            [roads]
            main = { from = "west", to = "fork", lanes = 2, one_way = true }
            upper = { from = "fork", to = "high", one_way = true }
            lower = { from = "fork", to = "low", one_way = true }
        """)
    ).layout
    paved = shapely.union_all(layout.roadways)
    assert shapely.contains_xy(paved, 40, [10, 0, -10]).tolist() == [True, False, True]


def test_one_corner_can_be_wide():
    paved = shapely.union_all(build_network(star("corner_radii_m.west = 25")).layout.roadways)
    corners = shapely.contains_xy(paved, [-9, -9, 9, 9], [-9, 9, 9, -9])
    assert corners.tolist() == [True, False, False, False]


def test_the_population_keeps_to_the_popular_roads():
    editor = Editor.of(star(top="population.vehicles = 8"))
    for road in ("west", "east"):
        editor.set_road(road, popularity=10)
    simulation = Simulation(editor.level)
    across = along = 0
    for _ in range(200):
        now = simulation.snapshot()
        along, across = along + np.sum(abs(now.x) > 30), across + np.sum(abs(now.y) > 30)
        simulation.run(3)
    assert along > 3 * across > 0


def test_a_junctions_keys_follow_its_roads_when_the_editor_splits_them():
    keys = (
        'offsets_m.north = [-7, 0]\ncorner_radii_m.north = 15\nbanned_turns.west.north = ["truck"]'
    )
    editor = Editor.of(star(keys))
    editor.add_crossing((0, 80))
    centre = editor.level.junctions["centre"]
    (road,) = set(editor.level.roads_by_place()["centre"]) - {"west", "east", "south"}
    assert [*centre.offsets_m, *centre.corner_radii_m, *centre.banned_turns["west"]] == [road] * 3
