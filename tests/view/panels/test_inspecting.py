"""What the inspector says, against what the simulation then does."""

from contextlib import closing

import numpy as np
import pytest
import shapely

from sim3d import Scene, Simulation
from sim3d.machines import CHARTS, VehicleMachine
from sim3d.simulation.inspection.inspector import Inspector
from sim3d.view import Options
from sim3d.view.capture.picture import Studio
from sim3d.view.panels.menus import status_fields
from sim3d.view.playback.history import History
from sim3d.view.playback.source import Playback
from sim3d.view.playback.trends import Trends


@pytest.fixture(scope="module")
def busy():
    simulation = Simulation("rainy_rush_hour", seed=3)
    simulation.run(200)
    return simulation


def test_every_agent_has_the_chart_that_runs_it_and_a_last_step_that_led_here(busy):
    inspector, now, digest = Inspector(busy), busy.snapshot(), busy.digest()

    agents = [inspector.agent(each) for each in now.id.tolist()]

    assert [each.machine.state for each in agents] == now.state.tolist()
    assert {each.machine.chart.name for each in agents} == {"vehicle", "bus", "pedestrian"}
    for name, chart in {each.machine.chart.name: each.machine.chart for each in agents}.items():
        assert list(chart.states) == list(CHARTS[name]().states)
    assert all(each.machine.last.dest == each.machine.state for each in agents if each.machine.last)
    assert all(np.isfinite(inspector.route(each)).all() for each in now.id.tolist())
    assert inspector.agent(10**9) is None
    assert busy.digest() == digest


def test_a_transition_just_taken_had_its_guards_among_the_percepts():
    simulation, checked = Simulation(), []
    inspector = Inspector(simulation)

    @simulation.on_change
    def check(change):
        if agent := inspector.agent(change.id):
            last = agent.machine.last
            checked.append(
                last[:3] == change[3:] and last.guards.items() <= agent.machine.percepts.items()
            )

    simulation.run(20)

    assert len(checked) > 100 and all(checked)


def test_a_users_state_and_percept_are_shown():
    chart = VehicleMachine()
    chart.add_percept("in_the_east", lambda now: now.x > 0)
    chart.add_state("dawdling", "drive", pace=0.5, like="driving")
    chart.add_transition("driving", "dawdling", "the east is pretty", when="in_the_east")
    scene = Scene.street(machines=[chart])
    car = scene.car("east")
    scene.run(1)

    machine = Inspector(scene.simulation).agent(car.id).machine

    assert (machine.state, machine.last.reason, machine.percepts["in_the_east"]) == (
        "dawdling",
        "the east is pretty",
        True,
    )
    assert machine.chart.states[-1] == "dawdling"


@pytest.mark.parametrize("drive", ["right", "left"])
def test_a_route_shown_is_the_one_then_driven(drive):
    scene = Scene.crossroads(green="north-south", lanes=2, settings={"drive": drive})
    car = scene.car("south", turning="left", metres_to_line=90, lane=1)
    route = shapely.LineString(Inspector(scene.simulation).route(car.id))

    scene.run_until(lambda: car.y > -15)
    while car.x > -60:
        assert route.distance(shapely.Point(car.x, car.y)) < 1.2
        scene.run(0.5)


def test_an_errands_route_leads_to_the_door_or_stop_that_is_then_reached():
    simulation = Simulation(vehicles=0)
    simulation.run(30)
    inspector, now, gaps_m = Inspector(simulation), simulation.snapshot(), []
    walkers = now.id[np.isin(now.state, ["walking", "walking_to_stop"]) & (now.line < 0)].tolist()
    ends = {each: inspector.route(each)[-1, :2] for each in walkers}

    @simulation.on_change
    def arrive(change):
        if change.dest in ("entering_door", "waiting_for_bus") and change.id in ends:
            now = simulation.snapshot()
            gaps_m.append(
                np.hypot(*(ends.pop(change.id) - np.c_[now.x, now.y][now.id == change.id][0]))
            )

    simulation.run(200)

    assert len(gaps_m) > 20 and max(gaps_m) < 9  # the row at a stop is that long


def test_the_countdown_ends_as_the_signal_changes():
    simulation = Simulation(vehicles=0, pedestrians=0)
    inspector, seen = Inspector(simulation), set()

    for _ in range(8):
        simulation.run(1)
        (ring,), flashing = inspector.junction("centre").signals.rings, inspector.countdowns()
        shown = simulation.snapshot().signals
        assert set(flashing) == {name for name in shown if shown[name] == "flashing"}
        assert set(flashing.values()) <= {ring.left_s}
        seen.add(ring.machine.state)
        simulation.run(max(ring.left_s - 0.2, 0))
        assert inspector.junction("centre").signals.rings[0].machine.state == ring.machine.state
        simulation.run(0.3)
        assert inspector.junction("centre").signals.rings[0].machine.state != ring.machine.state

    assert {"green_flashing", "yellow"} <= seen


def test_a_junction_counts_those_who_wait_at_it():
    scene = Scene.crossroads(green="north-south")
    cars = [scene.car("east", metres_to_line=metres, speed=0) for metres in (0.5, 9)]
    scene.person(crossing="north")
    scene.run(12)

    junction = Inspector(scene.simulation).junction("centre")

    assert all(car.speed < 0.5 for car in cars)
    for queues, road, length in ((junction.vehicles, "east", 2), (junction.people, "north", 1)):
        (queue,) = (each for each in queues if each.length)
        assert queue == (road, length, pytest.approx(11, abs=2))


def test_history_knows_what_happened_before_an_agent_was_chosen():
    scene, history = Scene.crossroads(green="east-west"), History()
    scene.simulation.on_change(history.note)
    car, _ = scene.car("south", metres_to_line=30), scene.car("north")
    scene.run_until(lambda: car.state == "waiting_for_green")

    history.choose(car.id)
    scene.run_until(lambda: car.state == "crossing_junction")

    assert list(history.of_chosen) == car.changes and len(car.changes) > 3


def test_trends_keep_three_minutes_of_speed_and_wait():
    simulation, trends = Simulation(), Trends()
    inspector = Inspector(simulation)
    for _ in range(400):
        simulation.run(0.5)
        trends.note(simulation.snapshot(), inspector)

    times, speeds, waits = np.array(trends.samples).T

    assert np.ptp(times) == 180 and len(times) == 181
    assert speeds.mean() == pytest.approx(3.6 * simulation.summary()["mean_vehicle_speed"], rel=0.1)
    assert 3 < waits.mean() < 60


def test_parked_cars_are_not_counted_as_traffic():
    source, trends = Playback(Simulation("four_blocks")), Trends()
    now = source.frame().snapshot
    moving = (now.kind != "pedestrian") & (now.state != "parked")
    trends.note(now, None)

    assert "parked" in now.state and f"{moving.sum()} vehicles" in status_fields(source)
    assert trends.samples[0][1] == pytest.approx(3.6 * now.speed[moving].mean())


def test_a_new_run_in_the_same_window_has_no_history(opengl):
    scene = Scene.crossroads(green="east-west")
    car = scene.car("south", metres_to_line=30)
    with closing(
        Studio(Playback(scene.simulation), (16, 16), options=Options(quality="low"))
    ) as studio:
        scene.run_until(lambda: car.state == "waiting_for_green")
        studio.session.source.refresh()
        studio.session.advance(0)

        studio.session.change_source(Playback(Simulation(scene.simulation.level)))
        studio.session.select(car.id)

        assert car.changes and not studio.session.history.of_chosen
