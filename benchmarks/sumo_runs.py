"""Runs a scenario in SUMO: one of its own, or a level's export."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from xml.etree import ElementTree

import psutil
import traci
from sumolib.miscutils import getFreeSocketPort

from sim3d.exporters.sumo import export_sumo
from sim3d.exporters.sumo.documents import add, write
from sim3d.exporters.sumo.programs import environment, program
from sim3d.importers.sumo.scenario import elements, read_scenario
from sim3d.level import Level

MOST_ASKED = 200  # agents of each sort, since every question takes a round trip
_OF_OUTPUT = ("output", "log", "dump", "gui", "verbose")  # in an option's name
_ONLY_MEASURES = ("edgeData", "laneData")


class Crowd(NamedTuple):
    """Those on the street at one moment. Parked vehicles are left out."""

    number: float
    speed_mps: float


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
        self._time_s, self._chance = connection.simulation.getTime(), random.Random(1)
        self.step_s: float = connection.simulation.getDeltaT()

    def run(self, seconds: float) -> float:
        """Returns the CPU seconds that it took."""
        self._time_s, before = self._time_s + seconds, self._cpu_s()
        self._connection.simulationStep(self._time_s)
        return self._cpu_s() - before

    def crowds(self) -> tuple[Crowd, Crowd]:
        vehicles, people = self._connection.vehicle, self._connection.person
        return self._crowd(vehicles, vehicles.isStoppedParking), self._crowd(
            people, people.getVehicle
        )

    def _crowd(self, sort: Any, is_off_street: Any) -> Crowd:
        everyone = sort.getIDList()
        asked = self._chance.sample(everyone, min(len(everyone), MOST_ASKED))
        speeds = [sort.getSpeed(agent) for agent in asked if not is_off_street(agent)]
        return Crowd(len(everyone) * len(speeds) / max(len(asked), 1), fmean(speeds or [0]))

    def _cpu_s(self) -> float:
        return float(sum(self._process.cpu_times()[:2]))


class SumoScenario:
    """A configuration that writes no output, in a folder of its own."""

    def __init__(self, configuration: Path, begin_s: float = 0.0) -> None:
        self._path, self._folder, self._begin_s = configuration, configuration.parent, begin_s

    @classmethod
    def of_level(cls, level: Level, seconds: float, seed: int, folder: Path) -> "SumoScenario":
        export_sumo(level, folder / "city.sumocfg", seconds=seconds, seed=seed, force=True)
        return cls(folder / "city.sumocfg")

    @classmethod
    def of_file(cls, path: Path, folder: Path) -> "SumoScenario":
        """The same network, demand and settings."""
        scenario, document = read_scenario(path.resolve()), ElementTree.Element("configuration")
        files = {
            "net-file": [scenario.net_file],
            "route-files": scenario.route_files,
            "additional-files": [
                _without_output(file, folder / f"{number}.add.xml")
                for number, file in enumerate(scenario.additional_files)
            ],
        }
        named = {key: ",".join(map(str, paths)) for key, paths in files.items() if paths}
        for key, value in (scenario.options | named).items():
            if not any(word in key for word in _OF_OUTPUT):
                add(document, key, value=value)
        write(document, folder / "scenario.sumocfg")
        return cls(folder / "scenario.sumocfg", scenario.begin_s)

    @contextmanager
    def started(self, *options: Any) -> Iterator[RunningSumo]:
        port = getFreeSocketPort()
        command = self._command(*options, "--remote-port", port)
        with self._start(command) as process:
            try:
                with redirect_stdout(None):  # it tells of each try
                    connection = traci.connect(port, 600, proc=process, waitBetweenRetries=0.1)
                yield RunningSumo(connection, process.pid)
            finally:
                process.kill()

    def trip_times_s(self, seconds: float, *options: Any) -> list[float]:
        """Of the vehicles that arrive."""
        self._run(seconds, *options, "--tripinfo-output", "trips.xml")
        trips = ElementTree.parse(self._folder / "trips.xml").iter("tripinfo")
        return [float(each.attrib["duration"]) for each in trips if not each.get("vaporized")]

    def outcome(self, seconds: int, *options: Any) -> Outcome:
        """Distance is summed from speeds, so a teleport adds none."""
        outputs = ["--summary-output", "steps.xml", "--statistic-output", "statistics.xml"]
        outputs += ["--summary-output.period", "1"]
        checks = ["--collision.check-junctions", "--collision.action", "warn"]
        checks += ["--collision.mingap-factor", "0"]  # only bodies that overlap, as in sim3d
        self._run(seconds, *options, *outputs, *checks)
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

    def _command(self, *options: Any) -> list[str]:
        quiet = "--no-warnings", "--no-step-log", "--xml-validation=never"
        return [str(each) for each in (program("sumo"), "-c", self._path, *quiet, *options)]

    def _run(self, seconds: float, *options: Any) -> None:
        command = self._command("--end", self._begin_s + seconds, *options)
        if code := self._start(command).wait():
            raise subprocess.CalledProcessError(code, command)

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        env = environment(command[0])
        return subprocess.Popen(command, cwd=self._folder, env=env, stdout=subprocess.DEVNULL)


def _without_output(additional: Path, copy: Path) -> Path:
    """Detectors stay, since signals may read them."""
    document = ElementTree.Element("additional")
    document.extend(each for each in elements(additional) if each.tag not in _ONLY_MEASURES)
    for each in document.iter():
        if "href" in each.attrib:
            each.set("href", str(additional.parent / each.attrib["href"]))
        if "Detector" in each.tag or "Loop" in each.tag or "Probe" in each.tag:
            each.set("file", "NUL")
    write(document, copy)
    return copy
