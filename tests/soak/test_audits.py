"""Long recordings, checked from their files by an auditor that shares no code with sim3d."""

import json
import shutil
from itertools import product

import pytest

from sim3d.level import bundled_levels
from sim3d.level.grid import CONTROLS
from tests.auditor import Run, audit
from tests.paths import EXAMPLES
from tests.seeds import first_of

TEN_SEEDS = first_of(range(1, 11))
OTHER_LEVELS = [name for name in bundled_levels() if name not in ("four_blocks", "rainy_rush_hour")]
# `test_overload.py` has every control with one lane.
FEW_GRIDS = [("signal", 3), ("priority", 2)]
GRIDS = first_of(dict.fromkeys([*FEW_GRIDS, *product(CONTROLS, (1, 2, 3))]), few=len(FEW_GRIDS))
EXAMPLE_SETS = [["taxi", "jaywalker", "ambulance", "late_yellow", "police", "walking_tour"]]
EXAMPLE_SETS += [[path.stem] for path in sorted(EXAMPLES.glob("*.py"))]

pytestmark = pytest.mark.soak


@pytest.fixture
def audited_hour(command, tmp_path):
    """Records an hour, requires a clean audit, and returns the summary and what the auditor saw."""

    def run(*arguments, max_wait=300, seconds=3600, unruly=False):
        done = command("run", *arguments, "--seconds", seconds, "--out", "run", "--json")
        assert done.returncode == 0, done.stderr
        summary, report = json.loads(done.stdout), audit(Run(tmp_path / "run"), max_wait, unruly)
        assert (report["faults"], summary["collisions"]) == ({}, 0)
        shutil.rmtree(tmp_path / "run")  # only a failed run is worth its space
        return summary, report["seen"]

    return run


@pytest.mark.parametrize("seed", TEN_SEEDS)
def test_the_four_blocks_keep_moving(audited_hour, seed):
    summary, seen = audited_hour("four_blocks", "--seed", seed, max_wait=150)
    assert summary["mean_vehicle_speed"] >= 3 and summary["bus_boardings"] >= 20
    assert min(seen["signal_passes"], seen["stop_sign_passes"], seen["signal_crossings"]) > 100


@pytest.mark.parametrize("seed", TEN_SEEDS)
def test_the_four_blocks_bear_a_crowd(audited_hour, seed):
    _, seen = audited_hour("four_blocks", "--seed", seed, "--vehicles", 60, "--pedestrians", 120)
    assert seen["mean_vehicles"] > 50 and seen["mean_pedestrians"] == pytest.approx(120, abs=1)


@pytest.mark.parametrize("seed", TEN_SEEDS)
def test_a_rainy_rush_hour_runs_without_a_fault(audited_hour, seed):
    summary, _ = audited_hour("rainy_rush_hour", "--seed", seed, max_wait=600)
    assert summary["breakdowns"] + summary["accidents"] > 5 and summary["rain_seconds"] >= 900


@pytest.mark.parametrize("names", first_of(EXAMPLE_SETS), ids="+".join)
def test_the_examples_break_no_law_of_motion(audited_hour, names):
    files = [word for name in names for word in ("--machines", EXAMPLES / f"{name}.py")]
    summary, _ = audited_hour("four_blocks", *files, max_wait=400, seconds=1800, unruly=True)
    assert summary["mean_vehicle_speed"] > 2


@pytest.mark.parametrize("run", first_of([(1, 900), (1, 3600), (2, 3600)]), ids=str)
@pytest.mark.parametrize("level", OTHER_LEVELS)
def test_every_other_level_runs_without_a_fault(audited_hour, level, run):
    _, seen = audited_hour(level, "--seed", run[0], seconds=run[1])
    assert seen["late_vehicle_speed"] > 1


@pytest.mark.parametrize("seconds", first_of([1200, 3600]))
@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_a_grid_runs_without_a_fault(command, audited_hour, grid, seconds):
    control, lanes = grid
    command("new", "grid", "--blocks", 3, "--control", control, "--lanes", lanes, "-o", "grid.toml")
    _, seen = audited_hour("grid.toml", seconds=seconds)
    assert seen["late_vehicle_speed"] > 0.5


def test_a_city_large_enough_for_threads_runs_without_a_fault(command, audited_hour):
    command("new", "grid", "--blocks", 14, "--lanes", 2, "-o", "grid.toml")
    life = ["population.routing=trips", "population.errands=0.5", "population.pairs=0.2"]
    settings = [word for each in life for word in ("--set", each)]
    _, seen = audited_hour("grid.toml", "--pedestrians", 4000, *settings, seconds=180)
    assert seen["mean_vehicles"] + seen["mean_pedestrians"] > 6000
