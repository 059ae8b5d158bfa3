"""What Python asks of the engine between ticks."""

from sim3d.compiling import NONE, entry_point
from sim3d.engine import minds
from sim3d.engine.arrivals import admit_vehicle, kind_of, prepare_person, prepare_vehicle
from sim3d.engine.bodies import index_bodies
from sim3d.engine.kerbs import spot_point, take_spot
from sim3d.engine.obstacles import land_obstacles
from sim3d.engine.signals import show
from sim3d.engine.state import World


@entry_point
def start_controller(world: World, index: int, state: int) -> None:
    minds.start(world, world.controller_states[index].mind, state)
    show(world, index)


@entry_point
def refresh(world: World) -> None:
    """Call after adding or removing any body."""
    land_obstacles(world)
    index_bodies(world)


@entry_point
def kind_of_vehicle(world: World, key: int) -> int:
    return kind_of(world, key)


@entry_point
def add_vehicle(world: World, kind: int, lane: int, along: float, speed: float, turn: int) -> int:
    """Returns its slot, or NONE if what lies ahead is too close. With no turn, it chooses one."""
    slot = prepare_vehicle(world, kind, lane, along)
    if turn != NONE:
        world.vehicles[slot].turn = turn
    return slot if admit_vehicle(world, slot, speed) else NONE


@entry_point
def draft_person(world: World, sidewalk: int, along: float, direction: float, kerb: int) -> None:
    """Set up the next person's slot, at a kerb's next free spot if `along` is that kerb's own."""
    person = prepare_person(world, sidewalk, along, direction)
    if kerb != NONE:
        person.kerb = kerb
        if along == world.kerbs[kerb].along:
            take_spot(world, person)
    if person.spot != NONE:
        person.box.x, person.box.y = spot_point(world, person)
        person.box.dx, person.box.dy = world.kerbs[kerb].dx, world.kerbs[kerb].dy
