"""Fixed routes and counts outlast edits to their roads."""

from sim3d.editor import Editor
from tests.engine.routing.test_fixed_routes import LONG_WAY, block

BACK = LONG_WAY[::-1]


def editor():
    streams = [
        {"gate": gate, "per_hour": 60, "route": route}
        for gate, route in (("west", LONG_WAY), ("east", BACK))
    ]
    counts = [{"from": "up", "to": "over", "per_hour": 60}]
    return Editor.of(block(arrivals=streams, **{"junctions.c.counts": counts}))


def test_a_road_that_is_split_and_joined_again_stays_in_routes_and_counts():
    edited = editor()
    before = edited.level
    (side_road,) = edited.add_road((0, 60), (-100, 60))
    there, back = (stream.route for stream in edited.level.arrivals)
    assert len(there) == len(LONG_WAY) + 1 and back == there[::-1]
    assert edited.level.junctions["c"].counts[0].start == there[2] != "up"
    edited.delete_road(side_road)
    assert edited.level.arrivals == before.arrivals
    assert edited.level.junctions["c"].counts == before.junctions["c"].counts


def test_streams_whose_road_is_deleted_find_their_own_way_to_their_gate():
    edited = editor()
    edited.delete_road("up")
    assert [(s.route, s.to) for s in edited.level.arrivals] == [
        ([], {"east": 1}),
        ([], {"west": 1}),
    ]
    assert not edited.level.junctions["c"].counts


def test_only_the_routes_that_a_one_way_road_breaks_are_given_up():
    edited = editor()
    edited.set_road("up", one_way=True)
    assert [(s.route, s.to) for s in edited.level.arrivals] == [(LONG_WAY, {}), ([], {"west": 1})]


def test_a_road_may_be_drawn_on_from_the_gate_at_which_a_route_ends():
    edited = editor()
    edited.add_road((250, 0), (400, 0))
    assert [(stream.gate, stream.route) for stream in edited.level.arrivals] == [("west", [])]


def with_driveways():
    """From a shop low on the road up, to a yard high on it."""
    places = {"gates.shop.at": [5, 30], "gates.yard.at": [5, 95]}
    ways = {f"gates.{name}": {"road": "up", "towards": "c"} for name in ("shop", "yard")}
    streams = [
        {"gate": "shop", "per_hour": 60, "route": ["up"], "to": "yard"},
        {"gate": "yard", "per_hour": 60, "route": ["up", "away"]},
        {"gate": "west", "per_hour": 60, "route": ["in", "up"], "to": "shop"},
    ]
    return Editor.of(block(arrivals=streams, **ways, **places))


def test_driveways_and_their_routes_outlast_a_split_and_the_join_after_it():
    edited = with_driveways()
    before = edited.level
    (side_road,) = edited.add_road((0, 60), (-100, 60))
    rest = edited.level.gates["yard"].road
    routes = [stream.route for stream in edited.level.arrivals]
    assert routes == [["up", rest], [rest, "away"], ["in", "up"]] and rest != "up"
    edited.delete_road(side_road)
    assert (edited.level.arrivals, edited.level.gates) == (before.arrivals, before.gates)


def test_driveways_follow_a_road_that_moves_and_no_road_joins_one():
    edited = with_driveways()
    assert edited.snap((2, 30)).on == "road"
    edited.bend_road("up", (0, 60), (-75, 60))
    assert not edited.notes and all(each.at[0] < -5 for each in edited.network.layout.driveways)


def test_driveways_go_with_their_road_or_its_direction():
    for edit in (lambda e: e.delete_road("up"), lambda e: e.set_road("up", one_way=True)):
        edited = with_driveways()
        edited.reverse_road("up")
        edit(edited)
        assert not edited.level.driveways()
        assert [(s.gate, s.route, s.to) for s in edited.level.arrivals] == [("west", [], {})]
