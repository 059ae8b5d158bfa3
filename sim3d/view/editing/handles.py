"""Draws over the map: handles, what is chosen, and the road or the drag that is under way."""

import math
from typing import Any

import numpy as np
import shapely
from imgui_bundle import ImVec2, imgui
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from sim3d.editor import Snap, land, plan
from sim3d.editor.plan import Document
from sim3d.editor.refusals import Culprit
from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Street
from sim3d.network.roads.cross_section import LANE_WIDTH_M
from sim3d.scenery.portals import covered_m
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.editing.tools import FEWEST_CORNERS, Tools
from sim3d.view.panels import widgets
from sim3d.view.panels.labels import BUS_ICON, BUS_STOP
from sim3d.view.panels.theme import ACCENT, DARK_INK, INK, PANEL, SMALL_PX, packed, px

REFUSED = 0xFF5A52
GRID_M, GRID_LINES = 50.0, 12


def looking_along(document: Document, road: str) -> polyline.Pose:
    """From a road's middle towards its end, as its cross-section is seen."""
    line = plan.line(document, road)
    return polyline.pose_at(shapely.get_coordinates(line), line.length / 2)


class Handles:
    def __init__(self, editing: EditSession, tools: Tools) -> None:
        self._editing, self._tools = editing, tools

    def draw(self, culprits: list[Culprit]) -> None:
        self._layer = imgui.get_background_draw_list()
        document, tools = self._editing.document, self._tools
        if tools.name == "Road" or not document.get("roads"):
            self._draw_grid()
        self._draw_tunnels()
        if tools.chosen and tools.chosen.table == "roads":
            self._draw_chosen_road(tools.chosen.name)
        elif tools.chosen and (shape := land.shapes(document).get(tools.chosen)):
            self._shape(shape, ACCENT)
        for name, place in plan.places(document).items():
            is_lit = any(each and each.name == name for each in (tools.chosen, tools.pointer))
            self._handle([*place["at"], place.get("height_m", 0)], ACCENT if is_lit else INK)
        for stop in self._editing.session.source.layout.bus_stops:
            calls = [str(n) for n, name in enumerate(tools.line_stops, 1) if name == stop.name]
            is_lit = bool(calls) or tools.chosen == ("bus_stops", stop.name)
            colours = (ACCENT, DARK_INK) if is_lit else (BUS_STOP, INK)
            self._tag([*stop.at, stop.z], " ".join([BUS_ICON, *calls]), *colours)
        if tools.start and tools.pointer:
            self._draw_under_way(tools.start, tools.pointer)
        elif tools.name == "Road" and tools.pointer:
            self._handle([*tools.pointer.at, 0], ACCENT)
        elif tools.name in FEWEST_CORNERS:
            self._draw_corners([*tools.corners, *([tools.pointer.at] if tools.pointer else [])])
        self._draw_culprits(culprits)

    def _draw_tunnels(self) -> None:
        """The road to each gate is under a roof, and would seem to stop short of its handle."""
        for street in self._editing.session.source.layout.streets:
            for end, way in zip(street.ends, (1, -1), strict=True):
                if end is None:
                    covered = polyline.cut(street.centre[::way], 0.0, covered_m(street))
                    points = polyline.at_height(covered, street.heights[::way][0])
                    self._line(points, PANEL, 2 * street.half_width_m, 0.35)

    def _draw_corners(self, corners: list[plan.Point]) -> None:
        if len(corners) > 1:
            closing = corners[:1] * (self._tools.name == "Square")
            self._line([*corners, *closing], ACCENT, 1.5, 0.8)
        for corner in corners:
            self._handle([*corner, 0], ACCENT)

    def _draw_culprits(self, culprits: list[Culprit]) -> None:
        for _, shape in culprits:
            self._shape(shape, REFUSED)
        with widgets.font(SMALL_PX, bold=True):
            for name, shape in culprits:
                is_line = isinstance(shape, shapely.LineString)
                at = shape.interpolate(0.5, normalized=True) if is_line else shape.centroid
                self._tag(at.coords[0], name, REFUSED, DARK_INK, 0 if is_line else px(26))

    def _shape(self, shape: BaseGeometry, colour: int) -> None:
        points = shapely.get_coordinates(shape)
        if len(points) > 1:
            self._line(points, colour, 2.5, 0.75)
        for pixel in self._pixels(points) if len(points) == 1 else ():
            self._layer.add_circle(pixel, px(13), packed(colour), thickness=px(3))

    def _draw_grid(self) -> None:
        view = self._editing.session.rig.viewpoint
        middle, reach_m = np.round(view.at[:2] / GRID_M) * GRID_M, GRID_M * GRID_LINES
        for step in np.arange(-GRID_LINES, GRID_LINES + 1) * GRID_M:
            for ends in ([(step, -reach_m), (step, reach_m)], [(-reach_m, step), (reach_m, step)]):
                self._line(middle + ends, INK, 0.0, 0.16)

    def _draw_chosen_road(self, name: str) -> None:
        for street in self._editing.session.source.layout.streets:
            if street.name == name:
                self._draw_kerbs(street)
        for corner in self._editing.document["roads"][name].get("via", ()):
            self._handle([*corner, 0][:3], ACCENT)
        eye = looking_along(self._editing.document, name)
        if pixels := self._pixels([eye.at, eye.at + eye.direction]):
            self._arrowhead(pixels[0], pixels[1] - pixels[0])

    def _draw_kerbs(self, street: Street) -> None:
        """A fill would hide the strips that are being designed."""
        for side in (-1, 1):
            kerb = polyline.offset(street.centre, side * (street.half_width_m + 0.5))
            if pixels := self._pixels(np.c_[kerb, street.heights]):
                self._layer.add_polyline(pixels, packed(ACCENT), thickness=px(3), flags=0)

    def _arrowhead(self, at: Any, way: Any) -> None:
        turns = math.atan2(way.y, way.x) + np.array([0, 2.4, -2.4])
        tip, left, right = (at + ImVec2(math.cos(turn), math.sin(turn)) * px(9) for turn in turns)
        self._layer.add_triangle_filled(tip, left, right, packed(ACCENT))

    def _draw_under_way(self, start: Snap, end: Snap) -> None:
        tools, document = self._tools, self._editing.document
        colour = REFUSED if tools.objection else ACCENT
        if tools.name == "Road":
            lanes = tools.road_keys["lanes"] * (1 if tools.road_keys["one_way"] else 2)
            self._line([start.at, end.at], colour, lanes * LANE_WIDTH_M, 0.8)
            words = f"{math.dist(start.at, end.at):.0f} m" + "  90°" * end.is_square
            self._tag([*np.add(start.at, end.at) / 2, 0], words, PANEL, INK)
            self._handle([*start.at, 0], colour)
        else:
            roads, places = document["roads"], plan.places(document)
            names = plan.roads_at(document, start.name) if start.on == "place" else [start.name]
            ends = {roads[name][key] for name in names for key in ("from", "to")}
            for place in ends - {start.name}:
                self._line([places[place]["at"], end.at], colour, LANE_WIDTH_M, 0.8)
        self._handle([*end.at, 0], colour)

    def _pixels(self, points: ArrayLike) -> list[Any]:
        """None at all, if any point is behind the camera."""
        session, rows = self._editing.session, np.array(points, float, ndmin=2)
        rows = np.pad(rows, [(0, 0), (0, 3 - rows.shape[1])])
        seen = session.rig.viewpoint.pixels(rows, session.city.size_px)
        scale = session.rig.viewpoint.focal_length * session.city.size_px[1]
        self._px_per_m = scale / max(float(seen[:, 2].mean()), 1.0)
        return [ImVec2(x, y) for x, y, _ in seen.tolist()] if (seen[:, 2] > 1).all() else []

    def _line(self, points: ArrayLike, colour: int, width_m: float, opacity: float) -> None:
        if pixels := self._pixels(points):
            thickness = max(width_m * self._px_per_m, 1.0)
            self._layer.add_polyline(pixels, packed(colour, opacity), thickness=thickness, flags=0)

    def _handle(self, point: ArrayLike, colour: int) -> None:
        for pixel in self._pixels(point):
            self._layer.add_circle_filled(pixel, px(7), packed(PANEL, 0.8))
            self._layer.add_circle_filled(pixel, px(5), packed(colour))

    def _tag(self, point: ArrayLike, words: str, fill: int, ink: int, up_px: float = 0) -> None:
        for pixel in self._pixels(point):
            size = widgets.pill_size(words)
            corner = pixel.x - size[0] / 2, pixel.y - size[1] / 2 - up_px
            widgets.pill(self._layer, corner, (words, fill, ink))
