"""A recording, read back, is the run that made it."""

import json
import shutil
import tracemalloc
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation, Snapshot
from sim3d.level import load_level
from sim3d.network import build_network
from sim3d.network.junctions import nodes
from sim3d.recording import Recording, RecordingError, record, streams
from sim3d.recording.network_csv import read_network, write_network
from sim3d.recording.tracing import trace_layout
from sim3d.simulation.inspection.inspector import Inspector
from tests.charts import Wary
from tests.paths import STORED

FORMAT_1, FORMAT_2 = STORED / "recording_1", STORED / "recording_2"
START_S, TICKS = 160, 400


def eventful_run(folder, every=1):
    """Recorded from mid-run in many small row groups, and watched live as well."""
    simulation = Simulation("rainy_rush_hour", vehicles=20, pedestrians=60)
    simulation.run(START_S)
    run = SimpleNamespace(folder=folder, shots=[], countdowns=[], changes=[], boxes=[])
    inspector, now = Inspector(simulation), simulation.snapshot()
    simulation.on_change(run.changes.append)
    commands = {
        50: simulation.stop_rain,
        100: lambda: run.boxes.append(simulation.place_obstacle(30, 30, length=2, width=1)),
        150: lambda: simulation.break_down(
            simulation.snapshot().id[now.kind.tolist().index("car")]
        ),
        200: simulation.repair,
        250: lambda: simulation.remove_obstacle(run.boxes[0]),
        300: simulation.start_rain,
    }

    def watch(time):
        run.shots.append(simulation.snapshot())
        run.countdowns.append(inspector.countdowns())
        commands.get(len(run.shots), lambda: None)()

    watch(START_S)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "ROWS_PER_GROUP", 12)
        record(simulation, TICKS / 10, folder, every=every, progress=watch)
    return run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return eventful_run(tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def recording(run):
    with Recording(run.folder) as recording:
        yield recording


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.folder, tmp_path / "copy")


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_table(path, change, **options):
    pq.write_table(change(pq.read_table(path)), path, **options)


def assert_same(read, live):
    for name in (each.name for each in fields(Snapshot)):
        ours, theirs = getattr(read, name), getattr(live, name)
        if isinstance(theirs, np.ndarray) and theirs.dtype.kind == "f":
            np.testing.assert_allclose(
                ours, theirs, 1e-6, 0.005 if name == "road_quality" else 1e-6
            )
        else:
            assert np.array_equal(ours, theirs) if hasattr(theirs, "shape") else ours == theirs, (
                name
            )


def test_the_run_has_something_of_everything_to_read_back(run):
    for name in ("indicator", "hazard_lights", "doors", "passengers", "obstacles"):
        assert any(np.any(getattr(now, name)) for now in run.shots), name
    assert {now.is_raining for now in run.shots} == {True, False} and any(run.countdowns)
    assert run.shots[0].road_quality.min() < run.shots[-1].road_quality.min()


@settings(max_examples=15)
@given(st.lists(st.integers(0, TICKS), min_size=3, max_size=6))
def test_any_tick_read_in_any_order_is_as_it_was_live(run, recording, ticks):
    for tick in ticks:
        recording.seek(START_S + tick / 10)
        assert_same(recording.snapshot(), run.shots[tick])


@settings(max_examples=40)
@given(tick=st.integers(0, TICKS), agent=st.integers(0, 90))
def test_a_history_is_the_agent_s_last_changes_until_then(run, recording, tick, agent):
    time = run.shots[tick].time
    changes = [each for each in run.changes if each.id == agent and each.time <= time]
    assert recording.history(agent, time) == changes[-10:]


def test_countdowns_are_those_that_the_signals_showed(run, recording):
    for now, countdowns in list(zip(run.shots, run.countdowns, strict=True))[::20]:
        ending = {name: left_s for name, left_s in countdowns.items() if now.time + left_s < 200}
        assert recording.countdowns(now) == pytest.approx(ending, abs=0.1)


def test_it_spans_the_run_and_refuses_other_times(recording):
    assert (recording.start, recording.end, recording.step) == (160, 200, 0.1)
    for time in (159.9, 200.1, float("nan")):
        with pytest.raises(ValueError, match="runs from 160 to 200 s"):
            recording.seek(time)


def test_skipped_ticks_are_filled_in_close_to_the_truth_and_with_true_states(tmp_path):
    shots, errors_m = eventful_run(tmp_path, every=20).shots, []
    with Recording(tmp_path) as thinned:
        for live in shots[3::7]:
            read = thinned.snapshot(live.time)
            rows = np.flatnonzero(np.isin(live.id, read.id))
            assert len(live) - 4 <= len(rows) == len(read)
            assert (read.state.tolist(), read.signals) == (live.state[rows].tolist(), live.signals)
            errors_m += np.hypot(read.x - live.x[rows], read.y - live.y[rows]).tolist()

    assert np.percentile(errors_m, 99) < 0.4  # straight lines would be out by over 0.6 m


def test_a_very_thin_recording_shows_only_the_ticks_that_it_kept(tmp_path):
    record(Simulation(), 25, tmp_path, every=100)
    with Recording(tmp_path) as thinned:
        assert (thinned.step, thinned.end, thinned.snapshot(13).time) == (10, 20, 10)


@pytest.mark.parametrize("seconds", [0, 2])
def test_empty_streets_can_be_read(tmp_path, seconds):
    record(Simulation(vehicles=0, pedestrians=0), seconds, tmp_path)
    with Recording(tmp_path) as empty:
        assert (empty.end, len(empty.snapshot(1)), empty.history(1)) == (seconds, 0, [])


def test_memory_does_not_grow_as_more_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "ROWS_PER_GROUP", 2000)
    record(Simulation(), 40, tmp_path)
    held = []
    with Recording(tmp_path) as recording:
        tracemalloc.start()
        for time in range(1, 41):
            recording.snapshot(time)
            held.append(tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes())
        tracemalloc.stop()

    assert max(held[20:]) < 1.25 * max(held[:10])


def test_files_saved_again_by_another_program_read_the_same(run, copy):
    for path in copy.glob("*.parquet"):
        edit_table(path, lambda table: table.select(table.column_names[::-1]), row_group_size=999)
    text = (copy / "summary.json").read_text()
    (copy / "summary.json").write_text(text, encoding="utf-8-sig", newline="\r\n")

    with Recording(copy) as recording:
        for live in run.shots[::9]:
            assert_same(recording.snapshot(live.time), live)


def with_column(name, value):
    def change(table):
        return table.set_column(table.column_names.index(name), name, [[value] * len(table)])

    return change


def flip_bytes(path):
    data = bytearray(path.read_bytes())
    data[4 : len(data) // 8 : 50] = bytes(255 - each for each in data[4 : len(data) // 8 : 50])
    path.write_bytes(data)


DAMAGE = [
    ("summary.json", Path.unlink, "not a recording"),
    ("summary.json", lambda path: path.write_text("{"), "summary.json: it is damaged"),
    ("summary.json", lambda path: path.write_text("[" * 10**6), "summary.json: it is damaged"),
    ("summary.json", lambda path: path.write_text('{"a": 1}'), "not the summary of a sim3d"),
    ("summary.json", lambda path: edit_json(path, format_version=99), "reads up to format 6"),
    ("summary.json", lambda path: edit_json(path, tick=0), "tick: input should be greater"),
    ("summary.json", lambda path: edit_json(path, seconds=170), "from another run"),
    ("roles.json", lambda path: edit_json(path, taxi={"colour": 1 << 30}), "colour is out of"),
    ("layout.json", Path.unlink, "layout.json: this file of the recording is missing"),
    ("layout.json", lambda path: path.write_text("[" * 10**6), "layout.json: it is damaged"),
    ("layout.json", lambda path: edit_json(path, roadways=[[[0]]]), "roadways.0: .* wrong shape"),
    ("layout.json", lambda path: edit_json(path, roadways=[]), "do not fit together"),
    ("charts.json", lambda path: path.write_text("[3]"), "charts.json: it is damaged"),
    ("events.parquet", Path.unlink, "events.parquet: this file of the recording is missing"),
    ("signals.parquet", lambda path: path.write_text("a,b"), "signals.parquet: it is damaged"),
    ("trajectories.parquet", flip_bytes, "trajectories.parquet: it is damaged"),
    *(
        (name, lambda path, change=change: edit_table(path, change), cause)
        for name, change, cause in (
            ("roads.parquet", lambda table: table.drop_columns("quality"), "no column 'quality'"),
            ("roads.parquet", lambda table: table.slice(1), "it has no row for"),
            ("signals.parquet", with_column("signal", "a:b"), "holds the unknown 'a:b'"),
            ("trajectories.parquet", lambda table: table.sort_by("id"), "not in order of time"),
            ("trajectories.parquet", with_column("x", np.nan), "'x' has a missing value"),
            ("trajectories.parquet", with_column("kind", "tram"), "holds the unknown 'tram'"),
        )
    ),
]


@pytest.mark.parametrize(("name", "damage", "cause"), DAMAGE, ids=[each[2] for each in DAMAGE])
def test_a_damaged_or_foreign_folder_is_refused_with_the_cause(copy, name, damage, cause):
    damage(copy / name)
    with pytest.raises(RecordingError, match=cause):
        Recording(copy)


def test_a_recording_has_its_own_streets_and_charts_whatever_the_compiler_does_now(
    tmp_path, monkeypatch
):
    simulation = Simulation(machines=[Wary()])
    record(simulation, 1, tmp_path)
    monkeypatch.setattr(nodes, "KERB_RADIUS_M", 8.0)

    with Recording(tmp_path) as recording:
        read, charts = recording.layout, recording.charts

    ran_on = simulation.network.layout
    assert (read.roadways, read.doors, read.stop_lines) == (
        ran_on.roadways,
        ran_on.doors,
        ran_on.stop_lines,
    )
    assert Simulation().network.layout.roadways != ran_on.roadways
    own = [way for way in charts["vehicle"].transitions if way.reason == "someone is near"]
    assert [way[:2] for way in own] == [("driving", "easing_past")]


def test_format_2_keeps_its_streets_and_their_names_when_the_compiler_moves_kerbs(monkeypatch):
    with Recording(FORMAT_2) as before:
        monkeypatch.setattr(nodes, "KERB_RADIUS_M", 8.0)
        with Recording(FORMAT_2) as after:
            layouts = before.layout, after.layout
            assert after.is_traced and len(after.snapshot(after.end)) > 20

    assert shapely.hausdorff_distance(*(each.roadways for each in layouts)).max() < 0.2
    assert [each.title for each in layouts[0].streets] == [e.title for e in layouts[1].streets]


def test_format_2_with_a_damaged_level_is_refused(tmp_path):
    folder = shutil.copytree(FORMAT_2, tmp_path / "mine")
    edit_json(folder / "level.json", roads=3)
    with pytest.raises(RecordingError, match=r"level\.json: roads: should be a table"):
        Recording(folder)


def test_format_1_opens_on_the_bundled_level_that_it_ran_on():
    rows = pq.read_table(FORMAT_1 / "trajectories.parquet", filters=[("time", "=", 35)])
    events = pq.read_table(FORMAT_1 / "events.parquet").to_pylist()

    with Recording(FORMAT_1) as old:
        now, later = old.snapshot(35), old.snapshot(35.5)
        assert old.history(events[-1]["id"], 40)[-1]._asdict() == events[-1]

    assert (old.format_version, old.start, old.end, old.is_traced) == (1, 30, 40, False)
    assert old.layout.parks and not old.layout.bus_stops
    assert (now.x.tolist(), now.state.tolist()) == (
        rows["x"].to_pylist(),
        rows["state"].to_pylist(),
    )
    # It has no distances or accelerations, which legs, wheels and brake lights need.
    assert later.distance - now.distance == pytest.approx((now.speed + later.speed) / 4, abs=0.1)
    drives = now.kind != "pedestrian"
    assert later.acceleration[drives] == pytest.approx(2 * (later.speed - now.speed)[drives])


def test_legs_and_wheels_of_format_1_turn_steadily_backwards():
    with Recording(FORMAT_1) as old:
        gone_m = [old.snapshot(tick / 10).distance for tick in range(370, 340, -1)]
    assert -1.5 < np.diff(gone_m, axis=0).min() < -0.1 and np.diff(gone_m, axis=0).max() < 1e-9


def test_format_1_of_another_level_is_traced_unless_the_level_is_given(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "mine")
    edit_json(folder / "summary.json", level="Crossroads")

    with Recording(folder) as traced, Recording(folder, "four_blocks") as exact:
        assert traced.is_traced and not exact.is_traced
        assert traced.snapshot(35).signals == exact.snapshot(35).signals
    with pytest.raises(RecordingError, match="old_town: its roads or signals are not"):
        Recording(folder, "old_town")
    (folder / "network.csv").write_text("feature,control,signal,heading,z,wkt\ngate,,,,0,POINT (")
    with pytest.raises(RecordingError, match=r"network\.csv: line 2"):
        Recording(folder)


def test_format_1_of_a_bundled_level_with_other_signs_is_traced(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "mine")
    text = (folder / "network.csv").read_text()
    (folder / "network.csv").write_text(text.replace("stop_line,yield", "stop_line,stop"))

    with Recording(folder) as changed:
        assert {each.control for each in changed.layout.stop_lines} == {"signal", "stop"}


@pytest.mark.parametrize("level", ["crossroads", "left_town", "old_town"])
def test_a_traced_layout_has_the_level_s_streets_and_side_of_the_road(level, tmp_path):
    true = build_network(load_level(level)).layout
    write_network(true, tmp_path / "network.csv")

    traced = trace_layout(read_network(tmp_path / "network.csv"))

    assert (traced.drive, set(traced.signals)) == (true.drive, set(true.signals))
    assert [each.ends for each in traced.streets] == [each.ends for each in true.streets]
    assert shapely.hausdorff_distance(traced.roadways, true.roadways).max() < 0.2
    diagonals = [[each.is_diagonal for each in layout.crosswalks] for layout in (traced, true)]
    assert diagonals[0] == diagonals[1]
