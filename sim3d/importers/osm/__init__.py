"""Makes a level of an OpenStreetMap file. `docs/maps.md` lists the passes."""

from pathlib import Path

from sim3d.errors import LevelError
from sim3d.importers.osm import report
from sim3d.importers.osm.buses import Buses
from sim3d.importers.osm.demand import choose_demand
from sim3d.importers.osm.graph.marks import read_marks
from sim3d.importers.osm.graph.tracing import trace
from sim3d.importers.osm.land import read_land
from sim3d.importers.osm.passes import fit_to_compiler, simplify
from sim3d.importers.osm.source.countries import side_in, tagged_side
from sim3d.importers.osm.source.reading import Box, read_map
from sim3d.importers.osm.source.survey import Piece, Survey, survey_map
from sim3d.importers.osm.walking import read_walking
from sim3d.importers.writing import Imported

__all__ = ["import_map"]


def import_map(path: Path, *, drive: str | None = None, bbox: Box | None = None) -> Imported:
    """`bbox` is west, south, east and north, in degrees."""
    try:
        return _import(path, drive, bbox)
    except LevelError as error:
        raise LevelError(f"{path}: {error}") from None


def _import(path: Path, drive: str | None, bbox: Box | None) -> Imported:
    survey, pieces = survey_map(read_map(path), bbox)
    drive, reason = _choose_side(survey, pieces, drive)
    graph = trace(survey, pieces)
    marks = read_marks(survey, pieces, graph)
    simplify(graph, survey, marks)
    fitted = fit_to_compiler(graph, survey, marks, drive)

    land, buses = read_land(survey, graph), Buses(survey, fitted.level, fitted.diagnosis)
    document = fitted.draft.document | choose_demand(graph, fitted.draft, fitted.diagnosis, land)
    document |= {"credit": report.CREDIT, "settings": document["settings"] | land.settings}
    document |= land.keys
    document |= {"bus_stops": buses.stops, "bus_lines": buses.lines}
    walking = read_walking(survey, fitted.level, fitted.diagnosis, land.buildings)
    document |= walking.document
    notes = (
        f"Drives on the {drive}, {reason}.",
        report.kept_line(graph, fitted),
        walking.note,
        *report.read_line(graph, fitted, land, buses),
        *report.guessed_line(graph, fitted, land),
        *report.changed_lines(graph, fitted, buses),
        report.demand_line(document),
        f"{report.CREDIT}.",
    )
    title = path.name.partition(".")[0].replace("_", " ").strip() or "Map"
    return Imported.of(title, notes, document)


def _choose_side(survey: Survey, pieces: list[Piece], asked: str | None) -> tuple[str, str]:
    """The side of the road that traffic keeps to, and the reason for it."""
    if asked:
        return asked, "as asked"
    if side := tagged_side([survey.file.ways[piece.street.way] for piece in pieces]):
        return side, "as its roads are tagged"
    longitude, latitude = survey.origin
    return side_in(survey.country), f"from its location ({latitude:.3f}, {longitude:.3f})"
