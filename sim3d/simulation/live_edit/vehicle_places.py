"""Finds each vehicle its place on a network: where it was, or as near to that as is free."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sim3d.engine.core.reorder import have_shadows
from sim3d.engine.core.world import World
from sim3d.engine.demand.set_down import lay_vehicle
from sim3d.engine.vehicles.braking import LINE_GAP_M, SAFETY_GAP_M
from sim3d.geometry.footprints import last_overlapping
from sim3d.geometry.index import STOREY_M
from sim3d.jit import NONE, Record, Table
from sim3d.network.tables.rows import Precedence, margins_of
from sim3d.network.vehicle_kinds import LONGEST_M, OVERHANG, WIDEST_M
from sim3d.simulation.agents import is_parked
from sim3d.simulation.live_edit.ground import Foot, Ground, Neighbours
from sim3d.simulation.live_edit.run_state import VEHICLE_MARKS, Columns, column

UNMOVED_M = 0.05
AT_STOP_M = 1.0
LEAST_GAP_M = 0.2  # in a queue that is pushed back
ORDER_SLACK_M = 0.2  # a conflict's lead and lag leave a margin of this round each body
SEARCH_STEP_M = 2.0
OWN_ROAD_M = 100.0  # that one may be moved with its road, or along it to a free place
SAME_WAY = 0.5  # the cosine of the greatest angle between a vehicle and a lane that it may be on


class VehiclePlacer:
    """`terms` has the vehicles' `way`, `movement` and `last_movement` as rows of this network."""

    def __init__(self, world: World, terms: Columns, reach_m: float) -> None:
        self._world, self._terms, self._reach_m = world, terms, reach_m
        self._farthest_m = max(reach_m, OWN_ROAD_M)
        self._vehicles = world.vehicles[: len(terms["id"])]
        self._lanes = Ground(world.samples, world.lanes["path"])
        self._turns = Ground(world.samples, world.turns["path"])
        self._lengths = world.lanes["path"]["length"]
        self._turns_of = defaultdict[int, list[int]](list)
        for turn, movement in enumerate(world.turns["movement"].tolist()):
            self._turns_of[movement].append(turn)
        self._standing = Neighbours(LONGEST_M + WIDEST_M)
        self._holders = defaultdict[int, list[int]](list)  # by turn
        self._shadows = defaultdict[int, list[tuple[float, float]]](list)  # by lane: tail and nose

    def place_all(self) -> Table:
        """Returns the slots of those who had to leave their lane or turn. Those with no place left
        within reach lose their ids."""
        slots = range(len(self._vehicles))
        found = self._close_up([slot for slot in slots if self._find(slot)])
        shifts = {slot: self._lay(slot) for slot in found}
        # Those who have not moved come first, since they cannot be in each other's way.
        placed = {
            slot for slot in sorted(found, key=shifts.__getitem__) if self._take(slot, shifts[slot])
        }
        displaced = [slot for slot in slots if slot not in placed]
        for slot in displaced:
            if not self._move_to_free_place(slot):
                self._vehicles["id"][slot] = NONE
        return np.array(displaced, int)

    def _find(self, slot: int) -> bool:
        """Put it on the lane or turn under its nose. Returns whether there is one."""
        vehicle, to_line = self._vehicles[slot], self._terms["to_line"][slot]
        movement, nose = self._terms["movement"][slot], self._nose(slot)
        if vehicle["is_off_lane"]:
            return self._find_berth(slot)
        if to_line < 0:
            # Turns that merge share the ground under a nose, but not under the whole body.
            turns = self._by_distance_from_tail(slot, self._open_turns(slot, movement))
            foot = self._nearest(self._turns, turns[:1], nose)
            if foot is None:
                return False
            turn = self._world.turns[foot.row]
            vehicle["lane"], vehicle["turn"], vehicle["granted"] = turn["from_lane"], foot.row, True
            inside_m = min(foot.along, turn["path"]["length"] - LEAST_GAP_M / 100)
            vehicle["along"] = self._lengths[turn["from_lane"]] + inside_m
        elif not self._find_lane(slot, nose):
            return False
        self._find_last_turn(slot)
        self._keep_to_stop(slot)
        return True

    def _find_berth(self, slot: int) -> bool:
        vehicle = self._vehicles[slot]
        if vehicle["berth"] == NONE:
            return False
        vehicle["lane"] = self._world.berths["lane"][vehicle["berth"]]
        vehicle["along"] = self._lanes.foot(vehicle["lane"], *self._nose(slot)[:2]).along
        vehicle["turn"] = vehicle["last_turn"] = NONE
        return True

    def _open_turns(self, slot: int, movement: int) -> list[int]:
        kinds, kind = self._world.turns["kinds"], self._vehicles["kind"][slot]
        return [turn for turn in self._turns_of[movement] if kinds[turn] >> kind & 1]

    def _admits(self, slot: int, lane: int) -> bool:
        return bool(self._world.lanes["kinds"][lane] >> self._vehicles["kind"][slot] & 1)

    def _find_lane(self, slot: int, nose: tuple[float, float, float]) -> bool:
        vehicle, way, foot = self._vehicles[slot], self._terms["way"][slot], None
        if way != NONE:
            first, count = self._world.ways[["first_lane", "lane_count"]][way].tolist()
            own = [lane for lane in range(first, first + count) if self._admits(slot, lane)]
            foot = self._nearest(self._lanes, own, nose)
        if foot is None or foot.distance_m > UNMOVED_M:  # its road may have been cut in two
            others = (each for each in self._lanes.near(nose, UNMOVED_M) if _faces(vehicle, each))
            moved = self._nearest(self._lanes, self._lanes_for_turn(slot), nose) or foot
            foot = next((each for each in others if self._admits(slot, each.row)), moved)
        if foot is None:
            return False
        vehicle["lane"] = foot.row
        vehicle["along"] = np.clip(foot.along, 0, self._lengths[foot.row])
        turns = self._open_turns(slot, self._terms["movement"][slot])
        own = [turn for turn in turns if self._world.turns["from_lane"][turn] == foot.row]
        vehicle["turn"] = own[0] if own else NONE
        vehicle["granted"] = bool(own) and self._terms["may_enter"][slot]
        return True

    def _lanes_for_turn(self, slot: int) -> list[int]:
        """Those open beside it from which it can make its turn. One who has to be moved takes
        such a lane, since it may be too late to change."""
        terms, lanes = self._terms, self._world.lanes
        turns = self._open_turns(slot, terms["movement"][slot])
        return [
            lane
            for lane in np.unique(self._world.turns["from_lane"][turns]).tolist()
            if lanes["way"][lane] == terms["way"][slot]
            and lanes["opens_at"][lane] + self._vehicles["length"][slot]
            <= self._lanes.foot(lane, *self._nose(slot)[:2]).along
        ]

    def _find_last_turn(self, slot: int) -> None:
        vehicle, terms = self._vehicles[slot], self._terms
        turns = self._open_turns(slot, terms["last_movement"][slot])
        own = [turn for turn in turns if self._world.turns["to_lane"][turn] == vehicle["lane"]]
        vehicle["last_turn"] = [*self._by_distance_from_tail(slot, own), *turns, NONE][0]
        vehicle["recovering"] = bool(turns) and terms["is_recovering"][slot]
        vehicle["clearing"] = bool(own) and vehicle["along"] < vehicle["length"]
        vehicle["granted"] &= not vehicle["clearing"]

    def _by_distance_from_tail(self, slot: int, turns: list[int]) -> list[int]:
        terms, back_m = self._terms, (0.5 - OVERHANG) * self._vehicles["length"][slot]
        axle = [terms[k][slot] - terms[f"facing_{k}"][slot] * back_m for k in "xy"]
        if len(turns) < 2:
            return turns
        return sorted(turns, key=lambda turn: abs(self._turns.foot(turn, *axle).left_m))

    def _keep_to_stop(self, slot: int) -> None:
        """A bus at its stop moves with it, and one on its way there is not carried past it."""
        vehicle, to_stop_m = self._vehicles[slot], self._terms["to_stop"][slot]
        if (stop := self._terms["stop"][slot]) != NONE:
            stop, ways = self._world.stops[stop], self._world.lanes["way"]
            is_there = to_stop_m < AT_STOP_M or vehicle["along"] > stop["along"]
            is_near = abs(stop["along"] - vehicle["along"]) < self._reach_m
            if is_there and is_near and ways[stop["lane"]] == ways[vehicle["lane"]]:
                vehicle["along"] = stop["along"] - min(to_stop_m, AT_STOP_M)

    def _close_up(self, slots: list[int]) -> list[int]:
        """Fit each lane's queue between its ends, front first. Returns those that fit."""
        fitting, lane, limit_m, is_open = [], NONE, math.inf, True
        keys = self._vehicles[["lane", "along"]].tolist()
        for slot in sorted(slots, key=lambda slot: (keys[slot][0], -keys[slot][1])):
            vehicle = self._vehicles[slot]
            if vehicle["is_off_lane"]:
                fitting.append(slot)
                continue
            if vehicle["lane"] != lane:
                lane, limit_m, is_open = vehicle["lane"], math.inf, True
            is_inside = vehicle["along"] > self._lengths[lane]
            is_passing = vehicle["passing"]["aside"] or vehicle["filtering"]["aside"]
            vehicle["granted"] &= is_open  # nobody keeps a grant behind one who has none
            if not (is_inside or is_passing):  # or it may stand beside the one before it
                is_entering = vehicle["clearing"] or vehicle["shift"]
                start_m = self._world.lanes["opens_at"][lane] + vehicle["length"]
                least_m = (
                    0.0 if is_entering else start_m - UNMOVED_M * (start_m > vehicle["length"])
                )
                along = min(max(vehicle["along"], least_m), limit_m, self._lengths[lane])
                if along < least_m or (along < vehicle["length"] and not vehicle["clearing"]):
                    continue
                vehicle["along"], is_open = along, vehicle["granted"]
            if not is_passing and not is_inside:
                limit_m = vehicle["along"] - vehicle["length"] - LEAST_GAP_M
            elif is_inside:
                limit_m = max(vehicle["along"] - vehicle["length"] - LEAST_GAP_M, 0.0)
            fitting.append(slot)
        return fitting

    def _lay(self, slot: int) -> float:
        """Returns how far its body has moved. A manoeuvre goes on only on the same ground."""
        vehicle, rows = self._vehicles[slot], self._vehicles[slot : slot + 1]
        for term in VEHICLE_MARKS.keys() & self._terms.keys():
            column(rows, VEHICLE_MARKS[term])[:] = vehicle["along"] + self._terms[term][slot]
        if not self._can_finish_manoeuvre(vehicle):
            _end_manoeuvre(vehicle)
        lay_vehicle(self._world, slot)
        if self._moved_m(slot) > UNMOVED_M and _is_manoeuvring(vehicle):
            _end_manoeuvre(vehicle)
            lay_vehicle(self._world, slot)
        return self._moved_m(slot)

    def _can_finish_manoeuvre(self, vehicle: Record) -> bool:
        lane, passing = vehicle["lane"], vehicle["passing"]
        row, kind = self._world.lanes[lane], vehicle["kind"]
        if vehicle["filtering"]["aside"]:
            return bool(row["filter_room"] > 0 or vehicle["along"] > self._lengths[lane])
        if passing["aside"]:
            has_lane = vehicle["passes_in_lane"] or row["oncoming_lane"] != NONE
            end_m = passing["back"] + passing["length"]
        elif vehicle["shift"]:
            has_lane = (
                row["open_from"][kind] <= lane + np.sign(vehicle["shift"]) <= row["open_to"][kind]
            )
            end_m = vehicle["shift_start"] + vehicle["shift_length"]
        else:
            return True
        end_m += (1 - OVERHANG) * vehicle["length"]
        return bool(has_lane and end_m < self._lengths[lane] - 2 * LINE_GAP_M)

    def _take(self, slot: int, moved_m: float) -> bool:
        """Let it have the place that it has been laid in, if that is within reach and free."""
        vehicle = self._vehicles[slot]
        if moved_m > self._reach_m or (moved_m > UNMOVED_M and not self._is_free(slot, 0.0)):
            return False
        if vehicle["granted"] or vehicle["clearing"]:
            turn, nose_m = self._held(vehicle)
            point_m = self._world.turns["wait_at"][turn, vehicle["kind"]]
            waits = "must_wait_inside" in self._terms and self._terms["must_wait_inside"][slot]
            vehicle["cleared"] = not (waits and point_m > max(nose_m, 0))
            if self._is_in_order(vehicle, turn, nose_m):
                self._holders[turn].append(slot)
            elif nose_m > 0:
                return False
            else:
                vehicle["granted"] = False
        if have_shadows(vehicle):
            shadow = self._world.vehicles[slot + self._world.rows_in("vehicle_slots")]
            self._shadows[shadow["lane"]].append(
                (shadow["along"] - shadow["length"], shadow["along"])
            )
        self._standing.add(slot, vehicle["box"]["x"], vehicle["box"]["y"])
        return True

    def _is_free(self, slot: int, margin_m: float) -> bool:
        vehicle, box = self._vehicles[slot], self._vehicles["box"][slot : slot + 1].copy()
        tail_m, nose_m = vehicle["along"] - vehicle["length"], vehicle["along"]
        shadows = () if vehicle["is_off_lane"] else self._shadows[vehicle["lane"]]
        if any(tail < nose_m and tail_m < nose for tail, nose in shadows):
            return False
        box["half_length"] += margin_m
        others = self._vehicles["box"][self._standing.around(box["x"][0], box["y"][0])]
        return bool(last_overlapping(others[abs(others["z"] - box["z"]) < STOREY_M], box) < 0)

    def _held(self, holder: Record) -> tuple[int, float]:
        """The turn that it holds, and how far its nose is beyond that turn's line."""
        if holder["clearing"]:
            turn = holder["last_turn"]
            return turn, self._world.turns["path"]["length"][turn] + holder["along"]
        return holder["turn"], holder["along"] - self._lengths[holder["lane"]]

    def _is_in_order(self, vehicle: Record, turn: int, nose_m: float) -> bool:
        """Whether it is well ahead of or well behind every holder whose way it has yet to meet."""
        first, count = self._world.turns[["first_conflict", "conflict_count"]][turn].tolist()
        for conflict in self._world.conflicts[first : first + count]:
            for other in self._vehicles[self._holders.get(conflict["turn"], [])]:
                margin = margins_of(self._world, conflict, other["kind"], vehicle["kind"])
                theirs_m = self._held(other)[1]
                is_ahead = theirs_m < margin["clear_at"] and nose_m < margin["my_clear_at"]
                least_m, most_m = margin["lag"], margin["lead"]
                is_abreast = least_m + ORDER_SLACK_M < theirs_m - nose_m < most_m - ORDER_SLACK_M
                is_held = (vehicle["cleared"] or margin["is_early"]) and (
                    other["cleared"] or margin["is_early_for_them"]
                )
                is_ahead &= bool(is_held)
                if is_ahead and is_abreast and conflict["precedence"] != Precedence.SAME_LANE:
                    return False
        return True

    def _move_to_free_place(self, slot: int) -> bool:
        vehicle = self._vehicles[slot]
        if is_parked(vehicle) and self._reach_m < math.inf:
            return False  # its bay has gone, and it with it
        _end_manoeuvre(vehicle)
        vehicle["berth"], vehicle["is_off_lane"], vehicle["is_reversing"] = NONE, False, False
        vehicle["out_of_bay"] = 0.0
        vehicle["granted"] = vehicle["clearing"] = vehicle["recovering"] = False
        vehicle["turn"] = vehicle["last_turn"] = NONE
        vehicle["speed"] = vehicle["acceleration"] = vehicle["pull_in"]["aside"] = 0.0
        for vehicle["lane"], vehicle["along"] in self._places_near(slot):
            lay_vehicle(self._world, slot)
            if self._is_free(slot, SAFETY_GAP_M):
                return self._take(slot, 0.0)
        return False

    def _places_near(self, slot: int) -> Iterator[tuple[int, float]]:
        """On the road that it was bound for or is on, so that its trip goes on; and then on any
        that passes within reach."""
        world, terms, nose = self._world, self._terms, self._nose(slot)
        ways = [terms["way"][slot]]
        if terms["to_line"][slot] < 0 and terms["movement"][slot] != NONE:
            ways.append(world.movements["to_way"][terms["movement"][slot]])
        own = np.flatnonzero(np.isin(world.lanes["way"], ways)).tolist()
        for lanes in (self._lanes_for_turn(slot) if terms["to_line"][slot] >= 0 else [], own):
            yield from self._places_on(slot, [self._lanes.foot(lane, *nose[:2]) for lane in lanes])
        for foot in self._lanes.near(nose, self._reach_m):
            if self._reach_m == math.inf or _faces(self._vehicles[slot], foot):
                yield from self._places_on(slot, [foot])

    def _places_on(self, slot: int, feet: list[Foot]) -> list[tuple[int, float]]:
        places = []
        for foot in (foot for foot in feet if self._admits(slot, foot.row)):
            least_m = self._world.lanes["opens_at"][foot.row] + self._vehicles["length"][slot]
            for along in np.arange(self._lengths[foot.row] - LINE_GAP_M, least_m, -SEARCH_STEP_M):
                places.append((math.hypot(along - foot.along, foot.left_m), foot.row, along))
        return [(lane, along) for off_m, lane, along in sorted(places) if off_m <= self._farthest_m]

    def _nearest(self, ground: Ground, rows: list[int], at: tuple[float, ...]) -> Foot | None:
        feet = [ground.foot(row, *at[:2]) for row in rows]
        nearest = min(feet, key=lambda foot: foot.distance_m, default=None)
        return nearest if nearest and nearest.distance_m <= self._reach_m else None

    def _nose(self, slot: int) -> tuple[float, float, float]:
        terms = self._terms
        return terms["nose_x"][slot], terms["nose_y"][slot], terms["z"][slot]

    def _moved_m(self, slot: int) -> float:
        box = self._vehicles["box"][slot]
        return math.hypot(box["x"] - self._terms["x"][slot], box["y"] - self._terms["y"][slot])


def _faces(vehicle: Record, foot: Foot) -> bool:
    return bool(vehicle["box"]["dx"] * foot.dx + vehicle["box"]["dy"] * foot.dy > SAME_WAY)


def _is_manoeuvring(vehicle: Record) -> bool:
    return bool(vehicle["shift"] or vehicle["passing"]["aside"] or vehicle["filtering"]["aside"])


def _end_manoeuvre(vehicle: Record) -> None:
    vehicle["shift"] = vehicle["passing"]["aside"] = vehicle["filtering"]["aside"] = 0.0
