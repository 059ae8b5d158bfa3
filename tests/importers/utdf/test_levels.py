"""What the nodes, lanes, volumes and timing of a UTDF file become."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Simulation
from sim3d.importers.routes import geh
from sim3d.importers.utdf.source.model import TURNS, Movement
from sim3d.importers.utdf.streets.lanes import lanes_of
from sim3d.network import build_network
from tests.importers.utdf.sketches import (
    BEND,
    EXTERNAL,
    ROUNDABOUT,
    UNSIGNALISED,
    Sketch,
    corridor,
    misses_of_the_clock_s,
    volumes,
)


def phases_of(spec):
    return {phase.number: phase for phase in spec.phases}


def through(level, road):
    return sum(each.per_hour for each in level.arrivals if road in each.route)


def test_bays_shared_lanes_slip_lanes_and_u_turns_are_built_as_written(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "EBL", Lanes=2, StLanes=2, Storage=200)
    sketch.set("Lanes", 1, "WBR", Lanes=1, Storage=100, Right_Channeled=1, PermPhase1=-1)
    sketch.movement(11, 1, 11, "U", Volume=15)
    sketch.street(1, 21, "Ash Road", lanes=2, Median=12)
    level, _ = sketch.imported(tmp_path)
    spec = level.junctions["1"]
    assert spec.lane_use["1-10"] == ["1-21", "1-21", "1-11", "1-11 1-31"]
    assert (spec.pockets["1-10"].left_m, spec.pockets["1-10"].left_lanes) == (61, 2)
    assert spec.lane_use["1-11"] == ["1-31 1-11", "1-10", "1-10", "1-21"]
    assert spec.slip_lanes == ["1-11"] and spec.turn_on_red
    assert {count.label: count.per_hour for count in spec.counts}["WBU"] == 15


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4), min_size=6, max_size=6))
@settings(max_examples=60, derandomize=True, deadline=None)
def test_all_traffic_has_a_lane_and_some_lane_is_no_bay(columns):
    movements = [
        Movement("1", "NB", turn, "2", "3", lanes, shared & 1, shared & 2, bays, 30, volume=volume)
        for turn, (lanes, shared, bays, volume) in zip(TURNS, columns, strict=True)
    ]
    lanes = lanes_of(movements, link_lanes=0)
    assert len(lanes) == sum(each.lanes for each in movements)
    if lanes:
        assert not all(lane.bay_m for lane in lanes)
        assert all(any(m in lane.movements for lane in lanes) for m in movements if m.volume)


@pytest.mark.soak
def test_both_lanes_of_a_double_bay_are_used(tmp_path):
    sketch = corridor(1, control=0)
    sketch.set("Lanes", 1, "EBL", Lanes=2, StLanes=2, Storage=300, Volume=370)
    sketch.street(1, 21, "Ash Road", lanes=2, Median=12)
    simulation = Simulation(sketch.imported(tmp_path)[0])
    simulation.run(900)
    one_lane = 10 * 6  # cycles, and the most that 11 s of green can pass
    assert volumes(simulation)["1", "EBL"][1] > one_lane


@pytest.mark.soak
def test_growth_heavy_vehicles_and_people_reach_the_streams(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "EBT", Growth=150, HeavyVehicles=20)
    for turn in ("NBR", "SBR"):
        sketch.set("Lanes", 1, turn, Peds=90)
    level, _ = sketch.imported(tmp_path)
    (stream,) = (each for each in level.arrivals if each.route == ["1-10", "1-11"])
    assert stream.per_hour == pytest.approx(600, abs=2) and stream.mix.truck == 0.2
    simulation = Simulation(level)
    simulation.run(900)
    walks = simulation.summary()["junctions"]["1"]["crosswalks"]
    crossed = {each["over"]: each["pedestrian_volume"] for each in walks}
    assert 20 < crossed["1-10"] + crossed["1-11"] < 60 and not crossed["1-21"]


def test_volumes_that_do_not_balance_come_and_go_by_driveways_that_are_not_measured(tmp_path):
    level, notes = corridor(through=(400, 700)).imported(tmp_path)
    flows = {name: through(level, name) for name, r in level.roads.items() if r.name == "Driveway"}
    assert flows == pytest.approx({"1-2_drive1_out1_road": 300, "1-2_drive1_in2_road": 300}, abs=3)
    assert "2 driveways bring about 300 vehicles an hour and take 300" in notes
    simulation = Simulation(level)
    simulation.run(1200)
    assert list(simulation.summary()["junctions"]) == ["1", "2"]
    assert all(geh(wanted / 3, made) < 3 for wanted, made in volumes(simulation).values())


def test_a_link_too_short_for_a_driveway_has_its_volumes_met_halfway(tmp_path):
    level, notes = corridor(through=(400, 500), apart=300).imported(tmp_path)
    assert list(level.junctions) == ["1", "2"] and "met halfway: 2 to 1 (-100) and 1 to 2" in notes


@pytest.mark.soak
def test_an_impossible_volume_is_named_and_does_not_starve_the_next_junction(tmp_path):
    sketch = corridor()
    sketch.set("Lanes", 1, "EBT", Volume=9000)
    level, notes = sketch.imported(tmp_path)
    assert "node 1 EBT (9,000 on 2 lanes)" in notes
    simulation = Simulation(level)
    simulation.run(1200)
    found = volumes(simulation)
    assert found["1", "EBT"][0] == 9000 and simulation.summary()["gate_wait"] < 2
    assert all(geh(wanted / 3, made) < 3 for (at, _), (wanted, made) in found.items() if at == "2")


@pytest.mark.parametrize("control", [0, 3], ids=["pretimed", "coordinated"])
def test_saturated_phases_start_and_end_as_the_file_says(tmp_path, control):
    sketch = corridor(1, control=control)
    for turn in ("NBL", "SBL", "EBL", "WBL"):  # or a queue beside its bay would starve it
        sketch.set("Lanes", 1, turn, Storage=0)
    misses_s = misses_of_the_clock_s(sketch.write(tmp_path))
    assert len(misses_s) == 16 and max(misses_s.values()) < 1


def test_without_start_and_end_the_offset_and_greens_give_the_same_plan(tmp_path):
    sketch = corridor(1)
    wanted = sketch.imported(tmp_path)[0].junctions["1"]
    for phase in sketch.sections["Phases"][1].values():
        del phase["Start"], phase["End"]
    assert sketch.imported(tmp_path)[0].junctions["1"] == wanted
    assert (wanted.offset_s, wanted.coordinated, wanted.cycle_s) == (10, [2, 6], 90)
    sketch.set("Timeplans", 1, "DATA", Referenced_To=1)  # the yellow of phase 2, after 31 s
    assert sketch.imported(tmp_path)[0].junctions["1"].offset_s == 69


def test_a_free_signal_keeps_its_limits_recalls_and_permitted_turns(tmp_path):
    sketch = corridor(1, control=1)
    sketch.set("Lanes", 1, "EBL", PermPhase1=2)
    sketch.set("Phases", 1, "D4", Recall=2, VehExt=1.5)
    spec = sketch.imported(tmp_path)[0].junctions["1"]
    phases = phases_of(spec)
    assert spec.actuated and not spec.cycle_s
    assert (phases[4].max_green_s, phases[4].recall, phases[4].passage_s) == (23, "ped", 1.5)
    assert phases[5].green == ["1-10 left"] and phases[2].permitted == ["1-10 right left"]
    assert (phases[2].walk, phases[2].flashing_s) == (["1-31"], 14)


def test_choosing_one_node_of_a_shared_controller_brings_the_other(tmp_path):
    sketch = corridor(apart=500)
    sketch.timing(1, also=2)
    del sketch.sections["Timeplans"][2], sketch.sections["Phases"][2]
    level, _ = sketch.imported(tmp_path, junction="2")
    assert level.junctions["2"].controller == "1" and len(level.junctions["2"].phases) == 8


def test_phases_that_cross_are_named_and_never_run(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "NBT", Phase1=6)
    level, notes = sketch.imported(tmp_path)
    assert "Impossible: phases that let crossing traffic go together" in notes
    assert level.junctions["1"].actuated and not level.junctions["1"].phases


def test_signs_roundabouts_bends_and_sharp_corners_need_no_hand_repair(tmp_path):
    sketch = Sketch()
    sketch.node(1, UNSIGNALISED, 0, 0)
    sketch.node(2, ROUNDABOUT, 1500, 600, **{"Outside Radius": 70, "Roundabout Lanes": 1})
    sketch.node(3, BEND, 900, 0)
    for number, x, y in ((4, -60, 0), (5, 600, -310), (6, 1500, 1200), (7, 2100, 600)):
        sketch.node(number, EXTERNAL, x, y)
    for start, end in ((4, 1), (1, 3), (3, 2), (1, 5), (2, 6), (2, 7)):
        sketch.street(start, end)
    sketch.set("Links", 2, "NE", Curve_Pt_X=1300, Curve_Pt_Y=300)
    sketch.movement(4, 1, 3, "T", Lanes=1, Shared=2, Volume=200)
    sketch.movement(4, 1, 5, "R", Volume=20)
    sketch.movement(5, 1, 4, "L", Lanes=1, Volume=30, SignControl=1)
    sketch.movement(3, 2, 6, "L", Lanes=1, Volume=200)
    level, notes = sketch.imported(tmp_path)
    tee, ring = level.junctions.values()
    assert (tee.control, tee.signs_on) == ("stop", ["1-5"])
    assert (ring.control, ring.radius_m) == ("roundabout", 18.7) and len(level.roads["1-2"].via) > 2
    assert "fanned out where they meet sharply: 1." in notes and "lengthened" in notes
    assert through(level, "2-6") == pytest.approx(200, abs=1)


def test_streets_that_cross_with_no_node_get_a_bridge_and_close_junctions_move_apart(tmp_path):
    sketch = corridor(apart=90)
    for number, x in ((41, -3000), (42, 3000)):
        sketch.node(number, UNSIGNALISED, x, -2000)
        sketch.node(number + 2, EXTERNAL, x, -2600)
        sketch.street(number, number + 2)
    sketch.node(45, UNSIGNALISED, -2000, -1200), sketch.node(46, UNSIGNALISED, -2000, -2800)
    sketch.node(47, EXTERNAL, -2000, -700), sketch.node(48, EXTERNAL, -2000, -3300)
    for ends in ((41, 42), (45, 46), (45, 47), (46, 48)):
        sketch.street(*ends)
    level, notes = sketch.imported(tmp_path)
    assert "given a bridge: 41-42" in notes and "moved apart" in notes and "left out" not in notes
    assert all(name == own for name, own in build_network(level).joined.items())


def test_flashing_is_cut_only_by_what_the_yellow_and_red_make_up(tmp_path):
    sketch = corridor(1)
    sketch.set("Phases", 1, "D2", DontWalk=29)
    sketch.set("Phases", 1, "D4", DontWalk=40)
    phases = phases_of(sketch.imported(tmp_path)[0].junctions["1"])
    assert (phases[2].walk_s, phases[2].flashing_s) == (5, 26)
    assert (phases[4].walk_s, phases[4].flashing_s) == (5, 40)


def test_a_low_peak_hour_factor_gives_a_peak_quarter_and_keeps_the_hours_volume(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "EBT", PHF=0.5)
    sketch.set("Lanes", 1, "WBT", PHF=0.92)
    level, notes = sketch.imported(tmp_path)

    def by_quarter(*route):
        own = [each for each in level.arrivals if each.route == list(route)]
        return [
            sum(each.per_hour for each in own if each.from_s <= at_s < (each.until_s or 3600))
            for at_s in range(0, 3600, 900)
        ]

    assert by_quarter("1-10", "1-11") == pytest.approx([267, 800, 267, 267], abs=1)
    assert by_quarter("1-11", "1-10") == pytest.approx([400] * 4, abs=1) and "peak hour" in notes


def test_a_phase_that_nobody_can_call_is_skipped_unless_the_file_recalls_it(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "NBL", Phase1="", PermPhase1=8)
    level, _ = sketch.imported(tmp_path)

    idle = phases_of(level.junctions["1"])[3]
    assert not (idle.green or idle.permitted) and idle.recall == "none"
