"""Builds a grid level's streets and population in SUMO, and runs it there."""

import random
import resource
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from sumo import SUMO_HOME

from benchmarks.measurement import SAMPLE_EVERY_S, Measurement, Sample, measurement
from sim3d.level import Level
from sim3d.network.kinds import VEHICLE_KINDS
from sim3d.network.roads import LANE_WIDTH_M
from sim3d.network.timing import DEFAULT_GREEN_S

Edge = tuple[str, str]  # the places that it runs from and to
SECONDS_PER_EDGE = 3  # nobody is this quick, so no route runs out
NODE_TYPES = {
    "signal": "traffic_light",
    "stop": "allway_stop",
    "yield": "priority",
    "none": "right_before_left",
}


class Outcome(NamedTuple):
    """What became of a run."""

    vehicle_km: float
    mean_vehicles: float
    teleports: int
    collisions: int
    jammed_people: int  # who were let walk through whatever was in their way


class SumoCity:
    """SUMO's input files for a level, in a folder."""

    def __init__(self, level: Level, lanes: int, seconds: int, seed: int, folder: Path) -> None:
        self._level, self._seed, self._folder = level, seed, folder
        pairs = [(road.start, road.end) for road in level.roads.values()]
        self._edges = pairs + [(end, start) for start, end in pairs]
        self._write_network(lanes)
        self._write_routes(seconds // SECONDS_PER_EDGE + 2)

    def measure(self, name: str, warm_up_s: int, seconds: int, *options: Any) -> Measurement:
        """The same run three times: to the end of the warm-up, to the end, and to be sampled.

        The first's CPU time is taken from the second's, so loading is left out. Only the third
        writes any output.
        """
        end_s = warm_up_s + seconds
        cpu_s = self._simulate(end_s, *options) - self._simulate(warm_up_s, *options)
        sampling = ["--device.fcd.begin", warm_up_s, "--device.fcd.period", SAMPLE_EVERY_S]
        self._simulate(end_s, *options, "--fcd-output", "samples.xml", *sampling)
        samples = [
            Sample(_speeds(moment, "vehicle"), _speeds(moment, "person"))
            for moment in ElementTree.parse(self._folder / "samples.xml").iter("timestep")
            if float(moment.attrib["time"]) >= warm_up_s
        ]
        return measurement(name, samples, round(seconds / self._level.settings.tick_s), cpu_s)

    def outcome(self, seconds: int, *options: Any) -> Outcome:
        """Distance is summed from speeds, so a teleport adds none."""
        outputs = ["--summary-output", "steps.xml", "--statistic-output", "statistics.xml"]
        checks = ["--collision.check-junctions", "--collision.action", "warn"]
        checks += ["--collision.mingap-factor", "0"]  # only bodies that overlap, as in sim3d
        self._simulate(seconds, *options, *outputs, *checks, "--summary-output.period", 1)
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

    def _simulate(self, end_s: int, *options: Any) -> float:
        files = ["--net-file", "city.net.xml", "--route-files", "routes.xml"]
        clock = ["--step-length", self._level.settings.tick_s, "--end", end_s]
        return self._call("sumo", *files, *clock, "--seed", self._seed, "--no-step-log", *options)

    def _call(self, program: str, *arguments: Any) -> float:
        """Run one of SUMO's programs, and return the CPU seconds that it took."""
        before = _childrens_cpu_s()
        words = [Path(SUMO_HOME, "bin", program), "--no-warnings", *arguments]
        subprocess.run([*map(str, words)], cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
        return _childrens_cpu_s() - before

    def _write_network(self, lanes: int) -> None:
        level = self._level
        nodes, edges = ElementTree.Element("nodes"), ElementTree.Element("edges")
        for name, junction in level.junctions.items():
            x, y = junction.at
            _add(nodes, "node", id=name, x=x, y=y, type=NODE_TYPES[junction.control])
        for name, gate in level.gates.items():
            _add(nodes, "node", id=name, x=gate.at[0], y=gate.at[1])
        signed = [level.roads[n] for each in level.junctions.values() for n in each.signs_on or ()]
        minor = [{road.start, road.end} for road in signed]
        for edge in self._edges:
            keys = {"from": edge[0], "to": edge[1], "priority": 1 if set(edge) in minor else 2}
            _add(edges, "edge", id=_ids(edge), numLanes=lanes, width=LANE_WIDTH_M, **keys)
        self._write(nodes, edges)
        self._call(
            "netconvert",
            *("--node-files", "nodes.xml", "--edge-files", "edges.xml", "-o", "city.net.xml"),
            *("--default.speed", level.settings.speed_limit_kmh / 3.6),
            *("--default.sidewalk-width", level.settings.sidewalk_width_m),
            *("--tls.green.time", round(DEFAULT_GREEN_S)),
            *("--sidewalks.guess", "--crossings.guess", "--no-turnarounds.except-deadend"),
        )

    def _write_routes(self, edges_each: int) -> None:
        """Everyone starts at time 0 and wanders. Turning round at a gate stands for a new arrival.

        That holds the population steady, and spares SUMO the cost of inserting vehicles.
        """
        population, chance = self._level.population, random.Random(self._seed)
        onward: dict[str, list[Edge]] = defaultdict(list)
        for edge in self._edges:
            onward[edge[0]].append(edge)

        def wander() -> str:
            route = [chance.choice(self._edges)]
            while len(route) < edges_each:
                start, end = route[-1]
                route.append(
                    chance.choice([e for e in onward[end] if e[1] != start] or onward[end])
                )
            return _ids(*route)

        routes, shares = ElementTree.Element("routes"), population.mix.model_dump()
        mix = _add(routes, "vTypeDistribution", id="mix")
        for kind in VEHICLE_KINDS:
            size = {"length": kind.length_m, "width": kind.width_m}
            share = shares.get(kind.name, 0)
            _add(
                mix, "vType", id=kind.name, accel=kind.acceleration_mps2, probability=share, **size
            )
        for number in range(population.vehicles):
            start = {"depart": 0, "departPos": "random_free", "departLane": "best"}
            vehicle = _add(routes, "vehicle", id=f"vehicle{number}", type="mix", **start)
            _add(vehicle, "route", edges=wander())
        for number in range(population.pedestrians):
            person = _add(routes, "person", id=f"person{number}", depart=0, departPos="random")
            _add(person, "walk", edges=wander())
        self._write(routes)

    def _write(self, *documents: ElementTree.Element) -> None:
        for document in documents:
            ElementTree.ElementTree(document).write(self._folder / f"{document.tag}.xml")


def _add(parent: ElementTree.Element, tag: str, **values: Any) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: str(value) for key, value in values.items()})


def _ids(*edges: Edge) -> str:
    return " ".join(f"{start}-{end}" for start, end in edges)


def _speeds(moment: ElementTree.Element, tag: str) -> list[float]:
    return [float(agent.attrib["speed"]) for agent in moment.iter(tag)]


def _childrens_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
