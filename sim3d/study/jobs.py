"""One run of a study. A job holds all that it needs, so it can be sent to any machine."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from functools import lru_cache
from typing import NamedTuple, Self

from pydantic import BaseModel

from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.machines import Chart, Role
from sim3d.network import Network, build_network
from sim3d.simulation import Simulation
from sim3d.simulation.measures.corridors.trajectories import TimeSpace
from sim3d.simulation.measures.metering import Measures, Meter
from sim3d.simulation.measures.modes import WALKING
from sim3d.simulation.measures.movements.figures import MovementMeasures
from sim3d.simulation.striding import strides
from sim3d.study.variants import CONTROLLERS, Control
from sim3d.study.workers import check_program

CONTROL_S = 1.0
SPOT_M = 2.0  # conflicts are mapped in squares of this side

Spots = list[tuple[float, float, float]]  # x, y, and how much happened there


class Job(NamedTuple):
    level: str  # as JSON
    control: Control | None
    seed: int
    seconds: float
    warm_up_s: float
    program: str
    machines: tuple[Chart | Role, ...] = ()

    @property
    def key(self) -> str | None:
        """A hash of all that the outcome depends on; None if that includes a user's code."""
        names = [name for name, control in CONTROLLERS.items() if control is self.control]
        if not names or self.machines:
            return None
        return hashlib.sha256(json.dumps([names, self.level, *self[2:-1]]).encode()).hexdigest()


class Outcome(BaseModel):
    measures: Measures
    junctions: dict[str, Measures]
    movements: list[MovementMeasures]
    streets: dict[str, Measures]
    corridor_times: list[list[float | None]]
    time_spaces: list[list[TimeSpace]]
    spots: Spots  # of conflicts between motor vehicles and people, by weight
    cycling_spots: Spots  # of those between motor vehicles and cyclists, by number

    @classmethod
    def of(cls, meter: Meter) -> Self:
        cycled = [each for each in meter.cyclist_conflicts if each.other_mode != WALKING]
        return cls(
            measures=meter.measures,
            junctions=meter.junctions,
            movements=meter.movements,
            streets=meter.streets,
            corridor_times=meter.corridor_times,
            time_spaces=meter.time_spaces,
            spots=_spots((each.x, each.y, each.weight) for each in meter.conflicts),
            cycling_spots=_spots((each.x, each.y, 1.0) for each in cycled),
        )


def _spots(conflicts: Iterable[tuple[float, float, float]]) -> Spots:
    squares = defaultdict[tuple[int, int], float](float)
    for x, y, weight in conflicts:
        squares[round(x / SPOT_M), round(y / SPOT_M)] += weight
    return [(x * SPOT_M, y * SPOT_M, weight) for (x, y), weight in sorted(squares.items())]


def run_job(job: Job) -> Outcome:
    check_program(job.program)
    level, network = _built(job.level)
    simulation = Simulation(level, job.seed, machines=job.machines, network=network)
    control = deepcopy(job.control)  # so that what an object learns in one run stays in it
    run_controlled(simulation, job.warm_up_s, control)
    with Meter(simulation) as meter:
        run_controlled(simulation, job.seconds, control)
    return Outcome.of(meter)


@lru_cache(maxsize=2)
def _built(text: str) -> tuple[Level, Network]:
    level = level_from_document(json.loads(text), "level")
    return level, build_network(level)


def run_controlled(simulation: Simulation, seconds: float, control: Control | None) -> None:
    if control is None:
        simulation.run(seconds)
    else:
        for _ in strides(simulation, seconds, CONTROL_S):
            control(simulation)
