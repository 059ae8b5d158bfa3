"""What a way's tags say of its road, with a default for each thing that they leave out."""

from functools import reduce
from operator import or_
from typing import NamedTuple

from sim3d.importers.osm.source import halves
from sim3d.importers.osm.source.access import Access
from sim3d.importers.osm.source.directions import access_towards, flow_of
from sim3d.importers.osm.source.halves import DIRECTIONS
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.speeds import IN_MPH, limit_kmh, limits_by_kind
from sim3d.importers.osm.source.tags import Reading, number, title
from sim3d.importers.road_graph.street import (
    BUSES,
    CONTRAFLOW_M,
    CYCLE_LANE_M,
    MAX_LANES,
    MOTORWAY,
    TERTIARY,
    TRACK_M,
    TRUNK,
    CycleLane,
    Half,
    Street,
)
from sim3d.miles import KMH_PER_MPH
from sim3d.network.vehicle_kinds import ALL_KINDS, BICYCLES, MOTOR


class RoadClass(NamedTuple):
    rank: int
    speed_kmh: int
    speed_mph: int
    one_way_lanes: int
    lane_m: float
    design_vehicle: str
    kinds: int = ALL_KINDS


CLASSES = {
    "motorway": RoadClass(MOTORWAY, 110, 70, 2, 3.65, "bus", MOTOR),
    "trunk": RoadClass(TRUNK, 80, 50, 2, 3.5, "bus"),
    "primary": RoadClass(4, 50, 30, 2, 3.3, "bus"),
    "secondary": RoadClass(3, 50, 30, 1, 3.25, "bus"),
    "tertiary": RoadClass(TERTIARY, 40, 30, 1, 3.1, "bus"),
    "busway": RoadClass(1, 40, 30, 1, 3.3, "bus", BUSES),
    "unclassified": RoadClass(1, 40, 25, 1, 3.0, "truck"),
    "road": RoadClass(1, 30, 20, 1, 3.0, "truck"),
    "residential": RoadClass(1, 30, 20, 1, 2.9, "truck"),
    "living_street": RoadClass(0, 15, 10, 1, 2.8, "car"),
    "service": RoadClass(0, 20, 10, 1, 2.8, "car"),  # read only from a map with no other roads
}
LINK_KMH = 60
FAST_ABOVE_KMH = 65
SINGLE_LANE_M = 3.5


class Region(NamedTuple):
    """What a way's tags are read in the light of."""

    country: str = ""
    drive: str = "right"
    bus_ways: frozenset[int] = frozenset()  # those that a bus route or a bus's turn is mapped on


def class_of(tags: Tags) -> RoadClass | None:
    is_area = tags.get("area") == "yes"
    return None if is_area else CLASSES.get(tags.get("highway", "").removesuffix("_link"))


def street_of(way: int, tags: Tags, region: Region) -> Street | None:
    """None for a way that is no road, or that no vehicle may use."""
    if not (kind := class_of(tags)):
        return None
    reading, is_link = Reading(tags), tags["highway"].endswith("_link")
    is_roundabout = reading.take("junction") in ("roundabout", "circular")
    limits_kmh = [limit_kmh(reading, direction) for direction in DIRECTIONS]
    is_fast = _is_fast(reading, kind, is_link, limits_kmh)
    usual = kind.kinds & (MOTOR if is_fast else ALL_KINDS)
    flow = flow_of(reading, is_roundabout or kind.rank == MOTORWAY)
    access = [
        access_towards(reading, sign, usual, flow, way in region.bus_ways) for sign in (1, -1)
    ]
    if not any(each.kinds for each in access):
        return None

    kind = kind._replace(one_way_lanes=1) if is_link or is_roundabout else kind
    both, arrows = _halves(reading, kind, [each.kinds for each in access], flow, region.drive)
    usual_kmh = _usual_kmh(kind, is_link, region.country)
    both = [
        half._replace(speed_kmh=own or usual_kmh, limits_kmh=limits_by_kind(reading, direction))
        for half, own, direction in zip(both, limits_kmh, DIRECTIONS, strict=True)
    ]
    has_bus_lane = any(half.has_bus_lane for half in both)
    sidewalks = _sidewalks(reading)
    is_walked = reading.take("foot") != "no" and not is_fast
    known = {
        "speed limits": any(limits_kmh),
        "lanes": number(tags.get("lanes", "")),
        "sidewalks": sidewalks,
    }
    return Street(
        way=way,
        name=title(tags.get("name") or tags.get("ref", "")),
        rank=kind.rank,
        is_link=is_link,
        is_service=tags["highway"] == "service",
        is_roundabout=is_roundabout,
        is_shared=tags["highway"] == "living_street",
        has_priority=reading.take("priority_road") in ("designated", "yes_unposted"),
        has_turn_lane=bool(number(reading.take("lanes:both_ways"))),
        design_vehicle="bus" if has_bus_lane or way in region.bus_ways else kind.design_vehicle,
        halves=(both[0], both[1]),
        kinds=(_passing(both[0], access[0]), _passing(both[1], access[1])),
        for_access=access[0].for_access | access[1].for_access,
        layer=_layer(tags),
        is_tunnel=tags.get("tunnel") == "yes",
        sidewalks=sidewalks or (is_walked, is_walked),
        turn_lanes=(arrows[0], arrows[1]),
        guessed=frozenset(name for name, value in known.items() if not value),
        unheeded=frozenset(reading.unheeded()),
    )


def _passing(half: Half, access: Access) -> int:
    return reduce(or_, half.lanes, access.kinds & BICYCLES)


def _is_fast(
    reading: Reading, kind: RoadClass, is_link: bool, limits_kmh: list[float | None]
) -> bool:
    """Whether it is no place for people or cyclists, unless its tags say that it is."""
    is_slow = any(limit and limit <= FAST_ABOVE_KMH for limit in limits_kmh)
    is_fast_trunk = kind.rank == TRUNK and (is_link or not is_slow)
    return reading.take("motorroad") == "yes" or kind.rank == MOTORWAY or is_fast_trunk


def _usual_kmh(kind: RoadClass, is_link: bool, country: str) -> float:
    usual_kmh = round(kind.speed_mph * KMH_PER_MPH, 1) if country in IN_MPH else kind.speed_kmh
    return min(usual_kmh, LINK_KMH) if is_link else usual_kmh


def _halves(
    reading: Reading, kind: RoadClass, kinds: list[int], flow: int, drive: str
) -> tuple[list[Half], list[str]]:
    """With each one's arrows. Cyclists who go against the traffic have no lane but their own."""
    is_open = (
        [bool(own & MOTOR) for own in kinds]
        if any(own & MOTOR for own in kinds)
        else [*map(bool, kinds)]
    )
    counts = halves.lane_counts(reading, [flow >= 0, flow <= 0], kind.one_way_lanes)
    if flow and all(is_open):  # the tagged number includes the lane that runs the other way
        counts = [max(each - 1, 1) for each in counts]
    both, arrows = [], []
    for back, (direction, side) in enumerate(zip(DIRECTIONS, _kerb_sides(drive), strict=True)):
        is_alone, is_far = flow == 1 - 2 * back, flow == 2 * back - 1
        lanes, own = list[int](), list[str]()
        if is_open[back]:
            count = max(counts[back], 1)
            lanes, own = halves.lanes_of(reading, direction, is_alone, count, kinds[back], side)
        both.append(
            _half(reading, lanes[:: 1 if drive == "right" else -1], kinds[back], side, is_far)
        )
        arrows.append("|".join(own))
    is_single = sum(len(half.lanes) for half in both) == 1
    lane_m = halves.tagged_lane_m(reading, both) or max(kind.lane_m, SINGLE_LANE_M * is_single)
    return [half._replace(lane_m=lane_m) for half in both], arrows


def _kerb_sides(drive: str) -> tuple[str, str]:
    return ("right", "left") if drive == "right" else ("left", "right")


def _half(reading: Reading, lanes: list[int], kinds: int, side: str, is_far_side: bool) -> Half:
    cycle_lane = halves.cycle_lane_of(reading, side, is_far_side)
    if BICYCLES in lanes and any(lane & MOTOR for lane in lanes):  # it is moved to the kerb
        lanes = [lane for lane in lanes if lane != BICYCLES]
        cycle_lane = cycle_lane or CycleLane(CYCLE_LANE_M, False)
    lanes = [lane for lane in lanes if lane][:MAX_LANES] or [kinds] * bool(lanes)
    if lanes and reading.take("bicycle") == "use_sidepath":
        cycle_lane = cycle_lane or CycleLane(TRACK_M, True)
    elif not lanes and kinds:
        cycle_lane = cycle_lane or CycleLane(CONTRAFLOW_M, False)
    elif not lanes and cycle_lane:
        cycle_lane = cycle_lane._replace(is_opposed=True)
    return Half(
        tuple(lanes),
        cycle_lane=cycle_lane,
        has_parking=halves.has_parking(reading, side),
        sidewalk_m=halves.sidewalk_m(reading, side),
    )


def _layer(tags: Tags) -> float:
    """Its order in height. A bridge or tunnel with no `layer` is just above or below ground."""
    if layer := number(tags.get("layer", "")):
        return min(max(layer, -9), 9)
    is_bridge = tags.get("bridge", "no") != "no"
    return 0.5 if is_bridge else -0.5 if tags.get("tunnel") == "yes" else 0.0


def _sidewalks(reading: Reading) -> tuple[bool, bool] | None:
    """One that is mapped as a way of its own is made beside the road, like any other."""
    plain = reading.take("sidewalk", "sidewalk:both")
    own = [reading.take(f"sidewalk:{side}") for side in ("left", "right")]
    if not plain and not any(own):
        return None
    left, right = (
        (value or plain or "yes") not in ("no", "none", other)
        for value, other in zip(own, ("right", "left"), strict=True)
    )
    return left, right


def is_public_road(tags: Tags) -> bool:
    return tags.get("highway") != "service" and street_of(0, tags, Region()) is not None
