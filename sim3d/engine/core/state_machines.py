"""Puts a machine into a state, and notes the change. Nothing else writes an agent's state."""

from enum import IntEnum

from sim3d.engine.core.codes import Cause, Hindrance
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row


@kernel
def bit(percept: IntEnum, holds: bool) -> int:
    return (1 if holds else 0) << percept.value


@kernel
def holds(machine: Record, percept: IntEnum) -> bool:
    return machine.percepts >> percept.value & 1 != 0


@kernel
def routine_awaits(world: World, machine: Record, percept: IntEnum) -> bool:
    """Whether a transition of what the agent is doing, interruptions aside, needs a percept."""
    state = world.states[machine.state if machine.routine == NONE else machine.routine]
    for index in range(state.first_rule, state.first_rule + state.rule_count):
        if world.rules[index].needs >> percept.value & 1:
            return True
    return False


@kernel
def start(world: World, machine: Record, state: int, routine: int) -> None:
    machine.rule = machine.blocked_by = NONE
    machine.ticks = machine.percepts = machine.own_percepts = machine.tested = machine.passed = 0
    machine.routine, machine.routine_since = routine, world.run[0].tick
    machine.has_acted = machine.routine_has_acted = False
    machine.cause = Cause.NONE.value
    take_up(world, machine, state)


@kernel
def take_up(world: World, machine: Record, state: int) -> None:
    """Behave as a state says. An interruption carries on what the routine state had begun."""
    row, now = world.states[state], world.run[0].tick
    machine.state, machine.hindrance, machine.idle_percepts = state, Hindrance.NONE.value, NONE
    machine.target_since = machine.routine_since if row.is_routine else now
    copy_row(machine.behaviour, row.behaviour)
    if row.interrupts and machine.routine != NONE:
        own, routine = machine.behaviour, world.states[machine.routine].behaviour
        own.pace = min(own.pace * routine.pace, max(own.pace, routine.pace))
        own.headway *= routine.headway
        own.gives_way_to &= routine.gives_way_to
        if own.target == NONE:
            own.target, own.approach = routine.target, routine.approach
            machine.target_since = machine.routine_since


@kernel
def next_rule(world: World, machine: Record, first: int) -> int:
    """The first of the state's rules, from one on, that its percepts satisfy; or NONE."""
    state, percepts = world.states[machine.state], machine.percepts | machine.own_percepts
    for index in range(max(first, state.first_rule), state.first_rule + state.rule_count):
        if percepts & world.rules[index].reads == world.rules[index].needs:
            return index
    return NONE


@kernel
def follow_rule(world: World, machine: Record, index: int) -> bool:
    """Take a transition, or with NONE stay for another tick. Returns whether there was one."""
    if index == NONE:
        machine.ticks += 1
        return False
    rule, dest = world.rules[index], world.rules[index].dest
    if machine.state == machine.routine:
        machine.routine_has_acted = machine.has_acted
    machine.rule, machine.ticks, machine.has_acted = index, 0, False
    if rule.resumes:
        dest, machine.has_acted = machine.routine, machine.routine_has_acted
    elif world.states[dest].is_routine:
        machine.routine, machine.routine_since = dest, world.run[0].tick
    take_up(world, machine, dest)
    return True


@kernel
def step_machine(world: World, machine: Record) -> bool:
    """For a signal or the weather, whose guards are percepts alone."""
    return follow_rule(world, machine, next_rule(world, machine, 0))


@kernel
def log_change(world: World, who: int, kind: int, what: int, dest: int) -> None:
    run = world.run[0]
    change = world.changes[run.change_count]
    change.tick, change.id, change.kind, change.what, change.dest = run.tick, who, kind, what, dest
    run.change_count += 1
