import csv
import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
import shapely

from sim3d import Simulation
from sim3d.level import grid_text, parse_level
from sim3d.network import build_network
from sim3d.recording import record, streams
from sim3d.recording.network_csv import read_network, write_network

TABLES = ("trajectories", "events", "signals", "roads", "conditions")
TEXTS = ("summary.json", "network.csv", "level.json", "layout.json", "charts.json", "roles.json")
FILES = {*TEXTS, *(f"{name}.parquet" for name in TABLES)}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A simulation, and the folder with its first 40 seconds."""
    simulation, folder = Simulation(seed=2), tmp_path_factory.mktemp("runs") / "new" / "folder"
    record(simulation, 40, folder)
    return simulation, folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def times(folder):
    return np.unique(pq.read_table(folder / "trajectories.parquet")["time"]).tolist()


def test_the_folder_holds_its_files_and_the_run_s_summary(run):
    simulation, folder = run
    assert set(contents(folder)) == FILES
    assert json.loads((folder / "summary.json").read_text()).items() >= simulation.summary().items()


def test_trajectories_hold_everyone_at_every_tick(run):
    simulation, folder = run
    last = pq.read_table(folder / "trajectories.parquet", filters=[("time", "=", 40)]).to_pydict()

    assert times(folder) == [tick / 10 for tick in range(401)]
    assert " ".join(list(last)[:11]) == "time id kind x y z heading speed length width state"
    for name in list(last)[1:11]:
        assert last[name] == getattr(simulation.snapshot(), name).tolist()


def test_events_are_the_changes_of_state_in_the_trajectories(run):
    _, folder = run
    states, changes = {}, set()
    for row in pq.read_table(folder / "trajectories.parquet").to_pylist():
        if states.setdefault(row["id"], row["state"]) != row["state"]:
            changes.add((row["time"], row["id"], row["kind"], states[row["id"]], row["state"]))
        states[row["id"]] = row["state"]
    events = pq.read_table(folder / "events.parquet")

    assert events.column_names == ["time", "id", "kind", "source", "dest", "reason"]
    on_street = [row for row in events.to_pylist() if row["dest"] != "riding"]
    assert {tuple(row.values())[:-1] for row in on_street} == changes
    assert len(changes) > 100


def test_signals_are_given_at_the_start_and_at_each_change(run):
    simulation, folder = run
    rows, final = pq.read_table(folder / "signals.parquet").to_pylist(), simulation.snapshot()

    assert {row["signal"] for row in rows if row["time"] == 0} == set(final.signals)
    assert {row["signal"]: row["state"] for row in rows} == final.signals
    assert {row["state"] for row in rows} >= {"green", "yellow", "red", "walk", "flashing"}


def test_the_network_file_holds_each_feature_with_its_shape_and_signal(run):
    simulation, folder = run
    with (folder / "network.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    shapes = Counter(
        (row["feature"], row["control"], shapely.from_wkt(row["wkt"]).geom_type) for row in rows
    )

    assert shapes == {
        ("stop_line", "signal", "LineString"): 4 + 2,  # two streets have cycle lanes
        ("stop_line", "stop", "LineString"): 4 + 2,
        ("stop_line", "yield", "LineString"): 4,
        ("crosswalk", "signal", "Polygon"): 4,
        ("crosswalk", "zebra", "Polygon"): 4,
        ("roadway", "", "Polygon"): 16 + 9,
        ("gate", "", "Point"): 4,
    }
    assert {row["signal"] for row in rows} - {""} == set(simulation.snapshot().signals)


@pytest.mark.soak
def test_every_lane_of_a_very_wide_road_has_a_gate_point_near_it(tmp_path):
    layout = build_network(parse_level(grid_text(1, 300, lanes=10))).layout
    write_network(layout, tmp_path / "network.csv")
    features = read_network(tmp_path / "network.csv")
    gates = shapely.MultiPoint([each.shape for each in features if each.feature == "gate"])

    for gate in layout.gates:
        road = min(layout.roadways, key=shapely.Point(gate.at).distance)
        edge = road.exterior.intersection(shapely.Point(gate.at).buffer(35))
        points = shapely.points(shapely.get_coordinates(edge.segmentize(1)))
        assert shapely.distance(points, gates).max() < 7
    assert shapely.union_all(layout.roadways).buffer(0.01).contains(gates)


def test_positions_can_be_thinned_while_events_stay_whole(run, tmp_path):
    record(Simulation(seed=2), 40, tmp_path, every=100)
    assert times(tmp_path) == [0, 10, 20, 30, 40]
    assert contents(tmp_path)["events.parquet"] == contents(run[1])["events.parquet"]


def test_an_empty_city_gives_files_that_can_be_read(tmp_path):
    record(Simulation(vehicles=0, pedestrians=0), 1, tmp_path)
    assert times(tmp_path) == []
    assert pq.read_table(tmp_path / "events.parquet").num_rows == 0


def test_an_interrupted_run_leaves_the_earlier_recording_as_it_was(tmp_path):
    record(Simulation(), 1, tmp_path)
    before, simulation = contents(tmp_path), Simulation(seed=2)

    def interrupt(time):
        if time == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record(simulation, 10, tmp_path, progress=interrupt)

    assert contents(tmp_path) == before
    record(simulation, 1, tmp_path)
    assert times(tmp_path)[0] == 2


def test_rows_reach_the_disk_while_the_run_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "ROWS_PER_GROUP", 2000)
    sizes = []

    def weigh(time):
        sizes.append(sum(path.stat().st_size for path in tmp_path.rglob("*")))

    record(Simulation(), 20, tmp_path, progress=weigh)

    assert sizes[0] < sizes[49] < sizes[99] < sizes[149] < sizes[199]
