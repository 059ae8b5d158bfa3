"""Steps an agent's machine, whose guards may compare readings and whose memory may change."""

from sim3d.engine.charts.readings import read
from sim3d.engine.core.state_machines import follow_rule, next_rule
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Relation


@kernel
def step_agent(world: World, machine: Record, slot: int, is_person: bool) -> bool:
    """Take the first transition whose guards hold. Returns whether there was one."""
    return not stay_if_idle(machine) and _try_rules(world, machine, slot, is_person)


@kernel
def _try_rules(world: World, machine: Record, slot: int, is_person: bool) -> bool:
    machine.tested = machine.passed = 0
    index = next_rule(world, machine, 0)
    if index == NONE:
        machine.idle_percepts = machine.percepts | machine.own_percepts
    while index != NONE and not _try_rule(world, world.rules[index], machine, slot, is_person):
        index = next_rule(world, machine, index + 1)
    return follow_rule(world, machine, index)


@kernel
def stay_if_idle(machine: Record) -> bool:
    """Step it, if its percepts are known to satisfy no rule. Returns whether they are."""
    is_idle = machine.percepts | machine.own_percepts == machine.idle_percepts
    if is_idle:
        machine.tested = machine.passed = 0
        machine.ticks += 1
    return is_idle


@kernel
def _try_rule(world: World, rule: Record, machine: Record, slot: int, is_person: bool) -> bool:
    """Whether its tests hold. If they do, its updates, which follow them in the table, are made."""
    for index in range(rule.first_test, rule.first_update + rule.update_count):
        row = world.sums[index]
        value = row.constant
        for term in range(row.first_term, row.first_term + row.term_count):
            value += world.terms[term].factor * read(world, world.terms[term], slot, is_person)
        if index >= rule.first_update:
            machine.memory[row.memory] = value
            continue
        is_true = row.relations & _relation(value) != 0
        machine.tested |= 1 << row.bit
        machine.passed |= is_true << row.bit
        if is_true != row.needs:
            return False
    return True


@kernel
def _relation(value: float) -> int:
    below, above = (value < 0) * Relation.BELOW.value, (value > 0) * Relation.ABOVE.value
    return below | above | (value == 0) * Relation.EQUAL.value
