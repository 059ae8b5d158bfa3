"""Puts doors along the backs of the sidewalks, for people's errands to start and end at."""

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.jit import Table, new_table
from sim3d.network.layout.land import park_areas
from sim3d.network.layout.survey import Survey
from sim3d.network.roads.outlines import polygons_of
from sim3d.network.tables.rows import DOOR, Connection, Tables
from sim3d.network.tables.runs import joined

SPACING_M = 18.0
DEPTH_M = 1.5  # behind the sidewalk, where people come out of sight
CLEAR_OF_KERB_M = 7.0  # along the sidewalk, from where people wait to cross
FORECOURT_M = 1.0  # from there to a wall, at most
CLEAR_OF_PATH_M = 2.0  # or of a square or a bench
YARD_M = 3.0  # behind a door, free of any other sidewalk


def find_doors(tables: Tables, survey: Survey) -> Table:
    """The doors, in order of sidewalk. None is in a park, on a bridge or backed by a road.

    Where the level has buildings of its own, each door leads into one.
    """
    level, hand = survey.level, survey.hand
    parks = shapely.multipoints(np.reshape(level.parks, (-1, 2)) * (1, hand))
    found = (_along(tables, index, parks).tobytes() for index in range(len(survey.kerb_lines)))
    doors = joined(found, DOOR)
    least_m = min((leg.section.left.depth_m for leg in survey.legs), default=0.0)
    reach_m = least_m + YARD_M - 0.5
    yards = _behind(doors, YARD_M, hand)
    doors = np.delete(doors, shapely.STRtree(survey.roadways).query(yards, "dwithin", reach_m)[0])
    inside = _behind(doors, DEPTH_M, hand)
    is_open = shapely.STRtree(survey.open_ground).query(inside, "dwithin", CLEAR_OF_PATH_M)[0]
    doors, inside = np.delete(doors, is_open), np.delete(inside, is_open)
    if not survey.buildings:
        return np.delete(doors, shapely.STRtree(park_areas(level)).query(inside, "within")[0])
    walls = shapely.STRtree(polygons_of([building.outline for building in survey.buildings]))
    return doors[np.unique(walls.query(inside, "dwithin", FORECOURT_M)[0])]


def _behind(doors: Table, distance_m: float, hand: int) -> Table:
    x, y = doors["x"] - doors["dx"] * distance_m, doors["y"] - doors["dy"] * distance_m
    return shapely.points(x, y * hand)


def _along(tables: Tables, index: int, parks: shapely.Geometry) -> Table:
    sidewalk = tables.sidewalks[index]
    path = sidewalk["path"]
    samples = tables.samples[path["first_sample"] :][: path["sample_count"]]
    if sidewalk["is_loop"] and not shapely.is_empty(parks):
        ring = shapely.LinearRing(np.c_[samples["x"], samples["y"]])
        if ring.is_ccw and shapely.Polygon(ring).intersects(parks):
            return new_table(0, DOOR)
    count = int(path["length"] // SPACING_M)
    along = (np.arange(count) + 0.5) * path["length"] / max(count, 1)
    rows = np.arange(len(samples), dtype=float)

    def at(column: str, distances: Points) -> Points:
        return np.interp(distances * path["samples_per_m"], rows, samples[column])

    own = tables.kerbs[sidewalk["first_kerb"] :][: sidewalk["kerb_count"]]
    kerbs = own["along"][own["connection"] == Connection.CROSSWALK]
    apart_m = np.abs(along[:, None] - kerbs)
    apart_m = np.minimum(apart_m, path["length"] - apart_m).min(axis=1, initial=np.inf)
    alignment = sum(at(column, along - 2) * at(column, along + 2) for column in ("dx", "dy"))
    along = along[(apart_m > CLEAR_OF_KERB_M) & (alignment > 0.99) & (abs(at("z", along)) < 0.2)]
    dx, dy = at("dy", along), -at("dx", along)  # the road is on the right
    half_m = sidewalk["half_width"]
    if sidewalk["width_count"]:
        half_m = tables.walk_widths["half_width"][
            sidewalk["first_width"] + (along * path["samples_per_m"]).astype(int)
        ]
    x, y = (at(name, along) - d * half_m for name, d in (("x", dx), ("y", dy)))
    return new_table(len(along), DOOR, x=x, y=y, dx=dx, dy=dy, sidewalk=index, along=along)
