"""Reads the nodes, links and lanes. What a file leaves out is worked out from the rest."""

import math
import re
import statistics
from collections.abc import Iterator

import numpy as np

from sim3d.geometry.polyline import Points, angle_between
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.controllers import phases_named, read_controllers
from sim3d.importers.utdf.source.model import TURNS, Kind, Link, Model, Movement, Node
from sim3d.importers.utdf.source.sections import Record, Sections
from sim3d.level.fields import MAX_LANES, TOP_SPEED_LIMIT_KMH
from sim3d.level.road import WIDTHS_M
from sim3d.miles import FOOT_M, KMH_PER_MPH

USUAL_KMH, LOWEST_KMH = 30 * KMH_PER_MPH, 10
NARROWEST_LANE_M = 2.9  # that trucks and buses fit
FREE = -1  # the phase of a turn that no signal holds
SIGNALLED_CHANNEL = 4
SIGNS = {1: "stop", 2: "yield", 3: "yield"}
HEADINGS = {"EB": 0, "NE": 45, "NB": 90, "NW": 135, "WB": 180, "SW": 225, "SB": 270, "SE": 315}
TURN_DEGREES = {"L2": 135, "L": 90, "T": 0, "R": -90, "R2": -135}
OUT_OF_SCALE = 0.1

_MOVEMENT = re.compile(f"({'|'.join(HEADINGS)})({'|'.join(TURNS)})")


def read_model(sections: Sections, notes: Notes) -> Model:
    return _Reader(sections, notes).model()


class _Reader:
    def __init__(self, sections: Sections, notes: Notes) -> None:
        self._sections, self._notes, self._settings = sections, notes, sections.network
        self._is_metric = bool(self._settings.number("Metric"))
        self._unit_m, self._unit_kmh = (1.0, 1.0) if self._is_metric else (FOOT_M, KMH_PER_MPH)
        self._heavy = self._within(self._settings, "HV", 0, 1, 0.02)
        self._width_m = self._width(self._settings, "DefWidth", 12 * FOOT_M)
        self._grid_m = self._unit_m * self._scale()
        self._nodes = {name: self._node(name, each) for name, each in sections.nodes.items()}

    def model(self) -> Model:
        for name in sorted({*self._sections.links, *self._sections.lanes} - {*self._nodes}):
            self._notes.impossible.add("links or lanes of a node that is not in [Nodes]", name)
        for node in self._nodes.values():
            self._read_links(node)
        self._add_missing_links()
        for node in (node for node in self._nodes.values() if node.is_junction):
            node.movements = list(self._movements(node))
        self._count_lanes()
        controllers = read_controllers(self._sections, self._nodes, self._notes)
        gap_s = self._within(self._settings, "criticalmergegap", 2, 15, 3.7)
        return Model(self._is_metric, self._nodes, controllers, self._width_m, self._heavy, gap_s)

    def _scale(self) -> float:
        """Of a map that is not drawn to the scale of its links' distances."""
        nodes, ratios = self._sections.nodes, [1.0]
        for name, columns in self._sections.links.items():
            for link in columns.values():
                if name in nodes and (start := link.node("Up ID")) in nodes:
                    drawn = math.dist(_point(nodes[name]), _point(nodes[start]))
                    distance = link.number("Distance", may_be_grouped=True)
                    ratios += [distance / drawn] if drawn and distance > 0 else []
        if abs((scale := statistics.median_low(ratios)) - 1) < OUT_OF_SCALE:
            return 1.0
        self._notes.changed.add("coordinates scaled to the links' distances", f"by {scale:.3g}")
        return scale

    def _node(self, name: str, record: Record) -> Node:
        usual = Kind.UNSIGNALISED if name in self._sections.lanes else Kind.EXTERNAL
        usual = Kind.SIGNAL if name in self._sections.timeplans else usual
        kind = Kind(round(self._within(record, "TYPE", 0, len(Kind) - 1, usual.value)))
        node = Node(name, kind, _point(record) * self._grid_m)
        node.ring_m = record.number("Outside Radius") * self._unit_m
        node.ring_lanes = record.whole("Roundabout Lanes", 1)
        if people := self._sections.lanes.get(name, {}).get("PED"):
            node.people_phases = phases_named(people, "Phase")
        return node

    def _read_links(self, node: Node) -> None:
        for bound, record in self._sections.links.get(node.id, {}).items():
            if start := self._neighbour(node, record, "Up ID"):
                link = node.links[start] = Link(start, node.id, bound, -1, self._speed(record))
                link.lanes = round(self._within(record, "Lanes", 0, 2 * MAX_LANES, -1))
                link.name = record.text("Name")[:100]
                link.median_m = self._unit_m * self._within(
                    record, "Median", 0, WIDTHS_M["median"][2] / self._unit_m, 0
                )
                if record.text("Curve Pt X") and record.text("Curve Pt Y"):
                    link.curve = _point(record, "Curve Pt ") * self._grid_m
        for column, record in self._sections.lanes.get(node.id, {}).items():
            if _MOVEMENT.fullmatch(column) and (start := self._neighbour(node, record, "Up Node")):
                node.links.setdefault(start, Link(start, node.id, column[:2], -1, 0))
                node.links[start].speed_kmh = node.links[start].speed_kmh or self._speed(record)

    def _add_missing_links(self) -> None:
        """Every street gets both its directions. Those added have no known number of lanes."""
        for name, columns in self._sections.lanes.items():
            for record in columns.values() if name in self._nodes else ():
                if end := self._neighbour(self._nodes[name], record, "Dest Node"):
                    self._nodes[end].links.setdefault(name, Link(name, end, "", -1, 0))
        for link in [link for node in self._nodes.values() for link in node.links.values()]:
            back = Link(link.end, link.start, "", -1, 0, link.name, link.median_m)
            back = self._nodes[link.start].links.setdefault(link.end, back)
            for each in (link, back):
                each.speed_kmh = each.speed_kmh or link.speed_kmh or back.speed_kmh or USUAL_KMH

    def _movements(self, node: Node) -> Iterator[Movement]:
        columns = self._sections.lanes.get(node.id, {})
        named = [match for column in columns if (match := _MOVEMENT.fullmatch(column))]
        for match in sorted(named, key=lambda match: TURNS.index(match[2])):
            record, (bound, turn) = columns[match[0]], match.groups()
            starts = (link.start for link in node.links.values() if link.bound == bound)
            start = self._neighbour(node, record, "Up Node") or next(starts, "")
            end = self._neighbour(node, record, "Dest Node") or self._end(node, start, turn)
            movement = self._movement(Movement(node.id, bound, turn, start, end), record)
            if start and end:
                yield movement
            elif movement.volume:
                self._notes.impossible.add("volumes with no link to drive on", movement.place)

    def _movement(self, movement: Movement, record: Record) -> Movement:
        movement.lanes = round(self._within(record, "Lanes", 0, MAX_LANES, 0))
        shared = record.whole("Shared")
        movement.shares_left, movement.shares_right = bool(shared & 1), bool(shared & 2)
        movement.bay_m = self._unit_m * self._within(record, "Storage", 0, math.inf, 0)
        if movement.bay_m and movement.turn != "T":
            movement.bay_lanes = max(record.whole("StLanes", min(movement.lanes, 1)), 0)
        movement.width_m = self._width(record, "Width", self._width_m)
        usual_growth = 100 * self._within(self._settings, "growth", 0.01, 10, 1)
        growth = self._within(record, "Growth", 1, 1000, usual_growth) / 100
        movement.volume = movement.demand = growth * self._within(record, "Volume", 0, math.inf, 0)
        movement.heavy = self._within(record, "HeavyVehicles", 0, 100, 100 * self._heavy) / 100
        usual_phf = self._within(self._settings, "PHF", 0.25, 1, 1)
        movement.phf = self._within(record, "PHF", 0.25, 1, usual_phf)
        movement.people = self._within(record, "Peds", 0, 10_000, 0)
        movement.protected = phases_named(record, "Phase")
        movement.permitted = phases_named(record, "PermPhase")
        is_free = FREE in (record.whole("Phase1"), record.whole("PermPhase1"))
        has_island = 0 < record.whole("Right Channeled") < SIGNALLED_CHANNEL
        movement.is_channelised = is_free or (has_island and movement.turn.startswith("R"))
        movement.turns_on_red = bool(record.number("Allow RTOR", 1))
        movement.sign = SIGNS.get(record.whole("SignControl"), "")
        return movement

    def _end(self, node: Node, start: str, turn: str) -> str:
        """Where a turn leads, in a file that does not say."""
        if turn == "U" or not start:
            return start
        ahead = node.at - self._nodes[start].at
        misses = {
            end: abs(math.degrees(angle_between(ahead, at - node.at)) - TURN_DEGREES[turn])
            for end, at in ((end, self._nodes[end].at) for end in node.links if end != start)
        }
        return min((end for end in misses if misses[end] < 65), key=misses.__getitem__, default="")

    def _count_lanes(self) -> None:
        """A link into a junction has its movements' lanes. Any other has one, if traffic comes."""
        for node in self._nodes.values():
            for link in node.links.values():
                own, feeding = (
                    node.coming_from(link.start),
                    self._nodes[link.start].going_to(node.id),
                )
                if any(movement.lanes for movement in own):
                    link.lanes = max(sum(each.lanes - each.bay_lanes for each in own), 1)
                elif any(movement.volume for movement in own + feeding) and link.lanes <= 0:
                    if link.lanes == 0:
                        place = f"{link.start} to {link.end}"
                        self._notes.impossible.add(
                            "traffic on a link with no lane, given one", place
                        )
                    link.lanes = max([1, *(each.lanes for each in feeding)])
                elif link.lanes < 0:
                    link.lanes = max([bool(link.bound and not own), *(m.lanes for m in feeding)])
                link.lanes = min(int(link.lanes), MAX_LANES)

    def _neighbour(self, node: Node, record: Record, key: str) -> str:
        name = record.node(key)
        if name and (name not in self._nodes or name == node.id):
            self._notes.impossible.add("links to no other node", f"{node.id} to {name}")
            return ""
        return name

    def _speed(self, record: Record) -> float:
        least, most = LOWEST_KMH / self._unit_kmh, TOP_SPEED_LIMIT_KMH / self._unit_kmh
        return self._within(record, "Speed", least, most, 0) * self._unit_kmh

    def _width(self, record: Record, key: str, usual_m: float) -> float:
        unit_m = self._unit_m
        width_m = unit_m * self._within(record, key, 2 / unit_m, 10 / unit_m, usual_m / unit_m)
        return min(max(width_m, NARROWEST_LANE_M), WIDTHS_M["lane"][2])

    def _within(self, record: Record, key: str, least: float, most: float, usual: float) -> float:
        figure = record.number(key, usual, may_be_grouped=most >= 1000)
        if least <= figure <= most or figure == usual:
            return figure
        self._notes.impossible.add(f"{key}, passed over", f"{figure:g} at {record.place}")
        return usual


def _point(record: Record, prefix: str = "") -> Points:
    if not (record.text(f"{prefix}X") and record.text(f"{prefix}Y")):
        raise ValueError(f"{record.place} has no X and Y")
    return np.array([_coordinate(record, prefix + axis) for axis in "XY"])


def _coordinate(record: Record, key: str) -> float:
    """Metres may have three decimals, but thousands are never set off by a point."""
    return record.number(key, may_be_grouped="." not in record.text(key))
