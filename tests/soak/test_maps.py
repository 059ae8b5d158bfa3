"""Real maps: each imports whole, builds, and runs under the auditor."""

import json
import re
import shutil
import tomllib
from functools import cache

import pytest
import shapely

from sim3d import Simulation
from sim3d.importers.osm import import_map
from sim3d.level import parse_level
from sim3d.network import build_network
from sim3d.network.junctions import nodes
from sim3d.simulation.checkpoints import checkpoint
from tests.auditor import Run, audit
from tests.importers.osm.sketches import on_roadway_percent, tangle
from tests.paths import DATA
from tests.seeds import first_of

MAPS = DATA / "osm"
SMALL = [
    *("de_berlin_neukoelln.osm", "tw_taipei.osm", "uk_london_st_georges.osm"),
    *("us_arizona_interchange.osm", "us_seattle_roosevelt.osm", "us_west_oakland.osm.bz2"),
]
LARGE = ["fi_helsinki.osm.pbf", "at_krems.osm.gz"]

pytestmark = pytest.mark.soak


@cache
def imported(name):
    return import_map(MAPS / name)


@pytest.mark.real_data
@pytest.mark.parametrize("name", SMALL + LARGE)
def test_a_real_map_is_kept_and_its_buildings_stand_clear(name):
    layout = build_network(parse_level(imported(name).text)).layout
    assert layout.drive == ("left" if name.startswith("uk") else "right")
    report = " ".join(imported(name).notes)
    assert on_roadway_percent(report) >= 95
    assert all(
        float(each) >= 90 for each in re.findall(r"([\d.]+)% of the public footways", report)
    )
    walls = [shapely.Polygon(building.outline) for building in layout.buildings]
    assert walls and not shapely.STRtree(walls).query(layout.roadways, "intersects").size
    assert shapely.is_valid(layout.roadways).all()


@pytest.mark.real_data
@pytest.mark.parametrize("name", first_of(SMALL + LARGE, few=len(SMALL) + 1))
def test_a_map_and_its_checkpoint_open_when_kerbs_take_more_room(name, tmp_path, monkeypatch):
    saved = Simulation(parse_level(imported(name).text))
    saved.run(120)
    saved.save(tmp_path / "run.ckpt")
    monkeypatch.setattr(nodes, "KERB_RADIUS_M", 1.3 * nodes.KERB_RADIUS_M)
    monkeypatch.setattr(checkpoint, "engine_fingerprint", lambda *_: "a later one")

    later = Simulation.load(tmp_path / "run.ckpt")

    assert later.snapshot().id.tolist() == saved.snapshot().id.tolist()
    later.run(300)
    assert later.summary()["collisions"] == 0


@pytest.mark.real_data
def test_a_map_gives_the_same_level_in_another_process(command, tmp_path):
    assert command("import", MAPS / LARGE[0], "-o", "map.toml").returncode == 0
    assert (tmp_path / "map.toml").read_text(encoding="utf-8") == imported(LARGE[0]).text


@pytest.mark.real_data
@pytest.mark.parametrize("seed", first_of([1, 2, 3]))
@pytest.mark.parametrize("name", first_of(SMALL + LARGE, few=len(SMALL) + 1))
def test_a_real_map_runs_without_a_fault(command, request, tmp_path, name, seed):
    seconds = 1800 if request.config.getoption("all_seeds") else 900 if name in SMALL else 400
    (tmp_path / "map.toml").write_text(imported(name).text, encoding="utf-8")
    done = command(
        "run", "map.toml", "--seed", seed, "--seconds", seconds, "--out", "run", "--json"
    )
    assert done.returncode == 0, done.stderr
    assert audit(Run(tmp_path / "run"), max_wait=300)["faults"] == {}
    assert json.loads(done.stdout)["mean_vehicle_speed"] >= 3
    assert json.loads(done.stdout)["trips_failed"] == 0
    shutil.rmtree(tmp_path / "run")


@pytest.mark.real_data
@pytest.mark.parametrize("name", first_of(SMALL + LARGE, few=len(SMALL)))
def test_no_trip_fails_on_a_real_map_at_triple_demand(name):
    text = imported(name).text
    level = tomllib.loads(text)
    arrivals = [each | {"per_hour": each["per_hour"] * 3} for each in level["arrivals"]]
    more = {"arrivals": arrivals, "population.vehicles": level["population"]["vehicles"] * 3}
    simulation = Simulation(parse_level(text, name, more))
    simulation.run(1800)

    summary = simulation.summary()
    assert (summary["trips_failed"], summary["collisions"]) == (0, 0)
    assert summary["trips_completed"] > 100


@pytest.mark.parametrize("seed", first_of(range(30), few=5))
def test_a_large_tangle_of_roads_becomes_a_level_that_builds(tmp_path, seed):
    assert build_network(tangle(seed, streets=10).level(tmp_path)).layout.streets
