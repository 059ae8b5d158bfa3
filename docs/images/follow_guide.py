"""Follow the editor's guide with a real mouse, and retake its pictures.

From the top folder: `xvfb-run -s "-screen 0 1400x900x24" python -m docs.images.follow_guide`.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.view.drawing import editing


def follow(drawing, take):
    drawing.draw((-125, 0), (125, 2))
    drawing.click(0, -120)
    drawing.point_at(3, 120)
    take("editor_road")
    drawing.click(3, 120)
    drawing.draw((0, 80), (80, 82))
    drawing.draw((80, 80), (82, 0))
    drawing.push("Select")
    drawing.click(0, 0)
    drawing.push("Signal")
    take("editor_junction")
    drawing.click(-80, 0)
    drawing.type("High Street", field="Name")
    drawing.push("More")
    for strip in ("Cycle", "Cycle", "Median"):
        drawing.push(strip)
    drawing.push("cycle_lane strip", 1)
    drawing.point_at(-30, 40)
    take("editor_section")
    for tool in ("Bus stop", "Bus line"):
        drawing.push(tool)
        drawing.click(-70, -11)
        drawing.click(-5, -70)
    drawing.press("Return")
    drawing.push("Run")
    drawing.press("1", "F4", "plus", "plus")
    drawing.window.until(lambda frame: frame["time"] > 30)
    drawing.press("minus", "minus")
    take("editor_town")
    drawing.press("F4")
    drawing.push("Save")
    drawing.type("my_town")


def main():
    with (
        TemporaryDirectory() as name,
        editing("", os.environ.copy(), Path(name), (1280, 720)) as window,
    ):

        def take(picture):
            window.screenshot(shot := Path(name) / "shot.png")
            Image.open(shot).convert("RGB").quantize(255).save(
                Path(__file__).with_name(f"{picture}.png")
            )

        follow(window, take)
        print((Path(name) / "my_town.toml").read_text())


if __name__ == "__main__":
    main()
