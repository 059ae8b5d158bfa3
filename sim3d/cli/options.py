"""What the commands that start a simulation have in common."""

import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim3d.errors import printable

if TYPE_CHECKING:
    from sim3d.machines import Chart, Role
    from sim3d.simulation import Simulation

DEFAULT_LEVEL = "four_blocks"


class UnitSystem(StrEnum):
    METRIC = "metric"
    US = "us"
    UK = "uk"


UnitsName = Annotated[
    UnitSystem | None,
    typer.Option(
        "--units",
        case_sensitive=False,
        help="km/h and metres, mph and feet, or mph and metres; by default as the speed signs.",
    ),
]
LevelName = Annotated[
    str, typer.Argument(help="A bundled level's name, a TOML file, or a file that import reads.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same run.")]
Vehicles = Annotated[
    int | None, typer.Option(min=0, help="How many vehicles to hold; by default, the level's.")
]
Pedestrians = Annotated[
    int | None, typer.Option(min=0, help="How many people to hold; by default, the level's.")
]
ForceFolder = Annotated[
    bool, typer.Option("--force", help="Replace other files that are in the way in --out.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes; by default, one for each core.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Replace a value of the level, such as settings.speed_limit_kmh=30. Repeatable.",
    ),
]
MachineFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--machines",
        metavar="FILE.py",
        help="Run this Python file, and use the charts and roles in its `machines`. Repeatable.",
    ),
]


def machines_of(files: list[Path] | None) -> "list[Chart | Role]":
    """Load them, and say on standard error what the chart check finds."""
    if not files:
        return []
    from sim3d.machines.cast import Cast, load_machines

    machines = load_machines(*files)
    for finding in Cast(machines).findings():
        print(f"sim3d: chart check: {printable(finding)}", file=sys.stderr)
    return machines


def start(
    level: str,
    seed: int,
    vehicles: int | None,
    pedestrians: int | None,
    settings: list[str] | None,
    machine_files: list[Path] | None,
) -> "Simulation":
    from sim3d.importers import open_level

    loaded = open_level(level, dict(map(setting, settings or ())))

    machines = machines_of(machine_files)
    from sim3d.simulation import Simulation

    return Simulation(loaded, seed, vehicles=vehicles, pedestrians=pedestrians, machines=machines)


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
