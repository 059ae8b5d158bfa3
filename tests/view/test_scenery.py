import math

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon

from sim3d.level import load_level
from sim3d.level.grid import grid_text
from sim3d.network import build_network
from sim3d.network.scenery import build_scenery
from sim3d.view import CAMERAS
from sim3d.view.buildings import building_meshes
from sim3d.view.cameras import starting_viewpoint
from sim3d.view.ground import ground_layers
from sim3d.view.sight import Skyline

ONE_ROAD = """
version = 1
name = "One road"
[gates]
west = { at = [-80, 0] }
east = { at = [80, 30] }
[roads]
lane = { from = "west", to = "east", via = [[0, -20]] }
"""
WRITTEN = {
    "grid": grid_text(2),
    "tight_grid": grid_text(2, block_length_m=50, control="all-way-stop"),
    "one_road": ONE_ROAD,
}


@pytest.fixture(scope="module", params=["four_blocks", "old_town", *WRITTEN])
def town(request, tmp_path_factory):
    level = request.param
    if level in WRITTEN:
        level = tmp_path_factory.mktemp("levels") / "level.toml"
        level.write_text(WRITTEN[request.param])
    layout = build_network(load_level(level)).layout
    return layout, build_scenery(layout)


def used_ground(layout):
    """Wherever a vehicle or a person can be."""
    walked = [
        LineString(each.kerb)
        .offset_curve(each.verge_m + each.width_m / 2)
        .buffer(each.width_m / 2, cap_style="flat")
        for each in layout.sidewalks
    ]
    landings = [
        LineString([each.start, each.end]).buffer(each.width_m / 2, cap_style="square")
        for each in layout.crosswalks
    ]
    return shapely.union_all([*layout.roadways, *walked, *landings])


def test_nothing_stands_where_anyone_walks_or_drives(town):
    layout, scenery = town
    posts = [*scenery.props, *(light for light in scenery.lights if light.z == 0)]
    things = [Point(each.x, each.y).buffer(0.2) for each in posts]
    things += [Polygon(each.outline) for each in scenery.buildings] + scenery.hedges

    in_the_way = shapely.intersects(things, used_ground(layout))

    assert len(things) > 100
    assert not [things[index].centroid for index in np.flatnonzero(in_the_way)]


def test_buildings_overlap_neither_each_other_nor_trees(town):
    _, scenery = town
    outlines = [Polygon(each.outline) for each in scenery.buildings]
    built = shapely.union_all(outlines)

    assert all(outline.is_valid and outline.exterior.is_ccw for outline in outlines)
    assert built.area == pytest.approx(sum(outline.area for outline in outlines), rel=1e-3)
    assert not [prop for prop in scenery.props if shapely.contains_xy(built, prop.x, prop.y)]


def test_every_signal_and_sign_is_there_and_faces_those_who_obey_it(town):
    layout, scenery = town
    signs = {"stop": "stop_sign", "yield": "give_way_sign", "signal": "signal_mast"}

    assert {light.signal for light in scenery.lights} == set(layout.signals)
    for line in layout.stop_lines:
        if line.control != "none":
            posts = [prop for prop in scenery.props if prop.model == signs[line.control]]
            post = min(posts, key=lambda prop: math.dist((prop.x, prop.y), line.middle))
            east, north = np.subtract((post.x, post.y), line.middle)
            assert 2 < east * math.sin(line.heading) - north * math.cos(line.heading) < 3
            assert math.cos(post.heading - line.heading) == pytest.approx(-1)
        for light in scenery.lights:
            if light.signal == line.signal:
                assert math.cos(light.heading - line.heading) == pytest.approx(-1)


def test_no_tree_hides_a_sign_or_a_signal(town):
    layout, scenery = town
    trees = shapely.MultiPoint([(p.x, p.y) for p in scenery.props if p.model == "street_tree"])

    for line in layout.stop_lines:
        ahead = np.array([math.cos(line.heading), math.sin(line.heading)])
        post = line.middle + 2.5 * np.array([ahead[1], -ahead[0]])
        sight = LineString([line.middle - 20 * ahead, post])
        assert line.control == "none" or not sight.dwithin(trees, 1.7)


def test_every_camera_starts_in_the_open_and_all_meshes_are_finite(town):
    layout, scenery = town
    meshes = [*building_meshes(scenery.buildings), *ground_layers(layout, scenery).values()]

    assert all(np.isfinite(mesh.vertices).all() for mesh in meshes)
    for camera in CAMERAS:
        eye = starting_viewpoint(camera, layout).at
        assert not Skyline(scenery.buildings).hides(np.array([eye + 0.1]), eye).any()


def test_three_blocks_are_built_and_one_is_a_park(layout):
    scenery = build_scenery(layout)
    middles = [each.outline.mean(axis=0) for each in scenery.buildings if each.kind == "town"]
    (fountain,) = (prop for prop in scenery.props if prop.model == "fountain")

    assert {tuple(np.sign(middle)) for middle in middles} == {(1, 1), (-1, 1), (-1, -1)}
    assert math.dist((fountain.x, fountain.y), (45, -45)) < 2


def test_roads_run_on_beyond_their_gates(layout):
    assert build_scenery(layout).roadway.contains(LineString([(140, 90), (1000, 90)]))


def test_one_layout_gives_one_scenery(layout):
    first, second = build_scenery(layout), build_scenery(layout)

    assert first.props == second.props
    assert [each.variety for each in first.buildings] == [each.variety for each in second.buildings]
