import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.level import bundled_levels, load_level
from sim3d.machines import VehicleMachine
from sim3d.simulation.checkpoints import archive
from tests.charts import Wary


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.ckpt"


@pytest.mark.parametrize(
    "level",
    [
        pytest.param(name, marks=[] if name == "crossroads" else pytest.mark.soak)
        for name in bundled_levels()
    ],
)
def test_a_restored_run_has_the_unbroken_runs_digest_an_hour_later(level, path):
    unbroken = Simulation(level, seed=3)
    unbroken.run(217.3)
    unbroken.save(path)
    restored = Simulation.load(path)
    assert restored.digest() == unbroken.digest()

    for simulation in (unbroken, restored):
        simulation.run(3600)
    assert restored.summary() == unbroken.summary()


def test_a_run_saved_with_queues_at_gates_an_obstacle_and_a_command_goes_on_in_another_process(
    path,
):
    busy = [{"gate": gate, "per_hour": 2500} for gate in ("west", "north")]
    unbroken = Simulation(load_level("crossroads", {"arrivals": busy}))
    unbroken.run(400)
    unbroken.place_obstacle(60, -7)
    unbroken.controller("centre").set_plan("lpi")
    assert unbroken.summary()["vehicles_waiting"] > 50
    unbroken.save(path)

    code = f"import sim3d; s = sim3d.Simulation.load({str(path)!r}); s.run(300); print(s.digest())"
    unbroken.run(300)
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip()
        == unbroken.digest()
    )


def test_a_run_with_a_changed_chart_needs_it_again(path):
    chart = VehicleMachine()
    chart.remove_transition("driving", "stopping_at_sign")
    saved = Simulation(machines=[chart])
    saved.save(path)

    with pytest.raises(ValueError, match="other charts"):
        Simulation.load(path)
    assert Simulation.load(path, [chart]).digest() == saved.digest()


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members.pop("header.json"))
    columns = {name[:-4]: np.load(io.BytesIO(data)) for name, data in members.items()}
    change(header, columns)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        for name, column in columns.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, column)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, columns: header.update(version=99), "has version 99"),
        (lambda header, columns: header.update(format="other"), "not a sim3d checkpoint"),
        (lambda header, columns: header.update(seed="1"), "header is damaged"),
        (lambda header, columns: header.update(seed=2), "checksum"),
        (lambda header, columns: columns["tables/vehicles.speed"].fill(1), "checksum"),
        (lambda header, columns: columns.update(calls=np.array([{}])), "more than numbers"),
    ],
)
def test_a_damaged_checkpoint_is_refused(path, change, cause):
    Simulation().save(path)
    rewrite(path, change)
    with pytest.raises(ValueError, match=f"run.ckpt: .*{cause}"):
        Simulation.load(path)


def test_a_cut_off_file_is_refused(path):
    Simulation().save(path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(ValueError, match="not a sim3d checkpoint, or a damaged one"):
        Simulation.load(path)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, columns: header["level"].pop("roads"), "roads: is missing"),
        (lambda header, columns: columns.pop("run/people.id"), "it lacks 'id'"),
        (lambda header, columns: columns["run/vehicles.speed"].fill(1e9), "speed is out of"),
        (lambda header, columns: columns["run/people.id"].fill(3), "an id is out of"),
        (
            lambda header, columns: columns["tables/vehicles.lane"].fill(999),
            "vehicles.lane is out of",
        ),
        (
            lambda header, columns: columns["tables/turns.conflict_count"].fill(999),
            "turns.first_conflict is out of",
        ),
        (
            lambda header, columns: columns["tables/people.box.half_width"].fill(99),
            "people is out of",
        ),
    ],
)
def test_a_checkpoint_that_makes_no_sense_is_refused_even_with_a_good_checksum(path, change, cause):
    def change_and_sign(header, columns):
        change(header, columns)
        header["checksum"] = archive.checksum(header, columns)

    Simulation().save(path)
    rewrite(path, change_and_sign)
    with pytest.raises(ValueError, match=cause):
        Simulation.load(path)


@pytest.mark.soak
@pytest.mark.parametrize("level", ["rainy_rush_hour", "left_town"])
def test_another_engine_needs_none_of_the_tables_and_says_that_it_set_the_run_down(
    path, level, capsys
):
    def from_another_engine(header, columns):
        for name in [name for name in columns if name.startswith("tables/")]:
            del columns[name]
        header.update(engine="another", checksum=archive.checksum(header, columns))

    saved = Simulation(level, seed=4)
    saved.run(450)
    saved.save(path)
    Simulation.load(path)
    assert "set down" not in capsys.readouterr().err
    rewrite(path, from_another_engine)

    restored = Simulation.load(path)

    assert "run.ckpt: another version of sim3d wrote this" in capsys.readouterr().err
    then, now = saved.snapshot(), restored.snapshot()
    for column in ("id", "kind", "state", "passengers", "line"):
        assert getattr(now, column).tolist() == getattr(then, column).tolist()
    for column in ("x", "y", "z", "speed"):
        assert getattr(now, column) == pytest.approx(getattr(then, column), abs=1e-6)
    assert restored.summary() | {"digest": ""} == saved.summary() | {"digest": ""}


def test_a_copy_goes_on_as_the_original_does():
    original = Simulation(machines=[Wary()])
    original.run(100)
    copy = pickle.loads(pickle.dumps(original))

    for simulation in (original, copy):
        simulation.run(100)
    assert copy.digest() == original.digest()
