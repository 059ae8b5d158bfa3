"""The signals, signs and paint of each style."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import shapely

from sim3d.level import load_level, parse_level
from sim3d.network import build_network
from sim3d.scenery import build_scenery
from sim3d.view.options import model_names
from sim3d.view.render.mesh import COLOUR
from sim3d.view.world.markings import markings
from sim3d.view.world.markings.paint import WHITE, YELLOW
from sim3d.view.world.signals import lit_figures
from tests.view.world.test_markings import covered

TOWN = """version = 1
settings = { style = "%s", drive = "%s", speed_limit_kmh = 50 }
[junctions]
lights = { at = [-100, 0], control = "signal" }
mini = { at = [0, 0], control = "mini_roundabout" }
zebra = { at = [100, 0], control = "yield" }
[gates]
west.at = [-200, 0]
east.at = [200, 0]
north.at = [0, 90]
south.at = [-100, -90]
[roads]
a = { from = "west", to = "lights" }
b = { from = "lights", to = "mini" }
c = { from = "mini", to = "zebra" }
d = { from = "zebra", to = "east" }
e = { from = "mini", to = "north" }
f = { from = "lights", to = "south" }
"""
STYLES = ["american", "british", "continental"]


@cache
def layout_in(style):
    drive = "left" if style == "british" else "right"
    return build_network(parse_level(TOWN % (style, drive))).layout


@cache
def scenery_in(style, **changes):
    return build_scenery(replace(layout_in(style), **changes))


@cache
def paint(style, colour=WHITE):
    mesh = markings(layout_in(style))
    corners = mesh.vertices[mesh.triangles]
    own = corners[np.isclose(corners[:, 0, COLOUR], colour).all(axis=1)]
    return shapely.union_all(shapely.buffer(shapely.polygons(own[..., :2].astype(float)), 0.001))


@pytest.mark.parametrize("style", STYLES)
def test_only_american_signals_hang_over_a_narrow_road(style):
    scenery = scenery_in(style)
    models = {each.model for each in (*scenery.lights, *scenery.props)}
    is_overhead = [light.hung_m > 5 for light in scenery.lights]

    assert models <= set(model_names())
    assert any(is_overhead) == bool(scenery.masts) == (style == "american")
    assert all(e.model.startswith(f"{style}/") != (style == "american") for e in scenery.lights)
    assert {each.signal for each in scenery.lights} == set(scenery.layout.signals)


def test_the_green_man_flashes_and_the_red_one_does_not():
    assert [lit_figures("flashing", at_s, 9.0) for at_s in (0, 0.6)] == [4, 0]
    assert [lit_figures("dont_walk", at_s) for at_s in (0, 0.6)] == [1, 1]


@pytest.mark.parametrize(
    ("style", "unit", "sign", "at_zebra"),
    [
        ("american", None, ("speed_sign", "50"), "crossing_sign"),
        ("american", "mph", ("american/speed_sign", "30"), "american/crossing_sign"),
        ("british", None, ("speed_sign", "30"), "british/belisha_beacon"),
        ("british", "kmh", ("speed_sign", "50"), "british/belisha_beacon"),
        ("continental", None, ("speed_sign", "50"), "crossing_sign"),
    ],
)
def test_limits_and_zebras_are_signed_as_the_country_does(style, unit, sign, at_zebra):
    props = scenery_in(style, speed_signs=unit).props
    marks = [prop.model for prop in props if "crossing" in prop.model or "beacon" in prop.model]

    assert {(prop.model, prop.text) for prop in props if prop.text} == {sign}
    assert marks == [at_zebra] * 2


def test_a_slip_lane_has_the_countrys_give_way_sign():
    layout = build_network(load_level("whole_streets")).layout
    models = {prop.model for prop in build_scenery(replace(layout, style="british")).props}
    assert "british/give_way_sign" in models and "give_way_sign" not in models


@pytest.mark.parametrize("style", STYLES)
def test_yellow_is_in_the_middle_in_america_and_at_the_kerb_in_britain(style):
    yellow = paint(style, YELLOW)

    assert covered(yellow, (-80, 0.135), (-20, 0.135)) == pytest.approx(int(style == "american"))
    assert covered(yellow, (-80, 3.46), (-20, 3.46)) == pytest.approx(int(style == "british"))


@pytest.mark.parametrize("style", STYLES)
def test_only_britain_has_zig_zags_at_a_zebra_and_no_stripes_at_a_signal(style):
    walk = next(each for each in layout_in(style).crosswalks if each.control == "signal")

    assert (covered(paint(style), (82, 2.95), (92, 2.95)) > 0.2) == (style == "british")
    assert (covered(paint(style), walk.start, walk.end) > 0.3) == (style != "british")


@pytest.mark.parametrize(("style", "turn"), [("british", -1), ("continental", 1)])
def test_a_mini_roundabout_has_a_disc_and_arrows_that_go_the_way_of_the_traffic(style, turn):
    assert paint(style).contains(shapely.Point(0, 0).buffer(1.2))
    assert shapely.contains_xy(paint(style), 2.7, 0.3 * turn)
    assert not shapely.contains_xy(paint(style), 2.7, -0.3 * turn)
