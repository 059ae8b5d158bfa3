"""Makes a level of a SUMO scenario. `docs/reference/importing.md` says what is kept."""

from pathlib import Path

from sim3d.errors import LevelError
from sim3d.garbage import no_garbage_collection
from sim3d.importers.sumo.demand import add_demand, read_demand
from sim3d.importers.sumo.scenario import read_scenario
from sim3d.importers.sumo.signals import add_signals
from sim3d.importers.sumo.streets import build_streets
from sim3d.importers.writing import Imported

__all__ = ["import_sumo"]


def import_sumo(path: Path) -> Imported:
    """Of a configuration, or of a bare network."""
    with no_garbage_collection():
        scenario = read_scenario(path)
        demand = read_demand(scenario)
        has_people = bool(demand.people) or not (scenario.route_files or demand.trips)
        stops = {stop.edge for stop in demand.bus_stops}
        try:
            streets = build_streets(scenario, demand.usage, has_people, stops)
        except LevelError as error:
            raise LevelError(f"{path}: {error}") from None
        notes = [*streets.notes, *add_signals(scenario, streets), *add_demand(demand, streets)]
    title = path.name.partition(".")[0].replace("_", " ").strip() or "Scenario"
    return Imported.of(title, notes, streets.document)
