"""Follow the redesign guide with a real mouse, and retake its picture.

From the top folder: `xvfb-run -s "-screen 0 1400x900x24" python -m docs.images.follow_guide`.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.view.drawing import editing


def put_on_a_diet(drawing):
    drawing.push("Select")
    drawing.click(-90, 0)
    for button in ("Fewer", "Turn", "Cycle", "Cycle", "Close-up"):
        drawing.push(button)


if __name__ == "__main__":
    with (
        TemporaryDirectory() as name,
        editing("road_diet_before", os.environ.copy(), Path(name), (1280, 720)) as drawing,
    ):
        put_on_a_diet(drawing)
        drawing.screenshot(shot := Path(name) / "shot.png")
        picture = Image.open(shot).convert("RGB").quantize(255)
        picture.save(Path(__file__).with_name("editor_section.png"))
