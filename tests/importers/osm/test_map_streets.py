"""What becomes of a map's roads and junctions."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d.importers.osm.source.streets import Region, street_of
from sim3d.network import build_network
from tests.importers.osm.sketches import (
    TOKYO,
    Sketch,
    circle,
    crossroads,
    kept_percent,
    movements,
    tangle,
    titles,
    with_stray_footways,
)


def road_named(level, title):
    return next(road for road in level.roads.values() if road.name == title)


def dual_crossroads():
    """Two dual carriageways, which meet in four nodes, with signals on the approaches."""
    sketch, main = Sketch(), {"highway": "primary", "oneway": "yes", "lanes": 2}
    corners, ways = [(-8, -8), (8, -8), (8, 8), (-8, 8)], {}
    arms = [("West", "East"), ("South", "North"), ("East", "West"), ("North", "South")]
    for index, (start, end) in enumerate(arms):
        here, there = np.array(corners[index]), np.array(corners[(index + 1) % 4])
        before, after = (tuple((here + (there - here) * k).tolist()) for k in (-1, 13))
        far = tuple((here - (there - here) * 12).tolist())
        ways[start, "in"] = sketch.road(start, far, before, corners[index], **main)
        ways[start, "over"] = sketch.road(start, corners[index], corners[(index + 1) % 4], **main)
        ways[end, "out"] = sketch.road(end, corners[(index + 1) % 4], after, **main)
        sketch.node(before, highway="traffic_signals")
    return sketch, ways


@pytest.mark.parametrize(
    ("tags", "lanes", "kmh"),
    [
        ({}, (1, 1), 50),
        ({"highway": "motorway"}, (2, 0), 110),
        ({"oneway": "-1", "lanes": "3", "maxspeed": "30 mph"}, (0, 3), 48.3),
        ({"lanes": "5", "lanes:both_ways": "1", "maxspeed": "DE:zone30"}, (2, 2), 30),
        ({"lanes": "3", "lanes:backward": "2", "maxspeed": "none"}, (1, 2), 130),
        ({"lanes": "many", "maxspeed": "signals", "layer": "²"}, (1, 1), 50),
        ({"lanes": "-2;99", "maxspeed": "5", "junction": "roundabout"}, (1, 0), 10),
    ],
)
def test_tags_give_lanes_and_a_speed_limit(tags, lanes, kmh):
    street = street_of(1, {"highway": "primary"} | tags, Region())
    assert (tuple(len(half.lanes) for half in street.halves), street.speed_kmh) == (lanes, kmh)


def test_a_road_keeps_its_direction_lanes_limit_and_sidewalk(tmp_path):
    sketch = Sketch()
    sketch.road("Up", (0, 0), (0, 200), oneway="-1", lanes=2, maxspeed="20 mph", sidewalk="left")
    level = sketch.level(tmp_path)
    (road,) = level.roads.values()
    assert level.gates[road.start].at[1] > level.gates[road.end].at[1]
    assert (road.one_way, road.lanes, road.speed_limit_kmh) == (True, 2, 32.2)
    assert road.sidewalks == "right"  # of the traffic, which runs against the way


@pytest.mark.parametrize(
    "name", ["中山北路", "ถนนสุขุมวิท", "شارع النيل", 'A "½" \\ [x]', "=1+1", "…"]
)
def test_names_in_any_script_are_kept(tmp_path, name):
    sketch = crossroads()
    sketch.ways[0][1]["name"] = name
    assert name in [road.name for road in sketch.level(tmp_path).roads.values()]


def test_private_and_service_roads_are_left_out_unless_there_are_no_others(tmp_path):
    sketch, campus = crossroads(), Sketch()
    sketch.road("Drive", (200, 0), (200, 90), access="private")
    for each in (sketch, campus):
        each.road("Aisle", (-200, 0), (-200, 90), highway="service")
    level = sketch.level(tmp_path)
    assert titles(level, level.roads) == ["East", "North", "South", "West"]
    assert road_named(campus.level(tmp_path), "Aisle").speed_limit_kmh == 20


def test_two_dual_carriageways_make_one_junction_with_one_controller(tmp_path):
    level, report = dual_crossroads()[0].imported(tmp_path)
    assert [junction.control for junction in level.junctions.values()] == ["signal"]
    assert [(road.one_way, road.lanes) for road in level.roads.values()] == [(False, 2)] * 4
    assert kept_percent(report) == 100


def test_restrictions_outlive_the_joining_of_a_junction(tmp_path):
    sketch, ways = dual_crossroads()
    sketch.restrict("no_left_turn", ways["West", "over"], (8, -8), ways["South", "over"])
    sketch.restrict("no_right_turn", ways["North", "in"], (-8, 8), ways["West", "out"])
    level = sketch.level(tmp_path)
    turns = {turn for turn in movements(build_network(level), level) if turn[0] != turn[1]}
    assert len(turns) == 10 and not turns & {("West", "North"), ("North", "West")}


def test_a_restriction_by_way_of_a_short_link_is_kept(tmp_path):
    sketch = Sketch()
    west, link = sketch.road("West", (-200, 0), (0, 0)), sketch.road("East", (0, 0), (10, 0))
    sketch.road("East", (10, 0), (200, 0))
    sketch.road("South", (0, 0), (0, -200))
    sketch.restrict("no_left_turn", west, link, sketch.road("North", (10, 0), (10, 200)))
    level = sketch.level(tmp_path)
    turns = movements(build_network(level), level)
    assert len(turns) == 11 and ("West", "North") not in turns


@pytest.mark.parametrize("drive", ["left", "right"])
def test_an_only_restriction_leaves_one_way_out(tmp_path, drive):
    sketch = crossroads()
    sketch.restrict("only_left_turn", 3, (0, 0), 1)
    level = sketch.level(tmp_path, drive=drive)
    assert [t for t in movements(build_network(level), level) if t[0] == "South"] == [
        ("South", "West")
    ]


def test_turn_lanes_become_a_pocket_with_its_arrow(tmp_path):
    sketch = crossroads(highway="primary", lanes=4)
    sketch.ways[0][0].pop(0)
    sketch.ways[0][1].update(lanes=5, lanes__forward=3, turn__lanes__forward="left|through|right")
    sketch.road("West", (-200, 0), (-12, 0), highway="primary", lanes=4)
    level = sketch.level(tmp_path)
    lines = [line for line in build_network(level).layout.stop_lines if "west" in line.road]
    assert [line.arrows for line in lines] == [("right",), ("straight",), ("left",)]
    assert [
        pocket.left_m for each in level.junctions.values() for pocket in each.pockets.values()
    ] == [50]


def test_a_bend_gets_no_pocket_since_nobody_could_change_into_it(tmp_path):
    sketch = Sketch()
    arrows = {"lanes": 3, "lanes__forward": 2, "turn__lanes__forward": "left|through"}
    sketch.road("West", (-200, -100), (-70, 0), (-15, 0))
    sketch.road("West", (-15, 0), (0, 0), **arrows)
    sketch.road("East", (0, 0), (200, 0))
    sketch.road("North", (0, 0), (0, 200))
    assert not any(each.pockets for each in sketch.level(tmp_path).junctions.values())
    sketch.ways[0][0][0] = sketch.node((-200, 0))
    assert any(each.pockets for each in sketch.level(tmp_path).junctions.values())


@pytest.mark.parametrize(("sign", "control"), [("stop", "stop"), ("give_way", "yield")])
def test_signs_go_on_the_approaches_that_have_them(tmp_path, sign, control):
    sketch = crossroads()
    for at in ((-12, 0), (12, 0)):
        sketch.node(at, highway=sign)
    level = sketch.level(tmp_path)
    (junction,) = level.junctions.values()
    assert (junction.control, titles(level, junction.signs_on)) == (control, ["East", "West"])


def test_with_no_signs_the_lesser_road_gives_way(tmp_path):
    level, report = crossroads(highway="secondary").imported(tmp_path)
    (junction,) = level.junctions.values()
    assert (junction.control, titles(level, junction.signs_on)) == ("yield", ["North", "South"])
    assert "who gives way at 1 junction" in report


def test_crosswalks_go_where_the_map_has_them(tmp_path):
    sketch = crossroads(sidewalk="no")
    sketch.node((12, 0), highway="crossing")
    sketch.ways[2][0].insert(
        1, sketch.node((0, -110), highway="crossing", crossing="traffic_signals")
    )
    level = sketch.level(tmp_path)
    walks = build_network(level).layout.crosswalks
    found = {walk.control: np.add(walk.start, walk.end) / 2 for walk in walks}
    assert (
        len(walks) == 2
        and found["zebra"][0] > 5
        and found["signal"][1] == pytest.approx(-110, abs=8)
    )


@pytest.mark.parametrize(("radius_m", "control"), [(4, "mini_roundabout"), (20, "roundabout")])
def test_a_ring_becomes_one_junction(tmp_path, radius_m, control):
    sketch, ring = Sketch(), circle(radius_m)
    sketch.road("Ring", *ring, junction="roundabout")
    for x, y in ring[:-1:4]:
        sketch.road(f"Arm {x} {y}", (x, y), (150 * x / radius_m, 150 * y / radius_m))
    level, report = sketch.imported(tmp_path)
    (junction,) = level.junctions.values()
    assert (junction.control, len(level.roads), kept_percent(report)) == (control, 4, 100)
    assert junction.radius_m == (20 if control == "roundabout" else None)


@pytest.mark.parametrize(
    ("tags", "height_m"),
    [({"bridge": "yes", "layer": 5}, 5.6), ({"bridge": "yes"}, 5.6), ({"tunnel": "yes"}, -5.6)],
)
def test_a_layer_is_an_order_that_ramps_lead_to(tmp_path, tags, height_m):
    sketch = Sketch()
    sketch.road("Flat", (-200, 0), (200, 0))
    sketch.road("Other", (0, -250), (0, -15))
    sketch.road("Other", (0, -15), (0, 15), **tags)
    sketch.road("Other", (0, 15), (0, 250))
    level = sketch.level(tmp_path)
    streets = {street.title: street for street in build_network(level).layout.streets}
    assert not level.junctions and not streets["Flat"].heights.any()
    heights = streets["Other"].heights
    assert heights[[0, len(heights) // 2, -1]] == pytest.approx([0, height_m, 0], abs=0.05)


def test_a_bridge_with_no_room_for_ramps_is_put_on_the_ground_and_reported(tmp_path):
    sketch = Sketch()
    sketch.road("Under", (-200, 0), (-45, 0), (200, 0))
    sketch.road("Link", (-45, 0), (0, -45))
    sketch.road("Over", (0, -200), (0, -45), (0, 200), bridge="yes", layer=1)
    level, report = sketch.imported(tmp_path)
    assert "Put some bridges or tunnels on the ground" in report and kept_percent(report) > 90
    assert build_network(level).layout.junctions


def test_a_slip_road_joins_the_kerb_lane_of_a_motorway_and_gives_way(tmp_path):
    sketch = Sketch()
    sketch.road("Main", (-400, 0), (0, 0), (400, 0), highway="motorway", lanes=3)
    sketch.road("Slip", (-400, -70), (-150, -12), (0, 0), highway="motorway_link", oneway="yes")
    level = sketch.level(tmp_path)
    network = build_network(level)
    (junction,), tables = [j for j in level.junctions.values() if j.signs_on], network.tables
    assert (junction.control, titles(level, junction.signs_on)) == ("yield", ["Slip"])
    single = tables.ways["first_lane"][tables.ways["lane_count"] == 1]
    (target,) = tables.turns["to_lane"][np.isin(tables.turns["from_lane"], single)]
    assert target in tables.ways["first_lane"]
    approach = next(s for s in network.layout.streets if s.title == "Main" and s.ends[0] is None)
    assert np.ptp(approach.centre[:, 1]) < 0.5


def test_a_close_gets_a_turning_circle_and_a_cut_road_a_gate(tmp_path):
    sketch = crossroads()
    sketch.node((0, 200), highway="turning_circle")
    level = sketch.level(tmp_path)
    assert len(level.gates) == 3 and max(each.at[1] for each in level.junctions.values()) > 190


def test_one_way_roads_that_meet_at_the_edge_lead_on_to_a_gate(tmp_path):
    sketch = Sketch()
    for name, y in (("Upper", 90), ("Lower", -90)):
        sketch.road(name, (-150, y), (0, 0), oneway="yes")
    level = sketch.level(tmp_path)
    assert all(road.one_way for road in level.roads.values())
    assert len(build_network(level).movements) == 2


def test_streets_too_close_for_their_sidewalks_are_moved_apart_a_little(tmp_path):
    sketch = Sketch(TOKYO)
    for name, y in (("Upper", 4), ("Lower", -4)):
        sketch.road(name, (0, y), (300, y))
    upper, lower = (
        shapely.LineString(each.centre)
        for each in build_network(sketch.level(tmp_path)).layout.streets
    )
    assert 13.4 < upper.distance(lower) < 16


def test_a_sharp_corner_is_not_cut(tmp_path):
    sketch = Sketch()
    sketch.road("Bent", (-150, 0), (0, 0), (0, 150))
    (junction,) = sketch.level(tmp_path).junctions.values()
    assert abs(complex(*junction.at)) < 3


@pytest.mark.parametrize(
    "points", [circle(60), [(0, 0), (5, 0)], [(-99, 0), *circle(30, centre=(-30, 90))]]
)
def test_a_lone_ring_a_scrap_and_a_loop_at_the_end_of_a_road_all_build(tmp_path, points):
    sketch = Sketch()
    sketch.road("Odd", *points)
    level, report = sketch.imported(tmp_path)
    assert build_network(level).layout.streets and kept_percent(report) == 100


@settings(max_examples=6, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_any_tangle_of_ways_becomes_a_level_that_builds(tmp_path_factory, seed):
    level = with_stray_footways(tangle(seed, streets=4), seed).level(
        tmp_path_factory.mktemp("tangle")
    )
    assert build_network(level).layout.streets
