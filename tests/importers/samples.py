"""Made-up files of the kinds that users bring, and what a run of them is compared by."""

import math
from collections import Counter

from sim3d.importers import import_file
from sim3d.importers.compass import COMES_FROM, MOVEMENTS, TURNS, entry_of, exit_of, road_on
from sim3d.level import parse_level

CLASSIC = {
    "maximum_simulated_time": 90,
    "number_of_sections_before_intersection": 12,
    "green_north_south": 17,
    "yellow_north_south": 4,
    "green_east_west": 14,
    "yellow_east_west": 3,
    "prob_new_vehicle_northbound": 0.08,
    "prob_new_vehicle_southbound": 0.03,
    "prob_new_vehicle_eastbound": 0.06,
    "prob_new_vehicle_westbound": 0.045,
    "proportion_of_cars": 0.5,
    "proportion_of_SUVs": 0.35,
    "proportion_right_turn_cars": 0.25,
    "proportion_left_turn_cars": 0.15,
    "proportion_right_turn_SUVs": 0.45,
    "proportion_left_turn_SUVs": 0.05,
    "proportion_right_turn_trucks": 0.1,
    "proportion_left_turn_trucks": 0,
}

COLUMNS = [bound + turn for bound in COMES_FROM for turn in "LTR"]
BASE = dict(zip(COLUMNS, (3, 20, 4, 2, 15, 5, 6, 30, 3, 4, 25, 7), strict=True))
# Each bin is a multiple of BASE, so the peak hour starts at 12:15 and holds 13 times BASE.
MULTIPLES = {"12:00": 1, "12:15": 3, "12:30": 4, "12:45": 3, "13:00": 3, "13:15": 2}
PEAK = {movement: 13 * count for movement, count in BASE.items()}


def classic_text(**changes):
    values = {key: value for key, value in (CLASSIC | changes).items() if value is not None}
    return "".join(f"{key}:   {value}\n" for key, value in values.items())


def count_rows():
    rows = [{m: times * n for m, n in BASE.items()} for times in MULTIPLES.values()]
    return [{"Time": time} | row for time, row in zip(MULTIPLES, rows, strict=True)]


def csv_text(rows):
    return "".join(",".join(map(str, cells)) + "\n" for cells in [rows[0], *map(dict.values, rows)])


def imported(path, text, **options):
    """The level, and its notes as one text."""
    path.write_bytes(text.encode())
    result = import_file(path, **options)
    return parse_level(result.text), "\n".join(result.notes)


def in_the_hour(stream):
    """How many a stream brings in the first hour, on average."""
    return stream.per_hour * (min(stream.until_s or 3600, 3600) - stream.from_s) / 3600


def flows_of(level, kinds=("car", "suv", "truck")):
    """By movement, the vehicles in the hour of a level made from counts."""
    by_gates = {(entry_of(each), exit_of(each)): each for each in MOVEMENTS}
    flows = Counter()
    for stream in level.arrivals:
        mix = (stream.mix or level.population.mix).model_dump()
        share = sum(mix[kind] for kind in kinds) / sum(mix.values())
        flows[by_gates[stream.gate, next(iter(stream.to), stream.gate)]] += (
            in_the_hour(stream) * share
        )
    return {movement: round(flow, 1) for movement, flow in flows.items() if flow}


def volumes_of(simulation):
    """By movement, the vehicles that have crossed the stop line."""
    bounds = {road_on(side): bound for bound, side in COMES_FROM.items()}
    letters = {word: letter for letter, word in TURNS.items()}
    movements = simulation.summary()["junctions"]["centre"]["movements"]
    return {bounds[each["from"]] + letters[each["turn"]]: each["volume"] for each in movements}


def worst_geh(wanted, measured):
    pairs = [(wanted.get(key, 0), measured.get(key, 0)) for key in {*wanted, *measured}]
    return max(math.sqrt(2 * (a - b) ** 2 / (a + b)) for a, b in pairs if a + b)
