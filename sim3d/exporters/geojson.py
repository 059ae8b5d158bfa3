"""A level's streets as GeoJSON: in longitude and latitude, or with no origin in metres."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.level.origin import to_degrees
from sim3d.network import Layout

Feature = tuple[BaseGeometry, dict[str, Any]]


def feature_of(level: Level, shape: BaseGeometry, properties: dict[str, Any]) -> dict[str, Any]:
    def placed(points: Points) -> Points:
        return to_degrees(level.origin, points).round(7) if level.origin else points.round(2)

    geometry = shapely.transform(shapely.orient_polygons(shape), placed).__geo_interface__
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def geojson_text(level: Level, layout: Layout) -> str:
    features = [feature_of(level, *each) for each in _features(level, layout)]
    heading = {"type": "FeatureCollection", "name": level.name, "credit": level.credit}
    return json.dumps(heading | {"features": features}, ensure_ascii=False) + "\n"


def _features(level: Level, layout: Layout) -> Iterator[Feature]:
    for street in layout.streets:
        road, forward = level.roads[street.name], sum(lane.forward for lane in street.lanes)
        ends = [(level.junctions.get(p) or level.gates[p]).at for p in (road.start, road.end)]
        line = shapely.LineString(np.vstack([ends[0], street.centre, ends[1]])).simplify(0.05)
        yield (
            line,
            {"feature": "road", "id": street.name, "name": street.title}
            | {"from": road.start, "to": road.end}
            | {"lanes": forward, "back_lanes": len(street.lanes) - forward}
            | {"width_m": round(2 * street.half_width_m, 2)}
            | {"speed_limit_kmh": round(street.speed_limit_kmh, 1)},
        )
    for place in layout.junctions:
        yield (
            shapely.Point(place.at),
            {"feature": "junction", "id": place.name, "control": place.control},
        )
    for place in layout.gates:
        yield shapely.Point(place.at), {"feature": "gate", "id": place.name}
    for driveway in layout.driveways:
        gate = level.gates[driveway.name]
        yield (
            shapely.Point(driveway.at),
            {"feature": "gate", "id": driveway.name, "road": gate.road, "towards": gate.towards},
        )
    for area in layout.roadways:
        yield area.simplify(0.05), {"feature": "roadway"}
    for each in layout.sidewalks:
        yield shapely.LineString(each.kerb).simplify(0.05), {"feature": "sidewalk"}
    for walk in layout.crosswalks:
        yield (
            walk.area,
            {"feature": "crosswalk", "junction": walk.junction, "control": walk.control},
        )
    for path in layout.footpaths:
        yield shapely.LineString(path.centre), {"feature": "footpath", "width_m": path.width_m}
    for area in layout.squares:
        yield area, {"feature": "square"}
    for stop in layout.bus_stops:
        yield shapely.Point(stop.at), {"feature": "bus_stop", "id": stop.name, "name": stop.title}
