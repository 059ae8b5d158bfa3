"""What the compiler does for streets as odd as real ones."""

import unicodedata

import numpy as np
import pytest
import shapely

from sim3d import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import last_overlapping
from sim3d.level import parse_level
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from sim3d.network.diagnosis import diagnose
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.problems import Fault
from sim3d.network.vehicle_kinds import BUS
from tests.levels import staggered

FORK = """version = 1
junctions.fork = { at = [0, 0] }
gates = { west.at = [-150, 0], east.at = [200, 0], exit.at = [200, -50] }
[roads]
before = { from = "west", to = "fork", one_way = true, sidewalks = "none" }
after = { from = "fork", to = "east", one_way = true, sidewalks = "none" }
slip = { from = "fork", to = "exit", one_way = true, sidewalks = "none" }
"""
BEND = """version = 1
gates = { west.at = [-20, 0], north.at = [0, 100] }
roads.bent = { from = "west", to = "north", via = [[0, 0]], one_way = true }
"""
SHARP = {"junctions.fork.sharp_corners": True}


def test_a_fork_of_14_degrees_needs_sharp_corners_and_no_sidewalk_between():
    assert len(build_network(parse_level(FORK, overrides=SHARP)).movements) == 2
    for overrides in ({}, SHARP | {"roads.slip.sidewalks": "left"}):
        with pytest.raises(LevelError, match="meet at 14 degrees; the least is 20"):
            build_network(parse_level(FORK, overrides=overrides))


def test_widening_moves_the_stop_line_back():
    def line_x(widen_m):
        level = parse_level(FORK, overrides=SHARP | {"junctions.fork.widen_m": widen_m})
        return build_network(level).layout.stop_lines[0].middle[0]

    assert line_x(6) == pytest.approx(line_x(0) - 6)


def test_only_a_single_lane_may_bend_tightly():
    assert build_network(parse_level(BEND)).layout.streets
    with pytest.raises(LevelError, match="has no room for a radius of 25 m"):
        build_network(parse_level(BEND, overrides={"roads.bent.lanes": 2}))


def test_a_sidewalk_runs_smoothly_past_a_sliver_of_straight_between_two_bends():
    via = [[0, 0], [42.43, 42.43], [42.43, 102.432]]
    places = {"gates.west.at": [-100, 0], "gates.north.at": [0, 144.86], "roads.bent.via": via}
    layout = build_network(parse_level(BEND, overrides=places)).layout
    centre = shapely.LineString(layout.streets[0].centre)
    for sidewalk in layout.sidewalks:
        behind = shapely.points(polyline.offset(sidewalk.kerb, 2.0))
        assert shapely.distance(centre, behind) == pytest.approx(4.05, abs=0.05)
    assert shapely.is_valid(layout.roadways).all()


def test_a_diagnosis_lists_every_problem_where_the_compiler_stops_at_the_first():
    text = FORK + 'steep = { from = "low", to = "high" }\nover = { from = "a", to = "b" }\n'
    ends = {"low": [0, 100], "high": [50, 100], "a": [0, 105], "b": [50, 105]}
    gates = ", ".join(f"{name}.at = {at}" for name, at in ends.items())
    text = text.replace("gates = { ", f"gates = {{ {gates}, high.height_m = 20, ")
    problems = diagnose(parse_level(text), {}).problems
    assert {(each.fault, *each.places, *each.roads) for each in problems} == {
        (Fault.KERBS, "fork"),
        (Fault.GRADE, "steep"),
        (Fault.OVERLAP, "steep", "over"),
    }


def test_remembered_sums_give_the_same_junction_as_fresh_ones():
    def lines_m(overrides, cache):
        square = {"gates.exit.at": [0, -100]} | overrides
        return [leg.line_m for leg in diagnose(parse_level(FORK, overrides=square), cache).legs]

    cache, wider = {}, {"roads.slip.lanes": 3}
    assert lines_m({}, cache) == lines_m({}, cache) != lines_m(wider, cache) == lines_m(wider, {})


def test_a_pocket_is_refused_at_once_on_a_road_that_is_part_of_a_junction():
    level = staggered(22).model_dump(by_alias=True, exclude_defaults=True)
    overrides = {"junctions.second.pockets.link.left_m": 10}
    with pytest.raises(LevelError, match=r"pockets\.link: 10 m does not fit"):
        build_network(level_from_document(level, "test", overrides))


def test_sweeps_find_every_meeting_that_box_against_box_finds():
    (junction,) = diagnose(staggered(9), {}).junctions
    first = junction.turns[0].sweep
    for turn in junction.turns[::5]:
        car, bus = first.boxes[0], turn.sweep.boxes[BUS]
        touched = [last_overlapping(car[car["half_length"] > 0], box) >= 0 for box in bus[:, None]]
        assert first.meets(turn.sweep)[BUS, 0].max() == max(np.flatnonzero(touched), default=-1)
        assert Sweep.of(car[None]).touches(Sweep.of(bus[None])).tolist() == touched


def test_an_accent_may_be_typed_as_a_separate_character():
    split = unicodedata.normalize("NFD", "côte")
    text = BEND.replace("west.at", '"côte".at').replace('"west"', f'"{split}"')
    assert parse_level(text).roads["bent"].start == "côte"
