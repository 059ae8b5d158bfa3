"""What a study says about trips, movements and signals."""

import csv

import pytest

from sim3d.editor import Editor
from sim3d.level import load_level
from sim3d.level.reading import level_from_document
from sim3d.study import Variant, compare, variants
from sim3d.study.report import wording
from tests.levels import road
from tests.simulation.measures.running import case, lose_the_way
from tests.study.corridors import corridor
from tests.study.test_comparing import Page


def quickly(designs, seconds=300):
    return compare(designs, 3, seconds, warm_up=120, workers=1)


def first_sentence(study):
    return study.finding().partition(". ")[0]


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.soak
def test_a_lower_speed_limit_shows_as_a_longer_trip():
    study = quickly(variants("main_street", sweeps={"settings.speed_limit_kmh": [50, 20]}), 900)
    longer = study.difference("speed_limit_kmh=20", "travel_time")
    assert longer.mean > 25 and f"travel time by {longer.mean:.1f} s" in study.finding()


def test_failed_trips_come_first_in_the_finding_and_the_report(tmp_path):
    street = road(top='arrivals = [{ gate = "west", to = "east", per_hour = 600 }]')
    sound, lost = (
        Variant("sound", street),
        Variant("lost", street, lambda s: lose_the_way(s, "west")),
    )
    assert "with care" not in quickly([sound]).finding()

    for study in (quickly([sound, lost]), quickly([lost])):
        study.write(tmp_path, replay=False)
        assert "“lost”" in first_sentence(study) and "trips failed" in first_sentence(study)
        assert "“sound”" not in first_sentence(study)
        text = Page(tmp_path / "report.html").text
        assert text.index(first_sentence(study)) < text.index("imulated")


def test_diversions_come_first():
    def divert(simulation):
        simulation._world.run["diversions"] += 1

    study = quickly([Variant("diverted", load_level("main_street"), divert)])
    assert "diverted 3" in first_sentence(study)


@pytest.mark.parametrize(
    ("stream", "who"), [("arrivals", "vehicles"), ("pedestrian_arrivals", "walkers")]
)
def test_unserved_trips_come_first(stream, who):
    study = quickly(variants("main_street", settings={f"{stream}.0.per_hour": 20000}), 10)
    assert f"{who} went unserved" in first_sentence(study)


def test_each_movement_has_a_row_and_the_side_road_sets_the_grade(tmp_path):
    study = quickly([Variant("=stop", case("two_way_stop"))], 1800)
    study.write(tmp_path, replay=False)
    rows = {(row["from"], row["turn"]): row for row in rows_of(tmp_path / "movements.csv")}
    side, main, unused = rows["side", "left"], rows["main_west", "straight"], rows["side", "right"]

    assert len(rows) == 6 and {row["variant"] for row in rows.values()} == {"'=stop"}
    assert float(main["vehicles_per_hour"]) == pytest.approx(650, rel=0.1)
    assert 0 < float(side["queue_95_m"]) < float(side["max_queue_m"])
    assert side["level_of_service"] > main["level_of_service"] == "A"
    assert (unused["vehicle_delay"], unused["level_of_service"]) == ("", "")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"<td>{side['level_of_service']}</td>" in page and "<td>A</td>" not in page


def test_someone_elses_movements_beside_a_study_are_kept(tmp_path):
    study = quickly(variants("main_street"), 10)
    for _ in range(2):
        study.write(tmp_path, replay=False)
    (tmp_path / "movements.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"movements\.csv: exists already"):
        study.write(tmp_path, replay=False)
    assert (tmp_path / "movements.csv").read_text() == "mine"


def test_each_signal_is_captioned_by_its_own_kind(tmp_path):
    crossing = {"at": [-200, 0], "control": "signal", "actuated": True}
    level = case("approach_split", **{"junctions.before": crossing})
    quickly([Variant("both", level)], 10).write(tmp_path, replay=False)
    cards = Page(tmp_path / "report.html").text.partition("Signal timing")[2].split("both at ")[1:]
    captions = {card.split()[0]: "follow the traffic" in card for card in cards}
    assert captions == {"before": True, "c": False}


def test_a_design_that_locks_up_is_slower_though_its_completed_trips_are_quicker():
    def design(name, main_s, side_s):
        document = corridor("named", "named", main_per_hour=400)
        document["junctions"]["j0"] |= {"crosswalks": [], "green_s": 20}
        greens_s = {"main_1": main_s, "north_1": side_s}
        document["junctions"]["j1"] |= {"crosswalks": [], "greens_s": greens_s}
        return Variant(name, level_from_document(document, "level"))

    study = quickly([design("fair", 20, 20), design("locked", 20, 1500)])
    fair_s, locked_s = (each.outcomes[0].corridor_times[0] for each in study.designs)

    assert study.difference("locked", "vehicle_travel_time").mean < 0
    assert wording.verdict(study, "locked", "vehicle_travel_time").tone == "even"
    for key in ("travel_time", "driving_travel_time", "driving_delay"):
        assert study.difference("locked", key).low > 0
    assert "cuts" not in study.finding() and "travel time by" in study.finding()
    assert min(locked_s) > 2 * max(fair_s)


def test_one_more_quiet_junction_is_not_said_to_cut_delay():
    editor = Editor("main_street")
    editor.set("pedestrian_arrivals", [])
    before = editor.level
    editor.add_crossing((-150, 0))

    study = quickly([Variant("before", before), Variant("zebra", editor.level)])

    assert study.difference("zebra", "vehicle_delay").high < 0
    assert wording.verdict(study, "zebra", "vehicle_delay").tone == "even"
    assert "vehicle delay" not in study.finding() and "delay per person" in study.finding()
