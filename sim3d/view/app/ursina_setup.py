"""Starts Ursina, 7 or 8, quietly and with none of its developer tools."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from panda3d.core import WindowProperties, load_prc_file_data

from sim3d.view.errors import ViewError
from sim3d.view.render.graphics import SAMPLES, hushed

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Ursina 8 has a bad escape in a string
    import ursina


def start_ursina(title: str, size_px: tuple[int, int], *, smooth_edges: bool) -> Any:
    if ursina.application.base is not None:
        raise ViewError("Ursina can open only one window in a process, and it has opened one")
    if smooth_edges:
        load_prc_file_data("sim3d", f"framebuffer-multisample true\nmultisamples {SAMPLES}")
    _ignore_the_users_script()
    ursina.application.print_info = ursina.application.print_warnings = False
    with hushed(), redirect_stdout(io.StringIO()):
        app = ursina.Ursina(
            title="sim3d",
            icon="",
            size=size_px,
            borderless=False,
            fullscreen=False,
            editor_ui_enabled=False,
        )
    ursina.application.hot_reloader.enabled = False
    ursina.window.input_entity.enabled = False  # F10 to F12
    ursina.window.editor_ui.enabled = False
    ursina.camera.ui_display_region.active = False
    ursina.mouse.traverse_target = None  # nothing here has a collider
    # Set only now, because Ursina would paste a level's name into Panda's configuration.
    app.win.request_properties(WindowProperties(title=title))
    return app


def _ignore_the_users_script() -> None:
    """Ursina would search the running script's folder, execute any settings file in it, and call
    whatever the script names `update` or `input`."""
    sys.modules["ursina.main"].__dict__["__main__"] = object()
    ursina.application.asset_folder = ursina.application.fonts_folder = Path(__file__).parent
    ursina.application.load_settings = lambda: None
