"""Runs the start of the first seed again, for the report to show in 3D."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING

from sim3d.simulation import Simulation
from sim3d.study.jobs import CONTROL_S
from sim3d.study.results import Results
from sim3d.study.variants import Control, Variant

if TYPE_CHECKING:
    from sim3d.share.side_by_side import Replay

MOST_REPLAYED = 4  # designs
LONGEST_S = 90.0


def replay(study: Results, variants: Sequence[Variant]) -> "Replay":
    from sim3d.share.side_by_side import Run, side_by_side  # which loads Panda3D

    runs = []
    for variant, design in zip(variants[:MOST_REPLAYED], study.designs, strict=False):
        simulation = Simulation(
            design.level, study.seeds[0], machines=variant.machines, network=design.network
        )
        after_tick = controlling(simulation, deepcopy(variant.control), study.warm_up)
        after_tick(simulation.time)
        runs.append(Run(design.name, simulation, after_tick))
    start = runs[0].simulation.ticks_in(study.warm_up) * runs[0].simulation.tick
    return side_by_side(runs, round(start, 9), min(study.seconds, LONGEST_S))


def controlling(
    simulation: Simulation, control: Control | None, warm_up_s: float
) -> Callable[[float], None]:
    """Calls it at the same ticks as the study's job did, so that this is the run it measured."""
    warm_up, stride = simulation.ticks_in(warm_up_s), simulation.ticks_in(CONTROL_S)

    def after_tick(time: float) -> None:
        tick = simulation.ticks_in(time)
        if control and (tick if tick < warm_up else tick - warm_up) % stride == 0:
            control(simulation)

    return after_tick
