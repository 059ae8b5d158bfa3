"""Compiled guards, on the street."""

import math

import numpy as np
import pytest

from sim3d import Scene, Simulation
from sim3d.machines import PedestrianMachine, Role, VehicleMachine
from tests.engine.charts.trying import driver, walker
from tests.watching import entered


def reading(chart_type, text):
    """A role that remembers a reading in every tick."""
    chart = chart_type()
    chart.add_memory("seen")
    chart.add_transition(chart.initial, chart.initial, "looks", then=f"seen = {text}", first=True)
    return Role("reader", chart)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("speed", 5),
        ("3.6 * speed_limit", 50),
        ("metres_to_line", 60),
        ("seconds_to_line", 12),
        ("metres_to_vehicle", 30 - 8),
        ("seconds_to_vehicle", 22 / 5),
        ("speed_ahead + speed_of(truck)", 8),
        ("lane + 10 * lanes", 21),
        ("signal - red", 0),
        ("metres_ahead(truck)", 30 - 4 + 2.2),
        ("metres_behind(truck)", math.inf),
        ("metres_ahead(suv)", math.inf),
        ("count(vehicle) + 10 * count(reader.Routine)", 13),
        ("during(Traffic) + 2 * during(Signal)", 1),
    ],
)
def test_a_driver_reads_the_street(text, expected):
    machines, settings = [reading(VehicleMachine, text)], {"speed_limit_kmh": 50}
    scene = Scene.crossroads("north-south", lanes=2, settings=settings, machines=machines)
    scene.car("west", metres_to_line=30, lane=1, kind="truck", speed=4)
    scene.car("east", kind="suv")
    car = scene.car("west", metres_to_line=60, lane=1, speed=5, role="reader")
    scene.simulation.step()
    assert car.memory["seen"] == pytest.approx(expected, abs=0.01)


def test_a_person_reads_the_time_until_a_vehicle_draws_level():
    scene = Scene.street(machines=[reading(PedestrianMachine, "seconds_to_vehicle")])
    car, person = scene.car("west", speed=10), scene.walker(-50, 6, role="reader")
    expected = (-50 - car.x - car.length / 2 - 0.5) / car.speed
    scene.simulation.step()
    assert person.memory["seen"] == pytest.approx(expected)


@pytest.mark.parametrize("others", [5, 80])
def test_the_nearest_of_few_or_of_many_is_found(others):
    reader = reading(PedestrianMachine, "metres_to(pedestrian)")
    simulation = Simulation(pedestrians=others, machines=[reader])
    agent, before = simulation.add_pedestrian(-45, 6, role="reader"), simulation.snapshot()
    simulation.step()
    is_other = (before.kind == "pedestrian") & (before.id != agent)
    nearest = np.hypot(before.x - before.x[-1], before.y - before.y[-1])[is_other].min()
    assert simulation.memory(agent)["seen"] == pytest.approx(nearest)


def test_places_are_the_worlds_where_traffic_keeps_left():
    machines = [reading(VehicleMachine, "y + metres_to(0, 100) - metres_to(0, -100)")]
    scene = Scene.street(settings={"drive": "left"}, machines=machines)
    car = scene.car("west", metres_to_line=5, role="reader")
    scene.simulation.step()
    assert car.memory["seen"] == pytest.approx(car.y - 2 * car.y, abs=0.05) and car.y > 0


def test_time_in_a_routine_state_counts_on_through_interruptions():
    scene = Scene.crossroads(
        control="stop", machines=[driver("hold", when="seconds_in_state >= 20")]
    )
    car = scene.car("west", metres_to_line=20, role="driver")
    scene.run(21)
    assert "waiting_at_sign" in car.states and entered(car, "trying") == 20


@pytest.mark.parametrize(
    ("guard", "share"), [("chance(0.3)", 0.3), ("chance_each_second(0.3)", 0.51)]
)
@pytest.mark.parametrize("tick_s", [0.05, 0.25])
def test_a_chance_does_not_depend_on_the_tick(guard, share, tick_s):
    scene = Scene.street(settings={"tick_s": tick_s}, machines=[walker("hold", when=guard)])
    people = [scene.walker(x, y, role="walker") for x in range(-115, -10) for y in (-6, 6)]
    scene.run(2)
    assert np.mean(["trying" in person.states for person in people]) == pytest.approx(
        share, abs=0.1
    )
