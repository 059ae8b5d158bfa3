"""Chooses each ring's next phase, and takes the rings over a barrier together.

A ring begins only phases of the controller's present barrier, and the barrier changes only while
every ring shows red. The level compiler has checked that those phases may run together.
"""

from sim3d.engine.core.world import World
from sim3d.engine.signals.actuation import wanted_phases
from sim3d.engine.signals.coordination import begin_cycle, join_cycle, note_lateness
from sim3d.engine.signals.intervals import (
    SOON_S,
    interval_of,
    is_done,
    is_due_at_barrier,
    is_running,
    places_of,
    rings_of,
    time_left,
)
from sim3d.engine.signals.steps import has_steps
from sim3d.jit import NONE, Record, kernel
from sim3d.level.phase import MAX_PHASES
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.signal import Interval
from sim3d.network.tables.rows import PLANS

LISTED_PLAN = PLANS.index("phases")
MOST_EXTRA_RED_S = 10.0  # before a phase for people alone


@kernel
def choose_phases(world: World, controller: Record, state: Record, called: int) -> None:
    """Until a green has been carried over, the choice beyond a barrier follows the latest calls."""
    if state.next_barrier != NONE:
        if not _carries_green(world, controller):
            _choose_barrier(world, controller, state, called)
        return
    wanted = wanted_phases(world, controller, state.plan, called)
    if _are_all_at_barrier(world, controller, state, wanted if state.forced == NONE else 0):
        is_lone_red = controller.ring_count == 1 and not is_running(
            world.rings[controller.first_ring]
        )
        if wanted != 0 or state.forced != NONE or is_lone_red:  # a lone ring never rests in red
            _choose_barrier(world, controller, state, called)


@kernel
def _are_all_at_barrier(world: World, controller: Record, state: Record, wanted: int) -> bool:
    """Moves on each ring that has more to do on this side. True if none has, and it is time."""
    has_more = is_due = False
    for index in rings_of(controller):
        ring = world.rings[index]
        if ring.next_phase == NONE and ring.ahead & wanted and is_done(world, state, ring):
            _line_up(world, controller, state, ring, state.plan, _first_of(ring.ahead & wanted))
            ring.is_forced = False
        has_more |= ring.next_phase != NONE or ring.ahead & wanted != 0
        is_due |= is_due_at_barrier(world, controller, state, ring)
    return is_due and not has_more


@kernel
def _first_of(places: int) -> int:
    for place in range(MAX_PHASES):
        if places >> place & 1:
            return place
    return NONE


@kernel
def _carries_green(world: World, controller: Record) -> bool:
    """Whether a signal stays green into the next phase. With steps, any signal might."""
    overlap = int(has_steps(world, world.rings[controller.first_ring]))
    for index in rings_of(controller):
        overlap |= world.rings[index].overlap
    return overlap != 0


@kernel
def _choose_barrier(world: World, controller: Record, state: Record, called: int) -> None:
    """Make for the next barrier with a wanted phase, or else the first, and line up each ring."""
    plan = state.next_plan
    first, count = controller.first_phases[plan], controller.phase_counts[plan]
    wanted = wanted_phases(world, controller, plan, called)
    forced = 0 if state.forced == NONE else 1 << state.forced % count
    state.next_barrier, nearest, recalled, spare = 0, MAX_PHASES, 0, 0
    for place in range(count):
        phase = world.phases[first + place]
        steps = (phase.barrier - state.barrier - 1) % MAX_PHASES
        if (forced or wanted) >> place & 1 and steps < nearest:
            state.next_barrier, nearest = phase.barrier, steps
        recalled |= (1 << place) * phase.is_recalled
        spare |= (1 << place) * phase.has_dual_entry
    for index in rings_of(controller):
        own = places_of(world, controller, plan, index, state.next_barrier)
        place = _first_of(own & forced or own & (wanted | recalled) or own & spare)
        _line_up(world, controller, state, world.rings[index], plan, place)


@kernel
def _line_up(
    world: World, controller: Record, state: Record, ring: Record, plan: int, place: int
) -> None:
    """In a level's own phases, a signal that is green now and in the next need not change."""
    ring.next_phase = NONE if place == NONE else controller.first_phases[plan] + place
    is_planned = state.plan == plan == LISTED_PLAN and state.forced == NONE
    is_planned = is_planned and not has_steps(world, ring)
    if place != NONE and is_planned and world.phases[ring.next_phase].head_start == 0:
        ring.overlap = _green_signals(world, controller) & world.phases[ring.next_phase].greens


@kernel
def _green_signals(world: World, controller: Record) -> int:
    greens = 0
    for place in range(controller.signal_count):
        greens |= (1 << place) * (world.aspects[controller.first_signal + place] == Aspect.GREEN)
    return greens


@kernel
def has_cleared(world: World, controller: Record, state: Record, ring: Record) -> bool:
    if interval_of(ring) != Interval.ALL_RED:
        return False
    left = time_left(world, state, ring)
    # Turners who waited inside could take up the whole of a WALK that comes once in a cycle.
    is_free_running = controller.is_actuated and not controller.is_coordinated
    if is_free_running and ring.next_phase != NONE and world.run[0].tick < state.occupied_until:
        left += MOST_EXTRA_RED_S * is_for_people_alone(world.phases[ring.next_phase])
    return left < SOON_S or ring.is_resting


@kernel
def is_for_people_alone(phase: Record) -> bool:
    return phase.yellow == 0 and phase.walks != 0


@kernel
def have_all_cleared(world: World, controller: Record, state: Record) -> bool:
    cleared = 0
    for index in rings_of(controller):
        cleared += has_cleared(world, controller, state, world.rings[index])
    return cleared == controller.ring_count


@kernel
def cross_barrier(world: World, controller: Record, state: Record, now: float) -> None:
    """A command that came after a green was carried over must wait for the next barrier."""
    forced = NONE
    if not _carries_green(world, controller) or _steps_lead_to_forced(world, controller, state):
        state.plan = state.next_plan
        note_served(world, controller, state)
        if state.forced != NONE:
            place = state.forced % controller.phase_counts[state.plan]
            forced, state.forced = controller.first_phases[state.plan] + place, NONE
    if controller.is_coordinated and forced != NONE:
        join_cycle(controller, state, world.phases[forced], now)
    elif controller.is_coordinated and state.next_barrier <= state.barrier:
        begin_cycle(controller, state, now)
    state.barrier, state.next_barrier = state.next_barrier, NONE
    if controller.is_coordinated:
        note_lateness(world, controller, state, now)
    for index in rings_of(controller):
        ring = world.rings[index]
        ring.ahead = places_of(world, controller, state.plan, index, state.barrier)
        ring.is_forced = forced != NONE and ring.next_phase == forced


@kernel
def _steps_lead_to_forced(world: World, controller: Record, state: Record) -> bool:
    ring = world.rings[controller.first_ring]
    place = ring.next_phase - controller.first_phases[state.plan]
    return has_steps(world, ring) and place == state.forced


@kernel
def note_served(world: World, controller: Record, state: Record) -> None:
    first, state.served = controller.first_phases[state.plan], 0
    for index in range(first, first + controller.phase_counts[state.plan]):
        phase = world.phases[index]
        state.served |= phase.greens | phase.walks
        for step in range(phase.first_step, phase.first_step + phase.step_count):
            state.served |= world.phase_steps[step].going
