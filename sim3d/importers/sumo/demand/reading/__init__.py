"""Reads a scenario's additional files and route files."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element

from sim3d.errors import LevelError
from sim3d.importers.sumo.demand.model import Demand
from sim3d.importers.sumo.demand.reading.attributes import LeftOutError, number
from sim3d.importers.sumo.demand.reading.definitions import BUS_STOPS, Definitions
from sim3d.importers.sumo.demand.reading.flows import Clock
from sim3d.importers.sumo.demand.reading.people import People
from sim3d.importers.sumo.demand.reading.vehicles import Vehicles
from sim3d.importers.sumo.scenario import Scenario, elements

SUMO_SEED = 23_423
_READ_ELSEWHERE = ("tlLogic", "param")


def read_demand(scenario: Scenario) -> Demand:
    """A `LevelError` names any part that is missing or broken, with its file."""
    demand, options = Demand(scenario), Element("configuration", scenario.options)
    try:
        random = Random(number(options, "seed", SUMO_SEED, least=-(2.0**63)))
        clock = Clock(scenario, number(options, "scale", 1.0), random)
        known = Definitions(scenario.net, options, demand.tally)
    except ValueError as error:
        raise LevelError(f"{scenario.path}: {error}") from None
    parts = known, Vehicles(demand, known, clock, random), People(demand, known, clock)
    readers = {tag: part.add for part in parts for tag in part.TAGS}
    # Definitions come first, since a trip may name one from a later file.
    trips = []
    for file, element in _elements_of([*scenario.additional_files, *scenario.route_files], True):
        if element.tag in known.TAGS:
            _read(demand, file, element, known.add)
        elif element.tag in readers:
            trips.append((file, element))
        if element.tag not in (*readers, *_READ_ELSEWHERE) or _is_unused_place(element):
            demand.tally.add(f"Not modelled: <{element.tag:.40}>")
    for file, element in trips:
        _read(demand, file, element, readers[element.tag])
    demand.trips.sort(key=lambda trip: trip.depart_s)
    demand.people.sort(key=lambda person: person.depart_s)
    return demand


def _is_unused_place(element: Element) -> bool:
    return "lane" in element.attrib and element.tag not in BUS_STOPS


def _elements_of(files: list[Path], may_include: bool) -> Iterator[tuple[Path, Element]]:
    for file, element in ((path, each) for path in files for each in elements(path)):
        if element.tag == "include":
            if not may_include:
                raise LevelError(f"{file}: a file that is included may include no other")
            yield from _elements_of([file.parent / element.get("href", "")], False)
        elif element.tag == "interval":
            period = {key: element.attrib[key] for key in element.attrib.keys() & {"begin", "end"}}
            for flow in element:
                flow.attrib = period | flow.attrib
                yield file, flow
        else:
            yield file, element


def _read(demand: Demand, file: Path, element: Element, read: Callable[[Element], None]) -> None:
    name = element.get("id", "").strip()
    try:
        read(element)
    except LeftOutError as cause:
        demand.tally.add(str(cause), name)
    except ValueError as error:
        raise LevelError(f"{file}: <{element.tag}> {name:.60}: {error}") from None
