"""The compiled geometry against shapely, and the safe speed against braking tick by tick."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d.engine.vehicles.braking import HARDEST_MPS2, safe_speed
from sim3d.geometry.filing import update_layer
from sim3d.geometry.footprints import BOX, Ray, hit_distance, overlap
from sim3d.geometry.index import ANY_TYPE, NEAR_M, LayerSize, gather, index_tables, scan_near
from sim3d.jit.table_set import TableSet
from tests.watching import footprints

HAIR_M = 1e-6  # shapes that only just touch may be judged either way
headings = st.floats(-math.pi, math.pi) | st.sampled_from([0, math.pi / 2, math.pi])
thorough = settings(max_examples=400)


def bodies(within_m):
    """x, y, heading, length and width."""
    place = st.floats(-within_m, within_m)
    return st.tuples(place, place, headings, st.floats(0.2, 12), st.floats(0.2, 3))


def table(*rows):
    boxes = [
        (x, y, 0, math.cos(h), math.sin(h), long / 2, wide / 2) for x, y, h, long, wide in rows
    ]
    return np.array(boxes, BOX)


def shape(row, grown_m=0):
    x, y, heading, length, width = np.array(row)[:, None]
    return footprints(x, y, heading, length + 2 * grown_m, width + 2 * grown_m)[0]


@thorough
@given(bodies(4), bodies(4))
def test_boxes_overlap_when_their_polygons_do(first, second):
    if overlap(*table(first, second)):
        assert shape(first, HAIR_M).intersects(shape(second))
    else:
        assert not shape(first, -HAIR_M).intersects(shape(second))


@thorough
@given(bodies(5), headings, st.floats(0.1, 30), st.just(0.0) | st.floats(0, 1.5))
def test_a_ray_stops_where_its_leading_edge_first_touches_a_box(body, heading, length, half_width):
    dx, dy = math.cos(heading), math.sin(heading)

    def swept(metres, grown_m):
        wide = max(2 * half_width, 3 * HAIR_M)
        return shape((dx * metres / 2, dy * metres / 2, heading, metres, wide), grown_m)

    distance = hit_distance(Ray(0.0, 0.0, 0.0, dx, dy, length, half_width), *table(body))

    if distance > 1e-3:
        before = swept(min(distance - 1e-3, length), 0)
        assert not before.intersects(shape(body, -10 * HAIR_M))
    if distance < math.inf:
        assert distance <= length
        assert swept(distance, HAIR_M).intersects(shape(body, HAIR_M))


def new_index():
    return TableSet(**index_tables(LayerSize(20, 13)))


def show(index, rows):
    """Every third body is of a scarce type."""
    index.bodies["box"][: len(rows)] = table(*rows)
    index.bodies["type"][: len(rows)] = [1 if n % 3 else 2 for n in range(len(rows))]
    update_layer(index, index.layers[0], len(rows), 2)


def find(index, types, x, y, reach_x, reach_y):
    return index.found[: gather(index, types, (x, y, 0.0), reach_x, reach_y)].tolist()


crowds = st.lists(bodies(30) | bodies(600), max_size=20)
reaches = st.floats(0.1, NEAR_M) | st.floats(0.1, 15) | st.floats(0.1, 300)
searches = st.tuples(st.floats(-30, 30), st.floats(-30, 30), reaches, reaches)


@given(crowds, searches, st.sampled_from([ANY_TYPE, 2]))
def test_the_index_finds_each_body_whose_bounds_touch_a_box_once(rows, search, types):
    index, (x, y, reach_x, reach_y) = new_index(), search
    area = shapely.box(x - reach_x, y - reach_y, x + reach_x, y + reach_y)

    def touching(grown_m):
        wanted = range(0, len(rows), 1 if types == ANY_TYPE else 3)
        return {n for n in wanted if shape(rows[n], grown_m).envelope.intersects(area)}

    show(index, rows)
    found = find(index, types, *search)

    assert len(found) == len(set(found))
    assert touching(-HAIR_M) <= set(found) <= touching(HAIR_M)


@given(st.lists(crowds, max_size=3), crowds, st.floats(-6, 6), searches)
def test_what_the_index_held_before_changes_neither_what_it_finds_nor_the_order(
    earlier, rows, step_m, search
):
    used, fresh = new_index(), new_index()
    for each in [*earlier, [(x + step_m, *rest) for x, *rest in rows], rows]:
        show(used, each)
    show(fresh, rows)

    for each in [search, *((x, y, NEAR_M, NEAR_M) for x, y, *_ in rows)]:
        assert find(used, ANY_TYPE, *each) == find(fresh, ANY_TYPE, *each)


@given(crowds)
def test_a_scan_misses_no_body_that_has_a_neighbour(rows):
    index = new_index()
    show(index, rows)

    crowded = scan_near(index, 0, len(rows))

    for n, (x, y, *_) in enumerate(rows):
        assert crowded >> n & 1 or find(index, ANY_TYPE, x, y, NEAR_M, NEAR_M) == [n]


@thorough
@given(st.floats(-5, 200), st.floats(0.02, 0.25))
def test_braking_hardest_from_the_safe_speed_uses_all_the_room_and_no_more(room, dt):
    speed, covered = safe_speed(room, dt), 0.0
    while speed > 0:
        covered += speed * dt
        speed -= HARDEST_MPS2 * dt
    assert covered == pytest.approx(max(room, 0), abs=1e-9)
