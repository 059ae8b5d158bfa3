"""Opens the real window on a recording, and prints a line of JSON about it after every frame."""

import json
import sys

import numpy as np
from imgui_bundle import imgui
from watched_window import buttons, spy, words

from sim3d import view
from sim3d.recording import Recording
from sim3d.view.application import ursina
from sim3d.view.panels import widgets
from sim3d.view.window import Viewer


def report(viewer):
    show, picture = viewer.display, ursina.application.base.win.get_screenshot()
    middles = show.frame.poses().places + np.array([0, 0, 0.8])
    places = show.rig.viewpoint.pixels(middles, show.city.size_px)[:, :2].round()
    bar = imgui.internal.find_window_by_name("scrubber").rect()
    return {
        "time": show.frame.time,
        "camera": list(ursina.camera.world_position),
        "aspect": ursina.camera.lens.get_aspect_ratio(),
        "words": words,
        "buttons": buttons,
        "scrubber": bar.max.x,
        "agents": list(zip(show.frame.snapshot.id.tolist(), places.tolist(), strict=True)),
        "contrast": float(np.asarray(memoryview(picture.get_ram_image()))[::29].std()),
        "keys": sorted(key for key, held in ursina.held_keys.items() if held),
    }


def main(folder, start_s):
    spy(imgui, "text_unformatted", 0)
    spy(imgui, "button", 0, is_button=True)
    spy(imgui, "invisible_button", 0, is_button=True)
    spy(widgets, "write", 2)
    real_update = Viewer.update

    def update_and_report(viewer):
        words.clear()
        buttons.clear()
        real_update(viewer)
        print(json.dumps(report(viewer)), flush=True)

    Viewer.update = update_and_report
    with Recording(folder) as recording:
        recording.seek(start_s)
        view.show(recording, options=view.Options(quality="low"))
    print(json.dumps({"closed_at": recording.time, "digest": None}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
