import tomllib
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.spatial import cKDTree

from sim3d import Simulation
from sim3d.engine.pedestrians.steering import CONTACT_M
from sim3d.level.reading import level_from_document
from tests.watching import Standstills

CROWD = Path(__file__).parents[2] / "cases" / "traffic" / "crowd.toml"
LAST_ARRIVAL_S, CLEAR_BY_S = 600, 1200


def crowd(width_m=2, drive="right", **junction):
    document = tomllib.loads(CROWD.read_text(encoding="utf-8"))
    document["settings"] |= {"sidewalk_width_m": width_m, "drive": drive}
    document["junctions"]["centre"] |= junction
    return document


def check_that_it_clears(document, seed=1, people=900):
    simulation = Simulation(level_from_document(document, "crowd"), seed)
    standstills = Standstills(simulation)
    while simulation.time < LAST_ARRIVAL_S or len(simulation.snapshot()):
        assert simulation.time < CLEAR_BY_S
        simulation.run(10)
        now = simulation.snapshot()
        standstills.check(now, limit_s=150)
        places = np.c_[now.x, now.y][now.kind == "pedestrian"]
        assert not cKDTree(places).query_pairs(CONTACT_M - 1e-3)
    assert simulation.summary()["pedestrians_arrived"] > people
    assert simulation.summary()["collisions"] == 0


@pytest.mark.soak
@pytest.mark.parametrize("seed", [1, 2])
def test_crowds_that_meet_at_a_signal_are_gone_ten_minutes_after_the_last_arrives(seed):
    check_that_it_clears(crowd(), seed)


@pytest.mark.soak
@pytest.mark.parametrize(
    "changes",
    [{"width_m": 1.5}, {"plan": "scramble", "drive": "left"}, {"control": "stop", "width_m": 1.5}],
    ids=["narrowest", "scramble", "zebras"],
)
def test_so_are_crowds_at_other_crossroads(changes):
    check_that_it_clears(crowd(**changes))


def test_opposing_crowds_pass_on_a_narrow_bend():
    ways = [("west", "north"), ("north", "west")]
    document = {
        "version": 1,
        "settings": {"sidewalk_width_m": 1.5},
        "junctions": {"bend": {"at": [0, 0]}},
        "gates": {"west": {"at": [-40, 0]}, "north": {"at": [0, 40]}},
        "roads": {
            "w": {"from": "west", "to": "bend", "sidewalks": "left"},
            "n": {"from": "bend", "to": "north", "sidewalks": "left"},
        },
        "pedestrian_arrivals": [
            {"gate": gate, "to": to, "per_hour": 3000, "until_s": 300} for gate, to in ways
        ],
    }
    check_that_it_clears(document, people=450)


def test_a_queue_stands_on_the_verge_and_farther_back_where_buses_overhang_a_corner():
    simulation = Simulation(level_from_document(crowd(cycle_s=120), "crowd"), 1)
    simulation.run(420)

    now = simulation.snapshot()
    standing = (now.state == "queuing_for_kerb") & (now.speed == 0)
    x, y = now.x[standing], now.y[standing]
    road = shapely.union_all(simulation.network.layout.roadways)
    from_road_m = shapely.distance(road, shapely.points(x, y))
    from_centre_m = np.maximum(abs(x), abs(y))
    at_corner, along_leg = from_road_m[from_centre_m < 9], from_road_m[from_centre_m > 14]
    assert min(len(at_corner), len(along_leg)) > 10
    assert 0.8 < at_corner.min() < at_corner.max() < 1.15
    assert 0.5 < along_leg.min() <= along_leg.max() < 0.7
