"""Makes a level of an OpenStreetMap file. `passes.py` has the order of the work."""

from pathlib import Path
from typing import Any

from sim3d.errors import LevelError
from sim3d.garbage import no_garbage_collection
from sim3d.importers.osm import report
from sim3d.importers.osm.buses import Buses
from sim3d.importers.osm.demand import add_demand
from sim3d.importers.osm.describing import MapSource
from sim3d.importers.osm.land import read_land
from sim3d.importers.osm.passes import simplify
from sim3d.importers.osm.source.reading import Box, read_map
from sim3d.importers.osm.source.survey import survey_map
from sim3d.importers.osm.tracing.marks import read_marks
from sim3d.importers.osm.tracing.ways import trace
from sim3d.importers.osm.walking import read_walking
from sim3d.importers.road_graph.fitting.fittings import add_fittings
from sim3d.importers.road_graph.passes import fit_to_compiler
from sim3d.importers.writing import Imported

__all__ = ["import_map"]


def import_map(path: Path, *, drive: str | None = None, bbox: Box | None = None) -> Imported:
    """`bbox` is west, south, east and north, in degrees."""
    try:
        with no_garbage_collection():
            return _import(path, drive, bbox)
    except LevelError as error:
        raise LevelError(f"{path}: {error}") from None


def _import(path: Path, drive: str | None, bbox: Box | None) -> Imported:
    survey, pieces = survey_map(read_map(path), bbox, drive)
    graph = trace(survey, pieces)
    marks = read_marks(survey, pieces, graph)
    source = MapSource(graph, survey, marks)
    simplify(source)
    fitted = fit_to_compiler(graph, source)
    add_fittings(graph, marks, fitted.draft, fitted.diagnosis)

    land, buses = read_land(survey, graph), Buses(survey, fitted)
    document: dict[str, Any] = fitted.draft.document | {"origin": survey.origin}
    document |= {"credit": report.CREDIT, "settings": document["settings"] | land.settings}
    document |= land.keys
    document |= {"bus_stops": buses.stops, "bus_lines": buses.lines}
    walking = read_walking(survey, fitted, land.buildings)
    document |= walking.document
    document["settings"]["fit_footways"] = any(walking.document.values()) or None
    add_demand(document, survey, fitted)
    notes = (
        f"Drives on the {survey.drive}, {survey.drive_reason}.",
        report.kept_line(graph, fitted),
        walking.note,
        *report.read_line(graph, fitted, land, buses),
        *report.guessed_line(graph, fitted, land),
        *report.changed_lines(graph, fitted, buses),
        *report.unheeded_line(graph, marks, fitted),
        report.demand_line(document),
        f"{report.CREDIT}.",
    )
    title = path.name.partition(".")[0].replace("_", " ").strip() or "Map"
    return Imported.of(title, notes, document)
