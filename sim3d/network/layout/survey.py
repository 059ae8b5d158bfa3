"""Draws up the layout of a shaped network, the right way round whichever side it drives on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import shapely
from shapely import Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.level import Level
from sim3d.level.road import Road
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.kerbside import driveways as kerbside
from sim3d.network.kerbside.parking import BAY_M, Bay
from sim3d.network.kerbside.stops import PLACE_M, Stop
from sim3d.network.layout.buildings import buildings_beside
from sim3d.network.layout.islands import islands_in
from sim3d.network.layout.land import land_areas, park_areas, railways, trees
from sim3d.network.layout.shapes import (
    Building,
    BusLine,
    BusStop,
    Crosswalk,
    Door,
    Driveway,
    Lane,
    Layout,
    ParkingBay,
    Place,
    Point,
    Sidewalk,
    StopLine,
    Street,
    Strip,
)
from sim3d.network.layout.walkways import (
    benches_of,
    footpaths_of,
    sidewalk_of,
    square_walks_of,
    squares_of,
)
from sim3d.network.roads.calming import hump_places_m
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg, ShapeCache, hand_of
from sim3d.network.roads.outlines import outlines_of, polygons_of
from sim3d.network.signals.phases import signal_id, walk_signal_id
from sim3d.network.tables.lanes import box_m, opens_at_m
from sim3d.network.vehicle_kinds import MOTOR
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.sidewalks import KerbLine


@dataclass
class Survey:
    """Works out each part when it is first asked for, since a headless run needs few or none."""

    level: Level
    legs: list[Leg]
    junctions: list[BuiltJunction]
    kerb_lines: list[KerbLine]
    footways: Footways
    stops: list[Stop]
    bays: list[list[Bay]]
    driveways: list[kerbside.Driveway]
    signals: tuple[str, ...]
    cache: ShapeCache

    def __post_init__(self) -> None:
        self.hand = hand_of(self.level)

    @cached_property
    def roadways(self) -> tuple[Polygon, ...]:
        return tuple(
            polygons_of([line[:: self.hand] for line in self._outlines(with_sidewalks=False)])
        )

    @cached_property
    def buildings(self) -> tuple[Building, ...]:
        if not self.level.buildings:
            return ()
        streets = polygons_of([line[:, :2] for line in self._outlines(with_sidewalks=True)])
        paved = [*squares_of(self.footways, self.hand), *streets]
        return buildings_beside(self.level, paved, footpaths_of(self.footways, self.hand))

    @cached_property
    def open_ground(self) -> list[Polygon]:
        """What footpaths, squares and benches take up."""
        paths, benches = (
            footpaths_of(self.footways, self.hand),
            benches_of(self.footways, self.hand),
        )
        return [
            *(shapely.LineString(each.centre).buffer(each.width_m / 2, 2) for each in paths),
            *(shapely.Point(each.at).buffer(1.0, 2) for each in benches),
            *squares_of(self.footways, self.hand),
        ]

    def layout(self, doors: Table) -> Layout:
        level, hand, junctions = self.level, self.hand, self.junctions
        roads, nodes = self.legs[::2], [node for each in junctions for node in each.nodes]
        roadway_at = {leg: at for at, node in enumerate(nodes, len(roads)) for leg in node.legs}
        return Layout(
            drive=level.settings.drive,
            roadways=self.roadways,
            streets=tuple(_street(leg, level.roads[leg.road], roadway_at) for leg in roads),
            sidewalks=tuple(sidewalk_of(line, hand) for line in self.kerb_lines),
            bare_kerbs=tuple(
                Sidewalk((line[:, :2] * (1, hand))[::hand], line[::hand, 2], 0.0, 0.0)
                for line in _bare_kerbs(self.legs, nodes)
            ),
            stop_lines=tuple(line for junction in junctions for line in _stop_lines(junction)),
            crosswalks=tuple(_crosswalks(junctions, hand)),
            junctions=_junction_places(level, nodes),
            gates=tuple(
                Place(name, g.at, g.height_m, "gate") for name, g in level.end_gates().items()
            ),
            signals=self.signals,
            parks=tuple(level.parks),
            bus_stops=tuple(_bus_stop(stop, level) for stop in self.stops),
            bus_lines=tuple(
                BusLine(name, line.name, tuple(line.stops))
                for name, line in level.bus_lines.items()
            ),
            doors=tuple(
                Door((x, y * hand), 0.0, math.atan2(dy * hand, dx))
                for x, y, dx, dy in doors[["x", "y", "dx", "dy"]].tolist()
            ),
            buildings=self.buildings,
            park_areas=park_areas(level),
            credit=level.credit,
            islands=islands_in(self.legs, junctions),
            parking_bays=tuple(_parking_bay(bay) for row in self.bays for bay in row),
            footpaths=footpaths_of(self.footways, hand),
            squares=squares_of(self.footways, hand),
            benches=benches_of(self.footways, hand),
            fountains=tuple(_point(at, hand) for at in self.footways.fountains),
            style=level.settings.style,
            speed_signs=level.settings.speed_signs,
            ground=level.ground,
            land_areas=land_areas(level),
            railways=railways(level),
            trees=trees(level),
            square_walks=square_walks_of(self.footways, hand),
            bollards=tuple(level.bollards),
            driveways=tuple(map(_driveway, self.driveways)),
        )

    def _outlines(self, *, with_sidewalks: bool) -> list[Points]:
        outlines = outlines_of(
            self.legs, self.junctions, self.cache, with_sidewalks=with_sidewalks
        ).values()
        return [*outlines] if self.hand > 0 else [line * (1, -1, 1) for line in outlines]


def _junction_places(level: Level, nodes: list[Node]) -> tuple[Place, ...]:
    rings = [node for node in nodes if isinstance(node, Ring)]
    radii_m = {ring.legs[0].place: (ring.island_m, ring.lane_line_m) for ring in rings}
    return tuple(
        Place(name, spec.at, spec.height_m, spec.control, *radii_m.get(name, (0.0, 0.0)))
        for name, spec in level.junctions.items()
    )


def _bus_stop(stop: Stop, level: Level) -> BusStop:
    return BusStop(
        name=stop.name,
        title=level.bus_stops[stop.name].name,
        at=_point(stop.kerb.at, stop.leg.hand),
        z=stop.z,
        heading=stop.kerb.heading * stop.leg.hand,
        queue_m=stop.places * PLACE_M,
        pull_in_m=stop.swerve.aside_m,
        is_bay=stop.swerve.is_bay,
    )


def _driveway(driveway: kerbside.Driveway) -> Driveway:
    leg, side = driveway.leg, driveway.leg.section.right
    near_m, far_m = (leg.half_width_m - leg.far.lanes[lane].left_m for lane in (0, -1))
    return Driveway(
        name=driveway.name,
        at=_point(driveway.kerb.at, leg.hand),
        z=driveway.z,
        heading=driveway.kerb.heading * leg.hand,
        width_m=2 * kerbside.HALF_WIDTH_M,
        lanes_m=(near_m, far_m),
        verge_m=side.verge_m * side.is_walked,
        sidewalk_m=side.sidewalk_m * side.is_walked,
    )


def _parking_bay(bay: Bay) -> ParkingBay:
    at, heading = _point(bay.middle.at, bay.leg.hand), bay.middle.heading * bay.leg.hand
    return ParkingBay(at, bay.z, heading, BAY_M, bay.width_m)


def _street(leg: Leg, road: Road, roadway_at: dict[Leg, int]) -> Street:
    lanes = [
        Lane(
            -sign * leg.hand * band.left_m,
            sign > 0,
            opens_at_m(start, lane),
            band.width_m,
            band.type,
        )
        for sign, start in ((1, leg), (-1, leg.far))
        for lane, band in enumerate(start.far.lanes)
    ]
    bands = leg.section.bands[:: -leg.hand]
    strips = (band for band in bands if not band.kinds or band.type == "turn_lane")
    centre = leg.with_heights(leg.between_lines(0.0))
    return Street(
        name=leg.road,
        title=road.name,
        centre=centre[:, :2] * (1, leg.hand),
        heights=centre[:, 2],
        lanes=tuple(sorted(lanes, key=lambda lane: lane.left_m)),
        lane_width_m=next((b.width_m for b in bands if b.is_general), lanes[0].width_m),
        half_width_m=leg.half_width_m,
        speed_limit_kmh=leg.far.speed_limit_mps * 3.6,
        inside_junction=leg.is_internal,
        ends=(roadway_at.get(leg), roadway_at.get(leg.far)),
        strips=tuple(Strip(b.type, b.left_m * leg.hand, b.width_m) for b in strips),
        humps_m=tuple(hump_places_m(leg, road.humps)),
        is_shared=road.shared,
        bars_motors=not any(band.kinds & MOTOR for band in bands),
    )


def _bare_kerbs(legs: list[Leg], nodes: list[Node]) -> Iterator[Points]:
    """Rows of x, y and z, with the road on their right."""
    for leg in legs:
        if not leg.sidewalk_on_left:
            yield leg.left_kerb()
    for node in nodes:
        for before, after in node.corners:
            if not (before.sidewalk_on_right and after.sidewalk_on_left):
                yield polyline.at_height(node.kerb(before, after), after.height_m)


def _stop_lines(junction: BuiltJunction) -> Iterator[StopLine]:
    for (leg, lane), turns in groupby(junction.turns, lambda turn: (turn.entry, turn.entry_lane)):
        yield _stop_line(junction, leg, lane, list(turns))


def _stop_line(junction: BuiltJunction, leg: Leg, lane: int, turns: list[Turn]) -> StopLine:
    dx, dy = (-leg.pose(leg.line_m).direction).tolist()
    control = junction.control_of(leg, lane)
    signals = dict.fromkeys(signal_id(junction, turn) for turn in turns if control == "signal")
    lane_ends = len(junction.legs) == 2 and all(turn.is_merge for turn in turns)
    return StopLine(
        junction=leg.place,
        road=leg.road,
        middle=_point(leg.point(leg.line_m, leg.inbound_m(lane)), leg.hand),
        z=leg.height_m,
        heading=math.atan2(dy * leg.hand, dx),
        width_m=leg.lanes[lane].width_m,
        to_kerb_m=leg.kerb_m(1) - leg.inbound_m(lane),
        control=control,
        signal=" ".join(signals),
        arrows=("merge",) if lane_ends else tuple(dict.fromkeys(turn.word for turn in turns)),
        lane_type=leg.lanes[lane].type,
        box_m=box_m(leg, lane),
    )


def _crosswalks(junctions: list[BuiltJunction], hand: int) -> Iterator[Crosswalk]:
    walks = [(junction, walk) for junction in junctions for walk in junction.crosswalks]
    ends = np.reshape([walk.ends for _, walk in walks], (-1, 2, 2)) * (1, hand)
    areas = shapely.buffer(shapely.linestrings(ends), CROSSWALK_WIDTH_M / 2, cap_style="flat")
    for (junction, walk), (start, end), area in zip(
        walks, ends.tolist(), np.asarray(areas), strict=True
    ):
        has_signal = junction.spec.control == "signal" and not walk.is_over_slip
        signal = walk_signal_id(walk) if has_signal else ""
        yield Crosswalk(
            junction=walk.junction_leg.place,
            start=tuple(start),
            end=tuple(end),
            z=walk.junction_leg.height_m,
            width_m=CROSSWALK_WIDTH_M,
            control="signal" if signal else "zebra",
            signal=signal,
            is_diagonal=walk.is_diagonal,
            area=area,
            is_raised=walk.is_raised,
            has_beacon=walk.has_beacon,
        )


def _point(at: Points | Point, hand: int) -> Point:
    return float(at[0]), float(at[1] * hand)
