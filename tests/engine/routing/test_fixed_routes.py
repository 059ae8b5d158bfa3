"""A stream with a route keeps to it, and makes for its last gate if it cannot."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim3d import LevelError, Simulation
from sim3d.level.reading import level_from_document
from sim3d.network import build_network
from sim3d.simulation.inspection.inspector import Inspector
from tests.engine.routing.test_trips import gates_left_by, weave
from tests.importers.routes.test_fitting import corridor
from tests.levels import level, staggered

LONG_WAY = ["in", "up", "over", "down", "out"]
DIRECT = ["in", "direct", "out"]


def block(route=LONG_WAY, per_hour=300, more="", **overrides):
    """Two ways from west to east: straight on, or round three sides of a block."""
    return level(
        f"""
        arrivals = [{{ gate = "west", per_hour = {per_hour}, route = {route} {more} }}]
        [junctions]
        a.at = [0, 0]
        b.at = [150, 0]
        c.at = [0, 120]
        d.at = [150, 120]
        [gates]
        west.at = [-100, 0]
        east.at = [250, 0]
        north.at = [0, 220]
        [roads]
        in = {{ from = "west", to = "a" }}
        direct = {{ from = "a", to = "b" }}
        out = {{ from = "b", to = "east" }}
        up = {{ from = "a", to = "c" }}
        over = {{ from = "c", to = "d" }}
        down = {{ from = "b", to = "d" }}
        away = {{ from = "c", to = "north" }}
        """,
        **overrides,
    )


def volumes(simulation):
    junctions = simulation.summary()["junctions"].values()
    rows = (row for junction in junctions for row in junction["movements"])
    return {(row["from"], row["to"]): row["volume"] for row in rows if row["volume"]}


def with_arrivals(streets, arrivals):
    document = streets.model_dump(by_alias=True, exclude_unset=True)
    return level_from_document(document | {"arrivals": arrivals}, "test")


def test_drivers_take_their_route_though_another_is_quicker():
    simulation = Simulation(block())
    assert set(gates_left_by(simulation, 400)) == {("west", "east")}
    assert ("in", "direct") not in volumes(simulation)
    assert volumes(simulation)["down", "out"] >= simulation.summary()["trips_completed"] > 15


def test_a_route_may_go_along_a_road_twice():
    simulation = Simulation(block(["in", "direct", "down", "over", "up", "direct", "out"], 100))
    simulation.run(900)
    made = volumes(simulation)
    assert made["up", "direct"] >= made["direct", "out"] > 10
    assert simulation.summary()["trips_failed"] == 0


@settings(max_examples=4)
@given(apart_m=st.integers(55, 260), lanes=st.integers(2, 4), per_hour=st.integers(100, 900))
def test_routes_that_cross_each_others_lanes_are_all_kept(apart_m, lanes, per_hour):
    arrivals = [
        {"gate": "start", "route": ["in", "mid", "out"], "per_hour": per_hour},
        {"gate": "west", "route": ["w", "mid", "down"], "per_hour": per_hour},
    ]
    simulation = Simulation(with_arrivals(weave(apart_m, lanes, per_hour), arrivals))
    assert set(gates_left_by(simulation, 400)) == {("start", "goal"), ("west", "south")}
    assert simulation.summary()["diversions"] == 0


@pytest.mark.parametrize("apart_m", [12, 25, 80])
def test_a_route_names_the_roads_inside_junctions_that_act_as_one(apart_m):
    arrivals = [{"gate": "south_gate", "route": ["south", "link", "north"], "per_hour": 300}]
    simulation = Simulation(with_arrivals(staggered(apart_m), arrivals))
    assert set(gates_left_by(simulation, 200)) == {("south_gate", "north_gate")}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"route": ["in", "drect", "out"]}, "no road is named 'drect'"),
        ({"route": ["direct", "out"]}, "come to west, where direct does not begin"),
        ({"route": ["in", "over", "down", "out"]}, "come to a, where over does not begin"),
        ({"route": ["in", "direct"]}, "ends at the junction b"),
        ({"route": [*DIRECT, "out"]}, "leaves by the gate east"),
        ({"more": ', to = "north"'}, "north is not there"),
        ({"more": ", turns.left = 1"}, "leave one out"),
        ({"junctions.a.turns.in": ["direct"]}, "no turn leads from in to up at a"),
        (
            {"route": ["in", "up", "over", "down", "direct", "in"], "roads.direct.one_way": True},
            "no lane of direct leads towards a",
        ),
        (
            {"more": ", mix = { car = 9, truck = 1 }", "junctions.a.banned_turns.in.up": ["truck"]},
            "no truck can make all of its turns",
        ),
    ],
)
def test_a_route_that_cannot_be_driven_is_refused(keys, cause):
    with pytest.raises(LevelError, match=rf"arrivals\[0\].*{cause}"):
        build_network(block(**keys))


def test_a_route_with_no_mix_of_its_own_leaves_out_kinds_that_cannot_drive_it():
    simulation = Simulation(block(per_hour=900, **{"junctions.a.banned_turns.in.up": ["suv"]}))
    simulation.run(120)
    assert "car" in simulation.snapshot().kind and "suv" not in simulation.snapshot().kind


def test_drivers_go_round_a_closure_and_return_to_their_route_when_it_ends():
    simulation = Simulation(block())
    simulation.run(60)
    simulation.close_road("over")
    simulation.run(300)
    meanwhile = volumes(simulation)
    simulation.open_road("over")
    simulation.run(300)
    assert meanwhile["in", "direct"] > 15
    assert volumes(simulation)["in", "direct"] <= meanwhile["in", "direct"] + 1
    assert volumes(simulation)["in", "up"] > meanwhile["in", "up"] + 15


def test_a_road_that_the_level_closes_is_gone_round():
    simulation = Simulation(block(DIRECT, **{"roads.direct.closed": True}))
    assert set(gates_left_by(simulation, 300)) == {("west", "east")}


def test_drivers_go_round_an_obstacle_that_there_is_no_getting_by():
    simulation = Simulation(block(DIRECT, **{"roads.direct.one_way": True}))
    simulation.place_obstacle(40, 0, length=2, width=6)
    assert set(gates_left_by(simulation, 400)) == {("west", "east")}
    assert simulation.summary()["diversions"] >= volumes(simulation)["in", "up"] > 15


def test_drivers_wait_out_a_queue_that_they_could_go_round():
    red = {"control": "signal", "greens_s": {"down": 150, "direct": 20}, "at": [150, 0]}
    simulation = Simulation(block(DIRECT, 900, **{"junctions.b": red}))
    simulation.run(500)
    assert simulation.summary()["vehicles_waiting"] > 10
    assert ("in", "up") not in volumes(simulation)


def test_a_run_goes_on_exactly_from_a_checkpoint(tmp_path):
    simulation = Simulation(block())
    simulation.run(100)
    simulation.save(tmp_path / "run.ckpt")
    loaded = Simulation.load(tmp_path / "run.ckpt")
    for each in (simulation, loaded):
        each.run(100)
    assert loaded.digest() == simulation.digest()


def test_those_on_the_street_keep_their_route_through_an_edit():
    simulation = Simulation(block(per_hour=900))
    simulation.run(60)
    on_street = len(simulation.snapshot())
    edited = simulation.carried_to(block(per_hour=0, **{"roads.direct.lanes": 2}))
    edited.run(200)
    assert ("in", "direct") not in volumes(edited) and len(edited.snapshot()) == 0
    summary = edited.summary()
    assert summary["trips_failed"] == 0 and summary["trips_completed"] >= on_street > 5


def test_the_drawn_route_is_the_fixed_one_and_drawing_it_changes_nothing():
    simulation = Simulation(block(per_hour=900))
    while not len(simulation.snapshot()):
        simulation.step()
    digest = simulation.digest()
    points = Inspector(simulation).route(int(simulation.snapshot().id[0]))
    assert points[:, 1].max() > 110 and np.allclose(points[-1, :2], (250, 0), atol=4)
    assert simulation.digest() == digest


@pytest.mark.soak
def test_routes_that_chase_each_other_round_a_block_never_lock_up():
    """Each stream drives three sides of it, so every queue comes to wait for the next.

    The only other way from a corner leads out, so breaking the ring costs a trip.
    """
    corners = [(0, 0), (70, 0), (70, 70), (0, 70)]
    outward = [(-1, 0), (0, -1), (1, 0), (0, 1)]
    document = {"version": 1, "junctions": {}, "gates": {}, "roads": {}, "arrivals": []}
    for n, ((x, y), (dx, dy)) in enumerate(zip(corners, outward, strict=True)):
        document["junctions"][f"j{n}"] = {"at": (x, y)}
        document["gates"][f"g{n}"] = {"at": (x + 400 * dx, y + 400 * dy)}
        document["roads"][f"arm{n}"] = {"from": f"g{n}", "to": f"j{n}"}
        document["roads"][f"side{n}"] = {"from": f"j{n}", "to": f"j{(n + 1) % 4}"}
        route = [f"arm{n}", *(f"side{(n + step) % 4}" for step in range(3)), f"arm{(n + 3) % 4}"]
        document["arrivals"].append({"gate": f"g{n}", "per_hour": 900, "route": route})
    simulation, completed = Simulation(level_from_document(document, "block")), [0]
    for _ in range(6):
        simulation.run(600)
        completed.append(simulation.summary()["trips_completed"])
    assert min(np.diff(completed)) > 30
    summary = simulation.summary()
    assert summary["trips_failed"] == summary["diversions"] < completed[-1] / 100


@pytest.mark.soak
def test_drivers_who_divert_to_break_a_ring_of_waiting_still_reach_their_gate():
    """Four streams each drive three sides of the middle block of a town."""
    document = corridor(4, rows=4) | {"arrivals": []}
    for place in (document["junctions"] | document["gates"]).values():
        place["at"] = tuple(0.35 * each for each in place["at"])
    roads = {
        frozenset((road["from"], road["to"])): name for name, road in document["roads"].items()
    }
    course = [(-1, 1), (0, 1), (1, 1), (2, 1), (2, 2), (1, 2), (1, 1), (1, 0), (1, -1)]
    for _ in range(4):
        places = [f"p{column}_{row}" for column, row in course]
        route = [roads[frozenset(pair)] for pair in pairwise(places)]
        document["arrivals"].append({"gate": places[0], "per_hour": 900, "route": route})
        course = [(3 - row, column) for column, row in course]
    simulation = Simulation(level_from_document(document, "town"))
    simulation.run(3600)
    summary = simulation.summary()
    assert summary["diversions"] > 0 and summary["trips_completed"] > 300
    assert summary["trips_failed"] == summary["collisions"] == 0
