"""A road's cross-section: its shorthand, its strips, and what cannot be built."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Scene
from sim3d.level.road import WIDTHS_M
from sim3d.network import build_network
from tests.levels import road, star, vehicle

BACK, FORWARD = '{ type = "lane", direction = "back" }', '{ type = "lane", direction = "forward" }'


def types(level):
    return " ".join(strip.type for strip in level.strips("main"))


@pytest.mark.parametrize(
    ("keys", "half"),
    [
        ("lanes = 2", "lane lane"),
        ('bike_lanes = "both", parking = "both"', "lane cycle_lane parking"),
        (
            'bike_lanes = "both", parking = "both", bike_buffer_m = 1',
            "lane parking buffer cycle_lane",
        ),
        ('bus_lanes = "both"', "lane bus_lane"),
    ],
)
def test_shorthand_stands_for_strips(keys, half):
    right = [*half.split(), "verge", "sidewalk"]
    assert types(road(keys)).split() == [*right[::-1], *right]


@pytest.mark.parametrize(("drive", "y"), [("right", -2.5), ("left", 2.5)])
def test_a_vehicle_keeps_to_the_middle_of_a_lane_of_any_width(drive, y):
    level = road("lane_width_m = 3, median_m = 2", top=f'settings.drive = "{drive}"')
    assert vehicle(Scene(level), "main", "east").y == pytest.approx(y)


def test_a_section_and_its_shorthand_give_the_same_run():
    def digest(keys):
        scene = Scene(road(keys))
        vehicle(scene, "main", "east", kind="bicycle"), vehicle(scene, "main", "west")
        scene.run(20)
        return scene.simulation.snapshot().y.tolist(), scene.simulation.snapshot().x.tolist()

    strips = '["sidewalk", "cycle_lane", "lane", "lane", "cycle_lane", "sidewalk"]'
    assert digest(f"section = {strips}") == digest('bike_lanes = "both"') != digest("lanes = 1")


@pytest.mark.parametrize(
    ("strips", "message"),
    [
        ('"sidewalk"', r"\[0\]: the sidewalk has no lane beside it"),
        ('"lane", "sidewalk", "lane"', r"\[1\]: the sidewalk must be the first strip or the last"),
        ('"lane", "parking", "lane"', r"\[1\]: the parking must lie outside the lanes"),
        ('"lane", "lane", "lane"', r"\[0\]: the lane needs a direction"),
        (f"{FORWARD}, {BACK}", r"\[1\]: the lane is on the wrong side of oncoming traffic"),
        (f'{FORWARD}, "median", {FORWARD}', r"\[1\]: the median must lie between the two dir"),
        ('"lane", { type = "lane", width_m = 9 }', r"\[1\]: a lane is from 2.4 to 6 m wide, not 9"),
        (
            '"lane", { type = "lane", width_m = 2.5, kinds = ["bus"] }',
            r"\[1\]: the lane is 2.5 m wide, and a bus needs 2.8 m",
        ),
    ],
)
def test_a_section_that_cannot_be_built_is_refused_with_the_strip_and_the_cause(strips, message):
    with pytest.raises(LevelError, match=rf"roads\.main\.section{message}"):
        build_network(road(f"section = [{strips}]"))


@pytest.mark.parametrize(
    ("centre", "arms", "message"),
    [
        ('refuges = ["west"]', "", "west has no room for one; it needs a median"),
        ('kerb_extensions = ["west"]', "", "west has no parking along a kerb"),
        ('control = "signal"\ntwo_stage = true', "", "no crosswalk here has a refuge"),
        ("corner_radius_m = 2", 'design_vehicle = "bus"', "a bus cannot turn between"),
        ("", 'lanes = 2, section = ["lane", "lane"]', "lanes has no effect beside section"),
        ("", "humps = 50", "the road has room for 6, not 50"),
    ],
)
def test_a_fitting_that_could_have_no_effect_is_refused(centre, arms, message):
    with pytest.raises(LevelError, match=message):
        build_network(star(centre, arms))


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*WIDTHS_M, "lane", "lane"]), min_size=1, max_size=7))
def test_any_list_of_strips_is_built_to_its_width_or_refused_by_name(names):
    try:
        layout = build_network(road(f"section = {names}")).layout
    except LevelError as error:
        assert "roads.main" in str(error)
        return
    driven_m = sum(WIDTHS_M[name][1] for name in names if name not in ("sidewalk", "verge"))
    _, south, _, north = layout.roadways[0].bounds
    assert north - south == pytest.approx(driven_m + 0.6)
