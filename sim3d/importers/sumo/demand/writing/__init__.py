"""Writes a scenario's trips into the level that has been made of its streets."""

from sim3d.importers.sumo.demand.model import Demand
from sim3d.importers.sumo.demand.writing.departures import Timetable, drives_of
from sim3d.importers.sumo.demand.writing.kerbs import Kerbs
from sim3d.importers.sumo.demand.writing.run_length import run_length_s
from sim3d.importers.sumo.demand.writing.walks import walks_of
from sim3d.importers.sumo.scenario import Scenario
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.places import Document

GUESSED_PER_KM = 4.0  # vehicles on a lane, and people on a sidewalk
MOST_GUESSED = 1_000


def add_demand(demand: Demand, streets: FittedStreets) -> list[str]:
    """Returns lines for the report."""
    document, scenario = streets.document, demand.scenario
    if scenario.end_s is not None or demand.trips or demand.people:
        document.setdefault("settings", {})["run_s"] = run_length_s(demand, streets)
    if not (scenario.route_files or demand.trips or demand.people):
        document["population"] = population = _guess_population(scenario)
        guess = "{vehicles} vehicles and {pedestrians} people".format(**population)
        return [f"It names no trips, so its population is a guess: {guess}.", *demand.tally.lines()]
    drives = drives_of(demand, streets)  # first, as it adds driveways
    kerbs = Kerbs(streets)
    timetable = Timetable(demand, kerbs)
    for drive, trips in drives.items():
        timetable.add(drive, trips)
    buses = timetable.buses
    parts: Document = {
        "vehicle_types": timetable.types.entries(),
        "departures": timetable.departures,
        "bus_stops": buses.stop_entries,
        "bus_lines": buses.line_entries,
        "pedestrian_departures": demand.people
        and walks_of(demand.people, kerbs, buses, demand.tally),
    }
    document.update({key: part for key, part in parts.items() if part})
    return [_overview(parts), *demand.tally.lines()]


def _overview(parts: Document) -> str:
    vehicles, buses, people = (
        sum(len(entry["at_s"]) for entry in entries)
        for entries in (
            parts["departures"],
            parts["bus_lines"].values(),
            parts["pedestrian_departures"],
        )
    )
    words = [f"{vehicles + buses:,} vehicles keep their times and routes."]
    if buses:
        lines, stops = len(parts["bus_lines"]), len(parts["bus_stops"])
        words.append(f"{buses:,} are buses, on {lines:,} lines with {stops:,} stops.")
    if people:
        words.append(f"{people:,} people keep their times, and take the shortest walks.")
    return " ".join(words)


def _guess_population(scenario: Scenario) -> Document:
    edges = (edge for edge in scenario.net.getEdges() if not edge.getFunction())
    lanes = [lane for edge in edges for lane in edge.getLanes()]
    driven_m = sum(lane.getLength() for lane in lanes if lane.allows("passenger"))
    paths = (lane for lane in lanes if lane.allows("pedestrian") and not lane.allows("passenger"))
    walked_m = sum(lane.getLength() for lane in paths)
    return {
        key: min(round(GUESSED_PER_KM * length_m / 1000 + 0.499), MOST_GUESSED)
        for key, length_m in (("vehicles", driven_m), ("pedestrians", walked_m))
    }
