"""Departures, lines with routes and planned rides outlast edits."""

from sim3d.editor import Editor
from tests.engine.demand.test_timetables import bus_town
from tests.engine.routing.test_fixed_routes import LONG_WAY


def editor():
    delivery = {"road": "over", "at": [30, 120], "stay_s": 20}
    trips = [{"gate": "west", "route": LONG_WAY, "at_s": [1], "deliveries": [delivery]}]
    rides = [{"line": "one", "from": "rise", "to": "end"}]
    walks = [{"from": [8, 50], "to": [220, -8], "at_s": [0], "rides": rides}]
    line = {"stops": ["rise", "fall", "end"], "dwell_s": [10, 20, 30]}
    return Editor.of(bus_town(line, departures=trips, pedestrian_departures=walks))


def test_a_road_that_is_split_stays_in_their_routes():
    edited = editor()
    edited.add_road((90, 120), (90, 220))
    (trips,), line = edited.level.departures, edited.level.bus_lines["one"]
    assert len(trips.route) == len(LONG_WAY) + 1 and line.route == trips.route
    assert len(trips.deliveries) == 1


def test_those_whose_road_goes_keep_their_times_and_find_their_own_way():
    edited = editor()
    edited.delete_road("over")
    (trips,) = edited.level.departures
    assert (trips.at_s, trips.route, trips.to, trips.deliveries) == ([1], [], {"east": 1}, [])


def test_a_stop_takes_its_dwell_with_it_and_those_who_rode_from_it_walk():
    edited = editor()
    edited.remove_bus_stop("rise")
    assert edited.level.bus_lines["one"].dwell_s == [20, 30]
    assert not edited.level.pedestrian_departures[0].rides
