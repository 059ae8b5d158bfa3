"""Between a level's metres and longitude and latitude (WGS 84), about the level's `origin`."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

EQUATOR_M, ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438

Origin = tuple[float, float]


def to_metres(origin: Origin, degrees: ArrayLike) -> NDArray[np.float64]:
    """Rows of longitude and latitude, as rows of metres east and north."""
    places = np.asarray(degrees, float).reshape(-1, 2)
    east, north = np.radians((places - origin + 180) % 360 - 180).T
    across_m, along_m = _radii_m(origin)
    return np.c_[east * np.cos(np.radians(places[:, 1])) * across_m, north * along_m]


def to_degrees(origin: Origin, metres: ArrayLike) -> NDArray[np.float64]:
    """Rows of metres east and north, as rows of longitude and latitude."""
    x, y = np.asarray(metres, float).reshape(-1, 2).T
    across_m, along_m = _radii_m(origin)
    latitude = origin[1] + np.degrees(y / along_m)
    longitude = origin[0] + np.degrees(x / across_m / np.cos(np.radians(latitude)))
    return np.c_[(longitude + 180) % 360 - 180, latitude]


def _radii_m(origin: Origin) -> tuple[float, float]:
    """The Earth's radii of curvature there: across the meridian, and along it."""
    squashed = 1 - ECCENTRICITY_SQUARED * math.sin(math.radians(origin[1])) ** 2
    return EQUATOR_M / squashed**0.5, EQUATOR_M * (1 - ECCENTRICITY_SQUARED) / squashed**1.5
