"""Things that stand in streets and parks, and those that show what agents sense and intend."""

from itertools import pairwise

import numpy as np

from design.model import Model, upright
from sim3d.view.render.mesh import rgb
from sim3d.view.render.solids import at, circle, rectangle

IRON, WOOD, STONE, WATER = rgb(0x3B4348), rgb(0xB07C4B), rgb(0xDDD6C8), rgb(0x69B7D9)
WHITE = rgb(0xFAFAF7)


def lamp() -> Model:
    """Its arm reaches towards +x, over the road."""
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 6.0), (0.09, 0.05), IRON, sides=5)
    model.of().rod((0, 0, 5.95), (1.2, 0, 6.35), (0.045, 0.035), IRON, sides=4)
    model.of().box((1.05, 1.75), (-0.14, 0.14), (6.3, 6.41), IRON)
    model.of("lamp").faces(at(rectangle((1.15, 1.7), (-0.1, 0.1)), 6.285)[::-1], rgb(0xFFF6DA))
    return model


def bench() -> Model:
    model = Model()
    model.of().box((-0.25, 0.25), (-0.85, 0.85), (0.41, 0.46), WOOD)
    model.of().box((-0.26, -0.21), (-0.85, 0.85), (0.56, 0.86), WOOD)
    for y in (-0.68, 0.68):
        model.of().box((0.14, 0.2), (y - 0.03, y + 0.03), (0, 0.41), IRON)
        model.of().box((-0.3, -0.24), (y - 0.03, y + 0.03), (0, 0.82), IRON)
    return model


def cycle_stand() -> Model:
    """A hoop that runs along the kerb."""
    model, steel = Model(), rgb(0x8E959D)
    hoop = (
        (0, -0.4, 0),
        (0, -0.4, 0.68),
        (0, -0.28, 0.8),
        (0, 0.28, 0.8),
        (0, 0.4, 0.68),
        (0, 0.4, 0),
    )
    for start, end in pairwise(hoop):
        model.of().rod(start, end, (0.03, 0.03), steel, sides=3)
    return model


def post() -> Model:
    """Between a cycle track and the traffic."""
    model = Model()
    model.of().loft(
        [at(rectangle((-0.6 + by, 0.6 - by), (-0.11, 0.11)), by) for by in (0, 0.1)], STONE
    )
    for low, high, colour in ((0.1, 0.62, IRON), (0.62, 0.9, WHITE)):
        model.of("bright").loft([at(circle(0.055, 4), z) for z in (low, high)], colour)
    return model


def barrier() -> Model:
    """Striped boards on trestles, one metre across, which the view stretches to size."""
    model = Model()
    for y in (-0.44, 0.44):
        for x in (-0.3, 0.3):
            model.of().rod((x, y, 0), (0, y, 1.1), (0.022, 0.022), IRON, sides=4)
    for z in ((0.4, 0.6), (0.85, 1.1)):
        for stripe in range(7):
            y = stripe / 7 - 0.5, (stripe + 1) / 7 - 0.5
            model.of("bright").box((-0.04, 0.04), y, z, WHITE if stripe % 2 else rgb(0xD3202A))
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


def bus_shelter() -> Model:
    """Its posts stand on the kerb, towards +x, so that people can walk in from behind."""
    model, blue = Model(), rgb(0x1F5FC0)
    for y in (-2.1, 0.0, 2.1):
        model.of().box((0.24, 0.32), (y - 0.04, y + 0.04), (0, 2.5), IRON)
        model.of().box((-1.0, 0.34), (y - 0.05, y + 0.05), (2.46, 2.62), IRON)
    model.of().box((-0.95, 0.3), (-2.1, 2.1), (2.53, 2.57), rgb(0xA9D4E6))
    for x in ((-1.04, -0.95), (0.3, 0.38)):
        model.of().box(x, (-2.2, 2.2), (2.44, 2.64), blue)
    model.of().box((0.26, 0.3), (-2.1, 2.1), (0.85, 0.93), IRON)
    model.of().box((0.25, 0.31), (1.15, 2.06), (1.0, 2.25), blue)
    model.of("lamp").box((0.235, 0.325), (1.23, 1.98), (1.08, 2.17), rgb(0xF7F1DC))
    model.of("lamp").faces(at(rectangle((-0.4, -0.25), (-1.8, 1.8)), 2.52)[::-1], rgb(0xFFF6DA))
    return model


def porch() -> Model:
    """A dark doorway at x = 0, whose sides reach back into a wall."""
    model = Model()
    model.of().box((-1.6, -0.12), (-0.8, 0.8), (0, 2.25), STONE)
    for y in ((-0.84, -0.6), (0.6, 0.84)):
        model.of().box((-0.14, 0.0), y, (0, 2.2), STONE)
    model.of().box((-1.6, 0.1), (-0.92, 0.92), (2.2, 2.42), rgb(0x5A4638))
    way_in = upright(rectangle((-0.6, 0.6), (0, 2.2)), -0.108, (0, 0))
    model.of("cabin").faces(way_in, rgb(0x2B2523))
    leaf = upright(rectangle((0.36, 0.6), (0, 2.2)), -0.096, (0, 0))
    model.of().faces(leaf, rgb(0x9C3B2E))
    return model


def archway() -> Model:
    """The dark mouth of a passage, on a wall at x = 0."""
    model, angles = Model(), np.linspace(0, np.pi, 7)
    for x, half_m, top_m, colour in ((0.18, 1.3, 3.2, STONE), (0.2, 1.1, 3.0, rgb(0x23201F))):
        arch = np.c_[half_m * np.cos(angles), top_m - 0.7 * (1 - np.sin(angles))]
        face = np.array([(-half_m, 0), (half_m, 0), *arch])
        model.of().loft([upright(face, 0.0, (0, 0)), upright(face, x, (0, 0))], colour)
    return model


def bollard() -> Model:
    model = Model()
    for low, high, colour in ((0, 0.72, IRON), (0.72, 0.84, WHITE), (0.84, 0.98, IRON)):
        model.of().loft([at(circle(0.085, 5), z) for z in (low, high)], colour, top=high > 0.9)
    return model


def garden_gate() -> Model:
    """An arch between two lengths of hedge."""
    model, white = Model(), rgb(0xF3F0E8)
    for side in (-1, 1):
        model.of().box((-0.07, 0.07), (0.68 * side, 0.82 * side), (0, 2.2), white)
        model.of("leaves").box((-0.7, 0.0), (0.84 * side, 2.6 * side), (0, 1.1), rgb(0x54914A))
    model.of().box((-0.16, 0.16), (-1.0, 1.0), (2.2, 2.32), white)
    for x in (-0.25, -0.5, -0.75):  # the gate stands open
        model.of().box((x - 0.05, x + 0.05), (0.66, 0.69), (0.08, 1.05), white)
    model.of().box((-0.85, -0.07), (0.69, 0.72), (0.7, 0.8), white)
    return model


def ring() -> Model:
    """Flat, with a radius of 1."""
    model = Model()
    model.of("marker").loft([at(circle(r, 28), 0.0) for r in (1.0, 0.87)], (1, 1, 1), top=False)
    return model


def beacon() -> Model:
    """A light bar, for the roof of a vehicle."""
    model = Model()
    model.of().box((-0.14, 0.14), (-0.42, 0.42), (-0.12, 0.02), (0.15, 0.15, 0.17))
    bar = [at(rectangle((-x, x), (-y, y)), z) for x, y, z in ((0.13, 0.4, 0.02), (0.09, 0.36, 0.2))]
    model.of("marker").loft(bar, (1, 1, 1))
    return model


def chevron() -> Model:
    """Flat, one metre wide, and pointing to +x."""
    model = Model()
    half = np.array([(0.0, 0.0), (0.35, 0.0), (-0.1, 0.5), (-0.45, 0.5)])
    model.of("marker").faces(at([half, half[::-1] * (1, -1)], 0.0), (1, 1, 1))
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
    "cycle_stand": cycle_stand,
    "post": post,
    "barrier": barrier,
    "litter_bin": litter_bin,
    "fountain": fountain,
    "obstacle": obstacle,
    "ray": ray,
    "ring": ring,
    "beacon": beacon,
    "chevron": chevron,
    "bus_shelter": bus_shelter,
    "porch": porch,
    "archway": archway,
    "bollard": bollard,
    "garden_gate": garden_gate,
}
