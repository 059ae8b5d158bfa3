"""People, 1.72 m tall, with hips, knees and shoulders that the view swings."""

import numpy as np

from design.model import Model, chamfered
from sim3d.view.render.mesh import Floats, rgb
from sim3d.view.render.models import HIP_M, SITTING_DOWN_M
from sim3d.view.render.solids import at, circle, panel, rectangle, skin

OWN = rgb(0xFFFFFF)  # multiplied by each person's own colours
DARK, WOOD = rgb(0x26262B), rgb(0x6B4226)
KNEE_M, SHOULDER_M = 0.48, 1.38


def person() -> Model:
    model = _figure(legs="trousers", forearms="paint")
    model.of("trousers").loft([_ring(0.82, 0.1, 0.17), _ring(0.97, 0.1, 0.165)], OWN, top=False)
    return model


def person_with_backpack() -> Model:
    model = _figure(legs="trousers", forearms="skin")
    model.of("trousers").loft([_ring(0.82, 0.1, 0.17), _ring(0.97, 0.1, 0.165)], OWN, top=False)
    bag = [_slab(1.0, 0.07, 0.13, x=-0.17), _slab(1.28, 0.075, 0.13, x=-0.18)]
    model.of("trousers").loft([*bag, _slab(1.37, 0.04, 0.1, x=-0.14)], OWN, base=True)
    return model


def person_in_skirt() -> Model:
    model = _figure(legs="skin", forearms="skin")
    model.of("trousers").loft([_ring(0.56, 0.23, 0.21), _ring(0.97, 0.1, 0.16)], OWN, top=False)
    hair = [_slab(1.33, 0.035, 0.11, x=-0.1), _slab(1.64, 0.06, 0.108, x=-0.06)]
    model.of("hair", "head").loft(hair, OWN, base=True)
    return model


def person_in_coat() -> Model:
    model = _figure(legs="trousers", forearms="paint")
    model.of("paint").loft([_ring(0.62, 0.19, 0.21), _ring(0.96, 0.11, 0.17)], OWN, top=False)
    hat = [at(circle(r, 6), z) for r, z in ((0.19, 1.665), (0.125, 1.69), (0.11, 1.78))]
    model.of("trousers", "head").loft(hat, OWN, base=True)
    return model


def person_with_cane() -> Model:
    model = person()
    cane = model.of(part="arm_right")
    cane.rod((0.26, -0.26, 0.02), (0.1, -0.24, 0.86), (0.018, 0.018), WOOD, sides=4)
    return model


def person_far_off() -> Model:
    """A quarter of the triangles, for someone who is a few pixels wide."""
    model = Model()
    model.of("paint").loft([_slab(0.86, 0.11, 0.18), _slab(1.44, 0.11, 0.19)], OWN)
    model.of("skin").loft([_slab(1.44, 0.07, 0.07), _slab(1.64, 0.1, 0.1)], OWN, top=False)
    crown = [_slab(1.6, 0.105, 0.105, x=-0.015), _slab(1.73, 0.09, 0.09, x=-0.01)]
    model.of("hair").loft(crown, OWN)
    for side, sign in (("left", 1), ("right", -1)):
        leg, arm = f"thigh_{side}", f"arm_{side}"
        model.pivots |= {leg: (0.0, 0.085 * sign, HIP_M), arm: (0.0, 0.215 * sign, SHOULDER_M)}
        hip = (0, 0.085 * sign, 0.9)
        model.of("trousers", leg).loft(_limb(hip, 0.0, 0.075, 0.115), OWN, top=False)
        model.of("paint", arm).loft(
            _limb((0, 0.22 * sign, 1.42), 0.86, 0.045, 0.07), OWN, top=False
        )
    return model


def _limb(
    top: tuple[float, float, float], end_z: float, end_m: float, top_m: float
) -> list[Floats]:
    return [at(circle(r, 3) + top[:2], z) for r, z in ((end_m, end_z), (top_m, top[2]))]


def person_sitting() -> Model:
    """At a bench's height. Anywhere else they have a stool of their own."""
    model, down = Model(), np.array([0, 0, SITTING_DOWN_M])
    model.of("paint").loft([ring - down for ring in _torso()], OWN)
    _head(model, down)
    model.of("trousers").loft([_ring(0.44, 0.13, 0.18), _ring(0.59, 0.11, 0.17)], OWN, top=False)
    stool = [at(circle(r, 6), z) for r, z in ((0.16, 0), (0.09, 0.3), (0.2, 0.44))]
    model.of(part="stool").loft(stool, WOOD)
    for y in (0.095, -0.095):
        knee, elbow, hand = (0.42, y, 0.52), (0.05, 2.4 * y, 0.76), (0.3, 1.4 * y, 0.62)
        model.of("trousers").rod((0, y, 0.52), knee, (0.09, 0.07), OWN, sides=4)
        model.of("trousers").rod((0.43, y, 0.06), (0.41, y, 0.57), (0.05, 0.07), OWN, sides=4)
        model.of().box((0.37, 0.6), (y - 0.05, y + 0.05), (0, 0.07), DARK)
        model.of("paint").rod(elbow, (0, 2.1 * y, 1.03), (0.045, 0.06), OWN, sides=4)
        model.of("skin").rod(hand, elbow, (0.035, 0.04), OWN, sides=4)
    return model


def umbrella() -> Model:
    """As a person holds it. The canopy takes the instance's second colour."""
    model, middle = Model(), np.array([0.08, -0.08])
    rings = [at(circle(r, 8) + middle, z) for r, z in ((0.5, 1.88), (0.33, 2.04), (0.02, 2.12))]
    model.of("trousers").loft(rings, OWN, base=True)
    model.of().rod((0.17, -0.13, 1.05), (*middle, 1.9), (0.012, 0.012), DARK, sides=3)
    return model


def _figure(legs: str, forearms: str) -> Model:
    model = Model()
    model.of("paint").loft(_torso(), OWN)
    _head(model, np.zeros(3))
    for side, sign in (("left", 1), ("right", -1)):
        _leg(model, side, 0.085 * sign, legs)
        _arm(model, side, 0.215 * sign, forearms)
    return model


def _torso() -> list[Floats]:
    return [_ring(0.94, 0.11, 0.17), _ring(1.36, 0.12, 0.19), _ring(1.45, 0.06, 0.12)]


def _head(model: Model, down: Floats) -> None:
    rings = [at(circle(r, 6), z) - down for r, z in ((0.045, 1.44), (0.098, 1.52), (0.108, 1.65))]
    model.of("skin", "head").loft(rings, OWN, top=False)
    hairline = circle(0.12, 6)
    low = at(hairline, np.interp(hairline[:, 0], (-0.1, 0.1), (1.53, 1.645)))
    hair = [low, at(hairline, 1.68), at(hairline * 0.6, 1.735)]
    model.of("hair", "head").loft([ring - down for ring in hair], OWN)
    face = skin(rings[1:])[-1]
    for eye in ((0.08, 0.28), (0.72, 0.92)):
        model.of(part="head").faces(panel(face, eye, (0.52, 0.7), 0.004), DARK)


def _leg(model: Model, side: str, y: float, material: str) -> None:
    thigh, shin = f"thigh_{side}", f"shin_{side}"
    model.pivots |= {thigh: (0.0, y, HIP_M), shin: (0.0, y, KNEE_M)}
    girth = 0.75 if material == "skin" else 1.0
    hip = _slab(HIP_M, 0.085 * girth, 0.078 * girth, y=y)
    knee, ankle = _slab(KNEE_M, 0.062 * girth, 0.06 * girth, y=y), _slab(0.07, 0.044, 0.042, y=y)
    model.of(material, thigh).loft([knee - (0, 0, 0.03), hip], OWN, top=False)
    model.of(material, shin).loft([ankle, knee + np.array([0, 0, 0.03])], OWN)
    shoe = [_slab(0.0, 0.12, 0.05, x=0.055, y=y), _slab(0.08, 0.075, 0.046, x=0.02, y=y)]
    model.of(part=shin).loft(shoe, DARK, base=True)


def _arm(model: Model, side: str, y: float, forearm: str) -> None:
    arm = f"arm_{side}"
    model.pivots[arm] = (0.0, y, SHOULDER_M)
    elbow, wrist = _slab(1.12, 0.042, 0.038, y=y * 1.08), _slab(0.9, 0.03, 0.028, x=0.07, y=y * 1.1)
    model.of("paint", arm).loft([elbow, _slab(1.41, 0.055, 0.045, y=y * 0.92)], OWN)
    model.of(forearm, arm).loft([wrist, elbow], OWN, top=False)
    hand = _slab(0.8, 0.034, 0.02, x=0.095, y=y * 1.1)
    model.of("skin", arm).loft([hand, wrist], OWN, top=False)


def _ring(z: float, half_depth_m: float, half_width_m: float) -> Floats:
    return at(chamfered((-half_depth_m, half_depth_m), half_width_m, half_depth_m * 0.5), z)


def _slab(z: float, half_depth_m: float, half_width_m: float, x: float = 0, y: float = 0) -> Floats:
    outline = rectangle((-half_depth_m, half_depth_m), (-half_width_m, half_width_m))
    return at(np.add(outline, (x, y)), z)


MODELS = {
    "person": person,
    "person_with_backpack": person_with_backpack,
    "person_in_skirt": person_in_skirt,
    "person_in_coat": person_in_coat,
    "person_with_cane": person_with_cane,
    "person_far_off": person_far_off,
    "person_sitting": person_sitting,
    "umbrella": umbrella,
}
