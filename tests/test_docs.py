"""The documentation's examples run, and its reference tables leave nothing out."""

import dataclasses
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path
from unittest.mock import create_autospec

import pytest
import typer.main
from typer.testing import CliRunner

from sim3d import Scene, Simulation, Snapshot, view
from sim3d.cli import app
from sim3d.editor import Editor
from sim3d.level import Level, bundled_levels, parse_level
from sim3d.machines import CHARTS
from sim3d.machines.drawing.svg import as_svg
from sim3d.simulation.signal_control import Controller, Phase
from sim3d.study import Meter
from tests.paths import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def undescribed(names):
    code = " ".join(re.findall(r"`([^`\n]+)`", "\n".join(map(text_of, PAGES))))
    return set(names) - set(re.findall(r"[\w-]+", code))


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
        if name := re.match(r"# (\S+\.toml)\n", block):
            Path(name[1]).write_text(block, encoding="utf-8")

    for block in blocks(page, "sh"):
        lines = [shlex.split(line, comments=True) for line in block.splitlines()]
        if all(words[0] == "sim3d" for words in lines):
            for _, *arguments in lines:
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


def test_the_readme_lists_every_page():
    links = [f"]({page.relative_to(ROOT).as_posix()})" for page in PAGES[1:]]
    assert [link for link in links if link not in text_of(PAGES[0])] == []


def test_the_readme_gives_its_two_commands_for_windows_too():
    def for_windows(line):
        return line.replace("python3", "py").replace(" &&", ";").replace("/bin/", "\\Scripts\\")

    commands = "".join(blocks("README.md", "bash"))
    assert blocks("README.md", "powershell") == [for_windows(commands)]


@pytest.mark.parametrize("name", CHARTS)
def test_the_diagrams_are_those_that_chart_draws(name):
    assert text_of(f"docs/charts/{name}.svg") == as_svg(CHARTS[name]().diagram())


@pytest.mark.parametrize("chart", CHARTS.values())
def test_every_percept_and_behaviour_is_described(chart):
    assert not undescribed([*chart().percepts, *chart().machine.paths])
    assert not undescribed([*chart.behaviours, *chart.readings])


def test_every_key_of_a_level_and_every_bundled_level_is_described():
    schema = Level.model_json_schema()
    keys = [key for part in (schema, *schema["$defs"].values()) for key in part["properties"]]
    assert not undescribed(keys)
    assert not undescribed(bundled_levels())


def test_every_command_and_option_is_described():
    def names(command):
        yield from (word for each in command.params for word in each.opts if word[0] == "-")
        for name, inner in getattr(command, "commands", {}).items():
            yield from (name, *names(inner))

    assert not undescribed(names(typer.main.get_command(app)))


def test_every_public_member_is_described():
    def members(*classes):
        return [name for each in classes for name in dir(each) if name[0] != "_"]

    columns = [field.name for field in dataclasses.fields(Snapshot)]
    assert not undescribed(members(Simulation, Scene) + columns)
    assert not undescribed(members(Editor))
    assert not undescribed([*members(Controller), *Phase._fields])


def test_every_measure_is_described():
    summary = Simulation().summary()
    junction = summary["junctions"]["centre"]
    keys = [*summary, *junction, *junction["movements"][0], *junction["crosswalks"][0]]
    assert not undescribed(keys)


def test_every_measure_of_a_study_is_described():
    with Meter(Simulation("main_street")) as meter:
        pass
    assert not undescribed(meter.measures)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_file_that_is_named_exists(page):
    paths = [path.as_posix() for top in ("sim3d", "tests") for path in (ROOT / top).rglob("*.py")]
    named = re.findall(r"`((?:\w+/)*\w+\.py)`", text_of(page))
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_no_folder_of_the_source_has_more_than_twenty_files():
    counts = Counter(path.parent for path in ROOT.glob("sim3d/**/*.py"))
    assert {folder: count for folder, count in counts.items() if count > 20} == {}
