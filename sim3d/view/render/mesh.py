"""Flat-shaded, vertex-coloured triangles as numpy arrays. Metres; x east, y north, z up."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Colour = tuple[float, float, float]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# The columns of a vertex. What FINISH and DETAIL mean is up to the shader that draws it.
POSITION, NORMAL, COLOUR, FINISH, DETAIL = slice(0, 3), slice(3, 6), slice(6, 9), 9, slice(10, 14)
COLUMNS = 14


def rgb(code: int) -> Colour:
    """A colour from its 0xRRGGBB code."""
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255


def shade(colour: Colour, factor: float) -> Colour:
    red, green, blue = (min(1.0, part * factor) for part in colour)
    return red, green, blue


@dataclass(frozen=True)
class Mesh:
    """Triangles run counter-clockwise as seen from outside."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.uint32]

    def part(self, chosen: np.ndarray) -> "Mesh":
        """Some of its triangles."""
        used, triangles = np.unique(self.triangles[chosen], return_inverse=True)
        return Mesh(self.vertices[used], triangles.reshape(-1, 3).astype(np.uint32))

    def copies(self, places: ArrayLike) -> "Mesh":
        """One copy for each row of x, y, z, heading and scale."""
        x, y, z, heading, scale = np.asarray(places, np.float32).reshape(-1, 5).T[:, :, None]
        vertices = np.tile(self.vertices, (len(x), 1, 1))
        cos, sin = np.cos(heading), np.sin(heading)
        for column in (POSITION.start, NORMAL.start):
            ahead, left = self.vertices[:, column], self.vertices[:, column + 1]
            vertices[..., column] = ahead * cos - left * sin
            vertices[..., column + 1] = ahead * sin + left * cos
        vertices[..., POSITION] *= scale[..., None]
        vertices[..., POSITION] += np.stack([x, y, z], axis=-1)
        starts = np.arange(len(x), dtype=np.uint32)[:, None, None] * len(self.vertices)
        return Mesh(vertices.reshape(-1, COLUMNS), (self.triangles + starts).reshape(-1, 3))


EMPTY = Mesh(np.zeros((0, COLUMNS), np.float32), np.zeros((0, 3), np.uint32))


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = [EMPTY, *meshes]
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]], dtype=np.uint32)
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.triangles + at for part, at in zip(parts, starts, strict=True)]),
    )


def faces(corners: ArrayLike, colours: ArrayLike, details: ArrayLike = 0.0) -> Mesh:
    """Convex faces from an array of (face, corner, xyz), with a colour for all or for each."""
    points = np.asarray(corners, np.float64)
    if not points.size:
        return EMPTY
    count, sides, _ = points.shape
    spokes = points[:, 1:] - points[:, :1]
    normals = np.cross(spokes[:, :-1], spokes[:, 1:]).sum(axis=1)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    vertices = np.zeros((count, sides, COLUMNS), np.float32)
    vertices[..., POSITION] = points
    vertices[..., NORMAL] = normals[:, None]
    vertices[..., COLOUR] = np.reshape(colours, (-1, 1, 3))
    vertices[..., DETAIL] = details
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
    triangles = fan + np.arange(count)[:, None, None] * sides
    return Mesh(vertices.reshape(-1, COLUMNS), triangles.reshape(-1, 3).astype(np.uint32))
