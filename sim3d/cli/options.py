"""What the commands that start a simulation have in common."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

DEFAULT_LEVEL = "four_blocks"
SECONDS_PER_UPDATE = 10.0

LevelName = Annotated[
    str, typer.Argument(help="A bundled level's name, a TOML file, or a file that import reads.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same run.")]
Vehicles = Annotated[int | None, typer.Option(min=0, help="How many vehicles to hold.")]
Pedestrians = Annotated[int | None, typer.Option(min=0, help="How many people to hold.")]
ForceFolder = Annotated[
    bool, typer.Option("--force", help="Replace other files that are in the way in --out.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Replace a value of the level, such as settings.speed_limit_kmh=30.",
    ),
]


def start(
    level: str, seed: int, vehicles: int | None, pedestrians: int | None, settings: list[str] | None
) -> "Simulation":
    from sim3d.importers import open_level

    loaded = open_level(level, dict(map(setting, settings or ())))

    from sim3d.simulation import Simulation

    return Simulation(loaded, seed, vehicles=vehicles, pedestrians=pedestrians)


def command_line() -> str:
    return shlex.join(["sim3d", *sys.argv[1:]])


def setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise ValueError(f"--set takes KEY=VALUE, not {text!r}")
    from sim3d.level.toml import parse_toml

    try:
        return key, parse_toml(f"value = {value}")["value"]
    except ValueError:
        return key, value  # a word needs no quotes


@contextmanager
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with how much is done. The bar shows on a terminal only."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Simulating", total=total)
        yield lambda done: bar.update(task, completed=done)


def run_with_bar(simulation: "Simulation", seconds: float) -> None:
    from sim3d.study.striding import strides

    with progress_bar(seconds) as progress:
        for _ in strides(simulation, seconds, SECONDS_PER_UPDATE):
            progress(simulation.time)
        progress(simulation.time)
