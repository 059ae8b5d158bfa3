"""Gives each newcomer a role."""

from sim3d.engine.core import state_machines
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import MEMORY_SIZE
from sim3d.machines.terms.rows import FIRST_OWN_ROLE, PEDESTRIAN_ROLE, VEHICLE_ROLE


@kernel
def role_for(world: World, key: int, is_person: bool) -> int:
    """A newcomer's role: one that is short of its count, or else one drawn by the shares."""
    chosen = PEDESTRIAN_ROLE if is_person else VEHICLE_ROLE
    number = uniform(world, key, Purpose.ROLE, 0)
    for index in range(FIRST_OWN_ROLE, len(world.roles)):
        role = world.roles[index]
        if role.is_person != is_person:
            continue
        if world.role_counts[index] < role.count:
            return index
        chosen = index if 0 <= number < role.share else chosen
        number -= role.share
    return chosen


@kernel
def begin_role(world: World, machine: Record, task: Record, index: int, key: int) -> None:
    role = world.roles[index]
    state_machines.start(world, machine, role.first_state, role.first_routine)
    for place in range(MEMORY_SIZE):
        spread = role.most_memory[place] - role.least_memory[place]
        share = uniform(world, key, Purpose.ROLE, 1 + place)
        machine.memory[place] = role.least_memory[place] + share * spread
    task.target = task.sidewalk = NONE
    task.is_found = task.is_reached = task.must_reroute = False


@kernel
def role_of(world: World, machine: Record) -> int:
    return world.states[machine.state].role
