"""The status bar, and the menus that open under it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from sim3d.view.keymap import CAMERA_KEYS, HELP, OVERLAY_KEYS
from sim3d.view.options import LIGHTS, QUALITIES
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import ACCENT, DIM, INK, SMALL_PX, TEXT_PX, px
from sim3d.view.playback.frames import in_traffic
from sim3d.view.wording import clock

if TYPE_CHECKING:
    from sim3d.view.playback.source import Source
    from sim3d.view.session.commands import Commands
    from sim3d.view.session.session import Session

WIDTH_PX, LONGEST_NAME_PX, NOTICE_PX = 300, 230, 420
SHORT_NOTICE_PX, NOTICE_LINES = 280, 8
OVERLAY_TITLES = {
    "rays": "Rays and state labels",
    "states": "Agents coloured by state",
    "density": "Traffic density",
    "quality": "Road quality",
    "names": "Street names",
    "plots": "Plots of speed and wait",
}
PLAY_ICON, PAUSE_ICON, STEP_ICON, SLOWER_ICON, FASTER_ICON = "\uf04b\uf04c\uf051\uf068\uf067"


def status_fields(source: Source) -> tuple[str, ...]:
    now = source.frame().snapshot
    people = int((now.kind == "pedestrian").sum())
    vehicles = int(in_traffic(now).sum())
    speed = "max" if source.speed == math.inf else f"{source.speed:g}x"
    return (
        # Tenths would be a blur while running, but show that a single step did something.
        clock(now.time, tenths=source.paused),
        "paused" if source.paused else f"speed {speed}",
        f"{vehicles:,} {'vehicle' if vehicles == 1 else 'vehicles'}",
        f"{people:,} {'person' if people == 1 else 'people'}",
    )


class Menus:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.open: str | None = None
        self.are_hidden = False
        # By name: each one's icon, and what draws its contents.
        self.entries: dict[str, tuple[str, Callable[[], None]]] = {
            "Camera": ("\uf03d", self._draw_camera),
            "Layers": ("\uf279", self._draw_layers),
            "Play": ("\uf0e7", self._draw_play),
            "Look": ("\uf185", self._draw_look),
            "Help": ("\uf128", self._draw_help),
        }
        self._population: dict[str, int] = {}  # of a slider that is being dragged
        self._rate, self._frames, self._counting_since_s = "", 0, time.perf_counter()

    def add_first(self, name: str, icon: str, draw: Callable[[], None]) -> None:
        self.entries = {name: (icon, draw), **self.entries}

    def toggle(self, menu: str) -> None:
        self.open, self.are_hidden = None if self.open == menu else menu, False

    def toggle_hidden(self) -> None:
        self.are_hidden = not self.are_hidden

    def draw(self) -> list[widgets.Box]:
        """Returns the box of the open menu."""
        self._count_frame()
        if self.are_hidden:
            return []
        below_px = self._draw_bar() + px(6)
        if notice := self._session.notice:
            _draw_notice(notice, px(WIDTH_PX + 8) if self.open else 0, below_px)
        if self.open is None:
            return []
        with widgets.panel(self.open, (0, 0), (0, below_px), px(WIDTH_PX)):
            self.entries[self.open][1]()
            return [widgets.window_box()]

    def _count_frame(self) -> None:
        self._frames += 1
        if (seconds := time.perf_counter() - self._counting_since_s) >= 1:
            self._rate = f"{self._frames / seconds:.0f} fps"
            self._frames, self._counting_since_s = 0, self._counting_since_s + seconds

    def _draw_bar(self) -> float:
        source = self._session.source
        time_text, pace, *counts = status_fields(source)
        with widgets.spacing(imgui.StyleVar_.window_padding, 10, 7), widgets.panel("bar", (0, 0)):
            with widgets.font(TEXT_PX, bold=True):
                widgets.text(widgets.shortened(source.name, px(LONGEST_NAME_PX)), ACCENT)
            fields = {time_text: INK, pace: ACCENT if source.paused or source.speed != 1 else DIM}
            for words, colour in (fields | dict.fromkeys([*counts, self._rate], DIM)).items():
                imgui.same_line(spacing=px(12))
                widgets.text(words, colour)
            with widgets.font(SMALL_PX):
                self._draw_transport(source)
                menus = (menu for menu in self.entries if menu != "Play" or self._session.play)
                for index, menu in enumerate(menus):
                    imgui.same_line(spacing=px(4 if index else 12))
                    if widgets.button(f"{self.entries[menu][0]}  {menu}", on=self.open == menu):
                        self.toggle(menu)
            return imgui.get_window_height()

    def _draw_transport(self, source: Source) -> None:
        toggle_icon = PLAY_ICON if source.paused else PAUSE_ICON
        buttons = (
            (toggle_icon, "Pause or go on (Space)", source.toggle_pause),
            (STEP_ICON, "One tick (N)", source.step_once),
            (SLOWER_ICON, "Slower (-)", lambda: source.change_speed(-1)),
            (FASTER_ICON, "Faster (+)", lambda: source.change_speed(1)),
        )
        for index, (icon, hint, action) in enumerate(buttons):
            if index:
                imgui.same_line(spacing=px(4))
            if widgets.button(icon, width_px=px(28), hint=hint):
                action()

    def _draw_camera(self) -> None:
        session, widths = self._session, widgets.columns(2)
        for key, camera in CAMERA_KEYS.items():
            if widgets.button(
                camera.title(), on=session.rig.name == camera, width_px=next(widths), key=key
            ):
                session.use_camera(camera)
        if widgets.button("Reset", width_px=next(widths), key="0"):
            session.reset_camera()
        widgets.note("Most of them go to whatever you have clicked.")

    def _draw_layers(self) -> None:
        options = self._session.options
        for key, overlay in OVERLAY_KEYS.items():
            is_on = overlay in options.overlays
            if widgets.button(OVERLAY_TITLES[overlay], on=is_on, width_px=-1, key=key.upper()):
                options.toggle(overlay)

    def _draw_look(self) -> None:
        options = self._session.options
        for title, name, choices in (
            ("Light (L)", "light", LIGHTS),
            ("Quality", "quality", QUALITIES),
        ):
            widgets.heading(title)
            widths = widgets.columns(len(choices))
            for choice in choices:
                if widgets.button(
                    choice.title(), on=getattr(options, name) == choice, width_px=next(widths)
                ):
                    setattr(options, name, choice)

    def _draw_play(self) -> None:
        play, source = self._session.play, self._session.source
        assert play
        is_raining = self._session.frame.snapshot.is_raining
        for label, key, is_on, action in (
            (
                "Drop an obstacle",
                "O",
                play.tool == "obstacle",
                partial(play.toggle_tool, "obstacle"),
            ),
            (
                "Close or open a road",
                "F",
                play.tool == "closure",
                partial(play.toggle_tool, "closure"),
            ),
            ("Break a vehicle down", "B", False, play.break_down),
            ("Have an accident", "X", False, play.crash),
            ("Rain", "P", is_raining, play.toggle_rain),
        ):
            if widgets.button(label, on=is_on, width_px=-1, key=key):
                action()
        widths = widgets.columns(2)
        for label, action in (
            ("Clear obstacles", play.clear_obstacles),
            ("Repair roads", play.repair),
        ):
            if widgets.button(label, width_px=next(widths)):
                action()
        widgets.heading("Population")
        self._draw_population(play)
        if widgets.button("Remove everyone", width_px=-1):
            play.remove_all()
        widgets.heading("Speed")
        widths = widgets.columns(4)
        for label, speed in (("1x", 1.0), ("4x", 4.0), ("16x", 16.0), ("Max", math.inf)):
            if widgets.button(label, on=source.speed == speed, width_px=next(widths)):
                source.speed = speed
        widgets.note("Click a junction to force a phase or switch its signal plan.")

    def _draw_population(self, play: Commands) -> None:
        """A count takes effect when its slider is let go."""
        for kind, (count, most) in play.population().items():
            imgui.set_next_item_width(-1)
            flags = imgui.SliderFlags_.no_input.value
            shown = self._population.get(kind, count)
            is_moved, count = imgui.slider_int(f"##{kind}", shown, 0, most, f"%d {kind}", flags)
            if is_moved:
                self._population[kind] = count
            if kind in self._population and not imgui.is_item_active():
                play.set_population(kind, self._population.pop(kind))

    def _draw_help(self) -> None:
        with widgets.font(SMALL_PX + 1):
            for keys, meaning in HELP:
                widgets.text(keys, ACCENT)
                imgui.same_line(px(100))
                widgets.text(meaning)


def _draw_notice(notice: str, left_px: float, below_px: float) -> None:
    """A long one wraps, at the left, where the inspector does not hide it."""
    is_long = imgui.calc_text_size(notice).x > px(SHORT_NOTICE_PX)
    corner, width_px = ((0, 0), px(NOTICE_PX)) if is_long else ((0.5, 0), 0)
    with widgets.panel("notice", corner, (left_px, below_px), width_px):
        widgets.text(
            widgets.shortened(notice, NOTICE_LINES * px(NOTICE_PX)), ACCENT, wrapped=is_long
        )
