"""Lays out all the panels and labels of a session."""

from collections.abc import Callable
from typing import Any

from imgui_bundle import ImVec2, imgui
from panda3d.core import GraphicsOutput

from sim3d.view.panels.canvas import Canvas
from sim3d.view.panels.inspector import draw_agent
from sim3d.view.panels.junction import draw_junction
from sim3d.view.panels.labels import Labels
from sim3d.view.panels.legends import draw_credit, draw_legends
from sim3d.view.panels.menus import Menus
from sim3d.view.panels.plots import draw_plots
from sim3d.view.render.viewpoint import Pixel
from sim3d.view.session.session import Session


class Board:
    """Once made, it is drawn over each of its session's frames."""

    def __init__(self, session: Session, output: GraphicsOutput) -> None:
        layout = session.source.layout
        named: list[Any] = [*layout.streets, *layout.bus_stops, *layout.bus_lines]
        names = [each.title + each.name for each in named]
        self.canvas = Canvas(output, "".join([session.source.name, layout.credit, *names]))
        self.menus = Menus(session)
        self._session, self._labels = session, Labels(layout, session.city.skyline)
        self.extra_panels: list[Callable[[], object]] = []
        self._settled_for: object = None
        session.draw_panels = self._draw
        session.on_new_source.append(self._follow_layout)

    def _draw(self, seconds: float) -> None:
        """ImGui sizes a panel by what it held the frame before, so a change takes more passes."""
        session = self._session
        contents = (
            session.city.size_px,
            session.options.selected,
            {*session.options.overlays},
            session.rig.name,
        )
        for _ in range(1 if contents == self._settled_for or session.is_interactive else 4):
            with self.canvas.drawing(session.city.size_px, seconds):
                self._draw_labels()
                self._draw_panels()
        self._settled_for = contents

    def _follow_layout(self) -> None:
        self._labels = Labels(self._session.source.layout, self._session.city.skyline)

    def covers(self, pixel: Pixel) -> bool:
        """Whether a panel is there. ImGui itself would know only a frame after the pointer came."""
        windows = imgui.get_current_context().windows
        return any(each.active and each.rect().contains(ImVec2(*pixel)) for each in windows)

    def close(self) -> None:
        self.canvas.close()

    def _draw_labels(self) -> None:
        session = self._session
        overlays, chosen = session.options.overlays, session.options.selected
        self._labels.begin(session.rig.viewpoint, session.city.size_px)
        if isinstance(chosen, int):
            self._labels.draw_chain(session.frame, chosen, session.selected_title)
        self._labels.draw_emergencies(session.frame)
        if "names" in overlays:
            self._labels.draw_names()
        if "rays" in overlays:
            self._labels.draw_states(session.frame, but=chosen)

    def _draw_panels(self) -> None:
        session, chosen = self._session, self._session.options.selected
        taken = self.menus.draw() if session.is_interactive else []
        draw_legends(session.options.overlays, session.rig.viewpoint, taken)
        if "plots" in session.options.overlays:
            draw_plots(session.trends, taken)
        if isinstance(chosen, int):
            draw_agent(session, chosen)
        elif chosen is not None:
            draw_junction(session, chosen)
        for draw in self.extra_panels:
            draw()
        if session.source.layout.credit:
            draw_credit(session.source.layout.credit)
