import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.level import bundled_levels, load_level
from sim3d.machines import VehicleMachine
from sim3d.simulation.checkpoints import archive
from tests.paths import STORED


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


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, columns: header.update(version=99), "has version 99"),
        (lambda header, columns: header.update(format="other"), "not a sim3d checkpoint"),
        (lambda header, columns: header.update(seed="1"), "header is damaged"),
        (lambda header, columns: header.update(seed=2), "checksum"),
        (lambda header, columns: columns["vehicles.speed"].fill(1), "checksum"),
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


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, columns: header["level"].pop("roads"), "roads: is missing"),
        (lambda header, columns: columns.pop("people.pace"), "people.pace does not fit"),
        (lambda header, columns: columns["vehicles.lane"].fill(999), "vehicles.lane is out of"),
        (
            lambda header, columns: columns["turns.conflict_count"].fill(999),
            "turns.first_conflict is out of",
        ),
        (lambda header, columns: columns["people.box.half_width"].fill(99), "people is out of"),
    ],
)
def test_a_checkpoint_that_makes_no_sense_is_refused_even_with_a_good_checksum(path, change, cause):
    def change_and_sign(header, columns):
        change(header, columns)
        header["checksum"] = archive._checksum(header, columns)

    Simulation().save(path)
    rewrite(path, change_and_sign)
    with pytest.raises(ValueError, match=cause):
        Simulation.load(path)


def test_a_checkpoint_stored_in_format_1_opens_whole_and_goes_on():
    expected = json.loads((STORED / "checkpoint_1.json").read_text())
    simulation = Simulation.load(STORED / "checkpoint_1.ckpt")
    now = simulation.snapshot()

    assert (now.time, now.signals) == (expected["time"], expected["signals"])
    for column in ("id", "kind", "state", "x", "y", "speed"):
        assert getattr(now, column).tolist() == expected[column]
    assert simulation.summary()["volume"] == expected["volume"]
    simulation.run(300)
    summary = simulation.summary()
    assert summary["volume"] > expected["volume"] + 50 and summary["collisions"] == 0


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_stored_checkpoint_opens_with_its_passengers_and_weather(version):
    expected = json.loads((STORED / f"checkpoint_{version}.json").read_text())
    simulation = Simulation.load(STORED / f"checkpoint_{version}.ckpt")
    now, summary = simulation.snapshot(), simulation.summary()

    assert (now.time, now.signals) == (expected["time"], expected["signals"])
    for column in ("id", "kind", "state", "x", "y", "speed"):
        assert getattr(now, column).tolist() == expected[column]
    assert expected["summary"].items() <= summary.items()
    simulation.run(900)
    later = simulation.summary()
    assert later["bus_alightings"] >= summary["bus_boardings"] and later["collisions"] == 0
