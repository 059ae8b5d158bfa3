"""The examples in the reference and the design run. `test_guides.py` follows the guides."""

import shlex
import shutil
from pathlib import Path
from unittest.mock import create_autospec

import pytest
from typer.testing import CliRunner

from sim3d import Simulation, view
from sim3d.cli import app
from sim3d.level import parse_level
from tests.manual.pages import GUIDES, PAGES, blocks, file_named_by, for_each
from tests.paths import EXAMPLES


def pages_with(language):
    return for_each([page for page in PAGES if page not in GUIDES and blocks(page, language)])


@pytest.fixture(autouse=True)
def in_an_empty_folder_and_drawing_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "docs/examples")
    # Drawing has tests of its own; here an example runs up to that call, which must be well formed.
    for name in ("require_display", "show", "screenshot", "film", "edit"):
        monkeypatch.setattr(view, name, create_autospec(getattr(view, name)))


@pages_with("python")
def test_python_examples_run_in_order_and_their_assertions_hold(page):
    names = {}
    for number, block in enumerate(blocks(page, "python"), 1):
        exec(compile(block, f"{page.name}, example {number}", "exec"), names)


@pages_with("toml")
def test_example_levels_carry_traffic(page):
    for block in blocks(page, "toml"):
        simulation = Simulation(parse_level(block, page.name))
        simulation.run(120)
        assert simulation.summary()["mean_vehicle_speed"] > 1
        assert simulation.summary()["collisions"] == 0


@pages_with("sh")
def test_example_commands_succeed(page):
    for block in blocks(page, "toml"):
        if name := file_named_by(block):
            Path(name).write_text(block, encoding="utf-8")

    for block in blocks(page, "sh"):
        lines = [shlex.split(line, comments=True) for line in block.splitlines()]
        if all(words[0] == "sim3d" for words in lines):
            for _, *arguments in lines:
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert done.exit_code == 0, done.output
