"""What a chart leaves out does not happen, and the engine steps in only to prevent a collision."""

from random import Random

import numba.core.event
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import Scene, Simulation
from sim3d.level import grid_text, parse_level
from sim3d.machines import PedestrianMachine, Role, VehicleMachine
from tests.random_charts import random_machines
from tests.watching import Watch


def without(state):
    chart = VehicleMachine()
    chart.remove_state(state)
    return [chart]


def emergency_stops(machines=(), seed=1):
    simulation = Simulation(seed=seed, machines=machines)
    simulation.run(600)
    assert simulation.summary()["collisions"] == 0
    return simulation.summary()["emergency_stops"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_standard_charts_hardly_need_an_emergency_stop(seed):
    assert emergency_stops(seed=seed) <= 1


@pytest.mark.parametrize("state", ["yielding", "queuing", "creeping"])
def test_without_a_state_there_are_dozens(state):
    assert emergency_stops(without(state)) >= 24


def test_an_emergency_stop_is_shown_and_explained():
    scene = Scene.street(machines=without("blocked"))
    box, car = scene.obstacle(-30, -1.75), scene.car("west")
    Watch(scene).until(lambda: car.emergency_stop)
    assert car.explain() == f"driving: an emergency stop, obstacle {box.id} is in the way"
    assert Watch(scene).run(5).track(car, "acceleration").min() < -6.5
    assert scene.simulation.summary()["emergency_stops"] == 1


def test_a_driver_gives_way_to_someone_at_a_zebra_only_because_a_state_says_so():
    def hardest_braking(machines):
        scene = Scene.street(machines=machines)
        car, person = scene.car("west", metres_to_line=50), scene.person("east", "north")
        return -Watch(scene).until(lambda: person.y < -2).track(car, "acceleration").min()

    assert hardest_braking([]) < 3.5 and hardest_braking(without("yielding")) > 6.5


def test_a_driver_gives_way_to_the_priority_road_only_because_a_state_says_so():
    def minor_road_delay(machines):
        scene = Scene.crossroads(control="yield", signs_on="north-south", machines=machines)
        scene.car("west", metres_to_line=40)
        minor = scene.car("south", metres_to_line=2, speed=0)
        Watch(scene).until(lambda: minor.y > 15)
        return scene.time

    assert minor_road_delay(without("yielding")) < minor_road_delay([]) - 2


def test_a_chart_with_no_transitions_does_not_drive_the_city():
    chart = VehicleMachine()
    chart.remove_transition()
    assert emergency_stops([chart]) > 100


LEVELS = ["four_blocks", parse_level(grid_text(1, 200, "signal", 2))]


@pytest.mark.soak
@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(LEVELS))
def test_under_any_chart_nobody_overlaps_or_jumps(seed, level):
    simulation = Simulation(level, seed, machines=random_machines(Random(seed)))
    for _ in range(4):
        simulation.run(40)
        shots = Watch(simulation).run(3).shots
        assert np.concatenate([now.acceleration for now in shots]).min() >= -7.001
    assert simulation.summary()["collisions"] == 0


def test_no_chart_compiles_anything():
    Simulation().run(1)
    with numba.core.event.install_recorder("numba:compile") as compiled:
        for seed in range(3):
            Simulation(machines=random_machines(Random(seed))).run(5)
    assert compiled.buffer == []


def test_a_vehicle_that_comes_in_at_a_gate_hits_nobody_who_crosses_there():
    chart = PedestrianMachine()
    chart.add_state("over", "cross", pace=2)
    chart.add_transition("walking", "over", "by a gate", when="metres_to(0, 0) > 150")
    chart.add_transition("over", "over", "and back", when="done")
    simulation = Simulation("main_street", machines=[Role("pest", chart, share=0.02)])
    simulation.run(900)
    assert simulation.summary()["collisions"] == 0 and "over" in simulation.snapshot().state
