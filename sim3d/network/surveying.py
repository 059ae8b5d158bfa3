"""Draws up the layout of a shaped network, the right way round whichever side it drives on."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely import Polygon

from sim3d.compiling import Table
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network import crosswalks
from sim3d.network.junctions import BuiltJunction
from sim3d.network.layout import (
    BusLine,
    BusStop,
    Crosswalk,
    Door,
    Lane,
    Layout,
    Place,
    Point,
    Sidewalk,
    StopLine,
    Street,
)
from sim3d.network.nodes import Node
from sim3d.network.outlines import node_outline, street_outline
from sim3d.network.packing.roads import opens_at_m
from sim3d.network.phases import signal_id, walk_signal_id
from sim3d.network.rings import Ring
from sim3d.network.roads import CROSSWALK_WIDTH_M, LANE_WIDTH_M, VERGE_M, Leg, hand_of
from sim3d.network.sidewalks import KerbLine
from sim3d.network.transit import PLACE_M, Stop


def survey(
    level: Level,
    legs: list[Leg],
    junctions: list[BuiltJunction],
    kerb_lines: list[KerbLine],
    signals: tuple[str, ...],
) -> Layout:
    hand, nodes = hand_of(level), [node for each in junctions for node in each.nodes]
    outlines = [*map(street_outline, legs[::2]), *map(node_outline, nodes)]
    islands = {node.legs[0].place: node.island_m for node in nodes if isinstance(node, Ring)}
    width_m = level.settings.sidewalk_width_m
    roadway_at = {leg: at for at, node in enumerate(nodes, len(legs) // 2) for leg in node.legs}
    return Layout(
        drive=level.settings.drive,
        roadways=tuple(Polygon((line * (1, hand, 1))[::hand]) for line in outlines),
        streets=tuple(_street(leg, level.roads[leg.road].name, roadway_at) for leg in legs[::2]),
        sidewalks=tuple(
            Sidewalk((line.points * (1, hand))[::hand], line.heights[::hand], VERGE_M, width_m)
            for line in kerb_lines
        ),
        bare_kerbs=tuple(
            Sidewalk((line[:, :2] * (1, hand))[::hand], line[::hand, 2], 0.0, 0.0)
            for line in _bare_kerbs(legs, nodes)
        ),
        stop_lines=tuple(
            _stop_line(junction, leg, lane)
            for junction in junctions
            for leg in junction.legs
            for lane in range(leg.lanes_in)
        ),
        crosswalks=tuple(_crosswalk(each, walk) for each in junctions for walk in each.crosswalks),
        junctions=tuple(
            Place(name, spec.at, spec.height_m, spec.control, islands.get(name, 0.0))
            for name, spec in level.junctions.items()
        ),
        gates=tuple(
            Place(name, gate.at, gate.height_m, "gate") for name, gate in level.gates.items()
        ),
        signals=signals,
        parks=tuple(level.parks),
    )


def with_stops_and_doors(layout: Layout, level: Level, stops: list[Stop], doors: Table) -> Layout:
    hand = hand_of(level)
    return replace(
        layout,
        bus_stops=tuple(
            BusStop(
                stop.name,
                level.bus_stops[stop.name].name,
                _point(stop.kerb.at, hand),
                stop.z,
                stop.kerb.heading * hand,
                stop.places * PLACE_M,
            )
            for stop in stops
        ),
        bus_lines=tuple(
            BusLine(name, line.name, tuple(line.stops)) for name, line in level.bus_lines.items()
        ),
        doors=tuple(
            Door((x, y * hand), 0.0, math.atan2(dy * hand, dx))
            for x, y, dx, dy in doors[["x", "y", "dx", "dy"]].tolist()
        ),
    )


def _street(leg: Leg, title: str, roadway_at: dict[Leg, int]) -> Street:
    lanes = [
        Lane(sign * leg.hand * start.outbound_m(lane), sign > 0, opens_at_m(start, lane))
        for sign, start in ((1, leg), (-1, leg.far))
        for lane in range(start.far.lanes_in)
    ]
    centre = leg.with_heights(leg.between_lines(0.0))
    return Street(
        name=leg.road,
        title=title,
        centre=centre[:, :2] * (1, leg.hand),
        heights=centre[:, 2],
        lanes=tuple(sorted(lanes, key=lambda lane: lane.left_m)),
        lane_width_m=LANE_WIDTH_M,
        half_width_m=leg.half_width_m,
        speed_limit_kmh=leg.speed_limit_mps * 3.6,
        inside_junction=leg.is_internal,
        ends=(roadway_at.get(leg), roadway_at.get(leg.far)),
    )


def _bare_kerbs(legs: list[Leg], nodes: list[Node]) -> Iterator[Points]:
    """Rows of x, y and z, with the road on their right."""
    for leg in legs:
        if not leg.sidewalk_on_left:
            side = leg.parallel(leg.half_width_m, leg.mouth_m, leg.length_m - leg.far.mouth_m)
            yield leg.with_heights(side)
    for node in nodes:
        for before, after in node.corners:
            if not (before.sidewalk_on_right and after.sidewalk_on_left):
                corner = node.kerb(before, after)
                yield np.c_[corner, np.full(len(corner), after.height_m)]


def _stop_line(junction: BuiltJunction, leg: Leg, lane: int) -> StopLine:
    pose = leg.pose(leg.line_m).beside(leg.inbound_m(lane)).reversed()
    turns = [turn for turn in junction.turns if turn.entry is leg and turn.entry_lane == lane]
    control: Any = junction.control_of(leg)
    signals = dict.fromkeys(signal_id(junction, turn) for turn in turns if control == "signal")
    lane_ends = len(junction.legs) == 2 and all(turn.is_merge for turn in turns)
    return StopLine(
        junction=leg.place,
        road=leg.road,
        middle=_point(pose.at, leg.hand),
        z=leg.height_m,
        heading=math.atan2(pose.direction[1] * leg.hand, pose.direction[0]),
        width_m=LANE_WIDTH_M,
        to_kerb_m=leg.half_width_m - leg.inbound_m(lane),
        control=control,
        signal=" ".join(signals),
        arrows=("merge",) if lane_ends else tuple(dict.fromkeys(turn.word for turn in turns)),
    )


def _crosswalk(junction: BuiltJunction, walk: crosswalks.Crosswalk) -> Crosswalk:
    leg = walk.junction_leg
    start, end = (_point(point, leg.hand) for point in walk.ends)
    signal = walk_signal_id(walk) if junction.spec.control == "signal" else ""
    return Crosswalk(
        junction=leg.place,
        start=start,
        end=end,
        z=leg.height_m,
        width_m=CROSSWALK_WIDTH_M,
        control="signal" if signal else "zebra",
        signal=signal,
        is_diagonal=walk.is_diagonal,
        area=shapely.LineString([start, end]).buffer(CROSSWALK_WIDTH_M / 2, cap_style="flat"),
    )


def _point(at: Points, hand: int) -> Point:
    return float(at[0]), float(at[1] * hand)
