"""A model under construction: named parts that move, made of named materials."""

from collections import defaultdict

import numpy as np

from sim3d.view.render.mesh import Floats
from sim3d.view.render.solids import Builder, Span

Point = tuple[float, float, float]


class Model:
    """The view gives meaning to the names: see `sim3d/view/render/models.py`."""

    def __init__(self) -> None:
        self.pivots: dict[str, Point] = {}
        self.parts: dict[str, dict[str, Builder]] = defaultdict(lambda: defaultdict(Builder))

    def of(self, material: str = "plain", part: str = "body") -> Builder:
        return self.parts[part][material]


def chamfered(x: Span, half_width_m: float, corner_m: float) -> Floats:
    """A rectangle with cut corners. Its sides 0, 2, 4 and 6 face right, ahead, left and back."""
    (back, front), side, cut = x, half_width_m, corner_m
    return np.array(
        [
            (back + cut, -side),
            (front - cut, -side),
            (front, cut - side),
            (front, side - cut),
            (front - cut, side),
            (back + cut, side),
            (back, side - cut),
            (back, cut - side),
        ]
    )


def upright(drawing: Floats, x: float, centre: Span, *, back: bool = False) -> Floats:
    """A drawing stood up at `x`, round a centre in y and z, to be read from ahead or behind."""
    points = np.empty((*np.shape(drawing)[:-1], 3))
    points[..., 0] = x
    points[..., 1:] = np.multiply(drawing, (-1 if back else 1, 1)) + centre
    return points
