"""Counts what a file says about traffic that a level has no place for."""

import math
from collections.abc import Callable, Iterable

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Kind, Model
from sim3d.importers.utdf.source.sections import Record, Section, Sections

Test = Callable[[Record], object]
USUAL_FLOW = 1900
LEAST_CLIMB = 10  # feet or metres


def _any_of(*keys: str) -> Test:
    return lambda record: any(record.text(key).strip("*0.,") for key in keys)


def _differs(key: str, usual: float) -> Test:
    return lambda record: record.number(key, usual, may_be_grouped=usual > 999) != usual


def _with_traffic(test: Test) -> Test:
    return lambda record: _any_of("Volume")(record) and test(record)


_OF_LINKS: dict[str, Test] = {
    "grades": _any_of("Grade"),
    "two-way left-turn lanes, built as medians with bays": _any_of("TWLTL"),
    "links' sideways offsets": _any_of("Offset"),
}
_OF_LANES: dict[str, Test] = {
    "ideal flows other than 1,900": _with_traffic(_differs("IdealFlow", USUAL_FLOW)),
    "typed saturation flows": lambda record: record.text("SatFlow").startswith("*"),
    "typed headway factors": lambda record: record.text("HeadwayFact").startswith("*"),
    "grades": _any_of("Grade"),
    "bicycles": _any_of("Bicycles"),
    "buses that stop": _any_of("BusStops"),
    "parking manoeuvres": _any_of("Parking"),
    "mid-block shares, as driveways carry only what does not balance": _any_of("Midblock"),
    "the lower flows of a business district": _any_of("CBD"),
    "lanes added after a channelised turn": _any_of("Add Lanes"),
    "stop signs on channelised turns, which yield": lambda r: r.text("Right Channeled") == "3",
    "islands of signalised right turns": lambda record: record.text("Right Channeled") == "4",
    "leave to enter a blocked junction": _any_of("Enter Blocked"),
}
_OF_DETECTORS: dict[str, Test] = {
    "detectors' own places and sizes": _any_of("numDetects"),
    "detectors' delay, extension and switching": _any_of(
        "DetectDelay1", "DetectExtend1", "DetectQueue1", "SwitchPhase"
    ),
}
_OF_ACTUATED_PHASES: dict[str, Test] = {
    "gap reduction": _any_of("TimeToReduce"),
    "resting in WALK, run as a pedestrian recall": lambda record: record.text("Recall") == "4",
}


def note_unheeded(sections: Sections, model: Model, chosen: Iterable[str], notes: Notes) -> None:
    for title in sections.others:
        notes.unused.add("parts of the file that are not read", title)
    for name in chosen:
        controller, node = model.controllers.get(name), model.nodes[name]
        tests: list[tuple[Section, dict[str, Test]]]
        tests = [(sections.links, _OF_LINKS), (sections.lanes, _OF_LANES)]
        if controller and controller.is_actuated:
            tests += [(sections.lanes, _OF_DETECTORS), (sections.phases, _OF_ACTUATED_PHASES)]
        for section, by_what in tests:
            for what, test in by_what.items():
                if any(map(test, section.get(name, {}).values())):
                    notes.unused.add(what, name)
        if controller and controller.is_actuated and controller.keeps_cycle:
            _note_coordination(sections, name, notes)
        if node.kind is Kind.ROUNDABOUT and node.ring_lanes > 2:
            notes.unused.add("a roundabout's lanes beyond two", name)
        heights = [sections.nodes[each].number("Z") for each in (name, *node.links)]
        if max(heights) - min(heights) > LEAST_CLIMB:
            notes.unused.add("heights", name)
        if _has_typed_distance(sections, name):
            notes.unused.add("link distances that differ from the map, which holds", name)


def _note_coordination(sections: Sections, name: str, notes: Notes) -> None:
    if name in sections.timeplans and _any_of("Yield")(sections.timeplans[name]):
        notes.unused.add("yield points other than a single one", name)
    if any(phase.text("InhibitMax") == "0" for phase in sections.phases.get(name, {}).values()):
        notes.unused.add("floating force-offs, run as fixed ones", name)


def _has_typed_distance(sections: Sections, name: str) -> bool:
    def at(node: str) -> list[float]:
        record = sections.nodes[node]
        return [record.number(key, may_be_grouped="." not in record.text(key)) for key in "XY"]

    return any(
        not math.isclose(distance, math.dist(at(name), at(link.node("Up ID"))), rel_tol=0.1)
        for link in sections.links.get(name, {}).values()
        if link.node("Up ID") in sections.nodes and not link.text("Curve Pt X")
        if (distance := link.number("Distance", may_be_grouped=True))
    )
