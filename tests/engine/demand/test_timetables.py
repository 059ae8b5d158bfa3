"""Vehicles, buses and people that set out at given times."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Simulation
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from tests.engine.routing.test_fixed_routes import DIRECT, LONG_WAY, block, volumes
from tests.engine.routing.test_trips import weave

STOPS = {
    "rise": {"road": "up", "towards": "c"},
    "fall": {"road": "down", "towards": "b"},
    "end": {"road": "out", "towards": "east"},
}


def town(*departures, **more):
    trips = [{"gate": "west", "route": DIRECT} | each for each in departures]
    return block(**{"arrivals": [], "departures": trips} | more)


def bus_town(line, **more):
    line = {"from": "west", "route": LONG_WAY, "stops": ["rise", "fall"], "at_s": [0]} | line
    return town(**{"bus_stops": STOPS, "bus_lines": {"one": line}} | more)


def watch(simulation, seconds, every_s=0.5):
    """The rows of each agent, by id: their times and their snapshots' columns."""
    seen = {}
    for _ in range(round(seconds / every_s)):
        simulation.run(every_s)
        now = simulation.snapshot()
        for row, agent in enumerate(now.id.tolist()):
            columns = ("kind", "x", "y", "speed", "state")
            own = seen.setdefault(agent, {name: [] for name in ("time", *columns)})
            own["time"].append(now.time)
            for name in columns:
                own[name].append(getattr(now, name)[row])
    return [{name: np.array(each) for name, each in own.items()} for own in seen.values()]


def test_vehicles_enter_at_their_times_as_their_kinds_and_keep_their_routes():
    simulation = Simulation(
        town(
            {"at_s": [0, 20.3], "kind": ["truck", "bicycle"]},
            {"at_s": [10], "kind": "bus", "route": LONG_WAY},
        )
    )
    seen = watch(simulation, 25, every_s=0.1)
    assert [(each["kind"][0], round(each["time"][0], 1)) for each in seen] == [
        ("truck", 0.1),
        ("bus", 10),
        ("bicycle", 20.3),
    ]
    simulation.run(150)
    summary = simulation.summary()
    assert (summary["trips_completed"], summary["vehicles_arrived"]) == (3, 3)
    assert summary["gate_wait"] == pytest.approx(0)
    assert volumes(simulation)["up", "over"] == 1


def test_those_who_come_together_wait_and_enter_in_order_of_time():
    simulation = Simulation(town({"at_s": [1, 1, 1.4]}, {"at_s": [1.2], "kind": "truck"}))
    simulation.run(1.5)
    assert simulation.summary()["vehicles_waiting"] == 3
    seen = watch(simulation, 20)
    assert [each["kind"][0] for each in seen] == ["car", "car", "truck", "car"]
    assert simulation.summary()["gate_wait"] > 2


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 300), min_size=1, max_size=4), min_size=1, max_size=30))
def test_all_who_are_due_have_arrived_and_nobody_else(tenths):
    simulation = Simulation(town(*({"at_s": [t / 10 for t in sorted(each)]} for each in tenths)))
    for now in range(10, 310, 50):
        simulation.run(now / 10 - simulation.time)
        due = sum(time <= now for each in tenths for time in each)
        assert simulation.summary()["vehicles_arrived"] == due


def test_a_vehicle_type_sets_speed_and_acceleration():
    types = {
        "keen": {"speed_factor": 1.2, "acceleration_mps2": 3},
        "capped": {"speed_factor": 1.2, "top_speed_kmh": 20},
        "racer": {"kind": "bicycle", "top_speed_kmh": 30},
    }
    trips = {"at_s": [0, 10, 90], "kind": list(types)}
    level = town(trips, vehicle_types=types, **{"settings.speed_limit_kmh": 40})
    top_kmh = [3.6 * each["speed"].max() for each in watch(Simulation(level), 130)]
    assert top_kmh == pytest.approx([48, 20, 30], rel=0.04)


def test_a_shorter_headway_gets_a_crowd_through_sooner():
    def done(headway_s):
        types = {"own": {"headway_s": headway_s}}
        simulation = Simulation(town({"at_s": [0] * 60, "kind": "own"}, vehicle_types=types))
        simulation.run(120)
        return simulation.summary()["trips_completed"]

    assert done(0.7) > 1.3 * done(2)


def test_a_driver_stands_where_their_delivery_is_for_as_long_as_it_takes():
    delivery = {"road": "direct", "at": [90, 0], "stay_s": 30}
    simulation = Simulation(town({"at_s": [0], "deliveries": [delivery]}))
    (car,) = watch(simulation, 100)
    assert 0.5 * (car["speed"] == 0).sum() == pytest.approx(31, abs=2)
    assert car["x"][car["speed"] == 0] == pytest.approx(88, abs=3)
    assert simulation.summary()["trips_completed"] == 1


def test_a_saved_run_goes_on_the_same_with_its_queue_and_its_times():
    simulation = Simulation(town({"at_s": [1] * 6 + [30]}, {"at_s": [2, 2, 40], "kind": "suv"}))
    simulation.run(5)
    saved = copy.deepcopy(simulation)
    for each in (simulation, saved):
        each.run(45)
    assert saved.digest() == simulation.digest()
    assert saved.summary()["vehicles_arrived"] == 10


def test_an_edit_keeps_a_timetable_and_one_that_it_adds_runs_from_now():
    kept = {"at_s": [1] * 6 + [30]}
    simulation = Simulation(town(kept))
    simulation.run(5)
    added = {"at_s": [2, 50], "kind": ["bus", "truck"]}
    edited = simulation.carried_to(town(added, kept))
    seen = watch(edited, 100)
    assert [each["kind"][0] for each in seen] == ["car"] * 7 + ["truck"]
    assert (seen[-1]["time"][0], edited.summary()["trips_completed"]) == (50, 8)


@pytest.mark.parametrize(
    ("trips", "cause"),
    [
        ({"at_s": [5, 2]}, r"departures\[0\].at_s: times must be in order"),
        ({"at_s": [1, 2], "kind": ["car"]}, "1 kinds for 2 times"),
        ({"at_s": [1], "kind": "lorry"}, "no kind or vehicle type is named 'lorry'"),
        ({"at_s": [1], "route": ["in", "over"]}, r"departures\[0\].route: it has come to a"),
        (
            {"at_s": [1], "deliveries": [{"road": "up", "at": [0, 50], "stay_s": 5}]},
            "up is not a further road of its route",
        ),
    ],
)
def test_a_broken_timetable_is_refused(trips, cause):
    with pytest.raises(LevelError, match=cause):
        town(trips)


def stands_of(bus):
    """When each of its standstills began and ended."""
    edges = np.flatnonzero(np.diff(np.r_[0, bus["speed"] == 0, 0]))
    return bus["time"][edges].reshape(-1, 2)


def test_a_bus_keeps_its_times_and_its_route_though_another_is_quicker():
    simulation = Simulation(bus_town({"stops": ["end"], "at_s": [3, 41]}))
    assert [bus["time"][0] for bus in watch(simulation, 180)] == [3, 41]
    summary = simulation.summary()
    assert volumes(simulation)["up", "over"] == summary["trips_completed"] == 2
    assert summary["bus_stops_served"] == 2


def test_a_bus_dwells_and_does_not_leave_early():
    line = {"at_s": [10], "dwell_s": [25, 0], "leave_s": [0, 150]}
    (bus,) = watch(Simulation(bus_town(line)), 190)
    (came, left), (_, left_last) = stands_of(bus)
    assert (left - came, left_last) == pytest.approx((25, 160), abs=1.5)


def test_a_bus_carried_through_an_edit_serves_the_rest_of_its_route():
    simulation = Simulation(bus_town({}))
    simulation.run(45)
    edited = simulation.carried_to(bus_town({}, departures=[{"gate": "north", "at_s": [0]}]))
    edited.run(120)
    summary = edited.summary()
    assert (summary["bus_stops_served"], summary["trips_completed"]) == (2, 1)


def test_a_stop_that_a_route_does_not_pass_in_turn_is_refused():
    with pytest.raises(LevelError, match=r"bus_lines.one.route: it does not pass rise in its turn"):
        build_network(bus_town({"stops": ["fall", "rise"]}))


def test_a_route_must_leave_a_bus_more_room_to_change_lane_than_a_truck():
    def crossing(apart_m, kind):
        document = weave(apart_m, 3, 0).model_dump(by_alias=True, exclude_unset=True)
        trips = {"gate": "start", "route": ["in", "mid", "out"], "kind": kind, "at_s": [0]}
        return Simulation(level_from_document(document | {"departures": [trips]}, "test"))

    with pytest.raises(LevelError, match="no bus can make all of its turns"):
        crossing(90, "bus")
    for simulation in (crossing(90, "truck"), crossing(130, "bus")):
        simulation.run(200)
        assert volumes(simulation)["mid", "out"] == 1


def test_people_set_out_on_time_and_go_from_near_one_point_to_near_another():
    walks = [{"from": [-60, 8], "to": [70, -8], "at_s": [4, 4]}]
    simulation = Simulation(town(pedestrian_departures=walks))
    first, second = watch(simulation, 240)
    assert first["time"][0] == 4 <= second["time"][0] < 7
    assert np.hypot(first["x"][[0, -1]] - (-60, 70), first["y"][[0, -1]] - (8, -8)).max() < 12
    assert simulation.summary()["errands_done"] == 2


def test_a_person_takes_each_ride_of_their_plan():
    rides = [
        {"line": "one", "from": "rise", "to": "fall"},
        {"line": "two", "from": "fall", "to": "end"},
    ]
    walks = [{"from": [8, 50], "to": [220, -8], "at_s": [0], "rides": rides}]
    later = {"from": "west", "route": LONG_WAY, "stops": ["fall", "end"], "at_s": [120]}
    level = bus_town({"at_s": [30]}, pedestrian_departures=walks, **{"bus_lines.two": later})
    simulation = Simulation(level)
    simulation.run(80)
    simulation = simulation.carried_to(level)
    simulation.run(220)
    summary = simulation.summary()
    assert (summary["bus_boardings"], summary["errands_done"]) == (2, 1)


@pytest.mark.parametrize(("capacity", "riders"), [(24, 24), (40, 32)])
def test_a_stop_holds_as_many_as_it_says_and_all_of_those_get_on(capacity, riders):
    rides = [{"line": "one", "from": "rise", "to": "fall"}]
    walks = [{"from": [8, 20], "to": [220, -8], "at_s": [0] * 32, "rides": rides}]
    level = bus_town(
        {"at_s": [90]},
        bus_stops=STOPS | {"rise": STOPS["rise"] | {"capacity": capacity}},
        pedestrian_departures=walks,
    )
    simulation = Simulation(level)
    simulation.run(220)
    summary = simulation.summary()
    assert (summary["bus_boardings"], summary["bus_given_up"]) == (riders, 32 - riders)


def test_a_crowd_gets_on_and_off_sooner_with_a_shorter_boarding_time():
    rides = [{"line": "one", "from": "rise", "to": "fall"}]
    walks = [{"from": [8, 50], "to": [220, -8], "at_s": [0] * 12, "rides": rides}]

    def stands_s(boarding_s):
        level = bus_town({"at_s": [40], "boarding_s": boarding_s}, pedestrian_departures=walks)
        (bus,) = (each for each in watch(Simulation(level), 220, 2) if each["kind"][0] == "bus")
        return np.diff(stands_of(bus))

    assert (stands_s(0.5) < stands_s(3) - 10).all()


def test_one_who_is_shut_out_of_their_door_takes_the_next():
    walks = [{"from": [30, -8], "to": [90, -8], "at_s": [0]}]
    simulation = Simulation(town(pedestrian_departures=walks))
    door = min(simulation.network.layout.doors, key=lambda each: math.dist(each.at, (90, -8)))
    simulation.place_obstacle(door.at[0], door.at[1] - 0.8, length=3, width=1)
    (person,) = watch(simulation, 150)
    assert simulation.summary()["errands_done"] == 1
    assert 10 < abs(person["x"][-1] - door.at[0]) < 25


def test_a_walk_far_from_any_door_is_refused():
    walks = [{"from": [0, -900], "to": [70, -8], "at_s": [4]}]
    with pytest.raises(LevelError, match=r"pedestrian_departures\[0\]: no sidewalk joins doors"):
        build_network(town(pedestrian_departures=walks))
