import json

import pytest

from sim3d import Scene, Simulation
from sim3d.simulation.measures.grades import level_of_service
from tests.levels import movements, star
from tests.watching import entered, has_crossed


@pytest.mark.soak
@pytest.mark.parametrize("turn", ["straight", "left", "right"])
@pytest.mark.parametrize("control", ['"signal"\nfirst_green = "east"', '"stop"'])
def test_control_delay_is_the_time_lost_against_the_same_trip_with_no_control(control, turn):
    def trip(control):
        scene = Scene(
            star(f'control = {control}\ncrosswalks = ["north", "east", "south", "west"]', reach=250)
        )
        car = scene.car("south", turn)
        scene.run_until(lambda: not car.is_present)
        return scene.time, movements(scene.simulation)["south", turn]

    (free_s, free), (held_s, held) = trip('"none"'), trip(control)

    assert free["control_delay"] < 0.5
    assert held["control_delay"] == pytest.approx(held_s - free_s, abs=0.7)
    assert held["volume"] == 1


def test_a_vehicle_still_waiting_at_the_end_is_in_the_mean_and_the_queue():
    scene = Scene(star('control = "signal"\nfirst_green = "east"\ngreen_s = 90'))
    for metres in (1, 8, 15):
        scene.car("south", metres_to_line=metres, speed=0)
    scene.run(60)

    row = movements(scene.simulation)["south", "straight"]
    assert (row["volume"], row["max_queue"], row["level_of_service"]) == (0, 3, "E")
    assert row["control_delay"] == pytest.approx(60, abs=0.5)
    assert row["mean_queue"] == pytest.approx(3)
    assert row["max_queue_m"] == pytest.approx(15 + 4.4, abs=1.5)


def test_a_persons_wait_is_counted_while_it_lasts_and_after():
    scene = Scene.crossroads(green="east-west")
    person = scene.person("east")

    def row():
        crosswalks = scene.simulation.summary()["junctions"]["centre"]["crosswalks"]
        return next(row for row in crosswalks if row["over"] == "east")

    scene.run(20)
    assert (row()["pedestrian_volume"], row()["pedestrian_wait"]) == (0, pytest.approx(20))
    scene.run_until(lambda: has_crossed(person))
    assert row()["pedestrian_volume"] == 1
    assert row()["pedestrian_wait"] == pytest.approx(entered(person, "crossing"), abs=0.3)


def test_those_held_at_gates_count_in_queues_and_waits():
    top = """arrivals = [{ gate = "west_gate", per_hour = 3000, turns.straight = 1 }]
        pedestrian_arrivals = [{ gate = "north_gate", to = "south_gate", per_hour = 40000 }]"""
    simulation = Simulation(star(top=top, reach=400))
    simulation.run(120)
    summary = simulation.summary()
    assert (
        movements(simulation)["west", "straight"]["max_queue"]
        >= summary["vehicles_waiting"] - 1
        > 10
    )
    assert summary["pedestrian_volume"] == 0 and summary["pedestrian_wait"] > 30


def test_a_population_that_does_not_fit_is_delayed_no_longer_than_the_run():
    simulation = Simulation(star(), vehicles=500)
    simulation.run(300)
    summary = simulation.summary()
    assert summary["junctions"]["centre"]["control_delay"] < summary["control_delay"] < 300


def test_the_parts_add_up_to_the_whole_and_are_plain_json():
    simulation = Simulation("left_town")
    simulation.run(600)
    summary = json.loads(json.dumps(simulation.summary(), allow_nan=False))

    junctions = summary["junctions"].values()
    assert (
        summary["volume"] == sum(row["volume"] for at in junctions for row in at["movements"]) > 200
    )
    assert summary["pedestrian_volume"] == sum(at["pedestrian_volume"] for at in junctions) > 100
    assert "stagger_south" not in summary["junctions"]  # it acts as one with its neighbour


@pytest.mark.parametrize(
    ("delay_s", "at_signal", "at_sign"),
    [
        (10, "A", "A"),
        (18, "B", "C"),
        (35, "C", "D"),
        (52, "D", "F"),
        (80.1, "F", "F"),
        (None, None, None),
    ],
)
def test_level_of_service_depends_on_the_control(delay_s, at_signal, at_sign):
    assert (level_of_service(delay_s, True), level_of_service(delay_s, False)) == (
        at_signal,
        at_sign,
    )
