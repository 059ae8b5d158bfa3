"""Parking, deliveries and bus bays. `Watch` fails on any overlap or jump."""

import numpy as np
import pytest
import shapely

from sim3d import Scene, Simulation
from tests.levels import road, vehicle
from tests.watching import Watch, bodies, first_bus

MIDDLE = shapely.LineString([(0, 0), (250, 0)])
PARKING = ["approaching_bay", "reversing_in", "parked", "waiting_to_pull_out", "leaving_bay"]


def busy(keys="", top="", seed=1, length=250):
    arrivals = (
        'arrivals = [{ gate = "west", per_hour = 500, mix = { car = 3, truck = 1, bicycle = 2 } }]'
    )
    return Simulation(road(keys, length, f"{arrivals}\n{top}"), seed)


def changes_of(simulation):
    changes = {}
    simulation.on_change(lambda change: changes.setdefault(change.id, []).append(change))
    return changes


@pytest.mark.parametrize(
    ("keys", "drive"), [("lane_width_m = 2.8", "right"), ('bike_lanes = "both"', "left")]
)
def test_a_car_reverses_into_a_bay_stays_and_pulls_out(keys, drive):
    simulation = busy(
        f'parking = "both", {keys}', f'settings = {{ parking_s = 40, drive = "{drive}" }}'
    )
    changes = changes_of(simulation)

    def has_been_round():
        return any(set(PARKING) <= {each.dest for each in own} for own in changes.values())

    watch = Watch(simulation).until(has_been_round, within=400)

    kerb_m = simulation.network.layout.roadways[0].bounds[3]
    parked = [
        (now, row) for now in watch.shots[::50] for row in np.flatnonzero(now.state == "parked")
    ]
    assert all(0.1 < kerb_m - abs(now.y[row]) - now.width[row] / 2 < 0.6 for now, row in parked)
    # Its nose swings out, but never over the middle of the road.
    backing = np.concatenate([bodies(now)[now.state == "reversing_in"] for now in watch.shots])
    assert len(backing) and not shapely.intersects(backing, MIDDLE).any()


def test_a_car_that_parks_signals_and_both_the_queue_and_a_cyclist_leave_room_and_get_on():
    keys = 'parking = "both", bike_lanes = "both"'
    simulation = busy(keys, "settings.parking_s = 200", length=400)
    changes, watch = changes_of(simulation), Watch(simulation)

    def held_up():
        now = simulation.snapshot()
        for car in now.id[now.state == "reversing_in"]:
            is_near = (abs(now.x - now.x[now.id == car]) < 45) & (now.y < 0) & (now.speed < 0.5)
            behind = is_near & (now.x < now.x[now.id == car]) & (now.state != "parked")
            kinds = set(now.kind[behind]) - {"pedestrian"}
            if "bicycle" in kinds and len(kinds) > 1:
                return car, now.id[behind & (now.kind != "pedestrian")]
        return None

    car, waiting = watch.until(held_up, within=900) and held_up()
    before = [now for now in watch.shots[-400:] if "approaching_bay" in now.state[now.id == car]]
    assert all(now.indicator[now.id == car] == -1 for now in before[-20:])
    place_m = watch.shots[-1].x[watch.shots[-1].id == car]

    def all_got_on():
        now = simulation.snapshot()
        return (now.x[np.isin(now.id, waiting) & (now.state != "parked")] > place_m).all()

    watch.until(all_got_on, within=120)
    assert "parked" in [each.dest for each in changes[car]]
    assert simulation.summary()["emergency_stops"] == 0


def test_someone_gets_out_of_a_parked_car_and_it_leaves_once_they_are_back():
    simulation = busy('parking = "both"', "settings.parking_s = 60\npopulation.parked = 0.2")
    changes = changes_of(simulation)
    simulation.run(600)

    def times(state):
        return sorted(each.time for own in changes.values() for each in own if each.dest == state)

    assert len(times("entering_door")) >= len(times("parked")) - 2 > 3
    ready, coming = times("waiting_to_pull_out"), times("walking_to_car")
    assert ready and all(back < ready_at for back, ready_at in zip(coming, ready, strict=False))


@pytest.mark.parametrize("share", [0.25, 0.75])
def test_the_share_of_bays_that_is_taken_at_the_start_is_kept_up(share):
    top = f"settings.parking_s = 900\npopulation.parked = {share}"
    simulation = busy('parking = "right"', top, length=320)
    counts = []
    for _ in range(24):
        counts.append(simulation.summary()["parked"])
        simulation.run(150)
    assert counts[0] == pytest.approx(share * 42, abs=7)
    assert np.mean(counts) == pytest.approx(share * 42, rel=0.35)


@pytest.mark.soak
def test_a_van_stops_to_deliver_and_the_others_go_round():
    simulation = busy("deliveries_per_hour = 30, delivery_s = 60", length=400)
    changes = changes_of(simulation)
    watch = Watch(simulation).until(lambda: simulation.summary()["deliveries"] > 0, within=600)

    unloading = [now for now in watch.shots if "unloading" in now.state]
    assert len(unloading) * simulation.tick > 29
    assert all(now.hazard_lights[now.state == "unloading"].all() for now in unloading)
    assert {kind for now in unloading for kind in now.kind[now.state == "unloading"]} == {"truck"}
    assert "passing" in {each.dest for own in changes.values() for each in own}


@pytest.mark.parametrize(("bay", "gets_by"), [("true", True), ("false", False)])
def test_traffic_gets_by_a_bus_in_a_bay(bay, gets_by):
    stops = f"""bus_lines.one = {{ stops = ["well", "mill"] }}
        [bus_stops]
        well = {{ road = "main", towards = "east", at = [150, 0], bay = {bay} }}
        mill = {{ road = "main", towards = "east", at = [400, 0] }}"""
    scene = Scene(road("median_m = 2", top=stops))
    bus = first_bus(scene)
    scene.run(3)
    car = vehicle(scene, "main", "east")
    watch = Watch(scene).until(lambda: bus.x > 220)

    assert "serving_stop" in bus.states or "opening_doors" in bus.states
    assert (car.x > bus.x) == gets_by
    assert (watch.track(bus, "y").min() < -5.5) == gets_by
