"""Reading turning counts: the table, the hour and what is missing."""

import pytest

from sim3d import LevelError
from tests.importers.samples import BASE, PEAK, count_rows, csv_text, flows_of, imported

TEXT = csv_text(count_rows())


@pytest.fixture
def read(tmp_path):
    def flows_and_notes(content, **options):
        text = content if isinstance(content, str) else csv_text(content)
        level, notes = imported(tmp_path / "counts.csv", text, **options)
        return flows_of(level), notes

    return flows_and_notes


def times(multiple):
    return {movement: multiple * count for movement, count in BASE.items()}


def with_times(*cells, name="Time"):
    rows = zip(cells, count_rows(), strict=True)
    return csv_text([{name: cell} | {m: row[m] for m in BASE} for cell, row in rows])


def with_cells(movement, **cells):
    """The usual rows, with other cells in one column: r1="*" changes the second row."""
    return [
        row | {movement: cells.get(f"r{i}", row[movement])} for i, row in enumerate(count_rows())
    ]


def test_the_peak_hour_is_taken_unless_another_is_asked_for(read):
    flows, notes = read(TEXT)
    assert flows == PEAK and "12:15 to 13:15: 1,612 vehicles in the peak hour" in notes
    assert read(TEXT, hour="12:30 pm")[0] == times(12)


def test_hourly_bins_are_not_added_up(read):
    flows, notes = read(with_times(*range(6, 12), name="Hour"))
    assert flows == times(4) and "08:00 to 09:00" in notes


def test_an_hour_does_not_reach_across_a_break_in_counting(read):
    rows = [{"Time": f"{h}:{m:02}"} | times(2) for h in (7, 16) for m in range(0, 60, 15)]
    rows[3], rows[4] = rows[3] | times(5), rows[4] | times(4)
    assert read(rows)[0] == times(11)


def test_a_single_row_is_an_hour_unless_the_file_says_otherwise(read):
    flows, notes = read([BASE])
    assert flows == BASE and "an hour was assumed" in notes
    assert read("15 Minute Counts\n" + csv_text([{"Time": "7:00"} | BASE]))[0] == times(4)
    assert read([{"Start": "7:00", "End": "7:29"} | BASE])[0] == times(2)


def test_the_peak_is_that_of_all_days_unless_one_is_asked_for(read):
    quiet = [{"Date": "4/3/2025"} | row | BASE for row in count_rows()]
    rows = [*quiet, *({"Date": "3/4/2025"} | row for row in count_rows())]
    flows, notes = read(rows)
    assert flows == PEAK and "on 3/4/2025" in notes
    assert read(rows, date="04/03/2025")[0] == times(4)
    with pytest.raises(LevelError, match="it has 4/3/2025 and 3/4/2025"):
        read(rows, date="2025-04-03")


@pytest.mark.parametrize("cell", ["*", "", "N/A", "-"])
def test_a_missing_count_is_estimated_and_not_taken_as_zero(read, cell):
    flows, notes = read(with_cells("EBT", r2=cell))
    assert flows == PEAK | {"EBT": 12 * 30} and "1 of EBT" in notes


def test_a_lost_row_is_bridged_but_uncounted_rows_at_the_ends_make_no_peak(read):
    rows = count_rows()
    flows, notes = read(rows[:2] + rows[3:])
    assert flows == times(12) and "1 of every movement" in notes
    stars = dict.fromkeys(BASE, "*")
    rows = [rows[0] | stars, rows[1] | times(9), *rows[2:], {"Time": "13:30"} | stars]
    assert read(rows)[0] == times(19)


def test_a_blank_among_low_counts_is_none_only_if_the_file_writes_no_zeros(read):
    sparse = {"r0": 1, "r1": "", "r2": 1, "r3": "", "r4": "", "r5": 1}
    flows, notes = read(with_cells("NBL", **sparse))
    assert flows["NBL"] == 1 and "writes no zeros" in notes
    assert read(with_cells("NBL", **sparse | {"r5": 0}))[0]["NBL"] == 2.5 + 0.5
    once = dict.fromkeys(sparse, "") | {"r2": 6}
    assert read(with_cells("NBL", **once))[0]["NBL"] == 6


SPELLINGS = {
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + TEXT.replace(",", ";"),
    "tabs and lower case": TEXT.replace(",", "\t").lower(),
    "titles, gaps and totals": "Count, by hand\n\n" + TEXT.replace("\n", ",\n,,\n") + "Total,9,9\n",
    "columns reversed": csv_text([dict(reversed(row.items())) for row in count_rows()]),
    "rows reversed": csv_text(count_rows()[::-1]),
    "long names": TEXT.replace("NBL", "Northbound Left").replace("SBT", "SB_Thru (veh)"),
    "other columns": csv_text([{"Interval": 15} | row | {"Total": 999} for row in count_rows()]),
    "decimals": TEXT.replace(",90,", ", 90.0 ,").replace(",120,", ",1.2e2,"),
    "formulas": with_times(*(f'="{t}"' for t in (1200, 1215, 1230, 1245, 1300, 1315))),
    "twelve hours": with_times("12:00", "12:15", "12:30", "12:45", "1:00", "1:15"),
    "am and pm": with_times("12 PM", "12:15pm", "12:30 p.m.", "12:45:00 PM", "1:00 PM", "1.15 pm"),
    "periods": with_times(
        "12:00-12:15",
        "12:15-12:30",
        "12:30 - 12:45",
        "12:45-1:00 PM",
        "1:00-1:15 PM",
        "13:15-13:30",
    ),
    "ends": with_times("12:15", "12:30", "12:45", "13:00", "13:15", "13:30", name="Time Ending"),
    "stamps": with_times(*(f"2025-03-04T{row['Time']}:00" for row in count_rows()), name="Date"),
    "day fractions": with_times(*(f"{(48 + step) / 96:.6f}" for step in range(6))),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_as_people_save_it_gives_the_clean_files_hour(read, text):
    flows, notes = read(text)
    assert flows == PEAK and "12:15 to 13:15" in notes


def test_times_that_have_lost_their_zeros_are_still_times(read):
    assert "00:15 to 01:15" in read(with_times(0, 15, 30, 45, 100, 115))[1]


def test_a_column_that_may_be_a_misspelt_movement_is_not_dropped_in_silence(read):
    assert "no known movement: NLB" in read(TEXT.replace("NBL", "NLB"))[1]


def two_junctions():
    first = [{"Intersection": "Peak Rd. & 1st", "ID": 1} | row for row in count_rows()]
    second = [{"Intersection": "", "ID": ""} | row | BASE for row in count_rows()]
    second[0] |= {"Intersection": "Peak Rd. & 21st", "ID": 12}  # as merged cells are saved
    return first + second


@pytest.mark.parametrize(
    ("name", "flows"), [("peak rd & 1st", PEAK), ("1", PEAK), ("21st peak", times(4))]
)
def test_a_junction_is_chosen_by_its_name_its_id_or_words_of_its_name(read, name, flows):
    assert read(two_junctions(), junction=name)[0] == flows


@pytest.mark.parametrize(
    ("name", "cause"),
    [(None, "holds 2 junctions"), ("peak", "2 junctions match"), ("Elm", "no junction matches")],
)
def test_without_one_clear_choice_the_junctions_are_listed(read, name, cause):
    with pytest.raises(LevelError, match=rf"{cause}.*\n.*& 1st \(1\)\n.*& 21st \(12\)$"):
        read(two_junctions(), junction=name)


def test_a_junctions_name_stays_text(tmp_path):
    rows = [{"Site": '"Ñ ""A""\\\n\x1b[2J"'} | row for row in count_rows()]
    assert imported(tmp_path / "a.csv", csv_text(rows))[0].name.startswith('Ñ "A"\\ [2J, 12:15')


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (with_cells("SBT", r1="many"), {}, "line 3, SBT: 'many' is not a number"),
        (with_cells("SBT", r1=-4), {}, "line 3, SBT: a count is from 0 to 20,000"),
        (with_cells("SBT", r1="1.200"), {}, "line 3, SBT: 1.200 could mean 1200 or 1.2"),
        (with_cells("SBT", r1="1,200"), {}, "line 3: has more cells than the header"),
        (TEXT.replace("12:30", "12:70"), {}, "line 4: '12:70' is not a time"),
        (TEXT.replace("12:30", "12:15"), {}, "line 4: line 3 is 12:15 too"),
        (TEXT.replace("12:30", "12:20"), {}, "line 4: 12:20 is 5 minutes after"),
        (with_times("7:00", "7:25", "7:50", "8:15", "8:40", "9:05"), {}, "bins of 25 minutes"),
        (TEXT.replace("NBR", "NBL"), {}, "line 1: two columns count NBL"),
        (TEXT.splitlines()[0], {}, "no counts below the header"),
        ("a,b\n1,2\n", {}, "no header of turning counts"),
        ([dict.fromkeys(BASE, 0)], {}, "no vehicle was counted"),
        (TEXT + '"' + "x" * 200_000, {}, "not valid CSV"),
        (TEXT + "\n" * 20_000_000, {}, "limit of 20 MB"),
        (TEXT, {"hour": "9:00"}, "no counts start at 9:00; .* from 12:00 to 13:15"),
        (TEXT, {"cycle": 25}, r"too short for people to cross; the least is \d+ s"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(read, content, options, message):
    with pytest.raises(LevelError, match=f"counts.csv: .*{message}"):
        read(content, **options)
