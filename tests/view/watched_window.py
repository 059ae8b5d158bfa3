"""Opens the real window on a level, and prints a line of JSON about it after every frame."""

import json
import sys

import numpy as np

from sim3d import Simulation, view
from sim3d.view.application import ursina
from sim3d.view.window import Viewer


def words_in(node):
    texts = node.find_all_matches("**/+TextNode")
    return [text.node().get_wtext() for text in texts if not text.is_hidden()]


def report(viewer):
    camera, window = ursina.camera, ursina.application.base.win
    last_frame = window.get_screenshot()
    pixels = np.asarray(memoryview(last_frame.get_ram_image_as("RGB"))).reshape(-1, 3)[::7]
    return {
        "time": viewer.playback.simulation.time,
        # Ursina's own camera, put back into the simulation's axes.
        "camera": list(camera.world_position.xzy),
        "forward": list(camera.forward.xzy),
        "aspect": camera.lens.get_aspect_ratio(),
        "words": words_in(viewer.city.overlay.root),
        "ray_pixels": int((np.abs(pixels - np.array([53, 224, 255])).max(axis=1) < 4).sum()),
        "contrast": float(pixels.std()),
        "keys": sorted(key for key, held in ursina.held_keys.items() if held),
    }


def update():
    raise AssertionError("Ursina has taken a script's function for its own")


def main(level):
    real_update = Viewer.update

    def update_and_report(viewer):
        real_update(viewer)
        print(json.dumps(report(viewer)), flush=True)

    Viewer.update = update_and_report
    simulation = Simulation(level)
    view.show(simulation)
    print(json.dumps({"closed_at": simulation.time, "digest": simulation.digest()}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
