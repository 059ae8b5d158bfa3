"""SUMO runs the export of every bundled level, of real maps and of random streets."""

from contextlib import suppress

import numpy as np
import pytest

from sim3d import LevelError
from sim3d.importers import open_level
from sim3d.level.reading import bundled_levels, level_from_document
from sim3d.network import build_network
from tests.exporters.sumo_runs import Exported
from tests.paths import DATA
from tests.random_levels import random_level, random_line
from tests.random_streets import random_streets
from tests.seeds import first_of
from tests.soak.test_driveways import with_driveways
from tests.soak.test_maps import LARGE, SMALL

pytestmark = pytest.mark.soak


def assert_sumo_runs(level, folder):
    trips = Exported(level, folder, seconds=200).run("--step-length", 0.5)
    assert sum(float(each.get("routeLength", 0)) for each in trips) > 0
    assert sum(each.tag == "personinfo" for each in trips) >= level.population.pedestrians


@pytest.mark.parametrize("name", bundled_levels())
def test_a_bundled_level(tmp_path, name):
    assert_sumo_runs(open_level(name), tmp_path)


@pytest.mark.real_data
@pytest.mark.parametrize("name", first_of(SMALL + LARGE, 3))
def test_a_real_map(tmp_path, name):
    assert_sumo_runs(open_level(DATA / "osm" / name), tmp_path)


def lively(draw, seed):
    """With errands, and a bus line if that can be driven; or None, if it is refused."""
    document = draw(seed)
    document.setdefault("population", {}).update(errands=0.7, pedestrians=20)
    try:
        level = level_from_document(document, f"seed {seed}")
        line = random_line(level, np.random.default_rng(seed))
    except LevelError:
        return None
    with suppress(LevelError):
        build_network(served := level_from_document(document | line, f"seed {seed}"))
        return served
    return level


@pytest.mark.parametrize("first_seed", first_of(range(0, 60, 6)))
@pytest.mark.parametrize("draw", [random_level, random_streets])
def test_random_streets(tmp_path, draw, first_seed):
    levels = list(filter(None, (lively(draw, first_seed + more) for more in range(6))))
    assert levels
    for level in levels:
        assert_sumo_runs(level, tmp_path)


@pytest.mark.parametrize("first_seed", first_of(range(0, 30, 3)))
def test_trips_between_driveways(tmp_path, first_seed):
    simulations = list(filter(None, map(with_driveways, range(first_seed, first_seed + 3))))
    assert simulations
    for simulation in simulations:
        assert_sumo_runs(simulation.level, tmp_path)


@pytest.mark.parametrize("name", ["crossroads", "green_wave", "road_diet_after", "roundabout"])
def test_an_export_is_imported_as_the_same_streets(tmp_path, name):
    def parts(level):
        network, controls = build_network(level), level.junctions.values()
        tables, crossed = network.tables, set(network.crosswalks)  # SUMO has no refuges
        counts = len(crossed), len(tables.stops), len(level.end_gates())
        lanes = sorted(tables.lanes[["width", "is_reserved"]].tolist())
        return counts, lanes, sorted(each.control for each in controls)

    level = open_level(name)
    assert parts(open_level(Exported(level, tmp_path, seconds=300).path)) == parts(level)


@pytest.mark.real_data
@pytest.mark.parametrize("path", first_of(sorted(DATA.glob("sumo/*/*.sumocfg"), reverse=True), 2))
def test_an_imported_scenario(tmp_path, path):
    assert_sumo_runs(open_level(path), tmp_path)
