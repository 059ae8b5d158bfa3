"""Draws what never moves: the roadway, its kerbs and its lane lines."""

import math
from itertools import pairwise

import numpy as np
import shapely

from sim3d.network.layout.shapes import Layout, Street
from sim3d.terminal.canvas import Canvas, Window

MAX_MARKED_ROW_M = 3.5  # in taller rows, lanes no longer have a row each


def draw_ground(layout: Layout, window: Window) -> Canvas:
    canvas = Canvas.blank(window)
    x, y = window.centres(border=1)
    view = shapely.box(x.min(), y.min(), x.max(), y.max())
    shapes = np.array(layout.roadways)
    seen = shapely.intersects(shapes, view)
    streets = [street for street, is_seen in zip(layout.streets, seen, strict=False) if is_seen]
    # However far out the view is, a road is at least one cell wide.
    thin = [
        shapely.LineString(street.centre).buffer(window.row_m * 0.51, cap_style="flat")
        for street in streets
    ]
    road = shapely.contains_xy(shapely.union_all([*shapes[seen], *thin]), x, y)
    mouths = [mouth for street in streets for mouth in _mouths(street, window)]
    is_open = shapely.contains_xy(shapely.union_all(mouths), x, y)[1:-1, 1:-1]

    inside = road[1:-1, 1:-1]
    along, beside = road[:-2, 1:-1] | road[2:, 1:-1], road[1:-1, :-2] | road[1:-1, 2:]
    for where, character in ((along, "-"), (beside, "|"), (along & beside, "+")):
        canvas.fill(where & ~inside & ~is_open, character, "kerb")
    canvas.fill(inside, " ", "road")
    if window.row_m <= MAX_MARKED_ROW_M:
        islands = shapely.union_all([island.area for island in layout.islands])
        canvas.fill(shapely.contains_xy(islands, x, y)[1:-1, 1:-1], "+", "kerb")
        for street in streets:
            _mark_lanes(canvas, street)
    return canvas


def _mouths(street: Street, window: Window) -> list[shapely.Polygon]:
    """Where a street runs off the map, and no kerb closes it."""
    ends = (street.centre[0], street.centre[1]), (street.centre[-1], street.centre[-2])
    return [
        shapely.LineString(
            [end, end + (end - inner) / math.dist(end, inner) * 2 * window.row_m]
        ).buffer(street.half_width_m + window.row_m, cap_style="flat")
        for (end, inner), junction in zip(ends, street.ends, strict=True)
        if junction is None
    ]


def _mark_lanes(canvas: Canvas, street: Street) -> None:
    """Lines go only in cells that no lane's traffic runs through."""
    lanes = {cell for lane in street.lanes for cell in _cells(canvas.window, street, lane.left_m)}
    for right, left in pairwise(street.lanes):
        is_centre = right.forward != left.forward
        cells = _cells(canvas.window, street, (right.left_m + left.left_m) / 2)
        for (row, column), is_level in cells.items():
            is_dash = (column // 2 if is_level else row) % 2 == 0
            is_free = (row, column) not in lanes and canvas.style_at(row, column) == "road"
            if is_free and is_centre:
                canvas.put(row, column, "." if is_level else ":", "centre_line")
            elif is_free and is_dash:
                canvas.put(row, column, ".", "line")


def _cells(window: Window, street: Street, left_m: float) -> dict[tuple[int, int], bool]:
    """The cells under a line along a street, each with whether the line is nearer level there."""
    line = shapely.LineString(street.centre).offset_curve(left_m).segmentize(window.column_m / 2)
    points = shapely.get_coordinates(line)
    steps = np.abs(np.diff(points, axis=0))
    return {
        window.cell_of(*points[index]): bool(steps[index, 0] > steps[index, 1])
        for index in np.flatnonzero(window.holds(points[:-1, 0], points[:-1, 1], window.row_m))
    }
