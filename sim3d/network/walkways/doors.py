"""Puts doors along the sidewalks and footpaths, for people's errands to start and end at."""

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.jit import Table, new_table
from sim3d.network.layout.land import park_areas
from sim3d.network.layout.survey import Survey
from sim3d.network.layout.walkways import benches_of
from sim3d.network.tables.rows import DOOR, Connection, Tables, Walkway
from sim3d.network.tables.runs import joined, rows_of_runs

SPACING_M = 18.0
DEPTH_M = 1.5  # behind the sidewalk, where people come out of sight
CLEAR_OF_KERB_M = 7.0  # along the sidewalk, from where people wait to cross
FORECOURT_M = 1.0  # from there to a wall, at most
CLEAR_OF_PATH_M = 2.0  # or of a square or a bench
YARD_M = 3.0  # behind a door, free of any other sidewalk
PATH_FORECOURT_M = 4.0  # from a footpath's edge to a wall, at most
DOORS_APART_M, EDGE_M = 6.0, 0.3
STRAIGHT = 0.99  # the cosine of a bend that has no room for a door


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
    walls = shapely.STRtree([shapely.Polygon(b.outline, b.holes) for b in survey.buildings])
    doors = doors[np.unique(walls.query(inside, "dwithin", FORECOURT_M)[0])]
    return _apart(doors, _in_walls(_beside_footpaths(tables), walls, survey))


def _beside_footpaths(tables: Tables) -> Table:
    """Places for doors, on both edges of each."""
    walks = tables.sidewalks
    has_doors = (walks["sort"] == Walkway.FOOTPATH) & ~walks["is_steps"] & ~walks["is_remote"]
    counts = np.rint(walks["path"]["length"] / SPACING_M).astype(int) * has_doors
    own, places = np.repeat(rows_of_runs(np.zeros_like(counts), counts), 2, axis=1)
    paths, side = walks["path"][own], np.resize([1.0, -1.0], len(own))
    along = (places + 0.5) * paths["length"] / counts[own]
    rows, share = np.divmod(along * paths["samples_per_m"], 1)
    near, far = (tables.samples[paths["first_sample"] + rows.astype(int) + n] for n in (0, 1))
    dx, dy, half_m = side * near["dy"], -side * near["dx"], walks["half_width"][own]
    x, y = (near[n] + share * (far[n] - near[n]) - d * half_m for n, d in (("x", dx), ("y", dy)))
    doors = new_table(len(own), DOOR, x=x, y=y, dx=dx, dy=dy, sidewalk=own, along=along, side=side)
    return doors[near["dx"] * far["dx"] + near["dy"] * far["dy"] > STRAIGHT]


def _in_walls(doors: Table, walls: shapely.STRtree, survey: Survey) -> Table:
    """Those that face a wall over open ground, moved back to it."""
    hand, forecourt_m = survey.hand, np.full(len(doors), np.inf)
    ways_in = _ways_in(doors, PATH_FORECOURT_M, hand)
    own, wall = walls.query(ways_in, "intersects")
    met = shapely.intersection(ways_in[own], walls.geometries[wall])
    np.fmin.at(forecourt_m, own, shapely.distance(_behind(doors[own], 0.0, hand), met))
    doors["forecourt"] = forecourt_m
    is_indoors = walls.query(_behind(doors, -EDGE_M, hand), "within")[0]  # in a passage
    doors = np.delete(doors, np.r_[is_indoors, np.flatnonzero(np.isinf(forecourt_m))])
    ways_in = _ways_in(doors, doors["forecourt"] + DEPTH_M, hand)
    benches = [shapely.Point(each.at) for each in benches_of(survey.footways, hand)]
    in_the_way = shapely.STRtree([*survey.roadways, *benches])
    doors = np.delete(doors, in_the_way.query(ways_in, "dwithin", CLEAR_OF_PATH_M)[0])
    doors["x"] -= doors["dx"] * doors["forecourt"]
    doors["y"] -= doors["dy"] * doors["forecourt"]
    return doors[np.unique(walls.query(_behind(doors, DEPTH_M, hand), "within")[0])]


def _ways_in(doors: Table, length_m: float | Points, hand: int) -> Table:
    ends = [shapely.get_coordinates(_behind(doors, each, hand)) for each in (0.0, length_m)]
    return np.asarray(shapely.linestrings(np.stack(ends, axis=1)))


def _apart(doors: Table, more: Table) -> Table:
    """Where two walkways pass one wall, only the first has a door there."""
    both = np.concatenate([doors, more], dtype=DOOR)
    points = _behind(both, 0.0, 1)
    later, other = shapely.STRtree(points).query(points[len(doors) :], "dwithin", DOORS_APART_M)
    later += len(doors)
    is_alike = sum(both[name][later] * both[name][other] for name in ("dx", "dy")) > 0
    return np.delete(both, later[(other < later) & is_alike])


def _behind(doors: Table, distance_m: float | Points, hand: int) -> Table:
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
    is_plain = (alignment > STRAIGHT) & (abs(at("z", along)) < 0.2)
    along = along[(apart_m > CLEAR_OF_KERB_M) & is_plain]
    dx, dy = at("dy", along), -at("dx", along)  # the road is on the right
    half_m = sidewalk["half_width"]
    if sidewalk["width_count"]:
        half_m = tables.walk_widths["half_width"][
            sidewalk["first_width"] + (along * path["samples_per_m"]).astype(int)
        ]
    x, y = (at(name, along) - d * half_m for name, d in (("x", dx), ("y", dy)))
    return new_table(len(along), DOOR, x=x, y=y, dx=dx, dy=dy, sidewalk=index, along=along, side=1)
