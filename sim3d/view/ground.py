"""Everything that lies flat. It is painted in order with no depth, so that it never flickers."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout import Layout, Sidewalk
from sim3d.network.scenery import Patch, Scenery
from sim3d.view.markings import markings
from sim3d.view.mesh import Colour, Floats, Mesh, faces, join, rgb
from sim3d.view.solids import at, lefts, ribbon, triangulate

KERB_HEIGHT_M = 0.13  # all ground but the roadway is this high
KERB_WIDTH_M = 0.2
SLAB_M = 1.5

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


def ground_layers(layout: Layout, scenery: Scenery) -> list[Mesh]:
    """From the lowest layer to the highest."""
    kerbs = _kerb_lines(scenery.roadway)
    return [
        faces(at(triangulate([scenery.roadway])[0], 0.0), ASPHALT),
        join([*(_gutter(kerb) for kerb in kerbs), markings(layout, scenery.run_ons)]),
        join(_kerb_face(kerb) for kerb in kerbs),
        join(_paving(sidewalk) for sidewalk in layout.sidewalks),
        _patches(scenery.patches),
        join(faces(at(ribbon(kerb, 0, KERB_WIDTH_M), KERB_HEIGHT_M), KERB) for kerb in kerbs),
    ]


def _kerb_lines(roadway: BaseGeometry) -> list[Floats]:
    """The edges of the roadway, each with the road on its right."""
    pieces = shapely.get_parts(shapely.orient_polygons(roadway, exterior_cw=True))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(pieces)]


def _gutter(kerb: Floats) -> Mesh:
    return faces(at(ribbon(kerb, -0.28, 0), 0.0), GUTTER)


def _kerb_face(kerb: Floats) -> Mesh:
    low, high = at(kerb, 0.0), at(kerb, KERB_HEIGHT_M)
    return faces(np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1), KERB)


def _paving(sidewalk: Sidewalk) -> Mesh:
    """A brick verge and two rows of slabs, no two neighbours quite alike."""
    length_m = polyline.length(sidewalk.kerb)
    joints = polyline.points_at(sidewalk.kerb, np.linspace(0, length_m, int(length_m / SLAB_M) + 2))
    sideways = lefts(joints)
    if polyline.is_loop(joints):
        sideways[[0, -1]] = lefts(joints[:-1], closed=True)[0]
    verge_m, back_m = sidewalk.verge_m, sidewalk.verge_m + sidewalk.width_m
    middle_m = (verge_m + back_m) / 2
    rows = ((0.08, verge_m, VERGE), (verge_m, middle_m, SLAB), (middle_m, back_m + 0.15, SLAB))
    tones = np.random.default_rng(len(joints)).uniform(0.975, 1.025, (3, len(joints) - 1, 1))
    slabs = []
    for (near_m, far_m, colour), tone in zip(rows, tones, strict=True):
        near, far = joints + sideways * near_m, joints + sideways * far_m
        quads = np.stack([near[:-1], near[1:], far[1:], far[:-1]], axis=1)
        slabs.append(faces(at(quads, KERB_HEIGHT_M), tone * colour))
    return join(slabs)


def _patches(patches: list[Patch]) -> Mesh:
    picks = np.random.default_rng(3).integers(1000, size=len(patches))
    colours = [_pick(SURFACES[p.surface], pick) for p, pick in zip(patches, picks, strict=True)]
    corners, owners = triangulate([patch.area for patch in patches])
    return faces(at(corners, KERB_HEIGHT_M), np.array(colours)[owners])


def _pick(colours: list[Colour], number: int) -> Colour:
    return colours[number % len(colours)]
