"""Simple solids and outlines, from which models and scenery are put together."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from sim3d.view.render.mesh import Colour, Floats, Mesh, faces, join

Span = tuple[float, float]


class Builder:
    """Collects faces, and turns them all into one mesh at the end, which is quick."""

    def __init__(self) -> None:
        self._by_sides: dict[int, list[tuple[Floats, Colour]]] = defaultdict(list)

    def faces(self, corners: ArrayLike, colour: Colour) -> None:
        """Add one convex face, or an array of them."""
        points = np.asarray(corners, np.float64)
        sides = points.shape[-2]
        self._by_sides[sides].append((points.reshape(-1, sides, 3), colour))

    def loft(
        self, rings: ArrayLike, colour: Colour, *, top: bool = True, base: bool = False
    ) -> None:
        """Skin a stack of rings, each counter-clockwise as seen from the next."""
        stack = np.asarray(rings, np.float64)
        self.faces(skin(stack), colour)
        if top:
            self.faces(stack[-1], colour)
        if base:
            self.faces(stack[0, ::-1], colour)

    def box(self, x: Span, y: Span, z: Span, colour: Colour) -> None:
        outline = rectangle(x, y)
        self.loft([at(outline, z[0]), at(outline, z[1])], colour, base=z[0] > 0)

    def rod(
        self, start: ArrayLike, end: ArrayLike, radii_m: Span, colour: Colour, sides: int = 6
    ) -> None:
        """A prism, tapered if its two radii differ."""
        ends = np.array([start, end], np.float64)
        axis = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
        first = np.cross((0, 0, 1) if abs(axis[2]) < 0.9 else (0, 1, 0), axis)
        first /= np.linalg.norm(first)
        ring = circle(1.0, sides) @ np.array([first, np.cross(axis, first)])
        rings = [ends[0] + ring * radii_m[0], ends[1] + ring * radii_m[1]]
        self.loft(rings, colour, base=ends[0, 2] > 0)

    def mesh(self) -> Mesh:
        return join(
            faces(
                np.concatenate([points for points, _ in batch]),
                np.repeat([colour for _, colour in batch], [len(p) for p, _ in batch], axis=0),
            )
            for batch in self._by_sides.values()
        )


def following(ring: Floats) -> Floats:
    """Each point's successor round a ring, or round each ring of a stack."""
    return np.concatenate([ring[..., 1:, :], ring[..., :1, :]], axis=-2)


def skin(rings: ArrayLike) -> Floats:
    """The quads between each ring and the next, each from its lower left corner."""
    stack = np.asarray(rings, np.float64)
    turned = following(stack)
    return np.stack([stack[:-1], turned[:-1], turned[1:], stack[1:]], axis=2).reshape(-1, 4, 3)


def at(outline: ArrayLike, z: ArrayLike) -> Floats:
    """Points in plan, lifted to a height."""
    plan = np.asarray(outline, np.float64)
    points = np.empty((*plan.shape[:-1], 3))
    points[..., :2], points[..., 2] = plan, z
    return points


def circle(radius_m: float, sides: int) -> Floats:
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return radius_m * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def rectangle(x: Span, y: Span) -> Floats:
    (west, east), (south, north) = sorted(x), sorted(y)
    return np.array([(west, south), (east, south), (east, north), (west, north)])


def lefts(line: Floats, *, closed: bool = False) -> Floats:
    """For each point, the step that moves both of its segments one metre to their left."""
    steps = following(line) - line if closed else np.diff(line, axis=0)
    sides = steps[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*steps.T), 1e-9)[:, None]
    before = np.concatenate([sides[-1:], sides[:-1]] if closed else [sides[:1], sides])
    after = sides if closed else np.concatenate([sides, sides[-1:]])
    # The limit keeps a hairpin from throwing a spike.
    return (before + after) / np.maximum(1 + (before * after).sum(axis=1), 0.25)[:, None]


def inset(outline: Floats, by_m: float) -> Floats:
    """A counter-clockwise outline with every side moved inwards."""
    return outline + lefts(outline, closed=True) * by_m


def ribbon(line: ArrayLike, right_m: float, left_m: float) -> Floats:
    """Quads in plan along a line, between two offsets to its left."""
    points = np.asarray(line, np.float64)
    sideways = lefts(points)
    right, left = points + sideways * right_m, points + sideways * left_m
    return np.stack([right[:-1], right[1:], left[1:], left[:-1]], axis=1)


def panel(quad: Floats, across: Span, up: Span, proud_m: float = 0.012) -> Floats:
    """A share of a quad, standing just proud of it: a window, a lamp, a door."""
    u, v = rectangle(across, up).T[:, :, None]
    points = (quad[0] * (1 - u) + quad[1] * u) * (1 - v) + (quad[3] * (1 - u) + quad[2] * u) * v
    normal = np.cross(quad[2] - quad[0], quad[3] - quad[1])
    return points + normal / np.linalg.norm(normal) * proud_m


def triangulate(
    areas: Sequence[BaseGeometry] | NDArray[np.object_],
) -> tuple[Floats, NDArray[np.intp]]:
    """Counter-clockwise triangles in plan, and which of the areas each belongs to."""
    meshes = shapely.constrained_delaunay_triangles(np.array(areas, object))
    corners = shapely.get_coordinates(shapely.orient_polygons(meshes)).reshape(-1, 4, 2)[:, :3]
    return corners, np.repeat(np.arange(len(areas)), shapely.get_num_geometries(meshes))
