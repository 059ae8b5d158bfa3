"""The 3D view. It mirrors a simulation and decides nothing.

Importing this package loads neither Ursina nor Panda3D; the first picture or window does.
"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.view.errors import ViewError, names_a_display, no_display
from sim3d.view.options import CAMERAS, LIGHTS, OVERLAYS, QUALITIES, Options, check_choice

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

__all__ = [
    "CAMERAS",
    "LIGHTS",
    "OVERLAYS",
    "QUALITIES",
    "Options",
    "ViewError",
    "check_size",
    "require_display",
    "screenshot",
    "show",
]

LARGEST_PICTURE_PX = 4096


def require_display() -> None:
    """Raise `ViewError` if there is nowhere to open a window. Quick, so call it first."""
    if not names_a_display():
        raise no_display()


def show(simulation: Simulation, camera: str = "aerial", options: Options | None = None) -> None:
    """Run the simulation in a window, until the window is closed."""
    options = _checked(simulation, camera, options)
    require_display()
    from sim3d.view.playback import Playback
    from sim3d.view.window import run_window

    run_window(Playback(simulation), camera, options)


def screenshot(
    simulation: Simulation,
    path: str | os.PathLike[str],
    camera: str = "aerial",
    size: tuple[int, int] = (1280, 720),
    rays: bool = False,
    options: Options | None = None,
) -> None:
    """Draw the simulation as it is now into a PNG or JPEG file. Needs no display."""
    options, target = _checked(simulation, camera, options), Path(path)
    if target.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise ViewError(f"{target}: a screenshot's name must end in .png or .jpg")
    if not target.parent.is_dir():
        raise ViewError(f"{target}: the folder {target.parent} does not exist")
    check_size(size)
    from sim3d.view.picture import save_picture
    from sim3d.view.playback import Playback

    options = replace(options, overlays={*options.overlays, *["rays"] * rays})
    save_picture(Playback(simulation), target, camera, size, options)


def check_size(size: tuple[int, int]) -> None:
    if not all(16 <= side <= LARGEST_PICTURE_PX for side in size):
        raise ViewError(f"each side of a picture must be 16 to {LARGEST_PICTURE_PX} pixels")


def _checked(simulation: Simulation, camera: str, options: Options | None) -> Options:
    check_choice("camera", camera, CAMERAS)
    options = options or Options()
    if isinstance(chosen := options.selected, str):
        check_choice(
            "junction", chosen, [each.name for each in simulation.network.layout.junctions]
        )
    elif chosen is not None:
        options = replace(options, selected=int(chosen))
        now = simulation.snapshot()
        if chosen not in [*now.id, *(each.id for each in now.obstacles)]:
            raise ViewError(f"nothing with id {chosen} is on the street at {now.time:g} s")
    return options
