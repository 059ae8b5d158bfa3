"""The backdrop: a blue dome, clouds, and hills on the horizon, painted from back to front."""

import numpy as np
from numpy.typing import ArrayLike

from sim3d.view.mesh import COLOUR, Floats, Mesh, faces, join, rgb
from sim3d.view.solids import skin

HAZE = rgb(0xD9E6EC)
DOME = (
    (0, HAZE),
    (5, rgb(0xC8E0F1)),
    (14, rgb(0xA5CDF0)),
    (35, rgb(0x7BB2E8)),
    (90, rgb(0x5C9BDF)),
)
CLOUDS = 22


def sky_mesh() -> Mesh:
    """Its vertices are directions."""
    random = np.random.default_rng(11)
    clouds = [_cloud(360 * index / CLOUDS, random) for index in range(CLOUDS)]
    return join([_dome(), *clouds, _hills(2.6, 0xB9CFDB, phase=0), _hills(1.5, 0xB2CBC4, phase=2)])


def _dome() -> Mesh:
    bearings = np.linspace(0, 360, 24, endpoint=False)
    dome = faces(skin([_towards(bearings, up) for up, _ in DOME]), HAZE)
    return _graded(dome, [up for up, _ in DOME], [colour for _, colour in DOME])


def _hills(height_deg: float, colour: int, phase: float) -> Mesh:
    bearings = np.linspace(0, 360, 120, endpoint=False)
    waves = sum(
        np.sin(np.radians(bearings) * n + phase * n + n * n) / n**0.6 for n in (3, 7, 13, 23)
    )
    ridge = _towards(bearings, height_deg * (0.62 + 0.4 * waves))
    hills = faces(skin([_towards(bearings, 0.0), ridge]), HAZE)
    return _graded(hills, [0, height_deg * 0.6], [HAZE, rgb(colour)])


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
    cloud = faces(puffs, HAZE)
    return _graded(cloud, [base_deg, base_deg + size_deg * 0.6], [rgb(0xDDEAF6), rgb(0xFFFFFF)])


def _towards(bearing_deg: ArrayLike, up_deg: ArrayLike) -> Floats:
    bearing, up = np.broadcast_arrays(np.radians(bearing_deg), np.radians(up_deg))
    return np.stack([np.cos(bearing) * np.cos(up), np.sin(bearing) * np.cos(up), np.sin(up)], -1)


def _graded(mesh: Mesh, ups_deg: ArrayLike, colours: ArrayLike) -> Mesh:
    """The mesh, coloured by how high each vertex is in the sky."""
    up_deg = np.degrees(np.arcsin(mesh.vertices[:, 2]))
    channels = [np.interp(up_deg, np.asarray(ups_deg), each) for each in np.transpose(colours)]
    mesh.vertices[:, COLOUR] = np.transpose(channels)
    return mesh
