"""Whatever a release stored opens whole. `tests/soak/test_later_engine.py` runs these again."""

import json

import numpy as np
import pytest
import shapely

from sim3d import Simulation
from sim3d.editor import Editor, Recovery
from sim3d.machines import load_machines
from sim3d.recording import Recording
from sim3d.recording.network_csv import driven_areas, read_network
from tests.charts import Wary
from tests.paths import EXAMPLES, STORED
from tests.watching import Standstills, Watch, assert_apart

COUNTS = (
    *("volume", "pedestrian_volume", "vehicles_arrived", "vehicles_left", "vehicles_waiting"),
    *("pedestrians_arrived", "pedestrians_left", "bus_boardings", "bus_passengers", "breakdowns"),
)


def stored(pattern):
    paths = sorted(STORED.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def noted_beside(path):
    return json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def loaded(path):
    machines = [Wary()] if "own_chart" in path.name else []
    if "roles" in path.name:
        machines = load_machines(EXAMPLES / "taxi.py", EXAMPLES / "jaywalker.py")
    return Simulation.load(path, machines)


@stored("*.ckpt")
def test_a_checkpoint_opens_with_everyone_about_where_they_were(path):
    then, simulation = noted_beside(path), loaded(path)
    now, summary = simulation.snapshot(), simulation.summary()

    assert (now.time, now.signals) == (then["time"], then["signals"])
    assert (now.id.tolist(), now.kind.tolist()) == (then["id"], then["kind"])
    moved_m = np.hypot(now.x - then["x"], now.y - then["y"])
    assert np.median(moved_m) < 0.1 and moved_m.max() < 10
    assert np.median(abs(now.speed - then["speed"])) < 0.01
    counted = {key: count for key, count in then.get("summary", then).items() if key in COUNTS}
    assert counted and counted.items() <= summary.items()
    assert_apart(now)

    simulation.run(0.3)  # a queue whose stop line has moved takes a moment to settle
    states = dict(zip(simulation.snapshot().id, simulation.snapshot().state, strict=True))
    assert np.mean(np.array([states.get(agent) for agent in then["id"]]) == then["state"]) > 0.85


@stored("*.ckpt")
def test_a_checkpoint_goes_on_and_its_passengers_arrive(path):
    simulation = loaded(path)
    before, standing = simulation.summary(), Standstills(simulation)

    Watch(simulation).run(3)
    for _ in range(90):
        simulation.run(10)
        standing.check(simulation.snapshot(), limit_s=600)

    after = simulation.summary()
    assert after["collisions"] == 0 and after["volume"] > before["volume"] + 100
    assert after["bus_alightings"] >= before["bus_boardings"]


@stored("*own_chart.ckpt")
def test_a_checkpoint_with_a_users_chart_asks_for_it(path):
    with pytest.raises(ValueError, match="other charts"):
        Simulation.load(path)


@stored("recording_?")
def test_a_recording_lies_on_the_streets_that_it_ran_on(path):
    kerbs = [each.shape for each in read_network(path / "network.csv") if each.feature == "roadway"]
    with Recording(path) as recording:
        is_first_format = recording.format_version == 1  # whose level is found by its name
        apart_m = shapely.hausdorff_distance([a for a, _ in driven_areas(recording.layout)], kerbs)
        assert apart_m.max() < (2 if is_first_format else 0.2)
        assert len(recording.snapshot(recording.end)) > 10


@stored("recording_?.json")
def test_a_recording_shows_what_the_run_showed(path):
    then = noted_beside(path)
    with Recording(path.with_suffix("")) as recording:
        now = recording.snapshot(then["time"])
        assert recording.layout.bus_lines and recording.layout.bus_stops and now.obstacles

    assert (now.signals, [*now.closed_roads]) == (then["signals"], then.get("closed_roads", []))
    for column in {"id", "kind", "state", "role", "beacon"} & then.keys():
        assert getattr(now, column).tolist() == then[column]
    for column in ("x", "y", "speed"):
        assert getattr(now, column) == pytest.approx(then[column], abs=1e-4)


def test_a_recording_of_driveways_has_someone_in_one():
    with Recording(STORED / "recording_6") as recording:
        times = np.linspace(recording.start, recording.end, 20)
        assert any(recording.snapshot(time).in_driveway.any() for time in times)


def test_a_recording_of_whole_streets_has_its_cyclists_parked_cars_and_closures():
    with Recording(STORED / "recording_5") as recording:
        first, last = (recording.snapshot(time) for time in (recording.start, recording.end))
        layout, chart = recording.layout, recording.charts["cyclist"]

    assert (first.closed_roads, last.closed_roads) == (("school_st",), ("mill_lane",))
    assert set(last.role[last.kind == "bicycle"]) == {"cyclist"} and "filtering" in chart.states
    assert "parked" in last.state
    assert all((layout.islands, layout.parking_bays, layout.footpaths, layout.benches))


@stored("draft_*.json")
def test_a_draft_is_recovered_as_it_was_left(path, tmp_path, monkeypatch):
    monkeypatch.setenv("SIM3D_STATE_DIR", str(tmp_path))
    (tmp_path / "draft.json").write_bytes(path.read_bytes())
    editor = Editor("four_blocks")

    Recovery(editor).recover(tmp_path / "draft.json")

    assert editor.document == noted_beside(path)["level"]
    assert editor.level.roads["east_way"].name == "Östra vägen"


@stored("level_*.toml")
def test_an_imported_level_carries_traffic(path):
    simulation = Simulation(path)
    simulation.run(300)
    assert simulation.summary()["volume"] > 20 and simulation.summary()["collisions"] == 0


def test_roles_memories_and_rides_go_on():
    path = STORED / "checkpoint_4_roles.ckpt"
    then, simulation = noted_beside(path), loaded(path)
    now = simulation.snapshot()
    assert (now.role.tolist(), now.passengers.tolist()) == (then["role"], then["passengers"])
    assert [simulation.memory(each) for each in then["id"]] == then["memory"]


def test_a_head_start_that_a_switch_of_plan_had_brought_in_goes_on():
    simulation = loaded(STORED / "checkpoint_3_queues.ckpt")
    simulation.run(300)
    signal = simulation.controller("centre")
    assert signal.plan == "lpi" and max(phase.head_start_s for phase in signal.phases) == 7
