"""People with somewhere to go."""

from itertools import pairwise

import numpy as np
import pytest
import shapely

from sim3d import Scene, Simulation
from sim3d.level import load_level
from tests.levels import road, star
from tests.watching import Watch

ERRANDS = "population.errands = 1"


def town(seed=1, **population):
    overrides = {f"population.{key}": value for key, value in population.items()}
    return Simulation(
        load_level("four_blocks", overrides | {"bus_lines": {}, "population.sitting": 0}),
        seed,
        vehicles=0,
    )


def doors_of(simulation):
    return shapely.multipoints([door.at for door in simulation.network.layout.doors])


def test_people_appear_and_vanish_only_at_doors_and_their_number_holds():
    city = town()
    shots, ends = Watch(city).run(130).shots, []
    for before, now in pairwise(shots):
        for one, other in ((before, now), (now, before)):
            ends += list(np.c_[one.x, one.y][~np.isin(one.id, other.id)])

    assert len(ends) > 40
    assert shapely.distance(doors_of(city), shapely.points(ends)).max() < 1.7
    assert np.mean([len(now) for now in shots]) == pytest.approx(80, abs=0.1)


def test_without_errands_the_same_people_wander_for_ever():
    city = town(errands=0)
    at_first = city.snapshot().id
    city.run(600)
    assert city.snapshot().id.tolist() == at_first.tolist()
    assert city.summary()["errands_done"] == 0


def test_a_person_takes_the_shortest_way_to_a_door_across_the_junction():
    scene = Scene(star(top=ERRANDS))
    person = scene.walker(-60, -6.2, "west", to=(8, 70))
    x, y = min(
        (door.at for door in scene.simulation.network.layout.doors),
        key=lambda at: np.hypot(at[0] - 8, at[1] - 70),
    )
    scene.run(0.1)
    assert f"bound for the door at ({x:.0f}, {y:.0f})" in person.explain()

    watch = Watch(scene).until(lambda: not person.is_present, within=200)

    assert person.states.count("crossing") == 2 and person.states[-1] == "entering_door"
    assert watch.track(person, "distance")[-1] < 1.15 * (x + 60 + y + 6.2)
    scene.run(5)
    assert len(scene.simulation.snapshot()) == 0


def test_errands_are_no_longer_than_the_level_allows():
    near, far = town(errand_m=80, errands=1), town(errands=1)
    for city in (near, far):
        city.run(900)
    each_m = [
        c.summary()["pedestrian_km"] * 1000 / c.summary()["errands_done"] for c in (near, far)
    ]
    assert each_m[0] < 80 and each_m[1] > 120


def test_someone_shut_out_by_an_obstacle_goes_to_another_door():
    scene = Scene(road(length=200, top=ERRANDS))
    x, y = scene.simulation.network.layout.doors[0].at
    scene.obstacle(x, y + np.sign(y) * 0.8, length=3, width=1)
    person = scene.walker(x + 10, np.sign(y) * 6, to=(x, y))
    scene.run_until(lambda: not person.is_present, within=300)
    assert "cannot get in, so going elsewhere" in [change.reason for change in person.changes]


def test_no_door_opens_onto_a_park():
    assert not doors_of(town()).intersects(shapely.box(0, -90, 90, 0))


def test_pairs_keep_together_and_come_in_the_share_set():
    city, apart_m = town(pairs=0.3), []
    for _ in range(180):
        city.run(10)
        now = city.snapshot()
        rows = np.flatnonzero(now.companion >= 0)
        others = np.searchsorted(now.id, now.companion[rows])
        assert (now.companion[others] == now.id[rows]).all()
        apart_m += list(np.hypot(now.x[rows] - now.x[others], now.y[rows] - now.y[others]))

    assert np.median(apart_m) < 1 and np.mean(np.array(apart_m) < 5) > 0.85
    summary = city.summary()
    errands = summary["pedestrians_arrived"] - summary["pairs"]
    assert summary["pairs"] == pytest.approx(0.3 * errands, abs=3 * np.sqrt(0.21 * errands))
    alone = town(pairs=0)
    alone.run(300)
    assert alone.summary()["pairs"] == 0 and (alone.snapshot().companion == -1).all()


def test_slow_walkers_come_in_the_share_set_and_slow_the_crowd():
    brisk, mixed = town(slow=0, pairs=0), town(slow=0.4, pairs=0)
    for city in (brisk, mixed):
        city.run(1200)
    now, summary = mixed.snapshot(), mixed.summary()

    assert now.speed[now.is_slow].max() < 1.15
    assert mixed.explain(now.id[now.is_slow][0]).endswith("a slow walker")
    people = summary["pedestrians_arrived"]
    assert summary["slow_pedestrians"] == pytest.approx(
        0.4 * people, abs=3 * np.sqrt(0.24 * people)
    )
    assert summary["pedestrian_km"] < 0.9 * brisk.summary()["pedestrian_km"]
    assert brisk.summary()["slow_pedestrians"] == 0
