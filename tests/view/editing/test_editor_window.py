"""The editor, worked with a real mouse and real keys."""

import subprocess

import pytest

from sim3d import Simulation
from sim3d.editor import Editor
from sim3d.level import load_level
from sim3d.recording import record
from tests.auditor import Run, audit
from tests.view.drawing import editing


def lanes(drawing):
    return sorted(road.get("lanes", 1) for road in drawing.level["roads"].values())


@pytest.mark.soak
def test_a_newcomer_draws_a_signalised_crossroads_saves_it_and_runs_it(display, tmp_path):
    with editing("", display, tmp_path) as drawing:
        drawing.draw((-90, 0), (90, 3))
        drawing.click(0, -100)
        drawing.point_at(4, 100)
        assert "200 m  90°" in drawing.words
        drawing.click(4, 100)
        assert [len(drawing.level[key]) for key in ("roads", "junctions", "gates")] == [4, 1, 4]

        drawing.push("Select")
        drawing.click(0, 0)
        drawing.push("Signal")
        drawing.click(-60, 0)
        drawing.push("More")
        assert lanes(drawing) == [1, 1, 1, 2]
        drawing.push("Undo")
        assert lanes(drawing) == [1, 1, 1, 1]
        drawing.control("y")
        assert lanes(drawing) == [1, 1, 1, 2]

        drawing.push("Save")
        drawing.type("town")
        drawing.press("space")
        before = drawing.window.frame["agents"]
        assert drawing.window.until(lambda frame: frame["time"] > 1)["agents"] != before
        drawing.press("Escape")  # the first only lets go of the road
        drawing.window.quit()

    level = load_level(tmp_path / "town.toml")
    assert [junction.control for junction in level.junctions.values()] == ["signal"]
    summary = record(Simulation(level), 600, tmp_path / "run")
    assert (
        summary["volume"] > 50 and summary["pedestrian_volume"] > 10 and not summary["collisions"]
    )
    assert audit(Run(tmp_path / "run"), max_wait=300)["faults"] == {}


@pytest.mark.soak
def test_dragging_typing_placing_and_a_refusal(display, tmp_path):
    with editing("four_blocks", display, tmp_path, size=(1280, 720)) as drawing:
        original = drawing.level
        drawing.drag((0, 0), (6, 4))
        assert drawing.level["junctions"]["centre"]["at"] == pytest.approx([6, 4], abs=1)
        drawing.control("z")
        drawing.drag((0, 45), (9, 45))
        assert len(drawing.level["roads"]["north_st"]["via"]) == 1
        drawing.control("z")

        drawing.push("Road")
        drawing.click(0, 0)
        drawing.click(70, 12)
        assert "degrees; the least is 20" in drawing.words and drawing.level == original
        drawing.press("Escape", "Escape")

        drawing.click(0, -45)
        drawing.type("Wasd Way <b> 100%s", field="Name")
        assert drawing.level["roads"]["south_st"]["name"] == "Wasd Way <b> 100%s"
        drawing.push("City settings")
        drawing.push("Remove everyone")
        for tool, at in (("Vehicle", (1.75, 45)), ("Person", (6, 30))):
            drawing.push(tool)
            drawing.click(*at)
        placed = [place for _, *place in drawing.window.frame["agents"]]
        assert placed == [pytest.approx([1.75, 45], abs=1), pytest.approx([6, 30], abs=1)]
        drawing.push("Remove")
        drawing.click(1.75, 45)
        assert len(drawing.window.frame["agents"]) == 1


@pytest.mark.soak
def test_closing_asks_first_and_work_survives_a_killed_process(display, tmp_path):
    with editing("", display, tmp_path) as drawing:  # leaving the block kills it
        drawing.draw((-90, 0), (90, 0))
        drawn = drawing.level
        drawing.press("Escape", "Escape")
        assert "Save your changes?" in drawing.words
        drawing.push("Cancel")

    with editing("", display, tmp_path) as drawing:
        assert "Unsaved work was found" in drawing.words
        drawing.push("Recover")
        assert drawing.level == drawn
        drawing.press("Escape", "Escape")
        x, y = map(round, drawing.window.frame["buttons"]["Discard"][0])
        drawing.window.xdotool("mousemove", "--window", drawing.window.id, x, y, "click", 1)
        drawing.window.until(lambda frame: "digest" in frame)

    assert not list((tmp_path / "state").rglob("*.json"))


@pytest.fixture
def keyboard(display):
    """Changes the layout, for this test."""

    def lay_out(country):
        subprocess.run(["setxkbmap", country], env=display, check=True)

    yield lay_out
    lay_out("us")


@pytest.mark.soak
@pytest.mark.parametrize("country", ["de", "fr"])
def test_shortcuts_go_by_the_letter_on_the_key(display, tmp_path, keyboard, country):
    keyboard(country)
    with editing("", display, tmp_path) as drawing:
        drawing.draw((-90, 0), (90, 0))
        drawn = drawing.level
        drawing.control("z")
        assert not drawing.level.get("roads")
        drawing.control("y")
        assert drawing.level == drawn


@pytest.mark.soak
def test_a_macs_command_key_saves_and_a_file_changed_meanwhile_is_asked_about(display, tmp_path):
    path = Editor("crossroads").save(tmp_path / "town.toml")
    with editing("town.toml", display, tmp_path) as drawing:
        camera = drawing.window.frame["camera"]
        drawing.push("Clear map")
        path.write_text(theirs := path.read_text() + "# Added in another program\n")

        drawing.control("s", modifier="super")
        assert "The file has changed" in drawing.words and path.read_text() == theirs
        assert drawing.window.frame["camera"] == camera

        drawing.push("Replace")
        assert Editor(path).level is None
