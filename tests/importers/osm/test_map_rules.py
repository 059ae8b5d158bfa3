"""The rules that a map holds: access, limits, signs, signals and restrictions."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.importers.osm import import_map
from sim3d.importers.osm.source.access import passing
from sim3d.importers.osm.source.streets import Region, street_of
from sim3d.importers.osm.source.tags import Reading
from sim3d.level import parse_level
from sim3d.network import build_network
from sim3d.network.vehicle_kinds import names_of
from tests.importers.osm.sketches import TOKYO, Sketch, circle, crossroads, kinds_by_turn, titles

CASES = Path(__file__).with_name("cases")
ALL = ["car", "suv", "truck", "bus", "bicycle"]
MOTOR, NO_TRUCKS = ALL[:4], ["car", "suv", "bus", "bicycle"]


def case(name, **overrides):
    """The level and the report."""
    result = import_map(CASES / f"{name}.osm")
    return parse_level(result.text, name, overrides), " ".join(result.notes)


def lanes_of(level, title):
    """For each lane of a street's first road, its kinds, its limit and whether it runs east."""
    network = build_network(level)
    road = next(name for name, each in level.roads.items() if each.name == title)
    places = level.junctions | level.gates
    east = max(level.roads[road].start, level.roads[road].end, key=lambda name: places[name].at)
    return [
        (names_of(lane["kinds"]), round(lane["speed_limit"] * 3.6), towards == east)
        for lane in network.tables.lanes
        for name, towards in [network.ways[lane["way"]]]
        if name == road
    ]


def controls_from_the_west(level):
    junctions = sorted(level.junctions.values(), key=lambda each: each.at)
    return [(each.control, titles(level, each.signs_on or ())) for each in junctions]


def street(**tags):
    own = {key.replace("__", ":"): value for key, value in tags.items()}
    return street_of(1, {"highway": "secondary"} | own, Region())


def test_only_cyclists_pass_a_bollard():
    level, _ = case("bollard", **{"population.vehicles": 30, "population.mix.bicycle": 1})
    simulation, seen = Simulation(level), set()
    for _ in range(100):
        simulation.run(3)
        now = simulation.snapshot()
        seen.update(now.kind[np.hypot(now.x, now.y) < 100].tolist())
    assert seen - {"pedestrian"} == {"bicycle"}


@pytest.mark.parametrize(
    ("tags", "kinds"),
    [
        ({"barrier": "block"}, ["bicycle"]),
        ({"barrier": "bollard", "psv": "yes"}, ["bus", "bicycle"]),
        ({"barrier": "bollard", "bicycle": "no"}, []),
        ({"barrier": "bus_trap"}, ["bus", "bicycle"]),
        ({"barrier": "lift_gate"}, ALL),
        ({"barrier": "gate", "motor_vehicle": "private"}, ["bicycle"]),
        ({"barrier": "gate", "locked": "yes"}, []),
        ({"barrier": "height_restrictor", "maxheight": "6'6\""}, ["car", "suv", "bicycle"]),
    ],
)
def test_a_barrier_stops_the_kinds_that_its_tags_say(tags, kinds):
    assert names_of(passing(Reading(tags))) == kinds


def test_a_road_ends_on_each_side_of_a_wall(tmp_path):
    sketch = Sketch()
    sketch.road("Cut", (-200, 0), (0, 0), (200, 0))
    sketch.node((0, 0), barrier="wall")
    streets = build_network(sketch.level(tmp_path)).layout.streets
    assert sorted(np.sign(each.centre[:, 0]).mean() for each in streets) == [-1, 1]


@pytest.mark.parametrize(
    ("tags", "forward", "backward"),
    [
        ({"access": "no", "psv": "yes"}, ["bus"], ["bus"]),
        ({"motor_vehicle__forward": "no", "bus": "yes"}, ["bus", "bicycle"], ALL),
        ({"hgv": "no"}, NO_TRUCKS, NO_TRUCKS),
        ({"maxweight": "7.5", "maxweight__bus": "none"}, NO_TRUCKS, NO_TRUCKS),
        ({"motorroad": "yes"}, MOTOR, MOTOR),
        ({"oneway": "yes", "oneway__bicycle": "no"}, ALL, ["bicycle"]),
        ({"oneway__motor_vehicle": "yes"}, ALL, ["bicycle"]),
        ({"oneway": "-1", "busway": "opposite_lane"}, ["bus"], ALL),
        ({"hgv__conditional": "no @ (Mo-Fr 07:00-19:00)"}, NO_TRUCKS, NO_TRUCKS),
        ({"hgv__conditional": "no @ (22:00-06:00)"}, ALL, ALL),
    ],
)
def test_access_holds_for_each_kind_and_direction(tags, forward, backward):
    assert list(map(names_of, street(**tags).kinds)) == [forward, backward]


def test_a_bus_gate_bars_motor_traffic_one_way():
    lanes = lanes_of(case("way_busgate")[0], "Link")
    assert {is_east: "car" in kinds for kinds, _, is_east in lanes} == {True: False, False: True}


def test_a_few_metres_of_one_way_street_close_the_whole_of_it(tmp_path):
    sketch = crossroads()
    sketch.road("East", (200, 0), (210, 0), oneway="yes")
    sketch.road("East", (210, 0), (300, 0))
    assert [is_east for *_, is_east in lanes_of(sketch.level(tmp_path), "East")] == [True]


def test_a_street_for_access_only_carries_no_through_traffic_unless_it_is_the_only_way(tmp_path):
    sketch = Sketch()
    sketch.road("Main", (-300, 0), (-100, 0), (100, 0), (300, 0), highway="secondary")
    sketch.road("Round", (-100, 0), (-100, 90), (100, 90), (100, 0), motor_vehicle="destination")
    sketch.road("Only", (100, 0), (100, -200), access="destination")
    level = sketch.level(tmp_path)
    assert [kinds for kinds, *_ in lanes_of(level, "Round")] == [["bicycle"]] * 2
    assert all("car" in kinds for kinds, *_ in lanes_of(level, "Only"))


def test_a_bus_lane_is_not_a_second_lane_for_cars():
    lanes = lanes_of(case("bus_lane")[0], "West St")
    assert [kinds for kinds, *_ in lanes] == [["bus", "bicycle"], ALL]


@pytest.mark.parametrize(("title", "east", "west"), [("West St", 80, 30), ("East St", 50, 30)])
def test_each_direction_has_its_own_limit(title, east, west):
    lanes = lanes_of(case("limit_by_direction")[0], title)
    assert {is_east: kmh for _, kmh, is_east in lanes} == {True: east, False: west}


@pytest.mark.parametrize(
    ("zone", "kmh"),
    [("DE:rural", 100), ("FR:rural", 80), ("RU:urban", 60), ("GB:zone20", 32), ("IT:urban", 50)],
)
@pytest.mark.parametrize("key", ["maxspeed", "source__maxspeed", "zone__traffic"])
def test_a_zone_has_its_countrys_limit(key, zone, kmh):
    assert round(street(**{key: zone}).speed_kmh) == kmh


def test_the_british_national_limit_is_sixty_miles_an_hour():
    assert {kmh for _, kmh, _ in lanes_of(case("way_zone")[0], "Link")} == {97}


def test_three_lanes_stay_three_and_a_reversible_road_runs_one_way_and_says_so():
    assert len(lanes_of(case("way_three")[0], "Link")) == 3
    level, report = case("way_reversible")
    assert len(lanes_of(level, "Link")) == 1 and "did not honour oneway (1)" in report


def test_a_way_that_an_editor_has_deleted_is_left_out():
    assert {road.name for road in case("josm_delete")[0].roads.values()} == {"A", "B"}


def test_at_a_mini_roundabout_traffic_gives_way_to_those_who_would_pass_in_front():
    gates = {name: f"gate-{name}_st-1" for name in ("west", "east", "south", "north")}
    arrivals = [
        {"gate": gates[start], "to": gates[end], "per_hour": 600, "mix": {"car": 1}}
        for start, end in (("west", "east"), ("south", "north"))
    ]
    nobody = {"population.vehicles": 0, "population.pedestrians": 0}
    simulation = Simulation(case("mini_roundabout", arrivals=arrivals, **nobody)[0])
    waits = Counter()
    for _ in range(300):
        simulation.run(3)
        now = simulation.snapshot()
        waits.update(np.where(now.y < -8, "south", "west")[now.speed < 0.5].tolist())
    assert waits["south"] > 3 * waits["west"] and waits["south"] > 50


def test_a_signal_crossing_near_a_junction_leaves_it_a_give_way():
    assert controls_from_the_west(case("pelican_near_junction")[0]) == [
        ("yield", ["N", "S"]),
        ("signal", []),
    ]


@pytest.mark.parametrize("sort", ["blinker", "ramp_meter", "emergency"])
def test_lights_that_are_not_in_charge_make_no_signal_and_are_counted(tmp_path, sort):
    sketch = crossroads(highway="secondary")
    sketch.node((0, 0), highway="traffic_signals", traffic_signals=sort)
    level, report = sketch.imported(tmp_path)
    assert controls_from_the_west(level) == [("yield", ["North", "South"])]
    assert f"traffic_signals={sort} (1)" in report


def test_a_ring_keeps_its_signals():
    level, _ = case("roundabout_signals")
    assert [each.control for each in level.junctions.values()] == ["signal"] * 4


def test_a_sign_belongs_to_the_junction_that_its_traffic_is_bound_for():
    first, second = controls_from_the_west(case("stop_direction")[0])
    assert first[0] != "stop" and second == ("stop", ["Main"])


def test_a_stop_for_the_minor_road_is_not_for_all():
    assert controls_from_the_west(case("stop_minor_on_node")[0]) == [("stop", ["N", "S"])]


def test_a_stop_sign_at_no_junction_stops_the_traffic_that_it_faces(tmp_path):
    sketch = Sketch()
    sketch.road("Long", (-200, 0), (0, 0), (200, 0))
    sketch.node((0, 0), highway="stop", direction="W")
    lines = build_network(sketch.level(tmp_path)).layout.stop_lines
    assert [round(line.heading) for line in lines if line.control == "stop"] == [0]


@pytest.mark.parametrize(
    ("name", "kinds"), [("hgv_type", ["car", "suv", "bicycle"]), ("except_bus", ["bus"])]
)
def test_a_restriction_binds_the_kinds_that_it_names(name, kinds):
    turns = kinds_by_turn(case(name)[0])
    assert turns["W", "N"] == kinds and turns["W", "E"] == ALL


@pytest.mark.parametrize(("hours", "holds"), [("Mo-Fr 07:00-19:00", True), ("Sa,Su", False)])
def test_a_timed_restriction_holds_if_it_does_at_noon_and_is_counted_if_not(tmp_path, hours, holds):
    sketch = crossroads()
    members = ("way", 1, "from"), ("node", sketch.node((0, 0)), "via"), ("way", 4, "to")
    rule = f"no_left_turn @ ({hours})"
    sketch.relation(*members, type="restriction", restriction__conditional=rule)
    level, report = sketch.imported(tmp_path)
    assert (("West", "North") in kinds_by_turn(level)) != holds
    assert ("restriction:conditional (1)" in report) != holds


def test_a_bollard_on_a_link_inside_a_junction_still_holds(tmp_path):
    sketch = Sketch(TOKYO)
    sketch.road("Main", (-6, -200), (-6, 0), (-6, 200), highway="secondary")
    sketch.road("Back", (6, -200), (6, 0), (150, 150))
    sketch.road("Gap", (-6, 0), (0, 0), (6, 0))
    sketch.node((0, 0), barrier="bollard")
    turns = kinds_by_turn(sketch.level(tmp_path))
    assert turns["Main", "Back"] == turns["Back", "Main"] == ["bicycle"]


def test_the_report_counts_each_traffic_tag_that_changes_nothing(tmp_path):
    sketch = crossroads(toll="yes", overtaking="no", surface="sett", maxspeed="30")
    sketch.node((0, 12), railway="level_crossing")
    sketch.way(*circle(40, centre=(100, 100))[:9], highway="cycleway")
    _, report = sketch.imported(tmp_path)
    listed = "overtaking (2), toll (2), highway=cycleway (1) and railway=level_crossing (1)."
    assert f"did not honour {listed}" in report
