"""Runs the signal controllers."""

import math

from sim3d.compiling import Record, kernel
from sim3d.engine.minds import bit, log_change, think
from sim3d.engine.state import SIGNAL_CHANGE, Aspect, World
from sim3d.machines.signal import Interval, Percept


@kernel
def step_signals(world: World) -> None:
    for index in range(len(world.controllers)):
        controller, state = world.controllers[index], world.controller_states[index]
        place = state.phase - controller.first_phase
        next_phase = controller.first_phase + (place + 1) % controller.phase_count
        was_all_red = state.mind.behaviour == Interval.ALL_RED
        time_left = _time_left(world, state)
        state.mind.percepts = bit(Percept.TIME_IS_UP, time_left < 1e-9) | bit(
            Percept.CROSSWALKS_NEXT, world.phases[next_phase].has_crosswalks
        )
        state.green_left = time_left if state.mind.behaviour == Interval.GREEN else math.inf
        if think(world, state.mind):
            if was_all_red and state.mind.behaviour != Interval.ALL_RED:
                state.phase = next_phase
            show(world, index)


@kernel
def show(world: World, index: int) -> None:
    """Light a controller's signals for the interval that its state selects."""
    controller, state = world.controllers[index], world.controller_states[index]
    for signal in range(controller.first_signal, controller.first_signal + controller.signal_count):
        head = world.signals[signal]
        interval = state.mind.behaviour if head.phase == state.phase else Interval.ALL_RED.value
        aspect = (_for_people(interval) if head.is_for_people else _for_vehicles(interval)).value
        if aspect != world.aspects[signal]:
            world.aspects[signal] = aspect
            log_change(world, signal, SIGNAL_CHANGE, aspect)


@kernel
def _time_left(world: World, state: Record) -> float:
    duration: float = world.phases[state.phase].durations[state.mind.behaviour]
    return duration - (state.mind.ticks + 1) * world.run[0].dt


@kernel
def _for_people(interval: int) -> Aspect:
    if interval == Interval.WALK:
        return Aspect.WALK
    return Aspect.FLASHING if interval == Interval.FLASHING else Aspect.DONT_WALK


@kernel
def _for_vehicles(interval: int) -> Aspect:
    if interval == Interval.ALL_RED:
        return Aspect.RED
    return Aspect.YELLOW if interval == Interval.YELLOW else Aspect.GREEN
