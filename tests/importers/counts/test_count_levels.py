"""The junction that is built for turning counts, and the traffic that it then carries."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation
from sim3d.importers import import_file
from sim3d.level import parse_level
from sim3d.network import build_network
from tests.importers.samples import (
    COLUMNS,
    PEAK,
    csv_text,
    flows_of,
    imported,
    volumes_of,
    worst_geh,
)
from tests.paths import DATA

BUSY = PEAK | {"EBT": 1100, "WBT": 950, "WBL": 340, "NBR": 320, "EBU": 45}


def an_hour_of(level, seed=1):
    simulation = Simulation(level, seed)
    simulation.run(level.settings.run_s)
    assert simulation.time == 3600 and simulation.summary()["collisions"] == 0
    return simulation


@pytest.mark.parametrize(
    ("flows", "drive"), [(PEAK, "left"), pytest.param(BUSY, "right", marks=pytest.mark.soak)]
)
def test_every_movement_carries_its_count(tmp_path, flows, drive):
    simulation = an_hour_of(imported(tmp_path / "a.csv", csv_text([flows]), drive=drive)[0])
    assert worst_geh(flows, volumes_of(simulation)) < 5
    assert simulation.summary()["pedestrian_volume"] > 50


@pytest.mark.parametrize("nothing", ["*", "", 0])
def test_an_arm_that_is_never_counted_does_not_exist(tmp_path, nothing):
    absent = dict.fromkeys(("SBL", "SBT", "SBR", "NBT", "EBL", "WBR"), nothing)
    level, notes = imported(tmp_path / "a.csv", csv_text([PEAK | absent]))
    assert set(level.gates) == {"west", "east", "south"}
    assert "NBT, SBL, SBT, SBR, EBL and WBR" in notes


def test_a_turn_that_is_never_counted_is_banned_but_one_counted_as_zero_is_not(tmp_path):
    level, _ = imported(tmp_path / "a.csv", csv_text([PEAK | {"NBL": "*", "SBL": 0}]))
    assert set(volumes_of(Simulation(level))) == set(COLUMNS) - {"NBL"}


def test_what_is_assumed_is_stated_and_each_option_changes_it(tmp_path):
    options = {"lanes": "2,eb=3", "cycle": 120, "pedestrians": 400, "trucks": 12, "speed_limit": 60}
    level, notes = imported(tmp_path / "a.csv", csv_text([PEAK]), **options)

    phases = Simulation(level).controller("centre").phases
    cycle_s = sum(phase.green_s + phase.yellow_s + phase.all_red_s for phase in phases)
    assert 119 < cycle_s <= 120 and f"a cycle of {cycle_s:.0f} s" in notes
    assert [level.roads[f"{side}_road"].lanes for side in ("west", "east")] == [3, 2]
    assert "EB L|T|T|TR" in notes
    assert sum(stream.per_hour for stream in level.pedestrian_arrivals) == 400
    assert (level.population.mix.truck, level.settings.speed_limit_kmh) == (12, 60)
    assert all(said in notes for said in ("400 pedestrians", "12% trucks", "60 km/h"))


@pytest.mark.soak
def test_too_few_lanes_for_the_flows_bring_a_warning(tmp_path):
    assert "queues will grow" not in imported(tmp_path / "a.csv", csv_text([BUSY]))[1]
    assert "queues will grow" in imported(tmp_path / "a.csv", csv_text([BUSY]), lanes="1")[1]


@pytest.mark.parametrize("plan", ["lpi", "scramble"])
def test_the_level_takes_the_other_pedestrian_plans(tmp_path, plan):
    simulation = Simulation(imported(tmp_path / "a.csv", csv_text([PEAK]))[0])
    simulation.controller("centre").set_plan(plan)
    simulation.run(200)
    assert simulation.controller("centre").plan == plan


some_flows = st.dictionaries(
    st.sampled_from([*COLUMNS, "NBU", "WBU"]), st.sampled_from([0, 4, 60, 350, 900]), min_size=1
).filter(lambda flows: any(flow for movement, flow in flows.items() if movement[2] != "U"))


def check_any_movements(folder, flows, drive):
    level, notes = imported(folder / "a.csv", csv_text([flows]), drive=drive)
    u_turns_lost = notes.partition("to turn round in:")[2].partition(".")[0]
    assert flows_of(level) == {
        m: flow for m, flow in flows.items() if flow and m not in u_turns_lost
    }
    assert len(flows_of(level)) <= len(build_network(level).movements) <= len(flows)


@settings(max_examples=5)
@given(some_flows, st.sampled_from(["left", "right"]))
def test_any_set_of_movements_makes_a_junction_of_just_those(tmp_path_factory, flows, drive):
    check_any_movements(tmp_path_factory.mktemp("any"), flows, drive)


@pytest.mark.soak
@settings(max_examples=100)
@given(some_flows, st.sampled_from(["left", "right"]))
def test_many_sets_of_movements_make_junctions(tmp_path_factory, flows, drive):
    check_any_movements(tmp_path_factory.mktemp("many"), flows, drive)


@pytest.mark.real_data
def test_the_peak_hour_of_an_agencys_export_is_found():
    result = import_file(DATA / "counts" / "utdf_layout.csv")
    assert "07:30 to 08:30" in result.notes[0]
    assert flows_of(parse_level(result.text))["EBT"] == 80 + 92 + 95 + 84


@pytest.mark.real_data
@pytest.mark.soak
@pytest.mark.parametrize(
    "junction", [None, "Amin", "I-75 SB", "Hamilton", "Lifestyle", "Gunbarrel", "I-75 NB"]
)
def test_real_counts_are_reproduced(junction):
    file = DATA / "counts" / ("chattanooga.csv" if junction else "utdf_layout.csv")
    level = parse_level(import_file(file, junction=junction).text)
    for seed in (1, 2, 3):
        assert worst_geh(flows_of(level), volumes_of(an_hour_of(level, seed))) < 5
