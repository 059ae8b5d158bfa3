"""Steps the compiled machines. Nothing else writes an agent's state."""

from enum import IntEnum

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.compiler import firing_rule


@kernel
def bit(percept: IntEnum, holds: bool) -> int:
    return (1 if holds else 0) << percept.value


@kernel
def start(world: World, machine: Record, state: int) -> None:
    machine.state, machine.behaviour = state, world.states[state].behaviour
    machine.rule = machine.blocked_by = NONE
    machine.ticks = machine.percepts = machine.own_percepts = 0
    machine.cause = Cause.NONE.value


@kernel
def step_machine(world: World, machine: Record) -> bool:
    """Take the transition that the percepts call for. Returns whether there was one."""
    rule = firing_rule(
        world.states, world.rules, machine.state, machine.percepts | machine.own_percepts
    )
    if rule == NONE:
        machine.ticks += 1
        return False
    machine.rule, machine.state, machine.ticks = rule, world.rules[rule].dest, 0
    machine.behaviour = world.states[machine.state].behaviour
    return True


@kernel
def log_change(world: World, who: int, kind: int, what: int) -> None:
    run = world.run[0]
    change = world.changes[run.change_count]
    change.tick, change.id, change.kind, change.what = run.tick, who, kind, what
    run.change_count += 1
