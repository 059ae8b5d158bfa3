"""A source of frames as one viewer sees it: the scene, the camera and the selection.

It needs no window. The window gives it input and a clock; a picture or a film steps it by hand.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.simulation.snapshot import Rays
from sim3d.view.camera import picking
from sim3d.view.camera.rig import Rig
from sim3d.view.options import Options
from sim3d.view.playback.frames import Moment
from sim3d.view.playback.history import History
from sim3d.view.playback.source import LONGEST_FRAME_S, Playback, Source
from sim3d.view.playback.trends import Trends
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Pixel
from sim3d.view.session.city import City, Screen
from sim3d.view.session.commands import Commands
from sim3d.view.wording import sentence, title_of
from sim3d.view.world.atmosphere import wetness_after

if TYPE_CHECKING:
    from sim3d.simulation.inspection.inspector import Agent

LETTERS_PER_S = 10  # that anyone can read
NOTICE_S, MEASURES_EVERY_S = 5.0, 5.0
WALKING_ROUTE_M, DRIVING_ROUTE_M = 0.55, 1.15  # the widths of their chevrons


class Session:
    def __init__(self, source: Source, screen: Screen, camera: str, options: Options) -> None:
        self.options, self._screen, self._first_camera = replace(options), screen, camera
        self.history = History()
        self._take_up(source)
        self.rig = Rig(source.layout, camera, self.frame, options.selected, self.city.skyline)
        self.trends = Trends()
        self.is_interactive = False
        self.draw_panels: Callable[[float], object] = lambda seconds: None  # a `Board` sets it
        # Each is called in every frame: to play sounds, say.
        self.listeners: list[Callable[[Session, float], object]] = []
        self.on_new_source: list[Callable[[], object]] = []
        self.notice, self._notice_s = "", 0.0
        self.wetness = float(self.frame.snapshot.is_raining)
        self.select(options.selected)

    def _take_up(self, source: Source) -> None:
        self.source, self.frame, self.inspector = source, source.frame(), source.inspector
        self.city = City(source.layout, self._screen, self.options, source.looks)
        self.play = Commands(self, source) if isinstance(source, Playback) else None
        self._measures: tuple[float, dict[str, Any]] = -math.inf, {}
        if source.simulation:
            source.simulation.on_change(self.history.note)

    def change_source(self, source: Source) -> None:
        """Show another level from the same viewpoint."""
        self.close()
        if source.frame().snapshot.time < self.frame.snapshot.time:  # a new run uses the ids again
            self.history = History()
        self._take_up(source)
        self.select(None)
        self.rig.use_layout(source.layout, self.city.skyline)
        for follow in self.on_new_source:
            follow()

    def close(self) -> None:
        if self.source.simulation:
            self.source.simulation.remove_callback(self.history.note)
        self.city.close()

    @property
    def has_words(self) -> bool:
        """Whether a picture of it needs panels or labels."""
        is_explained = bool(self.options.overlays) or self.options.selected is not None
        return is_explained or bool(self.source.layout.credit) or self.rig.name == "top"

    def advance(self, seconds: float, budget_s: float = math.inf) -> None:
        """Move on by so much of the viewer's time, and draw."""
        self.source.advance(seconds)
        self.frame, seconds = self.source.frame(), min(seconds, LONGEST_FRAME_S)
        self._keep_following()
        self.rig.update(self.frame, seconds)
        now, city = self.frame.snapshot, self.city
        self.wetness = wetness_after(seconds, self.wetness, now.is_raining)
        self._notice_s -= seconds
        self.notice *= self._notice_s > 0
        self.trends.note(now, self.inspector)
        self._draw_scene(budget_s)
        self.draw_panels(seconds)
        if self.city is not city:  # a panel has made an edit
            self._draw_scene(budget_s)
        for listener in self.listeners:
            listener(self, seconds)

    def _draw_scene(self, budget_s: float) -> None:
        countdowns, viewpoint = self.source.countdowns(), self.rig.viewpoint
        self.city.draw(
            Moment(self.frame, viewpoint, self.wetness, countdowns, self.rig.eyes_of), budget_s
        )
        self._draw_marks()

    def select(self, thing: int | str | None) -> None:
        self.options.selected = thing
        self.history.choose(thing)
        self.selected_title = ""
        if isinstance(thing, int):
            agent = self.agent(thing)
            kind = agent.kind if agent else None
            self.selected_title = title_of(self.frame.snapshot, thing, kind)

    def agent(self, thing: int) -> Agent | None:
        """What the source knows of its machine."""
        return self.inspector.agent(thing) if self.inspector else None

    def select_blocker(self) -> None:
        if isinstance(chosen := self.options.selected, int):
            chain = picking.chain_from(self.frame.snapshot, chosen)
            if len(chain) > 1:
                self.select(chain[1])
            else:
                self.tell(f"{self.selected_title} is waiting for nobody")

    def click(self, pixel: Pixel) -> None:
        ground = self.ground_at(pixel)
        if self.play and self.play.tool:
            if ground is not None:
                self.play.use_tool(ground)
        elif (thing := self.thing_at(pixel)) is not None or ground is None:
            self.select(thing)
        else:
            self.select(picking.junction_at(self.source.layout, ground))

    def ground_at(self, pixel: Pixel) -> Floats | None:
        return picking.ground_at(self.source.layout, self.rig.viewpoint, pixel, self.city.size_px)

    def thing_at(self, pixel: Pixel) -> int | None:
        city = self.city
        return picking.thing_at(self.frame, self.rig.viewpoint, pixel, city.size_px, city.skyline)

    def use_camera(self, name: str) -> None:
        self.rig.switch(name, self.frame, self.options.selected)

    def reset_camera(self) -> None:
        self.rig.switch(self._first_camera, self.frame)

    def tell(self, words: str) -> None:
        self.notice, self._notice_s = sentence(words), max(NOTICE_S, len(words) / LETTERS_PER_S)

    def measures_of(self, junction: str) -> dict[str, Any] | None:
        """From the summary, which on a large level is too slow to make for each frame.

        A plain node has none.
        """
        simulation = self.source.simulation
        assert simulation
        if simulation.time - self._measures[0] > MEASURES_EVERY_S * min(self.source.speed, 100):
            self._measures = simulation.time, simulation.summary()["junctions"]
        return self._measures[1].get(junction)

    def _keep_following(self) -> None:
        """Whoever is selected, or the bus that they are on."""
        chosen = self.options.selected
        if self.rig.name == "follow" and isinstance(chosen, int):
            agent = self.agent(chosen)
            followed = agent.on_bus if agent and agent.on_bus >= 0 else chosen
            if followed != self.rig.agent and self.frame.row_of(followed) is not None:
                self.rig.switch("follow", self.frame, followed)

    def _draw_marks(self) -> None:
        marks, chosen, now = self.city.marks, self.options.selected, self.frame.snapshot
        row, layout = self.frame.row_of(chosen), self.source.layout
        marks.draw_rays(self.frame, self._shown_rays(row is not None), self.rig.viewpoint)
        place, heading, size_m, route = None, 0.0, (0.0, 0.0), None
        if row is not None and isinstance(chosen, int):
            poses = self.frame.poses([row])
            place, heading = poses.places[0], poses.heading[0]
            size_m = now.length[row], now.width[row]
            route = self.inspector.route(chosen) if self.inspector else None
        for each in layout.junctions if isinstance(chosen, str) else ():
            if each.name == chosen:
                side_m = picking.junction_radius_m(layout, each.name)
                place, size_m = np.array([*each.at, each.z]), (0.7 * side_m, 0.7 * side_m)
        marks.draw_ring(place, heading, size_m)
        marks.draw_route(route, WALKING_ROUTE_M if size_m[0] < 1 else DRIVING_ROUTE_M)

    def _shown_rays(self, has_agent: bool) -> Rays | None:
        shows_all = "rays" in self.options.overlays
        rays = self.source.rays() if shows_all or has_agent else None
        if rays is None or shows_all:
            return rays
        return Rays(*(each[rays.id == self.options.selected] for each in rays))
