"""Walls and shop fronts. Windows cost no triangles: shaders/wall.frag draws them."""

from enum import IntEnum
from random import Random
from typing import NamedTuple

import numpy as np

from sim3d.level.land import Style
from sim3d.scenery import Building
from sim3d.scenery.parts import STOREY_M
from sim3d.view.render.mesh import Colour, Floats, Mesh, faces, rgb, shade
from sim3d.view.render.solids import Builder, at, following, inset, skin
from sim3d.view.world.roofs import STONE, Roofer

SHOP_STOREY_M, PARAPET_M, RIDGE_M = 4.0, 0.6, 2.0
TOWER_STOREYS = 9
BAY_M, SHOP_BAY_M = 2.7, 3.3

WALLS = [
    rgb(code)
    for code in (
        *(0xC9745A, 0xB5604C, 0xE3B271, 0xEBD6AC, 0xF0E7D6, 0xA9BFA2),
        *(0x9DB6C9, 0xDE9F86, 0xD8C6A8, 0xE8C984, 0x8FA3B0, 0xF2DCC8),
    )
]
HOUSE_WALLS = [rgb(code) for code in (0xF3ECDD, 0xEEDCB4, 0xE6C3A5, 0xCCD9DF, 0xD98F73)]
TOWER_WALLS = [rgb(code) for code in (0xB9C4CC, 0xD9D5CB, 0x8395A3, 0xC9B9A4)]
BRICK_WALLS = [rgb(code) for code in (0xB59A72, 0xA68A66, 0x9C5A44, 0xAB6A4E, 0xEDE6D6, 0x8F7458)]
SHOPS = [rgb(code) for code in (0x2F6F62, 0xB03A3A, 0x33527E, 0x44484F, 0xC98A2B, 0x7A3F5C)]
CANVAS = rgb(0xF6F1E4)
AWNING = ((1.1, 2.6), (1.1, 2.85), (0.0, 3.55))  # out from the wall, and up


class Windows(IntEnum):
    """The rows of the table in shaders/wall.vert."""

    SASH = 0
    WIDE = 1
    TALL = 2
    SHOP = 3
    DOOR = 4
    NONE = 5
    CURTAIN = 6


# Of each kind of hall: its colours, its windows, and the width and the height of a bay.
HALLS = {
    "civic": ([rgb(0xEDE7D8), rgb(0xE9E1CE)], Windows.TALL, 3.8, 5.0),
    "works": ([rgb(0xC9CCCE), rgb(0xB9BDBF), rgb(0xD6D2C8)], Windows.WIDE, 7.0, 6.0),
}


class Walls:
    """Quads whose detail holds the bay and storey at each corner, the windows, and a seed."""

    def __init__(self) -> None:
        self._quads: list[Floats] = []
        self._rows: list[tuple[float, ...]] = []

    def add(self, quad: Floats, colour: Colour, bays: int, storeys: int, windows: Windows) -> None:
        self._quads.append(quad)
        self._rows.append((*colour, max(bays, 1), storeys, windows if bays else Windows.NONE))

    def mesh(self) -> Mesh:
        rows = np.reshape(self._rows, (-1, 6))
        details = np.empty((len(rows), 4, 4))
        details[..., :2] = rows[:, None, 3:5] * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        details[..., 2] = rows[:, None, 5]
        details[..., 3] = np.arange(len(rows))[:, None] % 97
        return faces(self._quads, rows[:, :3], details)


class Shell(NamedTuple):
    """Buildings under construction."""

    walls: Walls
    solids: Builder
    trimmings: Builder  # ledges, chimneys and the like, which the lowest quality does without
    is_brick: bool  # with slate roofs


class Meshes(NamedTuple):
    walls: Mesh
    solids: Mesh
    trimmings: Mesh


def building_meshes(buildings: list[Building], style: Style = "american") -> Meshes:
    shell = Shell(Walls(), Builder(), Builder(), is_brick=style == "british")
    for building in buildings:
        is_low = building.given_height_m and building.given_height_m < SHOP_STOREY_M + STOREY_M
        build = _house if building.kind == "house" or is_low else _town_building
        build = _hall if building.kind in HALLS else build
        build(building, shell, Random(building.variety))
    return Meshes(*(part.mesh() for part in shell[:3]))


def _town_building(building: Building, shell: Shell, random: Random) -> None:
    walls, solids, trimmings, is_brick = shell
    outline, upper_storeys = building.outline, building.storeys - 1
    colour, shop = random.choice(BRICK_WALLS if is_brick else WALLS), random.choice(SHOPS)
    windows = random.choice((Windows.SASH, Windows.WIDE, Windows.TALL))
    eaves_m = SHOP_STOREY_M + upper_storeys * STOREY_M + random.uniform(0, 0.5)
    if building.given_height_m:
        eaves_m = building.given_height_m - PARAPET_M
    if building.storeys >= TOWER_STOREYS:
        colour, windows = random.choice(TOWER_WALLS), random.choice((Windows.WIDE, Windows.CURTAIN))
    lower = skin([at(outline, 0.0), at(outline, SHOP_STOREY_M)])
    upper = skin([at(outline, SHOP_STOREY_M), at(outline, eaves_m)])
    has_awning = random.random() < 0.6
    for side, length_m in enumerate(_lengths(outline)):
        bays = int(length_m / BAY_M)
        walls.add(upper[side], colour, bays, upper_storeys, windows)
        if not building.fronts[side]:
            walls.add(lower[side], colour, bays, 1, Windows.SASH)
            continue
        shop_bays = round(length_m / SHOP_BAY_M)
        walls.add(
            lower[side], shade(colour, 0.9) if has_awning else shop, shop_bays, 1, Windows.SHOP
        )
        if has_awning and 5 < length_m < 25:
            _awning(solids, trimmings, lower[side], length_m, shop)
    _courtyards(building, walls, colour, eaves_m, windows)
    ledge = inset(outline, -0.15)
    trimmings.loft(
        [at(outline, 3.75), at(ledge, 3.85), at(ledge, 4.08), at(outline, 4.14)],
        STONE,
        top=False,
    )
    Roofer(solids, trimmings, random, is_slate=is_brick).in_town(building, eaves_m, colour)


def _house(building: Building, shell: Shell, random: Random) -> None:
    walls, solids, trimmings, is_brick = shell
    outline, colour = building.outline, random.choice(BRICK_WALLS if is_brick else HOUSE_WALLS)
    eaves_m, storeys = building.storeys * STOREY_M, building.storeys
    is_gabled = len(outline) == 4 and building.kind == "house" and not building.holes
    if building.given_height_m:
        is_gabled &= building.given_height_m > STOREY_M + 1
        eaves_m = max(building.given_height_m - (RIDGE_M if is_gabled else PARAPET_M), 1.0)
        storeys = max(1, round(eaves_m / STOREY_M))
    lower = skin([at(outline, 0.0), at(outline, eaves_m / storeys)])
    upper = skin([at(outline, eaves_m / storeys), at(outline, eaves_m)])
    lengths_m = _lengths(outline)
    for side, length_m in enumerate(lengths_m):
        front = building.fronts[side] and 7 < length_m < 14
        bays = 3 if front else int(length_m / 3.4)
        walls.add(lower[side], colour, bays, 1, Windows.DOOR if front else Windows.SASH)
        if storeys > 1:
            walls.add(upper[side], colour, bays, storeys - 1, Windows.SASH)
    _courtyards(building, walls, colour, eaves_m, Windows.SASH)
    roofer = Roofer(solids, trimmings, random, is_slate=is_brick)
    if not is_gabled:
        roofer.of_any_shape(building, eaves_m)
    elif building.given_height_m:
        longest_first = np.roll(outline, -int(np.argmax(lengths_m)), axis=0)
        roofer.gabled(longest_first, eaves_m, colour, RIDGE_M)
    else:
        roofer.gabled(outline, eaves_m, colour)


def _hall(building: Building, shell: Shell, random: Random) -> None:
    """A church, a station or a warehouse has high storeys, and no shops."""
    colours, windows, bay_m, storey_m = HALLS[building.kind]
    colour, eaves_m = random.choice(colours), building.height_m - PARAPET_M
    for ring in (building.outline, *building.holes):
        quads = skin([at(ring, 0.0), at(ring, eaves_m)])
        for quad, length_m in zip(quads, _lengths(ring), strict=True):
            bays = int(length_m / bay_m) * (eaves_m > STOREY_M)
            shell.walls.add(quad, colour, bays, max(round(eaves_m / storey_m), 1), windows)
    roofer = Roofer(shell.solids, shell.trimmings, random, is_slate=True)
    if building.kind == "works":
        roofer.flat(building, eaves_m)
    else:
        roofer.of_any_shape(building, eaves_m)


def _courtyards(
    building: Building, walls: Walls, colour: Colour, eaves_m: float, windows: Windows
) -> None:
    for hole in building.holes:
        quads = skin([at(hole, 0.0), at(hole, eaves_m)])
        for quad, length_m in zip(quads, _lengths(hole), strict=True):
            walls.add(quad, colour, int(length_m / BAY_M), building.storeys, windows)


def _awning(
    solids: Builder, trimmings: Builder, wall: Floats, length_m: float, colour: Colour
) -> None:
    along = (wall[1] - wall[0]) / length_m
    out = np.array([along[1], -along[0], 0.0])
    section = np.array([out * reach_m + (0, 0, up_m) for reach_m, up_m in AWNING])
    stations_m = np.linspace(0.4, length_m - 0.4, 2 * int(length_m / 1.7) + 2)
    grid = wall[0] + stations_m[:, None, None] * along + section
    stripes = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    trimmings.faces(stripes[1::2] + 0.012 * (out + np.array([0, 0, 1])), CANVAS)
    underside = np.stack([grid[0, :-1], grid[0, 1:], grid[-1, 1:], grid[-1, :-1]], axis=1)
    solids.faces([*underside, *underside[:, ::-1]], colour)


def _lengths(outline: Floats) -> list[float]:
    return np.hypot(*(following(outline) - outline).T).tolist()
