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
