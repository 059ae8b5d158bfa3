import pytest

from sim3d import Scene, Simulation
from tests.levels import level, star
from tests.watching import Watch


def between_signals(apart_m, lane_use, has_routes):
    """Three streams that join a one-way street, and each fork at its end."""
    streams = ", ".join(
        f'{{ gate = "{gate}", per_hour = 240, '
        + (f'route = ["{gate}", "weave", "{fork}"] }}' if has_routes else f"to.{fork} = 1 }}")
        for gate in ("north", "west", "south")
        for fork in ("ne", "se")
    )
    road, lanes = 'one_way = true, sidewalks = "none"', len(lane_use)
    return level(f"""
        population.mix = {{ car = 1, suv = 0.5, truck = 0.2 }}
        arrivals = [{streams}]
        [junctions]
        a = {{ at = [0, 0], control = "signal" }}
        [junctions.b]
        at = [{apart_m}, 0]
        control = "signal"
        sharp_corners = true
        lane_use.weave = {lane_use}
        [gates]
        north.at = [0, 170]
        west.at = [-200, 0]
        south.at = [0, -170]
        side.at = [{apart_m}, 150]
        ne.at = [{apart_m + 200}, 70]
        se.at = [{apart_m + 200}, -70]
        [roads]
        north = {{ from = "north", to = "a", {road} }}
        west = {{ from = "west", to = "a", {road}, lanes = {lanes} }}
        south = {{ from = "south", to = "a", {road} }}
        weave = {{ from = "a", to = "b", {road}, lanes = {lanes} }}
        side = {{ from = "side", to = "b", {road} }}
        ne = {{ from = "b", to = "ne", {road} }}
        se = {{ from = "b", to = "se", {road} }}
    """)


@pytest.mark.parametrize("kinds", ["car car", "truck car", "car truck", "truck truck"])
def test_two_drivers_abreast_who_need_each_others_lanes_both_make_their_turns(kinds):
    scene, (outer, inner) = Scene(star(arms="lanes = 2")), kinds.split()
    left = scene.car("south", "left", 60, lane=1, kind=outer, speed=0)
    right = scene.car("south", "right", 60, lane=2, kind=inner, speed=0)

    Watch(scene).until(lambda: left.x < -20 and right.x > 20, within=45)

    assert scene.simulation.summary()["emergency_stops"] == 0


@pytest.mark.parametrize("has_routes", [True, False])
@pytest.mark.parametrize(
    ("apart_m", "lane_use"), [(100, ["ne", "se"]), (140, ["ne", "ne", "se"])], ids=["two", "three"]
)
def test_no_trip_fails_where_queues_must_swap_lanes_between_signals(apart_m, lane_use, has_routes):
    simulation = Simulation(between_signals(apart_m, lane_use, has_routes))

    simulation.run(1200)

    summary = simulation.summary()
    assert summary["trips_failed"] == summary["emergency_stops"] == 0
    assert summary["trips_completed"] > 200
