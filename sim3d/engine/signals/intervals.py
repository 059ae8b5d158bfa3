"""Where a ring is in its phase, and how long each part of that has yet to run."""

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.signal import Interval
from sim3d.network.signals.timing import MIN_WALK_S

SOON_S = 1e-6
MOST_RED_OUT_OF_TURN_S = 5.0  # after a phase with steps


@kernel
def rings_of(controller: Record) -> range:
    return range(controller.first_ring, controller.first_ring + controller.ring_count)


@kernel
def places_of(world: World, controller: Record, plan: int, ring: int, barrier: int) -> int:
    """A bit for each phase that a ring has within a barrier."""
    first, places = controller.first_phases[plan], 0
    for place in range(controller.phase_counts[plan]):
        phase = world.phases[first + place]
        if phase.barrier == barrier and controller.first_ring + phase.ring == ring:
            places |= 1 << place
    return places


@kernel
def interval_of(ring: Record) -> int:
    return Interval.ALL_RED.value if ring.is_unlit else ring.machine.behaviour.act


@kernel
def is_running(ring: Record) -> bool:
    """Whether its phase has yet to come to its yellow or all-red."""
    return interval_of(ring) != Interval.YELLOW and interval_of(ring) != Interval.ALL_RED


@kernel
def time_left(world: World, state: Record, ring: Record) -> float:
    """Of the present interval, whatever the other rings do."""
    phase, interval = world.phases[ring.phase], interval_of(ring)
    if interval == Interval.HEAD_START:
        return phase.head_start - ring.phase_time
    if interval == Interval.WALK:
        walk = phase.walk if state.forced == NONE else min(phase.walk, MIN_WALK_S)
        return walk - ring.phase_time
    if interval == Interval.GREEN:
        return _green_left(ring)
    # The intervals that clear the junction are never cut short.
    lasted = (ring.machine.ticks + 1) * world.run[0].dt
    if interval == Interval.FLASHING:
        return phase.flashing - lasted
    if interval == Interval.YELLOW:
        return phase.yellow - lasted
    is_out_of_turn = phase.step_count > 0 and not takes_steps(world, ring)
    red = min(phase.all_red, MOST_RED_OUT_OF_TURN_S) if is_out_of_turn else phase.all_red
    return 0.0 if ring.is_resting else red - lasted


@kernel
def takes_steps(world: World, ring: Record) -> bool:
    """Whether its phase has steps, and it is bound for the phase that they lead to."""
    phase = world.phases[ring.phase]
    if phase.step_count == 0 or ring.next_phase == NONE:
        return False
    return world.phases[ring.next_phase].barrier == phase.steps_lead_to


@kernel
def _green_left(ring: Record) -> float:
    return 0.0 if ring.has_gap else ring.green_ends - ring.phase_time


@kernel
def _time_to_yellow(world: World, state: Record, ring: Record) -> float:
    """Of a ring that is running, if no other holds it at the barrier."""
    phase, interval, left = (
        world.phases[ring.phase],
        interval_of(ring),
        time_left(world, state, ring),
    )
    if interval == Interval.HEAD_START:
        left = phase.walk - ring.phase_time
    if interval == Interval.HEAD_START or interval == Interval.WALK:
        left += phase.flashing
    return max(left, _green_left(ring) if phase.yellow > 0 else 0.0, 0.0)


@kernel
def _time_to_clear(world: World, state: Record, ring: Record) -> float:
    """Until the end of its all-red."""
    phase = world.phases[ring.phase]
    if is_running(ring):
        return _time_to_yellow(world, state, ring) + phase.yellow + phase.all_red
    left = max(time_left(world, state, ring), 0.0)
    return left + phase.all_red if interval_of(ring) == Interval.YELLOW else left


@kernel
def is_done(world: World, state: Record, ring: Record) -> bool:
    """Whether its phase has no more use for its green."""
    return not is_running(ring) or _time_to_yellow(world, state, ring) < SOON_S


@kernel
def is_due_at_barrier(world: World, controller: Record, state: Record, ring: Record) -> bool:
    """Whether, by ending now, it would clear no sooner than any other ring."""
    if not is_done(world, state, ring):
        return False
    own = _time_to_clear(world, state, ring)
    for other in rings_of(controller):
        if _time_to_clear(world, state, world.rings[other]) > own + SOON_S:
            return False
    return True
