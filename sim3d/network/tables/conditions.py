"""Packs each road's own quality and rates, or else the city's."""

from sim3d.jit import Table
from sim3d.level import Level
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import ROAD, Rows


def pack_conditions(level: Level, legs: list[Leg]) -> Table:
    """A row for each pair of legs, so for each of the layout's streets."""
    rows = Rows(ROAD)
    for leg in legs[::2]:
        own = vars(level.roads[leg.road])
        values = vars(level.settings) | {k: v for k, v in own.items() if v is not None}
        rows.add(
            quality=values["quality"],
            wear=values["wear_per_1000_cars"] / 1e3,
            breakdown_rate=values["breakdowns_per_1000_km"] / 1e6,
            breakdown_time=values["breakdown_s"],
            accident_rate=values["accidents_per_1000_km"] / 1e6,
            accident_time=values["accident_s"],
            is_sheltered=values["sheltered"],
        )
    return rows.table()
