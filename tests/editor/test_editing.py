"""Edits, with no window."""

import shutil

import pytest

from sim3d import Simulation
from sim3d.editor import Editor, Recovery
from sim3d.editor.junctions import timings
from sim3d.files import bundled
from sim3d.level import bundled_levels, load_level


@pytest.fixture
def cross():
    editor = Editor()
    editor.add_road((-100, 0), (100, 0))
    editor.add_road((0, -100), (0, 100))
    return editor


def centre(editor):
    return editor.snap((0, 0)).name


def counts(editor):
    return tuple(len(getattr(editor.level, key)) for key in ("roads", "junctions", "gates"))


def test_two_crossing_roads_make_a_junction_with_gates_sidewalks_and_traffic(cross, tmp_path):
    assert counts(cross) == (4, 1, 4) and len(cross.network.layout.crosswalks) == 4
    town = Simulation(cross.save(tmp_path / "town.toml"))
    town.run(200)
    summary = town.summary()
    assert min(summary["volume"], summary["pedestrian_volume"], summary["errands_done"]) > 5


def test_a_road_that_ends_on_another_splits_it_and_deleting_it_joins_them_again():
    editor = Editor()
    editor.add_road((-100, 0), (100, 0), name="High Street")
    before = editor.document
    [side] = editor.add_road((20, 80), (20, 3))

    assert counts(editor) == (3, 1, 3) and editor.snap((18, 2)).at == (20, 0)
    assert [road.name for road in editor.level.roads.values()].count("High Street") == 2
    editor.delete_road(side)
    assert editor.document == before


def test_a_road_from_a_gate_turns_it_into_a_junction_and_one_through_a_junction_joins_it(cross):
    cross.add_road((103, 2), (100, 100))
    assert counts(cross) == (5, 2, 4)
    cross.add_road((-70, 72), (70, -70))
    assert len(cross.level.roads_by_place()[centre(cross)]) == 6


def test_a_road_passes_under_a_bridge():
    editor = Editor()
    [bridge] = editor.add_road((-150, 0), (150, 0))
    editor.set_road(bridge, via=[(-20, 0, 6), (20, 0, 6)])
    editor.add_road((0, -80), (0, 80))
    assert counts(editor) == (2, 0, 4)


def test_the_pointer_snaps_to_junctions_roads_and_right_angles(cross):
    assert cross.snap((4, -5))[:2] == ((0, 0), "place")
    assert cross.snap((50, 4))[:2] == ((50, 0), "road")
    assert cross.snap((53, 80), start=(50, 0)).at == (50, 80)
    assert cross.snap((53, 2), start=(50, 80)).at == (50, 0)
    assert cross.snap((80, 80), start=(50, 0)).at == (80, 80)


def test_a_junction_moves_and_a_road_bends_and_straightens(cross):
    east = cross.snap((60, 0)).name
    cross.bend_road(east, (60, 0), (60, 12))
    cross.bend_road(east, (58, 10), (60, 15))
    assert cross.level.roads[east].via == [(60, 15)]
    cross.bend_road(east, (60, 15), (60, 1))
    cross.move(centre(cross), (10, 5))
    assert cross.level.roads[east].via == [] and cross.network.layout.junctions[0].at == (10, 5)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda e: e.add_road((0, 0), (100, 12)), "the least is 20"),
        (lambda e: e.add_road((50, 50), (50, 50)), "somewhere other"),
        (lambda e: e.add_road((50, 50), (50, -12)), "too short"),
        (lambda e: e.add_road((50, 50), (float("nan"), 0)), "not within"),
        (lambda e: e.add_road((50, 50), "there"), "a point is two numbers"),
        (lambda e: e.add_road((50, 50), (150, 50), lanes=11), "less than or equal to 10"),
        (lambda e: e.add_road((50, 50), (150, 50), lane=2), "did you mean 'lanes'"),
        (lambda e: e.add_road((50, 50), (150, 50), lanes="2"), "lanes: should be a valid integer"),
        (lambda e: e.set("roads.road_1.to", "nowhere"), "no junction or gate is named"),
        (lambda e: e.move(centre(e), (95, 0)), "too short"),
        (lambda e: e.delete_road("raod_1"), "did you mean 'road_1'"),
        (lambda e: e.set_junction(centre(e), green_s=30), "needs control = 'signal'"),
        (lambda e: e.set("settings.quality", 2), "less than or equal to 1"),
        (lambda e: e.set("settings.quality", object()), "cannot hold"),
        (lambda e: e.add_crossing((50, 50)), "there is no road at"),
    ],
)
def test_an_edit_that_cannot_be_built_says_why_and_changes_nothing(cross, edit, reason):
    before = cross.text()
    with pytest.raises(ValueError, match=reason):
        edit(cross)
    assert (cross.text(), cross.next_undo) == (before, "draw a road")


@pytest.mark.parametrize(("key", "value"), [("gates", 5), ("gates.x", 3), ("roads", 0)])
def test_an_empty_map_refuses_a_value_where_a_table_belongs(key, value):
    editor = Editor()
    with pytest.raises(ValueError, match=f"{key}: should be a table"):
        editor.set(key, value)
    assert not editor.next_undo


def test_none_brings_back_the_default_of_a_dotted_key(cross):
    before = cross.document
    cross.set("settings.speed_limit_kmh", 30)
    cross.set("settings.speed_limit_kmh", None)
    assert cross.document == before


def test_a_change_to_a_building_takes_effect_and_can_be_undone(cross):
    cross.set("buildings", [{"height_m": 9, "outline": [(20, 20), (40, 20), (40, 40)]}])
    cross.set("buildings[0].height_m", 30)
    assert cross.level.buildings[0].height_m == 30
    cross.undo()
    assert cross.document["buildings"][0]["height_m"] == 9


def test_a_new_control_drops_the_old_ones_keys(cross):
    cross.set_junction(centre(cross), control="signal", plan="lpi", green_s=30)
    assert cross.network.controllers
    cross.set_junction(centre(cross), control="roundabout")
    assert cross.document["junctions"][centre(cross)] == {"at": [0, 0], "control": "roundabout"}


def test_each_phases_green_can_be_set_and_a_fixed_cycle_gives_way(cross):
    cross.set_junction(centre(cross), control="signal", plan="scramble", cycle_s=120)
    before = [phase.green_s for phase in timings(cross.network, centre(cross))]
    cross.set_green(centre(cross), 1, 20)
    cross.set_green(centre(cross), 2, 35)
    after = [phase.green_s for phase in timings(cross.network, centre(cross))]
    assert after == pytest.approx([before[0], 20, 35], abs=0.11)


def test_an_edit_can_be_tried_without_being_made(cross):
    cross.undo()
    assert cross.refusal(lambda editor: editor.add_road((0, 50), (0, 0))) == ""
    assert "too short" in cross.refusal(lambda editor: editor.add_road((0, 15), (0, 0)))
    assert counts(cross) == (1, 0, 2) and cross.redo()


def test_unsaved_work_is_found_by_the_next_editor_of_that_level(cross, tmp_path, monkeypatch):
    monkeypatch.setenv("SIM3D_STATE_DIR", str(tmp_path))
    path, recovery = cross.save(tmp_path / "town.toml"), Recovery(cross)
    cross.set("name", "Mine")
    recovery.keep()

    again = Editor(path)
    finder = Recovery(again)
    assert Recovery(Editor()).found() is None
    finder.recover(finder.found())
    assert again.level.name == "Mine" and not again.is_saved
    again.save()
    finder.keep()
    assert not list(tmp_path.rglob("*.json"))


def test_a_damaged_draft_is_refused_by_name_and_kept(cross, tmp_path):
    (tmp_path / "draft.json").write_text('{"version": 2, "level": {')
    with pytest.raises(ValueError, match=r"draft\.json: it is damaged"):
        Recovery(cross).recover(tmp_path / "draft.json")
    assert (tmp_path / "draft.json").exists()


def test_a_one_way_road_can_be_reversed(cross):
    east = cross.snap((60, 0)).name
    cross.set_road(east, one_way=True, lanes=2)
    outward = cross.level.roads[east].start == centre(cross)
    cross.reverse_road(east)
    assert outward and cross.level.roads[east].end == centre(cross)


@pytest.mark.parametrize("signal", [False, True])
def test_a_crossing_can_be_put_in_mid_block(cross, signal):
    name = cross.add_crossing((55, 1), signal)
    [walk] = [each for each in cross.network.layout.crosswalks if each.junction == name]
    assert walk.control == ("signal" if signal else "zebra")


@pytest.mark.parametrize(("drive", "side"), [("right", -1), ("left", 1)])
def test_stops_go_on_the_side_chosen_and_a_line_serves_them(cross, drive, side):
    cross.set("settings.drive", drive)
    cross.add_bus_line([cross.add_bus_stop((x, 5 * side)) for x in (-50, 60)], headway_s=60)
    town = Simulation(cross.level)
    town.run(120)
    assert [stop.at[1] * side > 0 for stop in cross.network.layout.bus_stops] == [True, True]
    assert town.summary()["bus_stops_served"] >= 2


def test_cutting_a_block_keeps_the_signs_and_says_which_stop_it_lost():
    editor = Editor("four_blocks")
    editor.add_road((-90, -45), (0, -45))
    assert editor.notes[0].startswith("Removed bus_stops.mill:")
    assert len(editor.level.bus_lines["ring"].stops) == 5
    [minor] = editor.level.junctions["south"].signs_on
    assert editor.level.roads[minor].end == "south" and minor != "south_st"


def test_undo_and_redo_walk_the_history_and_a_new_edit_ends_the_redo(cross):
    drawn = cross.text()
    cross.clear()
    assert cross.level is None and cross.undo() and cross.text() == drawn
    assert cross.undo() and cross.undo() and not cross.undo() and cross.is_saved
    assert cross.redo() and counts(cross) == (1, 0, 2)
    cross.set("name", "Mine")
    assert not cross.redo() and not cross.is_saved


def test_the_population_follows_the_streets_until_it_is_set(cross):
    before = cross.level.population.vehicles
    cross.add_road((100, 0), (300, 0))
    assert cross.level.population.vehicles > before
    cross.set("population.vehicles", 3)
    cross.add_road((-100, 0), (-300, 0))
    assert cross.level.population.vehicles == 3


@pytest.mark.soak
@pytest.mark.parametrize("name", bundled_levels())
def test_saving_keeps_a_hand_written_files_comments_and_other_lines(name, tmp_path):
    path = shutil.copy(bundled("levels") / f"{name}.toml", tmp_path / "mine.toml")
    before, editor = path.read_text().splitlines(), Editor(path)
    road = next(iter(editor.level.roads))

    editor.set_road(road, name='The "Quay" \\ 碼頭')
    editor.set("settings.quality", 0.9)
    editor.add_road((5000, 0), (5200, 0))
    editor.save()

    after = path.read_text()
    assert all(line[line.index("#") :] in after for line in before if "#" in line)
    assert len([line for line in before if line not in after]) <= 2
    assert load_level(path).model_dump() == editor.level.model_dump()


def test_a_bundled_level_is_never_written_over(tmp_path):
    editor, original = Editor("roundabout"), bundled("levels") / "roundabout.toml"
    (tmp_path / "link.toml").symlink_to(original)
    with pytest.raises(ValueError, match="no file of its own"):
        editor.save()
    for path in (original, tmp_path / "link.toml"):
        with pytest.raises(ValueError, match="never written over"):
            editor.save(path)


def test_an_empty_map_is_saved_and_opened_again(tmp_path):
    editor = Editor()
    editor.set("settings.drive", "left")
    again = Editor(editor.save(tmp_path / "empty.toml"))
    again.add_road((0, 0), (100, 0))
    assert again.level.settings.drive == "left"


def test_accents_typed_as_separate_characters_are_edited_and_saved(cross, tmp_path):
    first, second, *_ = cross.level.roads
    cross.set_road(first, name="Caf\u00e9")
    path = tmp_path / "mine.toml"
    path.write_text(cross.text().replace("\u00e9", "e\u0301"), encoding="utf-8")

    editor = Editor(path)
    editor.set_road(second, name="Mu\u0308hle")
    editor.save()

    assert load_level(path).model_dump() == editor.level.model_dump()
    assert editor.level.roads[second].name == "M\u00fchle"


def test_a_file_changed_from_outside_is_replaced_only_when_forced(cross, tmp_path):
    path = cross.save(tmp_path / "town.toml")
    editor = Editor(path)
    editor.set("name", "Mine")
    path.write_text(theirs := path.read_text() + "# Added in another program\n")

    with pytest.raises(ValueError, match="something else has changed it"):
        editor.save()
    assert path.read_text() == theirs and not editor.is_saved

    editor.save(tmp_path / "copy.toml")
    with pytest.raises(ValueError, match="something else has changed it"):
        editor.save(path)

    editor.save(path, force=True)
    editor.set("name", "Ours")
    assert load_level(editor.save()).name == "Ours"


def test_saving_keeps_a_files_permissions(cross, tmp_path):
    path = cross.save(tmp_path / "town.toml")
    path.chmod(0o600)
    mode = path.stat().st_mode
    cross.set("name", "Mine")
    assert cross.save().stat().st_mode == mode


def test_another_plan_drops_the_head_start(cross):
    cross.set_junction(centre(cross), control="signal", head_start_s=6)
    cross.set_junction(centre(cross), plan="scramble")
    assert cross.level.junctions[centre(cross)].head_start_s is None
