"""The sheets as flat records: the rows of `movements.csv`, and the features of its GeoJSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.exporters.geojson import feature_of
from sim3d.jit import Table
from sim3d.network import Network
from sim3d.simulation.measures.units import METRIC, Units
from sim3d.study.results import Design, Results
from sim3d.study.sheets.corridors import Drive, drives_of
from sim3d.study.sheets.junctions import Movement, Sheet, Total, sheets_of

Record = dict[str, Any]

# Every release's file begins with these.
FIRST_COLUMNS = (
    *("variant", "junction", "from", "to", "turn"),  # which movement it is, by the level's keys
    "vehicles_per_hour",  # that crossed the stop line
    "vehicle_delay",  # the mean control delay
    "level_of_service",  # the grade of that mean, or F with a v/c over 1
    *("queue_95_m", "max_queue_m"),  # the 95th percentile of the back of queue, and the farthest
)
LENGTHS = ("queue_50", "queue_95", "max_queue", "storage")
LATER_COLUMNS = (
    #: that of its count, or else the approach and the turn, as in `NBL`; a fifth leg may be `NE`,
    #: and a second left is `L2`
    "label",
    *("junction_name", "from_name", "to_name"),  # as the report shows them
    "lanes",  # from which it is made, without bus and cycle lanes
    *("counted_per_hour", "geh"),  # the junction's `counts`, against the simulated motor vehicles
    "bicycles_per_hour",  # the part of the volume that was cycled
    "v_c",  # demand over capacity
    #: for the 15 minutes of each run in which the most vehicles arrive at the gates; they may
    #: start every 5 minutes, and a shorter run is its own peak
    *("peak_vehicles_per_hour", "peak_v_c", "peak_vehicle_delay", "peak_level_of_service"),
    "queue_50_m",  # the median back of queue
    #: of its longest lane: a pocket without its taper, or the road back to the last junction or
    #: gate, past any driveways
    "storage_m",
    #: the share of cycles, or with no signal of the time, in which the queue outgrew that or came
    #: within 10 m of the junction behind
    "spillback",
)
LEAD_M = 12.0  # of each road, drawn before and after a movement's turn


def movement_columns(units: Units) -> tuple[str, ...]:
    in_other_units = [] if units.length == METRIC.length else LENGTHS
    own = (f"{name}_{units.length.name}" for name in in_other_units)
    return (*FIRST_COLUMNS, *LATER_COLUMNS, *own)


def movement_rows(study: Results) -> Iterator[tuple[str | float | None, ...]]:
    """One for each variant and movement, over all the seeds."""
    for design in study.designs:
        for sheet in sheets_of(design).values():
            for movement in sheet.total.movements:
                yield tuple(_of_movement(design, sheet, movement, study.units).values())


def features(study: Results) -> Iterator[Record]:
    for design, corridors in zip(study.designs, drives_of(study), strict=True):
        for shape, properties in _shapes(design, corridors, study.units):
            yield feature_of(design.level, shape, properties)


def _shapes(
    design: Design, corridors: list[list[Drive]], units: Units
) -> Iterator[tuple[BaseGeometry, Record]]:
    junctions, lines = design.level.junctions, _movement_lines(design.network)
    for sheet in sheets_of(design).values():
        heading = {"feature": "junction", "variant": design.name, "junction": sheet.key}
        about = {"junction_name": sheet.title, "control": sheet.control}
        yield shapely.Point(junctions[sheet.key].at), heading | about | _figures(sheet.total)
        for each in sheet.total.movements:
            yield (
                lines[each.row],
                {"feature": "movement"} | _of_movement(design, sheet, each, units),
            )
    for drive in (drive for both in corridors for drive in both):
        line = shapely.LineString([junctions[name].at for name in drive.direction.junctions])
        yield line, _of_drive(drive)


def _figures(of: Movement | Total) -> Record:
    found = {"counted_per_hour": of.counted_per_hour, "geh": of.geh}
    for prefix, service in (("", of.whole), ("peak_", of.peak)):
        found |= {
            f"{prefix}vehicles_per_hour": service.per_hour,
            f"{prefix}v_c": service.v_c,
            f"{prefix}vehicle_delay": service.delay_s,
            f"{prefix}level_of_service": service.grade,  # type: ignore[dict-item]
        }
    return found | {"queue_95_m": of.queue_95_m, "spillback": of.spillback}


def _of_movement(design: Design, sheet: Sheet, movement: Movement, units: Units) -> Record:
    found = movement._asdict() | _figures(movement)
    found |= {"variant": design.name, "junction": sheet.key, "junction_name": sheet.title}
    found |= {"from": movement.start, "from_name": movement.start_name}
    found |= {"to": movement.end, "to_name": movement.end_name}
    found |= {f"{n}_{units.length.name}": units.length.of(found[f"{n}_m"]) for n in LENGTHS}
    return {column: found[column] for column in movement_columns(units)}


def _of_drive(drive: Drive) -> Record:
    return {
        "feature": "corridor",
        "variant": drive.design,
        "name": drive.street,
        "direction": drive.bound,
        "from_name": drive.titles[0],
        "to_name": drive.titles[-1],
        "length_m": drive.direction.length_m,
        "travel_time": drive.travel.mean if drive.travel else None,
        "travel_time_change": drive.change.mean if drive.change else None,
    }


def _movement_lines(network: Network) -> list[BaseGeometry]:
    """For each, the path of its first turn, from a little before its stop line."""
    tables, lines = network.tables, []
    paths = tables.turns["path"][np.unique(tables.turns["movement"], return_index=True)[1]]
    for first, count in paths[["first_sample", "sample_count"]].tolist():
        samples: Table = tables.samples[first : first + count]
        points, ways = np.c_[samples["x"], samples["y"]], np.c_[samples["dx"], samples["dy"]]
        points = np.vstack([points[0] - LEAD_M * ways[0], points, points[-1] + LEAD_M * ways[-1]])
        lines.append(shapely.LineString(points * (1, network.hand)).simplify(0.1))
    return lines
