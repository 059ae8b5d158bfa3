"""Puts doors along the backs of the sidewalks, for people's errands to start and end at."""

import numpy as np
import shapely

from sim3d.compiling import Table, new_table
from sim3d.geometry.polyline import Points
from sim3d.network.layout import Layout
from sim3d.network.roads import VERGE_M
from sim3d.network.tables import DOOR, Tables

SPACING_M = 18.0
DEPTH_M = 1.5  # behind the sidewalk, where people come out of sight
CLEAR_OF_KERB_M = 7.0  # along the sidewalk, from where people wait to cross
YARD_M = 3.0  # behind a door, free of any other sidewalk


def find_doors(tables: Tables, layout: Layout, hand: int) -> Table:
    """The doors, in order of sidewalk. None is in a park, on a bridge or backed by a road."""
    parks = shapely.multipoints(np.reshape(layout.parks, (-1, 2)) * (1, hand))
    found = [_along(tables, index, parks) for index in range(len(tables.sidewalks))]
    doors = np.concatenate([new_table(0, DOOR), *found])
    width_m = 2 * tables.sidewalks["half_width"].max(initial=0)
    yards = shapely.points(
        doors["x"] - doors["dx"] * YARD_M, (doors["y"] - doors["dy"] * YARD_M) * hand
    )
    reach_m = VERGE_M + width_m + YARD_M - 0.5
    cramped = shapely.STRtree(layout.roadways).query(yards, "dwithin", reach_m)[0]
    return np.delete(doors, cramped)


def _along(tables: Tables, index: int, parks: shapely.Geometry) -> Table:
    sidewalk = tables.sidewalks[index]
    path = sidewalk["path"]
    samples = tables.samples[path["first_sample"] :][: path["sample_count"]]
    if sidewalk["is_loop"]:
        ring = shapely.LinearRing(np.c_[samples["x"], samples["y"]])
        if ring.is_ccw and shapely.Polygon(ring).intersects(parks):
            return new_table(0, DOOR)
    count = int(path["length"] // SPACING_M)
    along = (np.arange(count) + 0.5) * path["length"] / max(count, 1)

    def at(column: str, distances: Points) -> Points:
        return np.interp(distances * path["samples_per_m"], range(len(samples)), samples[column])

    kerbs = tables.kerbs["along"][sidewalk["first_kerb"] :][: sidewalk["kerb_count"]]
    apart_m = np.abs(along[:, None] - kerbs)
    apart_m = np.minimum(apart_m, path["length"] - apart_m).min(axis=1, initial=np.inf)
    alignment = sum(at(column, along - 2) * at(column, along + 2) for column in ("dx", "dy"))
    along = along[(apart_m > CLEAR_OF_KERB_M) & (alignment > 0.99) & (abs(at("z", along)) < 0.2)]
    dx, dy = at("dy", along), -at("dx", along)  # the road is on the right
    x, y = (at(name, along) - d * sidewalk["half_width"] for name, d in (("x", dx), ("y", dy)))
    return new_table(len(along), DOOR, x=x, y=y, dx=dx, dy=dy, sidewalk=index, along=along)
