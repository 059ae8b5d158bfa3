"""Everything that lies flat. It is painted in order with no depth, so that it never flickers."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout
from sim3d.scenery import Patch, Scenery
from sim3d.scenery.land import level_sidewalks
from sim3d.scenery.lines import between, runs, walked_edges
from sim3d.view.render.mesh import Colour, Floats, Mesh, faces, join, rgb
from sim3d.view.render.solids import at, ribbon, triangulate
from sim3d.view.world.markings import markings
from sim3d.view.world.markings.driveways import aprons
from sim3d.view.world.markings.paint import COVERS_M, KERB_HEIGHT_M
from sim3d.view.world.markings.surfaces import shared_paving, surfaces
from sim3d.view.world.railways import BALLAST, TRACK, paved_rails
from sim3d.view.world.water import water_mesh

KERB_WIDTH_M = 0.2
SLAB_M, SLABS_IN_RUN = 1.5, 12

ASPHALT, GUTTER, KERB = rgb(0x5E6168), rgb(0x73757A), rgb(0xDEDBD3)
SLAB, VERGE = rgb(0xCDC7BB), rgb(0xB39D8B)
SURFACES = {
    "grass": [rgb(0x8DB55F)],
    "lawn": [rgb(0x84B658)],
    "field": [rgb(code) for code in (0x9DBD66, 0x7DA857, 0xB4C26C, 0xD2C57E, 0xA7C073, 0x76A35A)],
    "paving": [rgb(0xBDB6AA)],
    "flags": [rgb(0xCFC8BA)],
    "setts": [rgb(0xC0AE9B)],
    "flagstones": [rgb(0xD8CFBF)],
    "gravel": [rgb(0xE0D0AC)],
    "water": [rgb(0x69B0D4)],
    "soil": [rgb(0x6E5843)],
    "mown": [rgb(0x7EB154)],
    "risers": [rgb(0x8A847A)],
    "square": [rgb(0xCBC3B6)],
    "joints": [rgb(0xB4AA9C)],
    "town": [rgb(0xB3B1AC)],
    "dry": [rgb(0xCDB48E)],
    "asphalt": [rgb(0x85868A)],
    "car_park": [rgb(0x85868A)],
    "concrete": [rgb(0xA6A5A2)],
    "rubble": [rgb(0xAFA594)],
    "sand": [rgb(0xE0CB9C)],
    "vineyard": [rgb(0xB5B873)],
    "wood": [rgb(0x5C8C4A)],
    "scrub": [rgb(0x7B9F55)],
    "turf": [rgb(0x8ABB5C)],
    "garden": [rgb(0x93B767)],
    "pitch": [rgb(0x5FA363)],
    "lines": [rgb(0xE6E6E0)],
    "ballast": [BALLAST],
    "track": [TRACK],
    "platform": [rgb(0xCBC8C2)],
    "platform_edge": [rgb(0xEDE9DC)],
    "planks": [rgb(0xB39B7B)],
}


class Layer(IntEnum):
    """From the lowest."""

    LAND = 0
    TRACKS = 1
    ROAD = 2
    SURFACES = 3
    GUTTERS = 4
    PAINT = 5
    WEAR = 6
    KERB_FACES = 7
    SIDEWALKS = 8
    VERGES = 9
    SLABS = 10
    PATCHES = 11
    STRIPES = 12
    KERB_STONES = 13
    APRONS = 14
    SHARED = 15
    PAVED_RAILS = 16


class SlabRun(NamedTuple):
    """A stretch of a sidewalk: where its slabs meet, along the front and the back."""

    joints: Floats
    backs: Floats


def ground_layers(scenery: Scenery) -> dict[Layer, Mesh]:
    """All but the slabs and the tracks, which only near ground has."""
    kerbs = _kerb_lines(scenery)
    stones = (faces(at(ribbon(kerb, 0, KERB_WIDTH_M), KERB_HEIGHT_M), KERB) for kerb in kerbs)
    mown = [patch for patch in scenery.patches if patch.surface == "mown"]
    return {
        Layer.LAND: join([water_mesh(scenery), _patches(scenery.covers, COVERS_M)]),
        Layer.ROAD: faces(at(triangulate([scenery.roadway])[0], 0.0), ASPHALT),
        Layer.SURFACES: surfaces(scenery.layout),
        Layer.GUTTERS: join(map(_gutter, kerbs)),
        Layer.PAINT: markings(scenery.layout),
        Layer.KERB_FACES: join(map(_kerb_face, kerbs)),
        Layer.SIDEWALKS: faces(at(triangulate([scenery.sidewalks])[0], KERB_HEIGHT_M), SLAB),
        Layer.VERGES: _verges(scenery.layout),
        Layer.PATCHES: _patches([patch for patch in scenery.patches if patch.surface != "mown"]),
        Layer.STRIPES: _patches(mown),
        Layer.KERB_STONES: join(stones),
        Layer.APRONS: aprons(scenery.layout),
        Layer.SHARED: shared_paving(scenery.layout),
        Layer.PAVED_RAILS: paved_rails(scenery),
    }


def _verges(layout: Layout) -> Mesh:
    parts = []
    for each in level_sidewalks(layout):
        if each.front is None:
            kerb = shapely.LineString(each.kerb).simplify(0.04)
            plans = ribbon(kerb.coords, KERB_WIDTH_M / 2, each.verge_m)
        else:
            plans = triangulate([between(each.kerb, each.front).simplify(0.04)])[0]
        parts.append(faces(at(plans, KERB_HEIGHT_M), VERGE))
    return join(parts)


def slab_runs(layout: Layout) -> Iterator[SlabRun]:
    for sidewalk in level_sidewalks(layout):
        front, back = walked_edges(sidewalk)
        stations = polyline.stations(front)
        along_m = np.linspace(0, stations[-1], int(stations[-1] / SLAB_M) + 4)
        joints, backs = (polyline.points_at(edge, along_m, stations) for edge in (front, back))
        for first in range(0, len(joints) - 1, SLABS_IN_RUN):
            run = slice(first, first + SLABS_IN_RUN + 1)
            yield SlabRun(joints[run], backs[run])


def slab_mesh(stretches: list[SlabRun]) -> Mesh:
    """Two rows of slabs, no two neighbours quite alike."""
    quads = []
    for joints, backs in stretches:
        grid = np.linspace(joints, backs, 3)
        rows = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        quads.append(rows.reshape(-1, 4, 2))
    corners = np.concatenate(quads)
    tones = np.random.default_rng(len(corners)).uniform(0.975, 1.025, (len(corners), 1))
    return faces(at(corners, KERB_HEIGHT_M), tones * SLAB)


def _kerb_lines(scenery: Scenery) -> list[Floats]:
    """The edges of the level roadway, each with the road on its right; none at a ramp's foot."""
    pieces = shapely.get_parts(shapely.orient_polygons(scenery.roadway, exterior_cw=True))
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(pieces)]
    if not scenery.slabs:
        return rings
    outlines = [slab.outline for slab in scenery.slabs if slab.outline[:, 2].any()]
    feet = [outline for outline in outlines if np.abs(outline[:, 2]).min() < 0.01]
    ramps = shapely.STRtree([shapely.Polygon(outline[:, :2]) for outline in feet])
    lines = []
    for ring in rings:
        is_kerb = np.ones(len(ring) - 1, bool)
        middles = np.asarray(shapely.points((ring[:-1] + ring[1:]) / 2))
        is_kerb[ramps.query(middles, "dwithin", distance=0.05)[0]] = False
        lines += [ring[run] for run in runs(is_kerb)]
    return lines


def _gutter(kerb: Floats) -> Mesh:
    return faces(at(ribbon(kerb, -0.28, 0), 0.0), GUTTER)


def _kerb_face(kerb: Floats) -> Mesh:
    low, high = at(kerb, 0.0), at(kerb, KERB_HEIGHT_M)
    return faces(np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1), KERB)


def _patches(patches: list[Patch], z: float = KERB_HEIGHT_M) -> Mesh:
    picks = np.random.default_rng(3).integers(1000, size=len(patches))
    colours = [_pick(SURFACES[p.surface], pick) for p, pick in zip(patches, picks, strict=True)]
    corners, owners = triangulate([patch.area for patch in patches])
    return faces(at(corners, z), np.reshape(colours, (-1, 3))[owners])


def _pick(colours: list[Colour], number: int) -> Colour:
    return colours[number % len(colours)]
