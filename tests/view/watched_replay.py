"""Opens the real window on a recording, and prints a line of JSON about it after every frame."""

import json
import sys
from functools import cache

import numpy as np
from imgui_bundle import imgui

from sim3d import view
from sim3d.recording import Recording
from sim3d.view.panels import widgets
from sim3d.view.showing import Show


@cache
def spies():
    """Not before the window opens: they import Ursina, and when that happens matters to sound."""
    import watched_window

    watched_window.spy(imgui, "text_unformatted", 0)
    watched_window.spy(widgets, "write", 2)
    for name in ("button", "invisible_button"):
        watched_window.spy(imgui, name, 0, is_button=True)
    return watched_window


def advance_and_report(show, *arguments, advance=Show.advance):
    ursina, words, buttons = spies().ursina, spies().words, spies().buttons
    words.clear()
    buttons.clear()
    advance(show, *arguments)
    picture = ursina.application.base.win.get_screenshot()
    middles = show.frame.poses().places + np.array([0, 0, 0.8])
    places = show.rig.viewpoint.pixels(middles, show.city.size_px)[:, :2].round()
    report = {
        "time": show.frame.time,
        "camera": list(ursina.camera.world_position),
        "aspect": ursina.camera.lens.get_aspect_ratio(),
        "words": words,
        "buttons": buttons,
        "scrubber": imgui.internal.find_window_by_name("scrubber").rect().max.x,
        "agents": list(zip(show.frame.snapshot.id.tolist(), places.tolist(), strict=True)),
        "contrast": float(np.asarray(memoryview(picture.get_ram_image()))[::29].std()),
        "keys": sorted(key for key, held in ursina.held_keys.items() if held),
    }
    print(json.dumps(report), flush=True)


if __name__ == "__main__":
    Show.advance = advance_and_report
    with Recording(sys.argv[1]) as recording:
        recording.seek(float(sys.argv[2]))
        view.show(recording, options=view.Options(quality="low"))
    print(json.dumps({"closed_at": recording.time, "digest": None}), flush=True)
