"""What each key does."""

from collections.abc import Callable
from functools import partial

from sim3d.view.keymap import CAMERA_KEYS, OVERLAY_KEYS
from sim3d.view.panels.menus import Menus
from sim3d.view.render.mesh import Floats
from sim3d.view.session.session import Session


def key_actions(
    session: Session, menus: Menus, pointed_at: Callable[[], Floats | None]
) -> dict[str, Callable[[], object]]:
    """By Ursina's names for the keys. `pointed_at` gives the ground under the pointer."""
    source = session.source
    actions: dict[str, Callable[[], object]] = {
        "space": source.toggle_pause,
        **dict.fromkeys(("n", "n hold"), source.step_once),
        **dict.fromkeys(("+", "="), partial(source.change_speed, 1)),
        "-": partial(source.change_speed, -1),
        **{key: partial(session.use_camera, name) for key, name in CAMERA_KEYS.items()},
        **dict.fromkeys(("0", "home"), session.reset_camera),
        **{key: partial(session.options.toggle, name) for key, name in OVERLAY_KEYS.items()},
        "l": session.options.next_light,
        "tab": session.select_blocker,
        "backspace": partial(session.select, None),
        **dict.fromkeys(("h", "f1"), partial(menus.toggle, "Help")),
        "f2": menus.toggle_hidden,
    }
    if play := session.play:
        actions |= {
            "o": partial(play.toggle_tool, "obstacle"),
            "b": play.break_down,
            "x": play.crash,
        }
        actions |= {"p": play.toggle_rain, "delete": play.remove}
        actions["f"] = lambda: play.toggle_closure(pointed_at())
    return actions
