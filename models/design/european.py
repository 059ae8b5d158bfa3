"""British and continental signals, and the Belisha beacon. Each is read from +x."""

from collections.abc import Callable
from functools import partial

from design.model import Model, upright
from design.signs import (
    CASE,
    HEADS,
    POLE,
    STEEL,
    WALKER,
    WHITE,
    Arrow,
    add_lamps,
    stroke,
)
from sim3d.view.render.mesh import Colour, rgb
from sim3d.view.render.solids import at, circle, rectangle

HOUSING, AMBER = rgb(0x2C3833), rgb(0xFFA81E)
STANDING = (
    ([(0, 0.56), (0, -0.15)], 0.44),
    *(([(side * 0.12, -0.1), (side * 0.12, -0.98)], 0.19) for side in (-1, 1)),
    *(([(side * 0.3, 0.54), (side * 0.35, -0.15)], 0.13) for side in (-1, 1)),
)


def british_head(arrow: Arrow | None = None, mirror: int = 1) -> Model:
    """Black, on a backing board with a white border."""
    model = Model()
    model.of().box((0.06, 0.1), (-0.3, 0.3), (-0.72, 0.72), CASE)
    model.of("bright").faces(upright(rectangle((-0.3, 0.3), (-0.72, 0.72)), 0.112, (0, 0)), WHITE)
    model.of().faces(upright(rectangle((-0.255, 0.255), (-0.675, 0.675)), 0.124, (0, 0)), CASE)
    model.of().box((0.1, 0.24), (-0.2, 0.2), (-0.6, 0.6), CASE)
    add_lamps(model, arrow, mirror)
    return model


def continental_head(arrow: Arrow | None = None, mirror: int = 1) -> Model:
    """A bare housing."""
    model = Model()
    model.of().box((0.05, 0.24), (-0.21, 0.21), (-0.62, 0.62), HOUSING)
    add_lamps(model, arrow, mirror)
    return model


def signal_pole(colour: Colour) -> Model:
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 3.75), (0.065, 0.055), colour)
    return model


def pedestrian_signal(pole: Colour, case: Colour) -> Model:
    """A red man who stands, above a green man who walks."""
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 2.3), (0.06, 0.05), pole)
    model.of().box((0.04, 0.12), (-0.08, 0.08), (1.0, 1.26), rgb(0xE8B923))
    model.of().box((-0.1, 0.1), (-0.23, 0.23), (2.27, 3.35), case)
    for z in (2.8, 3.35):
        model.of().box((-0.1, 0.19), (-0.24, 0.24), (z, z + 0.02), case)
    figures = ("hand", STANDING, 3.08, 0xFF2B20), ("walk", WALKER, 2.53, 0x1FFF8A)
    for material, strokes, z, code in figures:
        for line, width in strokes:
            shape = stroke(line, width) * 0.23
            model.of(material).faces(upright(shape, 0.112, (0, z)), rgb(code))
        head = 0.03 * (material == "walk"), z + 0.18
        model.of(material).faces(upright(circle(0.045, 8), 0.112, head), rgb(code))
    return model


def belisha_beacon() -> Model:
    """An amber globe on a banded pole."""
    model = Model()
    for band in range(8):
        ends = [at(circle(0.055, 6), 0.33 * step) for step in (band, band + 1)]
        model.of("bright").loft(ends, WHITE if band % 2 else CASE, top=False)
    globe = ((0.07, 2.64), (0.19, 2.73), (0.22, 2.86), (0.19, 2.99), (0.08, 3.07))
    model.of("lamp").loft([at(circle(radius_m, 8), z) for radius_m, z in globe], AMBER)
    return model


MODELS: dict[str, Callable[[], Model]] = {
    **{f"british/{name}": partial(british_head, *arrow) for name, arrow in HEADS.items()},
    **{f"continental/{name}": partial(continental_head, *arrow) for name, arrow in HEADS.items()},
    "british/signal_pole": partial(signal_pole, CASE),
    "continental/signal_pole": partial(signal_pole, STEEL),
    "british/pedestrian_signal": partial(pedestrian_signal, POLE, CASE),
    "continental/pedestrian_signal": partial(pedestrian_signal, STEEL, HOUSING),
    "british/belisha_beacon": belisha_beacon,
}
