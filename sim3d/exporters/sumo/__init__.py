"""A level as a scenario that SUMO runs: a configuration, a net, routes and bus stops."""

import os
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from sim3d.exporters.sumo.buses import add_buses, bus_stops
from sim3d.exporters.sumo.demand import Demand
from sim3d.exporters.sumo.documents import add, write
from sim3d.exporters.sumo.net import Net
from sim3d.exporters.sumo.omissions import omissions
from sim3d.exporters.sumo.people import People
from sim3d.exporters.sumo.population import add_population
from sim3d.exporters.sumo.programs import program
from sim3d.exporters.sumo.traffic import add_traffic
from sim3d.files import put_in_place, scratch_folder
from sim3d.garbage import no_garbage_collection
from sim3d.level import Level
from sim3d.network import Network, build_network

MAX_AGENT_HOURS = 50_000  # of the population, whose routes are written out in full
MAX_SEED = 2**31 - 1
# The option that names each file, by the end of its name.
PARTS = {".net.xml": "net-file", ".rou.xml": "route-files", ".add.xml": "additional-files"}


def export_sumo(
    level: Level,
    path: Path,
    *,
    seconds: float | None = None,
    seed: int = 1,
    force: bool = False,
    network: Network | None = None,
) -> list[str]:
    """Write a `.sumocfg` with its files beside it, and return notes on what SUMO cannot take.

    The run lasts for `seconds`, or else for the level's `run_s`. `seed` draws the routes.
    """
    seconds = level.settings.run_s if seconds is None else seconds
    _check(level, path, seconds, seed)
    program("netconvert")
    network = network or build_network(level)
    with scratch_folder(path.parent, known_as=path) as scratch, no_garbage_collection():
        net = Net(level, network, scratch / "scenario.net.xml")
        demand = Demand(net, seconds, seed)
        add_population(demand)
        add_traffic(demand)
        add_buses(demand)
        People(demand).add_all()
        write(demand.finished(), scratch / "scenario.rou.xml")
        write(bus_stops(net), scratch / "scenario.add.xml")
        write(_configuration(level, path.stem, seconds, seed), scratch / "scenario.sumocfg")
        files = {scratch / f"scenario{end}": path.with_name(path.stem + end) for end in PARTS}
        _put_in_place(files | {scratch / "scenario.sumocfg": path}, force)
    return omissions(level, network, demand.lost)


def _check(level: Level, path: Path, seconds: float, seed: int) -> None:
    if "," in path.name or path.name != path.name.strip():
        raise ValueError(f"{path}: SUMO cannot read a name with a comma, or a space at one end")
    if not 0 < seconds <= 1e9:
        raise ValueError(f"the run must last above 0 and at most 1e9 seconds, not {seconds:g}")
    if not 0 <= seed <= MAX_SEED:
        raise ValueError(f"SUMO's seed is a whole number from 0 to {MAX_SEED}, not {seed}")
    agents = level.population.vehicles + level.population.pedestrians
    if agents * seconds / 3600 > MAX_AGENT_HOURS:
        most_s = MAX_AGENT_HOURS * 3600 // agents
        cause = f"routes for a population of {agents:,} can last at most {most_s:,} s"
        raise ValueError(f"{level.source}: {cause}; give fewer --seconds")


def _configuration(level: Level, stem: str, seconds: float, seed: int) -> Element:
    document = Element("configuration")
    sections: dict[str, dict[str, Any]] = {
        "input": {option: stem + end for end, option in PARTS.items()},
        "time": {"begin": 0, "end": float(seconds), "step-length": level.settings.tick_s},
        "random_number": {"seed": seed},
    }
    for section, options in sections.items():
        group = add(document, section)
        for option, value in options.items():
            add(group, option, value=value)
    return document


def _put_in_place(files: dict[Path, Path], force: bool) -> None:
    """No file is replaced unless all of them may be."""
    for finished, target in files.items():
        if target.is_dir():
            raise ValueError(f"{target}: is a folder")
        if target.exists() and not force and target.read_bytes() != finished.read_bytes():
            raise ValueError(f"{target}: exists already; add --force to replace it")
    for finished, target in files.items():
        put_in_place(finished, Path(os.path.realpath(target)))
