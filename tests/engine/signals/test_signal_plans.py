from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Scene, Simulation
from sim3d.level import load_level
from tests.levels import movements, star
from tests.watching import Watch, entered, has_crossed

ARMS = ("north", "east", "south", "west")


def signalled(keys="", **options):
    return star(f'control = "signal"\n{keys}', **options)


def log(simulation):
    changes = [(0.0, *item) for item in simulation.snapshot().signals.items()]
    simulation.on_signal(changes.append)
    return changes


def starts(changes, signal, state):
    return [time for time, *change in changes if change == [f"centre:{signal}", state]]


def test_with_a_head_start_walk_comes_before_the_parallel_green():
    simulation = Simulation(signalled('plan = "lpi"\nhead_start_s = 4\nfirst_green = "north"'))
    changes = log(simulation)
    simulation.run(150)
    for walk, green in zip(
        starts(changes, "east:walk", "walk"), starts(changes, "north", "green"), strict=True
    ):
        assert green - walk == pytest.approx(4)


def test_in_a_scramble_people_have_the_junction_to_themselves_and_cross_diagonally():
    scene = Scene(signalled('plan = "scramble"'))
    network = scene.simulation.network
    diagonal = next(walk for walk in network.layout.crosswalks if walk.is_diagonal)
    name = network.crosswalks[network.layout.crosswalks.index(diagonal)]
    person = scene.actor(scene.simulation.add_pedestrian(*diagonal.start, crossing=name))

    watch = Watch(scene).until(lambda: has_crossed(person))

    assert (person.x, person.y) == pytest.approx(diagonal.end, abs=1.5)
    for now in watch.shots:
        if {"walk", "flashing"} & set(now.signals.values()):
            assert {now.signals[f"centre:{arm}"] for arm in ARMS} == {"red"}


def test_a_protected_turn_goes_on_its_arrow_while_oncoming_traffic_has_red():
    scene = Scene(
        signalled('protected = ["south", "north"]\nfirst_green = "east"', arms="lanes = 2")
    )
    turner, oncoming = scene.car("south", "left"), scene.car("north")

    scene.run_until(lambda: "crossing_junction" in turner.states)

    signals = scene.simulation.snapshot().signals
    assert (signals["centre:south:left"], signals["centre:north"]) == ("green", "red")
    assert "yielding" not in turner.states and oncoming.state == "waiting_for_green"


def test_offsets_shift_equal_cycles():
    for offset in (0, 17.5, -20):
        simulation = Simulation(
            signalled(f'cycle_s = 70\noffset_s = {offset}\nfirst_green = "west"')
        )
        changes = log(simulation)
        simulation.run(300)
        greens = starts(changes, "west", "green")[-3:]
        assert [(time - offset + 1) % 70 for time in greens] == pytest.approx([1] * 3)


def test_a_green_wave_saves_most_of_the_delay():
    def eastbound_delay(overrides):
        simulation = Simulation(load_level("green_wave", overrides))
        simulation.run(1800)
        places = {"second": "avenue_2", "third": "avenue_3", "fourth": "avenue_4"}
        return sum(
            movements(simulation, at)[road, "straight"]["control_delay"]
            for at, road in places.items()
        )

    wrong_way = {
        f"junctions.{at}.offset_s": -14 * n
        for n, at in enumerate(["first", "second", "third", "fourth"])
    }
    assert eastbound_delay({}) < 0.5 * eastbound_delay(wrong_way)


def test_an_actuated_signal_rests_until_a_vehicle_comes():
    scene = Scene(signalled('actuated = true\nfirst_green = "north"'))
    scene.run(200)
    assert (scene.signal("north"), scene.signal("east", walk=True)) == ("green", "dont_walk")

    car = scene.car("east")
    scene.run_until(lambda: "crossing_junction" in car.states, within=25)

    assert scene.signal("north", walk=True) == "dont_walk"  # nobody pushed the button


def test_an_actuated_signal_gives_walk_to_whoever_pushes_the_button():
    for arm in ("east", "north"):
        scene = Scene(signalled('actuated = true\nfirst_green = "north"'))
        scene.run(100)
        person = scene.person(arm)
        scene.run_until(lambda person=person: has_crossed(person), within=25)


def test_an_actuated_green_ends_at_its_maximum_however_busy():
    top = 'arrivals = [{ gate = "north_gate", per_hour = 2500, turns.straight = 1 }]'
    scene = Scene(signalled('actuated = true\nfirst_green = "north"', top=top))
    scene.run(100)
    car = scene.car("east", metres_to_line=1)
    scene.run_until(lambda: "crossing_junction" in car.states, within=35)


def test_listed_phases_run_in_order():
    scene = Scene(
        signalled("""phases = [
            { green = ["north left", "south left"], green_s = 8 },
            { green = ["north straight right", "south straight right"], walk = ["east", "west"] },
            { green = ["east", "west"], walk = ["north", "south"], green_s = 30 },
        ]""")
    )
    changes = log(scene.simulation)
    scene.run(80)
    order = [
        starts(changes, signal, "green")[0] for signal in ("north:left", "north:right", "east")
    ]
    assert order == sorted(order) and order[0] == 0
    assert starts(changes, "north:left", "yellow")[0] == pytest.approx(8)


@pytest.mark.parametrize(
    ("phases", "cause"),
    [
        (
            '{ green = ["north", "east"] }',
            "gives green to (east|north) straight and (north|east) straight",
        ),
        ('{ green = ["north", "south"], walk = ["south"] }', "straight and WALK over south"),
        ('{ green = ["north", "south"] }', "none serves (east|west)"),
        ('{ green = ["north up"] }', "north has no turn 'up'"),
        ('{ green = ["nrth"] }', "did you mean 'north'"),
    ],
)
def test_unsafe_or_incomplete_phases_are_refused_naming_the_movements(phases, cause):
    with pytest.raises(LevelError, match=cause):
        Simulation(signalled(f"phases = [{phases}]"))


def test_a_signal_that_is_green_in_two_phases_running_stays_green():
    simulation = Simulation(
        signalled("""crosswalks = []
            phases = [
                { green = ["north"], green_s = 8 },
                { green = ["north", "south"], green_s = 20 },
                { green = ["east", "west"] },
            ]""")
    )
    changes = log(simulation)
    simulation.run(60)
    assert starts(changes, "north", "yellow") == starts(changes, "south", "yellow") != []
    assert starts(changes, "south", "green")[0] > 8


def test_a_signal_gets_back_to_its_offset_after_a_forced_phase():
    simulation = Simulation(signalled('cycle_s = 80\noffset_s = 10\nfirst_green = "west"'))
    changes = log(simulation)
    simulation.run(20)
    simulation.controller("centre").force_phase(1)
    simulation.run(600)
    lateness = [(time - 10 + 1) % 80 - 1 for time in starts(changes, "west", "green")]
    assert abs(lateness[1]) > 5 and lateness[-1] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("keys", ["cycle_s = 90\ngreen_s = 30", "actuated = true\noffset_s = 5"])
def test_a_key_that_would_have_no_effect_is_refused(keys):
    with pytest.raises(LevelError, match="has no effect beside"):
        signalled(keys)


def test_turning_on_red_is_off_unless_asked_for():
    for keys, goes in (("", False), ("turn_on_red = true", True)):
        scene = Scene(signalled(f'first_green = "east"\n{keys}'))
        turner, straight = scene.car("south", "right", 10), scene.car("north", metres_to_line=10)
        cross = scene.car("west", metres_to_line=60)

        Watch(scene).run(22)

        assert ("crossing_junction" in turner.states) == goes
        assert straight.state == "waiting_for_green"
    assert entered(turner, "waiting_at_sign") < entered(turner, "crossing_junction")
    assert entered(cross, "crossing_junction") < entered(turner, "crossing_junction")


def test_a_forced_phase_comes_as_soon_as_is_safe_and_a_running_one_is_extended():
    simulation = Simulation(signalled('first_green = "north"\ngreen_s = 60'))
    changes, controller = log(simulation), simulation.controller("centre")
    controller.force_phase(1)
    simulation.run(40)
    assert "centre:east" in controller.phases[controller.phase].signals
    assert 14 < starts(changes, "east", "green")[0] < 22  # WALK, flashing, yellow and all-red

    controller.force_phase(1)
    simulation.run(70)
    assert starts(changes, "east", "yellow")[0] == pytest.approx(100)
    with pytest.raises(ValueError, match="phases 0 to 1"):
        controller.force_phase(2)


def test_detectors_see_who_is_added_or_removed_between_ticks():
    scene = Scene.crossroads(green="north-south")
    controller = scene.simulation.controller("centre")
    assert controller.loads()["centre:east"].waiting == 0

    car = scene.car("east", metres_to_line=20)
    assert controller.loads()["centre:east"].waiting == 1 and controller.time_lost() == (0, 0)
    scene.run(15)
    assert controller.time_lost()[0] == controller.loads()["centre:east"].longest_s > 5
    scene.simulation.remove(car.id)
    assert controller.loads()["centre:east"].waiting == 0


def test_people_at_a_diagonal_go_round_when_the_scramble_is_switched_off():
    simulation = Simulation(signalled('plan = "scramble"', top="population.pedestrians = 60"))
    simulation.run(100)
    simulation.controller("centre").set_plan("concurrent")
    simulation.run(300)
    moved = simulation.snapshot().distance
    simulation.run(150)
    assert simulation.controller("centre").plan == "concurrent"
    assert (simulation.snapshot().distance - moved).min() > 10


commands = st.sampled_from(["concurrent", "lpi", "scramble", 0, 1])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.floats(0.1, 25), commands), min_size=8, max_size=14), st.booleans())
def test_no_command_skips_a_yellow_or_a_clearance(script, actuated):
    top = "population = { vehicles = 10, pedestrians = 30 }"
    simulation = Simulation(signalled(f"actuated = {str(actuated).lower()}", top=top))
    changes, controller = log(simulation), simulation.controller("centre")
    for seconds, command in script:
        simulation.run(seconds)
        (controller.set_plan if isinstance(command, str) else controller.force_phase)(command)
        signals = simulation.snapshot().signals
        assert "red" in (signals["centre:north"], signals["centre:east"])
    simulation.run(60)

    least_s = {"green": 2, "yellow": 3, "walk": 7, "flashing": 7.1, "red": 3, "dont_walk": 3}
    after = {"green": "yellow", "yellow": "red", "red": "green", "walk": "flashing"}
    after |= {"flashing": "dont_walk", "dont_walk": "walk"}
    for signal in simulation.snapshot().signals:
        own = [(time, state) for time, name, state in changes if name == signal]
        for (since, state), (until, following) in pairwise(own):
            assert following == after[state]
            assert until - since > least_s[state] - 0.01 or since == 0
    assert simulation.summary()["collisions"] == 0
