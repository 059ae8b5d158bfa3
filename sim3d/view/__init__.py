"""The 3D view. It mirrors a simulation or a recording, and decides nothing.

Importing this package loads neither Ursina nor Panda3D; the first picture or window does.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.view.capture.film_settings import FilmSettings
from sim3d.view.errors import ViewError, names_a_display, no_display
from sim3d.view.options import (
    CAMERAS,
    LIGHTS,
    OVERLAYS,
    QUALITIES,
    Options,
    check_choice,
    check_role_models,
)

if TYPE_CHECKING:
    from sim3d.editor import Editor
    from sim3d.recording import Recording
    from sim3d.simulation import Simulation
    from sim3d.view.playback.source import Source

__all__ = [
    "CAMERAS",
    "LIGHTS",
    "OVERLAYS",
    "QUALITIES",
    "Options",
    "ViewError",
    "check_size",
    "check_volume",
    "edit",
    "film",
    "require_display",
    "screenshot",
    "show",
]

LARGEST_PICTURE_PX = 4096
USUAL_SIZE = (1280, 720)
QUIET = 0.3


def require_display() -> None:
    """Raise `ViewError` if there is nowhere to open a window. Quick, so call it first."""
    if not names_a_display():
        raise no_display()


def show(
    simulation: Simulation | Recording,
    camera: str = "aerial",
    options: Options | None = None,
    volume: float = QUIET,
    size: tuple[int, int] = USUAL_SIZE,
    *,
    machine_files: Sequence[str | Path] = (),
) -> None:
    """Run the simulation, or play the recording, in a window, until the window is closed.

    F5 runs the `machine_files` again, and goes on with their charts and roles.
    """
    source = _source_of(simulation)
    options = _checked(source, camera, options)
    check_volume(volume)
    check_size(size)
    require_display()
    from sim3d.view.app.launch import watch

    watch(source, camera, options, volume, size, machine_files=machine_files)


def edit(editor: Editor, seed: int = 1, options: Options | None = None) -> None:
    """Work on a level in a window, until the window is closed."""
    require_display()
    from sim3d.view.app.launch import watch
    from sim3d.view.editing.edit_session import first_simulation

    watch(
        _source_of(first_simulation(editor, seed)),
        "top",
        options or Options(),
        QUIET,
        USUAL_SIZE,
        editor,
    )


def screenshot(
    simulation: Simulation | Recording,
    path: str | os.PathLike[str],
    camera: str = "aerial",
    size: tuple[int, int] = USUAL_SIZE,
    rays: bool = False,
    options: Options | None = None,
) -> None:
    """Draw the simulation or recording as it is now into a PNG or JPEG file. Needs no display."""
    source, target = _source_of(simulation), Path(path)
    options = _checked(source, camera, options)
    if target.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise ViewError(f"{target}: a screenshot's name must end in .png or .jpg")
    _check_picture(target, size)
    from sim3d.view.capture.picture import save_picture

    options = replace(options, overlays={*options.overlays, *["rays"] * rays})
    save_picture(source, target, camera, size, options)


def film(
    simulation: Simulation | Recording,
    path: str | os.PathLike[str],
    seconds: float,
    camera: str = "aerial",
    size: tuple[int, int] = USUAL_SIZE,
    options: Options | None = None,
    *,
    fps: int | None = None,
    speed: float = 1.0,
    progress: Callable[[float], object] = lambda seconds: None,
) -> None:
    """Film the next so many simulated seconds into an MP4 or GIF file. Needs no display.

    The simulation is left as `run(seconds)` would leave it. A recording moves on likewise, or
    back, if the speed is negative.
    """
    shoot = FilmSettings(Path(path), seconds, size, fps, speed)
    _check_picture(shoot.path, size)
    options = _checked(_source_of(simulation), camera, options)
    from sim3d.view.capture.filming import take_film

    take_film(simulation, shoot, camera, options, progress)


def check_size(size: tuple[int, int]) -> None:
    if not all(16 <= side <= LARGEST_PICTURE_PX for side in size):
        raise ViewError(
            f"each side of a picture or a window must be 16 to {LARGEST_PICTURE_PX} pixels"
        )


def check_volume(volume: float) -> None:
    if not 0 <= volume <= 1:
        raise ViewError(f"the volume must be from 0 to 1, not {volume:g}")


def _check_picture(target: Path, size: tuple[int, int]) -> None:
    if not target.parent.is_dir():
        raise ViewError(f"{target}: the folder {target.parent} does not exist")
    if target.is_dir():
        raise ViewError(f"{target}: cannot be written: it is a folder")
    check_size(size)


def _source_of(subject: Simulation | Recording) -> Source:
    from sim3d.simulation import Simulation
    from sim3d.view.playback.replay import Replay
    from sim3d.view.playback.source import Playback

    return Playback(subject) if isinstance(subject, Simulation) else Replay(subject)


def _checked(source: Source, camera: str, options: Options | None) -> Options:
    check_choice("camera", camera, CAMERAS)
    check_role_models(source.looks)
    options = options or Options()
    if isinstance(chosen := options.selected, str):
        check_choice("junction", chosen, [each.name for each in source.layout.junctions])
    elif chosen is not None:
        options = replace(options, selected=int(chosen))
        now = source.frame().snapshot
        if chosen not in [*now.id, *(each.id for each in now.obstacles)]:
            raise ViewError(f"nothing with id {chosen} is on the street at {now.time:g} s")
    return options
