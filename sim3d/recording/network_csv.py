"""Writes and reads a network's fixed features, as a CSV file with WKT shapes."""

import csv
import math
from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from sim3d.errors import RecordingError
from sim3d.geometry import polyline
from sim3d.network import Layout
from sim3d.network.layout.shapes import Driveway, Street
from sim3d.network.roads.outlines import HEADROOM_M
from sim3d.recording.formats import MAX_TEXT_BYTES, check_text_file

COLUMNS_1 = ("feature", "control", "signal", "heading", "z", "wkt")
COLUMNS = (*COLUMNS_1, "turn_on_red")
SHAPES = {"stop_line": "LineString", "gate": "Point"}
SHAPES |= dict.fromkeys(("crosswalk", "roadway", "shared"), "Polygon")
CONTROLS = {"stop_line": ["signal", "stop", "yield"], "crosswalk": ["signal", "zebra"]}
GATE_REACH_M = 14.0  # four lanes
DRIVEWAY_REACH_M = 10.0
SLIVER_M2, DECIMALS = 0.01, 3


class Feature(NamedTuple):
    feature: str
    control: Any
    signal: str
    heading: float
    z: float
    shape: Any


def read_network(path: Path) -> list[Feature]:
    check_text_file(path)
    # A long, winding road's outline is more than the reader allows in a field.
    usual_limit = csv.field_size_limit(MAX_TEXT_BYTES)
    try:
        return _read_features(path)
    finally:
        csv.field_size_limit(usual_limit)  # it holds for the whole process


def _read_features(path: Path) -> list[Feature]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        try:
            if missing := [name for name in COLUMNS_1 if name not in (reader.fieldnames or ())]:
                raise ValueError(f"no column {missing[0]!r}; sim3d writes {','.join(COLUMNS)}")
            features = [_feature(row) for row in reader if any(row.values())]
        except (ValueError, csv.Error, shapely.errors.ShapelyError) as error:
            raise RecordingError(f"{path}: line {max(reader.line_num, 1)}: {error}") from None
    if not any(each.feature == "roadway" for each in features):
        raise RecordingError(f"{path}: it has no roadway")
    return features


def _feature(row: dict[str, str]) -> Feature:
    shape, heading, z = shapely.from_wkt(row["wkt"]), float(row["heading"] or 0), float(row["z"])
    if shape.geom_type != SHAPES.get(row["feature"]) or shape.is_empty:
        raise ValueError(f"sim3d writes no {row['feature'][:40]!r} that is a {shape.geom_type}")
    if row["control"] not in CONTROLS.get(row["feature"], [""]):
        raise ValueError(
            f"sim3d writes no {row['feature']} with the control {row['control'][:40]!r}"
        )
    if not math.isfinite(heading + z + sum(shape.bounds)):
        raise ValueError("a number is not finite")
    return Feature(row["feature"], row["control"], row["signal"], heading, z, shape)


def write_network(layout: Layout, path: Path, turns_on_red: Collection[str] = ()) -> None:
    """`turns_on_red` names the junctions that allow it."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for shape, fields in _features(layout, turns_on_red):
            writer.writerow(
                {
                    **fields,
                    "wkt": shapely.to_wkt(shapely.force_2d(shape), rounding_precision=DECIMALS),
                }
            )


def driven_areas(layout: Layout) -> Iterator[tuple[shapely.Geometry, float]]:
    """The roadways without their islands, each with its height. A median parts one in two."""
    islands = shapely.STRtree([island.area for island in layout.islands])
    for roadway in layout.roadways:
        own = [each for each in islands.geometries[islands.query(roadway)] if _is_on(each, roadway)]
        # Cut on the grid that is written, or rounding could make an outline cross itself.
        driven = (
            roadway.difference(shapely.union_all(own), grid_size=10**-DECIMALS) if own else roadway
        )
        for part in sorted(shapely.get_parts(driven), key=lambda part: part.bounds):
            if part.area > SLIVER_M2:
                yield part, _height(roadway)


def _features(
    layout: Layout, turns_on_red: Collection[str]
) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    for line in layout.stop_lines:
        if line.control != "none":
            (x, y), half = line.middle, line.width_m / 2
            dx, dy = -half * math.sin(line.heading), half * math.cos(line.heading)
            fields = {"control": line.control, "signal": line.signal, "heading": line.heading}
            has_kerbside_turn = line.control == "signal" and layout.drive in line.arrows
            if has_kerbside_turn and line.junction in turns_on_red:
                fields["turn_on_red"] = "true"
            shape = shapely.LineString([(x - dx, y - dy), (x + dx, y + dy)])
            yield shape, {"feature": "stop_line", "z": line.z, **fields}
    for walk in layout.crosswalks:
        fields = {"control": walk.control, "signal": walk.signal, "z": walk.z}
        yield walk.area, {"feature": "crosswalk", **fields}
    for area, z in driven_areas(layout):
        yield area, {"feature": "roadway", "z": z}
    for street, roadway in zip(layout.streets, layout.roadways, strict=False):
        if street.is_shared:
            yield roadway, {"feature": "shared", "z": _height(roadway)}
    for gate in layout.gates:
        yield shapely.Point(gate.at), {"feature": "gate", "z": gate.z}
    for driveway in layout.driveways:
        for point in _across(driveway, layout.drive):
            yield point, {"feature": "gate", "z": driveway.z}
    for street in layout.streets:
        for point, z in _further_gates(street):
            yield point, {"feature": "gate", "z": z}


def _heights(area: shapely.Polygon) -> list[float]:
    return list(shapely.get_coordinates(area, include_z=True)[:, 2].tolist())


def _height(area: shapely.Polygon) -> float:
    return max(_heights(area), key=abs)


def _is_on(island: shapely.Polygon, roadway: shapely.Polygon) -> bool:
    """Or else it is above or below it."""
    if (shared := island & roadway).is_empty:
        return False
    spot = np.array(shared.representative_point().coords[0][:2])
    own, other = (shapely.get_coordinates(each, include_z=True) for each in (island, roadway))
    own_z, other_z = (rows[np.hypot(*(rows[:, :2] - spot).T).argmin(), 2] for rows in (own, other))
    return bool(abs(own_z - other_z) < HEADROOM_M / 2)


def _across(driveway: Driveway, drive: str) -> Iterator[shapely.Point]:
    """Its place on the kerb, and more on a road so wide that some lanes are far from there."""
    (x, y), inward = driveway.at, driveway.heading + math.pi / (2 if drive == "right" else -2)
    for across_m in np.arange(0.0, driveway.lanes_m[1], DRIVEWAY_REACH_M):
        yield shapely.Point(x + across_m * math.cos(inward), y + across_m * math.sin(inward))


def _further_gates(street: Street) -> Iterator[tuple[shapely.Point, float]]:
    """A very wide road's outer lanes begin far from its middle, so they get points of their own."""
    ends = [-at for at, junction in enumerate(street.ends) if junction is None]
    if ends and street.half_width_m > GATE_REACH_M:
        count = 2 * math.ceil(street.half_width_m / GATE_REACH_M)
        shares = (np.arange(count) + 0.5) / count * 2 - 1
        lefts = polyline.left_of(polyline.directions(street.centre)) * street.half_width_m
        for end, share in product(ends, shares):
            yield shapely.Point(street.centre[end] + share * lefts[end]), street.heights[end]
