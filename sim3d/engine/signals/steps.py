"""The change from a phase that has steps. They run in place of its yellow and all-red."""

from sim3d.engine.core.world import World
from sim3d.engine.signals.intervals import SOON_S, interval_of, is_running, takes_steps
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.signal import Interval


@kernel
def has_steps(world: World, ring: Record) -> bool:
    return world.phases[ring.phase].step_count > 0


@kernel
def running_step(world: World, ring: Record) -> int:
    """NONE unless the ring is changing to the phase that its steps lead to."""
    if not takes_steps(world, ring) or is_running(ring):
        return NONE
    phase = world.phases[ring.phase]
    lasted, last = time_in_change(world, ring), phase.first_step + phase.step_count - 1
    for index in range(phase.first_step, last):
        if lasted < world.phase_steps[index].ends_at - SOON_S:
            return index
    return int(last)


@kernel
def time_in_change(world: World, ring: Record) -> float:
    before = world.phases[ring.phase].yellow if interval_of(ring) == Interval.ALL_RED else 0.0
    return before + ring.machine.ticks * world.run[0].dt
