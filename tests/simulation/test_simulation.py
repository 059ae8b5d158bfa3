"""A running city, seen through `Simulation` alone."""

import dataclasses
import math
from itertools import pairwise

import numpy as np
import pytest
import shapely

from sim3d import Scene, Simulation
from sim3d.machines import PedestrianMachine, VehicleMachine
from tests.watching import assert_apart, bodies


@pytest.fixture(scope="module", params=[(30, 80), (60, 120)], ids=["usual", "crowded"])
def city(request):
    """The four blocks after ten minutes, and a snapshot from each second of them."""
    vehicles, pedestrians = request.param
    simulation = Simulation("four_blocks", seed=3, vehicles=vehicles, pedestrians=pedestrians)
    shots = [simulation.snapshot()]
    for _ in range(600):
        simulation.run(1)
        shots.append(simulation.snapshot())
    return simulation, shots


def column(shots, name):
    return np.concatenate([getattr(now, name) for now in shots])


def test_the_population_is_there_from_the_start_and_is_held(city):
    simulation, shots = city
    wanted, summary = simulation.level.population, simulation.summary()

    assert (shots[0].state != "parked").sum() == wanted.vehicles + wanted.pedestrians
    assert summary["mean_vehicles"] == pytest.approx(wanted.vehicles, rel=0.1)
    assert summary["mean_pedestrians"] == pytest.approx(wanted.pedestrians, rel=0.005)
    assert set(column(shots, "kind")) == {"car", "suv", "truck", "bus", "bicycle", "pedestrian"}


def test_nobody_touches_anybody(city):
    simulation, shots = city
    for now in shots[::2]:
        assert_apart(now)
    assert simulation.summary()["collisions"] == 0


def test_the_summary_s_distances_are_those_travelled(city):
    simulation, shots = city
    km, walks = column(shots, "speed") / 1000, column(shots, "kind") == "pedestrian"

    assert simulation.summary()["vehicle_km"] == pytest.approx(km[~walks].sum(), rel=0.02)
    assert simulation.summary()["pedestrian_km"] == pytest.approx(km[walks].sum(), rel=0.02)


def test_both_directions_of_every_street_carry_traffic(city):
    simulation, shots = city
    drives = column(shots, "kind") != "pedestrian"
    x, y, heading = (column(shots, name)[drives] for name in ("x", "y", "heading"))

    for street in simulation.network.layout.streets:
        area = shapely.LineString(street.centre).buffer(street.half_width_m, cap_style="flat")
        dx, dy = street.centre[-1] - street.centre[0]
        along = np.cos(heading[shapely.contains_xy(area, x, y)] - math.atan2(dy, dx))
        assert along.min() < -0.99 and along.max() > 0.99, street.name


def test_only_a_turner_who_gives_way_stands_in_a_junction_or_on_a_crosswalk(city):
    simulation, shots = city
    layout = simulation.network.layout
    centres = shapely.multipoints([junction.at for junction in layout.junctions])
    junctions = [area for area in layout.roadways if area.intersects(centres)]
    keep_clear = shapely.union_all([*junctions, *(walk.area for walk in layout.crosswalks)])
    standing = [(now.kind != "pedestrian") & (now.speed < 0.1) for now in shots]
    shapes, states, indicators = (
        np.concatenate([column(now)[rows] for now, rows in zip(shots, standing, strict=True)])
        for column in (bodies, lambda now: now.state, lambda now: now.indicator)
    )

    inside = shapely.intersects(keep_clear.buffer(-0.1), shapes)
    assert len(shapes) > 1000
    assert set(states[inside]) <= {"yielding", "finishing_turn"} and indicators[inside].all()


def test_people_visit_every_block(city):
    _, shots = city
    walks = column(shots, "kind") == "pedestrian"
    ids, x, y = (column(shots, name)[walks] for name in ("id", "x", "y"))
    blocks = 2 * (x > 0) + (y > 0)
    assert max(len(set(blocks[ids == person])) for person in set(ids)) == 4


def test_vehicles_come_and_go_and_an_id_is_never_reused(city):
    _, shots = city
    seen = set(shots[0].id)
    for before, now in pairwise(shots):
        assert (np.diff(now.id) > 0).all()
        for row in np.flatnonzero(np.isin(now.id, list(seen - set(before.id)))):
            buses = bodies(now)[now.kind == "bus"]  # only a rider comes back
            assert shapely.distance(buses, bodies(now)[row]).min() < 2
        seen |= set(now.id)
    assert len(seen) > len(shots[0]) + 30


def test_everyone_can_be_explained(city):
    simulation, shots = city
    now = shots[-1]
    for agent, state, blocker in zip(now.id, now.state, now.blocked_by, strict=True):
        said, why = simulation.explain(agent).split(": ", 1)
        assert said == state and len(why) > 5
        assert blocker not in now.id or f" {blocker}" in why
    with pytest.raises(ValueError, match="id 999999"):
        simulation.explain(999_999)


def test_a_snapshot_cannot_be_written_and_does_not_change():
    simulation = Simulation()
    now = simulation.snapshot()
    x = now.x.copy()

    for values in (each for each in vars(now).values() if isinstance(each, np.ndarray)):
        assert len(values) == len(now) or values is now.road_quality
        with pytest.raises(ValueError, match="read-only"):
            values[0] = values[1]
    with pytest.raises(dataclasses.FrozenInstanceError):
        now.time = 1
    simulation.run(5)

    assert (now.time, simulation.snapshot().time) == (0, 5)
    assert (now.x == x).all()


def test_callbacks_hear_of_every_change_of_state_until_they_are_removed():
    simulation = Simulation()
    start, changes = simulation.snapshot(), []
    states, signals = dict(zip(start.id, start.state, strict=True)), dict(start.signals)

    @simulation.on_change
    def follow(change):
        assert change.time == simulation.time and change.reason
        assert states.get(change.id, change.source) == change.source
        states[change.id] = change.dest
        changes.append(change)

    simulation.on_signal(lambda change: signals.update({change.signal: change.state}))
    simulation.run(40)

    now = simulation.snapshot()
    assert [states.get(agent, "driving") for agent in now.id] == now.state.tolist()
    assert signals == now.signals != start.signals

    simulation.remove_callback(follow)
    simulation.run(10)
    assert 39 < changes[-1].time <= 40


def test_those_who_do_not_fit_wait_and_are_counted():
    simulation = Simulation("four_blocks", vehicles=2000, pedestrians=5000)
    simulation.run(10)
    now, summary = simulation.snapshot(), simulation.summary()
    people = np.count_nonzero(now.kind == "pedestrian")

    assert 0 < summary["pedestrians_waiting"] == 5000 - people < 5000
    assert 0 < summary["vehicles_waiting"] == 2000 - (len(now) - people) < 2000
    assert_apart(now)


def test_an_empty_city_runs():
    simulation = Simulation(vehicles=0, pedestrians=0)
    simulation.run(10)
    assert len(simulation.snapshot()) == simulation.summary()["mean_vehicle_speed"] == 0


def test_a_percept_of_one_s_own_moves_only_those_for_whom_it_holds():
    chart = PedestrianMachine()
    chart.add_percept("tired", lambda now: (now.x > 0) & (5 <= now.time < 15))
    chart.add_state("resting", "hold")
    chart.add_transition("walking", "resting", "needs a rest", when="tired")
    chart.add_transition("resting", "walking", "rested", unless="tired")
    scene = Scene.street(machines=[chart])
    east, west = scene.walker(40, 6, towards="east"), scene.walker(-40, 6, towards="west")

    scene.run(10)
    assert (east.explain(), east.speed) == ("resting: needs a rest", 0)
    scene.run(10)
    assert east.states == ["resting", "walking"] and east.speed > 0.5
    assert west.states == []


def test_a_percept_of_the_wrong_shape_is_named():
    chart = VehicleMachine()
    chart.add_percept("odd", lambda now: [True, False])
    with pytest.raises(ValueError, match="percept 'odd'"):
        Simulation(machines=[chart]).step()


@pytest.mark.soak
@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda sim: Simulation(seed=-1), "seed"),
        (lambda sim: Simulation(vehicles=-1), "population.vehicles"),
        (lambda sim: Simulation(machines=[VehicleMachine(), VehicleMachine()]), "two vehicle"),
        (lambda sim: sim.run(-1), "seconds"),
        (lambda sim: sim.run(math.nan), "seconds"),
        (lambda sim: sim.place_obstacle(math.nan, 0), "cannot place"),
        (lambda sim: sim.place_obstacle(0, 0, length=0), "sides"),
        (lambda sim: sim.remove_obstacle(0), "no obstacle"),
        (lambda sim: sim.add_vehicle("nort_st", "north"), "did you mean 'north_st'"),
        (lambda sim: sim.add_pedestrian(500, 500), "no sidewalk"),
    ],
)
def test_a_misuse_is_named_and_changes_nothing(misuse, message):
    simulation = Simulation()
    digest = simulation.digest()
    with pytest.raises(ValueError, match=message):
        misuse(simulation)
    assert simulation.digest() == digest
