"""Bridges, cuttings, islands and arrow signals, judged by the pixels."""

import math

import numpy as np
import pytest

from sim3d.simulation.snapshot import Obstacle, Rays
from sim3d.view.render.viewpoint import Viewpoint
from tests.view.odd_levels import layout_of, scenery_of
from tests.view.pixels import changed, count, drawing, facing
from tests.view.staging import agent

HAZE = (217, 230, 236)  # what shows through a gap


def studio_of(level):
    @pytest.fixture(scope="module")
    def take(opengl):
        with drawing(layout_of(level)) as draw:
            yield draw

    return take


raised, sunken, wide = map(studio_of, ("raised", "sunken", "wide"))


def over(x, y, z):
    return Viewpoint(x, y, z, math.pi / 2, math.radians(-89))


def is_green(picture):
    return picture[..., 1] > picture[..., 0] + 15


def test_a_bridge_hides_what_passes_under_it_but_only_from_above(raised):
    above, along = over(0, -50, 25), Viewpoint(-25, -48.7, 2, 0, 0)

    def seen(z, viewpoint):
        car = agent(x=0, y=-49.8, z=z)
        return changed(raised(car, viewpoint=viewpoint), raised(viewpoint=viewpoint)).sum()

    assert seen(0.0, above) == 0
    assert seen(0.0, along) > 200
    assert seen(6.0, above) > 1500


def test_a_car_in_a_cutting_shows_from_above_but_not_through_the_ground_or_a_bridge(sunken):
    def seen(x, viewpoint):
        car = agent(x=x, y=-1.75, z=-5.5)
        return changed(sunken(car, viewpoint=viewpoint), sunken(viewpoint=viewpoint)).sum()

    assert seen(-19.0, over(-19, 0, 14)) > 1500
    assert seen(0.0, over(0, 0, 14)) == 0
    assert seen(-19.0, Viewpoint(-24, -18, 3, 1.3, -0.4)) == 0


@pytest.mark.parametrize(("level", "x"), [("raised", -105), ("sunken", -110), ("raised", -60)])
def test_a_ramp_has_no_crack_nor_grass_across_it(request, level, x):
    picture = request.getfixturevalue(level)(viewpoint=Viewpoint(x + 6, 0, 9, math.pi, -0.95))

    road = picture[:, 130:190]

    assert not is_green(road).any()
    assert np.median(road) < 120


@pytest.mark.parametrize(
    ("level", "viewpoint"),
    [
        ("raised", Viewpoint(-40, -80, 30, 0.8, -0.8)),
        ("raised", Viewpoint(120, -40, 40, 1.0, -0.8)),
        ("sunken", Viewpoint(-25, -20, 25, 0.6, -0.8)),
        ("sunken", Viewpoint(70, 100, 1, math.pi, -0.45)),
        ("sunken", Viewpoint(90, -15, 25, 0.9, -0.9)),
    ],
)
def test_no_sky_shows_through_the_ground(request, level, viewpoint):
    picture = request.getfixturevalue(level)(viewpoint=viewpoint)

    assert (np.abs(picture - HAZE).max(axis=2) < 3).sum() == 0


def test_every_deck_is_near_a_pier_or_an_abutment():
    scenery = scenery_of("raised")
    fill = [slab.outline[:, :2].mean(axis=0) for slab in scenery.slabs if not slab.is_deck]
    supports = np.array([*fill, *(pier[:2] for pier in scenery.piers)])
    decks = np.concatenate([slab.outline[:, :2] for slab in scenery.slabs if slab.is_deck])

    assert np.linalg.norm(decks[:, None] - supports, axis=2).min(axis=1).max() < 18


def test_a_vehicle_tilts_nose_up(raised):
    beside = Viewpoint(0, -14, 40, math.pi / 2, 0)
    bus = agent("bus", z=39.0, pitch=0.15)

    outline = changed(raised(bus, viewpoint=beside), raised(viewpoint=beside))

    tail, nose = (np.flatnonzero(outline[:, column]).min() for column in (60, 260))
    assert (tail - nose) / 200 == pytest.approx(0.15, abs=0.04)


def test_shadows_rays_and_obstacles_lie_on_a_raised_road(raised):
    above, truck = over(0, 0, 36), agent("truck", z=6.0)
    ray = Rays(*map(np.array, ([1], [[5.0, 0]], [[5.0, 5]], [6.0], [False])))
    empty, with_truck = raised(viewpoint=above), raised(truck, viewpoint=above)
    with_box = raised(viewpoint=above, obstacles=(Obstacle(9, 0, 0, 0, 2, 2, 6.0),))

    assert (with_truck / empty)[98:103, 140:180, 0].max() < 0.8
    assert changed(raised(truck, viewpoint=above, rays=ray, overlays=["rays"]), with_truck)[
        75:100, 205:225
    ].any()
    assert changed(with_box, empty).sum() > 400


def test_a_roundabout_has_a_planted_island_inside_its_asphalt(raised):
    island_m = layout_of("raised").junctions[1].island_m

    def green_share(radius_m):
        return is_green(raised(viewpoint=over(150, -radius_m, 12))).mean()

    assert green_share(island_m - 2.6) > 0.5
    assert green_share(island_m + 2) == 0


@pytest.mark.parametrize(("turn", "side"), [("left", -1), ("right", 1)])
def test_an_arrow_signal_lights_alone_and_points_its_way(wide, turn, side):
    signal = f"centre:south_road:{turn}"
    head = next(light for light in scenery_of("wide").lights if light.signal == signal)
    close = facing(head, head.hung_m - 0.26, distance_m=1.3)

    lit = wide(viewpoint=close, signals={signal: "green"})
    others = wide(viewpoint=close, signals={"centre:south_road:straight": "green"})

    heights = (np.abs(lit - (31, 255, 138)).max(axis=2) < 30).sum(axis=0)
    columns = heights[heights > 0][::side]  # from its tail to its point
    assert columns[2] > 3 * columns[-2] and columns.max() > 2.5 * columns[2]
    assert count(others, (31, 255, 138)) == 0


def test_people_come_and_go_in_the_tunnel_at_a_gate(sunken):
    def seen(x, viewpoint):
        person = agent("pedestrian", x=x, y=6.2)
        return changed(sunken(person, viewpoint=viewpoint), sunken(viewpoint=viewpoint)).sum()

    along = Viewpoint(-106, 6.2, 1.6, math.pi, 0)

    assert seen(-126.0, along) == seen(-126.0, over(-126, 6.2, 40)) == 0
    assert seen(-113.0, along) > 300
