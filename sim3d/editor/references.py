"""Keeps what names a road, a gate or a stop true when those change."""

from itertools import groupby

from sim3d.editor import plan, routes
from sim3d.editor.plan import Document, roads_at
from sim3d.level.phase import MOVEMENT_KEYS, STEP_KEYS

FITTINGS = "kerb_extensions", "refuges", "raised_crossings", "beacons", "slip_lanes", "cycle_boxes"
_LISTS = ("signs_on", "crosswalks", "protected", *FITTINGS)
_BY_ROAD = (
    "turns",
    "banned_turns",
    "lane_use",
    "turns_into",
    "pockets",
    "greens_s",
    "yellows_s",
    "offsets_m",
    "corner_radii_m",
)
# They cannot be right once roads come or go.
_FOR_ONE_SHAPE = ("phases", "controller", "lane_use", "turns_into")


def rename_road_at(junction: Document, old: str, new: str) -> None:
    def renamed(words: str) -> str:
        return " ".join(new if word == old else word for word in words.split())

    for key in junction.keys() & _LISTS:
        junction[key] = list(map(renamed, junction[key]))
    for key in junction.keys() & _BY_ROAD:
        names_ways = key in ("turns", "lane_use")
        junction[key] = {
            renamed(road): list(map(renamed, each)) if names_ways else each
            for road, each in junction[key].items()
        }
    for key in junction.keys() & ("banned_turns", "turns_into"):
        for road, ways in junction[key].items():
            junction[key][road] = {renamed(way): each for way, each in ways.items()}
    if "first_green" in junction:
        junction["first_green"] = renamed(junction["first_green"])
    for phase in junction.get("phases", ()):
        phase.update({key: list(map(renamed, phase[key])) for key in phase.keys() & MOVEMENT_KEYS})
        for step in phase.get("steps", ()):
            step.update({key: list(map(renamed, step[key])) for key in step.keys() & STEP_KEYS})


def forget_shape(junction: Document) -> None:
    if junction.get("phases") and junction.get("coordinated"):
        junction["coordinated"] = [1]
    for key in _FOR_ONE_SHAPE:
        junction.pop(key, None)


def settle_controllers(before: Document, document: Document) -> None:
    """A junction whose controller has lost its phases gets one of its own."""
    junctions = document.get("junctions", {})
    for name, was in before.get("junctions", {}).items():
        host = was.get("controller")
        is_lost = host and not junctions.get(host, {}).get("phases")
        if is_lost and junctions.get(name, {}).get("controller") == host:
            del junctions[name]["controller"]
            junctions[name].pop("phases", None)


def forget_road_at(junction: Document, road: str) -> None:
    forget_shape(junction)
    for key in ("turns", "banned_turns"):  # "left" may have been that road
        junction.pop(key, None)
    for key in (*_LISTS, *_BY_ROAD):
        unlist(junction, key, road)
    if junction.get("first_green") == road:
        del junction["first_green"]
    if junction.get("signs_on") == []:
        del junction["signs_on"], junction["control"]


def unlist(junction: Document, key: str, road: str) -> bool:
    """Returns whether that key named the road."""
    if road not in junction.get(key, ()):
        return False
    if isinstance(junction[key], dict):
        del junction[key][road]
    else:
        junction[key] = [each for each in junction[key] if each != road]
    if not junction[key] and key in (*FITTINGS, *_BY_ROAD):  # of the others, empty means "none"
        del junction[key]
    return True


def forget_lanes(document: Document, name: str) -> None:
    """Drop what a road and the junctions at its ends say about lanes that have changed."""
    road, strips = document["roads"][name], plan.strips(document, name)
    for end, inward in (("from", -1), ("to", 1)):
        plan.places(document)[road[end]].pop("turns_into", None)
        idle = ["lane_use"]
        if inward not in plan.motor_ways(strips):
            idle += "turns", "banned_turns", "pockets", "slip_lanes", "cycle_boxes"
        for key in idle:
            unlist(plan.places(document)[road[end]], key, name)
    if all(each.direction >= 0 for each in strips):
        road.pop("back_speed_limit_kmh", None)


def settle_place(document: Document, name: str) -> None:
    """A place with one road is a gate, one with more a junction, and one with none is gone."""
    junctions, gates = (document.setdefault(key, {}) for key in ("junctions", "gates"))
    count = len(roads_at(document, name))
    if name in gates and count != 1:
        place = gates.pop(name)
        _forget_gate(document, name)
        if count:
            junctions[name] = place
    elif name in junctions and count < 2:
        place = junctions.pop(name)
        if count:
            gates[name] = {key: place[key] for key in ("at", "height_m") if key in place}


def _forget_gate(document: Document, gate: str) -> None:
    routes.forget_gate(document, gate)
    for key in document.keys() & ("arrivals", "pedestrian_arrivals", "departures"):
        document[key] = [stream for stream in document[key] if stream["gate"] != gate]
        for stream in document[key]:
            if isinstance(stream.get("to"), dict):
                stream["to"].pop(gate, None)
            if stream.get("to") in (gate, {}):
                del stream["to"]
    for line in document.get("bus_lines", {}).values():
        for key in ("from", "to"):
            if line.get(key) == gate:
                del line[key]


def remove_stop(document: Document, stop: str) -> None:
    """A line that is left with too few stops goes too."""
    del document["bus_stops"][stop]
    for name, line in list(document.get("bus_lines", {}).items()):
        others = (at for at, each in enumerate(line["stops"]) if each != stop)
        kept = [next(run) for _, run in groupby(others, line["stops"].__getitem__)]
        for key in ("stops", "dwell_s", "leave_s"):
            if line.get(key) and isinstance(line[key], list):
                line[key] = [line[key][at] for at in kept]
        if len(kept) < (1 if line.get("route") else 2):
            del document["bus_lines"][name]


def drop_rides(document: Document, refused: int) -> None:
    """Of one walk, and at once of all others that name a line or a stop that has gone."""
    lines = document.get("bus_lines", {})
    for index, walk in enumerate(document["pedestrian_departures"]):
        is_whole = all(
            {ride["from"], ride["to"]} <= {*lines.get(ride["line"], {}).get("stops", ())}
            for ride in walk.get("rides", ())
        )
        if index == refused or not is_whole:
            del walk["rides"]


def remove_driveway(document: Document, name: str) -> None:
    """Those who came out of it go too."""
    _forget_gate(document, name)
    del document["gates"][name]


def driveways_on(document: Document, road: str) -> dict[str, Document]:
    return {name: each for name, each in plan.driveways(document).items() if each["road"] == road}


def at_kerbs_of(document: Document, road: str) -> list[Document]:
    """Its bus stops and its driveways."""
    return [*stops_on(document, road).values(), *driveways_on(document, road).values()]


def stops_on(document: Document, road: str) -> dict[str, Document]:
    return {name: s for name, s in document.get("bus_stops", {}).items() if s["road"] == road}
