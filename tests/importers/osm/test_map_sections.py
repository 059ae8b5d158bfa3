"""What lies across a map's roads, and how closely the level keeps to their lines."""

import numpy as np
import pytest
import shapely

from sim3d.network import build_network
from tests.importers.osm.sketches import (
    PARIS,
    TOKYO,
    Sketch,
    circle,
    crossroads,
    on_roadway_percent,
)


def eastward(tmp_path, sketch):
    """The strips of its longest road from north to south, with the way that traffic runs."""
    level = sketch.level(tmp_path)
    street = max(build_network(level).layout.streets, key=lambda each: np.ptp(each.centre[:, 0]))
    way = 1 if street.centre[0, 0] < street.centre[-1, 0] else -1
    arrows = {1: ">", -1: "<", 0: ""}
    strips = (each for each in level.strips(street.name)[::way] if each.type != "verge")
    return " ".join(f"{each.type}{arrows[each.direction * way]}" for each in strips)


@pytest.mark.parametrize(
    ("origin", "tags", "strips"),
    [
        (PARIS, {"cycleway": "lane"}, "cycle_lane< lane< lane> cycle_lane>"),
        (PARIS, {"parking__lane__left": "parallel"}, "parking lane< lane>"),
        (PARIS, {"lanes": 3, "lanes__both_ways": 1}, "lane< turn_lane lane>"),
        (
            PARIS,
            {"parking__right": "lane", "cycleway__right": "track"},
            "lane< lane> parking buffer cycle_lane>",
        ),
        (PARIS, {"oneway": "yes", "cycleway": "opposite_lane"}, "cycle_lane< lane>"),
        (TOKYO, {"oneway": "yes", "lanes": 3, "lanes__psv": 1}, "bus_lane> lane> lane>"),
        (TOKYO, {"oneway": "-1", "parking__left": "lane"}, "parking lane<"),
    ],
)
def test_tags_give_the_strips(tmp_path, origin, tags, strips):
    sketch = Sketch(origin)
    sketch.road("High", (0, 0), (300, 0), highway="secondary", **tags)
    assert eastward(tmp_path, sketch) == f"sidewalk {strips} sidewalk"


def test_a_cycleway_beside_a_road_becomes_its_track(tmp_path):
    sketch = Sketch()
    sketch.road("High", (0, 0), (300, 0), highway="secondary")
    sketch.way((0, -6), (300, -6), highway="cycleway", oneway="yes")
    assert eastward(tmp_path, sketch) == "sidewalk lane< lane> buffer cycle_lane> sidewalk"


def test_a_road_is_as_wide_as_it_is_tagged_and_a_side_street_is_made_for_a_truck(tmp_path):
    level = crossroads(highway="primary", width="8.6").level(tmp_path)
    widths_m = {each.title: 2 * each.half_width_m for each in build_network(level).layout.streets}
    assert widths_m == pytest.approx({"West": 8.6, "East": 8.6, "North": 6.4, "South": 6.4})
    designs = {road.name: road.design_vehicle for road in level.roads.values()}
    assert (designs["West"], designs["North"]) == (None, "truck")


def test_carriageways_keep_their_places_with_a_median_between(tmp_path):
    sketch, tags = Sketch(), {"highway": "primary", "oneway": "yes", "lanes": 2}
    sketch.road("Grand", (0, -9), (400, -9), **tags)
    sketch.road("Grand", (400, 9), (0, 9), **tags)
    level, report = sketch.imported(tmp_path)
    (road,) = level.roads.values()
    assert road.median_m == pytest.approx(18 - 2 * road.lane_width_m, abs=0.2)
    assert on_roadway_percent(report) == 100


def test_a_staggered_crossroads_keeps_its_side_streets_where_they_are(tmp_path):
    sketch = Sketch()
    sketch.road("Main", (-200, 0), (-6, 0), (6, 0), (200, 0), highway="secondary")
    sketch.road("North", (-6, 0), (-6, 200))
    sketch.road("South", (6, 0), (6, -200))
    level, report = sketch.imported(tmp_path)
    assert len(level.junctions) == 1 and on_roadway_percent(report) == 100


def test_a_link_round_a_corner_becomes_a_slip_lane_with_its_island(tmp_path):
    sketch = Sketch()
    sketch.road("Main", (-300, 0), (-45, 0), (0, 0), (300, 0), highway="primary")
    sketch.road("Cross", (0, -300), (0, -45), (0, 0), (0, 300), highway="primary")
    sketch.road("", (-45, 0), (-22, -8), (-8, -22), (0, -45), highway="primary_link", oneway="yes")
    sketch.node((0, 0), highway="traffic_signals")
    level, report = sketch.imported(tmp_path)
    (island,) = (each for each in build_network(level).layout.islands if each.type == "slip")
    assert max(island.area.centroid.coords[0][:2]) < 0 and on_roadway_percent(report) > 98


def test_a_crossing_has_its_island_and_its_table_and_a_street_its_humps(tmp_path):
    sketch = Sketch()
    sketch.road("High", *((x, 0) for x in (-300, -200, -150, 0, 300)), highway="tertiary")
    sketch.node((0, 0), highway="crossing", crossing__island="yes", traffic_calming="table")
    for x in (-200, -150):
        sketch.node((x, 0), traffic_calming="hump")
    layout = build_network(sketch.level(tmp_path)).layout
    (refuge,) = (each.area for each in layout.islands if each.type == "refuge")
    assert refuge.distance(shapely.Point(150, 0)) < 3
    assert [walk.is_raised for walk in layout.crosswalks] == [True, True]
    assert sum(len(street.humps_m) for street in layout.streets) == 2


def test_a_roundabout_of_two_lanes_has_two(tmp_path):
    sketch, ring = Sketch(), circle(22)
    sketch.road("Ring", *ring, junction="roundabout", lanes=2, highway="primary")
    for x, y in ring[:-1:4]:
        sketch.road(f"Arm {x} {y}", (x, y), (9 * x, 9 * y), highway="primary", lanes=4)
    level, report = sketch.imported(tmp_path)
    assert [each.ring_lanes for each in level.junctions.values()] == [2]
    assert on_roadway_percent(report) == 100
