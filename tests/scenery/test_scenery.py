import math

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon

from sim3d.scenery import build_scenery
from sim3d.scenery.lines import between, walked_edges
from sim3d.view import CAMERAS
from sim3d.view.camera.framing import starting_viewpoint
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.render.mesh import POSITION
from sim3d.view.render.models import load_model
from sim3d.view.world.buildings import building_meshes
from sim3d.view.world.fixtures import island_mesh, mast_mesh, traffic_island_mesh
from sim3d.view.world.ground import ground_layers
from sim3d.view.world.markings import markings
from sim3d.view.world.portals import portal_mesh
from sim3d.view.world.structures import structure_mesh
from tests.view.odd_levels import LEVELS, layout_of, scenery_of

SIGNS = {"stop": ["stop_sign"], "yield": ["give_way_sign", "crossing_sign"]}


@pytest.fixture(scope="module", params=LEVELS)
def town(request):
    return layout_of(request.param), scenery_of(request.param)


def used_ground(layout):
    """Wherever a vehicle or a person can be: areas in plan, with points that give heights."""
    islands = [Point(at.at).buffer(at.island_m) for at in layout.junctions]
    islands += [each.area for each in layout.islands]
    islands += [
        LineString(street.centre).offset_curve(strip.left_m).buffer(max(strip.width_m / 2, 0.21))
        for street in layout.streets
        for strip in street.strips
        if strip.type == "buffer"
    ]
    islands = shapely.union_all(islands)
    for roadway in layout.roadways:
        yield roadway - islands, shapely.get_coordinates(roadway, include_z=True)
    for each in layout.sidewalks:
        yield between(*walked_edges(each)), np.c_[each.kerb, each.heights]
    for each in layout.crosswalks:
        across = LineString([each.start, each.end])
        yield across.buffer(each.width_m / 2, cap_style="square"), np.array([(*each.start, each.z)])
    seats = shapely.union_all([Point(each.at).buffer(0.3) for each in layout.benches])
    paths = [LineString(each.centre).buffer(each.width_m / 2) for each in layout.footpaths]
    for area in (*paths, *layout.squares):
        yield area - seats, np.zeros((1, 3))


def things_in(scenery):
    """The plan of each, and the heights that it fills."""
    for each in scenery.props:
        height_m = load_model(each.model).vertices[:, 2].max() * each.scale
        yield Point(each.x, each.y).buffer(0.2), each.z, each.z + height_m
    for each in scenery.lights:
        if not each.hung_m:
            yield Point(each.x, each.y).buffer(0.2), each.z, each.z + 3.4
    for each in scenery.masts:
        for pole in [each.foot, each.tip][: 1 + each.is_gantry]:
            yield Point(pole).buffer(0.2), each.z, each.z + 3.7
    for each in scenery.piers:
        yield Point(each.x, each.y).buffer(0.75), -100, each.z - 1
    for plan in [Polygon(each.outline) for each in scenery.buildings] + scenery.hedges:
        yield plan, -100, 100


def test_nothing_stands_where_anyone_walks_or_drives(town):
    layout, scenery = town
    things = list(things_in(scenery))
    plans = shapely.STRtree([plan for plan, _, _ in things])

    assert len(things) > 100
    for area, points in used_ground(layout):
        for plan, low, high in (things[index] for index in plans.query(area, "intersects")):
            z = points[np.hypot(*(points[:, :2] - plan.centroid.coords[0]).T).argmin(), 2]
            assert not low - 3 < z < high, plan.centroid


def test_buildings_overlap_neither_each_other_nor_trees(town):
    _, scenery = town
    outlines = [Polygon(each.outline) for each in scenery.buildings]
    built = shapely.union_all(outlines)

    assert all(outline.is_valid and outline.exterior.is_ccw for outline in outlines)
    assert built.area == pytest.approx(sum(outline.area for outline in outlines), rel=1e-3)
    assert not [prop for prop in scenery.props if shapely.contains_xy(built, prop.x, prop.y)]


def seen_from(line, place):
    """How far ahead of a stop line a place is, and how far to its right."""
    east, north = np.subtract(place, line.middle)
    cos, sin = math.cos(line.heading), math.sin(line.heading)
    return east * cos + north * sin, east * sin - north * cos


def test_each_approach_has_one_sign_or_mast_in_the_verge_that_traffic_keeps_to(town):
    layout, scenery = town
    side = 1 if layout.drive == "right" else -1
    approaches = {(line.junction, line.road): line for line in layout.stop_lines}.values()

    islands = shapely.union_all([each.area for each in layout.islands])  # a slip lane's sign

    for control in ("stop", "yield", "signal"):
        lines = [line for line in approaches if line.control == control]
        signs = [prop for prop in scenery.props if prop.model in SIGNS.get(control, [])]
        signs = [sign for sign in signs if not islands.contains(Point(sign.x, sign.y))]
        posts = [(s.x, s.y) for s in signs] if control in SIGNS else [m.foot for m in scenery.masts]
        assert len(posts) == len(lines)
        for line in lines:
            verge = pytest.approx((0, side * (line.to_kerb_m + 0.45)), abs=0.01)
            (index,) = (at for at, post in enumerate(posts) if seen_from(line, post) == verge)
            if signs:
                assert math.cos(signs[index].heading - line.heading) == pytest.approx(-1)
                assert signs[index].z == line.z


def test_every_lane_has_its_own_signals_over_it_and_facing_it(town):
    layout, scenery = town

    assert {light.signal for light in scenery.lights} == set(layout.signals)
    for line in layout.stop_lines:
        for signal in line.signal.split():
            heads = [light for light in scenery.lights if light.signal == signal]
            assert min(math.dist((head.x, head.y), line.middle) for head in heads) < 1.2
            assert all(math.cos(head.heading - line.heading) < -0.999 for head in heads)
            assert {head.z for head in heads} == {line.z}


def test_no_tree_hides_a_sign_or_a_signal(town):
    layout, scenery = town
    trees = shapely.MultiPoint([(p.x, p.y) for p in scenery.props if p.model == "street_tree"])
    side = 1 if layout.drive == "right" else -1

    for line in layout.stop_lines:
        ahead = np.array([math.cos(line.heading), math.sin(line.heading)])
        post = line.middle + side * (line.to_kerb_m + 0.45) * np.array([ahead[1], -ahead[0]])
        sight = LineString([line.middle - 20 * ahead, post])
        assert line.control == "none" or not sight.dwithin(trees, 1.7)


def test_all_paint_lies_on_asphalt(town):
    _, scenery = town
    asphalt = (scenery.roadway | scenery.other_roadway).buffer(0.6)  # a diagonal's last dash
    x, y, _ = markings(scenery.layout).vertices[:, POSITION].T

    assert len(x) and shapely.contains_xy(asphalt, x, y).all()


def test_every_camera_starts_in_the_open_and_all_meshes_are_finite(town):
    layout, scenery = town
    meshes = [*building_meshes(scenery.buildings), *ground_layers(scenery).values()]
    meshes += [structure_mesh(scenery), mast_mesh(scenery.masts), island_mesh(scenery.islands)]
    meshes += [traffic_island_mesh(scenery.traffic_islands), portal_mesh(scenery.portals)]

    assert all(np.isfinite(mesh.vertices).all() for mesh in meshes)
    for camera in CAMERAS:
        eye = starting_viewpoint(camera, layout).at
        assert not Skyline(scenery.buildings).hides(np.array([eye + 0.1]), eye).any()


@pytest.mark.parametrize(
    ("level", "names"),
    [
        ("four_blocks", ["centre"]),
        ("crossroads", ["centre"]),
        ("roundabout", ["circle"]),
        ("green_wave", ["first", "second", "third", "fourth"]),
        ("left_town", ["cross"]),
        ("raised", ["top"]),
        ("wide", ["centre"]),
    ],
)
def test_the_aerial_camera_takes_in_every_stop_line_of_the_point_of_interest(level, names):
    layout = layout_of(level)
    lines = [(*line.middle, line.z) for line in layout.stop_lines if line.junction in names]

    assert starting_viewpoint("aerial", layout).sees(np.array(lines), 16 / 9, radius_m=0).all()


def test_the_camera_can_go_down_into_a_cutting_but_not_below_it():
    street = starting_viewpoint("street", layout_of("sunken"))

    assert street.z < 0
    assert street.flown(0, 0, -100).z == pytest.approx(-5.5 + 1)


def test_a_one_way_street_has_no_entry_signs_only_where_its_traffic_leaves():
    signs = [prop for prop in scenery_of("green_wave").props if prop.model == "no_entry_sign"]

    # Side streets come in from the south and from the north by turns.
    for sign, side in zip(sorted(signs, key=lambda prop: prop.x), (-1, 1, -1, 1), strict=True):
        assert 10 < side * sign.y < 25
        assert math.sin(sign.heading) == pytest.approx(-side)


def test_three_blocks_are_built_and_one_is_a_park(layout):
    scenery = build_scenery(layout)
    middles = [each.outline.mean(axis=0) for each in scenery.buildings if each.kind == "town"]
    (fountain,) = (prop for prop in scenery.props if prop.model == "fountain")

    assert {tuple(np.sign(middle)) for middle in middles} == {(1, 1), (-1, 1), (-1, -1)}
    assert math.dist((fountain.x, fountain.y), (45, -45)) < 2


def test_every_gate_lies_in_a_tunnel_that_would_hold_a_bus(town):
    layout, scenery = town

    assert len(scenery.portals) == len(layout.gates)
    for gate in layout.gates:
        assert any(each.footprint.contains(Point(gate.at)) for each in scenery.portals)
    assert min(each.depth_m for each in scenery.portals) > 12


def test_one_layout_gives_one_scenery(layout):
    first, second = build_scenery(layout), build_scenery(layout)

    assert first.props == second.props
    assert [each.variety for each in first.buildings] == [each.variety for each in second.buildings]
