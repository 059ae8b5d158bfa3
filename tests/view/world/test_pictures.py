"""What is drawn, judged by the pixels."""

import math

import numpy as np
import pytest

from sim3d.level import load_level
from sim3d.level.grid import grid_text
from sim3d.network import build_network
from sim3d.scenery import build_scenery
from sim3d.simulation.snapshot import Obstacle, Rays
from sim3d.view.render.viewpoint import Viewpoint
from tests.view.pixels import HEIGHT, changed, count, drawing, facing, middle
from tests.view.staging import SIZES, agent


@pytest.mark.parametrize("kind", SIZES)
def test_an_agent_is_drawn_where_it_is_and_the_map_is_not_mirrored(draw, kind):
    right, up = middle(changed(draw(agent(kind, x=3, y=-5)), draw()))

    assert (right / 10.4, up / 10.4) == pytest.approx((3, -5), abs=1.2)


def test_a_heading_runs_counter_clockwise_from_east(draw):
    rows, columns = np.nonzero(changed(draw(agent("bus", heading=math.pi / 4)), draw()))

    assert np.corrcoef(columns, -rows)[0, 1] > 0.6


def test_a_vehicle_casts_one_even_shadow(draw):
    road, with_truck = draw(), draw(agent("truck"))

    north_of_it = (with_truck / road)[HEIGHT // 2 - 30 : HEIGHT // 2 - 18, 140:180, 0]

    assert 0.5 < north_of_it.min() <= north_of_it.max() < north_of_it.min() + 0.03 < 0.8


def test_a_building_casts_a_shadow(draw):
    # The sun is in the south-west, so one of these sidewalks lies in a block's lee.
    shaded, sunny = (
        draw(viewpoint=Viewpoint(x, y, 2, 0, -1.55)) for x, y in ((-8.8, -24), (-24, 8.2))
    )

    assert np.median(shaded[..., 0]) < 0.8 * np.median(sunny[..., 0])


def test_legs_swing_with_distance_but_not_while_standing(draw):
    beside = Viewpoint(0, -4, 1, math.pi / 2, 0)

    def stride(speed):
        steps = [agent("pedestrian", speed=speed, distance=metres) for metres in (0.0, 0.36)]
        return changed(*(draw(step, viewpoint=beside) for step in steps)).sum()

    assert stride(1.3) > 300
    assert stride(0.0) == 0


def test_brake_lights_and_indicators_light_on_the_right_sides(draw):
    behind = Viewpoint(-7, 0, 1, 0, 0)
    plain = draw(agent(), viewpoint=behind)

    def blink(side):
        turning = (draw(agent(indicator=side), viewpoint=behind, time=time) for time in (0, 0.4))
        return changed(*turning)

    assert changed(draw(agent(acceleration=-2), viewpoint=behind), plain).sum() > 200
    assert middle(blink(1))[0] < -30
    assert middle(blink(-1))[0] > 30


def test_a_signal_head_shows_one_lamp_in_its_place(draw, layout):
    head = next(each for each in build_scenery(layout).lights if each.model == "signal_head")
    lamps = {"red": (255, 43, 32), "yellow": (255, 194, 26), "green": (31, 255, 138)}
    dark = draw(viewpoint=facing(head, head.hung_m + 0.13), signals="a state of the user's")

    heights = []
    for state, colour in lamps.items():
        lit = draw(viewpoint=facing(head, head.hung_m + 0.13), signals=state)
        assert np.median(lit[changed(lit, dark)], axis=0) == pytest.approx(colour, abs=8)
        heights.append(middle(changed(lit, dark))[1])

    assert heights == sorted(heights, reverse=True)


def test_a_pedestrian_signal_shows_a_figure_or_a_hand_which_flashes(draw, layout):
    post = next(each for each in build_scenery(layout).lights if each.model == "pedestrian_signal")

    def shows(state, time=0.0):
        face = draw(viewpoint=facing(post, 2.95), signals=state, time=time)[50:190, 130:190]
        return count(face, (239, 255, 250)) > 200, count(face, (255, 106, 26)) > 200

    assert shows("walk") == (True, False)
    assert shows("dont_walk") == shows("dont_walk", 0.6) == shows("flashing") == (False, True)
    assert shows("flashing", 0.6) == (False, False)


def test_a_stop_sign_has_four_white_letters_on_red(draw, layout):
    sign = next(prop for prop in build_scenery(layout).props if prop.model == "stop_sign")

    band = draw(viewpoint=facing(sign, 2.63, distance_m=1.5))[85:155, 70:250]

    has_white = (band[..., 2] > 180).any(axis=0)
    assert np.diff(has_white.astype(int)).tolist().count(1) == 4
    assert count(band, (205, 32, 42)) > band[..., 0].size / 2


def test_an_obstacle_is_drawn_at_its_size(draw):
    with_box = draw(obstacles=(Obstacle(9, 2, 0, math.pi / 2, 6, 2, 0),))

    rows, columns = np.nonzero(changed(with_box, draw()) & (with_box[..., 0] > 200))

    assert (np.ptp(rows) / 10.8, np.ptp(columns) / 10.8) == pytest.approx((6, 2), abs=0.3)


def test_a_ray_that_hits_has_another_colour(draw):
    def pixels(hit, colour):
        ray = Rays(*map(np.array, ([1], [[0.0, 0]], [[0.0, 3]], [0.0], [hit])))
        close = Viewpoint(0, 3, 4, 0, -1.55)
        return count(
            draw(agent("pedestrian"), rays=ray, overlays=["rays"], viewpoint=close)[:, 200:], colour
        )

    assert pixels(False, (53, 224, 255)) > 100 > pixels(True, (53, 224, 255))
    assert pixels(True, (255, 59, 107)) > 100


@pytest.mark.parametrize("state", ["driving", "<red>A & B</red> 100%s", "\1markup\2 東京"])
def test_any_state_gets_a_label_without_complaint(draw, state, capfd):
    label = changed(draw(agent(y=8.5, state=state), overlays=["rays"]), draw(agent(y=8.5)))[:22]

    assert np.ptp(np.nonzero(label)[1]) > 4 * len(state)
    assert capfd.readouterr().err == ""


def test_nobody_is_labelled_through_a_building(draw):
    view, hidden = Viewpoint(0, -30, 2, math.radians(135), 0), agent(x=-30, y=0)

    labelled = draw(hidden, overlays=["rays"], viewpoint=view)

    assert not changed(labelled, draw(overlays=["rays"], viewpoint=view)).any()


@pytest.mark.parametrize("view", [Viewpoint(120, 90, 2, 0, 0), Viewpoint(135, 90, 40, 0, -1.55)])
def test_a_vehicle_that_stands_at_a_gate_is_out_of_sight(draw, view):
    def seen(x):
        return changed(draw(agent(x=x, y=88.25, speed=0.0), viewpoint=view), draw(viewpoint=view))

    assert seen(147.8).sum() == 0
    assert seen(130).sum() > 400


@pytest.mark.soak
def test_far_scenery_is_built_on_arrival_and_comes_back_the_same(opengl, tmp_path):
    (tmp_path / "grid.toml").write_text(grid_text(3, block_length_m=300))
    layout = build_network(load_level(tmp_path / "grid.toml")).layout
    here, there = (Viewpoint(at, at, 20, 0.8, -0.4) for at in (-480, 130))

    def pictures(*viewpoints):
        with drawing(layout) as take:
            return [take(viewpoint=each) for each in viewpoints]

    first, on_arrival, again = pictures(here, there, here)

    assert changed(first, again).mean() < 0.002
    assert changed(on_arrival, pictures(there)[0]).mean() < 0.002
