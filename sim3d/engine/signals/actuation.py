"""Which phases are called, and how long an actuated green runs."""

from sim3d.engine.core.world import World
from sim3d.engine.signals.coordination import note_overruns, omit_late_phases, rest_for_a_cycle
from sim3d.engine.signals.detectors import called_within, whole_ticks
from sim3d.engine.signals.intervals import SOON_S, interval_of, is_running, rings_of
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.signal import Interval


@kernel
def wanted_phases(world: World, controller: Record, plan: int, called: int) -> int:
    """A bit for each phase of a plan that is called or recalled, by its place in the plan.

    One that is running is wanted only by people who have missed its WALK.
    """
    first, count = controller.first_phases[plan], controller.phase_counts[plan]
    if not controller.is_actuated:
        return (1 << count) - 1
    running = wanted = 0
    for index in rings_of(controller):
        ring = world.rings[index]
        if is_running(ring):
            called &= ~world.phases[ring.phase].greens
            running |= 1 << ring.phase - first if first <= ring.phase < first + count else 0
    for place in range(count):
        phase = world.phases[first + place]
        is_recalled = phase.is_recalled and not running >> place & 1
        if is_recalled or (phase.greens | phase.walks) & called:
            wanted |= 1 << place
    return wanted


@kernel
def actuate(world: World, controller: Record, state: Record, called: int, now: float) -> None:
    """A green rests while no rival is wanted, and ends early once its own traffic has a gap."""
    wanted = wanted_phases(world, controller, state.plan, called)
    for index in rings_of(controller):
        ring = world.rings[index]
        phase = world.phases[ring.phase]
        if not is_running(ring) or ring.next_phase != NONE or ring.is_forced:
            continue
        has_rival = wanted & ~_ahead_in_other_rings(world, controller, index) != 0
        ring.has_gap = has_rival and _has_gap(world, controller, ring)
        if not has_rival and not controller.is_coordinated:
            ring.green_ends = max(ring.green_ends, ring.phase_time + phase.green_after_call)
    if controller.is_coordinated:
        note_overruns(world, controller, state, now)
        omit_late_phases(world, controller, state, wanted, now)
    if controller.is_coordinated and wanted == 0:
        rest_for_a_cycle(world, controller, state, now)


@kernel
def _ahead_in_other_rings(world: World, controller: Record, own: int) -> int:
    """These phases can be served without ending the ring's own."""
    ahead = 0
    for index in rings_of(controller):
        ahead |= world.rings[index].ahead if index != own else 0
    return ahead


@kernel
def _has_gap(world: World, controller: Record, ring: Record) -> bool:
    phase = world.phases[ring.phase]
    may_end = interval_of(ring) == Interval.GREEN and ring.phase_time > phase.min_green - SOON_S
    if not (may_end and phase.may_gap_out):
        return False
    return called_within(world, controller, whole_ticks(world, phase.passage)) & phase.greens == 0
