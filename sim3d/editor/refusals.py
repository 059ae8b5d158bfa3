"""What a refusal is about: to show it on the map, or to do without it."""

import re
from collections.abc import Collection
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.editor import land, plan, references, routes
from sim3d.editor.plan import Document
from sim3d.errors import LevelError

# A junction's fittings, when the parking, sidewalk, median or turn that they need has gone.
_NEEDS_GROUND = r"junctions\.([\w-]+)\.(kerb_extensions|refuges|raised_crossings|beacons): ([\w-]+)"
_NEEDS_SIDEWALK = r"junctions\.([\w-]+)\.(crosswalks): ([\w-]+) needs a sidewalk"
_NEEDS_TURN = r"junctions\.([\w-]+)\.(slip_lanes|pockets)\.([\w-]+): there is no turn"


class Culprit(NamedTuple):
    name: str  # as the reason has it
    shape: BaseGeometry


class EditError(LevelError):
    """It keeps the level that it is about, as it may name what the edit would have made."""

    def __init__(self, reason: str, document: Document) -> None:
        super().__init__(reason)
        self.document = document


def culprits(reason: str, document: Document) -> list[Culprit]:
    """The roads, places, stops and pieces of land that a reason names."""
    shapes = land.shapes(document)
    shapes |= {("roads", name): line for name, line in plan.lines(document).items()}
    for table in ("junctions", "gates", "bus_stops"):
        for name, each in document.get(table, {}).items():
            has_place = "at" in each
            shapes[table, name] = (
                shapely.Point(each["at"]) if has_place else shapes["roads", each["road"]]
            )
    keyed = re.findall(r"\b(\w+)[.\[]([\w-]+)", reason)
    words = re.findall(r"[\w-]+", re.sub(r"\b\w+[.\[][\w-]+", "", reason))
    named = [
        *keyed,
        *((table, word) for word in words for table in ("roads", "junctions", "gates")),
    ]
    return [
        Culprit(f"{table}[{name}]" if table == "benches" else name, shapes[table, name])
        for table, name in dict.fromkeys(named)
        if (table, name) in shapes
    ]


def strip_named(reason: str) -> int | None:
    found = re.search(r"\.section\[(\d+)\]", reason)
    return int(found[1]) if found else None


def do_without(draft: Document, reason: str, asked: Collection[str]) -> bool:
    """Drop what a reason names, if it only stood by the streets and was not `asked` for."""
    if named := re.match(r"bus_stops\.([\w-]+):", reason):
        references.remove_stop(draft, named[1])
    elif (named := re.match(r"gates\.([\w-]+):", reason)) and named[1] in plan.driveways(draft):
        references.remove_driveway(draft, named[1])
    elif named := re.match(r"(bus_lines)\.([\w-]+):", reason) or re.match(
        r"(footpaths|squares)\.([\w-]+): reaches no", reason
    ):
        del draft[named[1]][named[2]]
    elif named := re.match(r"benches\[(\d+)\]: no sidewalk", reason):
        del draft["benches"][int(named[1])]
    elif named := re.match(r"junctions\.([\w-]+)\.counts\[(\d+)\]", reason):
        if "counts" in asked:
            return False
        del draft["junctions"][named[1]]["counts"][int(named[2])]
    else:
        return _drop_trips(draft, reason) or _drop_fitting(draft, reason, asked)
    return True


def _drop_trips(draft: Document, reason: str) -> bool:
    if named := re.match(r"(arrivals|departures)\[(\d+)\]\.route: (.*)", reason):
        return _release_routes(draft, draft[named[1]][int(named[2])]["route"], named[3])
    if named := re.match(r"bus_lines\.([\w-]+)\.route: (.*)", reason):
        return _release_routes(draft, draft["bus_lines"][named[1]]["route"], named[2])
    if named := re.match(r"departures\[(\d+)\](\.|: )deliveries:", reason):
        del draft["departures"][int(named[1])]["deliveries"]
    elif named := re.match(r"pedestrian_departures\[(\d+)\]\.rides:", reason):
        references.drop_rides(draft, int(named[1]))
    elif named := re.match(r"pedestrian_departures\[(\d+)\]: no sidewalk", reason):
        del draft["pedestrian_departures"][int(named[1])]
    return named is not None


def _release_routes(draft: Document, route: list[str], cause: str) -> bool:
    """All at once where a turn has gone, as there may be hundreds."""
    turn = re.match(r"no turn leads from ([\w-]+) to ([\w-]+)", cause)
    way = re.match(r"no lane of ([\w-]+) leads towards ([\w-]+)", cause)

    def has_fault(steps: list[tuple[str, str]]) -> bool:
        roads = [road for road, _ in steps]
        if turn:
            return turn[1] in roads and turn[2] in roads[roads.index(turn[1]) + 1 :]
        return way.groups() in steps if way else roads == route

    return routes.release(draft, has_fault)


def _drop_fitting(draft: Document, reason: str, asked: Collection[str]) -> bool:
    if named := re.match(r"junctions\.([\w-]+)\.two_stage:", reason):
        return "two_stage" not in asked and draft["junctions"][named[1]].pop("two_stage", False)
    matches = (re.match(each, reason) for each in (_NEEDS_GROUND, _NEEDS_SIDEWALK, _NEEDS_TURN))
    named = next(filter(None, matches), None)
    if not named or named[2] in asked:
        return False
    return references.unlist(draft["junctions"][named[1]], named[2], named[3])
