"""People's plans, as where each sets out and ends up, and the rides on the way."""

from xml.etree.ElementTree import Element

from sim3d.importers.sumo.demand.model import Demand, Person, Place, Ride
from sim3d.importers.sumo.demand.reading.attributes import LeftOutError, required, text_of
from sim3d.importers.sumo.demand.reading.definitions import Definitions
from sim3d.importers.sumo.demand.reading.flows import Clock

STAGES = ("walk", "ride", "personTrip", "stop")


class People:
    TAGS = ("person", "personFlow")

    def __init__(self, demand: Demand, known: Definitions, clock: Clock) -> None:
        self._demand, self._known, self._clock = demand, known, clock

    def add(self, element: Element) -> None:
        name, demand = required(element, "id"), self._demand
        types = self._known.types(text_of(element, "type") or "DEFAULT_PEDTYPE")
        times_s = self._clock.times_of(element, types.members[0].scale)
        stages = [each for each in element if each.tag in STAGES]
        if not stages:
            raise ValueError("it has no walk, ride or trip")
        try:
            plan = self._plan(element, stages)
        except LeftOutError as cause:
            demand.tally.add(str(cause), name, len(times_s))
            return
        for stage in stages:
            if stage.tag == "stop":
                demand.tally.add("Not modelled: people's stops on their way", name, len(times_s))
            elif text_of(stage, "modes") or text_of(stage, "vTypes"):
                demand.tally.add("Walked, whatever modes the trip allows", name, len(times_s))
        begin_s = demand.scenario.begin_s
        demand.people += [Person(name, time_s - begin_s, *plan) for time_s in times_s]

    def _plan(
        self, element: Element, stages: list[Element]
    ) -> tuple[Place, Place, tuple[Ride, ...]]:
        start = here = self._start_of(stages[0], text_of(element, "departPos"))
        rides = []
        for stage in stages:
            there = self._end_of(stage)
            if stage.tag == "ride":
                lines = frozenset(text_of(stage, "lines").split()) - {"ANY"}
                rides.append(Ride(here, there, lines, text_of(stage, "intended")))
            here = there
        return start, here, tuple(rides)

    def _start_of(self, stage: Element, position: str) -> Place:
        edges = self._edges_of(stage) or self._known.ends_of(stage, "from")
        if edges:
            position = text_of(stage, "departPos") or position or "base"
            return Place(edges[0], self._known.along(edges[0], position, "departPos"))
        if stage.tag == "stop" and (place := self._known.place_of(stage)):
            return place
        raise _lack_of("from", stage)

    def _end_of(self, stage: Element) -> Place:
        if place := self._known.place_of(stage):
            return place
        if edges := self._edges_of(stage) or self._known.ends_of(stage, "to"):
            position = text_of(stage, "arrivalPos") or "center"
            return Place(edges[-1], self._known.along(edges[-1], position, "arrivalPos"))
        raise _lack_of("to", stage)

    def _edges_of(self, stage: Element) -> tuple[str, ...]:
        if "route" in stage.attrib:
            return self._known.routes(text_of(stage, "route")).members[0].edges
        return self._known.edges(text_of(stage, "edges"))


def _lack_of(key: str, stage: Element) -> Exception:
    if stage.attrib.keys() & {f"{key}XY", f"{key}LonLat"}:
        return LeftOutError("Left out, as they give their ends by coordinates")
    return ValueError(f"its {stage.tag} needs edges or `{key}`")
