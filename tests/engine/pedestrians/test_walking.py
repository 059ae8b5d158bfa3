from itertools import combinations

import numpy as np
import pytest
import shapely

from sim3d import Scene
from sim3d.machines import PedestrianMachine
from tests.watching import Watch, entered, has_crossed, try_to


def on_road(scene, person):
    roadways = scene.simulation.network.layout.roadways
    return shapely.contains_xy(roadways, person.x, person.y).any()


def test_a_person_starts_only_on_walk():
    scene = Scene.crossroads(green="east-west")
    person = scene.person(crossing="east", metres_to_kerb=10)

    scene.run_until(lambda: on_road(scene, person))

    assert scene.signal("east", walk=True) == "walk"
    assert person.states == ["approaching_kerb", "waiting_for_walk", "checking_traffic", "crossing"]


def test_a_person_finishes_crossing_when_the_signal_changes():
    scene = Scene.crossroads(green="north-south")
    scene.run(6)
    person = scene.person(crossing="east")

    watch = Watch(scene).until(lambda: has_crossed(person), within=15)

    assert person.states[-3:] == ["crossing", "hurrying", "walking"]
    assert watch.track(person, "speed")[15:].min() > 0.7


def test_without_the_waiting_transition_people_cross_against_the_signal():
    chart = PedestrianMachine()
    chart.remove_transition(dest="waiting_for_walk")
    scene = Scene.crossroads(green="east-west", machines=[chart])
    person = scene.person(crossing="east")

    scene.run_until(lambda: on_road(scene, person))

    assert scene.signal("east", walk=True) == "dont_walk"


def test_people_gather_at_the_kerb_without_stacking():
    scene = Scene.crossroads(green="east-west")
    people = [scene.person("east", metres_to_kerb=6 + 1.2 * place) for place in range(9)]

    Watch(scene).run(28)

    assert {(person.state, person.speed) for person in people} == {("waiting_for_walk", 0)}
    places = [(person.x, person.y) for person in people]
    assert min(np.hypot(a[0] - b[0], a[1] - b[1]) for a, b in combinations(places, 2)) > 0.5
    assert not any(on_road(scene, person) for person in people)


def test_people_have_their_own_pace_and_line():
    scene = Scene.street()
    people = [scene.walker(-110 + 6 * place, 6, "east") for place in range(12)]
    scene.run(3)
    assert np.std([person.speed for person in people]) > 0.1
    assert np.ptp([person.y for person in people]) > 0.6


def test_a_quick_walker_steps_round_slower_ones():
    scene = Scene.street()
    people = [scene.walker(-110 + 1.5 * place, 6, "east") for place in range(8)]

    watch = Watch(scene).run(50)

    assert sorted(people, key=lambda person: person.x) != people
    assert min(watch.track(person, "speed")[15:].min() for person in people) > 0.4


def crush(scene):
    """Two packed crowds, face to face."""
    people = [
        try_to(scene.walker, -60 + side * (0.3 + 0.46 * row), 5.5 + aside, towards)
        for side, towards in ((-1, "east"), (1, "west"))
        for row in range(15)
        for aside in (-0.5, 0, 0.5)
    ]
    people = list(filter(None, people))
    assert len(people) > 70
    return people


def test_a_crush_on_a_narrow_sidewalk_sorts_itself_into_lanes():
    # In about one such crush in seven, someone at the back gives up instead.
    scene = Scene.street(seed=2, settings={"sidewalk_width_m": 1.6})
    people = crush(scene)
    sides = [np.sign(person.x + 60) for person in people]

    Watch(scene).run(90)

    assert [-np.sign(person.x + 60) for person in people] == sides
    assert min(person.distance for person in people) > 15


def test_people_back_out_of_a_crush_at_a_gap_too_narrow_for_lanes():
    scene = Scene.street(settings={"sidewalk_width_m": 1.6})
    scene.obstacle(-60, 6.55, 4, 1)
    scene.run(2)
    people = crush(scene)

    Watch(scene).run(120)

    assert any("backing_off" in person.states for person in people)
    assert min(person.distance for person in people) > 15


def test_a_person_rounds_a_corner_smoothly():
    scene = Scene.crossroads(green="north-south")
    person = scene.actor(
        scene.simulation.add_pedestrian(25, 6, np.pi, crossing=("north", "centre"))
    )

    watch = Watch(scene).until(lambda: person.state == "approaching_kerb")
    watch.run(1)

    headings = np.unwrap(watch.track(person, "heading"))
    assert np.ptp(headings) > 0.5
    assert np.abs(np.diff(headings)).max() / 0.1 < 2


def test_a_person_at_an_empty_zebra_does_not_stop():
    scene = Scene.street()
    person = scene.person("east", metres_to_kerb=10)

    watch = Watch(scene).until(lambda: has_crossed(person))

    assert entered(person, "crossing") - entered(person, "checking_traffic") < 0.15
    assert watch.track(person, "speed")[10:].min() > 0.5


@pytest.mark.parametrize("ticks_early", range(2, 9))
def test_someone_who_starts_as_walk_ends_either_crosses_or_frees_the_crosswalk(ticks_early):
    scene = Scene.crossroads(green="north-south")
    person = scene.person("north")
    scene.run_until(lambda: person.state == "crossing", within=90)
    scene.run(0.1 * ticks_early)
    scene.simulation._world.rings["phase_time"] += 60  # WALK is over

    scene.run(25)

    assert (scene.simulation._world.crosswalk_uses["first_user"] == -1).all()
