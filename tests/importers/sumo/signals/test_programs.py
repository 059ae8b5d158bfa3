"""SUMO's signal programs, run on imported streets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation
from tests.importers.sumo.signals.avenue import LINKS, TWO_PHASES, imported, program, watch

B = program("b", TWO_PHASES)
STAGGERED = (
    "20 GgGGrr, 2 GgyyGr, 1 yyyyGr, 2 yyrrGG, 1 rrrrGG, 9 rrrrGG, 3 rrrryG, 3 rrrrry, 1 uuuurr"
)


def letters(phases, link, seconds, start_s=0):
    """What SUMO shows to a link, second by second."""
    pairs = (phase.split()[:2] for phase in phases.split(","))
    cycle = "".join(state[link] * int(duration) for duration, state in pairs)
    shown = (cycle[(start_s + second) % len(cycle)] for second in range(seconds))
    return "".join(shown).translate(str.maketrans("Gu", "gr"))


def test_staggered_greens_start_and_end_when_sumos_do(tmp_path):
    level, report = imported(tmp_path, program("a", STAGGERED) + B)

    shown = watch(Simulation(level), 90, *LINKS["a"])
    assert shown == [letters(STAGGERED, link, 90) for link in range(6)]
    assert "Kept 2 signal programs" in report and "No movement's green differs" in report


@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.text("Ggr", min_size=6, max_size=6)), max_size=8),
    st.integers(-200, 200),
)
def test_any_fixed_program_keeps_its_greens(tmp_path_factory, steps, offset_s):
    phases = ",".join(["12 GGGGGG", *(f"{duration} {state}" for duration, state in steps)])
    level, _ = imported(tmp_path_factory.mktemp("any"), program("a", phases, offset=offset_s) + B)

    for link, shown in enumerate(watch(Simulation(level), 90, *LINKS["a"])):
        assert shown.replace("y", "r") == letters(phases, link, 90, -offset_s)
        assert "gr" not in shown


@pytest.mark.parametrize(("offset", "start_s"), [(17, 1000 - 17), ("0:01:00", 1000 - 60)])
def test_the_level_starts_where_the_cycle_stands_at_the_begin(tmp_path, offset, start_s):
    added = program("a", "", offset=offset)
    level, _ = imported(tmp_path, program("a", TWO_PHASES) + B, added, begin=1000)

    assert watch(Simulation(level), 60, "wab") == [letters(TWO_PHASES, 0, 60, start_s)]


def test_the_program_that_is_loaded_last_runs(tmp_path):
    added = program("a", STAGGERED, programID="evening")
    level, _ = imported(tmp_path, program("a", TWO_PHASES) + B, added)

    assert watch(Simulation(level), 45, "naw") == [letters(STAGGERED, 4, 45)]


def test_a_light_that_is_switched_off_stops_nobody(tmp_path):
    level, _ = imported(tmp_path, program("a", TWO_PHASES) + B, program("a", "", programID="off"))

    assert set(watch(Simulation(level), 70, *LINKS["a"])) == {"g" * 70}


def test_one_program_runs_two_junctions_from_one_controller(tmp_path):
    phases = "20 GgGGrrrrrrGG, 3 yyyyrrrrrrGG, 3 rrrrGGrrrryy, 15 rrrrGGGGgGrr, 3 rrrryyyyyyrr"
    simulation = Simulation(imported(tmp_path, program("a", phases), is_joined=True)[0])

    shown = watch(simulation, 50, *LINKS["a"], *LINKS["b"])
    assert shown == [letters(phases, link, 50) for link in range(12)]
    assert len(simulation.signalised) == 1 and len(simulation.controller("node-a").junctions) == 2


def test_where_two_lights_act_as_one_the_first_that_a_driver_meets_governs(tmp_path):
    programs = program("a", TWO_PHASES) + program("b", "10 GGgGrr, 3 yyyyrr, 12 rrrrGG, 3 rrrryy")
    level, report = imported(tmp_path, programs, apart_m=12)
    simulation = Simulation(level)

    assert len(simulation.signalised) == 1 and "No movement's green differs" in report
    eastbound, westbound = watch(simulation, 60, "wabe", "ebaw")
    assert eastbound == letters(TWO_PHASES, 0, 60)
    assert westbound == letters("10 G, 3 y, 15 r", 0, 60)


def test_a_cycle_that_must_be_stretched_is_reported(tmp_path):
    programs = program("a", TWO_PHASES) + program("b", "31 GGgGrr, 3 yyyyrr, 16 rrrrGG, 3 rrrryy")

    assert "to keep a cycle of its own" in imported(tmp_path, programs, apart_m=12)[1]


def test_a_crossing_has_walk_as_in_sumo_and_then_flashes(tmp_path):
    phases = "25 GgGGrrG, 5 GgGGrrr, 3 yyyyrrr, 20 rrrrGGr, 3 rrrryyr"
    simulation = Simulation(imported(tmp_path, program("a", phases) + B, has_crossing=True)[0])

    (walk,) = (name for name in simulation.network.signals if name.endswith(":walk"))
    assert watch(simulation, 56, walk) == ["w" * 25 + "f" * 5 + "d" * 26]


@pytest.mark.parametrize("kind", ["actuated", "delay_based"])
def test_an_actuated_green_runs_from_its_least_to_its_most(tmp_path, kind):
    phases = "30 GgGGrr minDur=8 maxDur=25, 3 yyyyrr, 20 rrrrGG minDur=6 maxDur=40, 3 rrrryy"
    level, report = imported(tmp_path, program("a", phases, type=kind) + B, "", {"wan": 1700})

    busy, empty = watch(Simulation(level), 200, "wab", "nab")
    assert busy.startswith("g" * 8 + "y") and "r" + "g" * 25 + "y" in busy and "g" * 26 not in busy
    assert empty.count("r" + "g" * 6 + "y") >= 4 and "g" * 7 not in empty
    assert "1 actuated" in report


def test_a_minor_green_gives_way_to_a_major_one_that_it_crosses(tmp_path):
    def delays(state):
        per_hour = {"wabe": 700, "nabe": 300}
        programs = program("a", f"60 {state}") + program("b", "60 GGGGgg")
        simulation = Simulation(imported(tmp_path, programs, "", per_hour)[0], seed=1)
        simulation.run(400)
        moves = simulation.summary()["junctions"]["node-a"]["movements"]
        return {"n" in m["from"][5:]: m["control_delay"] for m in moves if m["volume"]}

    side_yields, avenue_yields = delays("GGGGgg"), delays("ggggGG")
    assert side_yields[True] > avenue_yields[True] + 1
    assert avenue_yields[False] > side_yields[False] + 1


def test_a_stop_before_turning_is_a_turn_on_red(tmp_path):
    level, _ = imported(tmp_path, program("a", "30 GgGGsr, 3 yyyysr, 20 rrsrGG, 3 rrsryy") + B)

    assert level.junctions["node-a"].turn_on_red and not level.junctions["node-b"].turn_on_red
    assert watch(Simulation(level), 40, "naw") == ["r" * 33 + "g" * 7]


NEMA = ",".join(
    f"99 {state} name={name} minDur=5 maxDur={most_s} vehext=2 yellow=3 red=2"
    for name, state, most_s in [
        (2, "Ggrrrr", 35),
        (4, "rrrrGG", 15),
        (5, "rGrrrr", 8),
        (6, "rrGGrr", 22),
    ]
)
RINGS = {"ring1": "0,2,0,4", "ring2": "5,6,0,4", "barrierPhases": "4,4", "coordinatePhases": "2,6"}


def test_a_nema_controller_keeps_its_rings_and_its_coordination(tmp_path):
    parameters = RINGS | {"coordinate-mode": "true", "maxRecall": "4,5"}
    level, report = imported(tmp_path, program("a", NEMA, parameters, type="NEMA", offset=10) + B)

    eastbound, westbound, side = watch(Simulation(level), 130, "wab", "baw", "nab")
    assert eastbound[70:] == "g" * 35 + "y" * 3 + "r" * 22
    assert westbound[70:] == "r" * 13 + "g" * 22 + "y" * 3 + "r" * 22
    assert side[70:] == "r" * 40 + "g" * 15 + "y" * 3 + "r" * 2
    assert "1 actuated" in report


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ("", "it is missing"),
        (program("a", "30 GGG, 20 rrr"), "has no signal for link"),
        (program("a", "30 GGGGrr next=7, 20 rrrrGG"), "goes on to phase 7"),
        (program("a", "9000 GGGGrr, 20 rrrrGG"), "its cycle is not from"),
        (program("a", "900 GGGGrr, 20 rrrrGG"), "split_s"),
        (program("a", NEMA, RINGS | {"ring1": "1,2"}, type="NEMA"), "phase 1, which it lacks"),
    ],
    ids=["missing", "short state", "no such phase", "endless", "long green", "bad ring"],
)
def test_a_program_that_cannot_be_kept_is_named_and_our_own_plan_runs(tmp_path, own, cause):
    level, report = imported(tmp_path, own + B)

    assert "The program of a is not kept" in report and cause in report
    simulation = Simulation(level)
    assert [simulation.controller(f"node-{name}").plan for name in "ab"] == ["concurrent", "phases"]
