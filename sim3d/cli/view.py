"""`sim3d view`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sim3d import view as scene
from sim3d.cli import options
from sim3d.errors import suggestion


def _one_of(names: Iterable[str]) -> str:
    return f"One of: {', '.join(names)}."


def view(
    level: options.LevelName = options.DEFAULT_LEVEL,
    seed: options.Seed = 1,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    camera: Annotated[str, typer.Option(help=_one_of(scene.CAMERAS))] = "aerial",
    screenshot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save a PNG; needs no display.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(min=0, help="The simulated second to start from; by default, a busy one."),
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="The screenshot's.")] = "1280x720",
    light: Annotated[str, typer.Option(help=_one_of(scene.LIGHTS))] = "day",
    quality: Annotated[
        str | None,
        typer.Option(help=_one_of(scene.QUALITIES) + " By default, to suit the machine."),
    ] = None,
    overlays: Annotated[
        list[str] | None, typer.Option("--overlay", help=_one_of(scene.OVERLAYS) + " Repeatable.")
    ] = None,
    rays: Annotated[bool, typer.Option("--rays", help="Short for --overlay rays.")] = False,
    select: Annotated[
        str | None, typer.Option(help="Inspect an agent, by its id, or a junction, by its name.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="NAME=FILE", help="Use your glTF file, as in car=my.glb."),
    ] = None,
) -> None:
    """Fly round a level in 3D, or take a picture of it."""
    if camera not in scene.CAMERAS:
        raise ValueError(f"unknown camera {camera!r}; {suggestion(camera, scene.CAMERAS)}")
    if screenshot and screenshot.suffix.lower() != ".png":
        raise ValueError(f"{screenshot}: a screenshot's name ends in .png")
    if screenshot and not screenshot.parent.is_dir():
        raise ValueError(f"{screenshot}: there is no folder {screenshot.parent}")
    try:
        size_px, shown = _size(size), {*(overlays or ()), *["rays"] * rays}
        chosen = scene.Options(light, quality, shown, models=dict(map(_model, models or ())))
        if not screenshot:
            scene.require_display()
        simulation = options.start(level, seed, vehicles, pedestrians, settings)
        if at is None:
            from sim3d.cli.opening import run_until_busy

            run_until_busy(simulation)
        else:
            options.run_with_bar(simulation, at)
        junctions = [each.name for each in simulation.network.layout.junctions]
        is_id = select and select.isdecimal() and select not in junctions
        chosen.selected = int(str(select)) if is_id else select
        if screenshot:
            scene.screenshot(simulation, screenshot, camera, size_px, options=chosen)
        else:
            scene.show(simulation, camera, chosen)
    except scene.ViewError as error:
        raise ValueError(error) from None


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)):
        raise ValueError(f"--size takes a width and a height, such as 1920x1080, not {text!r}")
    size_px = int(sides[1]), int(sides[2])
    scene.check_size(size_px)
    return size_px


def _model(text: str) -> tuple[str, Path]:
    name, equals, file = (part.strip() for part in text.partition("="))
    if not (name and equals and file):
        raise ValueError(f"--model takes NAME=FILE, such as car=my.glb, not {text!r}")
    return name, Path(file).expanduser()
