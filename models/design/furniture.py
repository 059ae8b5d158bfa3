"""Things that stand in streets and parks, and the two that show what agents sense."""

import numpy as np

from design.model import Model
from sim3d.view.mesh import rgb
from sim3d.view.solids import at, circle, rectangle

IRON, WOOD, STONE, WATER = rgb(0x3B4348), rgb(0xB07C4B), rgb(0xDDD6C8), rgb(0x69B7D9)


def lamp() -> Model:
    """Its arm reaches towards +x, over the road."""
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 6.0), (0.09, 0.05), IRON, sides=5)
    model.of().rod((0, 0, 5.95), (1.2, 0, 6.35), (0.045, 0.035), IRON, sides=4)
    model.of().box((1.05, 1.75), (-0.14, 0.14), (6.3, 6.41), IRON)
    model.of("bright").faces(at(rectangle((1.15, 1.7), (-0.1, 0.1)), 6.285)[::-1], rgb(0xFFF6DA))
    return model


def bench() -> Model:
    model = Model()
    model.of().box((-0.25, 0.25), (-0.85, 0.85), (0.41, 0.46), WOOD)
    model.of().box((-0.26, -0.21), (-0.85, 0.85), (0.56, 0.86), WOOD)
    for y in (-0.68, 0.68):
        model.of().box((0.14, 0.2), (y - 0.03, y + 0.03), (0, 0.41), IRON)
        model.of().box((-0.3, -0.24), (y - 0.03, y + 0.03), (0, 0.82), IRON)
    return model


def litter_bin() -> Model:
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 0.8), (0.21, 0.26), rgb(0x3E6B55))
    model.of().rod((0, 0, 0.8), (0, 0, 0.92), (0.28, 0.18), IRON)
    return model


def fountain() -> Model:
    model = Model()
    basin = ((3.2, 0), (3.2, 0.55), (2.8, 0.55), (2.8, 0.4))
    model.of().loft([at(circle(r, 12), z) for r, z in basin], STONE, top=False)
    model.of().faces(at(circle(2.8, 12), 0.4), WATER)
    bowl = ((0.55, 0.4), (0.3, 1.3), (1.3, 1.7), (1.3, 1.82))
    model.of().loft([at(circle(r, 8), z) for r, z in bowl], STONE)
    model.of().faces(at(circle(1.15, 8), 1.84), WATER)
    jet = ((0.08, 1.84), (0.12, 2.7), (0.42, 2.85), (0.15, 3.15))
    model.of("bright").loft([at(circle(r, 6), z) for r, z in jet], rgb(0xD8F0FA))
    return model


def obstacle() -> Model:
    """A striped block, one metre each way, which the view stretches to size."""
    model, plan = Model(), rectangle((-0.5, 0.5), (-0.5, 0.5))
    for band, low in enumerate(np.arange(5) / 5):
        colour = rgb(0xF7F5F0 if band % 2 else 0xF26B1D)
        model.of().loft([at(plan, low), at(plan, low + 0.2)], colour, top=band == 4)
    return model


def ray() -> Model:
    """A bar from the origin to x = 1, which the view stretches along a ray."""
    model = Model()
    model.of("marker").rod((0, 0, 0), (1, 0, 0), (0.7, 0.7), rgb(0xFFFFFF), sides=4)
    return model


MODELS = {
    "lamp": lamp,
    "bench": bench,
    "litter_bin": litter_bin,
    "fountain": fountain,
    "obstacle": obstacle,
    "ray": ray,
}
