from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Simulation
from sim3d.editor import Editor
from sim3d.level.reading import level_from_document
from sim3d.machines import SignalMachine
from sim3d.network import build_network
from sim3d.network.tables.rows import Precedence
from sim3d.simulation.inspection.inspector import Inspector
from tests.engine.signals.sheets import EIGHT, SATURATED, STARTS_S, Lights, sheet
from tests.levels import level, movements

COORDINATED = {"actuated": True, "cycle_s": 100, "coordinated": [2, 6]}
FREE = {"split_s": None, "max_green_s": 25, "min_green_s": 8}


def rings_of(lights):
    return Inspector(lights.simulation).junction("centre").signals.rings


def greens_s(lights, number):
    """From the third on."""
    pairs = zip(lights.of_phase(number, "green"), lights.of_phase(number, "yellow"), strict=False)
    return [round(end - start, 1) for start, end in pairs][2:]


def assert_rivals_never_go_together(lights):
    for shown in lights.moments():
        lit = [n for n, row in EIGHT.items() if shown[":".join(row[2].split()[:2])] != "red"]
        for one, other in combinations(lit, 2):
            assert EIGHT[one][1] == EIGHT[other][1] and EIGHT[one][0] != EIGHT[other][0]


@pytest.mark.parametrize("keys", [{"coordinated": [2, 6]}, COORDINATED], ids=["fixed", "actuated"])
def test_under_saturated_demand_each_phase_keeps_to_its_split_and_the_offset(keys):
    lights = Lights(sheet(per_hour=SATURATED, offset_s=40, **keys), 500)

    for number, (*_, split_s) in EIGHT.items():
        start_s = 40 + STARTS_S[number] - STARTS_S[2]
        greens, reds = (
            [time % 100 for time in lights.of_phase(number, aspect) if time > 200]
            for aspect in ("green", "red")
        )
        assert greens == pytest.approx([start_s % 100] * 3, abs=0.11)
        assert reds == pytest.approx([(start_s + split_s - 2) % 100] * 3, abs=0.11)
    assert lights.simulation.summary()["collisions"] == 0


def test_rings_with_unlike_clearances_reach_the_barrier_together():
    changes = {2: {"yellow_s": 5, "red_clearance_s": 3}, 6: {"split_s": 28}}
    lights = Lights(sheet(changes=changes), 60)
    assert (lights.of_phase(2, "yellow"), lights.of_phase(6, "yellow")) == ([42], [44])
    assert lights.of_phase(3, "green") == lights.of_phase(7, "green") == [50]


def test_flashing_may_run_up_to_the_yellow_without_losing_step():
    lights = Lights(sheet(changes={2: {"flashing_s": 22}}, cycle_s=100), 320)
    assert lights.of_phase(2, "green") == [15, 115, 215, 315]
    assert lights.times("south:walk", "dont_walk")[1:] == lights.of_phase(2, "yellow")


def test_time_that_side_streets_leave_goes_to_the_coordinated_phases_which_yield_on_time():
    lights = Lights(sheet(per_hour={"north straight": 120}, **COORDINATED), 900)

    assert not lights.of_phase(3, "green") and not lights.of_phase(8, "green")
    assert {time % 100 for time in lights.of_phase(2, "yellow")} == {29}
    side_s = zip(lights.of_phase(4, "green"), lights.of_phase(4, "yellow"), strict=False)
    assert 5 <= max(end - start for start, end in side_s) < 25


def test_with_no_call_the_coordinated_phases_rest_in_green_and_stay_in_step():
    lights = Lights(sheet(**COORDINATED), 350)
    assert not lights.of_phase(2, "yellow")
    assert {ring.machine.state for ring in rings_of(Lights(sheet(**COORDINATED), 28))} == {"green"}

    lights.simulation.add_vehicle("north", "centre", 30, onto="south")
    lights.simulation.run(150)
    assert lights.of_phase(4, "green") == [435]


def test_dual_entry_gives_a_green_to_the_ring_that_has_no_call():
    changes = {8: {"dual_entry": True}}
    lights = Lights(sheet(None, changes, {"north straight": 300}, **COORDINATED), 300)
    assert lights.of_phase(8, "green") == lights.of_phase(4, "green") != []


def test_a_free_running_green_lasts_from_its_minimum_to_its_maximum():
    per_hour = {"west straight": 3000, "north straight": 30}
    lights = Lights(sheet(FREE, {4: {"recall": "min"}}, per_hour, actuated=True), 400)

    assert set(greens_s(lights, 2)) == {25}
    assert min(greens_s(lights, 4)) == 8 and len(greens_s(lights, 4)) > 4


def test_a_longer_passage_time_holds_a_green_through_longer_gaps():
    def greens(passage_s):
        every = FREE | {"passage_s": passage_s, "max_green_s": 90}
        design = sheet(every, {4: {"recall": "min"}}, {"west straight": 600}, actuated=True)
        return len(Lights(design, 900).of_phase(2, "green"))

    assert greens(8) < 0.7 * greens(1)


def test_a_passage_time_under_a_second_ends_a_green_sooner_but_not_before_its_queue_has_gone():
    def first_green_s(passage_s):
        every = FREE | {"passage_s": passage_s, "max_green_s": 60}
        design = sheet(every, {2: {"recall": "max"}}, {"north straight": 500}, actuated=True)
        lights = Lights(design, 0)
        while not lights.of_phase(4, "yellow"):
            lights.simulation.step()
        assert lights.simulation.snapshot().speed.min() > 2
        return lights.of_phase(4, "yellow")[0] - lights.of_phase(4, "green")[0]

    assert 10 < first_green_s(0.2) < first_green_s(1) - 0.5


def test_an_arrow_whose_bay_a_through_queue_shuts_off_gaps_out_only_once_the_bay_is_empty():
    per_hour = {"west straight": 2500, "west left": 200}
    rivals = {number: {"recall": "max"} for number in (1, 4)}
    simulation, left_behind = Simulation(sheet(None, rivals, per_hour, actuated=True)), []

    @simulation.on_signal
    def count(change):
        if (change.signal, change.state) == ("centre:west:left", "yellow"):
            now = simulation.snapshot()
            left_behind.append(((now.y > -1.5) & (abs(now.x + 45) < 25) & (now.speed < 2)).sum())

    simulation.run(700)
    assert len(left_behind) > 5 and not any(left_behind)


def test_recall_to_max_and_for_people_serve_a_phase_that_nobody_calls():
    lights = Lights(sheet(FREE, {2: {"recall": "max"}, 4: {"recall": "ped"}}, actuated=True), 250)
    assert set(greens_s(lights, 2)) == {25}
    assert lights.times("west:walk", "walk") == lights.of_phase(4, "green") != []
    assert not lights.times("south:walk", "walk")


def test_a_head_start_is_for_its_own_phase_alone():
    lights = Lights(sheet(changes={4: {"head_start_s": 4}}), 99)
    assert (lights.times("west:walk", "walk"), lights.of_phase(4, "green")) == ([62], [66])
    assert lights.times("east:walk", "walk") == lights.of_phase(8, "green")


def test_an_overlap_stays_green_from_one_ring_into_the_other_and_over_the_barrier():
    changes = {7: {"green": ["north left", "east right"]}}
    lights = Lights(sheet(changes=changes), 99)
    assert lights.times("east:right", "green") == [20]
    assert lights.times("east:right", "yellow") == [61]


def test_a_left_turn_that_is_also_permitted_carries_more_and_gives_way():
    per_hour = {"east left": 450, "west straight": 500}
    volumes = []
    for changes in ({}, {6: {"permitted": ["east left"]}}):
        simulation = Lights(sheet(None, changes, per_hour), 900).simulation
        volumes.append({key: row["volume"] for key, row in movements(simulation).items()})
        assert simulation.summary()["collisions"] == 0
    assert volumes[1]["east", "left"] > 1.4 * volumes[0]["east", "left"]
    assert volumes[1]["west", "straight"] >= 0.95 * volumes[0]["west", "straight"]


def test_a_walk_that_outlasts_its_split_is_served_on_a_call_and_the_signal_catches_up():
    design = sheet(changes={4: {"flashing_s": 35}}, cycle_s=100)
    lights = Lights(design, 120)
    assert not lights.times("west:walk", "walk")

    walk = next(w for w in lights.simulation.network.layout.crosswalks if "west" in w.signal)
    person = lights.simulation.add_pedestrian(*walk.start, crossing=("west", "centre"))
    lights.simulation.run(80)
    lights.simulation.remove(person)
    lights.simulation.run(220)
    assert lights.times("west:walk", "walk") == [162]
    assert lights.of_phase(1, "green") == [0, 100, 210, 300, 400]


def test_short_times_run_as_written_with_a_note():
    design = sheet(changes={1: {"yellow_s": 2, "red_clearance_s": 0.5}})
    lights = Lights(design, 20)
    assert (lights.of_phase(1, "yellow"), lights.of_phase(1, "red")) == ([12.5], [14.5])
    assert "short of yellow by 1.0 s in phase 1; red" in lights.simulation.network.notes[0]
    assert not build_network(sheet({"yellow_s": 4, "red_clearance_s": 4.5})).notes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"changes": {7: {"barrier": 1}}}, "1 and 7 are in two rings with no barrier.*cross"),
        ({"changes": {5: {"walk": ["east"]}}}, "1 and 5 .* WALK over east"),
        ({"changes": {5: {"number": 1}}}, "two have the number 1"),
        ({"changes": {1: {"recall": "min"}}}, "recall needs actuated"),
        ({"changes": {1: {"split_s": 5}}}, "leave it no green"),
        ({"changes": {1: {"walk_s": 7}}}, "no crosswalk"),
        ({"changes": {1: {"min_green_s": 20}}}, "more than its green of 10"),
        ({"cycle_s": 110}, "make a cycle of 100"),
        ({"coordinated": [9]}, "no phase has the number 9"),
        ({"actuated": True, "offset_s": 5}, "unless phases are coordinated"),
    ],
)
def test_a_sheet_that_cannot_run_is_refused_with_the_cause(options, cause):
    with pytest.raises(LevelError, match=cause):
        build_network(sheet(**options))


def test_phases_with_no_times_share_a_cycle_and_meet_at_the_barriers():
    phases = Simulation(sheet({"split_s": None}, cycle_s=120)).controller("centre").phases
    ends_s = [round(p.start_s + p.green_s + p.yellow_s + p.all_red_s, 1) for p in phases]
    assert ends_s[1] == ends_s[5] and ends_s[3] == ends_s[7] == 120


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.sampled_from([{}, {"actuated": True}, COORDINATED]),
    st.lists(st.tuples(st.integers(0, 7), st.integers(1, 40)), max_size=8),
)
def test_whatever_is_forced_rivals_stay_apart_and_every_green_ends_in_a_full_yellow(keys, commands):
    lights = Lights(sheet(per_hour=dict.fromkeys(SATURATED, 120), people=15, **keys), 10)
    signal = lights.simulation.controller("centre")
    for phase, seconds in commands:
        signal.force_phase(phase)
        lights.simulation.run(seconds)
    signal.force_phase(6)
    for _ in range(900):
        lights.simulation.step()
        if 6 in signal.running and not signal.is_changing:
            break

    assert 6 in signal.running
    assert_rivals_never_go_together(lights)
    for name in (name for name in lights.simulation.network.signals if "walk" not in name):
        own = [(time, aspect) for time, signal, aspect in lights.changes if signal == name][1:]
        for (start, was), (end, now) in pairwise(own):
            assert (was, now) != ("green", "red")
            assert (was, now) != ("yellow", "red") or end - start > 2.95


def test_a_chart_that_will_not_wait_at_the_barrier_still_lights_no_rivals():
    chart = SignalMachine()
    chart.add_transition("red_at_barrier", "green", "it will not wait", when="at_barrier")
    per_hour = dict.fromkeys(("north straight", "west left", "east straight"), 400)
    lights = Lights(sheet(per_hour=per_hour, actuated=True), 400, machines=[chart])
    assert lights.of_phase(5, "green")
    assert_rivals_never_go_together(lights)


@pytest.mark.parametrize("keys", [{}, COORDINATED], ids=["fixed", "actuated"])
def test_rings_go_on_unchanged_through_an_edit_at_any_moment(keys):
    changes = {7: {"green": ["north left", "east right"]}}
    design = sheet(None, changes, SATURATED, offset_s=7, **keys | {"coordinated": [2, 6]})
    kept, edited = Simulation(design), Simulation(design)
    kept.run(100), edited.run(100)
    for _ in range(14):
        edited = edited.carried_to(design, edited.network)
        for _ in range(7):
            assert edited.snapshot().signals == kept.snapshot().signals
            kept.run(1.1), edited.run(1.1)


@pytest.mark.parametrize(
    ("tick_s", "cycle_s", "changes"),
    [
        (0.1, 100, {4: {"head_start_s": 7, "flashing_s": 25}}),
        (0.25, 100, {2: {"yellow_s": 3.9, "flashing_s": 22.1}}),
        (0.25, 100.2, {}),
    ],
)
def test_times_that_only_just_fit_keep_their_cycle_and_their_walk(tick_s, cycle_s, changes):
    document = sheet(changes=changes, cycle_s=cycle_s).model_dump(by_alias=True)
    lights = Lights(level_from_document(document, "sheet", {"settings.tick_s": tick_s}), 650)
    assert lights.of_phase(1, "green")[6] == pytest.approx(6 * cycle_s, abs=0.5)
    assert len(lights.times("south:walk", "walk")) == 7
    assert len(lights.times("west:walk", "walk")) == 6


def test_a_phase_for_people_keeps_its_walk_and_flashing_in_a_split_that_is_too_short():
    document = sheet().model_dump(by_alias=True)
    own = {"barrier": 3, "walk": ["north"], "split_s": 15, "walk_s": 7, "flashing_s": 18}
    document["junctions"]["centre"]["phases"].append(own | {"number": 9})
    simulation = Simulation(level_from_document(document, "sheet"))
    phase = simulation.controller("centre").phases[-1]
    assert (phase.walk_s, phase.flashing_s) == (7, 18)
    assert "time for people by 13.0 s in phase 9" in simulation.network.notes[0]


def test_a_right_turn_permitted_beside_a_crossing_green_gives_way_to_it():
    changes = {6: {"permitted": ["north right"], "walk": None, "walk_s": None, "flashing_s": None}}
    crossed = {"crosswalks": ["south", "west", "east"]}
    network = build_network(sheet(changes=changes, **crossed))
    turns, conflicts = network.tables.turns, network.tables.conflicts
    names = [f"{each.start} {each.turn}" for each in network.movements]
    rulings = {
        conflict["precedence"]
        for turn in turns[turns["movement"] == names.index("north right")]
        for conflict in conflicts[turn["first_conflict"] :][: turn["conflict_count"]]
        if names[turns["movement"][conflict["turn"]]] == "east straight"
    }
    assert rulings == {Precedence.GIVES_WAY}


def test_a_forced_phase_runs_in_full_while_the_other_ring_moves_on():
    short = {"recall": "min", "split_s": 12, "walk_s": None, "flashing_s": None, "walk": None}
    changes = {2: {"split_s": 60, "flashing_s": 5}, 4: {"recall": "min"}, 5: short, 6: short}
    lights = Lights(sheet(None, changes, actuated=True, crosswalks=["south", "west", "east"]), 0)
    lights.simulation.controller("centre").force_phase(1)
    lights.simulation.run(100)
    assert lights.of_phase(2, "yellow")[0] - lights.of_phase(2, "green")[0] == pytest.approx(54)


def test_a_command_costs_a_coordinated_signal_no_yield_point_and_it_has_no_other_plan():
    lights = Lights(sheet(None, {3: {"recall": "min"}}, **COORDINATED), 170)
    lights.simulation.controller("centre").force_phase(6)
    lights.simulation.run(100)
    assert lights.of_phase(3, "green")[-1] == 235
    with pytest.raises(ValueError, match="cannot run plan"):
        lights.simulation.controller("centre").set_plan("scramble")


def test_the_phase_after_a_long_walk_keeps_four_fifths_of_its_green():
    changes = {3: {"split_s": 30, "recall": "max"}, 4: {"split_s": 20, "flashing_s": 25}}
    changes[4]["recall"] = "ped"
    document = sheet(None, changes, **COORDINATED).model_dump(by_alias=True)
    phases = document["junctions"]["centre"]["phases"]
    phases[2:4] = phases[3], phases[2]
    assert set(greens_s(Lights(level_from_document(document, "sheet"), 400), 3)) == {20}


DIAMOND = """
    gates = { w.at = [-150, 0], e.at = [270, 0], n.at = [0, 150], s.at = [120, -150] }
    population.vehicles = 20
    [junctions.first]
    at = [0, 0]
    control = "signal"
    crosswalks = []
    phases = [
        { number = 2, green = ["west", "link"], split_s = 40 },
        { number = 4, green = ["north"], split_s = 20 },
        { number = 6, ring = 2, split_s = 35 },
        { number = 8, ring = 2, split_s = 25 },
    ]
    [junctions.second]
    at = [120, 0]
    control = "signal"
    crosswalks = []
    controller = "first"
    phases = [{ number = 8, green = ["south"] }, { number = 6, green = ["east", "link"] }]
    [roads]
    west = { from = "w", to = "first" }
    link = { from = "first", to = "second" }
    east = { from = "e", to = "second" }
    north = { from = "n", to = "first" }
    south = { from = "s", to = "second" }
"""


def test_one_controller_runs_two_junctions():
    lights = Lights(level(DIAMOND), 110)
    assert lights.times("north", "green", "first") == [40, 100]
    assert lights.times("south", "green", "second") == [35, 95]
    assert lights.simulation.signalised == ["first"]
    assert lights.simulation.controller("second").junctions == ["first", "second"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('controller = "first"', 'controller = "frist"', "did you mean 'first'"),
        ('controller = "first"', 'controller = "first"\ncycle_s = 60', "cycle_s has no effect"),
        ("number = 8, green", "number = 9, green", "first has no phase 9"),
        ("number = 8, green", "number = 8, split_s = 9, green", "belongs at the junction"),
        ("number = 8, green", "number = 4, green", "two rings with no barrier"),
    ],
)
def test_a_shared_controller_that_cannot_run_is_refused(old, new, cause):
    with pytest.raises(LevelError, match=cause):
        build_network(level(DIAMOND.replace(old, new)))


def test_a_junction_gets_a_controller_of_its_own_when_an_edit_undoes_the_shared_one(tmp_path):
    (tmp_path / "diamond.toml").write_text("version = 1\n" + DIAMOND)
    editor = Editor(tmp_path / "diamond.toml")
    editor.delete_road("north")
    assert Simulation(editor.level).signalised == ["first", "second"]
