"""Puts the scenery and the models into the page."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from sim3d.share.blobs import Blobs, Column
from sim3d.share.limits import TooMuchSceneryError
from sim3d.view.export.parts import Part
from sim3d.view.export.scene import Piece
from sim3d.view.render.mesh import POSITION

# As in `render/mesh.py`: position, normal, colour, finish and detail.
VERTEX = (
    *[Column(1024)] * 3,
    *[Column(64)] * 3,
    *[Column(255)] * 3,
    Column(64),
    *[Column(1024)] * 4,
)
INDEX = (Column(1),)
FAR_M = 1e9  # stands for no limit, which JSON cannot say


def stored(parts: Iterable[Part], blobs: Blobs) -> list[dict[str, Any]]:
    return [
        {
            "vertices": blobs.add_table(mesh.vertices, VERTEX),
            "indices": blobs.add_table(mesh.triangles.reshape(-1, 1), INDEX),
            "ball": _ball(mesh.vertices[:, POSITION]),
            **style._asdict(),
        }
        for mesh, style in parts
    ]


def stored_scenery(
    pieces: Iterable[Piece], blobs: Blobs, most_mb: float = math.inf
) -> list[dict[str, Any]]:
    """A district's parts say where its middle is, and between what distances it is drawn."""
    parts, most_bytes = [], blobs.size_bytes + most_mb * 1e6
    for own, district, distance_m in pieces:
        seen = district and {
            "middle": (district.x, district.y, 0),
            "beyond_m": max(district.beyond_m, -FAR_M),
            "range_m": min(district.range_m, FAR_M),
        }
        parts += [part | {"district": seen} for part in stored(own, blobs)]
        if blobs.size_bytes > most_bytes:
            raise TooMuchSceneryError(distance_m)
    return parts


def _ball(points: np.ndarray) -> list[float]:
    """The middle and the radius of one that holds them all."""
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    return np.append((low + high) / 2, np.linalg.norm(high - low) / 2 + 0.1).round(2).tolist()
