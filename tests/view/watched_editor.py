"""Runs `sim3d edit`, and prints a line of JSON about its window after every frame."""

import json
import sys
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from watched_window import buttons, spy, words

from sim3d import cli
from sim3d.view.application import ursina
from sim3d.view.panels import widgets
from sim3d.view.window import Viewer


def report(viewer):
    show, desk = viewer.display, viewer.desk
    if (wish := Path("screenshot")).exists():
        ursina.application.base.win.save_screenshot(wish.read_text())
        wish.unlink()
    last_frame = ursina.application.base.win.get_screenshot()
    pixels = np.asarray(memoryview(last_frame.get_ram_image_as("RGB")))[::97]
    origin, east = show.rig.viewpoint.pixels(np.array([[0, 0, 0], [1, 0, 0]]), show.city.size_px)
    return {
        "time": show.frame.snapshot.time,
        "camera": list(show.rig.viewpoint.at.round(2)),
        "aspect": ursina.camera.lens.get_aspect_ratio(),
        "contrast": float(pixels.std()),
        "origin": [*origin[:2], east[0] - origin[0]],  # its pixel, and the pixels in a metre
        "words": words,
        "buttons": buttons,
        "level": desk.workshop.document,
        "agents": list(
            zip(*(getattr(show.frame.snapshot, c).tolist() for c in ("id", "x", "y")), strict=True)
        ),
        "is_typing": imgui.get_io().want_text_input,
        "keys": sorted(key for key, held in ursina.held_keys.items() if held),
    }


def main(level):
    spy(imgui, "text_unformatted", 0)
    for control in ("button", "slider_int", "input_text"):
        spy(imgui, control, 0, is_button=True)
    spy(widgets, "write", 2)
    real_update = Viewer.update

    def update_and_report(viewer):
        words.clear()
        buttons.clear()
        real_update(viewer)
        print(json.dumps(report(viewer)), flush=True)

    Viewer.update = update_and_report
    cli.app(["edit", *filter(None, [level]), "--quality", "low"], standalone_mode=False)
    print(json.dumps({"digest": "closed"}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
