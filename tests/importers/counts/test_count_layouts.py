"""The layouts that count firms deliver: no row or column of counts is passed over in silence."""

import datetime

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError
from sim3d.importers.counts import read_junctions
from tests.importers.counts import layouts
from tests.importers.counts.layouts import BIKES, CARS, HEAVY, MOTOR, csv_of, profiles, timed
from tests.importers.samples import BASE, COLUMNS

HEADER, CELLS = ["Time", *COLUMNS], list(BASE.values())
TABLE = [HEADER, *timed(CELLS)]
HOUR = {movement: 12 * count for movement, count in BASE.items()}
MORNING = ("7:00", "7:15", "7:30", "7:45")


@pytest.fixture
def read(tmp_path):
    def junctions(*files, **options):
        paths = [tmp_path / f"{index}.csv" for index in range(len(files))]
        for path, rows in zip(paths, files, strict=True):
            path.write_text(csv_of(rows))
        return read_junctions(paths, **options)

    return junctions


def workbook(path, sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(path)
    return path


def counted(profile_by_key):
    return {key: pytest.approx(each, abs=1e-4) for key, each in profile_by_key.items() if any(each)}


def check_the_whole_hour(junction):
    assert junction.start == 16 * 60 and "Main" in junction.name and "Elm" in junction.name
    assert counted(junction.vehicles) == profiles(MOTOR)
    assert counted(junction.trucks) == profiles(HEAVY)
    assert counted(junction.bicycles) == profiles(BIKES)
    assert junction.people == profiles({"north": 2, "east": 4, "south": 6, "west": 8})


@pytest.mark.parametrize(
    "layout",
    [
        layouts.printed_groups,
        layouts.video_blocks,
        layouts.two_letters,
        layouts.one_count_a_row,
        layouts.classes_under_turns,
        layouts.a_block_for_each_approach,
    ],
)
def test_each_firms_layout_gives_the_same_vehicles_classes_and_people(read, layout):
    [junction] = read(layout())
    check_the_whole_hour(junction)
    assert "estimated" not in " ".join(junction.notes)


def test_a_workbook_with_a_sheet_for_each_class_and_their_totals_counts_nobody_twice(tmp_path):
    [junction] = read_junctions([workbook(tmp_path / "a.xlsx", layouts.video_workbook())])
    check_the_whole_hour(junction)
    assert junction.place == (-79.25, 43.5) and "sheet 'Summary'" in junction.notes[0]
    assert (junction.streets["south"], junction.streets["east"]) == ("North Main St", "Elm Ave")


def test_a_spreadsheets_own_times_are_read_from_midnight_on(tmp_path):
    midnight = datetime.datetime(2025, 5, 6)
    stamps = [
        midnight + datetime.timedelta(minutes=m, seconds=-0.001 * bool(m)) for m in (0, 15, 30, 45)
    ]
    for times in (stamps, [each.time() for each in stamps], [step / 96 for step in range(4)]):
        path = workbook(tmp_path / "a.xlsx", {"Sheet1": [HEADER, *timed(CELLS, times)]})
        [junction] = read_junctions([path])
        assert (junction.start, junction.flows) == (0, HOUR)


def test_an_old_workbook_is_read_too(tmp_path):
    book = xlwt.Workbook()
    for name, multiple in (("Oak Plaza", 1), ("Depot gate", 2)):
        sheet = book.add_sheet(name)
        for row, cells in enumerate([HEADER, *timed([multiple * count for count in CELLS])]):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
    book.save(tmp_path / "a.xls")
    found = {each.name: each.flows["EBT"] for each in read_junctions([tmp_path / "a.xls"])}
    assert found == {"Oak Plaza": 360, "Depot gate": 720}


CENTRED = ["", *layouts.across(lambda bound: ["", layouts.BOUNDS[bound], ""])]
TURNS = ["Time", *layouts.across(lambda _: "RTL")]
CLOCKWISE = layouts.across(lambda bound: layouts.turns(BASE, bound))
SAME_HOUR = {
    "approaches over their middle": [CENTRED, TURNS, *timed(CLOCKWISE)],
    "a total with a time and no label": [*TABLE, layouts.summed("17:00", CELLS)],
    "a total of so many hours": [*TABLE, ["2 Hour Total", *[9] * 12]],
    "a total with neither": [*TABLE, layouts.summed("", CELLS)],
    "a total as a longer period": [*TABLE, layouts.summed("16:00-17:00", CELLS)],
    "a remark among the rows": [["Acme Surveys"], *TABLE[:3], ["rain began"], *TABLE[3:]],
    "a header on each page": [["Acme Surveys"], *TABLE[:3], ["Acme Surveys"], HEADER, *TABLE[3:]],
    "morning and evening": [["AM Peak"], HEADER, *timed([1] * 12, MORNING), ["PM Peak"], *TABLE],
    "rates by a title": [["Flows in veh/h"], HEADER, *timed([4 * count for count in CELLS])],
    "rates by a row of units": [HEADER, ["", *["vph"] * 12], *timed([4 * n for n in CELLS])],
    "rates beside counts": [[*HEADER, "NBL (vph)"], *timed([*CELLS, 4 * CELLS[0]])],
    "a title that names people too": [["Traffic and Pedestrian Count"], *TABLE],
    "a row of totals left blank": [*TABLE[:3], ["Hourly Total"], *TABLE[3:]],
    "days of the week": [["Monday"], HEADER, *timed([1] * 12), ["Tuesday"], *TABLE],
    "rolling totals beside the counts": [
        ["15 minute and hourly counts"],
        [*HEADER, "Rolling hour total"],
        *timed([*CELLS, 999]),
    ],
    "rights on red": [[*HEADER, "WB RTOR"], *timed([*CELLS[:-1], CELLS[-1] - 2, 2])],
    "a class that is not known": [
        ["Time", *(f"{m} Cars" for m in COLUMNS), "NBT Tractors"],
        *timed([*(BASE | {"NBT": BASE["NBT"] - 1}).values(), 1]),
    ],
    "hours and minutes": [["Hour", "Minute", *COLUMNS], *timed(CELLS, (0, 15, 30, 45), [16])],
    "a row for each approach": [
        ["", "Left", "Thru", "Right"],
        *([name, *layouts.turns(HOUR, bound, "LTR")] for bound, name in layouts.BOUNDS.items()),
    ],
    "a row for each movement": [["Movement", "Volume"], *map(list, HOUR.items())],
    "a row for each peak": [["Period", *COLUMNS], ["AM Peak", *CELLS], ["PM Peak", *HOUR.values()]],
    "a quarter of each hour": [
        HEADER,
        ["7:00-7:15", *CELLS],
        ["8:00-8:15", *(3 * n for n in CELLS)],
    ],
}


@pytest.mark.parametrize("rows", SAME_HOUR.values(), ids=SAME_HOUR)
def test_the_hour_is_the_same_however_it_is_typed(read, rows):
    assert [each.flows for each in read(rows)] == [HOUR]


NAMED = {
    "NEL": [[*HEADER, "NEL"], *timed([*CELLS, 5])],
    "NB Hard Left": [[*HEADER, "NB Hard Left"], *timed([*CELLS, 5])],
    "Scooters": [[*HEADER, "Scooters"], *timed([*CELLS, 5])],
    "column 14": [[*HEADER, ""], *timed([*CELLS, 5])],
    "line 6 (Tractors)": [*TABLE, ["Tractors", *[1] * 12]],
    "line 7": [*TABLE, ["Time", "A-B", "A-C", "B-A"], ["17:00", 5, 6, 7]],
}


@pytest.mark.parametrize("name", NAMED)
def test_figures_that_are_not_read_are_named(read, name):
    [junction] = read(NAMED[name])
    assert junction.flows == HOUR and junction.notes[-1].endswith(f"no known movement: {name}.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[*HEADER, "NBL Tractors"], *timed([*CELLS, 1])], "'NBL' and 'NBL Tractors'"),
        ([["Time", "North Left", "North Thru"], *timed([1, 2])], "'From North' or 'Northbound'"),
        ([["", "Main", "", "Elm"], ["Time", *"LRLR"], *timed([1] * 4)], "Not understood: .*L"),
        ([["Time", "NB", "SB"], *timed([1, 2])], "Not understood: NB and SB"),
        ([["", "", "NB", "", "", "SB"], ["Time", *"LTRLT"], *timed([1] * 5)], "no approach stands"),
        (
            [["", "", "North Leg", "South Leg"], ["Time", *["Peds"] * 3], *timed([1] * 3), *TABLE],
            "no approach stands over Peds",
        ),
        ([["Time", "NBL", "NBTR"], *timed([1, 2])], "NBR and NBT are counted together"),
        ([["Rolling hour totals"], *TABLE], "counts are of 60 minutes, but the rows are 15"),
        ([["Node 1"], *TABLE, ["Node 2"], HEADER, *timed(CELLS, MORNING)], "no common hour"),
        ([*TABLE, ["", *CELLS]], "line 6: holds counts, but no time"),
        ([*TABLE, ["Bank 2"], HEADER, *timed([1] * 12)], "classes by titles such as Cars"),
        ([*TABLE, ["Time", "NB Peds"], ["16:00", 9], ["17:00", 9]], "line 7: is a bin of 60"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(read, rows, message):
    with pytest.raises(LevelError, match=message):
        read(rows)


@pytest.mark.parametrize(("total", "trucks"), [(0, 0), (5, 60)])
def test_a_column_of_totals_shows_whether_trucks_are_extra(read, total, trucks):
    [junction] = read([[*HEADER, "EB Trucks", "Total"], *timed([*CELLS, 5, sum(CELLS) + total])])
    assert sum(junction.flows.values()) == pytest.approx(sum(HOUR.values()) + trucks)
    assert sum(junction.trucks["EBT"]) == pytest.approx(60 * 30 / 39)


def at(name, counts, times):
    return [
        [f"Intersection: {name}"],
        HEADER,
        *([t, *[n] * 12] for t, n in zip(times, counts, strict=True)),
    ]


def test_several_junctions_share_the_hour_in_which_they_carry_most_together(read):
    hours = ("15:00", "16:00", "17:00")
    files = at("A", (9, 8, 1), hours), at("B", (1, 8, 9), hours)
    assert [(each.start, each.flows["NBL"]) for each in read(*files)] == [(960, 8), (960, 8)]
    assert [each.flows["NBL"] for each in read(*files, hour="17:00")] == [1, 9]
    with pytest.raises(LevelError, match=r"no common hour:\n.*A: .* 15:00 to 17:00\n.*C: .*07:00"):
        read(files[0], at("C", (5, 5), ("7:00", "8:00")))


def test_one_junctions_counts_may_lie_in_several_files(read):
    cars, trucks = (
        [["Main & Elm"], [k], HEADER, *timed(list(n.values()))]
        for k, n in (("Cars", CARS), ("Trucks", HEAVY))
    )
    assert [each.vehicles for each in read(cars, trucks)] == [profiles(MOTOR)]


@settings(max_examples=20)
@given(st.permutations(range(25)), st.lists(st.integers(0, 300), min_size=24, max_size=24))
def test_classes_add_up_in_any_order_of_columns(tmp_path_factory, order, counts):
    counts[0] += 1
    names = ["Time", *(f"{m} {kind}" for kind in ("Cars", "Trucks") for m in COLUMNS)]
    path = tmp_path_factory.mktemp("order") / "a.csv"
    path.write_text(csv_of([[row[index] for index in order] for row in (names, *timed(counts))]))
    [junction] = read_junctions([path])
    assert junction.flows == {m: 12 * (counts[i] + counts[12 + i]) for i, m in enumerate(COLUMNS)}


def test_a_class_whose_column_is_blank_is_named(read):
    cars = [f"{column} cars" for column in COLUMNS]
    [junction] = read([["Time", *cars, "NBL trucks"], *timed([*CELLS, ""])])
    assert junction.flows == HOUR and "columns are blank: NBL trucks." in " ".join(junction.notes)
