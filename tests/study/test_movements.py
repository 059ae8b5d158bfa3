"""The tables of movements, in the report and in the files."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.level import load_level
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from sim3d.study import Variant, compare, variants
from sim3d.study.report import junctions
from sim3d.study.sheets.junctions import sheets_of
from sim3d.study.sheets.naming import labels
from tests.study.test_comparing import Page
from tests.study.test_findings import rows_of

COUNTED = {
    "origin": [-111.9, 33.4],
    "pedestrian_arrivals": [],
    "junctions.centre.name": "<b>Main</b> & Mill",
    "junctions.centre.pockets": {"main_west": {"left_m": 30.48}},
    "junctions.centre.counts": [
        {"from": "main_west", "to": "main_east", "per_hour": 296, "label": "NBT"},
        {"from": "main_west", "to": "mill_north", "per_hour": 400, "label": "NBL"},
    ],
}


def quickly(designs, seconds=60, **more):
    return compare(designs, 2, seconds, warm_up=60, workers=1, **more)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    study = quickly(variants("main_street", settings=COUNTED), 1000).in_units("us")
    study.write(folder, replay=False)
    return study, folder, {row["label"]: row for row in rows_of(folder / "movements.csv")}


def test_counted_movements_keep_their_labels_and_are_held_against_their_counts(written):
    _, folder, rows = written
    flow = float(rows["NBL"]["vehicles_per_hour"])

    assert len(rows) == 12 and rows["NBR"]["from"] == "main_west"
    assert float(rows["NBL"]["geh"]) == pytest.approx(
        math.sqrt(2 * (flow - 400) ** 2 / (flow + 400))
    )
    assert float(rows["NBT"]["geh"]) < 5 and rows["NBR"]["geh"] == ""
    assert "GEH under 5: 1 of 2" in " ".join(Page(folder / "report.html").text.split())


def test_the_summary_has_the_labels_of_counts():
    junction = Simulation(load_level("main_street", COUNTED)).summary()["junctions"]["centre"]
    assert {each["label"] for each in junction["movements"]} == {"NBT", "NBL", None}
    assert junction["name"] == COUNTED["junctions.centre.name"]


def test_the_page_the_table_and_the_map_carry_the_same_figures(written):
    _, folder, rows = written
    left, page = rows["NBL"], Page(folder / "report.html")
    features = json.loads((folder / "movements.geojson").read_text())["features"]
    mapped = {each["properties"].get("label"): each for each in features}

    for label, row in rows.items():
        own = mapped[label]["properties"]
        assert {key: "" if own[key] is None else str(own[key]) for key in row} == row
    (west, south), *_, (_, north) = mapped["NBL"]["geometry"]["coordinates"]
    assert -111.901 < west < -111.9 and south <= 33.4 < north
    assert float(left["storage_ft"]) == pytest.approx(100)
    figures = {"peak_v_c": 2, "peak_vehicle_delay": 1}
    shown = [f"{float(left[key]):.{decimals}f}" for key, decimals in figures.items()]
    queues = [f"{float(left[f'queue_{share}_m']) / 0.3048:.0f}" for share in (50, 95)]
    assert "".join([*shown, left["peak_level_of_service"], *queues, "bay 100"]) in page.text


def test_streets_go_by_their_names_which_stay_text(written):
    page = Page(written[1] / "report.html")
    assert "<b>Main</b> & Mill" in page.text and "to Mill Lane" in page.text
    assert not any(key in page.text for key in ("main_west", "mill_north", "at centre"))


def test_totals_add_up_to_the_junction(written):
    design = written[0].designs[0]
    sheet = sheets_of(design)["centre"]
    delays_s = [run.junctions["centre"]["vehicle_delay"] for run in design.outcomes]

    assert sum(each.whole.per_hour for each in sheet.approaches) == pytest.approx(1740, rel=0.1)
    assert sheet.total.whole.delay_s == pytest.approx(sum(delays_s) / 2, rel=0.01)


@pytest.mark.parametrize(
    ("words", "length", "speed"),
    [
        ("", "m", "km/h"),
        ("--units US", "ft", "mph"),
        ("--set settings.speed_signs=mph", "ft", "mph"),
        ("--set settings.speed_limit_kmh=56.3", "ft", "mph"),
        ("--set settings.style=british", "m", "mph"),
        ("--set settings.speed_signs=mph --units metric", "m", "km/h"),
    ],
)
def test_units_follow_the_speed_signs_unless_chosen(tmp_path, words, length, speed):
    arguments = ["run", "main_street", "--seconds", "2", "--out", str(tmp_path), *words.split()]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    text, other = Page(tmp_path / "report.html").text, {"km/h": "mph", "mph": "km/h"}[speed]

    assert f"Longest queue, {length}" in text and f" {length} across" in text
    assert all(speed in each and other not in each for each in (text, printed))


def test_kept_runs_give_the_same_report(tmp_path):
    for name in ("fresh", "kept"):
        quickly(
            variants("green_wave", settings={"population.pedestrians": 0}),
            60,
            keep_in=tmp_path / "runs",
        ).write(tmp_path / name, replay=False)
    for file in ("report.html", "movements.csv", "movements.geojson"):
        assert (tmp_path / "fresh" / file).read_bytes() == (tmp_path / "kept" / file).read_bytes()
    text = (tmp_path / "kept/report.html").read_text(encoding="utf-8")
    assert text.count('class="trajectories" d="M') == 2 and "The Avenue, westbound" in text


def test_a_large_level_has_tables_for_its_worst_junctions_only(monkeypatch):
    monkeypatch.setattr(junctions, "MOST_TABLES", 1)
    study = quickly(variants("green_wave"))
    sheets = sheets_of(study.designs[0])
    chosen = junctions.junctions(study, [sheets])
    worst = max(sheets.values(), key=lambda sheet: sheet.total.whole.delay_s)
    assert [entries[0].sheet for entries in chosen.tabulated] == [worst] and chosen.total == 4


def test_an_earlier_release_s_study_is_replaced_but_not_someone_s_map(tmp_path):
    study = quickly([Variant("one", load_level("main_street"))], 5)
    first = "variant,junction,from,to,turn,vehicles_per_hour,vehicle_delay,level_of_service"
    (tmp_path / "movements.csv").write_text(f"{first},queue_95_m,max_queue_m\n")
    for units in ("us", "metric"):
        study.in_units(units).write(tmp_path, replay=False)
    (tmp_path / "movements.geojson").write_text('{"type": "FeatureCollection"}')
    with pytest.raises(ValueError, match=r"movements\.geojson: exists already"):
        study.write(tmp_path, replay=False)


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 359), st.integers(3, 6), st.sampled_from(["left", "right"]))
def test_every_movement_has_a_label_of_its_own_that_points_its_way(first, legs, drive):
    angles = {f"r{n}": math.radians(first + 360 * n / legs) for n in range(legs)}
    document = {
        "version": 1,
        "settings": {"drive": drive},
        "junctions": {"j": {"at": (0, 0)}},
        "gates": {n: {"at": (90 * math.cos(a), 90 * math.sin(a))} for n, a in angles.items()},
        "roads": {name: {"from": name, "to": "j"} for name in angles},
    }
    network = build_network(level_from_document(document, "star"))
    rows = list(range(len(network.movements)))
    found = labels(network, rows, [None] * len(rows))

    assert len({label for _, label in found}) == len(rows)
    for movement, (approach, _) in zip(network.movements, found, strict=True):
        east = ("E" in approach) - ("W" in approach)
        north = ("N" in approach) - ("S" in approach)
        assert math.cos(math.atan2(north, east) - angles[movement.start]) < -0.7
