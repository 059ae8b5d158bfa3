"""`--machines`, and `sim3d chart`."""

import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.machines import load_machines
from sim3d.study import Variant, compare, variants
from tests.paths import EXAMPLES

TAXI = EXAMPLES / "taxi.py"
RECKLESS = """\
from sim3d.machines import VehicleMachine
chart = VehicleMachine()
chart.remove_state("yielding")
machines = [chart]
"""


def sim3d(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.py").write_bytes(text.encode(encoding))
        return tmp_path / "mine.py"

    return write


@pytest.mark.soak
def test_a_run_uses_the_charts_and_roles_of_every_file(file):
    files = TAXI, file(RECKLESS.replace("\n", "\r\n"), "utf-8-sig")
    same = Simulation(machines=load_machines(*files))
    same.run(60)

    done = sim3d("run", "--seconds", 60, "--json", "--machines", files[0], "--machines", files[1])

    summary = json.loads(done.stdout)
    assert summary["digest"] == same.digest() and summary["emergency_stops"] > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RECKLESS.replace("yielding", "yeilding"), "line 3: vehicle chart: unknown state"),
        (RECKLESS.replace("[chart]", "[chart"), "line 4: "),
        (RECKLESS.replace("machines =", "charts ="), "named `machines`"),
        (RECKLESS.replace("[chart]", "[VehicleMachine]"), "such as VehicleMachine()"),
        ("raise SystemExit", "line 1: SystemExit"),
    ],
)
def test_a_mistake_in_a_file_is_named(file, text, message):
    with pytest.raises(ValueError, match=r"mine\.py") as caught:
        load_machines(file(text))
    assert message in str(caught.value)


def test_the_command_says_so_without_a_traceback(command, file):
    done = command("run", "--machines", file("1 / 0"))
    assert done.returncode == 2 and "line 1: ZeroDivisionError" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.soak
def test_the_check_fails_on_a_mistake_and_a_run_only_warns(file):
    path = file(RECKLESS.replace('remove_state("yielding")', 'add_state("lost", "hold")'))

    check, run = (sim3d(*w, "--machines", path) for w in (["chart", "--check"], ["run", "--json"]))

    assert (check.exit_code, check.stdout) == (1, "vehicle: lost cannot be reached\n")
    assert run.exit_code == 0 and "lost cannot be reached" in run.stderr
    assert sim3d("chart", "--check", "--machines", TAXI).exit_code == 0


@pytest.mark.soak
def test_a_role_is_drawn_and_its_words_stay_text(file, tmp_path):
    path = file(RECKLESS.replace('remove_state("yielding")', 'add_state("<b>&", "hold")'))
    for name, machines, state in (("taxi", TAXI, "for_hire"), ("vehicle", path, "<b>&")):
        sim3d("chart", name, "--machines", machines, "-o", tmp_path / "chart.svg")
        words = " ".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
        assert state in words or state.replace("_", " ") in words


@pytest.mark.soak
def test_a_study_runs_the_machines_on_its_workers_and_keeps_no_such_run(file, tmp_path):
    level = variants("four_blocks")[0].level
    designs = [Variant("plain", level), Variant("taxis", level, machines=load_machines(TAXI))]

    study = compare(designs, 2, 120, warm_up=0, workers=2, keep_in=tmp_path / "runs")

    assert study.table == compare(designs, 2, 120, warm_up=0, workers=1).table
    assert study.difference("taxis", "vehicle_delay").mean != 0
    assert len([each for each in (tmp_path / "runs").iterdir() if each.suffix == ".json"]) == 2


def test_a_file_imports_what_lies_beside_it_afresh_each_time(file, tmp_path):
    path = file("from my_shared_charts import machines")
    for text, count in ((RECKLESS, 1), ("machines = []", 0)):
        (tmp_path / "my_shared_charts.py").write_text(text, encoding="utf-8")
        assert len(load_machines(path)) == count
