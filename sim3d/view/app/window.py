"""The window: an Ursina entity that gives a session its keys, its mouse and its clock."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from string import ascii_lowercase
from typing import Any

from imgui_bundle import imgui

from sim3d.errors import RecordingError
from sim3d.view.app.keys import key_actions
from sim3d.view.app.letters import Letters
from sim3d.view.app.ursina_setup import start_ursina, ursina
from sim3d.view.editing.toolbox import Toolbox
from sim3d.view.keymap import FLIGHT_KEYS
from sim3d.view.options import QUALITIES, Options
from sim3d.view.panels.board import Board
from sim3d.view.playback.source import Source
from sim3d.view.render.graphics import (
    renders_in_software,
    require_window_system,
    suitable_quality,
    wait_for_each_frame,
)
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Pixel
from sim3d.view.session.city import Screen
from sim3d.view.session.session import Session

SHIFT_BOOST = 4.0
FIRST_BUILDING_BUDGET_S, BUILDING_BUDGET_S = 2.0, 0.03  # for scenery, in each frame
REBUILDING_BUDGET_S = 0.25  # after an edit
CLICK_PX = 5  # a press that strays further is a drag
BUTTONS = {"left mouse": 0, "right mouse": 1, "middle mouse": 2}
WHEEL = {"scroll up": 1, "scroll down": -1}
TYPING_KEYS = ("backspace", "delete", "enter", "escape", "home", "end", "left arrow", "right arrow")


class Viewer(ursina.Entity):
    def __init__(self, app: Any, source: Source, camera: str, options: Options) -> None:
        super().__init__(name="viewer")
        screen = Screen(app.win, self, ursina.camera, ursina.camera.lens)
        self.session = Session(source, screen, camera, options)
        self.session.is_interactive = True
        self.board = Board(self.session, app.win)
        self.session.tell("Click anyone, or a junction, to see what it is doing and why")
        self.is_open = True
        self.refusal: RecordingError | None = None  # of a recording that proved to be damaged
        # More keys can be added, by Ursina's names for them.
        self.actions: dict[str, Callable[[], object]] = {"escape": self.close}
        self.toolbox: Toolbox | None = None
        self._bind_keys()
        self.session.on_new_source.append(self._follow_source)
        self._app, self._io = app, self.board.canvas.io
        self._budget_s = FIRST_BUILDING_BUDGET_S
        self._pressed_at: Pixel | None = None  # in the scene, not on a panel
        self._is_dragging = self._is_left = self._is_carrying = False
        self._clock_s = time.perf_counter()
        self.letters = Letters(app.win, self._press_letter)

    def close(self) -> None:
        """With unsaved work, it asks first."""
        close = partial(setattr, self, "is_open", False)
        if self.toolbox:
            self.toolbox.before_closing(close)
        else:
            close()

    def _follow_source(self) -> None:
        self._bind_keys()
        self._budget_s = REBUILDING_BUDGET_S

    def _bind_keys(self) -> None:
        self.actions |= key_actions(self.session, self.board.menus, self._ground_pointed_at)

    def _ground_pointed_at(self) -> Floats | None:
        is_on_scene = min(self._pointer()) >= 0 and not self._is_on_panel()
        return self.session.ground_at(self._pointer()) if is_on_scene else None

    def text_input(self, letter: str) -> None:
        """Ursina calls this for each letter typed."""
        if self._io.want_text_input:
            self._io.add_input_characters_utf8(letter)

    def input(self, key: str) -> None:
        """Ursina calls this for each key and button."""
        button, _, change = key.rpartition(" ")
        if button in BUTTONS and change in ("down", "up"):
            with self._closing_if_refused():
                self._press(BUTTONS[button], is_down=change == "down")
        elif key in WHEEL and self._is_on_panel():
            self._io.add_mouse_wheel_event(0, WHEEL[key])
        elif key in WHEEL:
            self.session.rig.zoom(WHEEL[key])
        elif self._io.want_text_input:
            self._type(key)
        elif key in set(ascii_lowercase) and _holds_control():
            ursina.held_keys[key] = 0  # it is no wish to fly, and a Mac may not tell of its release
        elif key.removesuffix(" hold") not in set(ascii_lowercase):
            self._act(key)

    def _press_letter(self, place: str, letter: str) -> None:
        """Flight goes by where the keys lie, and everything else by their letters."""
        if self._io.want_text_input:
            return
        if _holds_control():
            self._act(f"control-{'shift-' * _holds('shift')}{letter}")
        elif not any(place in pair for pair in FLIGHT_KEYS):
            self._act(letter)

    def _act(self, key: str) -> None:
        if not (self.toolbox and self.toolbox.take_key(key)) and (action := self.actions.get(key)):
            with self._closing_if_refused():
                action()

    def _type(self, key: str) -> None:
        if (name := key.removesuffix(" hold")) in TYPING_KEYS:
            for is_down in (True, False):
                self._io.add_key_event(imgui.Key[name.replace(" ", "_")], is_down)
        if key == "escape" and self.toolbox:
            self.toolbox.take_key(key)

    def update(self) -> None:
        """Ursina calls this before each frame."""
        before_s, self._clock_s = self._clock_s, time.perf_counter()
        self._io.add_mouse_pos_event(*self._pointer())
        self._drag()
        self._steer()
        if (toolbox := self._tools()) and (self._is_carrying or not self._is_on_panel()):
            toolbox.hover(self._pointer())
        budget_s, self._budget_s = self._budget_s, BUILDING_BUDGET_S
        with self._closing_if_refused():
            self.session.advance(self._clock_s - before_s, budget_s)

    def _tools(self) -> Toolbox | None:
        return self.toolbox if self.toolbox and self.toolbox.has_pointer else None

    @contextmanager
    def _closing_if_refused(self) -> Iterator[None]:
        """Panda prints a traceback for whatever is raised within a frame."""
        try:
            yield
        except RecordingError as error:
            self.refusal, self.is_open = error, False

    def _pointer(self) -> Pixel:
        pointer = self._app.win.get_pointer(0)
        return (pointer.x, pointer.y) if pointer.in_window else (-1.0, -1.0)

    def _is_on_panel(self) -> bool:
        return self.board.covers(self._pointer())

    def _press(self, button: int, *, is_down: bool) -> None:
        self._io.add_mouse_pos_event(*self._pointer())
        self._io.add_mouse_button_event(button, is_down)
        if is_down:
            self._pressed_at = None if self._is_on_panel() else self._pointer()
            self._is_dragging, self._is_left = False, button == 0
            return
        self._drag()
        if self._is_carrying and self.toolbox:
            self.toolbox.drop(self._pointer())
        elif self._pressed_at and not self._is_dragging and button == 0:
            (self._tools() or self.session).click(self._pressed_at)
        self._pressed_at, self._is_carrying = None, False

    def _drag(self) -> None:
        """The pointer is never locked, so it can always leave."""
        (x, y), height = self._pointer(), self.session.city.size_px[1]
        if self._pressed_at and x >= 0:
            if not self._is_dragging and math.dist(self._pressed_at, (x, y)) > CLICK_PX:
                toolbox, self._is_dragging = self._tools(), True
                self._is_carrying = bool(
                    toolbox and self._is_left and toolbox.grab(self._pressed_at)
                )
            if self._is_dragging and not self._is_carrying:
                self.session.rig.drag(
                    (x - self._pressed_at[0]) / height, (y - self._pressed_at[1]) / height
                )
                self._pressed_at = x, y

    def _steer(self) -> None:
        held = ursina.held_keys
        boost = SHIFT_BOOST if _holds("shift") else 1
        boost *= not (self._io.want_text_input or _holds_control())
        self.session.rig.steer(*(boost * (held[more] - held[less]) for more, less in FLIGHT_KEYS))


def _holds_control() -> bool:
    """Or a Mac's command key."""
    return _holds("control") or _holds("meta")


def _holds(modifier: str) -> bool:
    return any(ursina.held_keys[side + modifier] for side in ("", "left ", "right ", "l", "r"))


def run_window(
    source: Source,
    camera: str,
    options: Options,
    size: tuple[int, int],
    prepare: Callable[[Viewer], object] | None = None,
) -> None:
    """`prepare` may add keys, listeners and panels before the first frame."""
    require_window_system()
    quality = options.quality or suitable_quality()
    if renders_in_software():
        wait_for_each_frame()
    app = start_ursina(f"sim3d: {source.name}", size, smooth_edges=QUALITIES[quality].smooth_edges)
    viewer = None
    try:
        viewer = Viewer(app, source, camera, replace(options, quality=quality))
        # Left to itself, Panda would end the whole process when the window is closed.
        app.userExit = viewer.close
        if prepare:
            prepare(viewer)
        while viewer.is_open:
            app.step()
        if viewer.refusal:
            raise viewer.refusal
    finally:
        if viewer is not None:
            viewer.enabled = False
            viewer.letters.ignore_all()
            viewer.board.close()
            viewer.session.close()
        app.close_window(app.win)
