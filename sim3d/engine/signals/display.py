"""Lights a controller's signals for the intervals that its rings' charts select."""

from sim3d.engine.core.codes import SIGNAL_CHANGE
from sim3d.engine.core.state_machines import log_change
from sim3d.engine.core.world import World
from sim3d.engine.signals.intervals import interval_of, is_running, rings_of
from sim3d.engine.signals.sequence import is_for_people_alone
from sim3d.engine.signals.steps import has_steps, running_step
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.signal import Interval

STOP, CLEAR, GO = range(3)  # of what two rings show to one signal, the greater holds


@kernel
def show(world: World, index: int) -> None:
    controller, state = world.controllers[index], world.controller_states[index]
    state.people_have_road = False
    for each in rings_of(controller):
        ring = world.rings[each]
        is_alone = is_for_people_alone(world.phases[ring.phase]) and not ring.is_resting
        state.people_have_road |= is_alone or interval_of(ring) == Interval.HEAD_START
    for place in range(controller.signal_count):
        signal, most = controller.first_signal + place, NONE
        for each in rings_of(controller):
            shown = _shown_by(world, world.rings[each], 1 << place)
            if shown > most:
                most, world.signal_rings[signal] = shown, each
        aspect = _aspect(most, world.signals[signal].is_for_people).value
        if aspect != world.aspects[signal]:
            world.aspects[signal] = aspect
            log_change(world, signal, SIGNAL_CHANGE, aspect, NONE)


@kernel
def _shown_by(world: World, ring: Record, signal_bit: int) -> int:
    phase, interval = world.phases[ring.phase], interval_of(ring)
    if has_steps(world, ring):
        return _shown_with_steps(world, ring, signal_bit)
    if ring.overlap & signal_bit:
        return GO
    if phase.walks & signal_bit:
        if interval == Interval.WALK or interval == Interval.HEAD_START:
            return GO
        return CLEAR if interval == Interval.FLASHING else STOP
    is_red = interval == Interval.ALL_RED or interval == Interval.HEAD_START
    if is_red or not (phase.greens | phase.permits) & signal_bit:
        return STOP
    return CLEAR if interval == Interval.YELLOW else GO


@kernel
def _shown_with_steps(world: World, ring: Record, signal_bit: int) -> int:
    """WALK lasts as long as the green. A change out of turn keeps what both phases let go."""
    phase, step = world.phases[ring.phase], running_step(world, ring)
    if step != NONE:
        if world.phase_steps[step].going & signal_bit:
            return GO
        return CLEAR if world.phase_steps[step].clearing & signal_bit else STOP
    if not _lit_by(phase) & signal_bit:
        return STOP
    stays = ring.next_phase != NONE and _lit_by(world.phases[ring.next_phase]) & signal_bit != 0
    if is_running(ring) or stays:
        return GO
    return CLEAR if interval_of(ring) == Interval.YELLOW or phase.walks & signal_bit else STOP


@kernel
def _lit_by(phase: Record) -> int:
    return phase.greens | phase.permits | phase.walks


@kernel
def _aspect(shown: int, is_for_people: bool) -> Aspect:
    if shown == GO:
        return Aspect.WALK if is_for_people else Aspect.GREEN
    if shown == CLEAR:
        return Aspect.FLASHING if is_for_people else Aspect.YELLOW
    return Aspect.DONT_WALK if is_for_people else Aspect.RED
