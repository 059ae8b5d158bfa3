"""Signals and signs. Each is read from +x."""

from collections.abc import Callable
from functools import partial

import numpy as np

from design.model import Model, upright
from sim3d.view.render.mesh import Colour, Floats, rgb
from sim3d.view.render.solids import circle, inset, rectangle, ribbon
from sim3d.view.world.markings.symbols import BICYCLE

Line = list[tuple[float, float]]
Arrow = tuple[Line, float, Line]  # its stem, the stem's width, and its head

POLE, STEEL, CASE = rgb(0x3B4348), rgb(0x9BA1A8), rgb(0x1C1E21)
RED, WHITE, BLUE = rgb(0xD3202A), rgb(0xFAFAF7), rgb(0x1F5FC0)

# The centre lines of letters, in a box 2 wide and 4 high.
S = [(2, 3), (2, 3.5), (1.5, 4), (0.5, 4), (0, 3.5), (0, 2.6), (2, 1.4), (2, 0.5), (1.5, 0)]
ROUND = [(1, 0), (1.5, 0), (2, 0.5), (2, 3.5), (1.5, 4), (0.5, 4), (0, 3.5), (0, 0.5), (0.5, 0)]
STOP: tuple[list[Line], ...] = (
    [[*S, (0.5, 0), (0, 0.5), (0, 1)]],
    [[(-0.3, 4), (2.3, 4)], [(1, 4), (1, -0.35)]],
    [[*ROUND, (1, 0)]],
    [[(0, -0.35), (0, 4), (1.5, 4), (2, 3.5), (2, 2.3), (1.5, 1.8), (0, 1.8)]],
)
LETTERS: dict[str, list[Line]] = {
    "A": [[(0, 0), (1, 4), (2, 0)], [(0.4, 1.3), (1.6, 1.3)]],
    "D": [[(0, 0), (0, 4), (1.3, 4), (2, 3.2), (2, 0.8), (1.3, 0), (0, 0)]],
    "E": [[(2, 4), (0, 4), (0, 0), (2, 0)], [(0, 2), (1.6, 2)]],
    "G": [[(2, 3.4), (1.5, 4), (0.5, 4), (0, 3.4), (0, 0.6), (0.5, 0), (2, 0), (2, 1.9), (1, 1.9)]],
    "I": [[(1, -0.3), (1, 4.3)]],
    "L": [[(0, 4.3), (0, 0), (2, 0)]],
    "M": [[(0, -0.3), (0, 4.3)], [(0, 4), (1, 1.5)], [(1, 1.5), (2, 4)], [(2, 4.3), (2, -0.3)]],
    "P": STOP[3],
    "S": STOP[0],
    "T": STOP[1],
    "V": [[(0, 4.2), (1, 0)], [(1, 0), (2, 4.2)]],
    "W": [[(-0.2, 4.2), (0.4, 0)], [(0.4, 0), (1, 3)], [(1, 3), (1.6, 0)], [(1.6, 0), (2.2, 4.2)]],
    "Y": [[(0, 4.2), (1, 2), (1, -0.3)], [(1, 2), (2, 4.2)]],
}

# Strokes of the two pedestrian symbols, in a box from -1 to 1, each with its width.
WALKER = (
    ([(0.06, 0.52), (-0.04, -0.12)], 0.3),
    ([(-0.04, -0.05), (0.28, -0.45), (0.38, -0.98)], 0.2),
    ([(-0.04, -0.05), (-0.2, -0.55), (-0.55, -0.92)], 0.2),
    ([(0.08, 0.45), (0.3, 0.14), (0.58, 0.0)], 0.14),
    ([(0.04, 0.46), (-0.34, 0.26), (-0.46, -0.08)], 0.14),
)
HAND = (
    ([(-0.12, 0.1), (-0.12, -0.7)], 0.97),
    ([(-0.12, -0.7), (-0.12, -0.92)], 0.7),
    ([(0.25, -0.62), (0.68, 0.02)], 0.24),
    ([(-0.51, 0.0), (-0.51, 0.62)], 0.19),
    ([(-0.25, 0.0), (-0.25, 0.86)], 0.19),
    ([(0.01, 0.0), (0.01, 0.95)], 0.19),
    ([(0.27, 0.0), (0.27, 0.8)], 0.19),
)

CAR_FRONT = (
    *(((-0.2, 0.2), (-0.1, 0.03)), ((-0.14, 0.14), (0.03, 0.15))),
    *(((-0.18, -0.11), (-0.17, -0.1)), ((0.11, 0.18), (-0.17, -0.1))),
)

# The bars of a digit, clockwise from the top, then the middle.
BARS = (
    *([(-0.8, 2), (0.8, 2)], [(0.9, 1.9), (0.9, 0.1)], [(0.9, -0.1), (0.9, -1.9)]),
    *([(-0.8, -2), (0.8, -2)], [(-0.9, -0.1), (-0.9, -1.9)], [(-0.9, 1.9), (-0.9, 0.1)]),
    [(-0.8, 0), (0.8, 0)],
)

# In the box from -1 to 1. Those that turn go to the reader's right.
SIDEWAYS: Arrow = [(-0.95, 0), (0.05, 0)], 0.5, [(0.05, -0.85), (1, 0), (0.05, 0.85)]
UPWARDS: Arrow = [(0, -0.92), (0, 0)], 0.5, [(0.85, 0), (0, 0.92), (-0.85, 0)]
U_TURN: Arrow = (
    [(-0.65, -0.9), (-0.65, 0.35), (-0.35, 0.7), (0.1, 0.7), (0.4, 0.35), (0.4, -0.1)],
    0.38,
    [(-0.2, -0.1), (0.4, -0.9), (1, -0.1)],
)

HEADS: dict[str, tuple[Arrow | None, int]] = {
    "signal_head": (None, 1),
    "signal_head_left": (SIDEWAYS, -1),
    "signal_head_straight": (UPWARDS, 1),
    "signal_head_right": (SIDEWAYS, 1),
    "signal_head_back_left": (U_TURN, -1),
    "signal_head_back_right": (U_TURN, 1),
}


def signal_head(arrow: Arrow | None = None, mirror: int = 1) -> Model:
    """Three hooded lamps, centred on the point that it hangs from. They are round, or arrows."""
    model = Model()
    model.of().box((0.06, 0.1), (-0.34, 0.34), (-0.72, 0.72), rgb(0xE8B923))
    model.of().faces(upright(rectangle((-0.29, 0.29), (-0.67, 0.67)), 0.112, (0, 0)), CASE)
    back = upright(rectangle((-0.34, 0.34), (-0.72, 0.72)), 0.048, (0, 0), back=True)
    model.of().faces(back, POLE)
    model.of().box((0.1, 0.24), (-0.21, 0.21), (-0.6, 0.6), CASE)
    add_lamps(model, arrow, mirror)
    return model


def add_lamps(model: Model, arrow: Arrow | None, mirror: int) -> None:
    for material, code, z in (
        ("red", 0xFF2B20, 0.39),
        ("yellow", 0xFFC21A, 0),
        ("green", 0x1FFF8A, -0.39),
    ):
        if arrow:
            for shapes in _arrow(arrow, mirror):
                model.of(material).faces(upright(shapes * 0.185, 0.255, (0, z)), rgb(code))
        else:
            lens = [upright(circle(r, 10), x, (0, z)) for r, x in ((0.17, 0.24), (0.12, 0.3))]
            model.of(material).loft(lens, rgb(code))
        model.of().box((0.24, 0.36), (-0.15, 0.15), (z + 0.172, z + 0.19), CASE)


def pedestrian_signal() -> Model:
    """A raised hand above a walking figure or a countdown, on a post with a push button."""
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 2.3), (0.06, 0.05), POLE)
    model.of().box((0.04, 0.12), (-0.07, 0.07), (1.0, 1.22), rgb(0xE8B923))
    model.of().box((-0.1, 0.1), (-0.29, 0.29), (2.25, 3.37), CASE)
    for z in (2.8, 3.37):
        model.of().box((-0.1, 0.17), (-0.3, 0.3), (z, z + 0.02), POLE)
    hand, walker = model.of("hand"), model.of("walk")
    for line, width in HAND:
        hand.faces(upright(stroke(line, width) * 0.25, 0.112, (0, 3.09)), rgb(0xFF6A1A))
    for line, width in WALKER:
        walker.faces(upright(stroke(line, width) * 0.25, 0.112, (0, 2.53)), rgb(0xEFFFFA))
    walker.faces(upright(circle(0.048, 8), 0.112, (0.03, 2.725)), rgb(0xEFFFFA))
    for index, bar in enumerate(2 * BARS):
        centre = 0.125 if index < len(BARS) else -0.125, 2.53
        bars = model.of(f"switched_{index}")
        bars.faces(upright(stroke(bar, 0.55) * 0.085, 0.124, centre), rgb(0xFF6A1A))
    return model


def stop_sign() -> Model:
    model = _sign_post(circle(0.52, 8))
    model.of("bright").faces(upright(circle(0.52, 8), 0.05, (0, 2.5)), WHITE)
    model.of("bright").faces(upright(circle(0.48, 8), 0.062, (0, 2.5)), RED)
    for index, letter in enumerate(STOP):
        for line in letter:
            quads = (stroke(line, 0.7) + np.array([index * 3.2 - 5.8, -2])) * 0.063
            model.of("bright").faces(upright(quads, 0.074, (0, 2.5)), WHITE)
    return model


def give_way_sign() -> Model:
    triangle = np.array([(0, -0.58), (0.55, 0.37), (-0.55, 0.37)])
    model = _sign_post(triangle)
    for x, border_m, colour in ((0.05, 0, WHITE), (0.062, 0.025, RED), (0.074, 0.14, WHITE)):
        model.of("bright").faces(upright(inset(triangle, border_m), x, (0, 2.5)), colour)
    return model


def worded_give_way_sign() -> Model:
    model = give_way_sign()
    _write(model, "GIVE", 2.65, 0.027)
    _write(model, "WAY", 2.5, 0.024)
    return model


def speed_plate() -> Model:
    """The view writes the number under its words."""
    plate = rectangle((-0.33, 0.33), (-0.24, 0.62))
    model = _sign_post(plate)
    for x, border_m, colour in ((0.05, 0, WHITE), (0.062, 0.015, CASE), (0.074, 0.035, WHITE)):
        model.of("bright").faces(upright(inset(plate, border_m), x, (0, 2.5)), colour)
    _write(model, "SPEED", 2.97, 0.03)
    _write(model, "LIMIT", 2.79, 0.03)
    return model


def crossing_diamond() -> Model:
    diamond = np.array([(0, -0.55), (0.55, 0), (0, 0.55), (-0.55, 0)])
    model = _sign_post(diamond)
    face = model.of("bright")
    face.faces(upright(diamond, 0.05, (0, 2.5)), rgb(0xF2D21E))
    for line, width in WALKER:
        face.faces(upright(stroke(line, width) * 0.28, 0.062, (0, 2.48)), CASE)
    face.faces(upright(circle(0.052, 8), 0.062, (0.03, 2.7)), CASE)
    return model


def no_entry_sign() -> Model:
    model = _disc_sign(RED)
    model.of("bright").faces(upright(rectangle((-0.3, 0.3), (-0.07, 0.07)), 0.074, (0, 2.5)), WHITE)
    return model


def turn_sign(mirror: int) -> Model:
    """For a roundabout's island: the way round."""
    model = _disc_sign(BLUE)
    for shapes in _arrow(SIDEWAYS, mirror):
        model.of("bright").faces(upright(shapes * (0.3, 0.24), 0.074, (0, 2.5)), WHITE)
    return model


def speed_sign() -> Model:
    """The view writes the number on it."""
    model = _disc_sign(RED)
    model.of("bright").faces(upright(circle(0.3, 16), 0.074, (0, 2.5)), WHITE)
    return model


def one_way_sign() -> Model:
    plate = rectangle((-0.26, 0.26), (-0.38, 0.38))
    model = _sign_post(plate)
    model.of("bright").faces(upright(plate, 0.05, (0, 2.5)), WHITE)
    model.of("bright").faces(upright(inset(plate, 0.025), 0.062, (0, 2.5)), BLUE)
    for shapes in _arrow(UPWARDS, 1):
        model.of("bright").faces(upright(shapes * (0.2, 0.31), 0.074, (0, 2.5)), WHITE)
    return model


def bus_stop_sign() -> Model:
    """The front of a bus, on both faces."""
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 2.9), (0.04, 0.04), STEEL)
    model.of().box((-0.02, 0.02), (-0.27, 0.27), (2.9, 3.54), WHITE)
    layers = (
        (BLUE, [((-0.25, 0.25), (-0.3, 0.3))]),
        (
            WHITE,
            [
                ((-0.16, 0.16), (-0.15, 0.21)),
                ((-0.14, -0.07), (-0.22, 0)),
                ((0.07, 0.14), (-0.22, 0)),
            ],
        ),
        (
            BLUE,
            [
                ((-0.12, 0.12), (0.0, 0.16)),
                ((-0.12, -0.06), (-0.11, -0.06)),
                ((0.06, 0.12), (-0.11, -0.06)),
            ],
        ),
    )
    for layer, (colour, boxes) in enumerate(layers, 1):
        shapes = np.array([rectangle(*box) for box in boxes])
        for way in (1, -1):
            x = way * (0.02 + 0.012 * layer)
            model.of("bright").faces(upright(shapes, x, (0, 3.22), back=way < 0), colour)
    return model


def crossing_sign() -> Model:
    square = rectangle((-0.45, 0.45), (-0.45, 0.45))
    model = _sign_post(square)
    face, triangle = model.of("bright"), np.array([(-0.41, -0.35), (0.41, -0.35), (0, 0.4)])
    face.faces(upright(square, 0.05, (0, 2.5)), BLUE)
    face.faces(upright(triangle, 0.062, (0, 2.5)), WHITE)
    for line, width in WALKER:
        face.faces(upright(stroke(line, width) * 0.24, 0.074, (0, 2.41)), CASE)
    face.faces(upright(circle(0.046, 8), 0.074, (0.03, 2.6)), CASE)
    return model


def crossing_beacon() -> Model:
    """A crossing sign over two lamps that flash by turns, read from both ways."""
    model, square = Model(), circle(0.5, 4) @ np.array([(1, 1), (-1, 1)]) / np.sqrt(2)
    model.of().rod((0, 0, 0), (0, 0, 3.1), (0.04, 0.04), STEEL)
    model.of().box((-0.07, 0.07), (-0.36, 0.36), (2.12, 2.34), CASE)
    for way in (1, -1):
        face = partial(upright, back=way < 0)
        model.of("bright").faces(face(square, 0.05 * way, (0, 2.9)), rgb(0xF2D21E))
        for line, width in WALKER:
            model.of("bright").faces(face(stroke(line, width) * 0.27, 0.062 * way, (0, 2.87)), CASE)
        model.of("bright").faces(face(circle(0.05, 6), 0.062 * way, (0.03 * way, 3.08)), CASE)
        for material, y in (("flash_left", 0.2), ("flash_right", -0.2)):
            lamp = rectangle((-0.12, 0.12), (-0.07, 0.07))
            model.of(material).faces(face(lamp, 0.082 * way, (y, 2.23)), rgb(0xFFC21A))
    return model


def closed_sign() -> Model:
    """No motor traffic, over a plate with a bicycle."""
    model, plate = speed_sign(), rectangle((-0.33, 0.33), (-0.22, 0.22))
    face = model.of("bright")
    for span in CAR_FRONT:
        face.faces(upright(rectangle(*span), 0.086, (0, 2.5)), CASE)
    face.faces(upright(rectangle((-0.1, 0.1), (0.04, 0.12)), 0.098, (0, 2.5)), WHITE)
    face.faces(upright(plate, 0.05, (0, 1.82)), BLUE)
    model.of().faces(upright(plate, 0.045, (0, 1.82), back=True), STEEL)
    for line in BICYCLE:
        face.faces(upright(stroke(line, 0.11) * 0.28, 0.062, (0, 1.82)), WHITE)
    return model


def island_sign() -> Model:
    """A low bollard, which shows drivers the nose of an island."""
    model = Model()
    model.of("bright").box((-0.12, 0.12), (-0.14, 0.14), (0, 0.6), rgb(0xF2D21E))
    model.of("lamp").box((-0.12, 0.12), (-0.14, 0.14), (0.6, 0.9), WHITE)
    model.of("bright").faces(upright(circle(0.12, 8), 0.132, (0, 0.75)), BLUE)
    return model


def _write(model: Model, word: str, z: float, scale: float) -> None:
    for index, letter in enumerate(word):
        corner = np.array([(index - (len(word) - 1) / 2) * 3.1 - 1, -2])
        for line in LETTERS[letter]:
            quads = (stroke(line, 0.6) + corner) * scale
            model.of("bright").faces(upright(quads, 0.086, (0, z)), CASE)


def _disc_sign(colour: Colour) -> Model:
    model = _sign_post(circle(0.42, 16))
    model.of("bright").faces(upright(circle(0.42, 16), 0.05, (0, 2.5)), WHITE)
    model.of("bright").faces(upright(circle(0.39, 16), 0.062, (0, 2.5)), colour)
    return model


def _arrow(arrow: Arrow, mirror: int) -> list[Floats]:
    stem, width, head = arrow
    shapes = stroke(stem, width), np.array([head], float)
    return [(each * (mirror, 1))[:, ::mirror] for each in shapes]


def _sign_post(outline: Floats) -> Model:
    model = Model()
    model.of().rod((0, 0, 0), (0, 0, 2.8), (0.04, 0.04), STEEL)
    model.of().faces(upright(outline, 0.045, (0, 2.5), back=True), STEEL)
    return model


def stroke(line: Line, width: float) -> Floats:
    return ribbon(line, -width / 2, width / 2)


MODELS: dict[str, Callable[[], Model]] = {
    **{name: partial(signal_head, *arrow) for name, arrow in HEADS.items()},
    "british/give_way_sign": worded_give_way_sign,
    "american/speed_sign": speed_plate,
    "american/crossing_sign": crossing_diamond,
    "no_entry_sign": no_entry_sign,
    "turn_left_sign": partial(turn_sign, -1),
    "turn_right_sign": partial(turn_sign, 1),
    "speed_sign": speed_sign,
    "one_way_sign": one_way_sign,
    "bus_stop_sign": bus_stop_sign,
    "crossing_sign": crossing_sign,
    "crossing_beacon": crossing_beacon,
    "closed_sign": closed_sign,
    "island_sign": island_sign,
    "pedestrian_signal": pedestrian_signal,
    "stop_sign": stop_sign,
    "give_way_sign": give_way_sign,
}
