"""How the camera moves. Nothing is drawn."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d.view import CAMERAS
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.camera.rig import Rig
from sim3d.view.panels.legends import scale_length_m
from sim3d.view.playback.frames import still
from tests.view.odd_levels import layout_of, scenery_of
from tests.view.staging import agent, snapshot

CAR, PERSON = agent(x=30, y=-1.75, id=1), agent("pedestrian", x=-20, y=6, heading=math.pi, id=2)
FRAME, SIZE = still(snapshot(CAR, PERSON)), (1280, 720)


def film(rig, seconds, frame=FRAME):
    return [rig.update(frame, 0.02) for _ in range(round(seconds / 0.02))]


@pytest.mark.parametrize("name", CAMERAS[1:])
def test_a_change_of_camera_starts_and_ends_gently(layout, name):
    rig = Rig(layout, "aerial", FRAME)
    start = rig.viewpoint

    rig.switch(name, FRAME, 1)

    steps_m = [math.dist(a.at, b.at) for a, b in pairwise([start, *film(rig, 0.9)])]
    assert max(steps_m[0], steps_m[-1]) < max(steps_m) / 3 < sum(steps_m) / 30


def test_the_driver_sits_on_the_side_away_from_the_kerb(layout):
    for level, side in ((layout, 1), (layout_of("left_town"), -1)):
        eye = Rig(level, "driver", FRAME, 2).viewpoint  # a person is selected, but cannot drive

        assert (eye.x, eye.y, eye.z, eye.heading) == pytest.approx(
            (30, -1.75 + 0.36 * side, 1.27, 0)
        )


def test_a_pedestrians_eyes_look_their_way_and_do_not_see_them(layout):
    rig = Rig(layout, "pedestrian", FRAME)

    assert rig.eyes_of == 2
    assert (*rig.viewpoint.at, rig.viewpoint.forward[0]) == pytest.approx(
        (-20, 6, 1.7, -1), abs=0.11
    )


def test_following_keeps_the_agent_in_the_middle_and_takes_another_when_it_leaves(layout):
    rig = Rig(layout, "follow", FRAME, 1)

    for step in range(50):
        car = agent(x=30 + step, y=step**2 / 100, heading=step / 50, id=1)
        view = rig.update(still(snapshot(car, PERSON)), 0.1)
        assert view.project(np.array([(car["x"], car["y"], 1.6)]))[0, :2] == pytest.approx(
            0, abs=1e-6
        )

    film(rig, 1, still(snapshot(PERSON)))
    assert rig.agent == 2
    assert np.isfinite(film(rig, 1, still(snapshot()))[-1].at).all()


def test_an_orbit_circles_the_selected_junction(layout):
    rig = Rig(layout, "orbit", FRAME, "north")
    before = rig.viewpoint

    rig.drag(0.4, 0.1)
    after = film(rig, 0.1)[-1]

    assert math.dist(before.at, after.at) > 30
    for view in (before, after):
        assert view.project(np.array([(0, 90, 0)]))[0] == pytest.approx((0, 0, 85), abs=1e-6)


def test_from_the_top_the_ground_moves_with_the_pointer_and_the_wheel_zooms(layout):
    rig, spots = Rig(layout, "top", FRAME), np.array([(0, 0, 0), (0, 50, 0)])
    before = rig.viewpoint.pixels(spots, SIZE)[:, :2]

    rig.drag(100 / 720, -40 / 720)
    dragged = film(rig, 0.1)[-1].pixels(spots, SIZE)[:, :2]
    rig.zoom(3)
    zoomed = film(rig, 1)[-1].pixels(spots, SIZE)[:, :2]

    assert before[1, 1] < before[0, 1], "north is up"
    assert dragged - before == pytest.approx(np.array([(100, -40)] * 2))
    assert math.dist(*zoomed) / math.dist(*before) == pytest.approx(0.8**-3)


@pytest.mark.parametrize(("most_m", "length_m"), [(9.9, 5), (10, 10), (49, 20), (2300, 2000)])
def test_the_scale_bar_has_a_round_length(most_m, length_m):
    assert scale_length_m(most_m) == length_m


AMOUNTS = st.floats(-4, 4)
MOVES = st.one_of(
    st.tuples(st.just("switch"), st.sampled_from(CAMERAS), st.just(FRAME)),
    st.tuples(st.just("steer"), AMOUNTS, AMOUNTS, AMOUNTS),
    st.tuples(st.just("drag"), AMOUNTS, AMOUNTS),
    st.tuples(st.just("zoom"), st.floats(-30, 30)),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(MOVES, max_size=8))
def test_whatever_is_done_the_camera_stays_above_the_ground(moves):
    rig = Rig(layout_of("four_blocks"), "street", FRAME)

    for name, *arguments in moves:
        getattr(rig, name)(*arguments)
        assert all(1 <= rig.update(FRAME, 0.2).z <= 15_000 for _ in range(4))


def test_on_leaving_a_cutting_the_camera_comes_up_out_of_the_ground():
    rig = Rig(layout_of("sunken"), "street", FRAME)
    assert rig.viewpoint.z < 0

    rig.steer(0, 4, 0)

    assert film(rig, 1.5)[-1].z == 1


def test_an_orbit_climbs_over_the_buildings_that_would_hide_its_agent(layout):
    skyline = Skyline(scenery_of("four_blocks").buildings)
    blind, careful = (Rig(layout, "orbit", FRAME, 2, each) for each in (None, skyline))

    def hidden_share(rig):
        views = [rig.update(FRAME, 0.3) for _ in range(300)]
        return np.mean([skyline.hides(np.array([(-20, 6, 1)]), view.at)[0] for view in views])

    assert hidden_share(careful) < 0.03 < 0.2 < hidden_share(blind)
