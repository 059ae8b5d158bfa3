"""Scenery for islands, verges, paths and parks."""

import math
from dataclasses import replace

import shapely
from shapely import Point

from sim3d.scenery import build_scenery
from sim3d.scenery.crossings import crossings_of
from tests.view.odd_levels import layout_of, scenery_of


def places(scenery, model):
    return [(prop.x, prop.y) for prop in scenery.props if prop.model == model]


def ground(scenery, *surfaces):
    return shapely.union_all([each.area for each in scenery.patches if each.surface in surfaces])


def test_the_benches_fountains_and_paths_are_those_that_people_use():
    layout, scenery = layout_of("whole_streets"), scenery_of("whole_streets")
    paved = (ground(scenery, "gravel", "flags") | scenery.sidewalks).buffer(0.1)

    assert places(scenery, "bench") == [each.at for each in layout.benches]
    assert places(scenery, "fountain") == list(layout.fountains)
    assert all(paved.covers(shapely.LineString(each.centre)) for each in layout.footpaths)


def test_the_park_of_an_early_recording_has_paths_too(layout):
    scenery = build_scenery(replace(layout, footpaths=(), benches=(), fountains=()))

    assert math.dist(*places(scenery, "fountain"), (45, -45)) < 2
    assert places(scenery, "bench") and ground(scenery, "gravel").contains(Point(30, -30))


def test_people_cross_an_island_through_a_cut_and_wait_on_paving():
    layout, scenery = layout_of("whole_streets"), scenery_of("whole_streets")
    kerbed = shapely.union_all([each.outline for each in scenery.traffic_islands])
    lawns = ground(scenery, "lawn")

    assert kerbed.contains(Point(80, 0)), "the median"
    assert lawns.contains(Point(155.3, 60)), "a wide verge"
    for crossing in crossings_of(layout):
        assert not crossing.band(wider_m=-0.05).intersects(kerbed)
        assert not crossing.band(beyond_m=2).intersects(lawns)
