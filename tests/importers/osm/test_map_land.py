"""Water, land use, railways, trees and the country's style."""

import pytest
import shapely

from sim3d.network.layout.land import land_areas
from tests.importers.osm.sketches import PARIS, TOKYO, Sketch, crossroads
from tests.importers.osm.test_map_town import box

LONDON, SEATTLE, PHOENIX, DUBLIN = (-0.1, 51.5), (-122.3, 47.7), (-112.1, 33.6), (-6.3, 53.3)


def street(origin=PARIS):
    """The level's origin is at its middle node."""
    sketch = Sketch(origin)
    sketch.road("High", (-200, 0), (0, 0), (200, 0))
    return sketch


def covers_at(level, *points):
    areas = land_areas(level)
    return [{e.cover for e in areas if shapely.contains_xy(e.area, *at)} for at in points]


def is_wet(level, *points):
    return ["water" in covers for covers in covers_at(level, *points)]


@pytest.mark.parametrize("way", [1, -1])
def test_the_sea_is_on_the_right_of_the_coast_and_goes_on_beyond_the_map(tmp_path, way):
    sketch = street()
    sketch.way(*[(-250, -50), (0, -60)][::way], natural="coastline")
    sketch.way(*[(0, -60), (250, -50)][::way], natural="coastline")
    sketch.way(*box(-20, -140, 20, -100)[::way], natural="coastline")
    sea, island, far, inland = is_wet(
        sketch.level(tmp_path), (100, -90), (0, -120), (0, -900), (0, -20)
    )
    assert (sea, island, far, inland) == (way > 0, way < 0, way > 0, way < 0)


def test_a_coast_that_leaves_the_file_and_comes_back_is_not_joined_across_the_land(tmp_path):
    sketch = street()
    sketch.way((200, -150), (120, -120), (200, -60), (900, 0), (200, 60), (120, 120), (200, 150))
    sketch.ways[-1][1].update(natural="coastline")
    sketch.missing.add((900, 0))
    level = sketch.level(tmp_path)
    assert is_wet(level, (180, -110), (180, 110), (190, 20), (0, 100)) == [True, True, False, False]


@pytest.mark.parametrize("way", [1, -1])
def test_a_lake_of_which_the_file_has_one_shore_is_on_the_side_away_from_the_town(tmp_path, way):
    sketch = street()
    sketch.node((0, 300), natural="tree")
    shore = sketch.way(*[(-200, 200), (0, 60), (200, 200)][::way])
    sketch.relation(
        ("way", shore, "outer"), ("way", 99, "outer"), type="multipolygon", natural="water"
    )
    assert is_wet(sketch.level(tmp_path), (0, 100), (0, 280), (150, 60)) == [True, True, False]


def test_a_wood_with_a_missing_side_is_closed_and_keeps_its_clearing(tmp_path):
    sketch = street()
    first, second = sketch.way((20, 20), (120, 20)), sketch.way((20, 120), (120, 120))
    members = [("way", way, "outer") for way in (first, second, 99)]
    clearing = "way", sketch.way(*box(50, 50, 90, 90)), "inner"
    sketch.relation(*members, clearing, type="multipolygon", landuse="forest")
    assert covers_at(sketch.level(tmp_path), (30, 70), (70, 70)) == [{"wood"}, set()]


def test_a_stream_is_as_wide_as_tagged_and_hidden_in_its_culvert(tmp_path):
    sketch = street()
    sketch.way((50, 100), (50, 20), waterway="stream", width=6)
    sketch.way((50, 20), (50, -20), waterway="stream", tunnel="culvert")
    assert is_wet(sketch.level(tmp_path), (52.5, 60), (54, 60), (50, -10)) == [True, False, False]


def test_each_use_of_land_has_its_cover_unless_it_is_out_of_sight(tmp_path):
    uses = [
        ({"place": "square"}, {"square"}),
        ({"highway": "pedestrian", "area": "yes"}, {"square"}),
        ({"highway": "footway"}, set()),
        ({"amenity": "parking"}, {"car_park"}),
        ({"amenity": "parking", "parking": "underground"}, set()),
        ({"landuse": "industrial"}, {"yard"}),
        ({"landuse": "vineyard"}, {"vineyard"}),
        ({"leisure": "pitch", "surface": "sand"}, {"sand"}),
        ({"railway": "platform"}, {"platform"}),
        ({"railway": "platform", "tunnel": "yes"}, set()),
    ]
    sketch = street()
    for index, (tags, _) in enumerate(uses):
        sketch.way(*box(30 * index - 150, 100, 30 * index - 130, 120), **tags)
    middles = [(30 * index - 140, 110) for index in range(len(uses))]
    assert covers_at(sketch.level(tmp_path), *middles) == [cover for _, cover in uses]


def test_a_track_climbs_to_its_bridge_and_is_paved_at_a_crossing_and_absent_in_a_tunnel(tmp_path):
    sketch = street()
    sketch.way((50, -250), (50, -20), railway="rail")
    sketch.way((50, -20), (50, 20), railway="rail", bridge="yes")
    sketch.way((0, -100), (0, 0), (0, 100), railway="rail")
    sketch.node((0, 0), railway="level_crossing")
    sketch.way((-50, -100), (-50, 100), railway="subway", tunnel="yes")
    sketch.way((-150, 1), (150, 1), railway="tram", gauge=1000)
    level, report = sketch.imported(tmp_path)
    ramp, bridge, flat, tram, crossing = level.railways

    assert ramp.heights_m == sorted(ramp.heights_m) and ramp.heights_m[0] == 0
    assert ramp.heights_m[-1] == min(bridge.heights_m) > 5.5
    assert not (flat.heights_m or flat.paved) and (tram.paved, tram.gauge_m) == (True, 1)
    assert crossing.paved and shapely.LineString(crossing.points).length == pytest.approx(28, abs=1)
    assert "5 railway tracks" in report


def test_trees_and_bollards_come_singly_and_in_rows(tmp_path):
    sketch = street()
    sketch.node((20, 20), natural="tree", height="90", leaf_type="needleleaved")
    sketch.way((0, 40), (80, 40), natural="tree_row")
    sketch.node((20, -20), barrier="bollard")
    level = sketch.level(tmp_path)
    assert (len(level.trees), level.trees[0].height_m, level.trees[0].conifer) == (12, 40, True)
    assert level.bollards == [pytest.approx((20, -20), abs=0.3)]


@pytest.mark.parametrize(("side_m", "ground"), [(10, "grass"), (38, "paved")])
def test_a_town_of_large_buildings_is_paved_and_one_of_houses_has_gardens(tmp_path, side_m, ground):
    sketch = crossroads()
    sketch.way(*box(-200, -200, 200, 200), landuse="residential")
    for at in range(-190, 190, 40):
        sketch.way(*box(at, 12, at + side_m, 12 + side_m), building="yes")
        sketch.way(*box(12, at, 12 + side_m, at + side_m), building="yes")
    level = sketch.level(tmp_path)
    assert level.ground == ground
    assert covers_at(level, (-100, -100)) == [{"garden"} if ground == "grass" else set()]


@pytest.mark.parametrize(
    ("origin", "look"),
    [
        (PARIS, ("continental", "kmh", "grass")),
        (LONDON, ("british", "mph", "grass")),
        (DUBLIN, ("british", "kmh", "grass")),
        (SEATTLE, ("american", "mph", "grass")),
        (PHOENIX, ("american", "mph", "dry")),
        (TOKYO, ("american", "kmh", "grass")),
    ],
)
def test_the_place_chooses_the_style(tmp_path, origin, look):
    level = street(origin).level(tmp_path)
    assert (level.settings.style, level.settings.speed_signs, level.ground) == look
