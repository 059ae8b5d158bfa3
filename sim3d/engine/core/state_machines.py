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
def start(world: World, mind: Record, state: int) -> None:
    mind.state, mind.behaviour = state, world.states[state].behaviour
    mind.rule = mind.blocked_by = NONE
    mind.ticks = mind.percepts = mind.own_percepts = 0
    mind.cause = Cause.NONE.value


@kernel
def think(world: World, mind: Record) -> bool:
    """Take the transition that the percepts call for. Returns whether there was one."""
    rule = firing_rule(world.states, world.rules, mind.state, mind.percepts | mind.own_percepts)
    if rule == NONE:
        mind.ticks += 1
        return False
    mind.rule, mind.state, mind.ticks = rule, world.rules[rule].dest, 0
    mind.behaviour = world.states[mind.state].behaviour
    return True


@kernel
def log_change(world: World, who: int, kind: int, what: int) -> None:
    run = world.run[0]
    change = world.changes[run.change_count]
    change.tick, change.id, change.kind, change.what = run.tick, who, kind, what
    run.change_count += 1
