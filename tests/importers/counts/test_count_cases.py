"""Files that were once misread, and what reaches the level of the profile, classes and people."""

from pathlib import Path

import pytest

from sim3d import LevelError, Simulation
from sim3d.importers import import_file
from sim3d.level import parse_level
from tests.importers.counts import layouts
from tests.importers.counts.layouts import BIKES, HEAVY, MOTOR, csv_of, timed
from tests.importers.samples import BASE, flows_of, imported, in_the_hour

CASES = Path(__file__).parent / "cases"


def case(name, **options):
    result = import_file(CASES / f"{name}.csv", **options)
    return parse_level(result.text), "\n".join(result.notes)


def hourly(counts):
    return {key: 12 * count for key, count in counts.items() if count}


@pytest.mark.parametrize(
    ("name", "options", "vehicles", "said"),
    [
        ("vph_rates", {}, 1520, "hourly rates"),
        ("label_total_with_time", {}, 1520, "totals or summaries: line 6"),
        ("peds_cols", {}, 1520, "1,600 pedestrians were counted"),
        ("truck_cols", {"truck_counts": "included"}, 1520, "760 are trucks"),
        ("truck_cols", {"truck_counts": "extra"}, 2280, "760 are trucks"),
        ("two_junctions_plain_titles", {"junction": "Main"}, 1520, "Main & Elm, 07:00"),
        ("two_junctions_plain_titles", {"junction": "Oak"}, 3040, "Oak & 5th, 16:00"),
        ("two_row_header", {}, 2272, "no known movement: Unassigned R, Unassigned T"),
        ("by_class", {}, 2320, "80 cyclists"),
    ],
)
def test_each_case_has_its_right_value(name, options, vehicles, said):
    level, notes = case(name, **options)
    assert sum(flows_of(level).values()) == vehicles and said in notes
    assert sum(count.per_hour for count in level.junctions["centre"].counts) == vehicles


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("truck_cols", "whether the counts of NBL include those of 'NBL trucks'"),
        ("every_other_15", "counts are of 15 minutes, but the rows are 60 minutes apart"),
        ("two_junctions_plain_titles", "holds 2 junctions.*\n  Main & Elm\n  Oak & 5th"),
    ],
)
def test_an_ambiguous_case_names_its_cause(name, cause):
    with pytest.raises(LevelError, match=cause):
        case(name)


@pytest.mark.soak
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_assumed_street_serves_heavy_lefts(seed):
    simulation = Simulation(case("heavy_lefts")[0], seed)
    simulation.run(3600)
    summary = simulation.summary()
    assert summary["trips_completed"] >= 0.95 * summary["vehicles_arrived"] > 4000
    assert summary["collisions"] == 0


def test_the_level_keeps_the_profile_classes_cyclists_people_and_names(tmp_path):
    level, notes = imported(tmp_path / "a.csv", csv_of(layouts.video_blocks()))
    assert flows_of(level) == hourly(MOTOR)
    assert flows_of(level, ["truck"]) == hourly(HEAVY)
    assert flows_of(level, ["bicycle"]) == hourly(BIKES)
    assert sum(map(in_the_hour, level.pedestrian_arrivals)) == 240
    assert "--trucks" not in notes and "--pedestrians" not in notes

    lefts = [s for s in level.arrivals if (s.gate, s.to) == ("south", {"west": 1})]
    periods = [(stream.from_s, stream.until_s, stream.per_hour) for stream in lefts]
    assert periods == [(0, 900, 24), (900, 1800, 36), (1800, 2700, 48), (2700, None, 36)]
    centre = level.junctions["centre"]
    assert (centre.name, level.roads["east_road"].name) == ("Main & Elm", "Elm Ave")
    first = centre.counts[0]
    assert (first.label, first.start, first.end, first.per_hour) == (
        "NBL",
        "south_road",
        "west_road",
        36,
    )


def test_options_replace_what_was_counted_and_say_so():
    level, notes = case("by_class", pedestrians=40, trucks=0)
    assert sum(map(in_the_hour, level.pedestrian_arrivals)) == 40 and not flows_of(level, ["truck"])
    assert "--trucks replaces the 48" in notes and "--pedestrians replaces the 80" in notes


@pytest.mark.parametrize(
    ("drive", "absent"), [("right", ()), ("left", ("SBL", "SBT", "SBR", "NBT", "EBL", "WBR"))]
)
def test_people_cross_the_arm_on_which_they_were_counted(tmp_path, drive, absent):
    counts = {m: 1 for m in BASE if m not in absent} | {"West Leg Peds": 50, "South Leg Peds": 0}
    text = csv_of([["Time", *counts], *timed(list(counts.values()))])
    simulation = Simulation(imported(tmp_path / "a.csv", text, drive=drive)[0])
    simulation.run(500)
    crosswalks = simulation.summary()["junctions"]["centre"]["crosswalks"]
    used = {
        each["over"]: each["pedestrian_volume"] for each in crosswalks if each["pedestrian_volume"]
    }
    assert list(used) == ["west_road"] and used["west_road"] > 15


def test_people_cannot_set_out_on_a_sidewalk_that_is_not_there():
    text = """version = 1
    gates = { a.at = [0, 0], b.at = [100, 0] }
    roads.lane = { from = "a", to = "b", sidewalks = "left" }
    pedestrian_arrivals = [{ gate = "a", per_hour = 60, sidewalk = "%s" }]
    """
    Simulation(parse_level(text % "left"))
    with pytest.raises(LevelError, match="sidewalk: there is none on the right"):
        Simulation(parse_level(text % "right"))
