"""Opens the real window on a level, and prints a line of JSON about it after every frame."""

import json
import sys

import numpy as np
from imgui_bundle import imgui

from sim3d import Simulation, view
from sim3d.view.application import ursina
from sim3d.view.panels import widgets
from sim3d.view.window import Viewer

words, buttons = [], {}


def spy(module, name, argument, *, is_button=False):
    """Note the words that a function is given to draw, and where a button is."""
    real = getattr(module, name)

    def noted(*arguments):
        result, text = real(*arguments), arguments[argument]
        words.append(text)
        if is_button:
            middle = (imgui.get_item_rect_min() + imgui.get_item_rect_max()) / 2
            buttons.setdefault(text.split("  ")[-1], []).append((middle.x, middle.y))
        return result

    setattr(module, name, noted)


def report(viewer):
    camera, window, show = ursina.camera, ursina.application.base.win, viewer.display
    last_frame = window.get_screenshot()
    pixels = np.asarray(memoryview(last_frame.get_ram_image_as("RGB"))).reshape(-1, 3)[::7]
    now, simulation = show.frame.snapshot, show.source.simulation
    middles = show.frame.poses().places + np.array([0, 0, 0.8])
    places = show.rig.viewpoint.pixels(middles, show.city.size_px)[:, :2].round()
    columns = now.id, now.kind, now.state, now.blocked_by, places
    signals = simulation.controller("centre")
    return {
        "time": simulation.time,
        # Ursina's own camera, put back into the simulation's axes.
        "camera": list(camera.world_position.xzy),
        "forward": list(camera.forward.xzy),
        "aspect": camera.lens.get_aspect_ratio(),
        "words": words,
        "buttons": buttons,
        "agents": list(zip(*(column.tolist() for column in columns), strict=True)),
        "obstacles": [(each.id, each.x, each.y) for each in now.obstacles],
        "rain": now.is_raining,
        "signals": (signals.plan, signals.phase),
        "ray_pixels": int((np.abs(pixels - np.array([53, 224, 255])).max(axis=1) < 4).sum()),
        "contrast": float(pixels.std()),
        "brightness": float(pixels.mean()),
        "keys": sorted(key for key, held in ursina.held_keys.items() if held),
    }


def update():
    raise AssertionError("Ursina has taken a script's function for its own")


def main(level, start_s):
    spy(imgui, "text_unformatted", 0)
    spy(imgui, "button", 0, is_button=True)
    spy(imgui, "slider_int", 0, is_button=True)
    spy(widgets, "write", 2)
    real_update = Viewer.update

    def update_and_report(viewer):
        words.clear()
        buttons.clear()
        real_update(viewer)
        print(json.dumps(report(viewer)), flush=True)

    Viewer.update = update_and_report
    simulation = Simulation(level)
    simulation.run(start_s)
    view.show(simulation, options=view.Options(quality="low"))
    print(json.dumps({"closed_at": simulation.time, "digest": simulation.digest()}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
