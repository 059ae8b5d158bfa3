"""Traffic goes on across an edit."""

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.editor import Editor
from tests.watching import Standstills, Watch


def running(level="four_blocks", seconds=200):
    editor = Editor(level)
    city = Simulation(editor.level, network=editor.network)
    city.run(seconds)
    return editor, city


def assert_in_place(before, after, ids):
    rows = [np.isin(now.id, ids) for now in (before, after)]
    for column in ("id", "x", "y", "heading"):
        assert getattr(before, column)[rows[0]].tolist() == getattr(after, column)[rows[1]].tolist()


@pytest.mark.parametrize("level", ["four_blocks", "crossroads"])
def test_after_a_change_of_name_the_run_goes_on_as_it_would_have(level):
    editor, city = running(level)
    editor.set_road(next(iter(editor.level.roads)), name="New Street")

    renamed = city.carried_to(editor.level)

    for each in (city, renamed):
        each.run(2)
    assert renamed.snapshot().id.tolist() == city.snapshot().id.tolist()
    assert renamed.snapshot().x == pytest.approx(city.snapshot().x, abs=0.5)
    assert renamed.summary()["volume"] == city.summary()["volume"]


@pytest.mark.soak
@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.set_junction("centre", green_s=45),
        lambda editor: editor.set_junction("centre", plan="lpi"),
        lambda editor: editor.set("settings.speed_limit_kmh", 20),
    ],
)
def test_a_change_of_timing_or_speed_keeps_everyone_as_they_are(edit):
    editor, city = running()
    before, digest = city.snapshot(), city.digest()
    edit(editor)

    changed = city.carried_to(editor.level)

    after = changed.snapshot()
    assert_in_place(before, after, before.id)
    assert (after.time, after.signals) == (before.time, before.signals)
    assert (after.state.tolist(), after.speed.tolist()) == (
        before.state.tolist(),
        before.speed.tolist(),
    )
    assert changed.summary()["bus_passengers"] == city.summary()["bus_passengers"] > 0
    assert city.digest() == digest
    Watch(changed).run(10)


@pytest.mark.soak
@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.add_road((45, 90), (45, 170)),
        lambda editor: editor.set_road("east_way", lanes=2),
        lambda editor: editor.delete_road("east_way"),
        lambda editor: editor.move("north_east", (100, 100)),
    ],
)
def test_after_a_change_of_shape_those_on_untouched_streets_stay_and_traffic_flows(edit):
    editor, city = running()
    before = city.snapshot()
    edit(editor)

    changed = city.carried_to(editor.level)

    elsewhere = before.id[(before.x < -15) | (before.y < -15)]
    assert len(elsewhere) > 40
    assert_in_place(before, changed.snapshot(), elsewhere)
    Watch(changed).run(5)
    standing = Standstills(changed)
    for _ in range(60):
        changed.run(10)
        standing.check(changed.snapshot(), limit_s=200)
    now, summary = changed.snapshot(), changed.summary()
    here = (now.kind == "pedestrian").sum() + summary["bus_passengers"]
    assert here == summary["pedestrians_arrived"] - summary["pedestrians_left"]
    assert summary["collisions"] == 0 and len(now) - summary["parked"] == pytest.approx(116, abs=4)


def test_people_who_wait_at_a_signal_cross_once_it_is_gone():
    editor, city = running()
    city.run(15)
    now = city.snapshot()
    waiting = now.id[now.state == "waiting_for_walk"]
    editor.set_junction("centre", control="stop")

    changed = city.carried_to(editor.level)
    changed.run(40)

    assert len(waiting) and "waiting_for_walk" not in changed.snapshot().state


def test_changing_the_side_of_the_road_starts_afresh():
    editor, city = running("old_town", 20)
    editor.set("settings.drive", "left")
    assert city.carried_to(editor.level).digest() == Simulation(editor.level).digest()


@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.move("centre", (15, 10)),
        lambda editor: editor.set_junction("centre", control="roundabout"),
    ],
    ids=["moved", "roundabout"],
)
def test_nobody_is_lost_while_their_road_remains(edit):
    editor, city = running("main_street")
    edit(editor)

    changed = city.carried_to(editor.level, editor.network)

    assert changed.snapshot().id.tolist() == city.snapshot().id.tolist()
    Watch(changed).run(2)


def test_a_driver_whose_lane_goes_is_put_in_one_for_their_turn():
    editor, city = running("road_diet_before")
    for road in ("main_4", "main_3"):
        editor.set_road(road, lanes=1, turn_lane=True, bike_lanes="both")

    changed = city.carried_to(editor.level, editor.network)
    changed.run(120)

    assert changed.summary()["trips_failed"] == changed.summary()["diversions"] == 0
