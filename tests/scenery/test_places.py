"""Scenery for stops, doors and signs, and for a level that gives its own buildings."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon

from sim3d.network.layout.shapes import Building
from sim3d.scenery import build_scenery
from sim3d.scenery.fittings.signs import posted_limit
from sim3d.view.world.buildings import building_meshes
from sim3d.view.world.ground import ground_layers
from tests.view.odd_levels import layout_of, scenery_of

ELL = np.array([(12, 12), (40, 12), (40, 22), (22, 22), (22, 40), (12, 40)], float)
SHED = np.array([(60, 60), (63, 60), (63, 62), (60, 62)], float)
BEYOND_A_GATE = np.array([(160, 84), (170, 84), (170, 96), (160, 96)], float)


@pytest.fixture(scope="module")
def mapped(layout):
    buildings = Building(ELL, 45.0), Building(SHED, 2.2), Building(BEYOND_A_GATE, 7.0)
    park = shapely.box(-70, -70, -20, 30)  # a road runs through it
    no_park = dict.fromkeys(("parks", "footpaths", "benches", "fountains"), ())
    return build_scenery(replace(layout, buildings=buildings, park_areas=(park,), **no_park))


def places(scenery, *models):
    return shapely.MultiPoint([(p.x, p.y) for p in scenery.props if p.model in models])


@pytest.mark.parametrize("level", ["four_blocks", "rainy_rush_hour"])
def test_each_stop_has_a_shelter_and_a_sign_and_nothing_else_where_people_wait(level):
    scenery = scenery_of(level)

    assert layout_of(level).bus_stops
    for stop in layout_of(level).bus_stops:
        ahead = np.array([math.cos(stop.heading), math.sin(stop.heading)])
        verge = LineString([stop.at - 7 * ahead, stop.at + stop.queue_m * ahead]).buffer(1.0)
        there = [prop.model for prop in scenery.props if shapely.contains_xy(verge, prop.x, prop.y)]
        assert sorted(there) == ["bus_shelter", "bus_stop_sign"]


@pytest.mark.parametrize("level", ["four_blocks", "rainy_rush_hour"])
def test_every_door_can_be_seen(level):
    entrances = places(scenery_of(level), "porch", "garden_gate")

    assert len(entrances.geoms) == len(layout_of(level).doors) > 20
    assert all(entrances.distance(Point(door.at)) < 1.2 for door in layout_of(level).doors)


def test_a_door_with_no_wall_behind_it_is_a_garden_gate(mapped):
    porches = places(mapped, "porch")

    assert len(places(mapped, "garden_gate").geoms) > 20
    assert all(Polygon(ELL).distance(each) < 1.6 for each in porches.geoms)


def test_the_limit_is_posted_to_traffic_as_it_leaves_each_tunnel():
    signs = [prop for prop in scenery_of("four_blocks").props if prop.model == "speed_sign"]

    assert {sign.text for sign in signs} == {"40"}
    for mouth in (each.mouth for each in scenery_of("four_blocks").portals):
        sign = min(signs, key=lambda each: math.dist((each.x, each.y), mouth.at))
        east, north = np.subtract(mouth.at, (sign.x, sign.y))
        assert (
            math.hypot(east, north) < 15 and math.cos(math.atan2(north, east) - sign.heading) > 0.9
        )


@pytest.mark.parametrize(
    ("kmh", "text"), [(50, "50"), (40, "40"), (40.2336, "25"), (48.3, "30"), (37, "37")]
)
def test_a_limit_that_is_round_only_in_miles_is_posted_in_miles(kmh, text):
    assert posted_limit(kmh) == text


def test_a_one_way_street_says_so_where_it_is_entered():
    assert len(places(scenery_of("green_wave"), "one_way_sign").geoms) == 8
    assert places(scenery_of("four_blocks"), "one_way_sign").is_empty


def test_given_buildings_are_the_only_ones_and_stand_as_high_as_given(mapped):
    assert [each.outline.tolist() for each in mapped.buildings] == [
        e.tolist() for e in (ELL, SHED, BEYOND_A_GATE)
    ]
    for building, height_m in zip(mapped.buildings, (45, 2.2, 7), strict=True):
        walls, roof, _ = building_meshes([building])
        assert roof.vertices[:, 2].max() == pytest.approx(height_m, abs=1.1)
        assert (
            Polygon(building.outline)
            .exterior.dwithin(shapely.points(walls.vertices[:, :2]), 0.01)
            .all()
        )


def test_a_given_park_is_lawn_and_trees_but_for_its_road(mapped):
    (lawn,) = (patch.area for patch in mapped.covers if patch.surface == "lawn")
    trees = places(mapped, "tree", "conifer", "bush")

    assert lawn.area == 50 * 100
    assert len((trees & lawn).geoms) > 10
    assert not trees.dwithin(mapped.roadway | Polygon(ELL) | Polygon(SHED), 2)


def test_nothing_at_a_gate_runs_into_a_building_and_no_ground_is_left_bare(mapped):
    for shape in (mapped.roadway, *(each.footprint for each in mapped.portals)):
        assert not shape.intersects(Polygon(BEYOND_A_GATE))
    meshes = ground_layers(mapped).values()
    triangles = np.concatenate([mesh.vertices[mesh.triangles][..., :2] for mesh in meshes])
    spots = shapely.points(np.random.default_rng(1).uniform(-250, 250, (2000, 2)))

    assert (
        len(set(shapely.STRtree(shapely.polygons(triangles)).query(spots, "intersects")[0])) == 2000
    )
