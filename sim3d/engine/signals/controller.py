"""Runs the signal controllers."""

import math

from sim3d.engine.core.codes import SIGNAL_CHANGE
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.state_machines import bit, log_change, step_machine
from sim3d.engine.core.world import World
from sim3d.engine.measures.approaches import line_ahead
from sim3d.engine.measures.queues import HELD_S, QUEUED_MPS
from sim3d.engine.measures.tallies import is_exempt_from_delay
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.signal import Interval, Percept
from sim3d.network.signals.timing import MIN_GREEN_S, MIN_WALK_S
from sim3d.network.tables.rows import PLANS

LISTED_PLAN = PLANS.index("phases")
DWELL_SHARE = 0.3  # of a cycle, at most, is added to one green
SOON_S = 1e-6
RESTING_GREEN_S = 12.0  # the least that a busy green goes on for, once someone else calls
MOST_EXTRA_RED_S = 10.0  # before a phase for people alone
PASSAGE_S = 1.0  # a green outlasts its last call by this much
# A queue opens up as it starts, so those who were in it are detected this far off, and this soon.
QUEUE_DETECTOR_M, QUEUE_DETECTOR_S = 40.0, 3.0


@kernel
def step_controller(world: World, index: int) -> None:
    controller, state = world.controllers[index], world.controller_states[index]
    state.phase_time += world.run[0].dt
    called = _called(world, controller, 1) if controller.is_actuated else -1
    if controller.is_actuated and not state.is_forced and state.forced == NONE:
        _actuate(world, controller, state, called)
    was_all_red = state.machine.behaviour.act == Interval.ALL_RED
    following = _next_phase(world, controller, state, called) if was_all_red else state.phase
    walks = world.phases[following].walks
    has_walkers = walks & called != 0 or (walks != 0 and state.forced != NONE)
    left = _time_left(world, state)
    is_occupied = world.run[0].tick < state.occupied_until
    # Turners who waited inside could take up the whole of a WALK that comes once in a cycle.
    if was_all_red and is_occupied and controller.is_actuated:
        left += MOST_EXTRA_RED_S * (world.phases[following].greens == 0)
    state.machine.percepts = (
        bit(Percept.TIME_IS_UP, left < SOON_S)
        | bit(Percept.CROSSWALKS_NEXT, has_walkers or world.phases[following].greens == 0)
        | bit(Percept.HEAD_START_NEXT, world.phases[following].head_start > 0)
        | bit(Percept.PEOPLE_ONLY, world.phases[state.phase].greens == 0)
    )
    if step_machine(world, state.machine):
        if was_all_red and state.machine.behaviour.act != Interval.ALL_RED:
            _begin_phase(world, controller, state, following)
        elif state.machine.behaviour.act == Interval.YELLOW:
            _keep_overlap(world, controller, state, called)
        show(world, index)
    is_ending = (
        state.machine.behaviour.act == Interval.GREEN
        or state.machine.behaviour.act == Interval.FLASHING
    )
    state.green_left = state.green_ends - state.phase_time if is_ending else math.inf


@kernel
def _time_left(world: World, state: Record) -> float:
    phase, interval = world.phases[state.phase], state.machine.behaviour.act
    if interval == Interval.HEAD_START:
        return phase.head_start - state.phase_time
    if interval == Interval.WALK:
        return (phase.walk if state.forced == NONE else MIN_WALK_S) - state.phase_time
    if interval == Interval.GREEN:
        return state.green_ends - state.phase_time
    # The intervals that clear the junction are never cut short.
    lasted = (state.machine.ticks + 1) * world.run[0].dt
    if interval == Interval.FLASHING:
        return phase.flashing - lasted
    return (phase.yellow if interval == Interval.YELLOW else phase.all_red) - lasted


@kernel
def _called(world: World, controller: Record, ticks: int) -> int:
    """A bit for each of the controller's signals that was called within so many ticks."""
    called = 0
    for place in range(controller.signal_count):
        if world.detector_calls[controller.first_signal + place] >= world.run[0].tick - ticks:
            called |= 1 << place
    return called


@kernel
def _passage_ticks(world: World) -> int:
    return max(int(PASSAGE_S / world.run[0].dt + SOON_S), 1)


@kernel
def detect_queues(world: World) -> None:
    """Once in each passage time, those who have had to wait call the green that they face."""
    run = world.run[0]
    if (run.tick - 1) % _passage_ticks(world) != 0 or not _has_actuated(world):
        return
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        has_waited = vehicle.speed < QUEUED_MPS or vehicle.delay > HELD_S
        if vehicle.id != NONE and has_waited and not is_exempt_from_delay(vehicle):
            _hold_green(world, vehicle)
        if vehicle.id != NONE and vehicle.granted and to_line(world, vehicle) < 0:
            _note_occupied(world, world.turns[vehicle.turn].signal)


@kernel
def _note_occupied(world: World, signal: int) -> None:
    if signal != NONE:
        state = world.controller_states[world.signals[signal].controller]
        state.occupied_until = world.run[0].tick + _passage_ticks(world) + 1


@kernel
def _has_actuated(world: World) -> bool:
    count = 0
    for index in range(len(world.controllers)):
        count += world.controllers[index].is_actuated
    return count > 0


@kernel
def _hold_green(world: World, vehicle: Record) -> None:
    """Short of a plain node it has chosen no turn yet, and holds any that its lane leads to."""
    index, metres = line_ahead(world, vehicle.lane, to_line(world, vehicle))
    if not 0 <= metres < QUEUE_DETECTOR_M + QUEUE_DETECTOR_S * vehicle.speed:
        return
    lane = world.lanes[index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        signal = world.turns[turn].signal
        is_own = turn == vehicle.turn or index != vehicle.lane
        if is_own and signal != NONE and world.aspects[signal] == Aspect.GREEN:
            world.detector_calls[signal] = world.run[0].tick


@kernel
def _actuate(world: World, controller: Record, state: Record, called: int) -> None:
    """Rest in green while nobody else calls; end it early once its own traffic has a gap."""
    phase = world.phases[state.phase]
    may_end = (
        state.machine.behaviour.act == Interval.GREEN and state.phase_time > MIN_GREEN_S - SOON_S
    )
    if called & state.served & ~phase.greens == 0:
        state.green_ends = max(state.green_ends, state.phase_time + min(phase.go, RESTING_GREEN_S))
    elif may_end and _called(world, controller, _passage_ticks(world)) & phase.greens == 0:
        state.green_ends = min(state.green_ends, state.phase_time)


@kernel
def _next_phase(world: World, controller: Record, state: Record, called: int) -> int:
    first, count = (
        controller.first_phases[state.next_plan],
        controller.phase_counts[state.next_plan],
    )
    if state.overlap != 0:
        return state.next_phase
    if state.forced != NONE:
        return first + state.forced % count
    place = state.phase - controller.first_phases[state.plan]
    for step in range(1, count + 1):
        phase = world.phases[first + (place + step) % count]
        if (phase.greens | phase.walks) & called:
            return first + (place + step) % count
    return first


@kernel
def _keep_overlap(world: World, controller: Record, state: Record, called: int) -> None:
    """In a level's own phases, a signal that is green in the next one too need not change."""
    if state.plan == state.next_plan == LISTED_PLAN and state.forced == NONE:
        state.next_phase = _next_phase(world, controller, state, called)
        state.overlap = world.phases[state.phase].greens & world.phases[state.next_phase].greens


@kernel
def _begin_phase(world: World, controller: Record, state: Record, phase: int) -> None:
    state.phase, state.phase_time, state.green_ends = phase, 0.0, world.phases[phase].go
    if state.overlap != 0:  # a command that came since must wait for this phase's shortest green
        state.overlap, state.is_forced = 0, False
        state.green_ends = state.green_ends if state.forced == NONE else MIN_GREEN_S
        return
    state.plan = state.next_plan
    note_served(world, controller, state)
    state.is_forced, state.forced = state.forced != NONE, NONE
    if (
        phase == controller.first_phases[state.plan]
        and controller.cycle > 0
        and not state.is_forced
    ):
        state.green_ends += _dwell(world, controller)


@kernel
def note_served(world: World, controller: Record, state: Record) -> None:
    first, state.served = controller.first_phases[state.plan], 0
    for index in range(first, first + controller.phase_counts[state.plan]):
        state.served |= world.phases[index].greens | world.phases[index].walks


@kernel
def _dwell(world: World, controller: Record) -> float:
    """The extra green that brings a cycle back towards its offset, after a command upset it."""
    run = world.run[0]
    early = (run.dt / 2 - run.tick * run.dt - controller.cycle_position) % controller.cycle
    return run.dt * math.floor(min(early, DWELL_SHARE * controller.cycle) / run.dt)


@kernel
def show(world: World, index: int) -> None:
    """Light a controller's signals for the interval that its state selects."""
    controller, state = world.controllers[index], world.controller_states[index]
    phase = world.phases[state.phase]
    for place in range(controller.signal_count):
        signal = controller.first_signal + place
        is_running = (phase.greens | phase.walks) >> place & 1
        interval = state.machine.behaviour.act if is_running else Interval.ALL_RED.value
        interval = Interval.GREEN.value if state.overlap >> place & 1 else interval
        is_for_people = world.signals[signal].is_for_people
        aspect = (_for_people(interval) if is_for_people else _for_vehicles(interval)).value
        if aspect != world.aspects[signal]:
            world.aspects[signal] = aspect
            log_change(world, signal, SIGNAL_CHANGE, aspect, NONE)


@kernel
def _for_people(interval: int) -> Aspect:
    if interval == Interval.WALK or interval == Interval.HEAD_START:
        return Aspect.WALK
    return Aspect.FLASHING if interval == Interval.FLASHING else Aspect.DONT_WALK


@kernel
def _for_vehicles(interval: int) -> Aspect:
    if interval == Interval.ALL_RED or interval == Interval.HEAD_START:
        return Aspect.RED
    return Aspect.YELLOW if interval == Interval.YELLOW else Aspect.GREEN
