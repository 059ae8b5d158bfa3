"""Plants the islands of roundabouts, and signs the way round them."""

import math

import numpy as np
import shapely

from sim3d.network.layout.shapes import Layout, Place
from sim3d.scenery.approaches import Approach
from sim3d.scenery.parts import Prop, Scenery
from sim3d.scenery.pavement import Pavement

APRON_M = 1.3  # paved, and kept clear for the overhang of buses
BED_SHARES = (0.5, 0.66)  # of the island's radius: a ring of flowers
TREE_M = 10.0


def plant_islands(
    scenery: Scenery, layout: Layout, approaches: list[Approach], pavement: Pavement
) -> None:
    for island in (each for each in layout.junctions if each.island_m):
        scenery.islands.append(island)
        radius_m = island.island_m
        if pavement.has_headroom(shapely.Point(island.at).buffer(4), island.z, TREE_M):
            scenery.props.append(
                Prop("tree", *island.at, scale=min(1.15, radius_m / 9), z=island.z)
            )
        scenery.props += _ring("bush", island, radius_m * 0.33, 2.4)
        for share in np.linspace(*BED_SHARES, 4)[1:3]:
            scenery.props += _ring("flowers", island, radius_m * share, 0.9)
        for approach in approaches:
            if approach.lines[0].junction == island.name:
                scenery.props.append(_arrow_sign(island, approach))


def _ring(model: str, island: Place, radius_m: float, spacing_m: float) -> list[Prop]:
    angles = np.linspace(0, math.tau, int(math.tau * radius_m / spacing_m), endpoint=False)
    x, y = island.at[0] + radius_m * np.cos(angles), island.at[1] + radius_m * np.sin(angles)
    return [
        Prop(model, east, north, turn, z=island.z)
        for east, north, turn in np.c_[x, y, angles * 7].tolist()
    ]


def _arrow_sign(island: Place, approach: Approach) -> Prop:
    east, north = np.subtract(approach.lines[0].middle, island.at)
    heading, reach_m = math.atan2(north, east), island.island_m - APRON_M - 0.6
    x, y = island.at[0] + reach_m * math.cos(heading), island.at[1] + reach_m * math.sin(heading)
    model = "turn_right_sign" if approach.hand > 0 else "turn_left_sign"
    return Prop(model, x, y, heading, z=island.z)
