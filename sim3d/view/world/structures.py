"""Ramps, bridges and cuttings. Unlike the level ground they have depth, and cast shadows."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.scenery import Edge, Scenery, Slab
from sim3d.scenery.edges import bank_quads
from sim3d.scenery.lines import is_off_level, runs
from sim3d.scenery.pavement import KERB_M, WALL_M
from sim3d.scenery.portals import has_country
from sim3d.scenery.structures import PIER_RADIUS_M
from sim3d.view.render.mesh import Colour, Floats, Mesh, rgb, shade
from sim3d.view.render.solids import Builder, at, circle, skin, triangulate
from sim3d.view.world.ground import ASPHALT, KERB, KERB_HEIGHT_M, SLAB, VERGE
from sim3d.view.world.markings.paint import COVERS_M

DECK_M = 0.75  # from the road down to the underside
UNDER_PAINT_M = 0.15  # a level deck lies this far below the ground's paint, which shows instead
CONCRETE, COPING, BANK = rgb(0xBFBBB1), rgb(0xDAD6CC), rgb(0x7AA354)
DRY_BANK = rgb(0xBFA47E)


def structure_mesh(scenery: Scenery) -> Mesh:
    solids = Builder()
    bank = DRY_BANK if scenery.layout.ground == "dry" else BANK
    ground_m = KERB_HEIGHT_M if has_country(scenery.layout) else COVERS_M
    for slab in scenery.slabs:
        _slab(solids, slab)
    for edge in scenery.edges:
        _edge(solids, edge)
        _bank(solids, edge, bank, ground_m)
    for x, y, z, foot_m in scenery.piers:
        shape = ((1.5, foot_m), (1.5, 0.4), (1.0, 0.4), (1.0, z - 1.6), (1.9, z - DECK_M + 0.2))
        rings = [at(circle(PIER_RADIUS_M * size, 8) + np.array([x, y]), up) for size, up in shape]
        solids.loft(rings, CONCRETE, top=False)
    return solids.mesh()


def _slab(solids: Builder, slab: Slab) -> None:
    """The asphalt, and under it a deck, or fill down to the ground."""
    top = slab.outline - (0, 0, UNDER_PAINT_M * (not slab.outline[:, 2].any()))
    faces = top[None]
    if len(top) > 4:  # a junction, which is level but need not be convex
        faces = at(triangulate([shapely.make_valid(shapely.Polygon(top[:, :2]))])[0], top[0, 2])
    solids.faces(faces, ASPHALT)
    if slab.is_deck:
        solids.faces(at(faces[..., :2], faces[..., 2] - DECK_M)[:, ::-1], shade(CONCRETE, 0.8))
    elif top[:, 2].max() > DECK_M:
        solids.faces(skin([at(top[:, :2], 0.0), top - (0, 0, 0.1)]), CONCRETE)


def _edge(solids: Builder, edge: Edge) -> None:
    """Sweeps a section along the kerb: up it, over the sidewalk and the wall, and back beneath."""
    road = np.stack([edge.kerb[:-1, 2], edge.kerb[1:, 2]], axis=1)
    sunk = UNDER_PAINT_M * ~is_off_level(edge.kerb[:, 2])[:, None]
    walk, outer_m = road + KERB_HEIGHT_M - sunk, edge.reach_m + WALL_M
    base = np.where(edge.is_deck[:, None], road - DECK_M, np.minimum(road, 0) - 0.1)
    ledge = np.maximum(np.minimum(walk - 0.2, edge.wall_tops), base)
    section: list[tuple[float | Floats, Floats, Colour]] = [
        (0.0, road - sunk, KERB),
        (0.0, walk, KERB),
        (KERB_M, walk, VERGE),
        (np.maximum(edge.verge_m, KERB_M), walk, SLAB),
        (edge.reach_m, walk, CONCRETE),
        (edge.reach_m, edge.wall_tops, COPING),
        (outer_m, edge.wall_tops, COPING),
        (outer_m, ledge, CONCRETE),
        (outer_m, base, shade(CONCRETE, 0.8)),
        (0.0, base, CONCRETE),
    ]
    # By corner of the section, then by segment, then by its two ends.
    corners = np.array([_beside(edge, out_m, heights) for out_m, heights, _ in section])
    for this, following, (*_, colour) in zip(corners, corners[1:], section, strict=False):
        solids.faces(np.concatenate([this, following[:, ::-1]], axis=1), colour)
    _close_ends(solids, edge, corners)
    for end in np.flatnonzero(edge.dead_ends).tolist():
        _end_wall(solids, edge, end, corners[:, -end, end])


def _beside(edge: Edge, out_m: float | Floats, heights: Floats) -> Floats:
    plan = edge.kerb[:, :2] + edge.outward * np.reshape(out_m, (-1, 1))
    return at(np.stack([plan[:-1], plan[1:]], axis=1), heights)


def _close_ends(solids: Builder, edge: Edge, corners: Floats) -> None:
    """At both ends, and wherever the section changes abruptly."""
    jumps = np.abs(corners[:, 1:, 0, 2] - corners[:, :-1, 1, 2]).max(axis=0) > 0.01
    for end, segments in enumerate((np.append(True, jumps), np.append(jumps, True))):
        kerb, _, _, _, foot, inner, outer, _, base, under = corners[:, segments, end]
        below_walk, below_foot = at(kerb[:, :2], foot[:, 2]), at(foot[:, :2], base[:, 2])
        for quad in ((under, below_walk, foot, below_foot), (below_foot, inner, outer, base)):
            solids.faces(np.stack(quad[:: 1 if end else -1], axis=1)[:, ::-1], CONCRETE)


def _end_wall(solids: Builder, edge: Edge, end: int, section: Floats) -> None:
    """Across the end of a sidewalk that just stops."""
    outward, way = edge.outward[-end], 1 if end else -1
    beyond = -polyline.left_of(outward) * WALL_M * way
    reach_m = edge.reach_m[-end] + WALL_M
    near, far = (section[0, :2] + outward * out_m for out_m in (KERB_M, reach_m))
    plan = np.array([near, near + beyond, far + beyond, far])[::way] - 0.4 * beyond
    heights = section[:, 2]
    solids.loft([at(plan, heights.min()), at(plan, heights.max() + 0.02)], COPING, base=True)


def _bank(solids: Builder, edge: Edge, colour: Colour, ground_m: float) -> None:
    quads = bank_quads(edge)
    quads[..., 2] += ground_m * (quads[..., 2] == 0)  # its toe is on the grass
    for run in runs(quads[..., 2].max(axis=1) > ground_m + 0.01):
        own = quads[run.start : run.stop - 1]
        solids.faces(own, colour)
        for top, toe, way in ((own[0, 0], own[0, 3], 1), (own[-1, 1], own[-1, 2], -1)):
            solids.faces(np.array([top, toe, (*top[:2], 0.0)])[::way], colour)
