"""Follows the README and each guide as a reader would, with nothing left out or stood in for.

An `sh` block is run line by line. A `python` block is added to the file that it, or an earlier one,
names in its first line, and that file is run. A `text` block quotes the block before it.
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from docs.images.follow_guide import put_on_a_diet
from tests.manual.pages import GUIDES, fenced, file_named_by, for_each
from tests.paths import EXAMPLES, ROOT
from tests.view.conftest import display  # noqa: F401
from tests.view.drawing import editing
from tests.view.driving import opened

DECIMAL = r"[-+]?\d+\.\d+"


def opens_a_window(arguments):
    saves = {"--screenshot", "--record"} & set(arguments)
    return not saves and arguments[:1] in ([], ["view"], ["replay"], ["edit"])


def python(arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def type_in(line, folder, screen):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "sim3d"
    if not opens_a_window(arguments):
        return python(["-m", "sim3d", *arguments], folder)
    env = screen | {"SIM3D_STATE_DIR": str(folder / "state")}
    script = ROOT / "tests/view/watched_command.py"
    with opened(shlex.join(arguments), env, folder, script=script) as window:
        window.quit()
    return ""


def is_quoted(quote, line):
    """Words and counts are the same, and means near: another processor may give another run."""

    def words(text):
        return re.sub(DECIMAL, "0", text).split()

    def figures(text):
        return [float(each) for each in re.findall(DECIMAL, text)]

    return words(quote) == words(line) and figures(quote) == pytest.approx(
        figures(line), rel=0.1, abs=2
    )


@pytest.mark.soak
@for_each(GUIDES)
def test_a_guide_works_as_written(page, tmp_path, display):  # noqa: F811
    shutil.copytree(EXAMPLES, tmp_path / "docs/examples")
    program, printed = None, ""
    for language, block in fenced(page):
        if language == "sh":
            printed = "".join(type_in(line, tmp_path, display) for line in block.splitlines())
        elif language == "python":
            program = file_named_by(block) or program
            with (tmp_path / program).open("a", encoding="utf-8") as file:
                file.write(block)
            printed = python([program], tmp_path)
        elif language == "text":
            lines = iter(printed.splitlines())  # so that the quotes must come in order
            for quote in filter(None, block.splitlines()):
                assert any(is_quoted(quote, line) for line in lines), f"{quote}\nin\n{printed}"
        else:
            assert page.name == "README.md", "only the lines that install, which `.ci/run` runs"


@pytest.mark.soak
def test_the_clicks_of_the_redesign_guide_make_a_road_diet(tmp_path, display):  # noqa: F811
    with editing("road_diet_before", display, tmp_path, (1280, 720)) as drawing:
        put_on_a_diet(drawing)
        road = drawing.level["roads"]["main_2"]
        assert (road["lanes"], road["turn_lane"], road["bike_lanes"]) == (1, True, "both")
        assert len(drawing.level["bus_lines"]) == 2
        drawing.push("Run")
        drawing.window.until(lambda frame: frame["agents"])
