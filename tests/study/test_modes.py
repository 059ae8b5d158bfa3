"""What a study says about each mode, and about each street."""

from dataclasses import replace

import pytest

from sim3d.level import load_level
from sim3d.study import Variant, compare, variants
from sim3d.study.report import modes, volumes
from tests.levels import road, star
from tests.study.test_comparing import Page
from tests.study.test_findings import rows_of

BEFORE, AFTER = "road_diet_before", "road_diet_after"


def quickly(designs, seconds=30, warm_up=40, seeds=2):
    return compare(designs, seeds, seconds, warm_up=warm_up, workers=1)


def street(name, keys="", top='arrivals = [{ gate = "west", per_hour = 900 }]'):
    return Variant(name, road(keys, 150, top))


@pytest.fixture(scope="module")
def diet(tmp_path_factory):
    study, folder = quickly(variants(BEFORE, AFTER), 300, 240), tmp_path_factory.mktemp("diet")
    study.write(folder, replay=False)
    return study, folder


def test_the_road_diet_changes_the_street_and_not_the_demand():
    before, after = (load_level(name).model_dump() for name in (BEFORE, AFTER))
    assert {key for key in before if before[key] != after[key]} == {"name", "roads", "junctions"}


def test_the_road_diet_has_figures_for_all_four_modes(diet):
    study, folder = diet
    values = {(row["variant"], row["measure"]) for row in rows_of(folder / "results.csv")}
    text = Page(folder / "report.html").text.partition("For each mode")[2]

    for mode in ("driving", "cycling", "bus", "walking"):
        for key in (f"{mode}_travel_time", f"{mode}_delay", f"{mode}_conflicts"):
            assert (AFTER, key) in values and f"{study.mean(AFTER, key).mean:,.1f} ±" in text
    assert "with care" not in study.finding()


def test_the_road_diet_sends_drivers_to_the_side_street_and_cyclists_to_the_main_one(diet):
    study, folder = diet
    rows = [row for row in rows_of(folder / "streets.csv") if row["variant"] == AFTER]
    changes = {(row["road"], row["mode"]): float(row["change"]) for row in rows}

    assert changes["elm_west", "motor"] > 50 and changes["main_2", "motor"] < -50
    assert changes["elm_west", "cycling"] < -20 and changes["main_2", "cycling"] > 20
    # Two seeds leave wide intervals, and only a clear change is drawn: so repeat them.
    often = [design._replace(outcomes=design.outcomes * 10) for design in study.designs]
    motor, cycling = volumes.shifts(replace(study, designs=often))
    assert f"{changes['elm_west', 'motor']:+.0f}" in [label.text for label in motor.changes]
    assert {stroke.tone for stroke in cycling.strokes} == {"more", "fewer", "same"}
    assert (folder / "report.html").read_text(encoding="utf-8").count('class="islands"') == 1


def test_modes_that_a_study_lacks_are_left_out_and_names_stay_text(tmp_path):
    named = 'name = "=<img src=x>"'
    busy = 'arrivals = [{ gate = "west", per_hour = 1800 }]'
    quickly([street("quiet", named), street("busy", f"{named}, lanes = 2", busy)]).write(
        tmp_path, replay=False
    )
    page, rows = Page(tmp_path / "report.html"), rows_of(tmp_path / "streets.csv")
    measures = " ".join(row["measure"] for row in rows_of(tmp_path / "results.csv"))

    assert "Driving" in page.text and "driving_delay" in measures
    assert not any(word in page.text for word in ("Cycling", "Walking", "with cyclists"))
    assert not any(word in measures for word in ("cycl", "bus_", "walking"))
    assert "=<img src=x>" in page.text and "img" not in page.tags
    assert {(row["name"], row["mode"]) for row in rows} == {
        ("'=<img src=x>", "motor"),
        ("'=<img src=x>", "driving"),
    }


def test_a_road_that_a_design_takes_out_loses_all_its_traffic(tmp_path):
    old = street("old")
    renamed = old.level.model_copy(update={"roads": {"bypass": old.level.roads["main"]}})
    elsewhere = quickly([old, Variant("new", renamed)])
    elsewhere.write(tmp_path, replay=False)
    assert volumes.shifts(elsewhere) == []  # they have no road in common

    level = star(
        reach=50, top='arrivals = [{ gate = "west_gate", per_hour = 900, to = "east_gate" }]'
    )
    roads = {key.replace("east", "bypass"): each for key, each in level.roads.items()}
    designs = [Variant("old", level), Variant("new", level.model_copy(update={"roads": roads}))]
    quickly(designs).write(tmp_path, replay=False)
    rows = {row["road"]: row for row in rows_of(tmp_path / "streets.csv")}
    assert float(rows["east"]["per_hour"]) == 0 == float(rows["west"]["change"])
    assert float(rows["bypass"]["change"]) == -float(rows["east"]["change"]) > 0


def test_means_over_different_trips_are_doubted():
    flood = 'arrivals = [{ gate = "west", per_hour = 5000 }]'
    steady = "population.vehicles = 5"

    def doubts(*designs, **times):
        return " ".join(modes.doubts(quickly(designs, **times)))

    assert doubts(street("a"), street("b", "lanes = 2")) == ""
    assert "fewer trips an hour by car" in doubts(
        street("a", "lanes = 2", flood), street("b", "", flood), seconds=60, seeds=4
    )
    assert "steady population" in doubts(street("a", "", steady), street("b", "", steady))
    assert "outlast the warm-up" in doubts(street("a"), street("b"), warm_up=0)


def test_someone_elses_streets_beside_a_study_are_kept(tmp_path):
    (tmp_path / "streets.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"streets\.csv: exists already"):
        quickly([street("a")], 1, 0).write(tmp_path, replay=False)
