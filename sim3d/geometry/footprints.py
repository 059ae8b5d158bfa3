"""Footprints are oriented boxes. These kernels test them against each other and against rays."""

import math
from typing import NamedTuple

from sim3d.geometry.polyline import Points
from sim3d.jit import Record, Table, entry_point, kernel, new_table, record_type

# (dx, dy) is the unit direction of the length. Only the spatial index looks at the height.
BOX = record_type(
    x=float, y=float, z=float, dx=float, dy=float, half_length=float, half_width=float
)


class Ray(NamedTuple):
    """A straight ray with a width, so that it cannot slip past a thing that a body would hit."""

    x: float
    y: float
    z: float
    dx: float
    dy: float
    length: float
    half_width: float


def boxes(centres: Points, directions: Points, length_m: float, width_m: float) -> Table:
    table = new_table(len(centres), BOX, half_length=length_m / 2, half_width=width_m / 2)
    table["x"], table["y"] = centres.T
    table["dx"], table["dy"] = directions.T
    return table


@kernel
def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@kernel
def extent(box: Record, dx: float, dy: float) -> float:
    """How far a box reaches from its centre in a unit direction."""
    along, across = box.dx * dx + box.dy * dy, box.dx * dy - box.dy * dx
    return box.half_length * abs(along) + box.half_width * abs(across)


@kernel
def _gap_beyond_sides(box: Record, other: Record) -> float:
    x, y = other.x - box.x, other.y - box.y
    along = abs(x * box.dx + y * box.dy) - box.half_length - extent(other, box.dx, box.dy)
    across = abs(y * box.dx - x * box.dy) - box.half_width - extent(other, -box.dy, box.dx)
    return max(along, across)


@kernel
def _gap_at_least(first: Record, second: Record) -> float:
    """A lower bound on the distance between two boxes; negative exactly when they overlap."""
    return max(_gap_beyond_sides(first, second), _gap_beyond_sides(second, first))


@kernel
def overlap(first: Record, second: Record) -> bool:
    return _gap_at_least(first, second) < 0


@entry_point
def last_overlapping(sweep: Table, others: Table) -> int:
    """The index of the last box of `sweep` that overlaps any of `others`, or -1."""
    for index in range(len(sweep) - 1, -1, -1):
        box = sweep[index]
        for place in range(len(others)):
            other = others[place]
            reach = box.half_length + box.half_width + other.half_length + other.half_width
            if (
                abs(box.x - other.x) < reach
                and abs(box.y - other.y) < reach
                and overlap(box, other)
            ):
                return index
    return -1


@kernel
def offset_from(box: Record, x: float, y: float) -> tuple[float, float]:
    """The vector from the box's nearest point to a point; zero inside the box."""
    along = (x - box.x) * box.dx + (y - box.y) * box.dy
    across = (y - box.y) * box.dx - (x - box.x) * box.dy
    along -= min(max(along, -box.half_length), box.half_length)
    across -= min(max(across, -box.half_width), box.half_width)
    return along * box.dx - across * box.dy, along * box.dy + across * box.dx


@kernel
def _slab(start: float, rate: float, half_size: float) -> tuple[float, float]:
    """The span of distances over which a ray lies between two parallel sides."""
    if abs(rate) < 1e-12:
        return (-math.inf, math.inf) if abs(start) <= half_size else (math.inf, -math.inf)
    first, second = (-half_size - start) / rate, (half_size - start) / rate
    return min(first, second), max(first, second)


@kernel
def hit_distance(ray: Ray, box: Record) -> float:
    """How far along the ray its leading edge first touches the box; infinity for a miss."""
    x, y = ray.x - box.x, ray.y - box.y
    if abs(y * ray.dx - x * ray.dy) > ray.half_width + extent(box, -ray.dy, ray.dx):
        return math.inf
    along, across = ray.dx * box.dx + ray.dy * box.dy, ray.dy * box.dx - ray.dx * box.dy
    ends = _slab(x * box.dx + y * box.dy, along, box.half_length + ray.half_width * abs(across))
    sides = _slab(y * box.dx - x * box.dy, across, box.half_width + ray.half_width * abs(along))
    centre, depth = -(x * ray.dx + y * ray.dy), extent(box, ray.dx, ray.dy)
    enters = max(max(ends[0], sides[0]), max(centre - depth, 0.0))
    leaves = min(min(ends[1], sides[1]), min(centre + depth, ray.length))
    return enters if enters <= leaves else math.inf
