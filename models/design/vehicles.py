"""Cars, SUVs, trucks and buses, at the sizes that the simulation uses."""

from functools import partial

import numpy as np

from design.model import Model, chamfered, upright
from sim3d.network.vehicle_kinds import OVERHANG, VEHICLE_KINDS
from sim3d.view.render.mesh import Colour, Floats, rgb
from sim3d.view.render.solids import Builder, Span, at, circle, inset, panel, rectangle, skin

KINDS = {kind.name: kind for kind in VEHICLE_KINDS}
PAINT, SILL = rgb(0xFFFFFF), rgb(0xC4C4C4)  # multiplied by each vehicle's own colour
GLASS, TRIM, TYRE, STEEL = rgb(0x2F4659), rgb(0x30333A), rgb(0x212226), rgb(0xC9CDD3)
WHITE, UNDERSIDE, AMBER = rgb(0xF2F1EC), rgb(0x222329), rgb(0xFFB21E)
RIGHT, FRONT, LEFT, BACK = 0, 2, 4, 6

BUS_DOORS = ((-1.6, -0.4), (4.22, 5.38))  # where the simulation's people get off and on
BUS_WINDOWS = (*BUS_DOORS, (-5.7, -3.75), (-3.65, -1.7), (-0.3, 1.85), (1.95, 4.12))
BUS_SEATS = (2.5, -2.7, 0.8, -4.7, 3.1, -3.3, 1.45, -5.3, 3.7, -2.1, 0.15, -4.1)
BUST = np.array([(-0.22, 0), (0.22, 0), (0.17, 0.35), (-0.17, 0.35)])
RIDERS, FACES = (0xB8433C, 0x3A6CB5, 0xC9A23A, 0x35876B), (0xC9A184, 0x80573A, 0xB07F58)


def car(*, is_far_off: bool = False) -> Model:
    """Far off, it has plain wheels and no mirrors, which halves its triangles."""
    model = (_standing if is_far_off else _rolling)("car", wheel_radius_m=0.33)
    _shell(model, "car", heights_m=(0.2, 0.4, 0.72), bonnet_m=0.82, boot_m=0.98)
    base, top = chamfered((-1.62, 1.12), 0.81, 0.1), chamfered((-0.95, 0.32), 0.66, 0.07)
    _cabin(model, at(base, 0.86), at(top, 1.39), windows=((0.05, 0.47), (0.51, 0.97)))
    _ends(model, "car", lamps_z=(0.56, 0.7), bumper_z=(0.24, 0.4))
    if not is_far_off:
        _mirrors(model, x=0.72, y=0.8, z=0.96)
    return model


def suv(*, is_far_off: bool = False) -> Model:
    model = (_standing if is_far_off else _rolling)("suv", wheel_radius_m=0.39)
    _shell(model, "suv", heights_m=(0.28, 0.52, 0.92), bonnet_m=1.04, boot_m=1.12)
    base, top = chamfered((-2.36, 1.22), 0.89, 0.1), chamfered((-2.08, 0.58), 0.75, 0.08)
    windows = ((0.04, 0.28), (0.32, 0.6), (0.63, 0.97))
    _cabin(model, at(base, 1.05), at(top, 1.7), windows)
    for y in (-0.6, 0.6):
        model.of().box((-1.85, 0.2), (y - 0.03, y + 0.03), (1.72, 1.8), TRIM)
    _ends(model, "suv", lamps_z=(0.72, 0.9), bumper_z=(0.3, 0.52))
    if not is_far_off:
        _mirrors(model, x=0.88, y=0.88, z=1.16)
    return model


def truck() -> Model:
    model = _rolling("truck", wheel_radius_m=0.48)
    cab = chamfered((1.85, 4.0), 1.16, 0.16)
    model.of("paint").loft([at(cab, 0.45), at(cab, 1.6)], PAINT, top=False)
    top = chamfered((1.85, 3.72), 1.08, 0.14)
    _cabin(model, at(cab, 1.6), at(top, 2.55), windows=((0.35, 0.96),))
    fairing = [
        at(rectangle((1.9, 3.4), (-0.9, 0.9)), 2.58),
        at(rectangle((1.9, 2.2), (-1, 1)), 3.2),
    ]
    model.of("paint").loft(fairing, PAINT)
    load = rectangle((-3.98, 1.72), (-1.19, 1.19))
    model.of().loft([at(load, 1.05), at(load, 3.35)], WHITE, base=True)
    right, _, left, back = skin([at(load, 1.05), at(load, 3.35)])
    for side in (right, left):
        model.of("paint").faces(panel(side, (0, 1), (0.16, 0.36)), PAINT)
        model.of("paint").faces(panel(side, (0, 1), (0.4, 0.44)), SILL)
    for door in ((0.04, 0.49), (0.51, 0.96)):
        model.of().faces(panel(back, door, (0.04, 0.96)), STEEL)
    model.of().box((-3.9, 1.9), (-0.6, 0.6), (0.5, 1.05), TRIM)
    model.of().box((-1.2, 0.9), (-1.1, 1.1), (0.42, 0.92), rgb(0x7C828A))
    model.of().box((-3.99, -3.85), (-1.15, 1.15), (0.5, 1.05), TRIM)
    model.of().faces(upright(rectangle((-0.75, 0.75), (0, 0.42)), 4.012, (0, 1.05)), TRIM)
    _ends(model, "truck", lamps_z=(0.78, 0.98), bumper_z=(0.42, 0.68))
    _mirrors(model, x=3.45, y=1.12, z=1.85, height_m=0.38)
    return model


def bus(kerb_side: int = -1) -> Model:
    """Its doors are on the right, or with a `kerb_side` of 1 on the left."""
    model = _rolling("bus", wheel_radius_m=0.5)
    plan, roof = chamfered((-6, 6), 1.255, 0.16), chamfered((-5.85, 5.75), 1.08, 0.16)
    model.of("paint").loft([at(plan, 0.32), at(plan, 1.25)], PAINT, top=False)
    model.of().loft([at(plan, 1.25), at(plan, 2.8)], WHITE, top=False)
    model.of("paint").loft([at(plan, 2.8), at(roof, 3.02)], PAINT, top=False)
    model.of().faces(at(roof, 3.02), WHITE)
    model.of().box((-4.2, -1.4), (-0.75, 0.75), (3.02, 3.25), STEEL)
    for side in (-1, 1):
        for span in BUS_WINDOWS:
            if side != kerb_side or span not in BUS_DOORS:
                _on_flank(model.of("cabin"), rectangle(span, (1.36, 2.5)), 1.267 * side, GLASS)
        for seat, x in enumerate(BUS_SEATS):
            rider = model.of(f"switched_{seat}")
            _on_flank(rider, BUST + np.array([x, 1.36]), 1.279 * side, rgb(RIDERS[seat % 4]))
            head = circle(0.135, 6) + np.array([x, 1.86])
            _on_flank(rider, head, 1.279 * side, rgb(FACES[seat % 3]))
    for rear, front in BUS_DOORS:
        _bus_door(model, rear, front, kerb_side)
    sides = skin([at(plan, 0.32), at(plan, 2.8)])
    model.of().faces(panel(sides[FRONT], (0.02, 0.98), (0.33, 0.84)), GLASS)
    model.of().faces(panel(sides[FRONT], (0.1, 0.9), (0.87, 0.98)), TRIM)
    model.of("lamp").faces(panel(sides[FRONT], (0.2, 0.8), (0.905, 0.945), 0.024), AMBER)
    model.of("cabin").faces(panel(sides[BACK], (0.08, 0.92), (0.55, 0.88)), GLASS)
    _ends(model, "bus", lamps_z=(0.72, 0.92), bumper_z=(0.32, 0.56))
    _mirrors(model, x=5.7, y=1.24, z=2.0, height_m=0.4)
    return model


def _bus_door(model: Model, rear: float, front: float, side: int) -> None:
    """Two leaves that slide apart, from a lit opening with a yellow step."""
    middle = (rear + front) / 2
    _on_flank(model.of("lamp"), rectangle((rear, front), (0.42, 2.5)), 1.267 * side, rgb(0xE9D9A8))
    _on_flank(model.of("lamp"), rectangle((rear, front), (0.34, 0.42)), 1.267 * side, AMBER)
    rail = rectangle((middle - 0.02, middle + 0.02), (0.42, 2.5))
    _on_flank(model.of(), rail, 1.277 * side, TRIM)
    for part, span in (("doors_rear", (rear, middle)), ("doors_front", (middle, front))):
        leaf = rectangle(span, (0.34, 2.5))
        _on_flank(model.of(part=part), leaf, 1.287 * side, TRIM)
        _on_flank(model.of("cabin", part), inset(leaf, 0.07), 1.299 * side, GLASS)


def _on_flank(builder: Builder, outline: Floats, y: float, colour: Colour) -> None:
    """`outline` holds x and z, counter-clockwise as seen from the right."""
    points = np.insert(outline, 1, y, axis=1)
    builder.faces(points[::-1] if y > 0 else points, colour)


def cockpit(driver_side: int = 1) -> Model:
    """What a driver sees of their own vehicle. The origin is level with their eyes."""
    model, y = Model(), 0.36 * driver_side
    model.of().box((0.62, 0.92), (-0.85, 0.85), (-0.9, -0.34), TRIM)
    model.of().box((0.6, 0.75), (y - 0.2, y + 0.2), (-0.4, -0.28), TYRE)
    for dial in (-0.05, 0.05):
        face = upright(circle(0.026, 10), 0.595, (y + dial, -0.315), back=True)
        model.of("lamp").faces(face, rgb(0x9FD8E8))
    bonnet = [
        at(chamfered((0.9, 2.2), 0.86, 0.25), -0.62),
        at(chamfered((0.9, 1.7), 0.72, 0.2), -0.5),
    ]
    model.of("paint").loft(bonnet, PAINT)
    rim = upright(circle(0.18, 14), 0.53, (y, -0.39))
    for start, end in zip(rim, np.roll(rim, 1, axis=0), strict=True):
        model.of().rod(start, end, (0.015, 0.015), rgb(0x6B7280), sides=4)
    for side in (-1, 1):
        model.of().rod((0.88, 0.84 * side, -0.4), (0.3, 0.76 * side, 0.42), (0.022, 0.02), TRIM)
        model.of().box((-1.0, 0.9), (0.82 * side, 0.88 * side), (-0.9, -0.36), TRIM)
    return model


def _rolling(name: str, wheel_radius_m: float) -> Model:
    """Four wheels in their arches, and the darkness between them that seats a vehicle."""
    model, kind, radius = Model(), KINDS[name], wheel_radius_m
    axle_x, side_y = kind.length_m * (0.5 - OVERHANG), kind.width_m / 2
    floor = chamfered((0.15 - kind.length_m / 2, kind.length_m / 2 - 0.15), side_y - 0.08, 0.25)
    model.of("bright").faces(at(floor, 0.02), rgb(0x2E3038))  # never lit by the sun
    for part, x in (("wheels_front", axle_x), ("wheels_rear", -axle_x)):
        model.pivots[part] = (x, 0.0, radius)
        wheels = model.of(part=part)
        for side in (-1, 1):
            ends = [(side_y - 0.26) * side, (side_y + 0.01) * side]
            wheels.loft([_disc(x, y, radius, circle(radius, 10)) for y in ends], TYRE)
            hub = circle(radius * 0.62, 10)
            wheels.faces(_disc(x, (side_y + 0.02) * side, radius, hub), STEEL)
            wheels.faces(_disc(x, (side_y + 0.03) * side, radius, hub[::2] * 0.55), rgb(0x7A7F88))
            angles = np.linspace(-0.2, np.pi + 0.2, 7)
            arch = (radius + 0.07) * np.stack([np.cos(angles), np.sin(angles)], axis=1)
            model.of().faces(_disc(x, (side_y - 0.005) * side, radius, arch), UNDERSIDE)
    return model


def _standing(name: str, wheel_radius_m: float) -> Model:
    """The same, with flat wheels that do not turn."""
    model, kind, radius = Model(), KINDS[name], wheel_radius_m
    axle_x, side_y = kind.length_m * (0.5 - OVERHANG), kind.width_m / 2
    floor = rectangle(
        (0.25 - kind.length_m / 2, kind.length_m / 2 - 0.25), (0.08 - side_y, side_y - 0.08)
    )
    model.of("bright").faces(at(floor, 0.02), rgb(0x2E3038))
    for x in (axle_x, -axle_x):
        for side in (-1, 1):
            model.of().faces(
                _disc(x, (side_y + 0.01) * side, radius, circle(radius * 1.12, 8)), TYRE
            )
            model.of().faces(
                _disc(x, (side_y + 0.03) * side, radius, circle(radius * 0.6, 5)), STEEL
            )
    return model


def _disc(x: float, y: float, z: float, outline: Floats) -> Floats:
    """An outline on the flank at `y`, facing outwards."""
    across = -np.sign(y) * outline[:, 0]
    return np.stack([x + across, np.full(len(outline), y), z + outline[:, 1]], axis=1)


def _shell(
    model: Model, name: str, heights_m: tuple[float, float, float], bonnet_m: float, boot_m: float
) -> None:
    """A car's body, up to its windows."""
    half, side = KINDS[name].length_m / 2, KINDS[name].width_m / 2 - 0.02
    floor, waist, shoulder = heights_m
    plan = chamfered((-half, half), side, 0.2)
    tucked = chamfered((0.1 - half, half - 0.1), side - 0.03, 0.2)
    deck = chamfered((0.07 - half, half - 0.2), side - 0.07, 0.22)
    slope = np.interp(deck[:, 0], (-half, half), (boot_m, bonnet_m))
    model.of("paint").loft([at(tucked, floor), at(plan, waist)], SILL, top=False)
    model.of("paint").loft([at(plan, waist), at(plan, shoulder), at(deck, slope)], PAINT)


def _cabin(model: Model, base: Floats, top: Floats, windows: tuple[Span, ...]) -> None:
    middle = top.mean(axis=0)
    crown = middle + (top - middle) * 0.86 + (0, 0, 0.05)
    model.of("paint").loft([base, top, crown], PAINT)
    sides, up = skin([base, top]), (0.16, 0.93)
    for rear, front in windows:
        model.of().faces(panel(sides[RIGHT], (rear, front), up), GLASS)
        model.of().faces(panel(sides[LEFT], (1 - front, 1 - rear), up), GLASS)
    for end in (FRONT, BACK):
        model.of().faces(panel(sides[end], (0.01, 0.99), up), GLASS)


def _ends(model: Model, name: str, lamps_z: Span, bumper_z: Span) -> None:
    """Lamps, grille, bumpers and plates."""
    half, flat = KINDS[name].length_m / 2 + 0.012, KINDS[name].width_m / 2 - 0.22
    corners = skin([at(chamfered((-half, half), flat + 0.212, 0.2), z) for z in lamps_z])
    for material, sides in (("indicator_right", [1, 7]), ("indicator_left", [3, 5])):
        model.of(material).faces(corners[sides], AMBER)
    for side in (-1, 1):
        lamp = rectangle((side * (flat - 0.36), side * flat), lamps_z)
        model.of("lamp").faces(upright(lamp, half, (0, 0)), rgb(0xFFF8E1))
        model.of("brake").faces(upright(lamp, -half, (0, 0), back=True), rgb(0xFF2A1F))
        if name in ("car", "suv"):  # those that reverse into bays
            lamp = rectangle((side * (flat - 0.52), side * (flat - 0.38)), lamps_z)
            model.of("switched_13").faces(upright(lamp, -half, (0, 0), back=True), WHITE)
    grille = rectangle((0.42 - flat, flat - 0.42), (lamps_z[0] - 0.05, lamps_z[1] - 0.02))
    model.of().faces(upright(grille, half, (0, 0)), TRIM)
    plate = rectangle((-0.22, 0.22), (bumper_z[1] - 0.12, bumper_z[1] - 0.01))
    for end in (-1, 1):
        bumper = rectangle((-flat, flat), bumper_z)
        model.of().faces(upright(bumper, half * end, (0, 0), back=end < 0), TRIM)
        model.of().faces(upright(plate, (half + 0.012) * end, (0, 0), back=end < 0), WHITE)


def _mirrors(model: Model, x: float, y: float, z: float, height_m: float = 0.11) -> None:
    for side in (-1, 1):
        model.of().box((x, x + 0.08), (y * side, (y + 0.17) * side), (z, z + height_m), TRIM)


MODELS = {
    "car": car,
    "suv": suv,
    "car_far_off": partial(car, is_far_off=True),
    "suv_far_off": partial(suv, is_far_off=True),
    "truck": truck,
    "bus": bus,
    "bus_keeping_left": partial(bus, 1),
    "cockpit": cockpit,
    "cockpit_keeping_left": partial(cockpit, -1),
}
