"""The `sim3d` command, run as a user runs it."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from sim3d import Simulation, view
from sim3d.cli import app
from sim3d.level import load_level
from sim3d.machines import CHARTS
from sim3d.study import validation
from tests.paths import ROOT

SIM3D = [sys.executable, "-m", "sim3d"]
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")


def test_run_prints_a_summary_and_counts_those_who_do_not_fit(command, tmp_path):
    done = command("run", "old_town", "--seconds", 5, "--vehicles", 5000)

    assert done.returncode == 0
    assert done.stdout.startswith("Old town: 5 s, seed 1\n")
    assert "waiting to enter" in done.stdout
    assert "Simulating" not in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.soak
def test_the_summary_gives_the_measures_and_the_worst_junctions(command):
    text = command("run", "--seconds", 300).stdout
    summary = json.loads(command("run", "--seconds", 300, "--json").stdout)

    head, table = (
        [" ".join(line.split()) for line in part.splitlines()] for part in text.split("\n\n")
    )
    assert {
        "Control delay {control_delay:.1f} s a vehicle and junction, "
        "level of service {level_of_service}".format(**summary),
        "Pedestrian wait {pedestrian_wait:.1f} s a crossing".format(**summary),
        "Gate wait {gate_wait:.1f} s a vehicle".format(**summary),
        "Diversions {diversions}".format(**summary),
    } <= set(head)
    junctions = summary["junctions"]
    worst = sorted(junctions, key=lambda name: junctions[name]["control_delay"], reverse=True)
    assert [row.split()[0] for row in table[1:-1]] == worst[:8]
    assert table[1] == (
        "centre {volume} {control_delay:.1f} s {level_of_service} {max_queue_m:.0f} m "
        "{pedestrian_volume} {pedestrian_wait:.1f} s"
    ).format(**junctions["centre"])
    assert table[-1].startswith("and 1 more")


def test_a_mean_over_nobody_is_a_dash(command_here):
    text = " ".join(command_here("run", "crossroads", "--seconds", 0).stdout.split())
    assert "Control delay - Pedestrian wait -" in text and text.endswith("centre 0 - - 0 m 0 -")


@pytest.mark.parametrize("key", ["arrivals[1].per_hour", "arrivals.1.per_hour"])
def test_set_reaches_into_a_list(key):
    rates = [stream.per_hour for stream in load_level("crossroads").arrivals]
    rates[1] = 7
    assert [stream.per_hour for stream in load_level("crossroads", {key: 7}).arrivals] == rates


def test_check_names_the_junctions_that_act_as_one(command_here):
    _, joined = command_here("check", "left_town").stdout.splitlines()
    assert joined.startswith("stagger_north and stagger_south are too close")
    assert "act as one" in joined and "act as one" not in command_here("check", "old_town").stdout


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """Runs `sim3d view` up to the point of drawing, and returns the simulation to be drawn."""

    def run(*arguments):
        drawn = []
        monkeypatch.setattr(
            view, "screenshot", lambda simulation, *_, **__: drawn.append(simulation)
        )
        words = ["view", *arguments, "--screenshot", tmp_path / "city.png"]
        CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)
        return drawn[0]

    return run


@pytest.mark.soak
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("level", ["four_blocks", "crossroads"])
def test_the_view_opens_on_a_busier_junction_than_usual(opened, level, seed):
    def vehicles_at_the_middle(simulation, after_s):
        simulation.run(after_s)
        now = simulation.snapshot()
        return np.sum((np.hypot(now.x, now.y) < 40) & (now.kind != "pedestrian"))

    other = Simulation(level, seed)
    usual = np.mean([vehicles_at_the_middle(other, 5) for _ in range(60)])

    assert vehicles_at_the_middle(opened(level, "--seed", seed), 0) > usual


def test_the_view_opens_on_the_same_moment_each_time_or_on_the_one_asked_for(opened):
    assert opened().digest() == opened().digest()
    assert [opened("--at", at).time for at in (0, 12.3)] == [0, 12.3]


def test_the_view_does_not_wait_for_an_empty_level_to_be_busy(opened):
    assert opened("--vehicles", 0, "--pedestrians", 0).time == 120


def test_validate_marks_a_result_out_of_range_and_fails(monkeypatch):
    results = [validation.Result(name, 1, 0, high, 1, "s") for name, high in (("a", 2), ("b", 0.5))]
    monkeypatch.setattr(validation, "EXPERIMENTS", [lambda: results])

    done = CliRunner().invoke(app, ["validate"])

    assert done.exit_code == 1
    assert ["OUT OF RANGE" in row for row in done.stdout.splitlines()[1:]] == [False, True]


@pytest.mark.soak
def test_every_validation_result_is_in_range_and_in_the_docs(command):
    done = command("validate", "--json")

    results = json.loads(done.stdout)
    table = (ROOT / "docs/measured/validation.txt").read_text(encoding="utf-8")
    assert [row for row in results if not row["low"] <= row["measured"] <= row["high"]] == []
    assert {tuple(row) for row in results} == {
        ("name", "measured", "low", "high", "reference", "unit")
    }
    assert [row["name"] for row in results] == re.findall(r"^\| (.+?) \| \d", table, re.M)
    assert done.returncode == 0


@pytest.mark.soak
def test_with_json_the_output_is_the_summary_alone(command, tmp_path):
    options = ["--seed", 4, "--vehicles", 5, "--pedestrians", 7, "--set", "settings.tick_s=0.2"]
    done = command("run", "--seconds", 3, *options, "--set", "name=Mine", "--json", "--out", "run")

    summary = json.loads(done.stdout)
    wanted = {"level": "Mine", "seconds": 3, "seed": 4, "tick": 0.2, "mean_pedestrians": 7}
    assert summary.items() >= wanted.items()
    assert summary.keys() >= {
        "mean_vehicles",
        "vehicle_km",
        "pedestrian_km",
        "collisions",
        "digest",
    }
    assert json.loads((tmp_path / "run/summary.json").read_text()).items() >= summary.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check bad.toml", "bad.toml: roads.a.to: is missing"),
        ("run bad.toml --json --out run", "bad.toml: roads.a.to: is missing"),
        ("run four_block", "did you mean 'four_blocks'"),
        ("run --seconds nan --out run", "seconds"),
        ("run --vehicles -1", "--vehicles"),
        ("run --set speed", "KEY=VALUE"),
        ("run --set settings.speed_limit=30", "did you mean 'speed_limit_kmh'"),
        ("run crossroads --set arrivals[9].per_hour=1", "'arrivals' is a list of"),
        ("run --set arrivals[0].per_hour=1", "has no list 'arrivals'"),
        ("run --set roads.north_st.via=[[1]]", "via[0]: has too few items"),
        ("new grid --blocks 2 --lanes 11 -o grid.toml", "--lanes"),
        ("run --out bad.toml", "bad.toml"),
        ("run --seconds 1 --out bad.toml/run", "bad.toml/run"),
        ("chart vehicel", "did you mean 'vehicle'"),
        ("new grid --blocks 100 --lanes 4 -o grid.toml", "with 4 lanes, a grid has at most"),
        ("new grid --blocks 100 --lanes 10 -o grid.toml", "with 10 lanes, a grid has at most"),
        ("new grid --blocks 100 --lanes 3 --block-length 950 -o grid.toml", "more than 4 GB"),
        ("run --every 5", "--every needs --out"),
        ("run --force", "--force needs --out"),
        ("view --volume 0.5 --screenshot city.png", "--volume is for the window"),
        ("new grid --blocks 0 -o grid.toml", "not 0"),
        ("new grid --blocks 2 --block-length 20 -o grid.toml", "too close"),
        ("new grid --blocks 100 --block-length 5000 -o grid.toml", "at most 100,000 m"),
        ("new grid --blocks 2 --control lights -o grid.toml", "unknown control 'lights'"),
        ("new grid --blocks 2 -o bad.toml", "--force"),
        ("new grid --blocks 2 -o nowhere/grid.toml", "nowhere/grid.toml"),
        ("view --screenshot bad.toml", ".png"),
        ("view --screenshot nowhere/city.png", "no folder nowhere"),
        ("view --camera stret --screenshot city.png", "did you mean 'street'"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command_here, tmp_path, arguments, message):
    text = 'version = 1\nroads.a = { from = "b" }\n'
    (tmp_path / "bad.toml").write_text(text)

    done = command_here(*arguments.split())

    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"bad.toml": text}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("arguments", [[], ["view"]])
def test_with_no_display_one_line_says_what_to_do_instead(command, arguments):
    done = command(*arguments)

    [line] = done.stderr.splitlines()
    assert done.returncode == 2
    assert "no display" in line and "--screenshot" in line and "sim3d run" in line


def test_a_new_grid_replaces_a_file_only_when_forced(command_here, tmp_path):
    (tmp_path / "grid.toml").write_text("mine")
    options = ["--blocks", 1, "--block-length", 70, "--control", "all-way-stop"]

    assert command_here("new", "grid", *options, "-o", "grid.toml", "--force").returncode == 0

    junctions = load_level(tmp_path / "grid.toml").junctions.values()
    assert {(each.control, abs(each.at[0])) for each in junctions} == {("stop", 35)}
    assert "valid: 12 roads, 4 junctions, 8 gates" in command_here("check", "grid.toml").stdout


def test_a_new_grid_has_the_lanes_asked_for(command_here, tmp_path):
    assert (
        command_here("new", "grid", "--blocks", 1, "--lanes", 3, "-o", "grid.toml").returncode == 0
    )

    streets = Simulation(tmp_path / "grid.toml").network.layout.streets
    assert {len(street.lanes) for street in streets} == {6}


def test_a_name_that_the_terminal_cannot_show_is_escaped(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    street = 'gates = { a.at = [0, 0], b.at = [90, 0] }\nroads.ab = { from = "a", to = "b" }'
    (tmp_path / "street.toml").write_bytes(f'version = 1\nname = "Café"\n{street}'.encode())
    assert command("check", "street.toml").stdout.startswith("Caf\\xe9 is valid")


@pytest.mark.parametrize("name", CHARTS)
def test_chart_prints_a_machine(command_here, name):
    assert command_here("chart", name).stdout == CHARTS[name]().mermaid() + "\n"


@needs_posix
def test_a_terminal_gets_a_progress_bar_beside_the_json():
    screen, terminal = os.openpty()
    words, env = [*SIM3D, "run", "--seconds", "30", "--json"], os.environ | {"TERM": "xterm"}

    output = subprocess.check_output(words, stderr=terminal, env=env)

    os.write(terminal, b"end")  # so that reading cannot wait for ever
    shown = os.read(screen, 100_000).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert "Simulating" in shown and "%" in shown
    assert json.loads(output)["seconds"] == 30
