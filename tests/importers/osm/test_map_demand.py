"""The traffic that is guessed for a map."""

from collections import Counter

import numpy as np

from sim3d import Simulation
from tests.importers.osm.sketches import Sketch
from tests.watching import Watch


def quarter(storeys=0, shops=0):
    """A main road, with a grid of side streets to its north."""
    sketch, xs = Sketch(), (-150, 0, 150)
    sketch.road("Main", (-400, 0), *((x, 0) for x in xs), (400, 0), highway="primary")
    sketch.road("Back", (-400, 150), *((x, 150) for x in xs), (400, 150))
    for x in xs:
        sketch.road(f"Side {x}", (x, 0), (x, 150), (x, 300))
    for x, y in ((x, y) for x in range(-390, 390, 50) for y in (7, 157) if storeys):
        corners = (x, y), (x + 30, y), (x + 30, y + 40), (x, y + 40), (x, y)
        sketch.way(*corners, building="yes", building__levels=storeys)
    for index in range(shops):
        sketch.node((-390 + 7 * index, 9), shop="bakery")
    return sketch


def test_a_side_street_carries_tens_an_hour_and_a_main_road_hundreds(tmp_path):
    level, report = quarter(storeys=2).imported(tmp_path)
    simulation = Simulation(level)
    Watch(simulation).run(20)
    simulation.run(3580)
    summary, most = simulation.summary(), Counter()
    for road, counts in summary["streets"].items():
        title = level.roads[road].name.split()[0]
        most[title] = max(most[title], counts["driving"])

    assert 10 < most["Side"] < 100 and 10 < most["Back"] < 100 and most["Main"] > 300
    assert (summary["collisions"], summary["trips_failed"]) == (0, 0)
    assert "a guess" in report


def test_buildings_and_shops_bring_people_and_cyclists(tmp_path):
    crowds = [quarter(*each).level(tmp_path).population for each in ((1, 0), (6, 0), (6, 100))]
    assert (np.diff([each.pedestrians for each in crowds]) > 50).all()
    assert crowds[1].mix.bicycle > 2 * crowds[0].mix.bicycle
