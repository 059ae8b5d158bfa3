"""What each key does."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sim3d.view.options import CAMERAS, OVERLAYS

if TYPE_CHECKING:
    from sim3d.view.panels.menus import Menus
    from sim3d.view.session.session import Show

FLIGHT_KEYS = (("w", "s"), ("d", "a"), ("e", "q"))  # ahead, right and up, each with its opposite
CAMERA_KEYS = {str(key): name for key, name in enumerate(CAMERAS, 1)}
OVERLAY_KEYS = dict(zip("rctukg", OVERLAYS, strict=True))
HELP = (
    ("Click", "Inspect an agent or a junction"),
    ("Tab", "Go to whoever it waits for"),
    ("Backspace", "Close the inspector"),
    ("W A S D", "Fly; with Shift, faster"),
    ("Q  E", "Down, up"),
    ("Drag", "Look around, orbit or pan"),
    ("Wheel", "Move in and out"),
    ("1 to 9, 0", "Cameras, reset"),
    ("Space", "Pause"),
    ("N", "Step one tick"),
    ("+  -", "Faster, slower"),
    ("J  Arrows", "In a replay: turn round, skip"),
    ("R  C", "Rays, colours by state"),
    ("T  U", "Traffic density, road quality"),
    ("K  G", "Street names, plots"),
    ("L", "Day, dusk, night"),
    ("O", "Drop an obstacle"),
    ("B  X", "Breakdown, accident"),
    ("P", "Start or stop the rain"),
    ("Delete", "Remove what is selected"),
    ("M", "Mute"),
    ("F4", "The editor"),
    ("F2", "Hide the menus"),
    ("H", "This help"),
    ("Esc", "Quit"),
)


def key_actions(show: Show, menus: Menus) -> dict[str, Callable[[], object]]:
    """By Ursina's names for the keys."""
    source = show.source
    actions: dict[str, Callable[[], object]] = {
        "space": source.toggle_pause,
        **dict.fromkeys(("n", "n hold"), source.step_once),
        **dict.fromkeys(("+", "="), partial(source.change_speed, 1)),
        "-": partial(source.change_speed, -1),
        **{key: partial(show.use_camera, name) for key, name in CAMERA_KEYS.items()},
        **dict.fromkeys(("0", "home"), show.reset_camera),
        **{key: partial(show.options.toggle, name) for key, name in OVERLAY_KEYS.items()},
        "l": show.options.next_light,
        "tab": show.select_blocker,
        "backspace": partial(show.select, None),
        **dict.fromkeys(("h", "f1"), partial(menus.toggle, "Help")),
        "f2": menus.toggle_hidden,
    }
    if play := show.play:
        actions |= {"o": play.toggle_dropping, "b": play.break_down, "x": play.crash}
        actions |= {"p": play.toggle_rain, "delete": play.remove}
    return actions
