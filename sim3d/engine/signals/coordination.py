"""Keeps a controller in step with its cycle. `now` counts from when some cycle was due to start."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.signals.intervals import SOON_S, interval_of, is_running, places_of, rings_of
from sim3d.jit import Record, kernel
from sim3d.machines.terms.signal import Interval

DWELL_SHARE = 0.3  # of a cycle, at most, is added to one pretimed green
SLIP_S = 1.0  # a pretimed cycle that is no later than this takes it out of its first green
SHORTEST_SHARE = 0.8  # of its planned green is left to a phase while a controller catches up


@kernel
def green_to_give(
    world: World, controller: Record, state: Record, ring: Record, now: float
) -> float:
    """The longest that the phase which a ring begins now is to run."""
    phase = world.phases[ring.phase]
    if ring.is_forced and now > 0:  # the opening phases are forced too, but keep in step
        return phase.go
    if controller.is_coordinated:
        green = _time_to_force_off(state, phase, now)
        green = max(green, min(green + state.late_by, SHORTEST_SHARE * phase.go))
        return max(min(green, phase.max_green), min(phase.min_green, phase.go))
    if controller.cycle > 0 and phase.starts_at == 0:
        return phase.go + _dwell(world, controller, now)
    return phase.go


@kernel
def _time_to_force_off(state: Record, phase: Record, now: float) -> float:
    return state.cycle_start + phase.starts_at + phase.go - now


@kernel
def _dwell(world: World, controller: Record, now: float) -> float:
    """The extra green that brings a cycle back towards its offset, after a command upset it."""
    dt = world.run[0].dt
    early = (dt / 2 - now + SLIP_S) % controller.cycle - SLIP_S
    return dt * math.floor(min(early, DWELL_SHARE * controller.cycle) / dt)


@kernel
def begin_cycle(controller: Record, state: Record, now: float) -> None:
    """Start a cycle, up to one early. A controller that is half a cycle late takes the next."""
    cycle = controller.cycle
    earliest, latest = math.ceil(now / cycle - 0.5), math.floor(now / cycle) + 1
    state.cycle_start = cycle * min(max(round(state.cycle_start / cycle) + 1, earliest), latest)


@kernel
def join_cycle(controller: Record, state: Record, phase: Record, now: float) -> None:
    """A forced phase counts as that of the nearest cycle."""
    state.cycle_start = controller.cycle * round((now - phase.starts_at) / controller.cycle)


@kernel
def note_overruns(world: World, controller: Record, state: Record, now: float) -> None:
    """People may hold a green past its force-off."""
    for index in rings_of(controller):
        ring = world.rings[index]
        if interval_of(ring) == Interval.FLASHING:
            late_by = -_time_to_force_off(state, world.phases[ring.phase], now)
            state.late_by = max(state.late_by, late_by)


@kernel
def note_lateness(world: World, controller: Record, state: Record, now: float) -> None:
    """Note how far behind its cycle a controller is, as it crosses a barrier."""
    first, state.late_by = controller.first_phases[state.plan], 0.0
    for index in range(first, first + controller.phase_counts[state.plan]):
        if world.phases[index].barrier == state.barrier:
            late_by = now - state.cycle_start - world.phases[index].starts_at
            state.late_by = max(state.late_by, late_by)


@kernel
def omit_late_phases(
    world: World, controller: Record, state: Record, wanted: int, now: float
) -> None:
    """A call that comes too late for a minimum green before the force-off waits a cycle."""
    for place in range(controller.phase_counts[state.plan]):
        phase = world.phases[controller.first_phases[state.plan] + place]
        room = _time_to_force_off(state, phase, now) - phase.yellow - phase.all_red
        if room < phase.min_green and not wanted >> place & 1:
            world.rings[controller.first_ring + phase.ring].ahead &= ~(1 << place)


@kernel
def rest_for_a_cycle(world: World, controller: Record, state: Record, now: float) -> None:
    """With no call at the yield point, the running phases keep their green until the next."""
    for index in rings_of(controller):
        ring = world.rings[index]
        if not ring.is_resting and not is_running(ring):
            return
        if is_running(ring) and ring.green_ends - ring.phase_time > SOON_S:
            return
    begin_cycle(controller, state, now)
    for index in rings_of(controller):
        ring = world.rings[index]
        ring.ahead = places_of(world, controller, state.plan, index, state.barrier)
        if is_running(ring):
            ring.ahead &= -2 << ring.phase - controller.first_phases[state.plan]
            left = _time_to_force_off(state, world.phases[ring.phase], now)
            ring.green_ends = ring.phase_time + left
