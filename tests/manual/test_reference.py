"""The reference is that of today's code, and leaves nothing out."""

import dataclasses
import re
import subprocess
import sys

import pytest
import typer.main

from sim3d import Scene, Simulation, Snapshot
from sim3d.cli import app
from sim3d.editor import Editor
from sim3d.level import Level, bundled_levels
from sim3d.machines import CHARTS
from sim3d.machines.drawing.svg import as_svg
from sim3d.simulation.signal_control import Controller, Phase
from sim3d.study import Meter
from tests.manual.pages import PAGES, text_of
from tests.paths import ROOT


def undescribed(names):
    code = " ".join(re.findall(r"`([^`\n]+)`", "\n".join(map(text_of, PAGES))))
    return set(names) - set(re.findall(r"[\w-]+", code))


def test_the_generated_tables_are_up_to_date():
    done = subprocess.run(
        [sys.executable, "-m", "docs.tables", "--check"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{done.stdout}{done.stderr}Run: python -m docs.tables"


@pytest.mark.parametrize("name", CHARTS)
def test_the_diagrams_are_those_that_chart_draws(name):
    assert text_of(ROOT / f"docs/charts/{name}.svg") == as_svg(CHARTS[name]().diagram())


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
