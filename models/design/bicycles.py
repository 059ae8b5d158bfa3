"""A bicycle with its rider. The frame and the helmet take the colour that is a walker's hair."""

import numpy as np
from numpy.typing import ArrayLike

from design.model import Model, Point, upright
from sim3d.view.agents.pedalling import AXLE, SADDLE, SHIN_AT_REST, SHIN_M, THIGH_AT_REST, THIGH_M
from sim3d.view.render.mesh import Colour, Floats, rgb
from sim3d.view.render.solids import Builder, at, circle, rectangle, skin

OWN = rgb(0xFFFFFF)  # multiplied by each rider's own colours
TYRE, STEEL, DARK, CANVAS = rgb(0x212226), rgb(0xC9CDD3), rgb(0x26262B), rgb(0x6B5A48)
WHEEL_M, HUB_M = 0.34, 0.56  # its radius, and from the bicycle's middle
BARS, SHOULDERS = (0.42, 1.06), (0.07, 1.42)
HIP = np.array(SADDLE)
KNEE = HIP + THIGH_M * np.array([np.sin(THIGH_AT_REST), -np.cos(THIGH_AT_REST)])
SOLE = KNEE + SHIN_M * np.array([np.sin(SHIN_AT_REST), -np.cos(SHIN_AT_REST)])
SIDES = (("left", 1), ("right", -1))


def bicycle() -> Model:
    model = Model()
    _wheels(model)
    _frame(model)
    _trunk(model)
    for side, sign in SIDES:
        _leg(model, side, 0.11 * sign)
        shoulder, grip = _beside(SHOULDERS, 0.18 * sign), _beside(BARS, 0.25 * sign)
        _arm(model, f"steering_{side}", shoulder, grip)
        _arm(model, f"signalling_{side}", shoulder, (0.1, 0.8 * sign, 1.36))
    return model


def bicycle_far_off() -> Model:
    """A third of the triangles, for one that is a few pixels wide."""
    model = Model()
    for x in (HUB_M, -HUB_M):
        discs = [_flank(circle(WHEEL_M, 6) + np.array([x, WHEEL_M]), y) for y in (0.035, -0.035)]
        model.of().loft(discs, TYRE, base=True)
    _tube(model.of("hair"), (-0.7, 0, 0.68), (0.5, 0, 0.85), 0.07, OWN)
    _trunk(model)
    for side, sign in SIDES:
        model.pivots[f"thigh_{side}"] = hip = _beside(HIP, 0.11 * sign)
        _tube(model.of("trousers", f"thigh_{side}"), _beside(AXLE, 0.11 * sign), hip, 0.1, OWN)
        arm = _beside(BARS, 0.25 * sign), _beside(SHOULDERS, 0.18 * sign)
        _tube(model.of("paint"), *arm, 0.06, OWN)
    return model


def handlebars() -> Model:
    """What a cyclist sees of their own bicycle. The origin is level with their eyes."""
    model, x, z = Model(), 0.8, -0.4
    model.of().rod((x, -0.27, z), (x, 0.27, z), (0.012, 0.012), STEEL)
    model.of("hair").rod((x + 0.04, 0, -0.9), (x, 0, z + 0.02), (0.022, 0.018), OWN)
    model.of().rod((x, 0.1, z + 0.01), (x, 0.1, z + 0.035), (0.028, 0.018), rgb(0xD9B44A), sides=8)
    for side in (-1, 1):
        model.of().rod((x, 0.2 * side, z), (x, 0.34 * side, z), (0.018, 0.018), DARK)
        wrist = x - 0.07, 0.275 * side, z
        model.of("skin").rod(wrist, (x + 0.04, 0.27 * side, z + 0.005), (0.028, 0.04), OWN)
        model.of("paint").rod((0.3, 0.3 * side, z - 0.02), wrist, (0.05, 0.034), OWN)
    return model


def _wheels(model: Model) -> None:
    for part, x in (("wheels_front", HUB_M), ("wheels_rear", -HUB_M)):
        model.pivots[part] = (x, 0.0, WHEEL_M)
        wheel, hub = model.of(part=part), np.array([x, WHEEL_M])
        # The tyre is a wedge in section, whose sharp edge is its rim.
        section = (
            (WHEEL_M - 0.06, 0.0),
            (WHEEL_M, 0.025),
            (WHEEL_M, -0.025),
            (WHEEL_M - 0.06, 0.0),
        )
        wheel.faces(skin([_flank(circle(r, 10) + hub, y) for r, y in section]), TYRE)
        spoke = rectangle((0.05 - WHEEL_M, WHEEL_M - 0.05), (-0.007, 0.007))
        for shape in (spoke, spoke[::-1, ::-1]):
            wheel.faces([_flank(shape + hub, 0.0), _flank(shape + hub, 0.0)[::-1]], STEEL)


def _frame(model: Model) -> None:
    rear, front, axle = (-HUB_M, 0, WHEEL_M), (HUB_M, 0, WHEEL_M), _beside(AXLE, 0)
    seat, head, bars = (-0.19, 0, 0.76), (0.44, 0, 0.86), _beside(BARS, 0)
    for ends in (
        (rear, axle),
        (rear, seat),
        (axle, seat),
        (seat, head),
        (axle, head),
        (front, bars),
    ):
        _tube(model.of("hair"), *ends, 0.03, OWN)
    _tube(model.of(), _beside(BARS, -0.29), _beside(BARS, 0.29), 0.02, DARK)
    bags = [rectangle((-0.72, -0.46), (-0.27, 0.27)), rectangle((-0.76, -0.42), (-0.2, 0.2))]
    model.of().loft([at(bags[0], 0.46), at(bags[1], 0.74)], CANVAS, base=True)
    lens = rectangle((-0.045, 0.045), (-0.035, 0.035))
    model.of("lamp").faces(upright(lens, 0.5, (0, 0.84)), rgb(0xFFF8E1))
    model.of("brake").faces(upright(lens, -0.77, (0, 0.69), back=True), rgb(0xFF2A1F))


def _trunk(model: Model) -> None:
    """It leans towards the bars."""
    seat, waist = _slab(-0.25, 0.82, 0.1, 0.13), _slab(-0.2, 1.02, 0.12, 0.17)
    model.of("trousers").loft([seat, waist], OWN, top=False)
    chest, neck = _slab(0.02, 1.38, 0.13, 0.2), _slab(0.09, 1.48, 0.06, 0.11)
    model.of("paint").loft([waist, chest, neck], OWN)
    model.of("skin").loft(
        [_slab(0.14, 1.46, 0.06, 0.06), _slab(0.17, 1.64, 0.095, 0.09)], OWN, top=False
    )
    plan = circle(1.0, 6)[:, ::-1][::-1] * (0.16, 0.125)
    helmet = [at(plan * size + (0.15, 0), z) for size, z in ((1.0, 1.62), (0.65, 1.75))]
    model.of("hair").loft(helmet, OWN)


def _leg(model: Model, side: str, y: float) -> None:
    thigh, shin = f"thigh_{side}", f"shin_{side}"
    hip, knee, (x, z) = _beside(HIP, y), _beside(KNEE, y), SOLE
    model.pivots |= {thigh: hip, shin: knee}
    model.of("trousers", thigh).rod(knee, hip, (0.07, 0.1), OWN, sides=4)
    model.of("trousers", shin).rod((x, y, z + 0.05), knee, (0.045, 0.07), OWN, sides=4)
    shoe = [_slab(x + 0.05, z, 0.12, 0.045), _slab(x + 0.02, z + 0.08, 0.07, 0.04)]
    model.of(part=shin).loft(np.add(shoe, (0, y, 0)), DARK)


def _arm(model: Model, part: str, shoulder: Point, hand: Point) -> None:
    elbow = np.add(shoulder, hand) / 2
    _tube(model.of("paint", part), elbow, shoulder, 0.062, OWN)
    _tube(model.of("skin", part), hand, elbow, 0.045, OWN)


def _tube(
    solids: Builder, start: ArrayLike, end: ArrayLike, radius_m: float, colour: Colour
) -> None:
    solids.rod(start, end, (radius_m, radius_m), colour, sides=3)


def _slab(x: float, z: float, half_depth_m: float, half_width_m: float) -> Floats:
    return at(rectangle((x - half_depth_m, x + half_depth_m), (-half_width_m, half_width_m)), z)


def _flank(outline: Floats, y: float) -> Floats:
    """`outline` holds x and z."""
    return np.insert(outline, 1, y, axis=1)


def _beside(place: ArrayLike, y: float) -> Point:
    x, z = np.asarray(place).tolist()
    return x, y, z


MODELS = {"bicycle": bicycle, "bicycle_far_off": bicycle_far_off, "handlebars": handlebars}
