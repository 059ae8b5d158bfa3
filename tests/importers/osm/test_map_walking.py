"""A map's footways, steps, squares and benches."""

import re

import pytest
import shapely

from sim3d.editor import Editor
from sim3d.network import build_network
from sim3d.network.tables.rows import Walkway
from tests.importers.osm.sketches import PARIS, TOKYO, Sketch

DIAGONAL = (-100, 0), (-90, 10), (-60, 40), (-40, 60), (-10, 90), (0, 100)


def corner(origin=PARIS):
    """The level's origin is the junction."""
    sketch = Sketch(origin)
    sketch.road("West", (-200, 0), (-100, 0), (0, 0), (0, 0), (100, 0), (200, 0))
    sketch.road("North", (0, 0), (0, 100), (0, 200))
    return sketch


def imported(sketch, folder):
    """The layout, and the share that is reported as kept."""
    level, report = sketch.imported(folder)
    kept = re.search(r"Kept ([\d.]+)% of the public footways and cycleways", report)
    return build_network(level).layout, kept and float(kept[1])


def lengths_m(layout):
    return sorted(shapely.LineString(each.centre).length for each in layout.footpaths)


@pytest.mark.parametrize("origin", [PARIS, TOKYO], ids=["right", "left"])
def test_short_ways_become_one_path_from_sidewalk_to_sidewalk(tmp_path, origin):
    sketch = corner(origin)
    for first in (0, 2):
        sketch.way(*DIAGONAL[first : first + 3 + first], highway="footway", width=3.1)
    layout, kept = imported(sketch, tmp_path)

    (path,) = layout.footpaths
    ends = shapely.points(path.centre[[0, -1]])
    assert path.width_m == 3 and kept == 100
    assert (shapely.distance(ends, shapely.union_all(layout.roadways)) < 3).all()


def test_a_mapped_sidewalk_is_not_doubled_but_counts_as_kept(tmp_path):
    sketch = corner()
    sketch.way((-190, 8), (-60, 8), (-8, 8), (-8, 190), highway="footway", footway="sidewalk")
    sketch.way((-60, 8), (-60, 50), highway="steps")
    layout, kept = imported(sketch, tmp_path)

    assert [each.is_steps for each in layout.footpaths] == [True] and kept == 100


@pytest.mark.parametrize(
    "tags",
    [{"access": "private"}, {"foot": "no"}, {"indoor": "yes"}, {"tunnel": "yes", "layer": -1}],
    ids=str,
)
def test_a_way_that_is_private_or_not_outdoors_is_left_out_and_not_counted(tmp_path, tags):
    sketch = corner()
    sketch.way(*DIAGONAL, highway="footway", **tags)
    layout, kept = imported(sketch, tmp_path)

    assert not layout.footpaths and kept is None


@pytest.mark.parametrize(
    ("tags", "joins"),
    [({"barrier": "gate", "locked": "yes"}, [1, 1]), ({"barrier": "bollard", "access": "no"}, [2])],
    ids=["locked gate", "bollard"],
)
def test_only_a_barrier_that_stops_people_parts_a_path(tmp_path, tags, joins):
    sketch = corner()
    sketch.way(*DIAGONAL, highway="path")
    sketch.node(DIAGONAL[2], **tags)
    walks = build_network(sketch.level(tmp_path)).tables.sidewalks

    assert walks["kerb_count"][walks["sort"] == Walkway.FOOTPATH].tolist() == joins


def test_a_service_road_is_walked_only_as_far_as_it_leads_to_a_path(tmp_path):
    sketch = corner()
    sketch.way((-100, 0), (-100, 50), (-100, 150), highway="service")
    sketch.way((100, 0), (100, 70), highway="service")
    sketch.way((-100, 50), (-170, 50), highway="footway")

    assert lengths_m(imported(sketch, tmp_path)[0]) == pytest.approx([44, 70], abs=3)


def test_paths_that_nobody_could_reach_are_dropped_and_reported_as_lost(tmp_path):
    sketch = corner()
    sketch.way((-100, 0), (-100, 150), highway="cycleway")
    sketch.way((60, 60), (60, 85), highway="footway")
    sketch.way((60, 85), (85, 85), highway="steps")
    layout, kept = imported(sketch, tmp_path)

    assert len(layout.footpaths) == 1 and kept == pytest.approx(75, abs=0.5)


def test_a_square_keeps_off_the_road_and_its_church_and_has_the_benches_that_fit(tmp_path):
    sketch = corner()
    sketch.way((-80, -2), (2, -2), (2, 70), (-80, 70), (-80, -2), highway="pedestrian", area="yes")
    sketch.way((-55, 25), (-25, 25), (-25, 50), (-55, 50), (-55, 25), building="church")
    for at in ((-40, 60), (-40.5, 60), (-150, 1), (-150, 90), (-150, 9)):
        sketch.node(at, amenity="bench")
    layout, _ = imported(sketch, tmp_path)

    (square,), (church,) = layout.squares, layout.buildings
    assert len(square.interiors) == 1 and square.area > 3500 and len(layout.benches) == 2
    assert shapely.Polygon(church.outline).area > 690


def test_footways_give_way_when_a_maps_road_is_widened(tmp_path):
    sketch = corner()
    sketch.way((-80, -2), (2, -2), (2, 70), (-80, 70), (-80, -2), highway="pedestrian", area="yes")
    sketch.way((-150, 0), (-150, 60), (-80, 60), highway="footway")
    editor = Editor.of(sketch.level(tmp_path))
    before = editor.network.layout
    for road in editor.level.roads:
        editor.set_road(road, lanes=2, parking="both")

    after = editor.network.layout
    assert 0.7 < after.squares[0].area / before.squares[0].area < 0.95
    assert len(after.footpaths) == len(before.footpaths) == 1
