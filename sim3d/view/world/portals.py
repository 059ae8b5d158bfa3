"""The tunnels at the gates: a hill or a roof, a wall with an arch in it, and the dark within."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.level.land import Ground
from sim3d.scenery.parts import Portal
from sim3d.view.render.mesh import Colour, Floats, Mesh, faces, join, rgb
from sim3d.view.render.solids import Builder, at, skin, triangulate

STONE, ARCH, TURF = rgb(0xB4AC9C), rgb(0xDAD6CC), rgb(0x7AA653)
ROOFS = {"grass": TURF, "paved": rgb(0x9B9A96), "dry": rgb(0xC2A983)}
LINING, BLACK = rgb(0x4A4844), rgb(0x000000)
SPRING_M, CROWN_M, ARCH_M = 3.3, 4.9, 0.45  # the opening's height at its sides and middle; its rim
WALL_M, COPING_M = 0.6, 0.3
DARK_M, VEILS = 8.0, 7  # it is black this far in, behind so many layers of gloom


def portal_mesh(portals: list[Portal], ground: Ground = "grass") -> Mesh:
    solids = Builder()
    for portal in portals:
        _wall(solids, portal)
        opening = _opening(portal)
        ends = [_stood(portal, opening, in_m) for in_m in (-WALL_M, _dark_m(portal))]
        solids.faces(skin(ends)[1:, ::-1], LINING)
        solids.faces(ends[1][::-1], BLACK)
    return join([solids.mesh(), *(_cover(portal, ROOFS[ground]) for portal in portals)])


def gloom_mesh(portals: list[Portal]) -> Mesh:
    """Veils across each tunnel, the deepest first. Each dims whatever is behind it."""
    solids = Builder()
    for portal in portals:
        for in_m in np.linspace(_dark_m(portal), 0, VEILS + 1)[1:].tolist():
            solids.faces(_stood(portal, _opening(portal), in_m)[::-1], BLACK)
    return solids.mesh()


def _dark_m(portal: Portal) -> float:
    return min(DARK_M, portal.depth_m - 0.1)


def _opening(portal: Portal) -> Floats:
    """Rows of left and up, beginning with the floor."""
    angles = np.linspace(0, np.pi, 11)
    arch = np.c_[np.cos(angles), np.sin(angles) ** 0.6] * (1, CROWN_M - SPRING_M) + (0, SPRING_M)
    return np.vstack([(-1, 0), (1, 0), arch]) * (portal.half_width_m, 1) + (0, portal.z)


def _stood(portal: Portal, drawing: Floats, in_m: float) -> Floats:
    """A drawing of left and up, placed so far into the tunnel."""
    mouth = portal.mouth
    plan = mouth.at + mouth.direction * in_m + drawing[..., :1] * polyline.left_of(mouth.direction)
    return at(plan, drawing[..., 1])


def _wall(solids: Builder, portal: Portal) -> None:
    """It holds the hill back, and stands a little above it."""
    front = portal.sections[0]
    left_m = (front[:, :2] - portal.mouth.at) @ polyline.left_of(portal.mouth.direction)
    top, low_m = np.c_[left_m, front[:, 2] + COPING_M][::-1], min(portal.z, 0.0) - 0.1
    outline = np.vstack([(left_m[0], low_m), (left_m[-1], low_m), top])
    opening, wall = shapely.Polygon(_opening(portal)), shapely.make_valid(shapely.Polygon(outline))
    rim = opening.buffer(ARCH_M, join_style="mitre") & shapely.box(-1e3, portal.z, 1e3, 1e3)
    for area, colour in ((wall - rim, STONE), ((rim & wall) - opening, ARCH)):
        solids.faces(_stood(portal, triangulate([area])[0], -WALL_M)[:, ::-1], colour)
    back = wall - shapely.box(left_m[0], low_m, left_m[-1], 0.0) - rim
    solids.faces(_stood(portal, triangulate([back])[0], 0.0), STONE)
    solids.faces(skin([_stood(portal, outline, in_m) for in_m in (-WALL_M, 0.0)]), ARCH)


def _cover(portal: Portal, roof: Colour) -> Mesh:
    """Turf, a little different on each facet; and stone where it is sheer."""
    slopes = portal.slopes
    is_sheer = np.asarray(shapely.area(shapely.polygons(slopes[..., :2]))) < 0.01
    tones = 1 + 0.03 * np.sin(slopes.sum(axis=(1, 2)) * 9)
    return faces(slopes, np.where(is_sheer[:, None], STONE, np.outer(tones, roof)))
