"""Trees and bushes. The view varies the colour of their `leaves`."""

from itertools import pairwise

import numpy as np

from design.model import Model, Point
from sim3d.view.render.mesh import Colour, rgb, shade
from sim3d.view.render.solids import at, circle, following

BARK = rgb(0x7A5940)


def tree() -> Model:
    """A broad tree, for parks and fields."""
    model, green = Model(), rgb(0x6BA548)
    model.of().rod((0, 0, 0), (0, 0, 3.4), (0.28, 0.17), BARK, sides=5)
    _crown(model, (0, 0, 5.0), 2.5, 2.2, green, sides=7)
    _crown(model, (1.5, 0.7, 3.9), 1.6, 1.35, shade(green, 1.08), sides=5)
    _crown(model, (-1.3, -1.0, 4.1), 1.7, 1.4, shade(green, 0.93), sides=5)
    return model


def street_tree() -> Model:
    """Slim and high, so that it hides neither people nor buses."""
    model, green = Model(), rgb(0x7DB24B)
    model.of().rod((0, 0, 0), (0, 0, 3.9), (0.14, 0.09), BARK, sides=5)
    _crown(model, (0, 0, 5.0), 1.45, 1.65, green, sides=6)
    _crown(model, (0.75, 0.3, 4.45), 0.95, 0.85, shade(green, 1.08), sides=5)
    return model


def conifer() -> Model:
    model, green = Model(), rgb(0x3F7D52)
    model.of().rod((0, 0, 0), (0, 0, 1.6), (0.24, 0.2), BARK, sides=4)
    for tier, (radius, low, high) in enumerate(((2.2, 1.3, 5), (1.7, 3.3, 6.8), (1.15, 5.3, 8.6))):
        skirt = at(circle(radius, 7), low)
        cone = np.stack([skirt, following(skirt), np.tile((0, 0, high), (7, 1))], axis=1)
        model.of("leaves").faces(cone, shade(green, 0.94 + 0.08 * tier))
        model.of("leaves").faces(skirt[::-1], shade(green, 0.8))
    return model


def bush() -> Model:
    model = Model()
    _crown(model, (0, 0, 0.5), 0.95, 0.75, rgb(0x569447), sides=5)
    return model


def flowers() -> Model:
    model = Model()
    model.of("leaves").loft([at(circle(0.6, 5), 0), at(circle(0.42, 5), 0.28)], rgb(0x4F9145))
    petals = (0xF27BA3, 0xFFE066, 0xFDF8F0, 0xE9553F, 0xC18BE0)
    for spot, code in zip(circle(0.33, 5), petals, strict=True):
        rim = at(circle(0.19, 4) + spot, 0.27)
        tip = np.tile((*spot, 0.46), (4, 1))
        model.of().faces(np.stack([rim, following(rim), tip], axis=1), rgb(code))
    return model


def _crown(
    model: Model, centre: Point, radius_m: float, half_height_m: float, colour: Colour, sides: int
) -> None:
    """A faceted ball: staggered rings, a little out of true."""
    levels = (-0.62, 0.0, 0.62) if sides > 5 else (-0.45, 0.45)
    rings = []
    for index, level in enumerate(levels):
        angles = (np.arange(sides) + index / 2) * 2 * np.pi / sides
        wobble = 0.08 * np.sin(angles * 3 + index * 2 + centre[0])
        reach = radius_m * np.sqrt(1 - level**2) * (1 + wobble)
        heights = (level + wobble) * half_height_m
        rings.append(np.stack([reach * np.cos(angles), reach * np.sin(angles), heights], axis=1))
    pole = np.tile((0, 0, half_height_m), (sides, 1))
    bands = [(-pole, following(rings[0]), rings[0])]
    for low, high in pairwise(rings):
        bands += [(low, following(low), high), (high, following(low), following(high))]
    bands.append((rings[-1], following(rings[-1]), pole))
    for index, band in enumerate(bands):
        lighter = 0.88 + 0.2 * index / len(bands)
        model.of("leaves").faces(np.stack(band, axis=1) + centre, shade(colour, lighter))


MODELS = {
    "tree": tree,
    "street_tree": street_tree,
    "conifer": conifer,
    "bush": bush,
    "flowers": flowers,
}
