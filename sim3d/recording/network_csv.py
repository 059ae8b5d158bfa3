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
            writer.writerow({**fields, "z": 0, "wkt": shapely.to_wkt(shape, rounding_precision=3)})


def _features(layout: Layout) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    for line in layout.stop_lines:
        if line.control != "none":
            (x, y), half = line.middle, line.width_m / 2
            dx, dy = -half * math.sin(line.heading), half * math.cos(line.heading)
            fields = {"control": line.control, "signal": line.signal, "heading": line.heading}
            shape = shapely.LineString([(x - dx, y - dy), (x + dx, y + dy)])
            yield shape, {"feature": "stop_line", **fields}
    for walk in layout.crosswalks:
        yield walk.area, {"feature": "crosswalk", "control": walk.control, "signal": walk.signal}
    for roadway in layout.roadways:
        yield roadway, {"feature": "roadway"}
    for gate in layout.gates:
        yield shapely.Point(gate.at), {"feature": "gate"}
