"""A recording holds cyclists, parked cars, closures, and all that a cross-section builds."""

import csv
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from sim3d import Simulation
from sim3d.level import load_level
from sim3d.recording import Recording, record
from sim3d.recording.between import in_between
from sim3d.recording.network_csv import read_network
from sim3d.recording.opening import LAYOUT_JSON
from tests.recording.test_reading_recordings import assert_same


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    level = load_level("whole_streets", {"junctions.market.turn_on_red": True})
    town, folder = Simulation(level), tmp_path_factory.mktemp("run")
    commands = {1: lambda: town.close_road("mill_lane"), 2: lambda: town.open_road("school_st")}
    shots = [town.snapshot()]

    def watch(time):
        shots.append(town.snapshot())
        commands.get(time, lambda: None)()

    record(town, 3, folder, progress=watch)
    return SimpleNamespace(level=level, layout=town.network.layout, folder=folder, shots=shots)


def test_a_replay_shows_what_the_run_showed(run):
    assert len({now.closed_roads for now in run.shots}) == 3
    assert "bicycle" in run.shots[0].kind and "parked" in run.shots[0].state
    with Recording(run.folder) as recording:
        for live in run.shots[::-1]:
            assert_same(recording.snapshot(live.time), live)
        assert LAYOUT_JSON.dump_json(recording.layout) == LAYOUT_JSON.dump_json(run.layout)
        assert "filtering" in recording.charts["cyclist"].states


def test_islands_are_no_roadway_and_only_a_shared_street_is_shared(run):
    features = read_network(run.folder / "network.csv")
    roadways, shared = (
        [each.shape for each in features if each.feature == name] for name in ("roadway", "shared")
    )
    islands = [each.area.point_on_surface() for each in run.layout.islands]

    assert shapely.is_valid(roadways).all()
    assert islands and not shapely.union_all(roadways).intersects(islands).any()
    assert [each.contains(shapely.Point(150, -65)) for each in shared] == [True]


def test_its_own_level_fits_a_recording_with_medians(run):
    with Recording(run.folder, run.level) as recording:
        assert recording.layout.islands


def test_the_stop_lines_that_allow_a_turn_on_red_say_so(run):
    with (run.folder / "network.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["feature"] == "stop_line"]
    lines = [each for each in run.layout.stop_lines if each.control != "none"]
    allowing = [line for line, row in zip(lines, rows, strict=True) if row["turn_on_red"] == "true"]

    assert {(each.junction, each.control) for each in allowing} == {("market", "signal")}
    assert all("right" in each.arrows for each in allowing)


def test_a_car_that_reverses_between_kept_ticks_goes_straight_back():
    def car(x, gone_m):
        still = dict.fromkeys(("id", "y", "z", "pitch", "heading", "doors", "in_driveway"), 0)
        row = still | {"kind": "car", "x": x, "distance": gone_m, "speed": 1.0}
        return {name: np.array([value]) for name, value in row.items()}

    assert in_between(car(0.0, 0.0), car(-2.0, 2.0), 0.25, 2.0)["x"] == pytest.approx([-0.5])
