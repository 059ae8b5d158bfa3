"""What `sim3d view` and `sim3d replay` have in common: a window, a screenshot or a film."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim3d import view
from sim3d.cli.progress import progress_bar
from sim3d.view.capture.film_settings import FilmSettings
from sim3d.view.options import check_choice

if TYPE_CHECKING:
    from sim3d.network import Layout
    from sim3d.recording import Recording
    from sim3d.simulation import Simulation


def _one_of(names: Iterable[str]) -> str:
    return f"One of: {', '.join(names)}."


Camera = Annotated[str, typer.Option(help=_one_of(view.CAMERAS))]
Screenshot = Annotated[
    Path | None,
    typer.Option(
        dir_okay=False, metavar="F.png", help="Save a picture, replacing any file of that name."
    ),
]
Record = Annotated[
    Path | None,
    typer.Option(
        dir_okay=False,
        metavar="FILE",
        help="Film an .mp4 of up to an hour, or a .gif of up to two minutes.",
    ),
]
Fps = Annotated[
    int | None,
    typer.Option(
        help="Frames a second: 4 to 120, by default 30; for a GIF, 4 to 50, by default 20."
    ),
]
Size = Annotated[
    str,
    typer.Option(
        metavar="WxH", help="Of the window, picture or film, in pixels; even, for an MP4."
    ),
]
Light = Annotated[str, typer.Option(help=_one_of(view.LIGHTS))]
Quality = Annotated[
    str | None, typer.Option(help=_one_of(view.QUALITIES) + " By default, to suit the machine.")
]
Overlays = Annotated[
    list[str] | None, typer.Option("--overlay", help=_one_of(view.OVERLAYS) + " Repeatable.")
]
Select = Annotated[
    str | None,
    typer.Option(metavar="WHO", help="Inspect an agent, by its id, or a junction, by its name."),
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model", metavar="NAME=FILE", help="Use your glTF file, as in car=my.glb. Repeatable."
    ),
]
Volume = Annotated[
    float | None,
    typer.Option(help=f"The window's sound, from 0 to 1; by default, {view.QUIET}. M mutes it."),
]


@dataclass
class Outlet:
    """Where the pictures go. It is checked when it is made, before a long run is begun."""

    camera: str
    screenshot: Path | None
    record: Path | None
    seconds: float | None
    fps: int | None
    speed: float | None
    size: tuple[int, int]
    volume: float | None

    def __post_init__(self) -> None:
        check_choice("camera", self.camera, view.CAMERAS)
        if self.screenshot and self.screenshot.suffix.lower() != ".png":
            raise ValueError(f"{self.screenshot}: a screenshot's name ends in .png")
        for path in filter(None, (self.screenshot, self.record)):
            if not path.parent.is_dir():
                raise ValueError(f"{path}: there is no folder {path.parent}")
        for name in ("seconds", "fps", "speed"):
            if getattr(self, name) is not None and not self.record:
                raise ValueError(f"--{name} is for a film; add --record, as in --record city.mp4")
        if self.volume is not None:
            view.check_volume(self.volume)
            if self.screenshot or self.record:
                raise ValueError("--volume is for the window; pictures and films are silent")
        if self.record:
            self._shoot(self.record, abs(self.speed or 1))

    def check_display(self) -> None:
        if not (self.screenshot or self.record):
            view.require_display()

    def present(
        self,
        subject: "Simulation | Recording",
        chosen: view.Options,
        usual_s: float,
        machine_files: Sequence[Path] = (),
    ) -> None:
        """A film is of `usual_s`, unless its seconds were given. A screenshot is of its start."""
        shoot = self.record and self._shoot(self.record, usual_s)
        if self.screenshot:
            view.screenshot(subject, self.screenshot, self.camera, self.size, options=chosen)
        if shoot:
            with progress_bar(shoot.seconds) as progress:
                view.film(
                    subject,
                    shoot.path,
                    shoot.seconds,
                    self.camera,
                    self.size,
                    chosen,
                    fps=self.fps,
                    speed=shoot.speed,
                    progress=progress,
                )
        elif not self.screenshot:
            volume = view.QUIET if self.volume is None else self.volume
            view.show(subject, self.camera, chosen, volume, self.size, machine_files=machine_files)

    def _shoot(self, path: Path, usual_s: float) -> FilmSettings:
        seconds = usual_s if self.seconds is None else self.seconds
        return FilmSettings(
            path, seconds, self.size, self.fps, 1.0 if self.speed is None else self.speed
        )


def selection(text: str | None, layout: "Layout") -> int | str | None:
    """A number is an agent's id, unless a junction has it for a name."""
    if text and text.isdecimal() and all(each.name != text for each in layout.junctions):
        return int(text)
    return text


def size_of(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7]\s*(\d{1,9})\s*", text)):
        raise ValueError(f"--size takes a width and a height, such as 1920x1080, not {text!r}")
    size_px = int(sides[1]), int(sides[2])
    view.check_size(size_px)
    return size_px


def models_of(texts: list[str] | None) -> dict[str, Path]:
    models = {}
    for text in texts or ():
        name, equals, file = (part.strip() for part in text.partition("="))
        if not (name and equals and file):
            raise ValueError(f"--model takes NAME=FILE, such as car=my.glb, not {text!r}")
        models[name] = Path(os.path.expanduser(file))  # noqa: PTH111  Path's raises for ~nobody
    return models
