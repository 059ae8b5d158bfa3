"""What a SUMO network's edges, lanes, connections and junctions become."""

import gzip

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.errors import LevelError
from sim3d.importers import import_file
from sim3d.importers.sumo import scenario as reader
from sim3d.level.origin import to_degrees
from tests.importers.sumo.streets.nets import CROSS, both_ways, imported, scenario

MAIN_AND_SIDE = both_ways("wc", "ec", priority=3) | both_ways("nc", "sc", priority=1)


def road(level, gate):
    """The one that ends at a node of SUMO's."""
    return level.roads_by_place()[f"gate-{gate}"][0]


def drive_all(level):
    simulation = Simulation(level)
    simulation.run(level.settings.run_s)
    summary = simulation.summary()
    assert summary["trips_failed"] == summary["collisions"] == 0
    return summary["trips_completed"]


@pytest.mark.parametrize(
    ("sort", "control", "signed"),
    [
        ("priority", "yield", "ns"),
        ("priority_stop", "stop", "ns"),
        ("allway_stop", "stop", None),
        ("right_before_left", "none", None),
        ("traffic_light", "signal", None),
    ],
)
def test_a_junction_keeps_its_right_of_way(tmp_path, sort, control, signed):
    level, _ = imported(scenario(tmp_path, CROSS, MAIN_AND_SIDE, ["wc cn"], types={"c": sort}))

    junction = level.junctions["node-c"]
    assert len(level.roads) == 4 and junction.control == control
    assert (junction.signs_on and set(junction.signs_on)) == (
        signed and {road(level, each) for each in signed}
    )


@pytest.mark.parametrize("hand", ["right", "left"])
def test_each_lane_keeps_its_turns_and_the_lane_that_they_lead_into(tmp_path, hand):
    kerb, across = "sn" if hand == "right" else "ns"
    edges = MAIN_AND_SIDE | {"wc": {"numLanes": 3}, f"c{across}": {"numLanes": 3}}
    links = [f"wc c{kerb} 0 0", "wc ce 0 0", f"wc c{across} 1 0", f"wc c{across} 2 1"]
    trips = [f"wc c{each}" for each in (kerb, "e", across, across)]
    options = ["--lefthand"] * (hand == "left")
    level, _ = imported(scenario(tmp_path, CROSS, edges, trips, links=links, options=options))

    junction, way = level.junctions["node-c"], 1 if hand == "right" else -1
    uses = [set(use.split()) for use in junction.lane_use[road(level, "w")]][::way]
    turning = {road(level, across)}
    assert level.settings.drive == hand
    assert uses == [turning, turning, {road(level, "e"), road(level, kerb)}]
    into = junction.turns_into[road(level, "w")][road(level, across)]
    assert into == ([2, 3] if hand == "right" else [1, 2])
    assert drive_all(level) == 4


def test_a_turn_with_no_connection_is_barred(tmp_path):
    path = scenario(tmp_path, CROSS, MAIN_AND_SIDE, ["wc ce"], links=["wc ce 0 0"])
    level, _ = imported(path)
    assert level.junctions["node-c"].turns[road(level, "w")] == [road(level, "e")]


def test_a_short_extra_lane_for_turning_is_a_pocket(tmp_path):
    nodes = CROSS | {"p": (-60, 0)}
    edges = both_ways("wp", "pc", "ec", "nc", "sc") | {"pc": {"numLanes": 2}}
    links = ["pc cs 0 0", "pc ce 0 0", "pc cn 1 0"]
    level, _ = imported(scenario(tmp_path, nodes, edges, ["wp pc cn"], links=links))

    assert level.junctions["node-c"].pockets[road(level, "w")].left_m == pytest.approx(45, abs=12)
    assert drive_all(level) == 1


def test_a_bus_road_stays_one_and_a_taxi_may_still_use_it(tmp_path):
    edges = MAIN_AND_SIDE | both_ways("nc", "sc", allow="bus taxi")
    path = scenario(tmp_path, CROSS, edges, ["nc ce"], kinds={"nc ce": "taxi"})
    level, _ = imported(path)

    assert {s.type for s in level.strips(road(level, "s")) if s.direction} == {"bus_lane"}
    assert drive_all(level) == 1


def test_trips_in_mid_network_use_driveways_and_keep_their_roads(tmp_path):
    nodes = CROSS | {"a": (-120, 0), "b": (120, 0)}
    edges = both_ways("wa", "ac", "cb", "be", "nc", "sc")
    level, _ = imported(scenario(tmp_path, nodes, edges, ["ac cb", "wa ac cb be"]))

    inner, whole = level.departures
    assert inner.route == whole.route == [road(level, "w"), road(level, "e")]
    assert [level.gates[name].at[0] for name in level.driveways()] == pytest.approx(
        [-120, 120], abs=5
    )
    assert whole.gate == "gate-w" and drive_all(level) == 2


def test_a_side_street_just_before_a_signal_keeps_its_own_junction(tmp_path):
    nodes = CROSS | {"a": (-28, 0), "b": (-28, -200)}
    edges = both_ways("wa", "ac", "ec", "nc", "sc", priority=3) | both_ways("ba", priority=1)
    path = scenario(tmp_path, nodes, edges, ["ba ac cn"], types={"c": "traffic_light"})
    level, report = imported(path)

    assert [level.junctions[f"node-{name}"].control for name in "ac"] == ["yield", "signal"]
    assert "roads moved by up to" in report and drive_all(level) == 1


def test_a_u_turn_that_does_not_fit_is_reported_and_the_trip_still_ends_where_it_should(tmp_path):
    nodes = {"w": (-200, 0), "a": (0, 0), "b": (150, 0), "c": (150, 120), "d": (0, 120)}
    edges = both_ways("wa", "ab", "bc", "cd", "da")
    level, report = imported(
        scenario(tmp_path, nodes | {"e": (350, 0)}, edges | both_ways("be"), ["wa ab ba aw"])
    )

    assert "The routes of 1 trip have a turn that does not fit" in report
    assert level.last_gate(level.departures[0]) == "gate-w" and drive_all(level) == 1


def test_edges_that_cross_with_no_junction_pass_one_over_the_other(tmp_path):
    nodes = {name: at for name, at in CROSS.items() if name != "c"}
    level, _ = imported(scenario(tmp_path, nodes, both_ways("we", "ns"), ["we", "ns"]))
    assert not level.junctions and drive_all(level) == 2


def test_rail_is_counted_and_the_place_is_kept(tmp_path):
    nodes = {"w": (13.4, 52.5), "e": (13.404, 52.5), "r": (13.4, 52.501), "s": (13.404, 52.501)}
    edges = both_ways("we") | {"rs": {"allow": "rail"}}
    level, report = imported(scenario(tmp_path, nodes, edges, ["we"], options=["--proj.utm"]))

    assert "1 rail or tram edge" in report and level.settings.style == "continental"
    places = to_degrees(level.origin, [level.gates[f"gate-{name}"].at for name in "we"])
    assert places == pytest.approx(np.array([nodes["w"], nodes["e"]]), abs=2e-5)


def test_a_bare_network_opens_packed_or_not_with_its_crossings_and_a_guessed_population(tmp_path):
    scenario(tmp_path, CROSS, MAIN_AND_SIDE, options=["--sidewalks.guess", "--crossings.guess"])
    plain, packed = tmp_path / "town.net.xml", tmp_path / "town.net.xml.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    level, report = imported(plain)

    assert len(level.junctions["node-c"].crosswalks) == 4
    assert level.population.vehicles and level.population.pedestrians and "a guess" in report
    assert import_file(packed).text == import_file(plain).text


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "town.sumocfg",
            "town.rou",
            "gone.rou",
            "route-files names .*gone.rou.xml, and there is no",
        ),
        ("town.sumocfg", '<net-file value="town.net.xml"/>', "", "net-file must name one network"),
        ("town.sumocfg", "</input>", '</input><end value="soon"/>', "end: 'soon' is not a time"),
        ("town.sumocfg", "</input>", "<a>" * 30, "nested over 20 deep"),
        ("town.net.xml", "</net>", "", r"town.net.xml: broken XML: .*line \d+"),
        ("town.net.xml", '<junction id="n"', '<junction id="m"', "junction 'n', which is missing"),
        ("town.net.xml", '<edge id="wc"', '<edge id="x"', "<connection> cw wc: 'wc' is missing"),
        ("town.net.xml", 'speed="13.89"', 'speed="fast"', "<lane> .*'fast'"),
    ],
)
def test_a_missing_or_broken_part_is_named(tmp_path, file, old, new, cause):
    path = scenario(tmp_path, CROSS, MAIN_AND_SIDE, ["wc ce"])
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    with pytest.raises(LevelError, match=cause):
        import_file(path)


def test_a_file_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_MB", 0.1)
    path = tmp_path / "huge.net.xml.gz"
    path.write_bytes(gzip.compress(b'<net version="1.20">' + b" " * 10**6 + b"</net>"))
    with pytest.raises(LevelError, match=r"holds over 0\.1 MB"):
        import_file(path)


STREET = {"w": (-300, 0), "a": (-150, 0), "c": (0, 0), "e": (200, 0), "n": (0, 200)}


def east_of_centre_m(level, gate):
    return level.gates[gate].at[0] - level.junctions["node-c"].at[0]


def test_a_car_keeps_the_start_of_its_trip_on_a_street_that_a_busway_leads_into(tmp_path):
    edges = {"wa": {"allow": "bus"}, "ac": {}} | both_ways("ce", "cn")
    level, report = imported(scenario(tmp_path, STREET, edges, ["ac ce"]))

    (trip,) = level.departures
    assert trip.route == ["edge-ac", "edge-ce"] and "does not fit" not in report
    assert (
        east_of_centre_m(level, trip.gate) == pytest.approx(-150, abs=10) and drive_all(level) == 1
    )


def test_a_car_gets_to_the_end_of_a_street_from_which_only_a_cycle_path_goes_on(tmp_path):
    edges = both_ways("ca", "ce", "cn") | {"aw": {"allow": "bicycle"}}
    trips = {"ec ca": "passenger", "ec ca aw": "bicycle"}
    level, _ = imported(scenario(tmp_path, STREET, edges, trips, kinds=trips))

    assert east_of_centre_m(level, level.last_gate(level.departures[0])) == pytest.approx(
        -150, abs=10
    )
    assert drive_all(level) == 2


def test_a_bus_may_end_its_trip_where_only_side_streets_go_on(tmp_path):
    nodes = STREET | {"m": (0, -200), "s": (-150, -200), "t": (-150, 200)}
    del nodes["w"]
    edges = both_ways("ec", "cn", "cm", "ca") | {"sa": {}, "at": {"width": 2.8}}
    level, report = imported(scenario(tmp_path, nodes, edges, ["ec ca"], kinds={"ec ca": "bus"}))

    assert len(level.departures[0].route) == 2 and "does not fit" not in report
    assert drive_all(level) == 1


def test_a_trip_with_no_room_for_a_u_turn_at_either_end_keeps_its_origin_and_destination(tmp_path):
    nodes, edges = STREET | {"s": (-150, -200)}, both_ways("wa", "ac", "ce", "cn", "as")
    level, _ = imported(scenario(tmp_path, nodes, edges, ["ac ca aw", "ec ca ac"]))

    starting, ending = level.departures
    assert east_of_centre_m(level, starting.gate) == pytest.approx(-150, abs=10)
    assert east_of_centre_m(level, level.last_gate(ending)) == pytest.approx(0, abs=15)
    assert drive_all(level) == 2
