"""Runs the signal controllers: one chart for each ring."""

import math

from sim3d.engine.core.state_machines import bit, step_machine
from sim3d.engine.core.world import World
from sim3d.engine.signals.actuation import actuate
from sim3d.engine.signals.coordination import green_to_give
from sim3d.engine.signals.detectors import called_within
from sim3d.engine.signals.display import show
from sim3d.engine.signals.intervals import (
    SOON_S,
    interval_of,
    is_done,
    is_due_at_barrier,
    is_running,
    rings_of,
    time_left,
)
from sim3d.engine.signals.sequence import (
    choose_phases,
    cross_barrier,
    has_cleared,
    have_all_cleared,
)
from sim3d.engine.signals.steps import running_step, time_in_change
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.signal import Interval, Percept


@kernel
def step_controller(world: World, index: int, now: float) -> None:
    """`now` is the time since some cycle of this controller was due to start."""
    controller, state = world.controllers[index], world.controller_states[index]
    for each in rings_of(controller):
        world.rings[each].phase_time += world.run[0].dt
    called = called_within(world, controller, 1) if controller.is_actuated else -1
    if controller.is_actuated and state.forced == NONE and state.next_barrier == NONE:
        actuate(world, controller, state, called, now)
    if _is_any_done(world, controller, state):
        choose_phases(world, controller, state, called)
        if state.next_barrier != NONE and have_all_cleared(world, controller, state):
            cross_barrier(world, controller, state, now)
    for each in rings_of(controller):  # all sense before any acts
        ring = world.rings[each]
        ring.machine.percepts = _sense(world, controller, state, ring, called)
    has_changed = False
    for each in rings_of(controller):
        has_changed |= _step_ring(world, controller, state, world.rings[each], now)
    if has_changed:
        show(world, index)


@kernel
def _is_any_done(world: World, controller: Record, state: Record) -> bool:
    done = 0
    for each in rings_of(controller):
        done += is_done(world, state, world.rings[each])
    return done > 0


@kernel
def _sense(world: World, controller: Record, state: Record, ring: Record, called: int) -> int:
    phase, interval = world.phases[ring.phase], interval_of(ring)
    is_up, following = time_left(world, state, ring) < SOON_S, phase
    is_over = is_up and is_running(ring) and _may_end(world, controller, state, ring)
    is_held = False
    if interval == Interval.GREEN:
        is_up, is_held = is_over, is_up and not is_over and controller.ring_count > 1
    elif interval == Interval.ALL_RED:
        is_clear = has_cleared(world, controller, state, ring)
        is_up = is_clear and _may_begin(state, ring)
        is_held = is_clear and not is_up
        following = phase if ring.next_phase == NONE else world.phases[ring.next_phase]
    is_asked = following.walks & called or following.walks_unasked or ring.is_forced
    has_walkers = following.yellow == 0 or (following.walks != 0 and is_asked)
    return (
        bit(Percept.TIME_IS_UP, is_up)
        | bit(Percept.CROSSWALKS_NEXT, has_walkers and following.step_count == 0)
        | bit(Percept.HEAD_START_NEXT, following.head_start > 0)
        | bit(Percept.PEOPLE_ONLY, phase.yellow == 0)
        | bit(Percept.GREEN_IS_OVER, is_over)
        | bit(Percept.GAPPED_OUT, ring.has_gap)
        | bit(Percept.AT_BARRIER, is_held)
    )


@kernel
def _may_end(world: World, controller: Record, state: Record, ring: Record) -> bool:
    if state.next_barrier != NONE:
        return is_due_at_barrier(world, controller, state, ring)
    return ring.next_phase != NONE


@kernel
def _may_begin(state: Record, ring: Record) -> bool:
    return ring.next_phase != NONE and state.next_barrier == NONE


@kernel
def _step_ring(world: World, controller: Record, state: Record, ring: Record, now: float) -> bool:
    """Returns whether what it shows may have changed."""
    was_red, was_resting = ring.machine.behaviour.act == Interval.ALL_RED, ring.is_resting
    step_before = running_step(world, ring)
    ring.is_resting |= was_red and ring.machine.percepts & bit(Percept.AT_BARRIER, True) != 0
    has_changed = step_machine(world, ring.machine)
    if ring.machine.behaviour.act == Interval.ALL_RED:
        ring.is_unlit = False
    elif was_red:
        _leave_red(world, controller, state, ring, now)
    interval = interval_of(ring)
    is_ending = interval == Interval.GREEN or interval == Interval.FLASHING
    ring.green_left = ring.green_ends - ring.phase_time if is_ending else math.inf
    step = running_step(world, ring)
    if step != NONE:
        ring.green_left = world.phase_steps[step].ends_at - time_in_change(world, ring)
    return has_changed or ring.is_resting != was_resting or step != step_before


@kernel
def _leave_red(world: World, controller: Record, state: Record, ring: Record, now: float) -> None:
    """A chart may cut its own all-red short, but lights nothing ahead of another ring."""
    if controller.ring_count == 1 and state.next_barrier != NONE:
        cross_barrier(world, controller, state, now)
    if not _may_begin(state, ring):
        ring.is_unlit = ring.is_resting = True
        return
    ring.phase, ring.next_phase, ring.phase_time = ring.next_phase, NONE, 0.0
    ring.ahead &= -2 << ring.phase - controller.first_phases[state.plan]
    ring.overlap, ring.has_gap, ring.is_resting = 0, False, False
    phase = world.phases[ring.phase]
    ring.green_ends = green_to_give(world, controller, state, ring, now)
    if state.forced != NONE:
        ring.green_ends = min(ring.green_ends, phase.min_green)
