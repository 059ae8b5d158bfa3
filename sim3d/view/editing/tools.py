"""What a click or a drag on the map does, with each tool. Nothing here draws."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import shapely

from sim3d.editor import Editor, Snap, land
from sim3d.editor.plan import Point
from sim3d.network.vehicle_kinds import CAR, VEHICLE_KINDS
from sim3d.simulation import Simulation
from sim3d.view.editing.edit_session import Edit, EditSession, Objection
from sim3d.view.render.viewpoint import Pixel

HINTS = {
    "Select": "Click anything to change it. Drag a junction to move it, or a road to bend it.",
    "Road": "Click to start, and click to finish. Esc cancels.",
    "Crossing": "Click a road to put a zebra crossing there.",
    "Bus stop": "Click the side of the road that the stop is on.",
    "Bus line": "Click its stops in order, then press Enter.",
    "Footpath": "Click its corners, from a sidewalk or a footpath on, then press Enter.",
    "Square": "Click its corners, up to a sidewalk or a footpath, then press Enter.",
    "Bench": "Click beside a sidewalk or a footpath, or on a square.",
    "Vehicle": "Click a lane.",
    "Person": "Click a sidewalk.",
    "Remove": "Click a vehicle, a person or anything built.",
}
REMOVERS: dict[str, Callable[[Editor, str], None]] = {
    "roads": Editor.delete_road,
    "bus_stops": Editor.remove_bus_stop,
    "footpaths": Editor.remove_footpath,
    "squares": Editor.remove_square,
    "benches": lambda editor, name: editor.remove_bench(int(name)),
}
FEWEST_CORNERS = {"Footpath": 2, "Square": 3}
SAME_CORNER_M = 2.5  # a click this near to the last corner, or to a square's first, finishes
STOP_REACH_M = 6.0
FURTHEST_M = 20_000.0  # a click near the horizon is no place to build
RESTING_S = 0.15  # before what the pointer would do is tried out
SLOWEST_TRIAL_S = 0.8  # on a larger map, trying would make the pointer stutter


class Chosen(NamedTuple):
    table: str  # of the level: roads, junctions, footpaths and so on
    name: str  # a bench's is its place in the list


class Tools:
    def __init__(self, editing: EditSession) -> None:
        self._editing = editing
        self.name = "Select"
        self.chosen: Chosen | None = None
        self.road_keys = {"lanes": 1, "one_way": False}  # for new roads
        self.line_stops: list[str] = []
        self.corners: list[Point] = []  # of the footpath or square being drawn
        self.start: Snap | None = None  # of the road being drawn, or what is being dragged
        self.pointer: Snap | None = None
        self.objection: Objection | None = None  # to finishing where the pointer is
        self._moved_at_s: float | None = None

    def use(self, name: str) -> None:
        self.cancel()
        self.name, self.chosen, self._editing.refusal = name, None, None

    def cancel(self) -> bool:
        """Returns whether anything was under way."""
        was_busy = bool(self.start or self.line_stops or self.corners)
        self.start, self.line_stops, self.corners, self.objection = None, [], [], None
        return was_busy

    def hover(self, pixel: Pixel) -> None:
        at, before = self._ground(pixel), self.pointer
        if at is None or (self.start and self.name == "Select") or self.name in FEWEST_CORNERS:
            self.pointer = at and Snap((round(at[0]), round(at[1])), "ground")
        else:
            self.pointer = self._editing.editor.snap(at, self.start and self.start.at)
        if self.pointer != before:
            self.objection, self._moved_at_s = None, time.perf_counter()
        elif self._moved_at_s and time.perf_counter() - self._moved_at_s > RESTING_S:
            self._moved_at_s, edit = None, self._pending()
            if edit and self._editing.last_edit_s < SLOWEST_TRIAL_S:
                self.objection = self._editing.objection_to(edit)

    def grab(self, pixel: Pixel) -> bool:
        """Whether a drag from here moves something, rather than the camera."""
        at = self._ground(pixel)
        if self.name != "Select" or at is None:
            return False
        held = self._editing.editor.snap(at)
        self.start = None if held.on == "ground" else held
        return self.start is not None

    def drop(self, pixel: Pixel) -> None:
        self.hover(pixel)
        if edit := self._pending():
            self._editing.apply(edit)
        self.cancel()

    def click(self, pixel: Pixel) -> None:
        self._editing.refusal = None
        self.hover(pixel)
        if not (self.pointer and (at := self._ground(pixel))):
            return
        editing = self._editing
        uses: dict[str, Callable[[], object]] = {
            "Select": lambda: self._select(at),
            "Road": self._draw_road,
            "Crossing": lambda: editing.apply(lambda editor: editor.add_crossing(at)),
            "Bus stop": lambda: editing.apply(lambda editor: editor.add_bus_stop(at)),
            "Bus line": lambda: self._add_to_line(at),
            **dict.fromkeys(FEWEST_CORNERS, partial(self._add_corner, self.pointer.at)),
            "Bench": lambda: editing.apply(lambda editor: editor.add_bench(at)),
            "Vehicle": lambda: editing.command(lambda run: _add_vehicle(run, at)),
            "Person": lambda: editing.command(lambda run: run.add_pedestrian(*at)),
            "Remove": lambda: self._remove(at, pixel),
        }
        uses[self.name]()

    def finish(self) -> None:
        """A bus line, a footpath or a square. One that is refused is kept, to be mended."""
        if self.corners:
            self._finish_land()
        else:
            self._finish_line()

    def take_back(self) -> bool:
        """The last corner or stop. Returns whether there was one."""
        if not (clicks := self.corners or self.line_stops):
            return False
        clicks.pop()
        self._editing.refusal = None
        return True

    def _finish_land(self) -> None:
        corners, fewest = self.corners, FEWEST_CORNERS[self.name]
        add = Editor.add_footpath if self.name == "Footpath" else Editor.add_square
        if len(corners) < fewest:
            self._editing.refusal = Objection(f"a {self.name.lower()} needs {fewest} corners", [])
        elif self._editing.apply(lambda editor: add(editor, corners)):
            self.cancel()

    def _finish_line(self) -> None:
        stops = self.line_stops
        if stops and self._editing.apply(lambda editor: editor.add_bus_line(stops, headway_s=120)):
            self.use("Select")
            self.chosen = Chosen("bus_stops", stops[0])

    def delete_chosen(self) -> None:
        if (chosen := self.chosen) and chosen.table in REMOVERS:
            self._editing.apply(lambda editor: REMOVERS[chosen.table](editor, chosen.name))

    def _pending(self) -> Edit | None:
        """The edit that finishing here would make."""
        start, end = self.start, self.pointer
        if not (start and end) or start.at == end.at:
            return None
        if self.name == "Road":
            keys = self.road_keys
            return lambda e: e.add_road(start.at, end.at, keys["lanes"], bool(keys["one_way"]))
        if start.on == "place":
            return lambda editor: editor.move(start.name, end.at)
        return lambda editor: editor.bend_road(start.name, start.at, end.at)

    def _add_corner(self, at: Point) -> None:
        ends = self.corners[-1:] + self.corners[: self.name == "Square"]
        if any(math.dist(end, at) < SAME_CORNER_M for end in ends):
            self.finish()
        else:
            self.corners.append(at)

    def _select(self, at: Point) -> None:
        self.chosen = self._thing_at(at)

    def _draw_road(self) -> None:
        if self.start is None:
            self.start, self._editing.session.source.paused = self.pointer, True
        elif edit := self._pending():
            if self._editing.apply(edit):
                self.cancel()
            else:
                self.objection, self._editing.refusal = self._editing.refusal, None

    def _add_to_line(self, at: Point) -> None:
        found = self._thing_at(at)
        if found and found.table == "bus_stops" and [found.name] != self.line_stops[-1:]:
            self.line_stops.append(found.name)

    def _remove(self, at: Point, pixel: Pixel) -> None:
        session = self._editing.session
        agent = session.thing_at(pixel)
        if agent is not None:
            is_agent = agent in session.frame.snapshot.id
            self._editing.command(lambda s: (s.remove if is_agent else s.remove_obstacle)(agent))
        else:
            self.chosen = self._thing_at(at)
            self.delete_chosen()
            self.chosen = None

    def _thing_at(self, at: Point) -> Chosen | None:
        stops = self._editing.session.source.layout.bus_stops
        stop = min(stops, key=lambda each: math.dist(each.at, at), default=None)
        if stop and math.dist(stop.at, at) < STOP_REACH_M:
            return Chosen("bus_stops", stop.name)
        found, beside = self._editing.editor.snap(at), land.thing_at(self._editing.document, at)
        if beside and (found.on == "ground" or beside[0] == "benches"):
            return Chosen(*beside)
        if found.on == "place":
            is_gate = found.name in self._editing.document.get("gates", {})
            return Chosen("gates" if is_gate else "junctions", found.name)
        return Chosen("roads", found.name) if found.on == "road" else None

    def _ground(self, pixel: Pixel) -> Point | None:
        session = self._editing.session
        point = session.ground_at(pixel)
        if point is None or math.dist(point, session.rig.viewpoint.at) >= FURTHEST_M:
            return None
        return float(point[0]), float(point[1])


def _add_vehicle(simulation: Simulation, at: Point) -> None:
    """On the lane under a point, and centred there; of a kind that the lane is for."""
    layout, point = simulation.network.layout, shapely.Point(at)
    street = min(layout.streets, key=lambda each: shapely.LineString(each.centre).distance(point))
    centre, road = shapely.LineString(street.centre), simulation.level.roads[street.name]
    if centre.distance(point) > street.half_width_m or street.inside_junction:
        raise ValueError("there is no lane there")
    lane = min(street.lanes, key=lambda each: centre.offset_curve(each.left_m).distance(point))
    # Lanes are listed from right to left, looking along the street, and counted from the kerb.
    alike = [each for each in street.lanes if each.forward == lane.forward]
    from_kerb = alike if lane.forward == (layout.drive == "right") else alike[::-1]
    ahead_m = centre.length - centre.project(point) if lane.forward else centre.project(point)
    simulation.add_vehicle(
        street.name,
        road.end if lane.forward else road.start,
        max(ahead_m - VEHICLE_KINDS[CAR].length_m / 2, 1.0),
        lane=from_kerb.index(lane) + 1,
        kind={"cycle_lane": "bicycle", "bus_lane": "bus"}.get(lane.type),
        speed=0,
    )
