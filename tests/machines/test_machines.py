import subprocess
import sys
from random import Random

import pytest
import transitions

from sim3d.machines import CHARTS, BusMachine, PedestrianMachine, SignalMachine, VehicleMachine
from sim3d.machines.cast import Cast
from sim3d.machines.compiler import compile_charts

every_chart = pytest.mark.parametrize("chart_type", CHARTS.values())


def percepts_to_try(chart, state):
    """Those that make each transition's guards hold, alone and among others set at random."""
    random = Random(0)
    for way in chart.ways_out(state):
        needed = {name: way.guards[name] for name in chart.percepts if name in way.guards}
        for share in (0, 0.1, 0.1, 0.3, 0.3, 0.5):
            yield {name: random.random() < share for name in chart.percepts} | needed


def changed_chart():
    chart = PedestrianMachine()
    chart.add_percept("sees_a_friend", lambda now: False)
    chart.add_state("chatting", "hold", like="walking")
    chart.add_state("jogging", "walk", inside="Routine")
    chart.add_transition("walking", "chatting", "met a friend", when="sees_a_friend", first=True)
    chart.add_transition("chatting", "walking", "never", when="at_kerb", unless="at_kerb")
    chart.machine.add_transition("step", "chatting", "jogging", unless="sees_a_friend")
    chart.remove_transition("jogging", "blocked")
    return chart


@pytest.mark.parametrize("make", [*CHARTS.values(), changed_chart])
def test_compiled_rules_lead_where_the_machine_goes(make):
    chart = make()
    compiled, routines = compile_charts(Cast([chart])), chart.diagram().routines()
    for number in compiled.states_of[chart.name]:
        state = compiled.state_names[number]
        rules = compiled.rules[compiled.rules["source"] == number]
        rules = rules[rules["test_count"] == 0]
        for sensed in percepts_to_try(chart, state):
            bits = sum(sensed[name] << bit for bit, name in enumerate(chart.percepts))
            dests = [*rules["dest"][bits & rules["reads"] == rules["needs"]], number]
            chart.machine.set_state(state)
            went_to, expected = chart.sense(**sensed), compiled.state_names[dests[0]]
            resumes = (
                len(dests) > 1 and rules["resumes"][bits & rules["reads"] == rules["needs"]][0]
            )
            assert went_to in routines if resumes else went_to == expected


@every_chart
def test_the_chart_check_finds_nothing_in_a_standard_chart(chart_type):
    assert chart_type().check() == []


@every_chart
def test_every_transition_has_a_reason(chart_type):
    assert all(way.reason for way in chart_type().machine.arrows())


def test_a_person_waits_for_walk_and_finishes_when_it_changes():
    person = PedestrianMachine()
    assert isinstance(person.machine, transitions.Machine)

    assert person.sense(at_kerb=True, walk_signal=False) == "waiting_for_walk"
    assert person.sense(at_kerb=True, walk_signal=False) == "waiting_for_walk"
    assert person.sense(at_kerb=True, walk_signal=True) == "checking_traffic"
    assert person.sense(at_kerb=True, walk_signal=True, may_cross=True) == "crossing"
    assert person.sense(on_road=True, may_cross=True) == "hurrying"
    assert person.sense() == "walking"


def test_a_driver_stops_at_a_sign_then_looks_for_a_gap():
    car = VehicleMachine()

    assert car.sense(stop_sign_ahead=True) == "stopping_at_sign"
    assert car.sense(stop_sign_ahead=True, at_line=True) == "waiting_at_sign"
    assert car.sense(at_line=True, stop_made=True) == "yielding"
    assert car.sense(may_enter=True) == "driving"


def test_a_bus_pulls_in_serves_its_stop_and_signals_before_it_pulls_out():
    bus = BusMachine()
    assert bus.sense(bus_stop_ahead=True) == "pulling_in"
    assert bus.sense(bus_stop_ahead=True, at_bus_stop=True) == "opening_doors"
    assert bus.sense(doors_open=True) == "serving_stop"
    assert bus.sense(passengers_moving=True) == "serving_stop"
    assert [bus.sense(), bus.sense(doors_shut=True)] == ["closing_doors", "signalling"]
    assert bus.sense(has_signalled=True) == "pulling_out"


def test_a_signal_goes_through_yellow_and_all_red():
    signal = SignalMachine()
    cycle = [signal.sense(time_is_up=True, crosswalks_next=True) for _ in range(5)]
    assert cycle == ["green_walk", "green_flashing", "green", "yellow", "all_red"]


def test_the_machines_need_neither_compiler_nor_renderer():
    code = (
        "import sys, sim3d, sim3d.machines as m; m.VehicleMachine().sense();"
        "print({'numba', 'ursina', 'panda3d'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda chart: chart.sense(at_lin=True), "did you mean 'at_line'"),
        (lambda chart: chart.add_state("flying", "fly"), "unknown behaviour 'fly'"),
        (lambda chart: chart.add_state("driving", "drive"), "already"),
        (lambda chart: chart.add_state("racing", "drive", pace=9), "pace"),
        (lambda chart: chart.add_transition("driving", "towed", "why"), "unknown state 'towed'"),
        (lambda chart: chart.add_percept("state", len), "taken"),
        (lambda chart: chart.remove_transition("blocked", "yielding"), "no transition"),
    ],
)
def test_a_mistake_in_a_chart_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        change(VehicleMachine())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trigger": "honk"}, "only trigger"),
        ({"after": print}, "no callbacks"),
        ({"conditions": lambda: True}, "unknown percept"),
    ],
)
def test_what_the_engine_would_leave_out_is_refused(options, message):
    chart = VehicleMachine()
    chart.machine.add_transition(
        **{"trigger": "step", "source": "driving", "dest": "blocked"} | options
    )
    with pytest.raises(ValueError, match=message):
        compile_charts(Cast([chart]))
