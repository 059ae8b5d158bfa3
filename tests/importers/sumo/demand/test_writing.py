"""A scenario's trips, once they are in a level."""

import pytest

from sim3d import Simulation
from sim3d.importers.sumo.demand import read_demand
from sim3d.importers.sumo.scenario import read_scenario
from tests.importers.sumo.demand.town import demand, level_of, net
from tests.importers.sumo.streets.nets import CROSS, both_ways, imported, scenario

BUSES = """<vType id="bus" vClass="bus"/>
    <route id="north" edges="wa ac cd db be">
    <stop busStop="well" duration="20"/><stop busStop="mill" until="150"/></route>
    <flow id="one" type="bus" route="north" line="1" begin="60" period="100" number="2"/>"""


def stops(well='lane="wa_0" endPos="120"', mill='lane="be_0" endPos="100"'):
    return f'<busStop id="well" {well}/><busStop id="mill" {mill}/>'


def run_to_end(level):
    simulation = Simulation(level)
    simulation.run(level.settings.run_s)
    return simulation.summary()


def test_all_trips_of_a_scenario_with_no_end_finish(tmp_path):
    routes = """<vType id="bike" vClass="bicycle"/><vType id="van" vClass="delivery"/>
        <flow id="cars" from="wa" to="be" end="60" number="6"/>
        <trip id="bike" type="bike" depart="50" from="wa" to="dm"/>
        <trip id="van" type="van" depart="9" from="eb" to="aw">
        <stop lane="ba_0" endPos="150" duration="40"/></trip>"""
    level, _ = level_of(demand(tmp_path, routes))
    assert level.departures[0].at_s == [0, 10, 20, 30, 40, 50]
    summary = run_to_end(level)
    assert (summary["trips_completed"], summary["deliveries"]) == (8, 1)


def test_a_stop_on_a_lane_leaves_road_to_get_round_it_and_lasts_as_long_as_it_says(tmp_path):
    routes = """<trip id="van" depart="0" from="wa" to="be">
        <stop lane="ab_0" endPos="290" duration="900"/></trip>
        <trip id="car" depart="20" from="wa" to="be"/>"""
    routes += '<trip id="later" depart="500" from="wa" to="be"/>'
    simulation = Simulation(level_of(demand(tmp_path, routes))[0])

    simulation.run(900)
    assert simulation.snapshot().state.tolist() == ["parked"]
    assert simulation.summary()["trips_completed"] == 2
    simulation.run(150)
    assert simulation.summary()["trips_completed"] == 3


def test_a_stop_on_a_lane_is_made_where_it_is_even_if_nobody_can_get_round(tmp_path):
    nodes = CROSS | {"a": (70, 0), "m": (70, 250)}
    path = scenario(tmp_path, nodes, both_ways("wc", "nc", "sc", "ca", "ae", "am"))
    (tmp_path / "town.rou.xml").write_text(
        """<routes><trip id="van" depart="0" from="wc" to="ae">
        <stop lane="ca_0" endPos="35" duration="200"/></trip></routes>"""
    )
    level, report = imported(path)

    (stop,) = level.departures[0].deliveries
    assert level.departures[0].route.index(stop.road) == 1 and "Stops on a lane" not in report
    simulation = Simulation(level)
    simulation.run(200)
    assert simulation.summary()["trips_completed"] == 0
    simulation.run(100)
    assert simulation.summary()["trips_completed"] == 1


def test_a_run_is_as_long_as_the_configuration_says(tmp_path):
    trip = '<trip id="a" depart="510" from="wa" to="be"/>'
    level, _ = level_of(demand(tmp_path, trip, begin=500, end=620))
    assert (level.settings.run_s, level.departures[0].at_s) == (120, [10])


def test_drivers_follow_their_type(tmp_path):
    types = {"usual": "", "wary": 'tau="2"', "slow": 'accel="0.8" maxSpeed="10" speedDev="0"'}
    routes = "".join(
        f'<vType id="{name}" {keys}/><trip id="{name}" type="{name}" depart="0" from="wa" to="be"/>'
        for name, keys in types.items()
    )
    level, _ = level_of(demand(tmp_path, routes))
    usual, wary, slow = (level.vehicle_types[kind] for kind in level.departures[0].kinds())
    assert wary.headway_s > 2 * usual.headway_s
    assert slow.acceleration_mps2 < 0.6 * usual.acceleration_mps2
    assert (slow.top_speed_kmh, slow.speed_spread, usual.speed_spread) == (36, 0, 0.1)


def test_people_walk_and_ride_the_buses_of_a_line(tmp_path):
    people = """<person id="rider" depart="0"><walk from="wa" busStop="well"/>
        <ride busStop="mill" lines="1"/><walk to="be" arrivalPos="160"/></person>
        <personFlow id="walkers" end="10" number="2"><walk edges="ab be"/></personFlow>
        <person id="by_tram" depart="0"><ride from="ac" to="cd" lines="tram"/></person>"""
    level, report = level_of(demand(tmp_path, BUSES + people, stops()))
    (line,) = level.bus_lines.values()
    assert (line.at_s, line.dwell_s, line.leave_s) == ([60, 160], [20, 0], [0, 150])
    assert "Rides that are walked, as no bus here makes them: 1 (by_tram)" in report
    summary = run_to_end(level)
    assert (summary["trips_completed"], summary["bus_stops_served"]) == (2, 4)
    assert (summary["bus_boardings"], summary["errands_done"]) == (1, 4)


def test_a_long_layover_is_kept(tmp_path):
    buses = BUSES.replace('duration="20"', 'until="600"').replace('until="150"', 'until="700"')
    level, _ = level_of(demand(tmp_path, buses, stops()))
    assert level.bus_lines["line_1"].leave_s == [600, 700]


def test_a_stop_at_a_corner_moves_to_where_it_fits(tmp_path):
    level, _ = level_of(demand(tmp_path, BUSES, stops(mill='lane="be_0" endPos="2"')))
    assert run_to_end(level)["bus_stops_served"] == 4


def test_a_bus_drives_its_route_though_its_stops_fit_nowhere(tmp_path):
    no_sidewalks = dict.fromkeys(("wa", "aw", "ac", "ca", "cd", "dc", "db", "bd", "be", "eb"))
    permissions = dict.fromkeys(no_sidewalks, 'disallow="pedestrian"')
    far_off = stops(well='lane="cn_0"', mill='lane="dm_0"')
    level, report = level_of(demand(tmp_path, BUSES, far_off, permissions))
    assert "fits nowhere near on the route: 4 (well, mill)" in report
    assert run_to_end(level)["trips_completed"] == 2


def test_a_bare_network_gets_a_population_that_is_called_a_guess(tmp_path):
    (tmp_path / "bare.net.xml").write_text(net({}))
    level, report = level_of(read_demand(read_scenario(tmp_path / "bare.net.xml")))
    assert "a guess" in report
    assert level.population.vehicles == pytest.approx(13, abs=2)
