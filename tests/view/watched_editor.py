"""Runs `sim3d edit`, and reports on every frame."""

import sys
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from spying import report, report_each_frame, rows

from sim3d import cli
from sim3d.view.app.ursina_setup import ursina
from sim3d.view.app.window import Viewer


def describe(session, _):
    if (wish := Path("screenshot")).exists():
        ursina.application.base.win.save_screenshot(wish.read_text())
        wish.unlink()
    viewer = next(each for each in ursina.scene.entities if isinstance(each, Viewer))
    origin, east = session.rig.viewpoint.pixels(
        np.array([[0, 0, 0], [1, 0, 0]]), session.city.size_px
    )
    now = session.frame.snapshot
    return {
        "time": now.time,
        "origin": [*origin[:2], east[0] - origin[0]],  # its pixel, and the pixels in a metre
        "level": viewer.toolbox.editing.document,
        "agents": rows(now.id, now.x, now.y),
        "is_typing": imgui.get_io().want_text_input,
    }


if __name__ == "__main__":
    report_each_frame(describe)
    cli.app(["edit", *filter(None, sys.argv[1:2]), "--quality", "low"], standalone_mode=False)
    report({"digest": "closed"})
