"""Describes an edge as a level's road."""

from typing import Any

from sim3d.importers.road_graph.graph.lines import STREET
from sim3d.importers.road_graph.graph.parts import SIDEWALK_M, Edge
from sim3d.level.schema import Settings
from sim3d.level.shorthand import keys_for
from sim3d.level.strips import FullStrip, Strips
from sim3d.network.roads.cross_section import kinds_fitting
from sim3d.network.vehicle_kinds import kinds_named

Document = dict[str, Any]


def way_of(edge: Edge) -> int:
    """1 if its road runs as its line does, and otherwise -1. A one-way road runs forward."""
    return 1 if edge.section.halves[0].lanes else -1


def road_keys(edge: Edge, settings: Settings) -> Document:
    """All but its name and its course."""
    section = edge.section
    ahead, back = section.halves[:: way_of(edge)]
    strips, kinds = _with_common_kinds(_strips(edge, settings.drive))
    streets = [edge.legend.streets[int(index)] for index in edge.line[:, STREET]]
    admitted = {name for strip in section.roadway for name in strip.kinds}
    limits = sorted((*ahead.limits_kmh, *back.limits_kmh), key=lambda each: -each[1])
    top_kmh = max(half.speed_kmh for half in (ahead, back) if half.lanes)
    keys = keys_for(strips, settings) | {
        "kinds": kinds,
        "speed_limit_kmh": ahead.speed_kmh,
        "back_speed_limit_kmh": back.lanes and back.speed_kmh != ahead.speed_kmh and back.speed_kmh,
        "speed_limits_kmh": {
            name: kmh for name, kmh in limits if name in admitted and kmh < top_kmh
        },
        "design_vehicle": section.design_vehicle != "bus" and section.design_vehicle,
        "shared": edge.street.is_shared and all(edge.sidewalks) and not section.centre,
        "sheltered": 2 * sum(street.is_tunnel for street in streets) > len(streets),
    }
    return {key: value for key, value in keys.items() if value}


def _strips(edge: Edge, drive: str) -> Strips:
    """From left to right, looking along the road."""
    hand, way = 1 if drive == "right" else -1, way_of(edge)
    left, right = (
        [FullStrip("sidewalk", half.sidewalk_m or SIDEWALK_M)] * is_there
        for half, is_there in zip(edge.section.halves[::-hand], edge.sidewalks, strict=True)
    )
    strips = (*left, *edge.section.roadway[::hand], *right)[::way]
    return tuple(strip._replace(direction=strip.direction * way) for strip in strips)


def _with_common_kinds(strips: Strips) -> tuple[Strips, list[str]]:
    """The kinds of its most open lanes are said once, unless they are all that fit."""
    lanes = [strip for strip in strips if strip.type == "lane"]
    if not lanes:
        return strips, []
    common = max(lanes, key=lambda lane: (len(lane.kinds), lane.kinds))
    plain = tuple(
        strip._replace(kinds=()) if (strip.type, strip.kinds) == ("lane", common.kinds) else strip
        for strip in strips
    )
    return plain, [*common.kinds] * (kinds_named(common.kinds) != kinds_fitting(common.width_m))
