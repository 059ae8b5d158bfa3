"""Cross-sections, land and files, worked with a real mouse and real keys."""

import pytest

from sim3d.editor import Editor
from tests.view.drawing import editing

pytestmark = pytest.mark.soak


def road(drawing):
    return {k: v for k, v in drawing.level["roads"]["road_1"].items() if k not in ("from", "to")}


def test_strips_are_added_dragged_resized_and_mended_after_a_refusal(display, tmp_path):
    with editing("", display, tmp_path, size=(1280, 720)) as drawing:
        drawing.draw((-100, 20), (100, 20))
        drawing.push("Select")
        drawing.click(-40, 20)
        drawing.push("Cycle")
        drawing.push("Parking")
        assert road(drawing) == {"bike_lanes": "right", "parking": "right"}

        (x, y), left_x = drawing.middle_of("cycle_lane strip"), drawing.middle_of("lane strip")[0]
        drawing.drag_pixels((x, y), (left_x - 10, y))
        assert road(drawing) == {"bike_lanes": "left", "parking": "right"}

        (left_x, y), (right_x, _) = (drawing.middle_of("lane strip", which) for which in (0, 1))
        metre_px = (right_x - left_x) / 3.5
        edge_x = right_x + 1.75 * metre_px - 3
        drawing.drag_pixels((edge_x, y), (edge_x + metre_px, y))
        assert road(drawing)["section"][4]["width_m"] == 4.5
        drawing.type("3.5", field="Width, m")
        assert road(drawing) == (built := {"bike_lanes": "left", "parking": "right"})

        drawing.push("Median")
        drawing.push("Turn")
        assert "a road has one median or one turn lane" in drawing.words
        assert road(drawing) == built | {"median_m": 2}
        drawing.click(-40, 90)
        drawing.click(-40, 20)
        drawing.push("median strip")
        drawing.push("Remove median")
        assert road(drawing) == built | {"turn_lane": True}

        drawing.type("99", field="Width, m")
        assert "not 99" in drawing.words
        drawing.push("Revert")
        assert "not 99" not in drawing.words


def test_land_is_drawn_and_removed_and_a_refusal_labels_what_it_names(display, tmp_path):
    with editing("", display, tmp_path, size=(1280, 720)) as drawing:
        drawing.draw((-100, 0), (100, 0))
        drawing.push("Footpath")
        for corner in ((0, 6), (0, 40), (0, -30)):
            drawing.click(*corner)
        drawing.press("BackSpace")
        drawing.click(30, -30)
        drawing.press("Return")
        assert {"footpath_1", "road_1"} <= {*drawing.window.frame["words"]}
        drawing.press("BackSpace", "Return")
        assert len(drawing.level["footpaths"]["footpath_1"]["points"]) == 2

        drawing.push("Square")
        for corner in ((-20, 40), (20, 40), (20, 70), (-20, 70), (-20, 40)):
            drawing.click(*corner)
        drawing.push("Bench")
        drawing.click(10, 55)
        assert len(drawing.level["benches"]) == len(drawing.level["squares"]) == 1

        drawing.push("Remove")
        drawing.click(10, 55)
        drawing.click(10, 55)
        assert drawing.level.keys() & {"benches", "squares", "footpaths"} == {"footpaths"}


def test_a_roundabout_has_a_radius(display, tmp_path):
    with editing("", display, tmp_path) as drawing:
        drawing.draw((-60, 0), (160, 0))
        drawing.draw((60, 100), (60, -100))
        drawing.push("Select")
        drawing.click(60, 0)
        drawing.push("Roundabout")
        x, y = drawing.middle_of("##Radius")
        drawing.window.click(x - 30, y)
        assert 15 < next(iter(drawing.level["junctions"].values()))["radius_m"] < 30


def test_a_level_is_opened_from_a_list_of_files(display, tmp_path):
    (tmp_path / "towns").mkdir()
    saved = Editor("crossroads")
    saved.save(tmp_path / "towns" / "50% <b>.toml")
    (tmp_path / "broken.toml").write_text("version = ")
    with editing("", display, tmp_path) as drawing:
        drawing.push("Open")
        drawing.push("broken.toml")
        assert "not valid TOML" in drawing.words
        drawing.push("towns")
        drawing.push("50% <b>.toml")
        assert drawing.level == saved.document
