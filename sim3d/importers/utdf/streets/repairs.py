"""Drafts the streets, tries them, and answers each refusal with the mildest untried change."""

from collections import Counter
from itertools import count
from typing import NamedTuple

import numpy as np
import shapely
from shapely.ops import nearest_points

from sim3d.geometry import polyline
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Model
from sim3d.importers.utdf.streets import moving
from sim3d.importers.utdf.streets.approaches import BEFORE_BAY_M, reach_m
from sim3d.importers.utdf.streets.cuts import RAMP_M
from sim3d.importers.utdf.streets.drafting import document_of, draft_streets
from sim3d.importers.utdf.streets.driveways import find_surpluses
from sim3d.importers.utdf.streets.parts import Place, Plan, Street
from sim3d.importers.utdf.streets.roads import Draft
from sim3d.importers.utdf.streets.tracing import end_streets_at, tidy
from sim3d.level.reading import level_from_document
from sim3d.network.diagnosis import Diagnosis, diagnose
from sim3d.network.junctions.shaping import MIN_LANE_M
from sim3d.network.problems import Fault, Problem
from sim3d.network.roads.legs import Leg, ShapeCache
from sim3d.network.tables.lanes import lane_length_m

MOST_TRIES = 8  # for one kind of problem in one place, before a street is dropped
PATIENT_ROUNDS = 30
WIDER_DEGREES = 12.0
MORE_M = 6.0

Part = Place | Street


class Fitted(NamedTuple):
    draft: Draft
    diagnosis: Diagnosis
    cache: ShapeCache


def fit_to_compiler(plan: Plan, model: Model, notes: Notes) -> Fitted:
    for place in plan.junctions:
        moving.fan_out(place, notes)
    moving.lengthen_entries(plan, notes)
    for street in plan.streets:
        _make_room(street, moving.least_length_m(street) - street.length_m, notes)
    repairer, cache = _Repairer(plan, notes), ShapeCache()
    for attempt in count():
        find_surpluses(plan)
        draft = draft_streets(plan, model)
        level = level_from_document(document_of(draft), "the level made of it")
        diagnosis = diagnose(level, cache, most_joined=1)
        if not diagnosis.problems:
            break
        repairer.repair(draft, diagnosis, is_late=attempt >= PATIENT_ROUNDS)
        tidy(plan, notes)
    return Fitted(draft, diagnosis, cache)


def _make_room(street: Street, lacks_m: float, notes: Notes) -> None:
    """Each junction keeps its own lanes and timing, so none may act as one with another."""
    if lacks_m > 0 and street.ends_at_gate:
        moving.set_length(street, street.length_m + lacks_m)
    elif lacks_m > 0:
        moving.move_apart(street.arms[0].place, street.arms[1].place, lacks_m)
        notes.changed.add("junctions moved apart, to hold a bus between them", street.name)


class _Repairer:
    def __init__(self, plan: Plan, notes: Notes) -> None:
        self._plan, self._notes = plan, notes
        self._tries = Counter[tuple[Fault, frozenset[Part]]]()
        self._draft = Draft()
        self._legs: dict[tuple[str, str], Leg] = {}  # by road and place

    def repair(self, draft: Draft, diagnosis: Diagnosis, *, is_late: bool) -> None:
        self._draft = draft
        self._legs = {(leg.road, leg.place): leg for leg in diagnosis.legs}
        places, done = {place.name: place for place in self._plan.junctions}, set[Part]()
        for problem in sorted(diagnosis.problems, key=lambda problem: problem.fault.value):
            names = *problem.places, *problem.roads
            parts = list(dict.fromkeys(places.get(n) or draft.streets[n] for n in names))
            if problem.fault is Fault.POCKET:
                self._fit_bays(problem)
            elif done.isdisjoint(parts) and all(map(self._exists, parts)):
                key = problem.fault, frozenset(parts)
                if is_late or self._tries[key] >= MOST_TRIES:
                    self._give_up(parts)
                else:
                    self._cure(problem, parts, self._tries[key])
                self._tries[key] += 1
                done.update(parts)  # one repair may cure their other problems

    def _exists(self, part: Part) -> bool:
        return bool(part.arms) if isinstance(part, Place) else part in self._plan.streets

    def _cure(self, problem: Problem, parts: list[Part], tries: int) -> None:
        places = [part for part in parts if isinstance(part, Place)]
        streets = [part for part in parts if isinstance(part, Street)]
        cut = [name for name in problem.places if name in self._draft.streets]
        cut += [name for name in problem.roads if name in self._draft.driveways]
        if cut:
            self._move_cuts(self._draft.streets[cut[0]])
        elif problem.fault is Fault.SHORT:
            self._lengthen(streets[0], problem.roads[0], tries)
        elif problem.fault is Fault.GROUP:
            for street in dict.fromkeys(arm.street for place in places for arm in place.arms):
                if all(arm.place in places for arm in street.arms):
                    self._lengthen(street, self._draft.road_of[street.arms[0]], tries)
        elif problem.fault is Fault.OVERLAP and len(parts) == 2:
            self._part(*parts, tries=tries)
        elif problem.fault is Fault.GRADE:
            self._give_up(parts)
        elif places:
            self._ease(places[0], problem.fault, tries)
        else:  # it overlaps itself
            streets[0].redraw(streets[0].points[[0, -1]])
            self._notes.changed.add("streets straightened", streets[0].name)

    def _fit_bays(self, problem: Problem) -> None:
        """Where the street is cut behind them, the cut moves back first."""
        (place,), (road,) = problem.places, problem.roads
        street, leg = self._draft.streets[road], self._legs[road, place]
        is_forward = self._draft.roads[road]["to"] == place
        arm = street.arms[is_forward == street.arms[1].has_traffic_in]
        longest_m = max(lane.pocket_m for lane in leg.lanes)
        lacks_m = longest_m + BEFORE_BAY_M - lane_length_m(leg) + 1
        if place == arm.place.name and road != street.name and not arm.more_m:
            arm.more_m += lacks_m + MORE_M
        else:
            arm.less_bay_m += lacks_m + MORE_M * bool(arm.less_bay_m)

    def _move_cuts(self, street: Street) -> None:
        """First they keep farther from its junctions, then they move along it, and then they go."""
        for arm in street.arms if not street.moved_cuts else ():
            arm.more_m += 2 * MORE_M
        street.moved_cuts += 1

    def _lengthen(self, street: Street, road: str, tries: int) -> None:
        for arm in street.arms:
            if shaped := self._legs.get((self._draft.road_of[arm], arm.place.name)):
                arm.more_m += max(shaped.line_m - reach_m(arm), 0)
        if road != street.name:
            return self._move_cuts(street)
        leg = self._legs.get((road, street.arms[0].place.name))
        lacks_m = MIN_LANE_M - lane_length_m(leg) if leg else MIN_LANE_M
        _make_room(street, max(lacks_m, 0) + MORE_M * (1 + tries), self._notes)

    def _ease(self, place: Place, fault: Fault, tries: int) -> None:
        """For a junction that cannot be shaped, or that lets nobody out."""
        is_shape, is_tight = fault in (Fault.KERBS, Fault.OVERLAP), fault is Fault.TURNS
        movements = (each for arm in place.arms for each in arm.movements)
        has_u_turn = any(each.turn == "U" and (each.volume or each.lanes) for each in movements)
        if place.is_ring and place.has_own_radius:
            place.has_own_radius, change = False, "roundabouts given the size that they need"
        elif is_tight and moving.straighten(place):
            change = "bends eased, where they reach into a junction"
        elif has_u_turn and fault in (Fault.LANES, Fault.TURNS):
            place.has_u_turns, change = False, "U-turns that do not fit, left out"
        elif is_shape or (is_tight and not place.fan_degrees):
            place.fan_degrees += WIDER_DEGREES * (1 + tries * is_shape)
            return moving.fan_out(place, self._notes)
        elif is_tight and place.fits_buses:
            place.fits_buses, change = False, "corners made for cars, as no bus fits"
        elif place.has_own_lanes and fault is not Fault.TRAP:
            place.has_own_lanes, change = False, "lanes that cannot be built, given the usual turns"
        elif place.has_own_turns:
            place.has_own_turns, change = False, "junctions opened to every turn"
        else:
            end_streets_at(self._plan, place)
            change = "junctions that cannot be built, made ends"
        self._notes.changed.add(change, place.name)

    def _part(self, first: Part, second: Part, *, tries: int) -> None:
        """Parts two streets that overlap, by moving the lesser."""
        lesser, other = sorted((first, second), key=_weight)
        shapes = [_shape(lesser), _shape(other)]
        own, theirs = (shapely.get_coordinates(each)[0] for each in nearest_points(*shapes))
        if isinstance(lesser, Place):
            assert isinstance(other, Place)
            moving.move_apart(lesser, other, MORE_M * (2 + tries))
            return self._notes.changed.add("junctions moved apart, as they overlap", lesser.name)
        ends = {other} if isinstance(other, Place) else {arm.place for arm in other.arms}
        shared = [arm.place for arm in lesser.arms if arm.place in ends]
        along_m = shapes[0].project(shapely.Point(own))
        if shared:
            self._open_out(shared, lesser, tries)
        elif lesser.ends_at_gate and self._trim(lesser, along_m, tries):
            self._notes.changed.add("outer links shortened, to clear other streets", lesser.name)
        elif isinstance(other, Street) and shapes[0].crosses(shapes[1]):
            self._bridge([lesser, other], shapely.Point(own))
        else:
            away = own - theirs if np.hypot(*(own - theirs)) > 0.1 else _aside(lesser, along_m)
            moving.nudge(lesser, own, polyline.unit(away) * MORE_M * (1 + tries))
            self._notes.changed.add("streets moved aside, to clear others", lesser.name)

    def _open_out(self, shared: list[Place], street: Street, tries: int) -> None:
        for place in shared:
            place.fan_degrees += WIDER_DEGREES
            moving.fan_out(place, self._notes)
        if street.ends_at_gate and tries:
            moving.set_length(street, max(street.length_m / 2, moving.least_length_m(street)))

    def _trim(self, street: Street, along_m: float, tries: int) -> bool:
        length_m = min(along_m - 5 * MORE_M, street.length_m - 2 * MORE_M * (1 + tries))
        if length_m >= moving.least_length_m(street):
            moving.set_length(street, length_m)
        return length_m >= moving.least_length_m(street)

    def _bridge(self, streets: list[Street], crossing: shapely.Point) -> None:
        def along_m(street: Street) -> float:
            return float(_shape(street).project(crossing))

        def room_m(street: Street) -> float:
            is_free = all(abs(along_m(street) - at_m) > 1 for at_m in street.bridges_m)
            return min(along_m(street), street.length_m - along_m(street)) * is_free

        upper = max(streets, key=room_m)
        if room_m(upper) < RAMP_M:
            return self._give_up(list(streets))
        upper.bridges_m.append(along_m(upper))
        self._notes.changed.add("streets that cross with no node, given a bridge", upper.name)

    def _give_up(self, parts: list[Part]) -> None:
        streets = [part for part in parts if isinstance(part, Street)]
        streets = streets or [arm.street for part in parts for arm in part.arms]
        least = min(streets, key=lambda street: street.importance)
        self._plan.remove(least)
        self._notes.changed.add("streets that cannot be built, left out", least.name)


def _weight(part: Part) -> tuple[object, ...]:
    return (1,) if isinstance(part, Place) else (0, *part.importance)


def _shape(part: Part) -> shapely.Point | shapely.LineString:
    return (
        shapely.Point(part.arms[0].at) if isinstance(part, Place) else shapely.LineString(part.line)
    )


def _aside(street: Street, along_m: float) -> polyline.Points:
    return polyline.left_of(polyline.pose_at(street.line, along_m).direction)
