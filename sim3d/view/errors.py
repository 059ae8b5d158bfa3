"""What can stop the view, each said in one line."""

import os
import sys


class ViewError(ValueError):
    """A window or a picture cannot be made. The message says what to do about it."""


def names_a_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def no_display() -> ViewError:
    return ViewError(
        "there is no display to open a window on; use `sim3d view --screenshot city.png`"
        " for a picture, or `sim3d run` to simulate without one"
    )


def no_opengl() -> ViewError:
    return ViewError(
        "drawing needs OpenGL 3.2, and none was found; update the graphics driver, or on Debian"
        " and Ubuntu run `apt install libgl1 libegl1 libgl1-mesa-dri libglx-mesa0`"
    )
