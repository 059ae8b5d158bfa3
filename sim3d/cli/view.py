"""`sim3d view`."""

from pathlib import Path
from typing import Annotated

import typer

from sim3d import view as scene
from sim3d.cli import options
from sim3d.errors import suggestion


def view(
    level: options.LevelName = options.DEFAULT_LEVEL,
    seed: options.Seed = 1,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    camera: Annotated[str, typer.Option(help=f"One of: {', '.join(scene.CAMERAS)}.")] = "aerial",
    screenshot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save a PNG; needs no display.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(min=0, help="The simulated second to start from; by default, a busy one."),
    ] = None,
    rays: Annotated[bool, typer.Option("--rays", help="Show rays in the screenshot.")] = False,
) -> None:
    """Fly round a level in 3D, or take a picture of it."""
    if camera not in scene.CAMERAS:
        raise ValueError(f"unknown camera {camera!r}; {suggestion(camera, scene.CAMERAS)}")
    if screenshot and screenshot.suffix.lower() != ".png":
        raise ValueError(f"{screenshot}: a screenshot's name ends in .png")
    if screenshot and not screenshot.parent.is_dir():
        raise ValueError(f"{screenshot}: there is no folder {screenshot.parent}")
    try:
        if not screenshot:
            scene.require_display()
        simulation = options.start(level, seed, vehicles, pedestrians, settings)
        if at is None:
            from sim3d.cli.opening import run_until_busy

            run_until_busy(simulation)
        else:
            options.run_with_bar(simulation, at)
        if screenshot:
            scene.screenshot(simulation, screenshot, camera=camera, rays=rays)
        else:
            scene.show(simulation, camera=camera)
    except scene.ViewError as error:
        raise ValueError(error) from None
