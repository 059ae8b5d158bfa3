"""Runs a level's streets and population in SUMO."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import psutil
import traci
from sumo import SUMO_HOME
from sumolib.miscutils import getFreeSocketPort

from benchmarks.sumo_files import write_routes, write_streets
from sim3d.level import Level
from sim3d.network.signals.timing import DEFAULT_GREEN_S


class Outcome(NamedTuple):
    """What became of a run."""

    vehicle_km: float
    mean_vehicles: float
    teleports: int
    collisions: int
    jammed_people: int  # who were let walk through whatever was in their way


class RunningSumo:
    """Its own process, which is left alone while it runs and is asked questions in between."""

    def __init__(self, connection: Any, pid: int) -> None:
        self._connection, self._process = connection, psutil.Process(pid)

    def run(self, seconds: float) -> float:
        """Returns the CPU seconds that it took."""
        until, before = self._connection.simulation.getTime() + seconds, self._cpu_s()
        self._connection.simulationStep(until)
        return self._cpu_s() - before

    def speeds(self) -> tuple[list[float], list[float]]:
        vehicles, people = (
            [sort.getSpeed(agent) for agent in sort.getIDList()]
            for sort in (self._connection.vehicle, self._connection.person)
        )
        return vehicles, people

    def _cpu_s(self) -> float:
        return float(sum(self._process.cpu_times()[:2]))


class SumoCity:
    """SUMO's input files for a level, in a folder."""

    def __init__(self, level: Level, seconds: int, seed: int, folder: Path) -> None:
        self._level, self._seed, self._folder = level, seed, folder
        write_streets(level, folder)
        files = ["--node-files", "nodes.xml", "--edge-files", "edges.xml", "-o", "city.net.xml"]
        rules = ["--crossings.guess", "--no-turnarounds.except-deadend"]
        rules += ["--tls.green.time", f"{DEFAULT_GREEN_S:.0f}"]
        rules += ["--lefthand"] * (level.settings.drive == "left")
        self._call(_command("netconvert", *files, *rules))
        write_routes(level, folder / "city.net.xml", seconds, random.Random(seed))

    @contextmanager
    def started(self, *options: Any) -> Iterator[RunningSumo]:
        port = getFreeSocketPort()
        command = self._sumo(*options, "--remote-port", port)
        with subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL) as process:
            try:
                with redirect_stdout(None):  # it tells of each try
                    connection = traci.connect(port, 600, proc=process, waitBetweenRetries=0.1)
                yield RunningSumo(connection, process.pid)
            finally:
                process.kill()

    def outcome(self, seconds: int, *options: Any) -> Outcome:
        """Distance is summed from speeds, so a teleport adds none."""
        outputs = ["--summary-output", "steps.xml", "--statistic-output", "statistics.xml"]
        outputs += ["--summary-output.period", "1"]
        checks = ["--collision.check-junctions", "--collision.action", "warn"]
        checks += ["--collision.mingap-factor", "0"]  # only bodies that overlap, as in sim3d
        self._call(self._sumo("--end", seconds, *options, *outputs, *checks))
        steps = [
            (int(step.attrib["running"]), max(float(step.attrib["meanSpeed"]), 0))
            for step in ElementTree.parse(self._folder / "steps.xml").iter("step")
        ]
        totals = {
            each.tag: each.attrib
            for each in ElementTree.parse(self._folder / "statistics.xml").getroot()
        }
        return Outcome(
            vehicle_km=sum(count * speed for count, speed in steps) / 1000,
            mean_vehicles=sum(count for count, _ in steps) / len(steps),
            teleports=int(totals["teleports"]["total"]),
            collisions=int(totals["safety"]["collisions"]),
            jammed_people=int(totals["persons"]["jammed"]),
        )

    def _sumo(self, *options: Any) -> list[str]:
        files = ["--net-file", "city.net.xml", "--route-files", "routes.xml"]
        files.append("--ignore-route-errors")  # on a real map, a few sidewalks do not join up
        clock = ["--step-length", self._level.settings.tick_s, "--no-step-log"]
        return _command("sumo", *files, *clock, "--seed", self._seed, *options)

    def _call(self, command: list[str]) -> None:
        subprocess.run(command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


def _command(program: str, *arguments: Any) -> list[str]:
    return [str(each) for each in (Path(SUMO_HOME, "bin", program), "--no-warnings", *arguments)]
