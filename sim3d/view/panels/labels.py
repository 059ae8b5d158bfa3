"""Words and lines pinned to things in the scene: states, street names, and who waits for whom."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from imgui_bundle import ImVec2, imgui

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Layout
from sim3d.view.agents.looks import heights_m
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.camera.picking import chain_from, top_of
from sim3d.view.overlays.state_colours import state_colour
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import ACCENT, DARK_INK, INK, PANEL, SMALL_PX, TEXT_PX, packed, px
from sim3d.view.playback.frames import Frame
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.wording import spoken

RANGE_M = 170.0
MOST_LABELS = 45
BUS_STOP, BLOCKING = 0x1F5FC0, 0xFF4F6E
BUS_ICON = "\uf207"
NAME_SPACING_M = 30.0

Label = tuple[str, int, int, float, float]  # words, fill, ink, and the pixel that it stands on


class Labels:
    def __init__(self, layout: Layout, skyline: Skyline) -> None:
        self._skyline, self._layout = skyline, layout
        self._names: list[tuple[str, int]] = []
        self._name_places = np.zeros((0, 3))
        self._taken: list[tuple[float, float, float, float]] = []

    def begin(self, viewpoint: Viewpoint, size_px: tuple[int, int]) -> None:
        self._viewpoint, self._size_px, self._taken = viewpoint, size_px, []

    def draw_states(self, frame: Frame, but: object) -> None:
        now, viewpoint = frame.snapshot, self._viewpoint
        is_seen, depth_m = viewpoint.sift(np.array([now.x, now.y, now.z]), 2.4, radius_m=4.0)
        reach_m = RANGE_M * viewpoint.magnification + min(viewpoint.height_m, RANGE_M)
        rows = np.flatnonzero(is_seen & (depth_m < reach_m) & (now.id != but))
        rows = rows[np.argsort(depth_m[rows])][: 3 * MOST_LABELS]
        tops = frame.poses(rows).places + np.outer(heights_m(now, rows) + 0.3, (0, 0, 1))
        states = now.state[rows].tolist()
        with widgets.font(SMALL_PX):
            self._place(
                (spoken(states[at]), state_colour(states[at]), DARK_INK, x, y)
                for at, x, y in self._in_sight(tops)
            )

    def draw_emergencies(self, frame: Frame) -> None:
        rows = np.flatnonzero(frame.snapshot.emergency_stop)[:MOST_LABELS]
        if len(rows):
            ups = np.outer(heights_m(frame.snapshot, rows) + 0.3, (0, 0, 1))
            places = self._in_sight(frame.poses(rows).places + ups)
            with widgets.font(SMALL_PX, bold=True):
                self._place(("emergency stop", BLOCKING, INK, x, y) for _, x, y in places)

    def draw_names(self) -> None:
        """Each name once, as near the middle as its street comes. Bus stops get the room left."""
        if not self._names:
            self._gather_names()
        seen = self._viewpoint.project(self._name_places)
        order = np.argsort(np.hypot(seen[:, 0], seen[:, 1]) + seen[:, 2] / 500)
        order = order[(np.abs(seen[order, :2]) < (1.2, 0.5)).all(axis=1)]
        is_stop = order >= len(self._names) - len(self._layout.bus_stops)
        order = np.r_[order[~is_stop][: 8 * MOST_LABELS], order[is_stop][:MOST_LABELS]]
        labels: dict[str, Label] = {}
        for at, x, y in self._in_sight(self._name_places[order]):
            words, fill = self._names[order[at]]
            labels.setdefault(words, (words, fill, INK, x, y + px(10)))
        with widgets.font(TEXT_PX):
            self._place(labels.values())

    def draw_chain(self, frame: Frame, agent: int, title: str) -> None:
        """A pin on the chosen one, and an arrow from each who waits to whoever they wait for."""
        tops = [top_of(frame, each) for each in chain_from(frame.snapshot, agent)]
        pixels = self._viewpoint.pixels(np.reshape(tops, (-1, 3)), self._size_px).tolist()
        for link, (start, end) in enumerate(pairwise(pixels)):
            if min(start[2], end[2]) > 1:
                _arrow(start[:2], end[:2], packed(BLOCKING, 1.0 if link == 0 else 0.75))
        if pixels and pixels[0][2] > 1:
            (x, y, _), half = pixels[0], px(6)
            corners = (x, y - px(2)), (x - half, y - px(10)), (x + half, y - px(10))
            imgui.get_background_draw_list().add_triangle_filled(*corners, packed(ACCENT))
            with widgets.font(SMALL_PX, bold=True):
                self._place([(title, ACCENT, DARK_INK, x, y - px(9))])

    def _gather_names(self) -> None:
        """A level that gives some streets titles has left the others nameless."""
        layout, places = self._layout, []
        has_titles = any(street.title for street in layout.streets)
        for street in layout.streets:
            if words := street.title if has_titles else spoken(street.name):
                along_m = polyline.stations(street.centre)
                count = int(along_m[-1] / NAME_SPACING_M) + 1
                marks_m = (np.arange(count) + 0.5) * along_m[-1] / count
                heights = np.interp(marks_m, along_m, street.heights) + 0.5
                places.append(np.c_[polyline.points_at(street.centre, marks_m), heights])
                self._names += [(words, PANEL)] * count
        for stop in layout.bus_stops:
            places.append(np.array([(*stop.at, stop.z + 4.5)]))
            self._names.append((f"{BUS_ICON} {stop.title or spoken(stop.name)}", BUS_STOP))
        self._name_places = np.concatenate(places)

    def _in_sight(self, points: Floats) -> Iterator[tuple[int, float, float]]:
        (width, height), viewpoint = self._size_px, self._viewpoint
        x, y, depth_m = viewpoint.pixels(points, self._size_px).T
        rows = np.flatnonzero((x > 0) & (x < width) & (y > 0) & (y < height) & (depth_m > 1))
        rows = rows[~self._skyline.hides(points[rows], viewpoint.at)]
        return zip(rows.tolist(), x[rows].tolist(), y[rows].tolist(), strict=True)

    def _place(self, labels: Iterable[Label]) -> None:
        """In order, leaving out any that would cover another or be cut by the edge."""
        layer, (width, height), placed = imgui.get_background_draw_list(), self._size_px, 0
        for words, fill, ink, x, y in labels:
            size = widgets.pill_size(words := widgets.shortened(words, 0.8 * width))
            west, north, east = x - size[0] / 2, y - size[1], x + size[0] / 2
            is_cut = west < 0 or east > width or north < 0 or y > height
            covers = any(
                west < e and w < east and north < s and n < y for w, n, e, s in self._taken
            )
            if not is_cut and not covers and placed < MOST_LABELS:
                self._taken.append((west - 1, north - 1, east + 1, y + 1))
                widgets.pill(layer, (west, north), (words, fill, ink), opacity=0.94)
                placed += 1


def _arrow(start: list[float], end: list[float], colour: int) -> None:
    """It arches, so that it can be told from the road and from the rays."""
    layer, span = imgui.get_background_draw_list(), math.dist(start, end)
    bend = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2 - min(0.35 * span, px(70))
    angle, size = math.atan2(bend[1] - end[1], bend[0] - end[0]), min(px(14), span / 2)

    def from_tip(turn: float, share: float) -> ImVec2:
        reach = size * share
        return ImVec2(
            end[0] + reach * math.cos(angle + turn), end[1] + reach * math.sin(angle + turn)
        )

    for ink, weight in ((packed(DARK_INK, 0.6), px(5)), (colour, px(3))):
        layer.add_bezier_quadratic(ImVec2(*start), ImVec2(*bend), from_tip(0, 0.7), ink, weight, 16)
    layer.add_triangle_filled(ImVec2(*end), from_tip(0.45, 1), from_tip(-0.45, 1), colour)
