"""Writes a network's fixed features as a CSV file with WKT shapes."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely

from sim3d.network import Layout

COLUMNS = ("feature", "control", "signal", "heading", "z", "wkt")


def write_network(layout: Layout, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for shape, fields in _features(layout):
            writer.writerow(
                {**fields, "wkt": shapely.to_wkt(shapely.force_2d(shape), rounding_precision=3)}
            )


def _features(layout: Layout) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    for line in layout.stop_lines:
        if line.control != "none":
            (x, y), half = line.middle, line.width_m / 2
            dx, dy = -half * math.sin(line.heading), half * math.cos(line.heading)
            fields = {"control": line.control, "signal": line.signal, "heading": line.heading}
            shape = shapely.LineString([(x - dx, y - dy), (x + dx, y + dy)])
            yield shape, {"feature": "stop_line", "z": line.z, **fields}
    for walk in layout.crosswalks:
        fields = {"control": walk.control, "signal": walk.signal, "z": walk.z}
        yield walk.area, {"feature": "crosswalk", **fields}
    for roadway in layout.roadways:
        heights = shapely.get_coordinates(roadway, include_z=True)[:, 2]
        yield roadway, {"feature": "roadway", "z": max(heights.tolist(), key=abs)}
    for gate in layout.gates:
        yield shapely.Point(gate.at), {"feature": "gate", "z": gate.z}
