import pytest

from sim3d.machines import PedestrianMachine, VehicleMachine


def findings(*transitions):
    chart = VehicleMachine()
    chart.add_memory("naps")
    chart.add_state("resting", "hold")
    for source, dest, options in transitions:
        chart.add_transition(source, dest, "why", **options)
    return chart.check()


def rest(when, **more):
    return "driving", "resting", {"when": when, **more}


def wake(when):
    return "resting", "driving", {"when": when}


def test_a_shadowed_transition_is_named_with_the_one_before_it():
    found = findings(rest(["queue_ahead", "speed < 1"]), wake("seconds_in_state > 5"))
    assert "driving -> resting (why) is shadowed by " in found[0] and "Traffic -> " in found[0]
    assert findings(rest("queue_ahead", first=True), wake("seconds_in_state > 5")) == []


def test_a_name_with_chance_in_it_is_not_taken_for_a_chance():
    chart = PedestrianMachine()
    chart.add_memory("chances")
    chart.add_transition("walking", "blocked", "some", when="chances > 0")
    chart.add_transition("walking", "blocked", "many", when="chances > 3")
    assert "walking -> blocked (many) is shadowed by" in chart.check()[0]


def test_a_state_is_checked_whatever_another_chart_uses_its_name_for():
    chart = PedestrianMachine()
    chart.add_state("on_round", "walk", inside="Routine")
    chart.add_state("delivering", "go_to", to=(0, 0), inside="Routine")
    chart.add_transition("delivering", "on_round", "delivered", when="done")
    chart.start_in("on_round")
    assert chart.check() == ["delivering cannot be reached"]


def test_a_comparison_is_shadowed_by_a_looser_one():
    found = findings(rest("speed > 5"), rest("speed > 8"), wake("speed == 0"))
    assert len(found) == 1 and "shadowed by driving -> resting" in found[0]
    assert findings(rest("speed > 8"), rest("speed > 5"), wake("speed == 0")) == []


def test_guards_that_contradict_each_other_are_named():
    found = findings(rest(["speed > 5", "speed < 4"]), wake("speed == 0"))
    assert "cannot hold together" in found[0] and found[1] == "resting cannot be reached"


def test_states_that_flip_in_every_tick_are_named():
    (found,) = findings(rest("speed > 5"), wake("speed < 8"))
    assert (
        found == "driving -> resting -> driving flips in every tick while speed > 5 and speed < 8"
    )


@pytest.mark.soak
def test_a_gap_a_wait_a_chance_or_a_count_prevents_a_flip():
    assert findings(rest("speed > 8"), wake("speed < 5")) == []
    assert findings(rest("speed > 5"), wake("seconds_in_state > 2")) == []
    assert findings(rest("chance_each_second(0.1)"), wake(())) == []
    assert findings(rest("naps < 3", then="naps += 1"), wake(())) == []


def test_a_state_that_cannot_be_reached_or_left_is_named():
    assert findings(wake("speed == 0")) == ["resting cannot be reached"]
    assert findings(rest("speed > 5")) == ["resting cannot be left"]


@pytest.mark.soak
@pytest.mark.parametrize(
    ("behaviour", "reason", "when", "finding"),
    [
        ("drive", "there", "done", "'drive' is never done"),
        ("wait", "speed > 3", (), "its guard stands as its reason"),
        ("wait", "near", "metres_to_target < 5", "mine has no target"),
        ("wait", "lost", "lane == 0", "cannot hold together"),
    ],
)
def test_a_guard_that_does_not_mean_what_it_seems_to_is_named(behaviour, reason, when, finding):
    chart = VehicleMachine()
    chart.add_state("mine", behaviour)
    chart.add_transition("driving", "mine", "it is time", when="seconds_in_state > 5")
    chart.add_transition("mine", "driving", reason, when=when)
    assert any(finding in each for each in chart.check())


def test_a_routine_that_stands_for_good_is_named_but_not_going_in():
    chart = PedestrianMachine()
    chart.add_state("going_home", "go_in")
    chart.add_state("loitering", "wait", inside="Routine")
    chart.add_transition("walking", "going_home", "it rains", when="raining")
    chart.add_transition("walking", "loitering", "it is time", when="seconds_in_state > 5")
    assert chart.check() == [
        "loitering is left only for interruptions, so it stands there for good"
    ]


@pytest.mark.parametrize(
    ("guard", "message"),
    [("metres_to(vehicle)", "compare it"), ("signal == walk", "red, yellow, green or none")],
)
def test_a_guard_that_could_only_be_a_slip_is_refused(guard, message):
    with pytest.raises(ValueError, match=message):
        VehicleMachine().add_transition("driving", "queuing", "why not", when=guard)
