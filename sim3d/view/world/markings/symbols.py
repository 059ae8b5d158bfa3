"""Pictures and words for the road, each as quads that lie ahead and inwards of a place."""

from functools import cache

import numpy as np

from sim3d.view.render.mesh import Floats
from sim3d.view.render.solids import circle, ribbon

Line = list[tuple[float, float]]


def _wheel(x: float) -> Line:
    ring = (circle(0.36, 8) + np.array([x, -0.25])).tolist()
    return [*ring, ring[0]]


# Centre lines, to the right and up, in a box from -1 to 1.
BICYCLE: list[Line] = [
    *(_wheel(-0.6), _wheel(0.6)),
    [(-0.6, -0.25), (-0.25, 0.3), (0.42, 0.3)],
    [(-0.6, -0.25), (-0.05, -0.25), (0.42, 0.3)],
    [(-0.05, -0.25), (-0.3, 0.5)],
    [(-0.48, 0.5), (-0.12, 0.5)],
    [(0.6, -0.25), (0.33, 0.58), (0.58, 0.62)],
]
BUS: list[Line] = [
    [(-0.95, -0.85), (-0.95, 1), (-0.63, 1), (-0.53, 0.55), (-0.63, 0.05), (-0.95, 0.05)],
    [(-0.63, 0.05), (-0.5, -0.45), (-0.63, -1), (-1.0, -1)],
    [(-0.22, 1.05), (-0.22, -0.7), (-0.1, -1), (0.1, -1), (0.22, -0.7), (0.22, 1.05)],
    [
        (0.93, 0.65),
        (0.83, 1),
        (0.62, 1),
        (0.5, 0.55),
        (0.95, -0.5),
        (0.83, -1),
        (0.6, -1),
        (0.5, -0.65),
    ],
]
_SYMBOLS = {"bicycle": (BICYCLE, 0.085, (0.66, 1.15)), "bus": (BUS, 0.13, (0.95, 1.1))}


@cache
def symbol(name: str, hand: int) -> Floats:
    """Stretched along the road, as it must be to be read from a seat."""
    lines, stroke, size_m = _SYMBOLS[name]
    quads = np.concatenate([ribbon(line, -stroke / 2, stroke / 2) for line in lines]) * size_m
    return np.stack([quads[..., 1], -hand * quads[..., 0]], axis=-1)
