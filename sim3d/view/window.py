"""The window: an Ursina entity that turns keys into flight and playback, and redraws the city."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sim3d.view import CAMERAS
from sim3d.view.application import start_ursina, ursina
from sim3d.view.cameras import FOCAL_LENGTH
from sim3d.view.city import City
from sim3d.view.framing import starting_viewpoint
from sim3d.view.graphics import renders_in_software, require_window_system, wait_for_each_frame
from sim3d.view.hud import Hud
from sim3d.view.playback import LONGEST_FRAME_S, Playback

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

FLIGHT_KEYS = (("w", "s"), ("d", "a"), ("e", "q"))  # ahead, right and up, each with its opposite
SHIFT_BOOST = 4.0
EASING_S = 0.12  # how long flight takes to start and stop
FIRST_BUILDING_BUDGET_S, BUILDING_BUDGET_S = 2.0, 0.03  # for scenery, in each frame


class Viewer(ursina.Entity):
    def __init__(self, app: Any, simulation: Simulation, camera: str, *, fine: bool) -> None:
        super().__init__(name="viewer")
        self.playback = Playback(simulation)
        self.viewpoint = starting_viewpoint(camera, simulation.network.layout)
        self.city = City(simulation.network.layout, self, app.win, fine=fine)
        self.hud = Hud(self.city.overlay.root)
        self.shows_rays = False
        self.is_open = True
        self._app = app
        self._budget_s = FIRST_BUILDING_BUDGET_S
        self._velocity = np.zeros(3)
        self._dragged_from: tuple[float, float] | None = None
        self._clock_s = time.perf_counter()
        self._actions: dict[str, Callable[[], None]] = {
            "space": self.playback.toggle_pause,
            "n": self.playback.step_once,
            "r": self._toggle_rays,
            "escape": self.close,
            "scroll up": partial(self._zoom, 1),
            "scroll down": partial(self._zoom, -1),
            **dict.fromkeys(("h", "f1"), self.hud.toggle_help),
            **dict.fromkeys(("+", "="), partial(self.playback.change_speed, 1)),
            "-": partial(self.playback.change_speed, -1),
            **{str(key): partial(self._jump_to, name) for key, name in enumerate(CAMERAS, 1)},
        }

    def close(self) -> None:
        self.is_open = False

    def input(self, key: str) -> None:
        """Ursina calls this for each key and button."""
        if action := self._actions.get("n" if key == "n hold" else key):
            action()

    def update(self) -> None:
        """Ursina calls this before each frame."""
        before_s, self._clock_s = self._clock_s, time.perf_counter()
        self.playback.advance(self._clock_s - before_s)
        self._look()
        self._fly(min(self._clock_s - before_s, LONGEST_FRAME_S))
        rays = self.playback.simulation.rays() if self.shows_rays else None
        self.city.aim(ursina.camera, ursina.camera.lens, self.viewpoint)
        self.city.draw(self.playback.frame(), self.viewpoint, rays, self._budget_s)
        self._budget_s = BUILDING_BUDGET_S
        self.hud.draw(self.playback)

    def _fly(self, seconds: float) -> None:
        held = ursina.held_keys
        wanted = np.array([held[more] - held[less] for more, less in FLIGHT_KEYS], float)
        if held["shift"] or held["left shift"] or held["right shift"]:
            wanted *= SHIFT_BOOST
        self._velocity += (wanted - self._velocity) * min(1.0, seconds / EASING_S)
        if np.abs(self._velocity).max() > 0.01:
            self.viewpoint = self.viewpoint.flown(*self._velocity * seconds)

    def _look(self) -> None:
        """Dragging turns the head. The pointer is never locked, so it can always leave."""
        pointer = self._app.win.get_pointer(0)
        dragging = pointer.in_window and (ursina.mouse.left or ursina.mouse.right)
        if dragging and self._dragged_from:
            radians_per_px = 1.6 / (FOCAL_LENGTH * self._app.win.get_y_size())
            left, up = np.subtract(self._dragged_from, (pointer.x, pointer.y)) * radians_per_px
            self.viewpoint = self.viewpoint.turned(left, up)
        self._dragged_from = (pointer.x, pointer.y) if dragging else None

    def _zoom(self, notches: int) -> None:
        self.viewpoint = self.viewpoint.zoomed(notches)

    def _jump_to(self, camera: str) -> None:
        self.viewpoint = starting_viewpoint(camera, self.playback.simulation.network.layout)

    def _toggle_rays(self) -> None:
        self.shows_rays = not self.shows_rays


def run_window(simulation: Simulation, camera: str) -> None:
    require_window_system()
    fine = not renders_in_software()
    if not fine:
        wait_for_each_frame()
    app = start_ursina(f"sim3d: {simulation.level.name}", smooth_edges=fine)
    viewer = Viewer(app, simulation, camera, fine=fine)
    # Left to itself, Panda would end the whole process when the window is closed.
    app.userExit = viewer.close
    try:
        while viewer.is_open:
            app.step()
    finally:
        viewer.enabled = False
        viewer.city.close()
        app.close_window(app.win)
