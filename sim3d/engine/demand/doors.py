"""People come out of doors, alone or in pairs, as others go in or get on a bus."""

from sim3d.engine.charts.casting import role_of
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.demand.errands import choose_errand, plan_next_ride
from sim3d.engine.demand.spawn import admit_person, prepare_person
from sim3d.engine.pedestrians.benches import ON_THE_SPOT, choose_seat
from sim3d.engine.pedestrians.corridors import EDGE_M
from sim3d.engine.pedestrians.steering import has_room_at
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.doors import DEPTH_M

FIRST_KEY = 1 << 62  # clear of the population's keys and the streams'
DOOR_DRAWS = 4
ABREAST_M = 0.62
GOES_ALONE_M = 10.0  # if no companion has come by then


@kernel
def let_someone_out(world: World) -> None:
    """One a tick at most, since the spatial index does not show a newcomer until the next."""
    run = world.run[0]
    if run.awaiting != NONE and world.people[run.awaiting].distance > GOES_ALONE_M:
        run.awaiting = NONE
    is_full = run.person_count + run.rider_count == len(world.people)
    if run.people_indoors <= 0 or is_full or run.came_out_at == run.tick:
        return
    slot = prepare_person(world, FIRST_KEY + run.people_come_out, NONE, NONE)
    person, door = world.people[slot], run.awaited_door
    for draw in range(DOOR_DRAWS):
        if run.awaiting == NONE:
            number = uniform(world, person.key, Purpose.GATE, DOOR_DRAWS * run.tick + draw)
            door = int(number * len(world.doors))
        if stand_in_doorway(world, person, world.doors[door]):
            run.people_indoors, run.people_come_out = (
                run.people_indoors - 1,
                run.people_come_out + 1,
            )
            run.awaited_door, run.came_out_at, person.walk.is_whole = door, run.tick, True
            begin_errand(world, slot)
            admit_person(world, slot, False)
            return


@kernel
def let_out_for_walk(world: World, key: int, index: int) -> int:
    """One of a stream from door to door. Returns the slot, or NONE."""
    run, stream = world.run[0], world.streams[index]
    if run.came_out_at == run.tick or run.person_count + run.rider_count == len(world.people):
        return NONE
    slot = prepare_person(world, key, index, NONE)
    person = world.people[slot]
    if not stand_in_doorway(world, person, world.doors[stream.door]):
        return NONE
    person.door, person.direction, run.came_out_at = stream.last_door, 1.0, run.tick
    plan_next_ride(world, person)
    choose_kerb(world, person, NONE)
    admit_person(world, slot, False)
    return slot


@kernel
def stand_in_doorway(world: World, person: Record, door: Record) -> bool:
    box = person.box
    box.x, box.y, box.z = door.x - door.dx * DEPTH_M, door.y - door.dy * DEPTH_M, 0.0
    box.dx, box.dy = door.dx, door.dy
    person.sidewalk, person.along, person.in_doorway = door.sidewalk, door.along, True
    return has_room_at(world, box)


@kernel
def begin_errand(world: World, slot: int) -> None:
    """Join whoever awaits a companion; or else choose an errand, and perhaps await one."""
    run, person = world.run[0], world.people[slot]
    person.is_replaced = True
    role = world.roles[role_of(world, person.machine)]
    goes_alone = role.count > 0 or role.is_slow  # a companion takes the other's pace
    if run.awaiting != NONE and not goes_alone:
        _join(world, slot, run.awaiting)
        run.awaiting = NONE
    else:
        is_on_path = world.sidewalks[person.sidewalk].sort == Walkway.FOOTPATH
        stops_to_sit = choose_seat(world, person, ON_THE_SPOT if is_on_path else 1.0)
        choose_errand(world, person)
        person.call, goes_alone = NONE if stops_to_sit else person.call, goes_alone or stops_to_sit
        is_sociable = uniform(world, person.key, Purpose.PAIR, 0) < run.pair_share
        if person.door != NONE and is_sociable and not goes_alone:
            run.awaiting, person.keeps_right = slot, 1.0
    choose_kerb(world, person, NONE)


@kernel
def _join(world: World, slot: int, first_slot: int) -> None:
    person, first = world.people[slot], world.people[first_slot]
    person.companion, first.companion = first_slot, slot
    person.door, person.call, person.last_call = first.door, first.call, first.last_call
    person.pace, person.is_slow = first.pace, first.is_slow
    person.keeps_right = 1 - ABREAST_M / (
        world.sidewalks[person.sidewalk].half_width - EDGE_M - 0.1
    )
    world.run[0].pairs += 1
