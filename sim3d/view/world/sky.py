"""The backdrop: a dome, clouds, hills and stars, painted from back to front.

Its colours are shares, from 0 to 1, of the way between two that shaders/sky.vert chooses.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.view.render.mesh import COLOUR, FINISH, Floats, Mesh, faces, join
from sim3d.view.render.solids import circle, skin

DOME = {0: 0.0, 2: 0.08, 5: 0.22, 9: 0.38, 14: 0.52, 23: 0.68, 35: 0.82, 90: 1.0}  # by degrees up
CLOUDS, STARS = 22, 420
UNSET = (0.0, 0.0, 0.0)


class Part(IntEnum):
    DOME = 0
    CLOUD = 1
    HILL = 2
    STAR = 3


def sky_mesh() -> Mesh:
    """Its vertices are directions."""
    random = np.random.default_rng(11)
    clouds = [_cloud(360 * index / CLOUDS, random) for index in range(CLOUDS)]
    hills = _hills(2.6, 0.93, phase=0), _hills(1.5, 0.83, phase=2)
    return join([_dome(), *clouds, *hills])


def star_mesh() -> Mesh:
    """With the moon."""
    random = np.random.default_rng(12)
    bearing, up, size = random.uniform((0, 0.12, 0.035), (360, 0.95, 0.075), (STARS, 3)).T[
        ..., None
    ]
    across, high = circle(1.0, 4).T
    up_deg = np.degrees(np.arcsin(up))
    stars = _towards(bearing + size * across / np.sqrt(1 - up**2), up_deg + size * high)
    moon = _towards(*(circle(0.9, 20) + np.array([73, 13])).T)
    mesh = join([faces(stars, (size * 11).repeat(3, axis=1)), faces([moon], (0.95,) * 3)])
    mesh.vertices[:, FINISH] = Part.STAR
    return mesh


def _dome() -> Mesh:
    bearings = np.linspace(0, 360, 36, endpoint=False)
    dome = faces(skin([_towards(bearings, up) for up in DOME]), UNSET)
    return _graded(dome, Part.DOME, DOME)


def _hills(height_deg: float, blueness: float, phase: float) -> Mesh:
    bearings = np.linspace(0, 360, 120, endpoint=False)
    waves = sum(
        np.sin(np.radians(bearings) * n + phase * n + n * n) / n**0.6 for n in (3, 7, 13, 23)
    )
    ridge = _towards(bearings, height_deg * (0.62 + 0.4 * waves))
    hills = faces(skin([_towards(bearings, 0.0), ridge]), (0, 0, blueness))
    return _graded(hills, Part.HILL, {0: 0, height_deg * 0.6: 1})


def _cloud(bearing_deg: float, random: np.random.Generator) -> Mesh:
    """A row of half discs on a flat base. Lower clouds are further off, so smaller."""
    base_deg = random.uniform(5, 24)
    size_deg = 0.7 + base_deg / 10
    arc = np.linspace(0, np.pi, 11)
    puffs = []
    for step, share in zip(range(-2, 3), (0.4, 0.75, 1.0, 0.7, 0.35), strict=True):
        radius = size_deg * share * random.uniform(0.75, 1.15)
        middle = bearing_deg + step * size_deg * 0.8
        puffs.append(
            _towards(middle + 1.35 * radius * np.cos(arc), base_deg + radius * np.sin(arc))
        )
    return _graded(faces(puffs, UNSET), Part.CLOUD, {base_deg: 0, base_deg + size_deg * 0.6: 1})


def _towards(bearing_deg: ArrayLike, up_deg: ArrayLike) -> Floats:
    bearing, up = np.broadcast_arrays(np.radians(bearing_deg), np.radians(up_deg))
    return np.stack([np.cos(bearing) * np.cos(up), np.sin(bearing) * np.cos(up), np.sin(up)], -1)


def _graded(mesh: Mesh, part: Part, shares: Mapping[Any, float]) -> Mesh:
    """The mesh, with a share by how many degrees up each vertex is."""
    up_deg = np.degrees(np.arcsin(mesh.vertices[:, 2]))
    mesh.vertices[:, COLOUR.start] = np.interp(up_deg, list(shares), list(shares.values()))
    mesh.vertices[:, FINISH] = part
    return mesh
