"""Scenery for a level's own water, areas, tracks, trees, bollards and buildings."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import Point

from sim3d import LevelError
from sim3d.editor import Editor
from sim3d.level import load_level, parse_level
from sim3d.network import build_network
from sim3d.recording.opening import LAYOUT_JSON
from sim3d.scenery import build_scenery
from sim3d.view.render.mesh import COLOUR, DETAIL
from sim3d.view.world.buildings import Windows, building_meshes
from sim3d.view.world.ground import SURFACES, Layer, ground_layers
from sim3d.view.world.railways import STEEL
from sim3d.view.world.water import WATER
from tests.scenery.test_places import places

STREET = """
gates = { west.at = [-100, 0], east.at = [100, 0] }
roads.high = { from = "west", to = "east", %s }
"""
FAR_HOUSE = "buildings = [{ outline = [[-90, 60], [-80, 60], [-80, 70], [-90, 70]] }]"
RIVER = '{ cover = "water", outline = [[20, -200], [50, -200], [50, 200], [20, 200]] }'
EVERYTHING = f"""{FAR_HOUSE}
ground = "paved"
land_areas = [
    {{ cover = "sand", outline = [[-40, 20], [-30, 20], [-30, 30], [-40, 30]] }},
    {{ cover = "wood", outline = [[-70, -60], [70, -60], [70, 50], [-70, 50]] }},
    {RIVER},
]
railways = [
    {{ points = [[-90, -30], [90, -30]] }},
    {{ points = [[-90, 2], [90, 2]], paved = true }},
]
trees = [{{ at = [-85, 20] }}]
bollards = [[-85, -20]]
"""


def text_of(keys, road="lanes = 1"):
    return f"version = 1\n{keys}\n{STREET % road}"


def scenery_with(keys, road="lanes = 1"):
    return build_scenery(build_network(parse_level(text_of(keys, road))).layout)


def rectangle(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north]]


def painted(scenery, *points):
    """The colour and the height of the last ground to be painted at each."""
    layers = ground_layers(scenery)
    corners = np.concatenate(
        [layers[each].vertices[layers[each].triangles] for each in sorted(layers)]
    )
    index = shapely.STRtree(shapely.polygons(corners[..., :2].astype(float)))
    tops = [corners[index.query(Point(at), "intersects").max(), 0] for at in points]
    return [(pytest.approx(tuple(top[COLOUR]), abs=1e-3), top[2]) for top in tops]


@pytest.fixture(scope="module")
def everything():
    return scenery_with(EVERYTHING)


def test_the_smaller_area_is_on_top_and_water_lies_low_and_rails_show_in_the_road(everything):
    spots = (-35, 25), (-50, 25), (-90, 30), (35, 25), (-50, 2 + 1.435 / 2)
    sand, wood, ground, water, rail = painted(everything, *spots)

    assert [sand[0], wood[0], ground[0]] == [SURFACES[e][0] for e in ("sand", "wood", "town")]
    assert water[0] == WATER and water[1] < -1
    assert rail == (STEEL, 0)


def test_what_roads_are_painted_over_is_no_higher_than_wheels(everything):
    assert ground_layers(everything)[Layer.LAND].vertices[:, 2].max() <= 0


def test_a_road_and_a_track_over_water_have_a_parapet_on_each_side(everything):
    sides = sorted(everything.waters[0].bridge_sides, key=lambda side: side[0, 1])

    assert [side[0, 1] for side in sides] == pytest.approx([-32.2, -27.8, -7.7, 7.7], abs=0.1)
    assert all(np.ptp(side[:, 0]) == pytest.approx(30, abs=1.5) for side in sides)


def test_a_wood_is_planted_but_for_its_road_river_track_and_clearing(everything):
    trees = places(everything, "tree", "conifer")
    bare = (-70, -8, 70, 8), (20, -60, 50, 50), (-70, -32, 70, -28), (-40, 20, -30, 30)

    assert len(trees.geoms) > 80
    assert not any(trees.intersects(shapely.box(*each)) for each in bare)


def test_nothing_is_invented_in_a_lake():
    scenery = scenery_with(f"land_areas = [{RIVER}]")
    river = scenery.waters[0].area

    assert scenery.buildings and not any(e.footprint.intersects(river) for e in scenery.buildings)
    assert not places(scenery, "tree", "conifer", "bush", "street_tree").intersects(river)
    assert painted(scenery, (35, 150))[0][0] == WATER


def test_given_trees_move_off_the_street_and_no_others_are_invented_there():
    spots = [[-40, 6], [-20, 3], [0, 0], [20, 30], [-85, 65]]
    trees = ", ".join(f"{{ at = {at}, height_m = 14.4 }}" for at in spots)
    scenery = scenery_with(f'{FAR_HOUSE}\nground = "paved"\ntrees = [{trees}]')
    grown = [prop for prop in scenery.props if "tree" in prop.model]

    assert np.array([prop[1:3] for prop in grown]) == pytest.approx(
        np.array([(-40, 4.25), (-20, 4.25), (20, 30)])
    )
    assert grown[-1].scale == pytest.approx(2)


def test_a_tree_stays_on_a_square_but_not_where_people_walk():
    spots = ", ".join(f"{{ at = [{x}, 30] }}" for x in range(-35, 40, 5))
    square = f"squares.market.outline = {rectangle(-40, 8, 40, 60)}"
    scenery = scenery_with(f'{FAR_HOUSE}\nground = "paved"\n{square}\ntrees = [{spots}]')
    trees, walks = places(scenery, "tree"), scenery.layout.square_walks

    assert len(trees.geoms) > 8 and walks
    assert all(trees.distance(shapely.LineString(e.centre)) > e.width_m / 2 for e in walks)


def test_a_church_has_no_shop_front():
    def windows(use):
        keys = f'buildings = [{{ outline = {rectangle(-20, 8, 20, 30)}, use = "{use}" }}]'
        return building_meshes(scenery_with(keys).buildings).walls.vertices[:, DETAIL][:, 2]

    assert Windows.SHOP in windows("mixed") and Windows.SHOP not in windows("civic")


def test_a_viaduct_rises_to_clear_a_raised_road():
    keys = "railways = [{ points = [[0, -20], [0, 20], [0, 400]], heights_m = [6, 6, 6] }]"
    (track,) = scenery_with(keys, "via = [[0, 0, 3]]").layout.railways

    assert track.heights == pytest.approx([8.8, 8.8, 6], abs=0.2)


def test_steps_have_treads():
    layout = build_network(parse_level(text_of("footpaths.up.points = [[0, 6], [0, 30]]"))).layout
    steps = replace(layout, footpaths=(replace(layout.footpaths[0], is_steps=True),))
    (risers,) = (each.area for each in build_scenery(steps).patches if each.surface == "risers")

    assert len(risers.geoms) > 40 and risers.bounds[1] > 7.6


def test_a_recording_holds_all_of_the_land(everything):
    stored = LAYOUT_JSON.validate_json(LAYOUT_JSON.dump_json(everything.layout))

    assert len(stored.railways) == 2 and stored.trees == everything.layout.trees
    assert stored.land_areas == everything.layout.land_areas


def test_bollards_cross_only_a_road_without_motors_and_leave_cyclists_room():
    keys = "bollards = [[10, 0], [30, 20]]"
    lanes = ", ".join(
        f'{{ type = "cycle_lane", direction = "{way}", width_m = 2 }}'
        for way in ("back", "forward")
    )
    assert places(scenery_with(keys), "bollard").equals(Point(30, 20))

    row = shapely.get_coordinates(places(scenery_with(keys, f"section = [{lanes}]"), "bollard"))
    across_m = row[np.isclose(row[:, 0], 10), 1]
    assert len(across_m) and (np.abs(np.abs(across_m) - 1.6) > 0.5).all()


def test_a_bollard_on_a_footpath_stands_at_its_edge():
    path = "footpaths.alley = { points = [[0, 6], [0, 35], [60, 35], [60, 6]], width_m = 2 }"
    (bollard,) = places(scenery_with(f"bollards = [[30, 35]]\n{path}"), "bollard").geoms

    assert 1 < abs(bollard.y - 35) < 2.2


def footprints(keys):
    return [each.footprint for each in scenery_with(keys).buildings]


def test_a_street_leaves_no_shard_of_a_building():
    sliver, wedge = rectangle(-60, -10.5, -20, 30), [[0, -5], [90, 6], [90, 30]]
    block, point = footprints(f"buildings = [{{ outline = {sliver} }}, {{ outline = {wedge} }}]")

    assert block.bounds[1] > 7
    assert (point & shapely.box(0, 0, point.bounds[0] + 1, 50)).area > 1, "its tip is blunt"


def test_a_footpath_passes_through_a_building_by_arches_and_its_courtyard_stays():
    shell, yard = rectangle(-30, 5, 30, 60), rectangle(-10, 25, 10, 45)
    scenery = scenery_with(
        f"buildings = [{{ outline = {shell}, holes = [{yard}] }}]\n"
        "footpaths.passage.points = [[0, 6], [0, 35], [60, 35], [60, 6]]"
    )
    (building,) = scenery.buildings
    walls = building_meshes([building]).walls.vertices[:, :2]

    assert len(building.outline) == 4 and shapely.Polygon(building.holes[0]).area == 400
    assert len(places(scenery, "archway").geoms) == 4
    assert (walls == (10, 45)).all(axis=1).any()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("railways = [{ points = [[0, 9], [0, 9]] }]", "all in one place"),
        ("railways = [{ points = [[0, 9], [9, 9]], heights_m = [1] }]", "one height for each"),
        (
            "railways = [{ points = [[0, 9], [9, 9]], heights_m = [1, 1], paved = true }]",
            "no effect",
        ),
        ('land_areas = [{ cover = "lava", outline = [[0, 9], [9, 9], [9, 0]] }]', "cover"),
        ('settings.style = "french"', "continental"),
    ],
)
def test_land_that_cannot_be_drawn_is_refused(keys, cause):
    with pytest.raises(LevelError, match=cause):
        parse_level(text_of(keys))


def test_an_edit_keeps_all_of_the_land(tmp_path):
    path = tmp_path / "level.toml"
    path.write_text(text_of(EVERYTHING))
    before, editor = load_level(path), Editor(path)
    editor.set("name", "Edited")
    editor.save()

    assert load_level(path).model_dump() == before.model_dump() | {"name": "Edited"}
