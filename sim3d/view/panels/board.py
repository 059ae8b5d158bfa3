"""Lays out all the panels and labels of a show."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from imgui_bundle import ImVec2, imgui
from panda3d.core import GraphicsOutput

from sim3d.view.camera.viewpoint import Pixel
from sim3d.view.panels.canvas import Canvas
from sim3d.view.panels.inspector import draw_agent
from sim3d.view.panels.junction import draw_junction
from sim3d.view.panels.labels import Labels
from sim3d.view.panels.legends import draw_credit, draw_legends
from sim3d.view.panels.menus import Menus
from sim3d.view.panels.plots import draw_plots

if TYPE_CHECKING:
    from sim3d.view.session.session import Show


class Board:
    def __init__(self, show: Show, output: GraphicsOutput) -> None:
        layout = show.source.layout
        named: list[Any] = [*layout.streets, *layout.bus_stops, *layout.bus_lines]
        names = [each.title + each.name for each in named]
        self.canvas = Canvas(output, "".join([show.source.name, layout.credit, *names]))
        self.menus = Menus(show)
        self._show, self._labels = show, Labels(layout, show.city.skyline)
        self._settled_for: object = None

    def draw(self, seconds: float) -> None:
        """ImGui sizes a panel by what it held the frame before, so a change takes more passes."""
        show = self._show
        contents = show.city.size_px, show.options.selected, {*show.options.overlays}, show.rig.name
        for _ in range(1 if contents == self._settled_for or show.is_interactive else 4):
            with self.canvas.drawing(show.city.size_px, seconds):
                self._draw_labels()
                self._draw_panels()
        self._settled_for = contents

    def follow_layout(self) -> None:
        self._labels = Labels(self._show.source.layout, self._show.city.skyline)

    def covers(self, pixel: Pixel) -> bool:
        """Whether a panel is there. ImGui itself would know only a frame after the pointer came."""
        windows = imgui.get_current_context().windows
        return any(each.active and each.rect().contains(ImVec2(*pixel)) for each in windows)

    def close(self) -> None:
        self.canvas.close()

    def _draw_labels(self) -> None:
        show = self._show
        overlays, chosen = show.options.overlays, show.options.selected
        self._labels.begin(show.rig.viewpoint, show.city.size_px)
        if isinstance(chosen, int):
            self._labels.draw_chain(show.frame, chosen, show.selected_title)
        if "names" in overlays:
            self._labels.draw_names()
        if "rays" in overlays:
            self._labels.draw_states(show.frame, but=chosen)

    def _draw_panels(self) -> None:
        show, chosen = self._show, self._show.options.selected
        taken = self.menus.draw() if show.is_interactive else []
        draw_legends(show.options.overlays, show.rig.viewpoint, taken)
        if "plots" in show.options.overlays:
            draw_plots(show.trends, taken)
        if isinstance(chosen, int):
            draw_agent(show, chosen)
        elif chosen is not None:
            draw_junction(show, chosen)
        for draw in show.extra_panels:
            draw(show)
        if show.source.layout.credit:
            draw_credit(show.source.layout.credit)
