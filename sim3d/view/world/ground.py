"""Everything that lies flat. It is painted in order with no depth, so that it never flickers."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery import Patch, Scenery
from sim3d.scenery.land import level_sidewalks
from sim3d.scenery.lines import runs
from sim3d.view.render.mesh import Colour, Floats, Mesh, faces, join, rgb
from sim3d.view.render.solids import at, ribbon, triangulate
from sim3d.view.world.markings import markings

KERB_HEIGHT_M = 0.13  # all ground but the roadway is this high
KERB_WIDTH_M = 0.2
SLAB_M, SLABS_IN_RUN = 1.5, 12

ASPHALT, GUTTER, KERB = rgb(0x5E6168), rgb(0x73757A), rgb(0xDEDBD3)
SLAB, VERGE = rgb(0xCDC7BB), rgb(0xB39D8B)
SURFACES = {
    "grass": [rgb(0x8DB55F)],
    "lawn": [rgb(0x84B658)],
    "field": [rgb(code) for code in (0x9DBD66, 0x7DA857, 0xB4C26C, 0xD2C57E, 0xA7C073, 0x76A35A)],
    "paving": [rgb(0xBDB6AA)],
    "gravel": [rgb(0xE0D0AC)],
    "water": [rgb(0x69B0D4)],
    "soil": [rgb(0x6E5843)],
    "mown": [rgb(0x7EB154)],
}


class Layer(IntEnum):
    """From the lowest."""

    ROAD = 0
    GUTTERS = 1
    PAINT = 2
    WEAR = 3
    KERB_FACES = 4
    SIDEWALKS = 5
    VERGES = 6
    SLABS = 7
    PATCHES = 8
    STRIPES = 9
    KERB_STONES = 10


class SlabRun(NamedTuple):
    """A stretch of a sidewalk: where its slabs meet on the kerb, and the way in from there."""

    sidewalk: Sidewalk
    joints: Floats
    sideways: Floats


def ground_layers(scenery: Scenery) -> dict[Layer, Mesh]:
    """All but the slabs, which only near ground has."""
    kerbs = _kerb_lines(scenery)
    stones = (faces(at(ribbon(kerb, 0, KERB_WIDTH_M), KERB_HEIGHT_M), KERB) for kerb in kerbs)
    mown = [patch for patch in scenery.patches if patch.surface == "mown"]
    return {
        Layer.ROAD: faces(at(triangulate([scenery.roadway])[0], 0.0), ASPHALT),
        Layer.GUTTERS: join(map(_gutter, kerbs)),
        Layer.PAINT: markings(scenery.layout),
        Layer.KERB_FACES: join(map(_kerb_face, kerbs)),
        Layer.SIDEWALKS: faces(at(triangulate([scenery.sidewalks])[0], KERB_HEIGHT_M), SLAB),
        Layer.VERGES: _verges(scenery.layout),
        Layer.PATCHES: _patches([patch for patch in scenery.patches if patch.surface != "mown"]),
        Layer.STRIPES: _patches(mown),
        Layer.KERB_STONES: join(stones),
    }


def _verges(layout: Layout) -> Mesh:
    """For the quality that has no slabs."""
    kerbs = (
        (shapely.LineString(each.kerb).simplify(0.04), each) for each in level_sidewalks(layout)
    )
    strips = (ribbon(kerb.coords, KERB_WIDTH_M / 2, each.verge_m) for kerb, each in kerbs)
    return join(faces(at(strip, KERB_HEIGHT_M), VERGE) for strip in strips)


def slab_runs(layout: Layout) -> Iterator[SlabRun]:
    for sidewalk in level_sidewalks(layout):
        length_m = polyline.length(sidewalk.kerb)
        along_m = np.linspace(0, length_m, int(length_m / SLAB_M) + 4)
        joints = polyline.points_at(sidewalk.kerb, along_m)
        sideways = polyline.left_of(polyline.directions(joints))
        for first in range(0, len(joints) - 1, SLABS_IN_RUN):
            run = slice(first, first + SLABS_IN_RUN + 1)
            yield SlabRun(sidewalk, joints[run], sideways[run])


def slab_mesh(stretches: list[SlabRun]) -> Mesh:
    """A brick verge and two rows of slabs, no two neighbours quite alike."""
    quads, colours = [], []
    for sidewalk, joints, sideways in stretches:
        depths_m = np.array([0.1, *sidewalk.verge_m + sidewalk.width_m * np.array([0, 0.5, 1])])
        grid = joints + depths_m[:, None, None] * sideways
        rows = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        quads.append(rows.reshape(-1, 4, 2))
        colours.append(np.repeat([VERGE, SLAB, SLAB], len(joints) - 1, axis=0))
    corners = np.concatenate(quads)
    tones = np.random.default_rng(len(corners)).uniform(0.975, 1.025, (len(corners), 1))
    return faces(at(corners, KERB_HEIGHT_M), np.concatenate(colours) * tones)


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


def _patches(patches: list[Patch]) -> Mesh:
    picks = np.random.default_rng(3).integers(1000, size=len(patches))
    colours = [_pick(SURFACES[p.surface], pick) for p, pick in zip(patches, picks, strict=True)]
    corners, owners = triangulate([patch.area for patch in patches])
    return faces(at(corners, KERB_HEIGHT_M), np.reshape(colours, (-1, 3))[owners])


def _pick(colours: list[Colour], number: int) -> Colour:
    return colours[number % len(colours)]
