"""Buildings, parks, buses and demand."""

import pytest
import shapely

from sim3d.level import parse_level
from sim3d.network import build_network
from tests.importers.osm.sketches import Sketch, crossroads


def box(west, south, east, north):
    return (west, south), (east, south), (east, north), (west, north), (west, south)


@pytest.mark.parametrize(
    ("tags", "height_m"),
    [
        ({"height": "21 m"}, 21),
        ({"height": "100'"}, 30.5),
        ({"building__levels": 4}, 13.4),
        ({}, 9),
    ],
)
def test_a_building_has_its_tagged_height_or_a_usual_one(tmp_path, tags, height_m):
    sketch = crossroads()
    sketch.way(*box(30, 30, 50, 50), building="yes", **tags)
    assert [building.height_m for building in sketch.level(tmp_path).buildings] == [height_m]


def test_a_church_and_a_warehouse_are_told_from_other_buildings(tmp_path):
    sketch = crossroads()
    for x, kind in ((30, "church"), (60, "warehouse"), (90, "yes"), (120, "yes")):
        sketch.way(*box(x, 30, x + 20, 50), building=kind)
    sketch.way(*box(115, 20, 150, 60), landuse="industrial")
    uses = [each.use for each in sketch.level(tmp_path).buildings]
    assert uses == ["civic", "works", "mixed", "works"]


def test_a_courtyard_stays_open_and_a_tower_stays_slim(tmp_path):
    sketch = crossroads()
    outer, inner = sketch.way(*box(30, 30, 90, 90)), sketch.way(*box(50, 50, 70, 70))
    members = ("way", outer, "outer"), ("way", inner, "inner")
    sketch.relation(*members, type="multipolygon", building="yes", height=12)
    sketch.way(*box(30, 30, 40, 40), building__part="yes", height=60)
    areas = {12: 0, 60: 0}
    for building in sketch.level(tmp_path).buildings:
        areas[building.height_m] += shapely.Polygon(building.outline, building.holes).area
    assert areas == pytest.approx({12: 3100, 60: 100}, rel=0.02)


@pytest.mark.parametrize("drive", ["left", "right"])
def test_no_road_or_sidewalk_runs_through_a_building_and_doors_lead_into_walls(tmp_path, drive):
    sketch = crossroads()
    sketch.way(*box(40, -30, 120, 15), building="yes")
    sketch.way(*box(-120, 3, -30, 80), leisure="park")
    layout = build_network(sketch.level(tmp_path, drive=drive)).layout
    walls = shapely.MultiPolygon([shapely.Polygon(each.outline) for each in layout.buildings])
    assert len(walls.geoms) == 2 and walls.area > 80 * 30
    assert 2.9 < walls.distance(shapely.union_all(layout.roadways)) < 3.5
    assert layout.doors and all(walls.distance(shapely.Point(door.at)) < 1 for door in layout.doors)
    assert [park.area for park in layout.park_areas] == pytest.approx([90 * 77], rel=0.01)


def test_a_hand_drawn_outline_may_cross_itself():
    level = parse_level(
        """version = 1
        buildings = [{ outline = [[0, 20], [20, 40], [20, 20], [0, 40]] }]
        gates = { west.at = [-50, 0], east.at = [50, 0] }
        roads.only = { from = "west", to = "east" }"""
    )
    halves = [shapely.Polygon(each.outline) for each in build_network(level).layout.buildings]
    assert [(half.area, half.exterior.is_ccw) for half in halves] == [(100, True)] * 2


@pytest.mark.parametrize(("drive", "side"), [("right", -1), ("left", 1)])
def test_a_bus_route_calls_at_its_stops_on_the_kerb_side(tmp_path, drive, side):
    sketch = crossroads(highway="secondary")
    stops = [sketch.node((x, 6 * side), highway="bus_stop", name=f"Stop {x}") for x in (-100, 100)]
    members = [("node", stop, "platform") for stop in stops]
    sketch.relation(*members, type="route", route="bus", ref="7", interval="00:05")
    level = sketch.level(tmp_path, drive=drive)
    (line,), layout = level.bus_lines.values(), build_network(level).layout
    assert (line.name, line.headway_s) == ("7", 300)
    assert [level.bus_stops[stop].name for stop in line.stops] == ["Stop -100", "Stop 100"]
    assert [stop.heading for stop in layout.bus_stops] == pytest.approx([0, 0], abs=0.01)


def test_a_route_that_no_bus_could_drive_is_dropped_and_reported(tmp_path):
    sketch = Sketch()
    sketch.road("Long", (0, 0), (400, 0), oneway="yes")
    stops = [sketch.node((x, -5), highway="bus_stop") for x in (300, 100)]
    sketch.relation(*[("node", stop, "platform") for stop in stops], type="route", route="bus")
    level, report = sketch.imported(tmp_path)
    assert (len(level.bus_stops), level.bus_lines) == (2, {}) and "and 1 bus route" in report
