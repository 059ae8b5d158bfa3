"""Guards, memory and nesting, on a machine that runs alone."""

import pytest

from sim3d.machines import PedestrianMachine, SignalMachine, VehicleMachine


def with_state(**guards):
    chart = VehicleMachine()
    chart.add_memory("fares", 2)
    chart.add_state("resting", "hold")
    chart.add_transition("driving", "resting", "tired", **guards)
    return chart


@pytest.mark.parametrize(
    ("guard", "holds", "fails"),
    [
        ("speed > 3", {"speed": 3.1}, {"speed": 3}),
        ("speed >= 0.5 * speed_limit + 1", {"speed": 6, "speed_limit": 10}, {"speed_limit": 10}),
        ("5 < metres_to_line <= 20", {"metres_to_line": 20}, {"metres_to_line": 5}),
        ("signal == yellow", {"signal": "yellow"}, {"signal": "red"}),
        ("signal != 'green' and not at_line", {}, {"at_line": True}),
        ("metres_to(taxi.hired) < 30", {"metres_to": {"taxi.hired": 9}}, {"metres_to": {"bus": 9}}),
        ("time - fares > 10", {"time": 12.5}, {"time": 12.5, "fares": 3}),
        ("chance(0.2)", {"chance": True}, {}),
        ("raining", {"raining": True}, {}),
    ],
)
def test_a_guard_compares_what_the_agent_senses(guard, holds, fails):
    assert with_state(when=guard).sense(**holds) == "resting"
    assert with_state(when=guard).sense(**fails) == "driving"


def test_a_transition_updates_the_memory_in_order():
    chart = with_state(then=["fares += 1", "fares = 10 * fares - speed"])
    chart.sense(speed=4)
    assert chart.memory == {"fares": 26}


def test_a_transition_is_tried_last_unless_it_is_put_first():
    assert with_state(when="at_line").sense(at_line=True, queue_ahead=True) == "queuing"
    assert with_state(when="at_line", first=True).sense(at_line=True, has_fault=True) == "resting"


def test_a_routine_state_shares_its_groups_ways_out_and_is_resumed():
    chart = VehicleMachine()
    chart.add_state("hired", "drive", inside="Routine")
    chart.add_transition("driving", "hired", "a fare", when="passengers > 0")
    steps = [{"passengers": 1}, {"queue_ahead": True}, {}, {"has_fault": True}, {}]
    assert [chart.sense(**each) for each in steps] == [
        *("hired", "queuing", "hired", "broken_down", "hired")
    ]


def test_a_groups_transition_can_be_removed_for_one_of_its_states():
    chart = VehicleMachine()
    chart.remove_transition("driving", "queuing")
    assert chart.sense(queue_ahead=True) == "driving"
    assert chart.sense(slow_traffic_ahead=True) == "creeping"
    assert chart.sense(queue_ahead=True) == "queuing"


def test_a_state_or_a_group_can_be_removed_and_a_way_in_can_be_narrowed():
    chart = VehicleMachine()
    chart.remove_state("Signal")
    chart.add_guard("stopping_at_sign", unless="passengers > 0")
    assert "waiting_for_green" not in chart.states
    assert chart.sense(signal_says_stop=True, stop_sign_ahead=True, passengers=1) == "driving"
    assert chart.sense(stop_sign_ahead=True) == "stopping_at_sign"


@pytest.mark.parametrize(
    ("guard", "message"),
    [
        ("sped > 3", "did you mean 'speed'"),
        ("speed = 3", "write =="),
        ("speed > 3 or at_line", "a transition for each"),
        ("speed * speed > 3", "scaled by a number"),
        ("chance(30)", "from 0 to 1"),
        ("chance", "needs brackets"),
        ("at_line > 1", "yes or no"),
        ("share_crossed > 0.5", "unknown percept"),
        ("__import__('os').getcwd()", "scaled by a number"),
        ("(" * 140 + "1" + ")" * 139, "cannot read"),
        ("1 + " * 100 + "1 > 2", "at most 300"),
    ],
)
def test_a_guard_that_cannot_be_compiled_is_refused_and_never_run(guard, message):
    with pytest.raises(ValueError, match=message):
        with_state(when=guard)


@pytest.mark.parametrize(
    ("chart", "change", "message"),
    [
        (VehicleMachine, lambda c: c.add_state("a", "go_to"), "needs `to`"),
        (VehicleMachine, lambda c: c.add_state("a", "hold", to=(1, 2)), "takes no `to`"),
        (VehicleMachine, lambda c: c.add_state("a", "follow", to=(1, 2)), "name agents"),
        (VehicleMachine, lambda c: c.add_state("a", "change_lane", side="up"), "left, right"),
        (VehicleMachine, lambda c: c.add_state("a", "drive", inside="driving"), "unknown group"),
        (VehicleMachine, lambda c: c.remove_state("Traffic"), "starts in"),
        (VehicleMachine, lambda c: c.add_memory("speed"), "taken"),
        (VehicleMachine, lambda c: [c.add_memory(name) for name in "abcde"], "4 numbers"),
        (PedestrianMachine, lambda c: c.add_state("a", "walk", headway=2), "no 'headway'"),
        (SignalMachine, lambda c: c.add_guard("green", when="speed > 1"), "unknown percept"),
    ],
)
def test_a_choice_that_could_not_take_effect_is_refused(chart, change, message):
    with pytest.raises(ValueError, match=message):
        change(chart())
