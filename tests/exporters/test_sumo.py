"""`sim3d export -o F.sumocfg`, as SUMO itself reads and runs it."""

from collections import Counter

import pytest

from sim3d import Simulation
from sim3d.exporters.sumo import export_sumo, programs
from sim3d.level import load_level
from tests.exporters.sumo_runs import Exported
from tests.levels import level, road, star

LIGHTS = {"green": "Gg", "yellow": "y", "red": "rs"}
SHEET = """
cycle_s = 70
phases = [
    { green = ["north left", "north straight", "north right"], green_s = 8 },
    { green = ["north", "south"], walk = ["east", "west"] },
    { green = ["east", "west"], walk = ["north", "south"] },
]
"""


def links(net, start, end):
    return net.getEdge(start).getConnections(net.getEdge(end))


def test_the_command_writes_a_scenario_and_says_what_sumo_cannot_take(command_here, tmp_path):
    done = command_here("export", "rainy_rush_hour", "-o", "my town.sumocfg", "--seconds", 30)

    assert (
        "Left out: settings for rain" in done.stdout and "sumo -c 'my town.sumocfg'" in done.stdout
    )
    ends = sorted(path.name.removeprefix("my town") for path in tmp_path.iterdir())
    assert ends == [".add.xml", ".net.xml", ".rou.xml", ".sumocfg"]


def test_sumo_holds_the_population_with_its_cyclists_buses_and_parked_cars(tmp_path):
    trips = Exported(load_level("whole_streets"), tmp_path).run("--step-length", 1)

    kinds = Counter(each.get("vType", "person") for each in trips)
    parked = [each for each in trips if float(each.get("stopTime", 0)) > 50]
    assert kinds["person"] == 120 and kinds["bicycle"] > 5 and kinds["bus"] and parked
    assert 48 <= len(trips) - 120 - len(parked) - kinds["bus"] <= 52


def test_lanes_keep_their_widths_speeds_and_users(tmp_path):
    street = road('bike_lanes = "both", lane_width_m = 3.1, speed_limit_kmh = 36')

    sidewalk, cycle_lane, lane = Exported(street, tmp_path).net.getEdge("main").getLanes()

    assert (sidewalk.getPermissions(), cycle_lane.getPermissions()) == ({"pedestrian"}, {"bicycle"})
    assert (lane.getWidth(), lane.getSpeed(), lane.allows("pedestrian")) == (3.1, 10, False)


@pytest.mark.parametrize(("drive", "side"), [("right", -1), ("left", 1)])
def test_a_pocket_alone_leads_across_the_traffic(tmp_path, drive, side):
    across, exit_ = ("left", "-north") if drive == "right" else ("right", "-south")
    town = star(f"pockets.west.{across}_m = 30", top=f'settings.drive = "{drive}"')

    net = Exported(town, tmp_path).net

    before, pocket = net.getEdge("west#0"), net.getEdge("west#1")
    assert (before.getLaneNumber(), pocket.getLaneNumber()) == (2, 3)
    assert 30 < pocket.getLength() < 50 and before.getLane(1).getShape()[0][1] * side > 0
    assert [each.getFromLane().getIndex() for each in links(net, "west#1", exit_)] == [2]


@pytest.mark.parametrize(
    ("control", "main", "side"),
    [
        ('control = "stop"\nsigns_on = ["west", "east"]', "M", "s"),
        ('control = "yield"\nsigns_on = ["west", "east"]', "M", "m"),
        ('control = "stop"', "w", "w"),
    ],
)
def test_signs_decide_who_goes_first(tmp_path, control, main, side):
    net = Exported(star(control, 'sidewalks = "none"'), tmp_path).net
    straight_on = (links(net, *ends)[0] for ends in (("north", "-south"), ("west", "-east")))
    assert [each.getState() for each in straight_on] == [main, side]


@pytest.mark.parametrize("drive", ["left", "right"])
def test_with_no_signs_drivers_give_way_to_the_right(tmp_path, drive):
    net = Exported(star(top=f'settings.drive = "{drive}"'), tmp_path).net
    eastward, northward = links(net, "west", "-east")[0], links(net, "south", "-north")[0]
    centre = net.getNode("centre")
    assert centre.forbids(northward, eastward) and not centre.forbids(eastward, northward)


@pytest.mark.parametrize("plan", ['plan = "lpi"', SHEET])
def test_sumos_signals_show_what_ours_do(tmp_path, plan):
    town = star(f'control = "signal"\noffset_s = 17\n{plan}')
    exported, simulation = Exported(town, tmp_path, seconds=100), Simulation(town)
    (tmp_path / "log.xml").write_text(
        '<additional><timedEvent type="SaveTLSStates" dest="states.xml"/></additional>'
    )
    exported.run("-a", "log.xml")
    states, net = [each.get("state") for each in exported.output("states.xml")], exported.net
    link_of = {
        arm: links(net, arm, out)[0].getTLLinkIndex()
        for arm, out in (("north", "-south"), ("west", "-east"))
    }

    for tick in range(2, len(states) - 2, 3):
        simulation.run(tick / 10 - simulation.time)
        signals = simulation.snapshot().signals
        for arm, link in link_of.items():
            ours = signals.get(f"centre:{arm}:straight") or signals[f"centre:{arm}"]
            assert any(state[link] in LIGHTS[ours] for state in states[tick - 1 : tick + 2])


def test_an_actuated_green_ends_when_its_traffic_does(tmp_path):
    net = Exported(star('control = "signal"\nactuated = true'), tmp_path).net
    (program,) = net.getTLS("centre").getPrograms().values()
    assert program.getType() == "actuated"
    assert sum(0 < each.minDur < each.maxDur for each in program.getPhases()) == 2


def test_a_stream_keeps_its_rate_and_its_turn_shares(tmp_path):
    stream = '{ gate = "west_gate", per_hour = 600, turns = { left = 1, straight = 3 } }'
    town = star('control = "roundabout"', top=f"arrivals = [{stream}]")

    trips = Exported(town, tmp_path, seconds=1800).run("--step-length", 1)

    exits = Counter(each.get("arrivalLane") for each in trips if each.get("arrivalLane"))
    assert dict(exits) == pytest.approx({"-east_1": 220, "-north_1": 73}, rel=0.25)


def test_timetables_keep_their_times_driveways_and_rides(tmp_path):
    town = level("""
        gates.west.at = [0, 0]
        gates.east.at = [900, 0]
        gates.yard = { road = "main", towards = "west", at = [400, 5] }
        roads.main = { from = "west", to = "east" }
        bus_stops.well = { road = "main", towards = "east", at = [100, 0] }
        bus_stops.mill = { road = "main", towards = "east", at = [750, 0] }
        bus_lines.one = { stops = ["well", "mill"], at_s = [40] }
        vehicle_types.van = { kind = "truck", top_speed_kmh = 18, speed_factor = 1 }
        departures = [{ gate = "yard", at_s = [5, 20], kind = "van", to = "west" }]
        [[pedestrian_departures]]
        from = [90, -8]
        to = [780, -8]
        at_s = [0]
        rides = [{ line = "one", from = "well", to = "mill" }]
    """)

    trips = Exported(town, tmp_path, seconds=300).run()

    vans = [each for each in trips if each.get("vType") == "van"]
    (person,) = (each for each in trips if each.tag == "personinfo")
    assert [float(each.get("depart")) for each in vans] == [5, 20]
    assert float(vans[0].get("routeLength")) == pytest.approx(400, abs=1)
    assert float(vans[0].get("duration")) == pytest.approx(400 / 5, rel=0.1)
    assert [each.tag for each in person if float(each.get("arrival")) > 0] == [
        "walk",
        "ride",
        "walk",
    ]


def test_the_origin_puts_the_net_on_the_map(tmp_path):
    Exported(road(top="origin = [15.6, 48.4]"), tmp_path)
    net = (tmp_path / "town.net.xml").read_text(encoding="utf-8")
    assert "+lon_0=15.6 +lat_0=48.4" in net and 'netOffset="0.00,0.00"' in net


def test_names_in_any_script_are_taken(tmp_path):
    town = level("""
        arrivals = [{ gate = "西", per_hour = 900 }]
        gates = { "西".at = [0, 0], "東".at = [200, 0] }
        roads."中山路" = { from = "西", to = "東", name = "<A & B>" }
    """)
    assert Exported(town, tmp_path).run()


def test_other_files_are_replaced_only_by_force_and_all_together(tmp_path):
    path = tmp_path / "town.sumocfg"
    export_sumo(road(), path)
    export_sumo(road(), path)  # the same again
    path.write_text("mine")
    net = path.with_suffix(".net.xml").read_bytes()

    with pytest.raises(ValueError, match="exists already; add --force"):
        export_sumo(road(length=300), path)

    assert (path.read_text(), path.with_suffix(".net.xml").read_bytes()) == ("mine", net)


def test_without_sumo_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "find_spec", lambda name: None)
    for variable in ("PATH", "SUMO_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(ValueError, match=r"netconvert is not installed.*sim3d\[sumo\]"):
        export_sumo(road(), tmp_path / "town.sumocfg")


@pytest.mark.parametrize(
    ("name", "seconds", "cause"),
    [("a,b", 60, "a comma"), ("a", 0, "above 0"), ("a", 1e8, "can last at most")],
)
def test_what_sumo_could_not_run_is_refused(tmp_path, name, seconds, cause):
    with pytest.raises(ValueError, match=cause):
        export_sumo(load_level("four_blocks"), tmp_path / f"{name}.sumocfg", seconds=seconds)
    assert not list(tmp_path.iterdir())
