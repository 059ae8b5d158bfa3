"""One made-up hour at Main & Elm, laid out as various count firms deliver it."""

from tests.importers.samples import BASE

TIMES = ("16:00", "16:15", "16:30", "16:45")
STEPS = (2, 3, 4, 3)  # each bin is that multiple of the figures below
CARS = BASE
TRUCKS = {movement: int(movement[2] == "T") for movement in BASE}
BUSES = {movement: int(movement == "EBT") for movement in BASE}
BIKES = {movement: 2 * (movement in ("NBT", "WBR")) for movement in BASE}
PEOPLE = {"SB": 2, "WB": 4, "NB": 6, "EB": 8}  # by the approach that they cross
NOBODY = dict.fromkeys([*BASE, *PEOPLE], 0)
LEGS = {"SB": "North", "WB": "East", "NB": "South", "EB": "West"}
BOUNDS = {"SB": "Southbound", "WB": "Westbound", "NB": "Northbound", "EB": "Eastbound"}
STREETS = {"SB": "North Main St", "WB": "Elm Ave", "NB": "North Main St", "EB": "Elm Ave"}


def plus(*parts):
    return {key: sum(part.get(key, 0) for part in parts) for part in parts for key in part}


HEAVY = plus(TRUCKS, BUSES)
MOTOR = plus(CARS, HEAVY)


def profiles(counts):
    return {key: tuple(step * count for step in STEPS) for key, count in counts.items() if count}


def across(cells_of):
    return [cell for bound in BOUNDS for cell in cells_of(bound)]


def timed(cells, times=TIMES, before=()):
    scaled = ([cell and cell * step for cell in cells] for step in STEPS)
    return [[*before, time, *row] for time, row in zip(times, scaled, strict=True)]


def turns(counts, bound, order="RTL"):
    return [counts[bound + turn] for turn in order]


def over(names, width):
    return across(lambda bound: [names[bound], *[""] * (width - 1)])


def summed(label, cells):
    return [label, *(cell and cell * sum(STEPS) for cell in cells)]


def with_totals(counts, people=PEOPLE):
    cells = across(lambda b: [*turns(counts, b), people[b], sum(turns(counts, b))])
    return [*cells, sum(counts[movement] for movement in BASE)]


def printed_header():
    names = {bound: f"{STREETS[bound]} From {leg}" for bound, leg in LEGS.items()}
    words = across(lambda _: ["Right", "Thru", "Left", "Peds", "App. Total"])
    return [["", *over(names, 5)], ["Start Time", *words, "Int. Total"]]


def printed_groups():
    """A table of all classes, their sums below it, and then the peak hour again."""
    times = ("04:00 PM", "04:15 PM", "04:30 PM", "04:45 PM")
    everything = with_totals(plus(MOTOR, BIKES))
    return [
        ["File Name:", "main_elm_pm"],
        ["Site Code:", "00000012"],
        ["Start Date:", "5/6/2025"],
        ["Groups Printed- Cars - Trucks - Buses - Bikes"],
        *printed_header(),
        ["Factor", *["1.0"] * 20],
        *timed(everything, times),
        summed("Total", everything),
        ["*** BREAK ***"],
        summed("Grand Total", everything),
        ["Apprch %", *["12.5"] * 20],
        summed("Cars", with_totals(CARS)),
        ["% Cars", *["96.1"] * 20],
        summed("Trucks", with_totals(TRUCKS, NOBODY)),
        summed("Buses", with_totals(BUSES, NOBODY)),
        summed("Bikes", with_totals(BIKES, NOBODY)),
        *printed_header(),
        ["Peak Hour Analysis From 04:00 PM to 04:45 PM - Peak 1 of 1"],
        ["Peak Hour for Entire Intersection Begins at 04:00 PM"],
        *timed(everything, times),
        summed("Total Volume", everything),
        ["PHF", *[".750"] * 20],
    ]


def video_sheet(counts, people):
    words = across(lambda _: ["Right", "Thru", "Left", "U-Turn", "Peds CW", "Peds CCW"])
    cells = across(
        lambda b: [
            *([*turns(counts, b), 0] if counts else [""] * 4),
            *[people and people[b] // 2] * 2,
        ]
    )
    stamps = [f"2025-05-06 {time}:00" for time in TIMES]
    return [
        ["Leg", *over(STREETS, 6)],
        ["Direction", *over(BOUNDS, 6)],
        ["Start Time", *words],
        *timed(cells, stamps),
    ]


def video_workbook():
    """A summary, a sheet of totals that hold the bicycles too, and a sheet for each class."""
    summary = [
        ["Study Name", "Main & Elm"],
        ["Latitude and Longitude", "43.5,-79.25"],
        ["", "", *over(BOUNDS, 3)],
        ["Time Period", "Class.", *across(lambda _: "RTL")],
        ["Peak 1", "Lights", *across(lambda b: turns(CARS, b))],
        ["4:00 PM - 5:00 PM", "Oddities", *[9] * 12],
    ]
    classes = {
        "Lights": CARS,
        "Single-Unit Trucks": TRUCKS,
        "Buses": BUSES,
        "Bicycles on Road": BIKES,
    }
    return {
        "Summary": summary,
        "Total Volume Class Breakdown": video_sheet(plus(MOTOR, BIKES), PEOPLE),
        **{name: video_sheet(counts, "") for name, counts in classes.items()},
        "Pedestrians": video_sheet("", {bound: count - 2 for bound, count in PEOPLE.items()}),
        "Bicycles on Crosswalk": video_sheet("", dict.fromkeys(PEOPLE, 2)),
    }


def video_blocks():
    sheets = list(video_workbook().items())[2:]
    return [["Location", "Main & Elm"], *(row for name, rows in sheets for row in [[name], *rows])]


def two_letters():
    """NL for NBL, a row of lanes within the header, and no name over the times."""

    def block(title, counts):
        cells = [*across(lambda b: turns(counts, b, "LTR")), sum(counts.values())]
        letters = across(lambda b: [b[0] + turn for turn in "LTR"])
        return [
            ["Location:", "Main & Elm", "", "", "Project ID:", "25-0412-001"],
            ["Control:", "Signalized", "", "", "Date:", "5/6/2025"],
            [title],
            ["NS/EW Streets:", *over(STREETS, 3)],
            ["PM", *over(BOUNDS, 3)],
            ["", *across(lambda _: [1, 2, 0])],
            ["", *letters, "TOTAL"],
            *timed(cells, ("4:00 PM", "4:15 PM", "4:30 PM", "4:45 PM")),
            ["", *letters, "TOTAL"],
            summed("TOTAL VOLUMES :", cells),
            ["APPROACH %'s :", *["8.33%"] * 12],
            ["PEAK HR :", "04:00 PM - 05:00 PM", *[""] * 11, "TOTAL"],
            summed("PEAK HR VOL :", cells),
        ]

    ways = across(lambda b: ["EB", "WB"] if b in ("NB", "SB") else ["NB", "SB"])
    return [
        *block("Data - Totals", MOTOR),
        *block("Data - HT", HEAVY),
        *block("Data - Bikes", BIKES),
        ["Data - Pedestrians (Crosswalks)"],
        ["PM", *over({bound: f"{leg} Leg".upper() for bound, leg in LEGS.items()}, 2)],
        ["", *ways, "TOTAL"],
        *timed([*across(lambda b: [PEOPLE[b] // 2] * 2), sum(PEOPLE.values())]),
    ]


def one_count_a_row():
    """A database's list, with no row where nobody came."""
    words = {"L": "Left", "T": "Thru", "R": "Right"}
    classes = {"Lights": CARS, "Trucks": TRUCKS, "Buses": BUSES, "Bicycles on Road": BIKES}
    cells = [
        (m[:2], words[m[2]], k, n) for k, each in classes.items() for m, n in each.items() if n
    ]
    cells += [(bound, "Peds CW", "Pedestrians", count) for bound, count in PEOPLE.items()]
    rows = (timed([count], before=["Main & Elm", LEGS[b], *rest]) for b, *rest, count in cells)
    header = ["Intersection", "Entry Direction", "Movement", "Class", "Time", "Volume"]
    return [header, *(row for each in rows for row in each)]


def classes_under_turns():
    def cells(bound):
        own = (turns(each, bound) for each in (CARS, HEAVY, BIKES))
        return [*(cell for each in zip(*own, strict=True) for cell in each), PEOPLE[bound]]

    return [
        ["Main & Elm"],
        ["Time", *over(BOUNDS, 10)],
        ["", *across(lambda _: ["Right", "", "", "Ahead", "", "", "Left", "", "", "Peds"])],
        ["", *across(lambda _: [*["Car", "HGV", "P/C"] * 3, ""])],
        *timed(across(cells)),
    ]


def a_block_for_each_approach():
    def block(bound):
        cells = [*turns(CARS, bound), *turns(HEAVY, bound), *turns(BIKES, bound), PEOPLE[bound]]
        names = [f"{t} {k}" for k in ("cars", "heavy", "bikes") for t in ("Right", "Thru", "Left")]
        return [[BOUNDS[bound]], ["Time", *names, "Peds"], *timed(cells)]

    return [["Intersection: Main & Elm"], *across(block)]


def csv_of(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)
