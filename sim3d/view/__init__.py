"""The 3D view. It mirrors a simulation and decides nothing.

Importing this package loads neither Ursina nor Panda3D; the first picture or window does.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.errors import suggestion
from sim3d.view.errors import ViewError, names_a_display, no_display

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

__all__ = ["CAMERAS", "ViewError", "require_display", "screenshot", "show"]

CAMERAS = ("aerial", "street", "overview")
LARGEST_PICTURE_PX = 4096


def require_display() -> None:
    """Raise `ViewError` if there is nowhere to open a window. Quick, so call it first."""
    if not names_a_display():
        raise no_display()


def show(simulation: Simulation, camera: str = "aerial") -> None:
    """Run the simulation in a window, until the window is closed."""
    _check_camera(camera)
    require_display()
    from sim3d.view.window import run_window

    run_window(simulation, camera)


def screenshot(
    simulation: Simulation,
    path: str | os.PathLike[str],
    camera: str = "aerial",
    size: tuple[int, int] = (1280, 720),
    rays: bool = False,
) -> None:
    """Draw the simulation as it is now into a PNG or JPEG file. Needs no display."""
    _check_camera(camera)
    target = Path(path)
    if target.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise ViewError(f"{target}: a screenshot's name must end in .png or .jpg")
    if not target.parent.is_dir():
        raise ViewError(f"{target}: the folder {target.parent} does not exist")
    if not all(16 <= side <= LARGEST_PICTURE_PX for side in size):
        raise ViewError(f"each side of a screenshot must be 16 to {LARGEST_PICTURE_PX} pixels")
    from sim3d.view.picture import save_picture

    save_picture(simulation, target, camera, size, rays)


def _check_camera(camera: str) -> None:
    if camera not in CAMERAS:
        raise ViewError(f"there is no camera {camera!r}; {suggestion(camera, CAMERAS)}")
