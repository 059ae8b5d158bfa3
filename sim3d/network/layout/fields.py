"""The arrays and polygons of a layout, annotated so that pydantic can store them as JSON."""

from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import PlainSerializer, PlainValidator

from sim3d.geometry.polyline import Points


def _array(values: Any, *widths: tuple[int, ...]) -> Points:
    try:
        array = np.array(values, float)
    except TypeError:
        raise ValueError("holds more than numbers") from None
    if array.ndim == 0 or len(array) < 2 or array.shape[1:] not in widths:
        raise ValueError("has the wrong shape")
    if not (np.abs(array) < 1e7).all():
        raise ValueError("has a number out of range")
    return array


def _polygon(rings: Any) -> shapely.Polygon:
    if not (isinstance(rings, list) and rings):
        raise ValueError("is not a list of rings")
    shell, *holes = (_array(ring, (2,), (3,)) for ring in rings)
    return shapely.Polygon(shell, holes)


def _rings(polygon: shapely.Polygon) -> list[Any]:
    rings = shapely.get_rings(polygon)
    return [shapely.get_coordinates(ring, include_z=polygon.has_z).tolist() for ring in rings]


_AS_LISTS = PlainSerializer(lambda array: array.tolist())
Line = Annotated[Points, PlainValidator(lambda values: _array(values, (2,))), _AS_LISTS]
Heights = Annotated[Points, PlainValidator(lambda values: _array(values, ())), _AS_LISTS]
Area = Annotated[shapely.Polygon, PlainValidator(_polygon), PlainSerializer(_rings)]
