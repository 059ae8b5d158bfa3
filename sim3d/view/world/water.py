"""Water with its banks, which is painted before the ground; and the sides of level bridges."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.scenery import Scenery
from sim3d.scenery.parts import Water, polygons
from sim3d.view.render.mesh import Floats, Mesh, join, rgb, shade
from sim3d.view.render.solids import Builder, at, lefts, rectangle, skin, triangulate
from sim3d.view.world.markings.paint import COVERS_M

WATER, QUAY, EARTH, STONE = rgb(0x5B9CC2), rgb(0x9A948A), rgb(0x7C8552), rgb(0xCFCABF)
PARAPET_M, PARAPET_WIDTH_M, BEAM_M = 1.05, 0.35, 0.55
SPAN_M, PIER_M = 20.0, (1.8, 3.0)  # between piers; and each one's size, along and across


def water_mesh(scenery: Scenery) -> Mesh:
    """In the order of painting."""
    surfaces, banks = Builder(), Builder()
    bank = QUAY if scenery.layout.ground == "paved" else EARTH
    for water in scenery.waters:
        shaded = shapely.MultiPolygon(polygons(water.deck & water.area))
        for area, colour in ((water.area, WATER), (shaded, shade(WATER, 0.6))):
            surfaces.faces(at(triangulate([area])[0], -water.depth_m), colour)
        for ring in shapely.get_rings(shapely.orient_polygons(water.area, exterior_cw=True)):
            plan = shapely.get_coordinates(ring)[:-1]
            banks.faces(skin([at(plan, -water.depth_m), at(plan, COVERS_M)]), bank)
    return join([surfaces.mesh(), banks.mesh()])


def bridge_mesh(waters: list[Water]) -> Mesh:
    solids = Builder()
    for water in waters:
        for side in water.bridge_sides:
            _parapet(solids, side, max(-BEAM_M, -water.depth_m / 2))
            _piers(solids, side, water.depth_m)
    return solids.mesh()


def _parapet(solids: Builder, side: Floats, foot_m: float) -> None:
    """With the beam beneath it."""
    outer = side - lefts(side) * PARAPET_WIDTH_M
    section = (side, foot_m), (side, PARAPET_M), (outer, PARAPET_M), (outer, foot_m)
    rings = np.stack([at(line, z) for line, z in section], axis=1)
    solids.loft(rings, STONE, base=True)


def _piers(solids: Builder, side: Floats, depth_m: float) -> None:
    length_m, (along_m, across_m) = polyline.length(side), PIER_M
    for at_m in np.linspace(0, length_m, round(length_m / SPAN_M) + 1)[1:-1].tolist():
        pose = polyline.pose_at(side, at_m)
        axes = np.array([pose.direction, polyline.left_of(pose.direction)])
        plan = pose.at + rectangle((-along_m / 2, along_m / 2), (-0.8, across_m)) @ axes
        solids.loft([at(plan, -depth_m), at(plan, -0.2)], QUAY)
