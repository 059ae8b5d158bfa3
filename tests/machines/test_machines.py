import subprocess
import sys
from functools import cache
from itertools import product
from random import Random

import pytest
import transitions

from sim3d.jit import NONE
from sim3d.machines import CHARTS, BusMachine, PedestrianMachine, SignalMachine, VehicleMachine
from sim3d.machines.compiler import compile_charts, firing_rule

every_chart = pytest.mark.parametrize("chart_type", CHARTS.values())


def combinations_read(chart, state):
    """Every combination of the percepts that a state reads, with the rest set at random."""
    read = {percept for way in chart.ways_out(state) for percept, _ in way.guards}
    places, random = [chart.percepts.index(name) for name in sorted(read)], Random(0)
    others = ~sum(1 << place for place in places)
    for values in product([0, 1], repeat=len(places)):
        own = sum(value << place for place, value in zip(places, values, strict=True))
        yield own | random.getrandbits(len(chart.percepts)) & others


@cache
def steps_of(make):
    """(state, percept bits, next state) of the real machine."""
    chart, steps = make(), []
    names = chart.percepts
    for state in chart.machine.states:
        for bits in combinations_read(chart, state):
            chart.machine.set_state(state)
            vars(chart).update({name: bool(bits >> place & 1) for place, name in enumerate(names)})
            chart.step()
            steps.append((state, bits, chart.state))
    return steps


def changed_chart():
    chart = PedestrianMachine()
    chart.add_percept("sees_a_friend", lambda now: False)
    chart.add_state("chatting", "hold", like="walking")
    chart.add_transition("walking", "chatting", "met a friend", when="sees_a_friend")
    chart.add_transition("chatting", "walking", "never", when="at_kerb", unless="at_kerb")
    chart.machine.add_transition("step", "chatting", "walking", unless="sees_a_friend")
    return chart


@pytest.mark.parametrize("make", [*CHARTS.values(), changed_chart])
def test_compiled_rules_equal_the_machine_for_every_state_and_percept_combination(make):
    chart = make()
    compiled = compile_charts([chart])
    names = compiled.state_names
    for state, bits, expected in steps_of(make):
        rule = firing_rule(compiled.states, compiled.rules, names.index(state), bits)
        assert (state if rule == NONE else names[compiled.rules["dest"][rule]]) == expected


@every_chart
def test_every_state_can_be_reached_from_every_other(chart_type):
    chart = chart_type()
    moves = {(state, after) for state, _, after in steps_of(chart_type)}
    for start in chart.machine.states:
        reached = {start}
        for _ in chart.machine.states:
            reached |= {after for state, after in moves if state in reached}
        assert reached == set(chart.machine.states)


@every_chart
def test_every_transition_can_fire_and_has_a_reason(chart_type):
    chart = chart_type()
    compiled = compile_charts([chart])
    fired = {
        firing_rule(compiled.states, compiled.rules, compiled.state_names.index(state), bits)
        for state, bits, _ in steps_of(chart_type)
    }
    assert fired - {NONE} == set(range(len(compiled.rules)))
    assert all(way.reason for state in chart.machine.states for way in chart.ways_out(state))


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
        (lambda chart: chart.add_transition("driving", "parked", "why"), "unknown state 'parked'"),
        (lambda chart: chart.add_percept("state", len), "taken"),
        (lambda chart: chart.remove_transition("blocked", "queuing"), "no transition"),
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
        compile_charts([chart])
