"""Flat roofs with parapets and plant, and pitched ones with chimneys."""

from random import Random

import numpy as np
import shapely

from sim3d.scenery import Building
from sim3d.view.render.mesh import Colour, Floats, rgb, shade
from sim3d.view.render.solids import Builder, at, following, inset, rectangle, triangulate

STONE, METAL, BRICK = rgb(0xEFE9DC), rgb(0xC4C8CC), rgb(0xA5644E)
TILES = [rgb(code) for code in (0xB8634A, 0xA3553F, 0x66707F, 0x565E6B, 0xC47A55)]
SLATES = [rgb(code) for code in (0x66707F, 0x565E6B, 0x6F747C, 0x5F6670, 0x96604A)]
FELTS = [rgb(code) for code in (0x8D9096, 0x9C9992, 0x7D838C, 0xAAA59B)]


class Roofer:
    """Adds the roof of one building, whose own dice it throws."""

    def __init__(
        self, solids: Builder, trimmings: Builder, random: Random, *, is_slate: bool
    ) -> None:
        self._solids, self._trimmings, self._random = solids, trimmings, random
        self._tiles = SLATES if is_slate else TILES

    def in_town(self, building: Building, eaves_m: float, wall: Colour) -> None:
        outline = building.outline
        is_terraced = len(outline) == 4 and not building.given_height_m
        if is_terraced and building.fronts.count(True) == 1 and self._random.random() < 0.5:
            self.gabled(np.roll(outline, -building.fronts.index(True), axis=0), eaves_m, wall)
        else:
            self.of_any_shape(building, eaves_m)

    def of_any_shape(self, building: Building, eaves_m: float) -> None:
        """On a map, most that are not tall have tiles."""
        may_slope = building.given_height_m and building.storeys < 8
        if not (may_slope and self._mansard(building, eaves_m)):
            self.flat(building, eaves_m)

    def gabled(self, outline: Floats, eaves_m: float, wall: Colour, rise_m: float = 0) -> None:
        """Over four corners, with its ridge parallel to the first side."""
        solids, random = self._solids, self._random
        tiles, rise_m = random.choice(self._tiles), rise_m or random.uniform(2.4, 3.3)
        walls, eaves = at(outline, eaves_m), at(inset(outline, -0.35), eaves_m - 0.1)
        peaks, ridge = (
            at((ring[[3, 1]] + ring[[0, 2]])[:, :2] / 2, eaves_m + rise_m)
            for ring in (walls, eaves)
        )
        ridge[:, 2] += 0.08
        solids.faces([(walls[3], walls[0], peaks[0]), (walls[1], walls[2], peaks[1])], wall)
        slopes = np.array([(*eaves[:2], ridge[1], ridge[0]), (*eaves[2:], ridge[0], ridge[1])])
        solids.faces(slopes, tiles)
        solids.faces(slopes[:, ::-1], STONE)
        spot = peaks[0] + (peaks[1] - peaks[0]) * random.choice((0.2, 0.75))
        chimney = _plan(outline, spot[:2], (0.35, 0.55))
        self._trimmings.loft([at(chimney, spot[2] - 0.6), at(chimney, spot[2] + 0.9)], BRICK)

    def _mansard(self, building: Building, eaves_m: float) -> bool:
        """Tiles that slope in from every wall. Returns False if chance or the outline says no."""
        rings = [building.outline, *building.holes]
        tops = [inset(ring, 2.2) for ring in rings]
        deck = shapely.Polygon(tops[0], tops[1:])
        has_room = deck.is_valid and building.footprint.buffer(-2.0).contains(deck)
        if self._random.random() < 0.35 or not has_room:
            return False
        tiles = self._random.choice(self._tiles)
        for ring, top in zip(rings, tops, strict=True):
            self._solids.loft([at(ring, eaves_m), at(top, eaves_m + 1.6)], tiles, top=False)
        self._solids.faces(at(triangulate([deck])[0], eaves_m + 1.6), shade(tiles, 0.92))
        return True

    def _parapet(self, ring: Floats, eaves_m: float, deck_m: float) -> None:
        outer, inner = inset(ring, -0.22), inset(ring, 0.25)
        plain = [at(ring, eaves_m), at(ring, deck_m + 0.3), at(inner, deck_m)]
        self._solids.loft(plain, STONE, top=False)
        profile = ((ring, -0.1), (outer, 0.1), (outer, 0.6), (inner, 0.6), (inner, 0.15))
        self._trimmings.loft([at(each, eaves_m + up_m) for each, up_m in profile], STONE, top=False)

    def flat(self, building: Building, eaves_m: float) -> None:
        solids, trimmings, random = self._solids, self._trimmings, self._random
        outline, deck_m = building.outline, eaves_m + 0.15
        for ring in (outline, *building.holes):
            self._parapet(ring, eaves_m, deck_m)
        deck, felt = building.footprint, random.choice(FELTS)
        solids.faces(at(triangulate([deck])[0], deck_m), felt)
        middle = outline.mean(axis=0)
        plant = (
            ((1.5, 1.1), 2.1, shade(felt, 1.3)),
            ((0.7, 0.5), 0.8, METAL),
            ((0.5, 0.5), 0.6, METAL),
        )
        corners = random.sample(range(len(outline)), 3)
        for corner, (half_sizes_m, height_m, colour) in zip(corners, plant, strict=True):
            spot = middle + (outline[corner] - middle) * random.uniform(0.25, 0.5)
            if deck.contains(shapely.Point(spot).buffer(2, quad_segs=1)):
                plan = _plan(outline, spot, half_sizes_m)
                trimmings.loft([at(plan, deck_m), at(plan, deck_m + height_m)], colour)


def _plan(outline: Floats, spot: Floats, half_sizes_m: tuple[float, float]) -> Floats:
    """Of a box that is square to the building's longest wall."""
    sides = following(outline) - outline
    lengths = np.hypot(*sides.T)
    x, y = sides[lengths.argmax()] / lengths.max()
    return spot + (rectangle((-1, 1), (-1, 1)) * half_sizes_m) @ np.array([(x, y), (-y, x)])
