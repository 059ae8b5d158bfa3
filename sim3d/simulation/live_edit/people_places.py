"""Finds each person their place on a network: where they were, or as near to that as is free."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import EDGE_M
from sim3d.engine.pedestrians.steering import CONTACT_M
from sim3d.geometry.footprints import last_overlapping
from sim3d.geometry.index import STOREY_M
from sim3d.jit import NONE, Record
from sim3d.network.tables.rows import Walkway
from sim3d.network.vehicle_kinds import LONGEST_M
from sim3d.network.walkways.crosswalks import KERB_MARGIN_M
from sim3d.network.walkways.doors import DEPTH_M, PATH_FORECOURT_M
from sim3d.simulation.agents import vehicle_slots
from sim3d.simulation.live_edit.ground import Foot, Ground, Neighbours, Point, points_on
from sim3d.simulation.live_edit.run_state import RunState

UNMOVED_M = 0.002
SLACK_M = 0.1
OFF_PATH_M = PATH_FORECOURT_M + DEPTH_M  # that someone may be, at a door or at a join
SEARCH_STEP_M = 0.6
OTHER_GROUND_M = 40.0  # that someone whose ground has gone may be moved, to a free place


class PersonPlacer:
    """The people's rows hold where they were, and the kerb and bus that they have here."""

    def __init__(self, world: World, state: RunState, reach_m: float) -> None:
        self._world, self._state, self._reach_m = world, state, reach_m
        self._farthest_m = max(reach_m, OTHER_GROUND_M)
        self._people = world.people[: len(state["people"]["id"])]
        self._sidewalks = Ground(world.samples, world.sidewalks["path"])
        self._standing, self._vehicles = Neighbours(CONTACT_M), Neighbours(LONGEST_M)
        for slot in np.flatnonzero(vehicle_slots(world)["id"] != NONE).tolist():
            self._vehicles.add(slot, *world.vehicles["box"][["x", "y"]][slot].tolist())

    def place_all(self) -> None:
        """Those with no place left within reach lose their ids."""
        was = self._people["box"][["x", "y", "z"]].tolist()
        self._people["sidewalk"][self._people["vehicle"] != NONE] = 0  # a rider's is never used
        on_foot = np.flatnonzero(self._people["vehicle"] == NONE).tolist()
        shifts = {slot: self._find(slot, was[slot]) for slot in on_foot}
        # Those who have not moved come first, since they cannot be in each other's way.
        for slot in sorted(shifts, key=shifts.__getitem__):
            is_in_reach = math.isfinite(shifts[slot]) and shifts[slot] <= self._reach_m
            is_placed = is_in_reach and self._is_free(slot, shifts[slot])
            if is_placed or self._move_to_free_place(slot, was[slot]):
                self._standing.add(slot, *self._people["box"][["x", "y"]][slot].tolist())
            else:
                self._people["id"][slot] = NONE

    def _find(self, slot: int, was: Point) -> float:
        """Returns how far they have moved; infinitely far if their ground has gone."""
        person, terms = self._people[slot], self._state["people"]
        is_crossing = person["granted"] or person["on_road"]
        if person["on_road"] and terms["kerb"][slot] == NONE:
            return 0.0 if self._keeps_passage(person) else math.inf
        if terms["bus"][slot] != NONE or (person["on_road"] and person["kerb"] == NONE):
            return math.inf
        if person["on_island"] and not (
            person["kerb"] != NONE and self._world.kerbs["island"][person["kerb"]]
        ):
            return math.inf
        if person["kerb"] != NONE and (is_crossing or person["at_kerb"]):
            self._move_with_kerb(person, terms["kerb"][slot])
        at = person["box"][["x", "y", "z"]].tolist()
        if person["on_road"] or person["on_island"]:
            person["sidewalk"], person["along"] = self._world.kerbs[["sidewalk", "along"]][
                person["kerb"]
            ]
        elif foot := self._walkway_under(slot, at):
            self._stand_by(person, foot)
        else:
            return math.inf
        return math.dist(person["box"][["x", "y"]].tolist(), was[:2])

    def _keeps_passage(self, person: Record) -> bool:
        """Whether one who crosses mid-block still has a kerb ahead, just where it was."""
        x, y, dx, dy, length_m, *_ = person["passage"].tolist()
        end = x + dx * length_m, y + dy * length_m, float(person["box"]["z"])
        if foot := next(self._by_road(end), None):
            person["sidewalk"], person["along"] = foot.row, foot.along
            return abs(foot.left_m + sum(self._widths_m(foot))) < 2 * SLACK_M
        return False

    def _by_road(self, at: Point) -> Iterator[Foot]:
        feet, sorts = self._sidewalks.near(at, self._reach_m), self._world.sidewalks["sort"]
        return (foot for foot in feet if sorts[foot.row] == Walkway.SIDEWALK)

    def _walkway_under(self, slot: int, at: Point) -> Foot | None:
        """Where walkways overlap, the one whose middle they were abreast of."""
        terms = self._state["people"]
        if "middle_x" in terms:
            middle = terms["middle_x"][slot], terms["middle_y"][slot], at[2]
            if foot := next(self._sidewalks.near(middle, UNMOVED_M), None):
                return self._sidewalks.foot(foot.row, *at[:2])
        return next(self._sidewalks.near(at, self._reach_m), None)

    def _widths_m(self, foot: Foot) -> tuple[float, float]:
        """Half that of the walked part, and that of the verge."""
        row = self._world.sidewalks[foot.row]
        if row["width_count"]:
            sample = np.clip(
                round(foot.along * row["path"]["samples_per_m"]), 0, row["width_count"] - 1
            )
            row = self._world.walk_widths[row["first_width"] + sample]
        return float(row["half_width"]), float(row["verge"])

    def _move_with_kerb(self, person: Record, old: int) -> None:
        """They keep their place on the crosswalk, or before it."""
        kerbs, box, new = self._state["kerbs"], person["box"], self._world.kerbs[person["kerb"]]
        x, y = box["x"] - kerbs["x"][old], box["y"] - kerbs["y"][old]
        dx, dy = kerbs["facing_x"][old], kerbs["facing_y"][old]
        out_m, left_m = x * dx + y * dy, y * dx - x * dy
        if out_m > 0:
            old_m = self._state["crosswalks"]["length"][kerbs["crosswalk"][old]]
            out_m *= self._world.crosswalks["length"][new["crosswalk"]] / old_m
        x = new["x"] + new["dx"] * out_m - new["dy"] * left_m
        y = new["y"] + new["dy"] * out_m + new["dx"] * left_m
        if math.hypot(x - box["x"], y - box["y"]) > UNMOVED_M:
            box["x"], box["y"] = x, y

    def _stand_by(self, person: Record, foot: Foot) -> None:
        """Anywhere from the kerb to the back of a doorway will do."""
        sidewalk, box = self._world.sidewalks[foot.row], person["box"]
        (half_m, verge_m), length_m = self._widths_m(foot), sidewalk["path"]["length"]
        person["sidewalk"], person["along"] = foot.row, min(max(foot.along, 0.0), length_m)
        least_m = KERB_MARGIN_M * (not person["granted"]) - verge_m - half_m - SLACK_M
        is_beside = sidewalk["is_loop"] or abs(foot.along - person["along"]) < SLACK_M
        is_on_it = is_beside and least_m <= foot.left_m <= half_m + DEPTH_M + SLACK_M
        is_by_path = sidewalk["sort"] != Walkway.SIDEWALK and foot.distance_m < half_m + OFF_PATH_M
        if not (is_on_it or is_by_path):
            left_m = min(max(foot.left_m, EDGE_M - half_m), half_m - EDGE_M)
            box["x"], box["y"] = foot.at[0] - foot.dy * left_m, foot.at[1] + foot.dx * left_m
            box["z"] = foot.at[2]

    def _is_free(self, slot: int, moved_m: float) -> bool:
        box, people = self._people["box"][slot : slot + 1], self._people["box"]
        x, y, z = box[["x", "y", "z"]][0].tolist()
        for other in self._standing.around(x, y) if moved_m else ():
            if math.dist((x, y, z), people[["x", "y", "z"]][other].tolist()) < CONTACT_M:
                return False
        if not self._people["on_road"][slot]:
            return True
        vehicles = self._world.vehicles["box"][self._vehicles.around(x, y)]
        return bool(last_overlapping(vehicles[abs(vehicles["z"] - z) < STOREY_M], box) < 0)

    def _move_to_free_place(self, slot: int, was: Point) -> bool:
        person, box = self._people[slot], self._people["box"][slot]
        if self._state["people"]["bus"][slot] != NONE and self._reach_m < math.inf:
            return False  # their bus has gone, and they with it
        person["on_road"] = person["on_island"] = person["granted"] = person["at_kerb"] = False
        person["vx"] = person["vy"] = person["speed"] = 0.0
        person["spot"] = NONE
        for foot in self._sidewalks.near(was, self._farthest_m):
            for place in self._places_on(foot):
                person["sidewalk"], box["z"] = foot.row, foot.at[2]
                person["along"], box["x"], box["y"] = place
                is_near = math.dist(place[1:], was[:2]) <= self._farthest_m
                if is_near and self._is_free(slot, math.inf):
                    return True
        return False

    def _places_on(self, foot: Foot) -> Iterator[tuple[float, float, float]]:
        """Down the middle of a sidewalk, nearest first: the distance along it, x and y."""
        paths = self._world.sidewalks["path"][[foot.row]]
        for step in count():
            if step * SEARCH_STEP_M > min(paths["length"][0], self._farthest_m):
                return
            for along in (foot.along + step * SEARCH_STEP_M, foot.along - step * SEARCH_STEP_M):
                if EDGE_M < along < paths["length"][0] - EDGE_M:
                    x, y = points_on(self._world.samples, paths, np.array([along]))
                    yield along, x[0], y[0]
