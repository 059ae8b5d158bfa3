"""Lines with heights, as rows of x, y and z: splitting them, and laying strips beside them."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.parts import Flags, polygons

LEVEL_M = 1e-4  # a height this small is the ground's
SMOOTH_M = 0.02  # how far a simplified curve may stray
CLIMB_STEP_M = 1.0


def is_off_level(heights: Points) -> Flags:
    """For each segment of a line, whether it is above or below the ground."""
    off = np.abs(heights) > LEVEL_M
    return off[:-1] | off[1:]


def runs(chosen: Flags) -> list[slice]:
    """The points of each unbroken run of chosen segments."""
    changes = np.flatnonzero(np.diff(np.concatenate([[False], chosen, [False]])))
    return [slice(first, last + 1) for first, last in changes.reshape(-1, 2).tolist()]


def subdivided(line: Points, chosen: Flags, step_m: float) -> Points:
    """The same line, with the chosen segments cut into pieces no longer than a step."""
    lengths_m = np.diff(polyline.stations(line[:, :2]))
    counts = np.where(chosen, np.maximum(np.ceil(lengths_m / step_m - 1e-6), 1), 1).astype(int)
    marks = np.concatenate([[0], counts.cumsum()])
    return np.stack([np.interp(np.arange(marks[-1] + 1), marks, each) for each in line.T], axis=1)


def thinned(points: Points, heights: Points) -> tuple[Points, Points]:
    """Without the points that hardly bend it. Off the level, enough stay to follow its height."""
    numbered = shapely.LineString(np.c_[points, np.arange(len(points))])
    simple = numbered.simplify(SMOOTH_M, preserve_topology=False)
    kept, is_off = np.zeros(len(points), bool), is_off_level(heights)
    kept[shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)] = True
    kept[1:] |= is_off & (np.diff(polyline.stations(points) // CLIMB_STEP_M) > 0)
    kept[1:-1] |= is_off[:-1] != is_off[1:]
    kept[[0, -1]] = True
    return points[kept], heights[kept]


def strip(line: Points, right_m: float, left_m: float | Points) -> Points:
    """A counter-clockwise quad for each segment, between two offsets to its left."""
    sideways = np.c_[polyline.left_of(polyline.directions(line[:, :2])), np.zeros(len(line))]
    right, left = line + sideways * right_m, line + sideways * np.reshape(left_m, (-1, 1))
    return np.stack([right[:-1], right[1:], left[1:], left[:-1]], axis=1)


def walked_edges(sidewalk: Sidewalk) -> tuple[Points, Points]:
    """The front and the back of the part that is walked on, point for point."""
    if sidewalk.front is not None and sidewalk.back is not None:
        return sidewalk.front, sidewalk.back
    kerb, verge_m = sidewalk.kerb, sidewalk.verge_m
    return polyline.offset(kerb, verge_m), polyline.offset(kerb, verge_m + sidewalk.width_m)


def depths_m(sidewalk: Sidewalk, points: Points) -> Points:
    """Two rows: from some points of its kerb to the front, and to the back, of the walked part."""
    if sidewalk.front is None:
        return np.outer(
            (sidewalk.verge_m, sidewalk.verge_m + sidewalk.width_m), [1.0] * len(points)
        )
    edges = np.array([shapely.LineString(edge) for edge in walked_edges(sidewalk)], object)
    return np.asarray(shapely.distance(edges[:, None], shapely.points(points[:, :2])))


def between(first: Points, second: Points) -> BaseGeometry:
    """The ground between two lines that run side by side."""
    whole = shapely.make_valid(shapely.Polygon(np.concatenate([first, second[::-1]])))
    return shapely.MultiPolygon([p for part in shapely.get_parts(whole) for p in polygons(part)])


def sidewalk_reach_m(layout: Layout) -> float:
    """From the kerb to the back of the widest sidewalk."""

    def reach_m(each: Sidewalk) -> float:
        if each.back is None:
            return each.verge_m + each.width_m
        kerb = shapely.LineString(each.kerb)
        shapely.prepare(kerb)
        return float(shapely.length(shapely.shortest_line(kerb, shapely.points(each.back))).max())

    return max(map(reach_m, layout.sidewalks), default=0.0)
