import copy
from random import Random

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.machines import PedestrianMachine, Role, VehicleMachine, load_machines
from sim3d.recording import Recording, record
from tests.paths import EXAMPLES
from tests.random_charts import random_machines
from tests.watching import Watch


def example(*names):
    return load_machines(*(EXAMPLES / f"{name}.py" for name in names))


def test_a_count_is_kept_up_and_a_share_is_drawn():
    van = Role("van", VehicleMachine(), count=3, body="truck")
    tourist = Role("tourist", PedestrianMachine(), share=0.25, body="slow")
    simulation, vans, people = Simulation(machines=[van, tourist]), set(), {}
    for _ in range(30):
        simulation.run(30)
        now = simulation.snapshot()
        assert set(now.kind[now.role == "van"]) == {"truck"} and (now.role == "van").sum() <= 3
        assert now.is_slow[now.role == "tourist"].all()
        vans |= set(now.id[now.role == "van"])
        people |= zip(
            now.id[now.kind == "pedestrian"], now.role[now.kind == "pedestrian"], strict=True
        )
    assert len(vans) > 8
    assert np.mean([role == "tourist" for role in people.values()]) == pytest.approx(0.25, abs=0.07)


def test_a_role_with_the_standard_chart_changes_nobodys_path():
    usual, cast = Simulation(), Simulation(machines=[Role("twin", VehicleMachine(), share=0.5)])
    usual.run(120)
    cast.run(120)
    assert usual.snapshot().x.tolist() == cast.snapshot().x.tolist()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Role("my taxi", VehicleMachine()), "one word"),
        (lambda: Role("bus", VehicleMachine()), "taken"),
        (lambda: Role("taxi", VehicleMachine), r"VehicleMachine\(\)"),
        (lambda: Role("taxi", VehicleMachine(), share=20), "from 0 to 1"),
        (lambda: Role("taxi", VehicleMachine(), share=0.1, count=1), "not both"),
        (lambda: Role("taxi", VehicleMachine(), body="van"), "unknown body"),
        (lambda: Role("taxi", VehicleMachine(), model="person"), "unknown model"),
        (lambda: Role("taxi", VehicleMachine(), colour="taxi"), "a colour is"),
        (lambda: Simulation(machines=[Role("taxi", VehicleMachine(), count=37)]), "level has 36"),
        (
            lambda: Simulation(machines=[Role(n, VehicleMachine(), share=0.6) for n in "ab"]),
            "than 1",
        ),
        (lambda: Simulation(machines=example("taxi")[:1]), "no role is named 'fare'"),
        (
            lambda: Simulation(machines=example("taxi")).add_pedestrian(-45, 6, role="taxi"),
            "person",
        ),
    ],
)
def test_a_role_that_could_not_be_played_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def busy():
    """With someone in a taxi, and someone in the road."""
    simulation = Simulation(machines=example("taxi", "jaywalker", "ambulance"))
    simulation.run(200)
    while True:
        now = simulation.snapshot()
        is_crossing = (now.state == "jaywalking") & (abs(now.y) < 3)
        if is_crossing.any() and now.passengers[now.role == "taxi"].any():
            return simulation
        simulation.run(1)


def test_a_copy_of_a_run_with_roles_goes_on_exactly():
    simulation = busy()
    twin = copy.deepcopy(simulation)
    simulation.run(120)
    twin.run(120)
    assert twin.digest() == simulation.digest()


def test_roles_states_memories_and_rides_outlast_a_reload():
    before = busy()
    after = before.with_machines(example("ambulance", "jaywalker", "taxi"))
    then, now = before.snapshot(), after.snapshot()
    for column in ("id", "role", "state", "passengers", "x", "y"):
        assert getattr(now, column).tolist() == getattr(then, column).tolist()
    taxis = now.id[now.role == "taxi"].tolist()
    assert [after.memory(each) for each in taxis] == [before.memory(each) for each in taxis]
    paid = []
    after.on_change(lambda change: change.reason == "paid" and paid.append(change))
    Watch(after).run(10)
    after.run(400)
    assert paid and after.summary()["collisions"] == 0


def test_a_reload_casts_new_roles_and_ends_old_ones():
    after = busy().with_machines(example("walking_tour"))
    Watch(after).run(5)
    roles = after.snapshot().role.tolist()
    assert (roles.count("guide"), roles.count("tourist"), roles.count("taxi")) == (1, 6, 0)
    after.run(600)
    assert after.summary()["bus_passengers"] == after._run["rider_count"]


def test_a_run_with_any_charts_can_be_carried_to_an_edited_level():
    simulation = Simulation(machines=random_machines(Random(5)))
    for _ in range(3):
        simulation.run(60)
        simulation = simulation.carried_to(simulation.level, simulation.network)
        Watch(simulation).run(2)
    assert simulation.summary()["collisions"] == 0


def test_a_recording_holds_the_roles_their_looks_and_their_charts(tmp_path):
    simulation = Simulation(machines=example("taxi"))
    record(simulation, 2, tmp_path)
    with Recording(tmp_path) as recording:
        then, now = recording.snapshot(2), simulation.snapshot()
        assert then.role.tolist() == now.role.tolist() and then.beacon.sum() == now.beacon.sum() > 0
        assert recording.looks == simulation.looks and "hired" in recording.charts["taxi"].states
