"""Things whose size the roads decide, so that they cannot be models: masts and islands."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.level.land import Ground
from sim3d.network.layout.shapes import Place
from sim3d.scenery import Mast
from sim3d.scenery.fittings.signals import ARM_HEIGHT_M, LOW_HEAD_M
from sim3d.scenery.islands import APRON_M, BED_SHARES
from sim3d.scenery.parts import TrafficIsland, polygons
from sim3d.view.render.mesh import Floats, Mesh, rgb
from sim3d.view.render.solids import Builder, at, circle, skin, triangulate
from sim3d.view.world.ground import KERB, KERB_HEIGHT_M, KERB_WIDTH_M, SLAB, SURFACES, VERGE

POLE = rgb(0x3B4348)
TRUSS_M, TRUSS_BAY_M = 0.9, 1.5
# A little under the kerbs, so that shadows pressed flat at their height show on it.
ISLAND_M, CUT_M = KERB_HEIGHT_M - 0.02, 0.015


def mast_mesh(masts: list[Mast]) -> Mesh:
    solids = Builder()
    for mast in masts:
        foot, tip = (at(end, mast.z + KERB_HEIGHT_M) for end in (mast.foot, mast.tip))
        if mast.is_gantry:
            _gantry(solids, foot, tip)
        elif (foot == tip).all():
            _pole(solids, foot, LOW_HEAD_M + 0.6, 1.0)
        else:
            _cantilever(solids, foot, tip)
    return solids.mesh()


def island_mesh(islands: list[Place]) -> Mesh:
    """Rings, from the outside in: a kerb, a paved apron, and a lawn with a flower bed."""
    solids, lawn = Builder(), SURFACES["lawn"][0]
    for island in islands:
        radius_m, top_m = island.island_m, island.z + KERB_HEIGHT_M
        ring = circle(1.0, 48)
        rings = [
            (radius_m, island.z, KERB),
            (radius_m, top_m, KERB),
            (radius_m - KERB_WIDTH_M, top_m, VERGE),
            (radius_m - APRON_M, top_m, KERB),
            (radius_m - APRON_M - KERB_WIDTH_M, top_m, lawn),
            (radius_m * BED_SHARES[1], top_m, SURFACES["soil"][0]),
            (radius_m * BED_SHARES[0], top_m, lawn),
        ]
        outlines = [at(island.at + ring * size_m, z) for size_m, z, _ in rings]
        for outer, inner, (*_, colour) in zip(outlines, outlines[1:], rings, strict=False):
            solids.loft([outer, inner], colour, top=False)
        solids.faces(outlines[-1], lawn)
    return solids.mesh()


def traffic_island_mesh(islands: list[TrafficIsland], ground: Ground = "grass") -> Mesh:
    """A kerb, paving and any lawn; and paving at the road's height where a crosswalk passes."""
    solids, lawn = Builder(), SURFACES["dry" if ground == "dry" else "lawn"][0]
    for island in islands:
        inner = island.outline.buffer(-KERB_WIDTH_M, join_style="mitre")
        tops = (island.outline - inner, KERB), (inner - island.lawn, VERGE)
        for area, colour in (*tops, (island.lawn, lawn)):
            solids.faces(_draped(island, area, ISLAND_M), colour)
        solids.faces(_draped(island, island.cuts, CUT_M), SLAB)
        outlines = shapely.orient_polygons(np.array(polygons(_finer(island, island.outline))))
        for ring in shapely.get_rings(outlines):
            plan = shapely.get_coordinates(ring)[:-1]
            road_m = island.heights(plan)
            solids.faces(skin([at(plan, road_m), at(plan, road_m + ISLAND_M)]), KERB)
    return solids.mesh()


def _finer(island: TrafficIsland, area: BaseGeometry) -> BaseGeometry:
    """With enough points to follow a road that climbs."""
    heights = shapely.get_coordinates(island.rim, include_z=True)[:, 2]
    return area.segmentize(2.0) if np.ptp(heights) else area


def _draped(island: TrafficIsland, area: BaseGeometry, above_m: float) -> Floats:
    corners = triangulate([shapely.MultiPolygon(polygons(_finer(island, area)))])[0]
    return at(corners, island.heights(corners.reshape(-1, 2)).reshape(-1, 3) + above_m)


def _pole(solids: Builder, foot: Floats, height_m: float, girth: float) -> None:
    solids.rod(foot, _up(foot, 0.7), (0.19, 0.15), POLE)
    solids.rod(_up(foot, 0.7), _up(foot, height_m), (0.11 * girth, 0.08 * girth), POLE)


def _cantilever(solids: Builder, foot: Floats, tip: Floats) -> None:
    """A longer arm is stouter, and its stay comes from higher up."""
    arm_m = math.dist(foot, tip)
    girth, top_m = 0.9 + arm_m / 35, ARM_HEIGHT_M + 0.15 + 0.1 * arm_m
    _pole(solids, foot, top_m + 0.05, girth)
    arm = _up(foot, ARM_HEIGHT_M - 0.15), _up(tip, ARM_HEIGHT_M + 0.02)
    solids.rod(*arm, (0.075 * girth, 0.055), POLE)
    solids.rod(_up(foot, top_m), 0.3 * arm[0] + 0.7 * arm[1], (0.025, 0.025), POLE, sides=4)


def _gantry(solids: Builder, foot: Floats, tip: Floats) -> None:
    for end in (foot, tip):
        _pole(solids, end, ARM_HEIGHT_M + TRUSS_M + 0.1, 1.35)
    for height_m in (ARM_HEIGHT_M, ARM_HEIGHT_M + TRUSS_M):
        solids.rod(_up(foot, height_m), _up(tip, height_m), (0.06, 0.06), POLE)
    joints = np.linspace(foot, tip, round(math.dist(foot, tip) / TRUSS_BAY_M) + 1)
    joints[:, 2] += ARM_HEIGHT_M + TRUSS_M * (np.arange(len(joints)) % 2)
    for index in range(len(joints) - 1):
        solids.rod(joints[index], joints[index + 1], (0.035, 0.035), POLE, sides=4)


def _up(point: Floats, by_m: float) -> Floats:
    return point + np.array([0, 0, by_m])
