"""Classic parameter files."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Simulation
from sim3d.importers import import_file
from sim3d.importers.compass import BOUNDS
from sim3d.network import build_network
from tests.importers.samples import (
    CLASSIC,
    classic_text,
    imported,
    volumes_of,
    worst_geh,
)
from tests.paths import DATA

TEXT = classic_text()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "input.txt"


def approach_m(level):
    line = build_network(level).layout.stop_lines[0]
    return max(level.gates["east"].at) - max(map(abs, line.middle))


def test_the_lights_keep_the_files_times_and_east_west_is_first(file):
    simulation = Simulation(imported(file, TEXT)[0])
    assert simulation.snapshot().signals["centre:east_road"] == "green"
    assert simulation.snapshot().signals["centre:north_road"] == "red"
    changes = []
    simulation.on_signal(changes.append)
    simulation.run(60)

    east, north = (
        [change.time for change in changes if change.signal == f"centre:{side}_road"]
        for side in ("east", "north")
    )
    assert east[:2] == pytest.approx([14, 17], abs=0.11)
    assert np.diff(north[:3]) == pytest.approx([17, 4])


def test_a_section_is_two_and_a_half_metres_of_approach(file):
    assert approach_m(imported(file, TEXT)[0]) == pytest.approx(30, abs=0.1)


def test_a_road_too_short_for_a_vehicle_is_lengthened_and_the_user_told(file):
    level, notes = imported(file, classic_text(number_of_sections_before_intersection=2))
    assert approach_m(level) == pytest.approx(17.5, abs=0.1)
    assert "lengthened from 2 to 7 sections" in notes


@pytest.mark.parametrize(("yellow_s", "kmh"), [(2, 20), (3, 40), (9, 50)])
def test_the_speed_limit_suits_the_shorter_yellow(file, yellow_s, kmh):
    level, notes = imported(file, classic_text(yellow_east_west=yellow_s))
    assert level.settings.speed_limit_kmh == kmh and f"{kmh} km/h" in notes
    assert level.junctions["centre"].yellows_s["west_road"] == yellow_s


def test_times_too_short_to_react_to_are_lengthened_and_traffic_still_flows(file):
    level, notes = imported(file, classic_text(yellow_east_west=0, green_north_south=1))
    assert "yellow_east_west was lengthened from 0 to 2 s" in notes
    assert "green_north_south was lengthened from 1 to 2 s" in notes
    simulation = Simulation(level)
    simulation.run(300)
    assert volumes_of(simulation)["NBT"] > 0 and simulation.summary()["collisions"] == 0


def test_a_chance_of_one_is_a_vehicle_every_second_and_the_overload_is_told(file):
    chances = {f"prob_new_vehicle_{bound}": 0 for bound in BOUNDS.values()}
    level, notes = imported(file, classic_text(**chances | {"prob_new_vehicle_eastbound": 1}))
    simulation = Simulation(level)
    simulation.run(50.5)
    assert simulation.summary()["vehicles_arrived"] == 50
    assert "More arrive eastbound than" in notes


def test_volumes_mix_and_each_kinds_turns_match_the_file(file):
    simulation, seen = Simulation(imported(file, TEXT)[0], seed=45), {}
    for _ in range(3600):
        simulation.run(2)
        now = simulation.snapshot()
        for agent, kind, heading in zip(now.id, now.kind, now.heading, strict=True):
            seen.setdefault(agent, [str(kind), heading, heading])[2] = heading
    trips = Counter(
        (kind, "TLUR"[round((last - first) / (math.pi / 2)) % 4])
        for kind, first, last in seen.values()
    )

    shares = {
        **{("car", "L"): 0.5 * 0.15, ("car", "T"): 0.5 * 0.6, ("car", "R"): 0.5 * 0.25},
        **{("suv", "L"): 0.35 * 0.05, ("suv", "T"): 0.35 * 0.5, ("suv", "R"): 0.35 * 0.45},
        **{("truck", "T"): 0.15 * 0.9, ("truck", "R"): 0.15 * 0.1},
    }
    assert set(trips) == set(shares)
    assert worst_geh({key: share * len(seen) for key, share in shares.items()}, trips) < 3
    wanted = Counter()
    for code, bound in BOUNDS.items():
        for (_, turn), share in shares.items():
            wanted[code + turn] += 7200 * CLASSIC[f"prob_new_vehicle_{bound}"] * share
    assert worst_geh(wanted, volumes_of(simulation)) < 4


SPELLINGS = {
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "old mac": TEXT.replace("\n", "\r"),
    "capitals": TEXT.upper(),
    "no spaces": TEXT.replace(" ", ""),
    "spaces and tabs": TEXT.replace(":", " \t:\N{NO-BREAK SPACE}").replace("\n", "  \n\n"),
    "equals signs": TEXT.replace(":", " ="),
    "no colons": TEXT.replace(":", ""),
    "prob for proportion": TEXT.replace("proportion_", "prob_"),
    "leading dots": TEXT.replace(" 0.", " ."),
    "decimal commas": TEXT.replace(".", ","),
    "a percentage": TEXT.replace("0.5\n", "50%\n"),
    "a title and remarks": "My test case\nInputs:\n" + TEXT.replace("\n", " # checked\n"),
    "a line twice": TEXT + "green_east_west: 14\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_as_people_type_it_gives_the_clean_files_level(file, text):
    assert imported(file, text) == imported(file, TEXT)


@settings(max_examples=5)
@given(st.permutations(TEXT.splitlines()))
def test_the_order_of_the_lines_does_not_matter(tmp_path_factory, lines):
    file = tmp_path_factory.mktemp("order") / "input"
    assert imported(file, "\n".join(lines)) == imported(file, TEXT)


def test_a_file_with_no_left_turn_keys_or_with_keys_of_its_own_runs_and_says_so(file):
    lefts = {key: None for key in CLASSIC if "left" in key}
    level, notes = imported(file, classic_text(**lefts))
    assert level.arrivals[0].turns_by_kind["car"].left == 0 and "nobody turns left" in notes
    assert "'seed' (line 19)" in imported(file, TEXT + "seed: 4\n")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("green_east", "gren_east"), "line 5: .*did you mean 'green_east_west'"),
        (TEXT.replace("_left_turn", "_lft_turn"), "line 14: unknown key"),
        (classic_text(yellow_east_west=None), "no value is given for yellow_east_west"),
        (classic_text(yellow_east_west=""), "line 6: yellow_east_west: has no value"),
        (classic_text(green_east_west="long"), "line 5: green_east_west: 'long' is not a number"),
        (classic_text(green_east_west="nan"), "'nan' is not a number"),
        (classic_text(green_east_west=-3), "from 0 to 3,600, not -3"),
        (classic_text(prob_new_vehicle_eastbound=15), "line 9: .*from 0 to 1, not 15"),
        (classic_text(maximum_simulated_time="1.000"), "could mean 1000 or 1"),
        (classic_text(proportion_of_cars=0.7), r"of_cars \(line 11\) and .*SUVs .* add up to 1.05"),
        (classic_text(proportion_left_turn_SUVs=0.6), "left_turn_SUVs .* and .*right_turn_SUVs"),
        (TEXT + "green_east_west: 20\n", r"line 19: .*differs from green_east_west \(line 5\)"),
        (TEXT + "\n" * 1_000_000, "limit of 1 MB"),
    ],
    ids=lambda value: value[-30:].strip(),
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(file, text, message):
    with pytest.raises(LevelError, match=f"input.txt: .*{message}"):
        imported(file, text)


@pytest.mark.real_data
@pytest.mark.soak
@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("original", "approaches of 50 m"),
        ("reordered", "for 35 s"),
        ("leading_dot_saturated", "More arrive northbound, southbound, eastbound and westbound"),
        ("prob_turn_keys_crlf", "approaches of 25 m"),
        ("no_space_reordered", "lengthened from 1 to 7 sections"),
    ],
)
def test_real_files_run(name, note, capsys):
    simulation = Simulation(DATA / "classic" / f"{name}.txt", seed=45)
    simulation.run(simulation.level.settings.run_s)
    assert note in capsys.readouterr().err
    assert simulation.summary()["vehicles_left"] > 0 and simulation.summary()["collisions"] == 0


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("turn_sum_over_one", "proportion_left_turn_cars .* proportion_right_turn_cars"),
        ("typo_first_key", "did you mean 'maximum_simulated_time'"),
    ],
)
def test_faulty_real_files_are_refused(name, message):
    with pytest.raises(LevelError, match=message):
        import_file(DATA / "classic" / f"{name}.txt")
