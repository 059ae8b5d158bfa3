"""Real UTDF files: corridors keep their volumes and their clock, and pass the audit."""

import json

import pytest

from sim3d import Simulation
from sim3d.importers import import_file
from sim3d.importers.routes import GOOD_GEH, geh
from sim3d.level import parse_level
from tests.auditor import Run, audit
from tests.importers.utdf.sketches import misses_of_the_clock_s, volumes
from tests.paths import DATA
from tests.seeds import first_of

BULLHEAD, TEMPE = DATA / "utdf" / "bullhead_sr95.csv", DATA / "utdf" / "tempe.csv.gz"
FAULTY = "39"
CORRIDORS = [
    (BULLHEAD, None),
    (TEMPE, "University Drive"),
    (TEMPE, "Southern Ave"),
    (TEMPE, "Apache Boulevard"),
]

pytestmark = [pytest.mark.soak, pytest.mark.real_data]


@pytest.mark.parametrize("corridor", first_of(CORRIDORS, few=2))
def test_a_corridor_carries_its_volumes_without_a_fault(command, tmp_path, corridor):
    path, junction = corridor
    imported = import_file(path, junction=junction)
    assert not any("left out" in note for note in imported.notes)
    simulation = Simulation(parse_level(imported.text))
    simulation.run(3600 if path is BULLHEAD else 1800)
    scale = 3600 / simulation.time
    rows = [pair for (at, _), pair in volumes(simulation).items() if at != FAULTY or junction]
    good = [geh(counted, scale * made) < GOOD_GEH for counted, made in rows if counted]
    assert sum(good) >= 0.85 * len(good)

    (tmp_path / "level.toml").write_text(imported.text, encoding="utf-8")
    done = command("run", "level.toml", "--seconds", 240, "--out", "run", "--json")
    assert json.loads(done.stdout)["collisions"] == 0
    assert audit(Run(tmp_path / "run"), max_wait=300)["faults"] == {}


def test_the_faulty_node_of_bullhead_is_named():
    (named,) = (note for note in import_file(BULLHEAD).notes if note.startswith("Impossible"))
    assert "node 39 NBT (7,732 on 2 lanes) and node 39 SBT (4,961" in named


@pytest.mark.parametrize(("path", "junction"), [(BULLHEAD, None), (TEMPE, "747,55,503,219")])
def test_saturated_phases_keep_the_files_clock(path, junction):
    misses_s = misses_of_the_clock_s(path, junction)
    assert len(misses_s) >= 40 and max(misses_s.values()) < 1
