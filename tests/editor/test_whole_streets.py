"""Edits of cross-sections, of junctions' fittings, and of footpaths, squares and benches."""

from functools import partial

import pytest

from sim3d import Simulation
from sim3d.editor import Editor, sections, strip_edits
from sim3d.editor.refusals import culprits, strip_named
from sim3d.level import parse_level

TRACK = ["sidewalk", {"type": "cycle_lane", "width_m": 2.5}, "buffer", "lane", "lane", "sidewalk"]


@pytest.fixture
def street():
    editor = Editor()
    editor.add_road((-100, 0), (100, 0))
    return editor


@pytest.fixture(scope="module")
def opened_town():
    return Editor("whole_streets")


@pytest.fixture
def town(opened_town):
    return opened_town.trial()


def keys(editor, road="road_1"):
    return {k: v for k, v in editor.document["roads"][road].items() if k not in ("from", "to")}


def sketch(editor, road="road_1"):
    """Its roadway, with > for forward and < for back."""
    ways = {"forward": ">", "back": "<", None: ""}
    inner = (each for each in editor.section(road) if each["type"] not in strip_edits.ROADSIDE)
    return " ".join(each["type"] + ways[each.get("direction")] for each in inner)


def add(editor, *types):
    is_sound = partial(sections.is_sound, editor.document, "road_1")
    for type_ in types:
        section = editor.section("road_1")
        editor.set_section(
            "road_1", strip_edits.added(section, type_, len(section) - 3, is_sound)[0]
        )


def test_added_strips_find_their_places_and_are_written_as_shorthand(street):
    add(street, "cycle_lane", "cycle_lane", "parking", "turn_lane")
    assert sketch(street) == "cycle_lane< lane< turn_lane lane> cycle_lane> parking"
    assert keys(street) == {"bike_lanes": "both", "parking": "right", "turn_lane": True}


def test_a_road_has_a_section_only_while_shorthand_cannot_say_it(street):
    plain = street.section("road_1")
    street.set_section("road_1", strip_edits.changed(plain, 2, width_m=3))
    assert [*keys(street)] == ["section"] and street.level.strips("road_1")[2].width_m == 3
    assert parse_level(street.text()).strips("road_1") == street.level.strips("road_1")
    street.set_section("road_1", plain)
    assert keys(street) == {}


def test_a_lane_dragged_over_the_road_turns_round_and_a_sidewalk_takes_its_verge(street):
    street.set_road("road_1", bike_lanes="right", sidewalks="right")
    is_sound = partial(sections.is_sound, street.document, "road_1")
    for at, to in ((2, 0), (4, 0)):
        street.set_section(
            "road_1", strip_edits.moved(street.section("road_1"), at, to, is_sound)[0]
        )
    assert keys(street) == {"bike_lanes": "left", "sidewalks": "left"}


@pytest.mark.parametrize(
    ("section", "strip", "cause"),
    [
        (["lane", "parking", "lane"], 1, "must lie outside the lanes"),
        (["lane", {"type": "lane", "width_m": 9}], 1, "from 2.4 to 6 m wide"),
        ([{"type": "lane", "width_m": 2.4, "kinds": ["bus"]}, "lane"], 0, "a bus needs"),
        (["lane", "tram"], 1, "should be 'lane'"),
        ([], None, "is empty"),
    ],
)
def test_a_refused_section_names_the_strip_and_the_cause(street, section, strip, cause):
    before = street.text()
    with pytest.raises(ValueError, match=cause) as refusal:
        street.set_section("road_1", section)
    assert (strip_named(str(refusal.value)), street.text()) == (strip, before)


def test_lanes_one_way_and_sidewalks_change_a_road_that_has_a_section(street):
    street.set_road("road_1", section=TRACK)
    street.set_road("road_1", lanes=2)
    assert sketch(street) == "cycle_lane< buffer lane< lane< lane> lane>"
    street.set_road("road_1", one_way=True, sidewalks="left")
    assert sketch(street) == "cycle_lane> buffer lane> lane>"
    street.set_road("road_1", one_way=False, lanes=1)
    assert sketch(street) == "cycle_lane< buffer lane< lane>"
    assert street.section("road_1")[-1]["type"] == "lane"
    with pytest.raises(ValueError, match="change its strips instead of parking"):
        street.set_road("road_1", parking="both")


def test_a_key_takes_away_those_that_it_leaves_idle(street):
    street.set_road("road_1", median_m=2, back_speed_limit_kmh=30, left_sidewalk_m=4)
    street.set_road("road_1", one_way=True, sidewalks="right")
    assert keys(street) == {"one_way": True, "sidewalks": "right"}


@pytest.mark.parametrize("given", [{"section": TRACK}, {"parking": "left", "left_sidewalk_m": 5}])
def test_a_reversed_road_keeps_each_strip_on_its_side(street, given):
    street.set_road("road_1", **given)
    street.set_road("road_1", one_way=True)
    before = street.section("road_1")
    street.reverse_road("road_1")
    assert street.section("road_1") == before[::-1]


def test_a_section_follows_a_change_of_driving_side(street):
    street.set_section("road_1", TRACK)
    street.set("settings.drive", "left")
    assert sketch(street) == "lane> lane< buffer cycle_lane<"


def test_a_split_shares_out_the_humps_and_joining_gives_the_road_back(street):
    street.set_road("road_1", section=TRACK, humps=3)
    before = street.document
    [side] = street.add_road((30, 80), (30, 0))
    assert [road.humps for road in street.level.roads.values()] == [2, 1, 0]
    street.delete_road(side)
    assert street.document == before


def test_a_wide_road_is_picked_across_its_width(street):
    assert street.snap((50, 12)).on == "ground"
    street.set_road("road_1", median_m=14)
    assert street.snap((50, 12)).on == "road"


def test_a_junctions_fittings_follow_a_road_that_is_split_and_go_with_what_they_need(town):
    town.add_crossing((-70, 0))
    piece = town.snap((-35, 0)).name
    assert town.level.junctions["market"].cycle_boxes == [piece, "mill_lane"]
    town.set_road("mill_lane", parking=None)
    assert town.level.junctions["market"].kerb_extensions == [piece]
    assert "kerb_extensions: mill_lane has no parking" in town.notes[0]
    with pytest.raises(ValueError, match="mill_lane has no parking"):
        town.set_junction("market", kerb_extensions=["mill_lane"])


def test_a_crossing_goes_with_its_sidewalk_and_cannot_be_put_where_there_is_none(street):
    street.add_crossing((0, 0))
    street.set_road("road_1", sidewalks="left")
    assert not street.network.layout.crosswalks and street.notes
    assert "needs a sidewalk" in street.refusal(lambda editor: editor.add_crossing((-50, 0)))


def test_a_square_and_a_footpath_make_way_for_a_road_that_grows(town):
    town.set_road("avenue", lanes=2)
    assert not town.notes
    assert town.level.footpaths["church_walk"].points[0] == (15.5, -80)
    assert town.level.squares["market_square"].outline[-1] == (19.5, -52)


def test_footpaths_squares_and_benches_are_drawn_saved_and_go_with_what_they_stand_by(street):
    path = street.add_footpath([(0, 6), (0, 40), (30, 60)], width_m=3)
    street.add_square([(30, 58), (60, 58), (60, 80), (30, 80)])
    assert street.add_bench((3, 20)) == 0
    layout = street.network.layout
    assert [len(each) for each in (layout.footpaths, layout.squares, layout.benches)] == [1, 1, 1]
    assert parse_level(street.text()).model_dump() == street.level.model_dump()

    street.remove_footpath(path)
    assert len(street.notes) == 2 and not {"squares", "benches"} & street.document.keys()


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda e: e.add_footpath([(0, 30), (0, 60)]), "reaches no sidewalk"),
        (lambda e: e.add_footpath([(0, 30), (0, -30)]), "runs onto roads.road_1"),
        (lambda e: e.add_footpath(3), "a list of points"),
        (lambda e: e.add_square([(0, 8), (9, 8)]), "too few"),
        (lambda e: e.add_bench((0, 50)), "no sidewalk, footpath or square"),
        (lambda e: e.remove_bench(0), "there is no bench 0"),
        (lambda e: e.remove_square("x"), "no square is named"),
        (lambda e: e.set_bicycle_share(20), "from 0 to 1"),
    ],
)
def test_what_cannot_stand_there_is_refused(street, edit, reason):
    assert reason in street.refusal(edit)


def test_a_refusal_can_be_shown_on_the_map_even_if_it_names_what_was_never_built(street):
    with pytest.raises(ValueError, match="degrees") as refusal:
        street.add_road((0, 0), (100, 15))
    found = dict(culprits(str(refusal.value), refusal.value.document))
    assert found["place_3"].coords[0] == (0, 0) and found["road_3"].coords[-1] == (100, 15)


def test_bicycles_take_a_share_and_the_population_still_follows_the_streets(street):
    street.set_bicycle_share(0.2)
    before = street.level.population
    street.add_road((0, 0), (0, 200))
    assert (before.mix.bicycle, before.mix.car) == (20, 52)
    assert street.level.population.vehicles > before.vehicles


def test_a_bus_still_reaches_a_stop_just_past_where_its_road_widens():
    editor = Editor("road_diet_before")
    editor.set_road("main_1", lanes=1)
    assert not editor.notes

    simulation = Simulation(editor.level)
    while simulation.time < 900:
        simulation.run(2)
        now = simulation.snapshot()
        if ((now.state == "serving_stop") & (abs(now.x + 130) < 15)).any():
            break
    assert simulation.time < 900
