"""For the scripts that open a real window: prints a line of JSON about it after every frame."""

import json

import numpy as np
from imgui_bundle import imgui

from sim3d.view.panels import widgets
from sim3d.view.session.session import Session

words, buttons = [], {}


def report_each_frame(describe):
    """`describe` is given the session and its window's pixels, and adds to every report."""
    advance = Session.advance
    _spy(imgui, "text_unformatted", 0)
    _spy(widgets, "write", 2)
    for control in ("button", "invisible_button", "slider_int", "input_text"):
        _spy(imgui, control, 0, is_button=True)

    def advance_and_report(session, *arguments):
        # Not before the window opens, as when Ursina is imported matters to sound.
        from sim3d.view.app.ursina_setup import ursina

        words.clear()
        buttons.clear()
        advance(session, *arguments)
        last_frame = ursina.application.base.win.get_screenshot().get_ram_image_as("RGB")
        pixels = np.asarray(memoryview(last_frame)).reshape(-1, 3)[::7]
        common = {
            # Ursina's own camera, put back into the simulation's axes.
            "camera": list(ursina.camera.world_position.xzy),
            "forward": list(ursina.camera.forward.xzy),
            "aspect": ursina.camera.lens.get_aspect_ratio(),
            "words": words,
            "buttons": buttons,
            "contrast": float(pixels.std()),
            "keys": sorted(key for key, held in ursina.held_keys.items() if held),
        }
        report(common | describe(session, pixels))

    Session.advance = advance_and_report


def report(facts):
    print(json.dumps(facts), flush=True)


def rows(*columns):
    return list(zip(*(column.tolist() for column in columns), strict=True))


def agents_pixels(session):
    middles = session.frame.poses().places + np.array([0, 0, 0.8])
    return session.rig.viewpoint.pixels(middles, session.city.size_px)[:, :2].round()


def _spy(module, name, argument, *, is_button=False):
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
