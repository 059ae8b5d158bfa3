"""Cyclists, parked cars, benches, barriers and beacons."""

import math

import numpy as np
import pytest
import shapely

from sim3d.view.agents.footing import Footing
from sim3d.view.agents.kinds import KINDS, kinds_of
from sim3d.view.render.instances import rows_at
from sim3d.view.render.mesh import COLOUR
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world.closures import barriers_of
from sim3d.view.world.markings.paint import CYCLE_GREEN
from sim3d.view.world.markings.surfaces import surfaces
from tests.view.odd_levels import layout_of, scenery_of
from tests.view.pixels import changed, count, drawing, facing, middle
from tests.view.staging import agent

BEHIND, BESIDE = Viewpoint(-4, 0, 1, 0, 0), Viewpoint(0, -3, 1, math.pi / 2, 0)
RED, LOW = (255, 42, 31), slice(120, None)  # below the signals


def test_every_kind_is_told_apart():
    assert kinds_of(np.array(KINDS[::-1])).tolist() == list(range(len(KINDS)))[::-1]


def test_a_cyclist_pedals(draw):
    first, second = (
        draw(agent("bicycle", speed=4.0, distance=metres), viewpoint=BESIDE) for metres in (0, 1.1)
    )

    assert changed(first, second, by=40)[120:165, 140:185].sum() > 100


@pytest.mark.parametrize("side", [1, -1])
def test_a_cyclist_holds_out_an_arm_towards_a_turn(draw, side):
    plain, turning = (
        draw(agent("bicycle", speed=4.0, indicator=each), viewpoint=BEHIND) for each in (0, side)
    )

    assert -side * middle(changed(plain, turning)[:120])[0] > 20


def test_a_parked_car_has_its_lights_off(draw):
    waiting, parked = (
        draw(agent(speed=0.0, state=state), viewpoint=BEHIND, light="night")
        for state in ("queuing", "parked")
    )

    assert count(waiting[LOW], RED) > 100 and count(parked[LOW], RED) == 0


def test_wheels_turn_the_other_way_in_reverse(draw):
    def wheels(state, metres):
        return draw(
            agent(state=state, distance=metres), viewpoint=Viewpoint(1.3, -3, 0.5, math.pi / 2, 0)
        )

    assert changed(wheels("reversing_in", 0.1), wheels("driving", 0.1)).sum() > 50
    assert not changed(wheels("reversing_in", 0.1), wheels("driving", -0.1)).any()


def test_one_who_waits_looks_about(draw):
    def looks(speed):
        first, *later = (
            draw(agent("pedestrian", speed=speed), viewpoint=BESIDE, time=time)
            for time in (0, 3, 6)
        )
        return max(changed(first, each).sum() for each in later)

    assert looks(0.0) > 30 and looks(1.3) == 0


def test_people_sit_on_a_bench_the_way_that_it_faces(draw, layout):
    bench = layout.benches[0]
    x, y = bench.at + 0.42 * np.array([-math.sin(bench.heading), math.cos(bench.heading)])
    above = Viewpoint(x, y, 4, 0, -1.55)
    empty, one, other = (
        draw(
            *(agent("pedestrian", x, y, heading=h, is_sitting=True) for h in each), viewpoint=above
        )
        for each in ((), (0.0,), (2.0,))
    )

    assert changed(empty, one).any() and not changed(one, other).any()


def test_a_road_has_barriers_for_as_long_as_it_is_closed(draw):
    def end(x, *closed):
        return draw(viewpoint=Viewpoint(x, 0, 25, 0, -1.55), closed=closed)

    for x in (20, 72):
        assert changed(end(x), end(x, "east_st")).sum() > 100
    assert not changed(end(20), end(20, "west_st")).any()


def test_barriers_leave_a_gap_where_cyclists_ride():
    street = next(each for each in layout_of("whole_streets").streets if each.name == "school_st")
    barriers = barriers_of(street, hand=1)
    reach_m = np.abs(barriers["place"][:, 1] - 120) + barriers["scale"][:, 1] / 2

    assert len(barriers) == 4 and reach_m.max() < 3.5 - 0.75 - 0.3


def test_a_beacon_flashes_for_one_who_waits_but_not_for_one_who_passes(opengl):
    beacon = scenery_of("whole_streets").beacons[0]
    with drawing(layout_of("whole_streets"), facing(beacon, 2.36, 1.0), quality="low") as draw:
        waits, passes = (draw(agent("pedestrian", 131.9, 8.2, speed=each)) for each in (0.0, 1.3))

    assert ((waits - passes)[..., 0] > 100).sum() > 500


@pytest.mark.parametrize(
    ("x", "y", "height_m"),
    [
        (80, 3, 0),
        (80, 0, 0.13),
        (131.9, 0, 0),
        (-140, 13.1, 0.08),
        (150, -60, 0.13),
        (30, -30, 0.13),
    ],
    ids=["road", "median", "refuge", "raised crossing", "shared street", "square"],
)
def test_feet_are_on_what_is_drawn(x, y, height_m):
    footing = Footing(scenery_of("whole_streets"))

    assert footing.under_feet(rows_at([x], y, 0.0, 0.0)) == pytest.approx([height_m])


def test_cycle_lanes_and_boxes_are_green_and_other_lanes_are_not():
    mesh = surfaces(layout_of("whole_streets"))
    corners = mesh.vertices[mesh.triangles]
    own = corners[np.isclose(corners[:, 0, COLOUR], CYCLE_GREEN).all(axis=1)]
    green = shapely.union_all(shapely.polygons(own[..., :2].astype(float)))

    is_green = shapely.intersects_xy(green, [(-60, -4.1), (-24, -1.6), (-60, -1.6), (-60, -6.1)])

    assert is_green.tolist() == [True, True, False, False]
