"""Buses on lines, and the people who ride them."""

from collections import Counter

import numpy as np
import pytest

from sim3d import LevelError, Scene, Simulation
from sim3d.level import load_level
from sim3d.machines import BusMachine, PedestrianMachine
from tests.levels import bus_street, level
from tests.watching import Watch, body, entered, first_bus

SIDEWALK_Y = -6.2  # on the south side, where eastbound buses stop
FAR_DOOR = (820, -8)


def riders(scene, count, x=112):
    return [scene.walker(x + 1.5 * place, SIDEWALK_Y, to=FAR_DOOR) for place in range(count)]


def dwell_s(bus):
    return entered(bus, "closing_doors") - entered(bus, "serving_stop")


def test_a_bus_pulls_in_opens_its_doors_signals_and_pulls_out():
    scene = Scene(bus_street())
    bus = first_bus(scene)

    watch = Watch(scene).until(lambda: bus.state == "serving_stop")
    assert (bus.speed, bus.doors, bus.indicator) == (0, 1, -1)
    assert body(bus).bounds[2] == pytest.approx(100, abs=0.8)
    assert bus.y == pytest.approx(-1.75 - 0.45, abs=0.03)
    watch.until(lambda: bus.state == "signalling")
    assert (bus.speed, bus.doors, bus.indicator) == (0, 0, 1)
    watch.until(lambda: bus.x > 130)

    assert bus.y == pytest.approx(-1.75)
    assert bus.states == [
        *("pulling_in", "opening_doors", "serving_stop", "closing_doors", "signalling"),
        *("pulling_out", "driving"),
    ]
    assert watch.track(bus, "acceleration").min() > -2.5


def test_without_the_transition_a_bus_drives_past_its_stops():
    chart = BusMachine()
    chart.remove_transition(dest="pulling_in")
    scene = Scene(bus_street(), machines=[chart])
    bus = first_bus(scene)

    scene.run_until(lambda: not bus.is_present, within=200)

    summary = scene.simulation.summary()
    assert (summary["bus_stops_served"], summary["bus_stops_missed"]) == (0, 2)


def test_buses_come_at_their_headway():
    simulation, times = Simulation(bus_street("headway_s = 75, first_s = 10")), []
    simulation.on_change(lambda change: change.dest == "opening_doors" and times.append(change))
    simulation.run(600)
    firsts = sorted({change.id: change.time for change in times[::-1]}.values())
    assert len(firsts) == 8 and np.diff(firsts) == pytest.approx(75, abs=3)


def test_a_person_walks_to_the_stop_rides_and_walks_on_as_the_same_person():
    scene = Scene(bus_street("first_s = 40"))
    person = scene.walker(70, SIDEWALK_Y, to=FAR_DOOR)

    watch = Watch(scene).until(lambda: person.state == "waiting_for_bus" and person.speed == 0)
    assert "taking the bus from Well to Mill" in person.explain()
    bus = first_bus(scene)
    watch.until(lambda: not person.is_present).run(1)
    assert bus.passengers == 1
    assert person.explain().startswith(f"riding: on the bus; on bus {bus.id} to Mill")
    watch.until(lambda: person.is_present)
    assert body(person).distance(body(bus)) < 1 and bus.doors == 1
    watch.until(lambda: not person.is_present)

    assert person.states == [
        *("walking_to_stop", "waiting_for_bus", "boarding", "riding", "alighting", "walking"),
        "entering_door",
    ]


def test_the_bus_is_taken_only_when_it_is_quicker():
    def trip(line, to, **options):
        scene = Scene(bus_street(line), **options)
        person = scene.walker(90, SIDEWALK_Y, to=to)
        while not scene.simulation.summary()["errands_done"]:
            scene.run(10)
        return "riding" in person.states, scene.time

    walker = PedestrianMachine()
    walker.remove_transition(dest="walking_to_stop")
    rode, by_bus_s = trip("headway_s = 120", FAR_DOOR)
    rode_anyway, on_foot_s = trip("headway_s = 120", FAR_DOOR, machines=[walker])

    assert rode and not rode_anyway and by_bus_s < 0.7 * on_foot_s
    assert not trip("headway_s = 120", (250, -8))[0]
    assert not trip("headway_s = 3600", FAR_DOOR)[0]


def test_dwell_grows_with_the_number_who_board():
    dwells = []
    for count in (0, 4, 12):
        scene = Scene(bus_street("first_s = 60"))
        riders(scene, count)
        bus = first_bus(scene)
        scene.run_until(lambda bus=bus: bus.state == "signalling")
        assert bus.passengers == count
        dwells.append(dwell_s(bus))
    assert dwells[0] < 3 and 8 <= dwells[1] < 16 and 24 <= dwells[2] < 36


def test_a_full_bus_leaves_the_last_to_come_for_the_next():
    scene = Scene(bus_street("first_s = 60, headway_s = 100, capacity = 3"))
    people = riders(scene, 5)
    scene.run(59)
    in_order = sorted(people, key=lambda person: entered(person, "waiting_for_bus"))

    assert Watch(scene).run(60).shots[-1].passengers.max() == 3
    assert [person.is_present for person in in_order] == [False] * 3 + [True] * 2
    scene.run(400)
    assert scene.simulation.summary()["errands_done"] == 5


def test_people_walk_when_the_stop_is_full_or_the_bus_never_comes():
    scene = Scene(bus_street("headway_s = 60, first_s = 60"))
    scene.obstacle(30, 0, width=7)
    people = riders(scene, 28, x=60)
    scene.run(500)

    reasons = Counter(change.reason for person in people for change in person.changes)
    assert (reasons["no room at the stop"], reasons["the bus is long overdue"]) == (4, 24)
    assert all(person.x > 130 for person in people)
    assert scene.simulation.summary()["bus_given_up"] == 28


def test_traffic_waits_behind_a_bus_at_its_stop():
    def drive_s(street):
        scene = Scene(street)
        scene.run(3)
        car = scene.actor(scene.simulation.add_vehicle("main", "east"))
        Watch(scene).until(lambda: car.x > 200)
        return scene.time

    assert drive_s(bus_street()) > drive_s(bus_street("first_s = 900")) + 10


def test_a_bus_that_cannot_reach_a_stop_lets_its_riders_off_at_the_next():
    stops = 'ford = { road = "main", towards = "east", at = [900, 0] }'
    scene = Scene(bus_street("first_s = 30", stops, calls='"well", "mill", "ford"'))
    person = riders(scene, 1)[0]
    scene.obstacle(795, -1.75)

    scene.run(500)

    summary = scene.simulation.summary()
    assert summary["bus_stops_missed"] >= 1 and summary["errands_done"] == 1
    assert "alighting" in person.states


def test_in_an_hour_of_four_blocks_people_ride_and_nobody_is_lost_or_duplicated():
    city = Simulation(seed=4)
    parked_at_first = city.summary()["parked"]
    for _ in range(60):
        city.run(60)
        now, summary = city.snapshot(), city.summary()
        on_board = summary["bus_boardings"] - summary["bus_alightings"]
        assert on_board == summary["bus_passengers"] == now.passengers.sum()
        here = (now.kind == "pedestrian").sum() + on_board
        assert here == summary["pedestrians_arrived"] - summary["pedestrians_left"]
        assert len(set(now.id)) == len(now)
    assert summary["bus_boardings"] >= 20 and summary["bus_stops_missed"] == 0
    drove_off = summary["pedestrians_left"] - summary["errands_done"]
    assert 0.7 * summary["parkings"] < drove_off <= summary["parkings"] + parked_at_first
    assert summary["breakdowns"] == summary["accidents"] == summary["rain_seconds"] == 0


def test_a_line_runs_where_traffic_keeps_left():
    scene = Scene(bus_street(top='settings.drive = "left"'))
    bus = first_bus(scene)
    Watch(scene).until(lambda: bus.state == "serving_stop")
    assert bus.y == pytest.approx(2.2, abs=0.03) and bus.indicator == 1
    assert scene.simulation.network.layout.bus_stops[0].at == pytest.approx((100, 3.8))


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"bus_stops.mill.road": "ring_66"}, "mill.road: no road is named .* 'ring_6'"),
        ({"bus_stops.mill.towards": "centre"}, "no end of ring_6 is named 'centre'"),
        ({"bus_stops.mill.towards": "south_west"}, "mill: ring_6 has no sidewalk beside"),
        ({"bus_stops.mill.at": [500, 0]}, "more than 50 m from"),
        ({"bus_stops.park": {"road": "ring_6", "towards": "west"}}, "lines can share a stop"),
        ({"bus_lines.ring.stops": ["mill", "mil"]}, "did you mean 'mill'"),
        ({"bus_lines.ring.stops": ["mill", "mill"]}, "twice running"),
        ({"bus_lines.ring.to": "nowhere"}, "ring.to: no gate is named"),
        ({"roads.west_way.one_way": True}, "a bus cannot get from west_gate to mill"),
    ],
)
def test_a_stop_or_line_that_cannot_work_is_refused(overrides, cause):
    with pytest.raises(LevelError, match=cause):
        Simulation(load_level("four_blocks", overrides))


def test_a_line_whose_stops_are_in_an_order_that_cannot_be_driven_is_refused():
    with pytest.raises(LevelError, match="a bus cannot get from mill to well"):
        Simulation(bus_street(calls='"mill", "well"'))


def test_a_stop_on_a_road_too_short_for_it_is_refused():
    text = """
        gates = { west.at = [0, 0], east.at = [18, 0] }
        roads.main = { from = "west", to = "east" }
        bus_stops.well = { road = "main", towards = "east" }
    """
    with pytest.raises(LevelError, match="has 18 m of lane, and a stop needs 21"):
        Simulation(level(text))
