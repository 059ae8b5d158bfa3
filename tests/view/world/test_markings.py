"""The paint, read back from its triangles."""

import math
from functools import cache

import numpy as np
import pytest
import shapely
from shapely import LineString, box
from shapely.affinity import affine_transform

from sim3d.view.render.mesh import COLOUR, NORMAL, POSITION
from sim3d.view.world.markings import markings
from sim3d.view.world.markings.paint import WHITE, YELLOW
from tests.view.odd_levels import layout_of


@cache
def paint(level, colour=WHITE):
    mesh = markings(layout_of(level))
    corners = mesh.vertices[mesh.triangles]
    own = corners[np.isclose(corners[:, 0, COLOUR], colour).all(axis=1)]
    assert (own[..., NORMAL][..., 2] > 0.9).all(), "paint faces up"
    return shapely.union_all(shapely.buffer(shapely.polygons(own[..., :2].astype(float)), 0.001))


def covered(shape, *points):
    line = LineString(points)
    return (shape & line).length / line.length


def arrow(level, line):
    """The one nearest a stop line, with x ahead and y to the left of the lane's middle."""
    cos, sin, (x, y) = math.cos(line.heading), math.sin(line.heading), line.middle
    turned = affine_transform(
        paint(level), [cos, sin, -sin, cos, -x * cos - y * sin, x * sin - y * cos]
    )
    return turned & box(-8, -1.55, -2, 1.55)


def test_opposing_traffic_is_parted_by_yellow_and_lanes_by_broken_white():
    # Two lanes out, then a closed pocket and two lanes in: the middle of the road is at y = 1.75.
    for y in (1.75 - 0.135, 1.75 + 0.135):
        assert covered(paint("crossroads", YELLOW), (-170, y), (-25, y)) == pytest.approx(1)
    for y in (5.25, -5.25):
        assert 0.28 < covered(paint("crossroads"), (-170, y), (-40, y)) < 0.38


def test_a_pocket_is_hatched_only_while_it_is_closed():
    street = layout_of("crossroads").streets[0]
    opens_x = -180 + max(lane.opens_m for lane in street.lanes)
    yellow = paint("crossroads", YELLOW)

    assert 0.08 < covered(yellow, (-175, 0), (opens_x, 0)) < 0.2
    assert covered(yellow, (opens_x + 15, 0), (-20, 0)) == 0


def test_left_hand_roads_have_no_yellow():
    assert paint("left_town", YELLOW).is_empty
    assert 0.6 < covered(paint("left_town"), (0, -190), (0, -130)) < 0.75


@pytest.mark.parametrize("level", ["wide", "wide_left"])
def test_an_arrow_points_the_way_that_its_lane_turns(level):
    lines = [line for line in layout_of(level).stop_lines if line.road == "south_road"]
    leans = {}
    for line in lines:
        shape = arrow(level, line)
        tail = shape & box(-8, -2, -7, 2)
        leans[line.arrows] = np.sign(round(shape.centroid.y - tail.centroid.y, 1))

    assert leans == {("left",): 1, ("straight",): 0, ("right",): -1}


def test_a_lane_that_ends_points_to_its_neighbour_and_the_centre_line_goes_on():
    ending, going_on = (e for e in layout_of("roundabout").stop_lines if e.road == "west_wide")
    shape = arrow("roundabout", ending)

    assert (shape & box(-4.5, -2, 0, 2)).centroid.y > (shape & box(-8, -2, -7, 2)).centroid.y + 0.5
    assert arrow("roundabout", going_on).is_empty
    assert covered(paint("roundabout", YELLOW), (-160, 0.135), (-100, 0.135)) == pytest.approx(1)


def test_the_priority_road_keeps_its_line_through_junctions_that_act_as_one():
    for x in (150, 164, 178):
        assert covered(paint("left_town"), (x - 4, 0), (x + 4, 0)) > 0.25
    assert covered(paint("four_blocks", YELLOW), (-8, 0), (8, 0)) == 0, "but not through a signal"


def test_a_diagonal_crosswalk_is_marked_only_along_its_sides():
    diagonals = [each for each in layout_of("left_town").crosswalks if each.is_diagonal]

    assert len(diagonals) == 2
    for each in diagonals:
        middle = LineString([each.start, each.end])
        assert covered(paint("left_town"), *middle.coords) < 0.05
        assert covered(paint("left_town"), *middle.offset_curve(each.width_m / 2).coords) > 0.3


def test_paint_climbs_with_its_road():
    street = layout_of("raised").streets[0]
    x, y, z = markings(layout_of("raised")).vertices[:, POSITION].T
    on_ramp = (np.abs(y) < 7) & (x < street.centre[-1, 0])

    above_m = z[on_ramp] - np.interp(x[on_ramp], street.centre[:, 0], street.heights)

    assert np.ptp(z[on_ramp]) > 5.9
    assert -0.001 < above_m.min() <= above_m.max() < 0.05
