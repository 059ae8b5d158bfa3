"""The times to each gate are the least that the lanes and turns allow."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csgraph

from sim3d import Simulation
from sim3d.level import grid_text, parse_level
from sim3d.network.tables.rows import CHANGE_S, TIGHT_M
from sim3d.network.vehicle_kinds import CAR


def seconds_between_lanes(world):
    """On empty streets: from the start of each lane to the start of each that follows it."""
    lanes, seconds = world.lanes, np.full((len(world.lanes),) * 2, np.inf)
    for turn in world.turns[world.turn_access >> CAR & 1 == 1]:
        own, movement = lanes[turn["from_lane"]], world.movements[turn["movement"]]
        for lane in range(own["open_from"][CAR], own["open_to"][CAR] + 1):
            changes, hardness = (
                abs(lane - turn["from_lane"]),
                (TIGHT_M / own["path"]["length"]) ** 2,
            )
            if changes <= lanes["most_changes"][lane] and not movement["is_for_cars"]:
                time = world.ways["free_time"][own["way"]] + movement["free_time"]
                time += changes * CHANGE_S * (1 + hardness)
                seconds[lane, turn["to_lane"]] = min(seconds[lane, turn["to_lane"]], time)
    return seconds


@settings(max_examples=3)
@given(blocks=st.integers(1, 4), lanes=st.integers(1, 2))
def test_the_times_to_every_gate_are_those_of_the_quickest_way(blocks, lanes):
    trips = {"population.routing": "trips", "population.pedestrians": 0}
    world = Simulation(parse_level(grid_text(blocks, lanes=lanes), overrides=trips))._world
    between = csgraph.dijkstra(seconds_between_lanes(world))
    costs = world.route_costs.reshape(-1, len(world.gates), len(world.lanes))

    for gate, found in zip(world.gates, costs[world.run["route_class"][0, CAR]], strict=True):
        to_exit = between[:, world.lanes["way"] == gate["exit_way"]].min(axis=1)
        np.testing.assert_allclose(found, to_exit + world.ways["free_time"][gate["exit_way"]])
